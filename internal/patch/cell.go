package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/sparse"
)

// cell is the part of the domain in one leaf and one material, and the rows that its patch has to itself.
type cell struct {
	box      *box
	material float64
	frame    frame
	// reach has the half widths over which its fields vary. A sliver of a material has the slopes of its whole box.
	reach  vector
	full   bool // the domain fills its box
	volume float64
	places []vector
	roots  []float64     // of each place's share of the volume
	values sparse.Matrix // of the features there
	// metric is R with R'R the features' mean products, so that R w is a field in features that are orthonormal on the
	// domain's part of the box. A full cell needs none.
	metric sparse.Matrix
	pieces []*piece
	sums   []*piece // of the integrands, whose roots are the weights themselves
	solves []bool   // for each field: whether an equation here has it
	uses   []bool   // or any residual
}

// piece is a group's rows in one cell.
type piece struct {
	group  int
	places []vector
	roots  []float64   // of each place's share
	tilts  [][]float64 // those times each coordinate, made orthonormal to them and to each other
	given  [][]float64
	tables []sparse.Matrix
	gains  []float64 // that each table must be multiplied by
}

// mesher makes cells and links, and keeps those of the latest mesh for the next.
type mesher struct {
	equations *equations
	basis     *basis
	time      float64 // at which regions are tested
	threads   int

	standard  sample // a full cell's places, from -1 to 1
	reference map[orders]sparse.Matrix
	cells     map[*box][]*cell
	links     map[linkKey]*link
}

func newMesher(e *equations, degree int, time float64, threads int) *mesher {
	m := &mesher{equations: e, basis: newBasis(len(e.space.axes), degree), time: time, threads: threads, reference: map[orders]sparse.Matrix{}}
	m.standard = tensor(vector{-1, -1, -1}, vector{1, 1, 1}, e.space.allAxes(), m.rule(0))
	needed := []orders{{}}
	for _, g := range e.groups {
		needed = append(needed, g.tables...)
	}
	for i, table := range m.basis.tables(frame{Half: vector{1, 1, 1}}, m.standard.places, needed...) {
		m.reference[needed[i]] = table
	}
	return m
}

// rule returns the one with some points more than the features' products need. A line has points to spare, which
// makes up for a nonlinear equation's higher degree.
func (m *mesher) rule(more int) rule {
	if m.basis.axes == 1 {
		more += m.basis.degree / 3
	}
	return gauss(m.basis.degree + 1 + more)
}

// rimRule returns the one for a cell's edge. Where a shape cuts its box, the rule does not follow the edge's ends, and so
// it has points to spare. Facets need many more: with few, the features follow the corners that points happen to hit, and
// a richer solve may then be the worse one.
func (m *mesher) rimRule(full bool) rule {
	switch {
	case full:
		return m.rule(0)
	case m.equations.space.faceted:
		return m.rule(10)
	}
	return m.rule(4 - m.basis.axes)
}

func roots(weights []float64) []float64 {
	shares := floats.ScaleTo(make([]float64, len(weights)), 1/floats.Sum(weights), weights)
	for i, share := range shares {
		shares[i] = math.Sqrt(share)
	}
	return shares
}

// newCells returns a leaf's: one for each material that the domain has there.
func (m *mesher) newCells(b *box) (cells []*cell) {
	v := m.equations.space.newSurveyor(b, m.time)
	for _, p := range v.parts() {
		v.material = p.material
		if c := m.newCell(v, p); c != nil {
			cells = append(cells, c)
		}
	}
	return cells
}

// newCell returns nil if no line finds the part again.
func (m *mesher) newCell(v *surveyor, p part) *cell {
	e, axes, low, high, full := m.equations, m.equations.space.allAxes(), p.low, p.high, p.full
	c := &cell{box: v.box, material: p.material, frame: frameOf(low, high), full: full, values: m.reference[orders{}], solves: make([]bool, e.fields), uses: make([]bool, e.fields)}
	if c.reach = c.frame.Half; p.parted {
		c.reach = frameOf(v.box.low, v.box.high).Half
	}
	if v.thorough = p.parted && len(axes) == 2; v.thorough {
		low, high = v.box.low, v.box.high
	}
	rim, inner := v.rim(low, high, axes, m.rimRule(full)), tensor(low, high, axes, m.rule(0))
	if !full {
		if inner = v.fill(low, high, rim.facing(axes), m.rule(0)); inner.places == nil {
			return nil
		}
		for i := 0; i < len(rim.places) && v.thorough; i++ {
			for _, a := range axes {
				p.low[a], p.high[a] = min(p.low[a], rim.places[i][a]), max(p.high[a], rim.places[i][a])
			}
			c.frame = frameOf(p.low, p.high)
		}
		c.values = m.basis.tables(c.frame, inner.places, orders{})[0]
	}
	if c.places, c.roots, c.volume = inner.places, roots(inner.weights), floats.Sum(inner.weights); !full {
		c.metric = metric(c.values, c.roots)
	}
	for i, g := range e.groups[:e.stated] {
		if g.readings != nil {
			if p := m.readingsPiece(i, c, v); p != nil {
				c.pieces = append(c.pieces, p)
			}
			continue
		}
		var s sample
		if g.interior {
			covers := g.region.Covers()
			s = inner.filter(func(place vector) bool { return covers(v.at(place)) })
		} else {
			s = v.within(g.region, low, high, rim, m.rule(0))
		}
		if s.places == nil {
			continue
		}
		c.pieces = append(c.pieces, m.newPiece(i, c, v, s, full && g.interior && len(s.places) == len(inner.places)))
		for _, d := range g.derivatives {
			c.uses[d.field], c.solves[d.field] = true, c.solves[d.field] || g.interior
		}
	}
	m.addSums(c, v)
	return c
}

