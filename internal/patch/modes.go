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
