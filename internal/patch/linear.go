package patch

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/sparse"
)

// multiply sets y to alpha m x.
func multiply(y []float64, alpha float64, m sparse.Matrix, x []float64) {
	gonum.Implementation{}.Dgemv(blas.NoTrans, m.Rows, m.Cols, alpha, m.Data, m.Stride, x, 1, 0, y, 1)
}

// addProduct adds alpha m x to y.
func addProduct(y []float64, alpha float64, m sparse.Matrix, x []float64) {
	gonum.Implementation{}.Dgemv(blas.NoTrans, m.Rows, m.Cols, alpha, m.Data, m.Stride, x, 1, 1, y, 1)
}

// addTransposed adds alpha m' x to y.
func addTransposed(y []float64, alpha float64, m sparse.Matrix, x []float64) {
	gonum.Implementation{}.Dgemv(blas.Trans, m.Rows, m.Cols, alpha, m.Data, m.Stride, x, 1, 1, y, 1)
}

// Linearise implements [descent.Squares]. The rows are their own solver.
func (r *rows) Linearise(z []float64) descent.LinearSolver {
	r.findSlopes(z, false)
	return r
}

// LeastDamping implements [descent.LinearSolver]. Damping is a share of the diagonal.
func (r *rows) LeastDamping() float64 { return 1e-15 }

// Factor implements [descent.LinearSolver].
func (r *rows) Factor(damping float64) bool {
	var err error
	if r.factor, err = r.plan.Factor(r.ctx, r, damping, r.mesh.threads, r.arena); err == nil && r.sums != nil {
		r.sums.border(r)
	}
	return err == nil
}

// Step implements [descent.LinearSolver].
func (r *rows) Step(residuals []float64) []float64 {
	if r.factor == nil {
		return r.mesh.zeros() // the context has ended
	}
	return r.solve(r.downhill(residuals), residuals)
}

// solve turns a gradient into a step. The gradient has yet to have the integrals' part of some residuals.
func (r *rows) solve(step, residuals []float64) []float64 {
	if r.sums != nil {
		return r.sums.step(r, step, residuals)
	}
	r.factor.Solve(step)
	return step
}

// downhill returns -J' times some residuals, with any integrals held still.
func (r *rows) downhill(residuals []float64) []float64 {
	m, step := r.mesh, r.mesh.zeros()
	r.eachCell(r.work, func(w *worker, cell int) {
		b := &r.blocks[cell]
		rest := residuals[b.start:]
		for i, p := range m.cells[cell].pieces {
			g, n := m.equations.groups[p.group], len(p.places)
			w.room = append(append(w.room[:0], rest[:n*len(g.weights)]...), rest[:n]...)
			rest = rest[n*len(g.weights):]
			for j := range g.weights {
				p.countMean(w.room[j*n:][:n], g.meanWeight(b))
			}
			// The entries of one derivative follow one another, and share a product with its table.
			seeds := w.room[n*len(g.weights):]
			clear(seeds)
			for k, e := range g.entries {
				for place, slope := range b.slopes[i][k] {
					seeds[place] += slope * w.room[e.residual*n+place]
				}
				if k+1 == len(g.entries) || g.entries[k+1].derivative != e.derivative {
					addTransposed(m.of(step, cell, g.derivatives[e.derivative].field), -1, p.tables[g.tableOf[e.derivative]], seeds)
					clear(seeds)
				}
			}
		}
		for _, l := range m.linksOf[cell] {
			link, modes, side := m.links[l], m.links[l].modes(), 0
			if m.ends[l].Blocks[1] == cell {
				side = 1
			}
			if link.seam != nil {
				addTransposed(m.block(step, cell), -1, r.seams[l][side], residuals[r.linkStart[l]:][:m.ends[l].Rows])
				continue
			}
			for j, joint := range link.joints {
				w.room = append(w.room[:0], residuals[r.linkStart[l]+j*modes:][:modes]...)
				r.countModes(l, w.room)
				addTransposed(m.of(step, cell, joint.field), -r.joints[l][j], link.tables[side][joint.order], w.room)
			}
		}
	})
	return step
}

