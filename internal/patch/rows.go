package patch

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/sparse"
)

const (
	// steepness is a derivative's size, over its field's, times a cell's half width.
	steepness = 3
	// meanWeight is how many times over a residual's mean counts, in its cell or on its face. What leaks from a cell is
	// felt everywhere, and plain least squares lets flux and mass leak.
	meanWeight = 100
	// momentWeight is the same for its first moments. An error in those acts as a layer that resists the flow, as it does
	// beside a notch.
	momentWeight = 10
	// stiffness keeps the joints firm while a step in time is short.
	stiffness = 100
)

// rows is the least-squares problem on a mesh. Each row is scaled so that it is worth the error in the field that it
// stands for, over that field's size.
//
// In a stage of a step in time, the unknown z is a change: the fields' derivative of order j in time is
// bases[j] + z / step^j.
type rows struct {
	ctx   context.Context
	mesh  *mesh
	plan  *sparse.Plan
	arena *sparse.Arena
	sizes []float64

	bases [][]float64 // nil if the unknowns are the fields themselves
	step  float64
	rigid bool        // joints and conditions are firm however short that is
	times [][]float64 // each group's parts that depend on the time

	blocks    []block
	joints    [][]float64        // the scale of each link's
	seams     [][2]sparse.Matrix // the Jacobian of each link that is one, on each side
	sums      *sums              // or nil, if there are no integrals
	linkStart []int              // where each link's rows start
	count     int
	work      int       // multiply-adds for each cell's residuals
	offset    []float64 // taken off the residuals, or nil
	ridge     float64   // how much a step's own root mean square counts, over the fields' sizes
	// softness is about how many times too short the factor's steps may be, along the level of a good conductor.
	softness float64
	factor   *sparse.Factor
	workers  []*worker
}

// block is what a cell's rows have been found to be.
type block struct {
	start  int
	scales [][][]float64 // by piece, residual and place
	slopes [][][]float64 // by piece, entry and place, scaled
	// firmness is from 0 to 1. It is small where the change in time outweighs all else, so that a cell hardly feels its
	// neighbours within a stage. Conditions and joints then weigh less, or they would act in no time.
	firmness float64
	coupling float64 // the share of its equations' size that derivatives in space have
	// weight is of all its rows. It is above 1 in a good conductor, where a small error stands for a large flux.
	weight float64
}

// worker is the room that one goroutine needs.
type worker struct {
	values, slopes []*expr.Func // of each group
	inputs         [][]float64
	room           []float64
	weights        []float64
}

func newRows(ctx context.Context, m *mesh, sizes []float64, arena *sparse.Arena) *rows {
	r := &rows{ctx: ctx, arena: arena, mesh: m, sizes: sizes, step: 1, softness: 1, blocks: make([]block, len(m.cells)), times: make([][]float64, len(m.equations.groups))}
	var places []vector
	for i, c := range m.cells {
		b := &r.blocks[i]
		b.start, b.weight, places = r.count, 1, append(places, c.frame.Centre)
		for _, p := range c.pieces {
			g, n := m.equations.groups[p.group], len(p.places)
			b.scales, b.slopes = append(b.scales, columns(len(g.weights), n)), append(b.slopes, columns(len(g.entries)+len(g.couplings), n))
			r.count += len(g.weights) * n
			r.work += n * len(g.derivatives) * m.basis.size() / len(m.cells)
		}
	}
	for i, l := range m.links {
		r.joints, r.linkStart, r.count = append(r.joints, make([]float64, len(l.joints))), append(r.linkStart, r.count), r.count+m.ends[i].Rows
	}
	r.seams, r.sums = make([][2]sparse.Matrix, len(m.links)), newSums(m)
	r.plan = sparse.NewPlan(m.blockSize(), places, m.ends)
	for range m.threads {
		w := &worker{weights: make([]float64, m.basis.size())}
		for _, g := range m.equations.groups {
			w.values, w.slopes = append(w.values, g.values.Clone()), append(w.slopes, g.slopes.Clone())
		}
		r.workers = append(r.workers, w)
	}
	for i, g := range m.equations.groups {
		r.times[i] = make([]float64, g.times)
	}
	return r
}

func (r *rows) setTime(t float64) { r.setUnknowns([]float64{t}) }

// setUnknowns works out the parts that are the same everywhere, from any time and then the values of any unknowns.
func (r *rows) setUnknowns(values []float64) {
	for i, g := range r.mesh.equations.groups {
		if g.times > 0 {
			g.ofTime.Eval(r.times[i], values)
		}
	}
}

// gain returns how much a derivative in time changes with the unknown.
func (r *rows) gain(rate int) float64 {
	gain := 1.0
	for range rate {
		gain /= r.step
	}
	return gain
}

// field returns a cell's weights of a field, or of its derivative in time.
func (r *rows) field(w *worker, z []float64, cell, field, rate int) []float64 {
	if r.bases == nil {
		return r.mesh.of(z, cell, field)
	}
	return floats.AddScaledTo(w.weights, r.mesh.of(r.bases[rate], cell, field), r.gain(rate), r.mesh.of(z, cell, field))
}

