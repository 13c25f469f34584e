package patch

import (
	"cmp"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/eigen"
)

// spectrum is the lowest modes on a mesh, and a few more that keep those apart from the rest.
type spectrum struct {
	shift  shift
	modes  [][]float64 // with a mean square of 1, over the fields' sizes
	levels []float64
	twist  float64 // the largest imaginary part of a wanted level, over its distance from the shift
}

var errComplexModes = errors.New(`the lowest modes are complex, which is beyond gopinn: see "Complex numbers" in docs/rewrites.md`)

// vector returns some weights with their coordinates, in which the fields' mean square over their sizes is the length squared.
func (m *mesh) vector(weights, sizes []float64) eigen.Vector {
	v := eigen.Vector{Weights: weights, Coordinates: m.zeros()}
	for i, c := range m.cells {
		for field, size := range sizes {
			if to := m.of(v.Coordinates, i, field); c.solves[field] {
				floats.ScaleTo(to, math.Sqrt(c.volume/m.volume)/size, c.orthonormal(m.of(weights, i, field), to))
			}
		}
	}
	return v
}

// inverse returns the map that solves the rows at a shift, with the eigenvalue's own part of some fields as the source.
func (r *rows) inverse(at shift, tolerance float64) func(eigen.Vector) eigen.Vector {
	r.setUnknowns([]float64{at.level})
	r.findSlopes(r.mesh.zeros(), true)
	r.Factor(r.LeastDamping()) // it fails only if the context has ended
	r.setUnknowns([]float64{at.level + at.gap})
	return func(v eigen.Vector) eigen.Vector {
		source, first := r.Residuals(v.Weights), 0.0
		floats.Sub(source, r.Times(v.Weights))
		floats.Scale(1/at.gap, source)
		return r.mesh.vector(descent.Conjugate(r, source, func(step []float64) float64 {
			size := r.mesh.norm(step, r.sizes)
			first = max(first, size)
			return size / (1e4*tolerance*first + 1e-300)
		}), r.sizes)
	}
}

// solveModes finds the lowest on a mesh, from those of an earlier solution if there is one.
func (s *Steady) solveModes(m *mesh, earlier *Solved, tolerance float64) (*Solved, error) {
	count, sizes := s.setup.whole.Modal.Count, s.setup.guessed
	if earlier != nil {
		return s.modesOn(m, earlier, earlier.sizes, tolerance)
	}
	// Each mode needs some features to itself.
	for len(m.cells)*m.blockSize() < 10*(count+2) {
		m = s.mesh(s.setup.space.halveLargest(m.tree), m.basis.degree)
	}
	// Nothing in the formulas says how large the fields are beside one another. One that goes on shrinking is absent.
	const tries, fall = 4, 1e-4
	for try := 1; ; try++ {
		solved, err := s.modesOn(m, earlier, sizes, 1e-2)
		if err != nil {
			return nil, err
		}
		found := solved.modeSizes(count)
		if ratios := floats.DivTo(slices.Clone(found), found, sizes); slices.Max(ratios) < 10*slices.Min(ratios) || try == tries {
			return solved, nil
		}
		earlier, sizes = solved, slices.Clone(sizes)
		for field, size := range found {
			if absent := size < fall*sizes[field]; absent && try == tries-1 {
				sizes[field] = slices.Max(found)
			} else {
				sizes[field] = max(size, fall*sizes[field])
			}
		}
	}
}

// modeSizes returns each field's root mean square in the first few modes.
func (s *Solved) modeSizes(count int) []float64 {
	sizes := make([]float64, s.mesh.equations.fields)
	for _, mode := range s.spectrum.modes[:count] {
		_, squares := s.mesh.moments(mode)
		floats.AddScaled(sizes, 1/float64(count), squares)
	}
	for field, square := range sizes {
		sizes[field] = math.Sqrt(square)
	}
	return sizes
}

// modesOn is solveModes for fields of some sizes.
func (s *Steady) modesOn(m *mesh, earlier *Solved, sizes []float64, tolerance float64) (*Solved, error) {
	// Finer boxes may show a well that coarser ones missed, so the search comes up from below on each mesh.
	at, starts := s.firstShift(m), [][]float64(nil)
	if earlier != nil {
		starts = m.transfer(earlier.mesh, earlier.spectrum.modes...)
		if last := earlier.spectrum.shift; at.side != last.side || at.side*(last.level-at.level) < last.gap {
			at = last
		}
	}
	r, err := s.setup.newRows(m, sizes)
	if err = cmp.Or(err, s.setup.Step()); err != nil {
		return nil, err
	}
	found, left, err := r.findModes(at, starts, s.setup.whole.Modal.Count, min(max(tolerance/300, 1e-13), 1e-5))
	if err != nil {
		return nil, err
	}
	if earlier != nil && earlier.mesh != m && found.twist > 1e-3 && math.Abs(found.twist/earlier.spectrum.twist-1) < 1e-2 {
		return nil, errComplexModes
	}
	return s.judgeModes(r, found, left)
}

// findModes also returns how far its search is from its end.
func (r *rows) findModes(at shift, starts [][]float64, count int, tolerance float64) (found *spectrum, left float64, err error) {
	const mostRounds, roundsToShift = 60, 3
	m, block, random := r.mesh, count+max(4, count/3), rand.New(rand.NewPCG(3, 3))
	var search *eigen.Search
	var pairs []eigen.Pair
	for round, since := 0, 0; ; round, since = round+1, since+1 {
		if search == nil {
			search, since = &eigen.Search{Map: r.inverse(at, tolerance)}, 0
			for _, start := range starts {
				search.Add(m.vector(start, r.sizes))
			}
			// Two at least are new, for any mode that coarser boxes could not show.
			for range max(block-len(starts), 2) {
				search.Add(search.Map(m.vector(m.noise(r.sizes, random), r.sizes)))
			}
		}
		if pairs = search.Pairs(block); len(pairs) <= count || r.ctx.Err() != nil {
			return nil, 0, cmp.Or(r.ctx.Err(), errors.New("the equations have too few modes, or cannot be solved for them"))
		}
		found, starts = &spectrum{shift: at}, nil
		for _, p := range pairs {
			found.levels, starts = append(found.levels, at.level+real(1/p.Value)), append(starts, p.Image.Times(1/p.Image.Norm()).Weights)
		}
		// The mode after the last need only be sure to come after it.
		goesOn := round < mostRounds && search.Widen(pairs, func(i int) float64 { return map[bool]float64{true: tolerance, false: 1e-2}[i < count] })
		if next, moved := at.next(found.levels[:len(pairs)-1]); moved && round < mostRounds && (since >= roundsToShift || !goesOn) {
			at, search = next, nil
		} else if !goesOn {
			found.shift, found.modes = next, starts
			if moved {
				found.shift = at
			}
			break
		}
	}
	for _, p := range pairs[:count] {
		left, found.twist = max(left, p.Residual), max(found.twist, math.Abs(imag(p.Value))/cmplx.Abs(p.Value))
	}
	return found, left, nil
}

// noise returns random weights, which are smaller for higher degrees. Each cell has an even share of their square,
// since a mode may lie in a few small ones.
func (m *mesh) noise(sizes []float64, random *rand.Rand) []float64 {
	weights := m.zeros()
	for i := range weights {
		d := m.basis.degrees[i%m.basis.size()]
		weights[i] = random.NormFloat64() * sizes[i/m.basis.size()%len(sizes)] / math.Pow(float64(1+d[0]+d[1]+d[2]), 2) / math.Sqrt(m.cells[i/m.blockSize()].volume/m.volume)
	}
	return weights
}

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