func metric(values sparse.Matrix, roots []float64) sparse.Matrix {
	weighted, r := sparse.NewMatrix(values.Rows, values.Cols), sparse.NewMatrix(values.Cols, values.Cols)
	for i, root := range roots {
		floats.ScaleTo(sparse.Row(weighted, i), root, sparse.Row(values, i))
	}
	sparse.AddProduct(r, 1, weighted, weighted)
	for i := range r.Rows {
		sparse.Row(r, i)[i] += 1e-13 // so that a feature which is all but zero on the domain gets no large weight
	}
	sparse.Cholesky(r)
	return r
}

// newPiece shares the reference's tables if its places are the standard ones.
func (m *mesher) newPiece(index int, c *cell, v *surveyor, s sample, standard bool) *piece {
	g, axes := m.equations.groups[index], m.basis.axes
	p := &piece{group: index, places: s.places, roots: roots(s.weights), given: columns(len(g.placeParts), len(s.places))}
	for a := range axes {
		tilt := make([]float64, len(s.places))
		for i, place := range s.places {
			tilt[i] = p.roots[i] * (place[a] - c.frame.Centre[a]) / c.frame.Half[a]
		}
		for _, earlier := range append([][]float64{p.roots}, p.tilts...) {
			floats.AddScaled(tilt, -floats.Dot(tilt, earlier), earlier)
		}
		if norm := floats.Norm(tilt, 2); norm > 1e-2 {
			p.tilts = append(p.tilts, floats.ScaleTo(tilt, 1/norm, tilt))
		}
	}
	coordinates := columns(2*axes, len(s.places))
	for i, place := range s.places {
		if v.label != nil {
			place = v.inward(place) // to the cell's own side of any switch
		}
		for a := range axes {
			if coordinates[a][i] = place[a]; s.edges != nil {
				coordinates[axes+a][i] = s.edges[i].normal[a]
			}
		}
	}
	g.ofPlace.Clone().EvalColumns(p.given, coordinates)
	for _, by := range g.tables {
		gain := 1.0
		for a := 0; a < axes && standard; a++ {
			gain /= math.Pow(c.frame.Half[a], float64(by[a]))
		}
		p.tables, p.gains = append(p.tables, m.reference[by]), append(p.gains, gain)
	}
	if !standard {
		p.tables = m.basis.tables(c.frame, s.places, g.tables...)
	}
	return p
}

func columns(count, length int) [][]float64 {
	all, room := make([][]float64, count), make([]float64, count*length)
	for i := range all {
		all[i] = room[i*length:][:length]
	}
	return all
}

// orthonormal writes a field's weights in features that are orthonormal on the cell.
func (c *cell) orthonormal(weights, to []float64) []float64 {
	if c.full {
		return weights
	}
	for i := range weights {
		if row := sparse.Row(c.metric, i); !math.IsInf(row[i], 0) {
			to[i] = floats.Dot(row[i:], weights[i:])
		}
	}
	return to
}

// fit writes the weights that best give some values at the cell's places.
func (c *cell) fit(values, weights []float64) {
	clear(weights)
	for i, root := range c.roots {
		floats.AddScaled(weights, root*root*values[i], sparse.Row(c.values, i))
	}
	if !c.full {
		sparse.SolveTransposed(c.metric, weights)
		sparse.Solve(c.metric, weights)
	}
}

// steepest returns about the size of a derivative in the cell, over that of its field.
func (c *cell) steepest(by orders, axes int) float64 {
	size, sliver := 1.0, 1.0
	for a, order := range by[:axes] {
		if order > 0 {
			size, sliver = size*math.Pow(steepness/c.frame.Half[a], float64(order)), min(sliver, c.frame.Half[a]/c.reach[a])
		}
	}
	return size * sliver
}

// holds reports whether a group has rows in the cell.
func (c *cell) holds(group int) bool {
	return slices.ContainsFunc(c.pieces, func(p *piece) bool { return p.group == group })
}
