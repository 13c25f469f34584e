package patch

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/sparse"
)

// sums are the integrals in some rows. Each is a function of all the weights, with slopes C, and the residuals have
// slopes B by it. So the Jacobian is J + B C, where J is sparse and the rest is of low rank, and Woodbury's formula
// turns the factor of J'J into a solver for the whole.
type sums struct {
	values   []float64
	measures []float64 // that each is divided by
	sizes    []float64 // of a fair change in each
	units    []float64 // the fields' sizes
	rows     [][]float64
	columns  [][]float64

	// J'J alone is singular if a mean is what fixes a level. So the factor is of J'J + R'R, where R is each row's part
	// in one cell, and the formula takes that away again.
	anchors []int
	// With U = [J'B, C', R'], the whole normal matrix is the factor's plus U M U'.
	basis, solved [][]float64 // U, and the factor's inverse times that
	mixing        mat.Dense   // (I + M U' solved)^-1 M
}

// addSums gives a cell its quadrature of each integrand.
func (m *mesher) addSums(c *cell, v *surveyor) {
	e := m.equations
	for k := range e.integrals {
		if s := v.quadrature(e.groups[e.stated+k].region, m.rule(0)); s.places != nil {
			p := m.newPiece(e.stated+k, c, v, s, false)
			p.roots, c.sums = s.weights, append(c.sums, p)
		}
	}
}

func newSums(m *mesh) *sums {
	e := m.equations
	if e.integrals == nil {
		return nil
	}
	s := &sums{values: make([]float64, len(e.integrals)), measures: make([]float64, len(e.integrals))}
	for _, c := range m.cells {
		for _, p := range c.sums {
			s.measures[p.group-e.stated] += floats.Sum(p.roots)
		}
	}
	for k, integral := range e.integrals {
		// Every cell that touches a single point has it.
		if _, extent := form.Integral(integral); !extent.Mean && !e.space.isPoint(e.groups[e.stated+k].region) {
			s.measures[k] = 1
		}
	}
	return s
}

// eachSum works out some functions of each integrand in each cell, and visits them in the cells' order.
func (r *rows) eachSum(z []float64, slopes bool, visit func(cell, k int, p *piece, values [][]float64)) {
	m := r.mesh
	all := make([][][][]float64, len(m.cells))
	r.eachCell(r.work, func(w *worker, cell int) {
		for _, p := range m.cells[cell].sums {
			f, count := w.values[p.group], 1
			if slopes {
				f, count = w.slopes[p.group], len(m.equations.groups[p.group].entries)
			}
			values := columns(count, len(p.places))
			f.EvalColumns(values, r.inputs(w, z, cell, p))
			all[cell] = append(all[cell], values)
		}
	})
	for cell, c := range m.cells {
		for i, p := range c.sums {
			visit(cell, p.group-m.equations.stated, p, all[cell][i])
		}
	}
}

// integrate brings the integrals' values up to some unknowns.
func (r *rows) integrate(z []float64) {
	if s := r.sums; s != nil {
		clear(s.values)
		r.eachSum(z, false, func(_, k int, p *piece, values [][]float64) {
			s.values[k] += floats.Dot(p.roots, values[0]) / s.measures[k]
		})
	}
}

// findSumSlopes works out C, and the integrals' sizes.
func (r *rows) findSumSlopes(z []float64) {
	s, m := r.sums, r.mesh
	if s == nil {
		return
	}
	r.integrate(z)
	whole := &cell{frame: frameOf(m.tree.low, m.tree.high)}
	whole.reach, s.rows, s.sizes = whole.frame.Half, columns(len(s.values), len(z)), make([]float64, len(s.values))
	r.eachSum(z, true, func(cell, k int, p *piece, slopes [][]float64) {
		g := m.equations.groups[p.group]
		for j, e := range g.entries {
			d := g.derivatives[e.derivative]
			for place, slope := range slopes[j] {
				if slopes[j][place] = 0; finite.All(slope) {
					slopes[j][place] = slope * p.roots[place] * r.gain(d.rate) / s.measures[k]
				}
			}
			addTransposed(m.of(s.rows[k], cell, d.field), 1, p.tables[g.tableOf[e.derivative]], slopes[j])
			s.sizes[k] += floats.Norm(slopes[j], 1) * r.sizes[d.field] * whole.steepest(d.by, m.basis.axes)
		}
	})
	s.anchors = make([]int, len(s.values))
	for k, row := range s.rows {
		for cell := range m.cells {
			if floats.Norm(m.block(row, cell), 2) > floats.Norm(m.block(row, s.anchors[k]), 2) {
				s.anchors[k] = cell
			}
		}
	}
}