// inputs returns the columns that a piece's functions take. They last until the worker's next call.
func (r *rows) inputs(w *worker, z []float64, cell int, p *piece) [][]float64 {
	g, n := r.mesh.equations.groups[p.group], len(p.places)
	w.room, w.inputs = slices.Grow(w.room[:0], n*(len(g.derivatives)+g.times+len(g.integrals))), w.inputs[:0]
	next := func() []float64 {
		w.room = w.room[:len(w.room)+n]
		w.inputs = append(w.inputs, w.room[len(w.room)-n:])
		return w.room[len(w.room)-n:]
	}
	for i, d := range g.derivatives {
		multiply(next(), p.gains[g.tableOf[i]], p.tables[g.tableOf[i]], r.field(w, z, cell, d.field, d.rate))
	}
	w.inputs = append(w.inputs, p.given...)
	everywhere := func(x float64) {
		column := next()
		for i := range column {
			column[i] = x
		}
	}
	for _, x := range r.times[p.group] {
		everywhere(x)
	}
	for _, k := range g.integrals {
		everywhere(r.sums.values[k])
	}
	return w.inputs
}

func (r *rows) eachCell(work int, do func(w *worker, cell int)) {
	parallel(r.mesh.threads, len(r.mesh.cells), work, func(worker, cell int) { do(r.workers[worker], cell) })
}

func (b *block) meanWeight() float64 { return 1 + (meanWeight-1)*b.firmness }

// Residuals implements [descent.Squares].
func (r *rows) Residuals(z []float64) []float64 {
	m, all := r.mesh, make([]float64, r.count)
	r.integrate(z)
	r.eachCell(r.work, func(w *worker, cell int) {
		b := &r.blocks[cell]
		rest := all[b.start:]
		var room [8][]float64
		for i, p := range m.cells[cell].pieces {
			out := room[:0]
			for range b.scales[i] {
				out, rest = append(out, rest[:len(p.places)]), rest[len(p.places):]
			}
			w.values[p.group].EvalColumns(out, r.inputs(w, z, cell, p))
			for j, values := range out {
				floats.Mul(values, b.scales[i][j])
				p.countMean(values, m.equations.groups[p.group].meanWeight(b))
			}
		}
		r.jumps(w, z, cell, all, r.seamJumps)
	})
	if r.offset != nil {
		floats.Sub(all, r.offset)
	}
	return all
}

// jumps sets, among all the residuals, those of the links that a cell is the first end of.
func (r *rows) jumps(w *worker, z []float64, first int, all []float64, onSeam func(w *worker, z []float64, l int, to []float64)) {
	for _, l := range r.mesh.linksOf[first] {
		link, modes, to := r.mesh.links[l], r.mesh.links[l].modes(), all[r.linkStart[l]:]
		if r.mesh.ends[l].Blocks[0] != first {
			continue
		} else if link.seam != nil {
			onSeam(w, z, l, to)
			continue
		}
		for j := range link.joints {
			for side, cell := range r.mesh.ends[l].Blocks {
				addProduct(to[j*modes:][:modes], r.joints[l][j], link.tables[side][link.joints[j].order], r.field(w, z, cell, link.joints[j].field, 0))
			}
			r.countModes(l, to[j*modes:][:modes])
		}
	}
}

// findSlopes works out the residuals' slopes at some unknowns. With rescale, it first sets the rows' scales by them.
func (r *rows) findSlopes(z []float64, rescale bool) {
	m := r.mesh
	if r.findSumSlopes(z); rescale {
		r.weighMaterials(z)
	}
	r.eachCell(2*r.work, func(w *worker, cell int) {
		b, pieces := &r.blocks[cell], m.cells[cell].pieces
		for i, p := range pieces {
			w.slopes[p.group].EvalColumns(b.slopes[i], r.inputs(w, z, cell, p))
		}
		if rescale {
			r.rescale(cell)
		}
		for i, p := range pieces {
			g := m.equations.groups[p.group]
			for j, e := range g.entries {
				slopes := b.slopes[i][j]
				floats.Mul(slopes, b.scales[i][e.residual])
				floats.Scale(r.gain(g.derivatives[e.derivative].rate)*p.gains[g.tableOf[e.derivative]], slopes)
				for k, x := range slopes {
					if x-x != 0 { // as that of a root is at zero
						slopes[k] = 0
					}
				}
			}
		}
	})
	parallel(m.threads, len(m.links), map[bool]int{true: r.work}[m.equations.seamJoints != nil], func(worker, l int) {
		link, ends := m.links[l], m.ends[l].Blocks
		if link.seam != nil {
			r.findSeamSlopes(r.workers[worker], z, l, rescale)
			return
		}
		half := min(m.cells[ends[0]].reach[link.axis], m.cells[ends[1]].reach[link.axis])
		for j := 0; j < len(link.joints) && rescale; j++ {
			joint := link.joints[j]
			r.joints[l][j] = r.blocks[ends[0]].weight * math.Sqrt(max(r.blocks[ends[0]].firmness, r.blocks[ends[1]].firmness)) * math.Pow(half/steepness, float64(joint.order)) / r.sizes[joint.field]
		}
	})
	r.findCouplings()
}
