package patch

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/sparse"
)

// mesh is the cells of a tree, and the links between them. Weights on it are by cell, then field, then feature.
type mesh struct {
	equations *equations
	basis     *basis
	threads   int

	tree    *box
	cells   []*cell
	indices map[*box][]int // of each leaf's cells
	links   []*link
	ends    []sparse.Link
	linksOf [][]int // each cell
	atlas   *atlas
	volume  float64
}

// parallel shares jobs among some workers. Each job takes about that many multiply-adds.
func parallel(threads, jobs, work int, do func(worker, job int)) {
	const worthAThread = 150_000
	if threads = min(threads, jobs, jobs*work/worthAThread); threads <= 1 {
		for job := range jobs {
			do(0, job)
		}
		return
	}
	var next atomic.Int64
	var all sync.WaitGroup
	run := 1 + jobs/(16*threads)
	take := func(worker int) {
		for end := int(next.Add(int64(run))); end-run < jobs; end = int(next.Add(int64(run))) {
			for job := end - run; job < min(end, jobs); job++ {
				do(worker, job)
			}
		}
	}
	for worker := 1; worker < threads; worker++ {
		all.Go(func() { take(worker) })
	}
	take(0)
	all.Wait()
}

const costly = 1 << 20

// mesh returns a tree's.
func (m *mesher) mesh(tree *box) *mesh {
	made := &mesh{equations: m.equations, basis: m.basis, threads: m.threads, tree: tree, indices: map[*box][]int{}, atlas: &atlas{}}
	var leaves []*box
	tree.leaves(nil, func(b *box) { leaves = append(leaves, b) })
	for _, c := range slices.Concat(keep(&m.cells, leaves, m.threads, m.newCells)...) {
		made.indices[c.box], made.cells = append(made.indices[c.box], len(made.cells)), append(made.cells, c)
		made.atlas.frames, made.volume = append(made.atlas.frames, c.frame), made.volume+c.volume
		if m.equations.space.label != nil {
			made.atlas.materials, made.atlas.witnesses = append(made.atlas.materials, c.material), append(made.atlas.witnesses, c.places[floats.MaxIdx(c.roots)])
		}
	}
	made.atlas.root, _ = made.atlas.add(tree, made.indices)
	var faces []linkKey
	var sides [][2]int
	for i, c := range made.cells {
		meet := func(other *box, axis int) {
			for _, j := range made.indices[other] {
				if axis != within || j > i {
					faces, sides = append(faces, linkKey{[2]*cell{c, made.cells[j]}, axis}), append(sides, [2]int{i, j})
				}
			}
		}
		m.equations.space.faces(tree, c.box, meet)
		meet(c.box, within)
	}
	made.linksOf = make([][]int, len(made.cells))
	for i, l := range keep(&m.links, faces, m.threads, func(f linkKey) *link { return m.newLink(f.axis, f.cells[0], f.cells[1]) }) {
		if l == nil {
			continue
		}
		ends := sides[i]
		for _, c := range ends {
			made.linksOf[c] = append(made.linksOf[c], len(made.links))
		}
		made.links, made.ends = append(made.links, l), append(made.ends, sparse.Link{Blocks: ends, Rows: len(l.joints) * l.modes()})
	}
	return made
}

// keep returns the value of each key, from a cache or else newly made. The cache then holds those alone.
func keep[K comparable, V any](cache *map[K]V, keys []K, threads int, make1 func(K) V) []V {
	values, old := make([]V, len(keys)), *cache
	parallel(threads, len(keys), costly/64, func(_, i int) {
		var known bool
		if values[i], known = old[keys[i]]; !known {
			values[i] = make1(keys[i])
		}
	})
	*cache = make(map[K]V, len(keys))
	for i, key := range keys {
		(*cache)[key] = values[i]
	}
	return values
}

// saved returns as much of a mesh as it takes to transfer weights from.
func (e *equations) saved(b *basis, a *atlas) *mesh { return &mesh{equations: e, basis: b, atlas: a} }

func (m *mesh) blockSize() int { return m.equations.fields * m.basis.size() }

func (m *mesh) zeros() []float64 { return make([]float64, len(m.cells)*m.blockSize()) }

// block returns one cell's part of some weights.
func (m *mesh) block(weights []float64, cell int) []float64 {
	return weights[cell*m.blockSize():][:m.blockSize()]
}

// of returns one field's part of some weights, in one cell.
func (m *mesh) of(weights []float64, cell, field int) []float64 {
	return weights[(cell*m.equations.fields+field)*m.basis.size():][:m.basis.size()]
}

// flat returns the weights at which each field is a constant.
func (m *mesh) flat(levels []float64) []float64 {
	weights := m.zeros()
	for c := range m.cells {
		for field, level := range levels {
			m.of(weights, c, field)[0] = level
		}
	}
	return weights
}

