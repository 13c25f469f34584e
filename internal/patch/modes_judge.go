package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/eigen"
)

// judgeModes adds up the blame of each wanted mode. The solution's own weights are their sum, which is rough wherever one is.
func (s *Steady) judgeModes(r *rows, found *spectrum, left float64) (sum *Solved, err error) {
	m, count := r.mesh, s.setup.whole.Modal.Count
	for i, mode := range found.modes[:count] {
		r.setUnknowns(found.levels[i : i+1])
		solved, err := s.judge(r, slices.Clone(mode), left+found.twist)
		if err != nil {
			return nil, err
		}
		if sum == nil {
			sum = solved
		} else {
			floats.Add(sum.blames, solved.blames)
			floats.Add(sum.weights, mode)
		}
	}
	sum.spectrum, sum.sizes, sum.Residual, sum.Leak = found, r.sizes, math.Sqrt(floats.Sum(sum.blames)), 0
	// Equal modes may be any mixtures of one another. These are at right angles.
	for i, mode := range found.modes[:count] {
		v := m.vector(mode, sum.sizes)
		for j, level := range found.levels[:i] {
			if math.Abs(level-found.levels[i]) < min(10*sum.Residual+1e-9, 1e-3)*math.Abs(level-found.shift.level) {
				other := m.vector(found.modes[j], sum.sizes)
				v.Add(-v.Dot(other)/other.Dot(other), other)
			}
		}
		floats.Scale(1/v.Norm(), mode)
	}
	return sum, nil
}

// enrichModes is [Steady.Enrich]. A mode's change is its distance from the poorer ones that it cannot be told from, or
// that of its level if that is more.
func (s *Steady) enrichModes(m *mesh, earlier *Solved, tolerance float64) (solved *Solved, changes []float64, err error) {
	if solved, err = s.solveModes(m, earlier, tolerance); err != nil {
		return nil, nil, err
	}
	poorer, richer, turned := earlier.spectrum, solved.spectrum, *earlier.spectrum
	moved := m.transfer(earlier.mesh, poorer.modes...)
	turned.modes, solved.Poorer = nil, new(*earlier)
	solved.Poorer.spectrum, solved.Poorer.Poorer = &turned, nil
	for i, mode := range richer.modes[:s.setup.whole.Modal.Count] {
		distance, step := math.Abs(richer.levels[i]-richer.shift.level), math.Abs(richer.levels[i]-poorer.levels[i])
		miss, near := m.vector(slices.Clone(mode), solved.sizes), earlier.mesh.zeros()
		var alike []eigen.Vector // whose weights are on both meshes, one after the other
		for j, level := range poorer.levels {
			if math.Abs(level-richer.levels[i]) > 4*step+min(10*earlier.Residual+1e-9, 1e-3)*distance {
				continue
			}
			v := m.vector(moved[j], solved.sizes)
			v.Weights = slices.Concat(v.Weights, poorer.modes[j])
			for _, other := range alike {
				v.Add(-v.Dot(other), other)
			}
			v = v.Times(1 / v.Norm())
			alike = append(alike, v)
			floats.AddScaled(near, v.Dot(miss), v.Weights[len(mode):])
			miss.Add(-v.Dot(miss), eigen.Vector{Weights: v.Weights[:len(mode)], Coordinates: v.Coordinates})
		}
		turned.modes = append(turned.modes, near)
		means, spreads := m.spreads(mode)
		for field, spread := range spreads {
			spreads[field] = max(spread, math.Abs(means[field])/3, 0.01*solved.sizes[field])
		}
		for _, change := range m.trimmedNorms(miss.Weights, spreads) {
			changes = append(changes, max(change, step/max(math.Abs(richer.levels[i]), distance/10)))
		}
	}
	solved.Poorer.signs = solved.modeSigns(len(turned.modes))
	return solved, changes, nil
}

// modeSigns returns for each of the first modes the sign that makes the first large value of its first field positive.
func (s *Solved) modeSigns(count int) (signs []float64) {
	for _, mode := range s.spectrum.modes[:count] {
		var values []float64
		for i, c := range s.mesh.cells {
			own := make([]float64, len(c.places))
			multiply(own, 1, c.values, s.mesh.of(mode, i, 0))
			values = append(values, own...)
		}
		most := floats.Norm(values, math.Inf(1))
		signs = append(signs, math.Copysign(1, values[slices.IndexFunc(values, func(x float64) bool { return math.Abs(x) >= 0.9*most })]))
	}
	return signs
}

// modesModel returns a solution's modes as the fields of one model, each with 1 as the integral of its fields' squares.
func (s *Steady) modesModel(solved *Solved) *Model {
	m, modal, signs := solved.mesh, s.setup.whole.Modal, solved.signs
	if signs == nil {
		signs = solved.modeSigns(modal.Count)
	}
	weights, values := make([]float64, modal.Count*len(m.cells)*m.blockSize()), slices.Clone(solved.spectrum.levels[:modal.Count])
	squares := m.preciseSquares(solved.spectrum.modes[:modal.Count])
	for i, mode := range solved.spectrum.modes[:modal.Count] {
		scale := signs[i] / math.Sqrt(squares[i])
		for cell := range m.cells {
			floats.ScaleTo(m.block(weights, cell*modal.Count+i), scale, m.block(mode, cell))
		}
		if modal.Squared {
			values[i] = math.Sqrt(max(values[i], 0))
		}
	}
	made := s.setup.newModel(m.basis, []snapshot{{atlas: m.atlas, weights: weights}})
	made.fields, made.values = s.setup.whole.Fields(), values
	return made
}

// preciseSquares returns the integral of the fields' squares for each of some weights. A cut cell's own places are too
// rough a quadrature for that.
func (m *mesh) preciseSquares(all [][]float64) []float64 {
	whole, _ := m.equations.space.domain.Region() // the equations have points in it
	parts := columns(len(all), len(m.cells))
	parallel(m.threads, len(m.cells), costly/16, func(_, i int) {
		c := m.cells[i]
		table, weights := c.values, floats.MulTo(make([]float64, len(c.roots)), c.roots, c.roots)
		if floats.Scale(c.volume, weights); !c.full {
			v := m.equations.space.newSurveyor(c.box, 0)
			v.material = c.material
			s := v.quadrature(whole, gauss(m.basis.degree+2))
			table, weights = m.basis.tables(c.frame, s.places, orders{})[0], s.weights
		}
		values := make([]float64, len(weights))
		for k, mode := range all {
			for field, solves := range c.solves {
				if solves && len(weights) > 0 {
					multiply(values, 1, table, m.of(mode, i, field))
					parts[k][i] += floats.Dot(weights, floats.MulTo(values, values, values))
				}
			}
		}
	})
	sums := make([]float64, len(all))
	for k, part := range parts {
		sums[k] = floats.Sum(part)
	}
	return sums
}