// Times implements [descent.Multiplier], where the unknowns are the fields themselves.
func (r *rows) Times(step []float64) []float64 {
	m, all := r.mesh, make([]float64, r.count)
	r.eachCell(r.work, func(w *worker, cell int) {
		b := &r.blocks[cell]
		rest := all[b.start:]
		for i, p := range m.cells[cell].pieces {
			g, n := m.equations.groups[p.group], len(p.places)
			w.room = append(w.room[:0], rest[:n]...)
			for k, e := range g.entries {
				if k == 0 || g.entries[k-1].derivative != e.derivative {
					multiply(w.room, 1, p.tables[g.tableOf[e.derivative]], m.of(step, cell, g.derivatives[e.derivative].field))
				}
				for place, slope := range b.slopes[i][k] {
					rest[e.residual*n+place] += slope * w.room[place]
				}
			}
			for range g.weights {
				p.countMean(rest[:n], g.meanWeight(b))
				rest = rest[n:]
			}
		}
		r.jumps(w, step, cell, all, func(_ *worker, step []float64, l int, to []float64) {
			for side, cell := range m.ends[l].Blocks {
				addProduct(to[:m.ends[l].Rows], 1, r.seams[l][side], m.block(step, cell))
			}
		})
	})
	for k := range m.equations.integrals {
		floats.AddScaled(all, floats.Dot(r.sums.rows[k], step), r.sums.columns[k])
	}
	return all
}

// Normal implements [sparse.Rows].
func (r *rows) Normal(cell int, to sparse.Matrix) {
	m, b, size := r.mesh, &r.blocks[cell], r.mesh.basis.size()
	for i, p := range m.cells[cell].pieces {
		g, n := m.equations.groups[p.group], len(p.places)
		for j := range g.weights {
			first, last := m.equations.fields, -1 // of the fields that the residual has
			for _, e := range g.entries {
				if field := g.derivatives[e.derivative].field; e.residual == j {
					first, last = min(first, field), max(last, field)
				}
			}
			if last < 0 {
				continue
			}
			// The last rows make up the weights of the mean and the tilts.
			jacobian := r.arena.Matrix(n+1+len(p.tilts), (last-first+1)*size)
			for k, e := range g.entries {
				table, column := p.tables[g.tableOf[e.derivative]], (g.derivatives[e.derivative].field-first)*size
				for place := 0; place < n && e.residual == j; place++ {
					floats.AddScaled(sparse.Row(jacobian, place)[column:][:size], b.slopes[i][k][place], sparse.Row(table, place))
				}
			}
			addTransposed(sparse.Row(jacobian, n), math.Sqrt(g.meanWeight(b)*g.meanWeight(b)-1), sparse.Part(jacobian, 0, 0, n, jacobian.Cols), p.roots)
			for k, tilt := range p.tilts {
				addTransposed(sparse.Row(jacobian, n+1+k), math.Sqrt(math.Pow(tiltWeight(g.meanWeight(b)), 2)-1), sparse.Part(jacobian, 0, 0, n, jacobian.Cols), tilt)
			}
			sparse.AddProduct(sparse.Part(to, first*size, first*size, jacobian.Cols, jacobian.Cols), 1, jacobian, jacobian)
			r.arena.Free(jacobian)
		}
	}
	if r.sums != nil {
		r.sums.anchor(m, cell, to)
	}
	for field, solved := range m.cells[cell].solves {
		ridge := r.ridge * r.ridge * m.cells[cell].volume / m.volume
		if !solved {
			ridge += 1e-11 // a field that only joints hold here is kept from running wild
		}
		for i := field * size; i < (field+1)*size; i++ {
			sparse.Row(to, i)[i] += ridge / (r.sizes[field] * r.sizes[field])
		}
	}
}

// Link implements [sparse.Rows].
func (r *rows) Link(l, side int, to sparse.Matrix) {
	link, size := r.mesh.links[l], r.mesh.basis.size()
	if link.seam != nil {
		copy(to.Data, r.seams[l][side].Data)
		return
	}
	for j, joint := range link.joints {
		for mode := range link.modes() {
			scale := r.joints[l][j] * r.modeWeight(l, mode)
			floats.ScaleTo(sparse.Row(to, j*link.modes()+mode)[joint.field*size:][:size], scale, sparse.Row(link.tables[side][joint.order], mode))
		}
	}
}