// transfer returns the weights that best give the fields of some weights on another mesh, for each of those.
func (m *mesh) transfer(from *mesh, all ...[]float64) [][]float64 {
	moved := columns(len(all), len(m.cells)*m.blockSize())
	parallel(m.threads, len(m.cells), m.blockSize()*100, func(_, i int) {
		c, features := m.cells[i], make([]float64, from.basis.size())
		same := slices.IndexFunc(from.indices[c.box], func(old int) bool { return from.cells[old].frame == c.frame && from.cells[old].material == c.material })
		if same >= 0 && from.basis.degree <= m.basis.degree {
			old := from.indices[c.box][same]
			for k, weights := range all {
				for field := range m.equations.fields {
					copy(m.of(moved[k], i, field), from.of(weights, old, field))
				}
			}
			return
		}
		var j jets
		values := columns(len(all)*m.equations.fields, len(c.places))
		for p, place := range c.places {
			old := from.atlas.find(place, c.material)
			j.fill(from.basis, &from.atlas.frames[old], place, orders{})
			j.features(from.basis, orders{}, features)
			for k, column := range values {
				column[p] = floats.Dot(features, from.of(all[k/m.equations.fields], old, k%m.equations.fields))
			}
		}
		for k, column := range values {
			c.fit(column, m.of(moved[k/m.equations.fields], i, k%m.equations.fields))
		}
	})
	return moved
}

// moments returns each field's mean and mean square, over the cells where it is solved for, or else used.
func (m *mesh) moments(weights []float64) (means, squares []float64) {
	means, squares = make([]float64, m.equations.fields), make([]float64, m.equations.fields)
	room := make([]float64, m.basis.size())
	for field := range means {
		solved, volume := slices.ContainsFunc(m.cells, func(c *cell) bool { return c.solves[field] }), 1e-300
		for i, c := range m.cells {
			if c.solves[field] || !solved && c.uses[field] {
				parts := c.orthonormal(m.of(weights, i, field), room)
				means[field] += c.volume * parts[0]
				squares[field] += c.volume * floats.Dot(parts, parts)
				volume += c.volume
			}
		}
		means[field], squares[field] = means[field]/volume, squares[field]/volume
	}
	return means, squares
}

// spreads returns each field's mean, and its standard deviation about that.
func (m *mesh) spreads(weights []float64) (means, spreads []float64) {
	means, _ = m.moments(weights)
	_, spreads = m.moments(floats.SubTo(m.zeros(), weights, m.flat(means)))
	for i, square := range spreads {
		spreads[i] = math.Sqrt(square)
	}
	return means, spreads
}

// norms returns each field's root mean square, over its size.
func (m *mesh) norms(weights, sizes []float64) []float64 {
	_, norms := m.moments(weights)
	for field, square := range norms {
		norms[field] = math.Sqrt(square) / sizes[field]
	}
	return norms
}

// norm returns the largest of those.
func (m *mesh) norm(weights, sizes []float64) float64 { return slices.Max(m.norms(weights, sizes)) }

// trimmedNorms returns each field's root mean square over its size, without the worst hundred-thousandth of the domain.
// At a singular point a field's square may have no integral, as the pressure's has none where a moving wall meets a still one.
func (m *mesh) trimmedNorms(weights, sizes []float64) []float64 {
	weights, room, squares, order := slices.Clone(weights), make([]float64, m.basis.size()), make([]float64, len(m.cells)), make([]int, len(m.cells))
	for i, c := range m.cells {
		for field, size := range sizes {
			squares[i] -= math.Pow(floats.Norm(c.orthonormal(m.of(weights, i, field), room), 2)/size, 2)
		}
	}
	floats.Argsort(squares, order)
	left := 1e-5 * m.volume
	for _, i := range order {
		if left -= m.cells[i].volume; left < 0 {
			break
		}
		clear(m.block(weights, i))
	}
	return m.norms(weights, sizes)
}

// tails returns the mean square of the two highest degrees in a cell's fields, over their sizes squared, as each axis
// has a part in it. That is about the error of features two degrees lower.
func (m *mesh) tails(weights, sizes []float64, cell int) (tails vector) {
	room := make([]float64, m.basis.size())
	for field, size := range sizes {
		if !m.cells[cell].solves[field] {
			continue
		}
		for i, x := range m.cells[cell].orthonormal(m.of(weights, cell, field), room) {
			d := m.basis.degrees[i]
			if total := d[0] + d[1] + d[2]; total >= m.basis.degree-1 {
				for a, degree := range d {
					tails[a] += x * x / (size * size) * float64(degree) / float64(total)
				}
			}
		}
	}
	return tails
}

// roughAxes returns those along which a cell is best halved.
func (m *mesh) roughAxes(tails vector, cell int) []int {
	s, b := m.equations.space, m.cells[cell].box
	axes := slices.DeleteFunc(slices.Clone(s.allAxes()), func(a int) bool { return !s.canHalve(b, a) })
	return slices.DeleteFunc(axes, func(a int) bool { return tails[a] < 0.2*slices.Max(tails[:]) })
}

// roughestCorner returns the one of a cell's box where the upper half of its degrees come to the most. At a singular
// corner they all have one sign. Each corner also counts by a function of it, such as the blame of the cells that meet there.
func (m *mesh) roughestCorner(weights, sizes []float64, cell int, counts func(vector) float64) (roughest vector) {
	c, features, most := m.cells[cell], make([]float64, m.basis.size()), -1.0
	lower := newBasis(m.basis.axes, m.basis.degree/2).size()
	var j jets
	for _, corner := range tensor(c.box.low, c.box.high, m.equations.space.allAxes(), rule{[]float64{1e-3, 1 - 1e-3}, []float64{1, 1}}).places {
		j.fill(m.basis, &c.frame, corner, orders{})
		j.features(m.basis, orders{}, features)
		sum := 0.0
		for field, size := range sizes {
			sum += math.Abs(floats.Dot(features[lower:], m.of(weights, cell, field)[lower:])) / size
		}
		if sum *= counts(corner); sum > most {
			most, roughest = sum, corner
		}
	}
	return roughest
}