// findCouplings works out B, from the cells' slopes and scales.
func (r *rows) findCouplings() {
	s, m := r.sums, r.mesh
	if s == nil {
		return
	}
	s.columns, s.units = columns(len(s.values), r.count), r.sizes
	for cell, c := range m.cells {
		b := &r.blocks[cell]
		start := b.start
		for i, p := range c.pieces {
			g, n := m.equations.groups[p.group], len(p.places)
			for k, e := range g.couplings {
				column := floats.MulTo(s.columns[e.derivative][start+e.residual*n:][:n], b.slopes[i][len(g.entries)+k], b.scales[i][e.residual])
				p.countMean(column, g.meanWeight(b))
			}
			start += n * len(g.weights)
		}
	}
}

// anchorRow returns a row of R, in its cell. It weighs about as a condition's mean does.
func (s *sums) anchorRow(m *mesh, k int) []float64 {
	row, square := slices.Clone(m.block(s.rows[k], s.anchors[k])), 0.0
	for i, x := range row {
		square += math.Pow(x*s.units[i/m.basis.size()], 2)
	}
	floats.Scale(math.Sqrt(meanWeight/(square+1e-300)), row)
	return row
}

// anchor adds R'R to a cell's normal matrix.
func (s *sums) anchor(m *mesh, cell int, to sparse.Matrix) {
	for k, at := range s.anchors {
		if at == cell {
			row := sparse.Matrix{Rows: 1, Cols: to.Cols, Stride: to.Cols, Data: s.anchorRow(m, k)}
			sparse.AddProduct(to, 1, row, row)
		}
	}
}

// border readies Woodbury's formula, once there is a factor. Each integral is measured in its own size.
func (s *sums) border(r *rows) {
	m, n := r.mesh, len(s.values)
	s.basis, s.solved = make([][]float64, 3*n), nil
	middle, inner := mat.NewDense(3*n, 3*n, nil), mat.NewDense(3*n, 3*n, nil)
	size := func(k int) float64 { return cmp.Or(s.sizes[k], 1) }
	for k := range n {
		s.basis[k], s.basis[n+k], s.basis[2*n+k] = r.downhill(s.columns[k]), floats.ScaleTo(m.zeros(), 1/size(k), s.rows[k]), m.zeros()
		floats.Scale(-size(k), s.basis[k])
		copy(m.block(s.basis[2*n+k], s.anchors[k]), s.anchorRow(m, k))
		middle.Set(k, n+k, 1)
		middle.Set(n+k, k, 1)
		middle.Set(2*n+k, 2*n+k, -1)
		for j := range n {
			middle.Set(n+k, n+j, floats.Dot(s.columns[k], s.columns[j])*size(k)*size(j))
		}
	}
	for j, u := range s.basis {
		s.solved = append(s.solved, slices.Clone(u))
		r.factor.Solve(s.solved[j])
		for i, other := range s.basis {
			inner.Set(i, j, floats.Dot(other, s.solved[j]))
		}
	}
	var system mat.Dense
	system.Mul(middle, inner)
	for i := range 3 * n {
		system.Set(i, i, system.At(i, i)+1)
	}
	s.mixing.Reset()
	_ = s.mixing.Solve(&system, middle) // a poor condition is only a warning, and a singular problem shows in its solve
}

// step finishes one, given -J' times the residuals.
func (s *sums) step(r *rows, step, residuals []float64) []float64 {
	for k, row := range s.rows {
		floats.AddScaled(step, -floats.Dot(s.columns[k], residuals), row)
	}
	r.factor.Solve(step)
	parts := make([]float64, len(s.basis))
	for i, u := range s.basis {
		parts[i] = floats.Dot(u, step)
	}
	for i := 0; i < len(s.solved) && !s.mixing.IsEmpty(); i++ {
		if share := floats.Dot(s.mixing.RawRowView(i), parts); finite.All(share) {
			floats.AddScaled(step, -share, s.solved[i])
		}
	}
	return step
}
