package patch

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/sparse"
)

// Softest is the motion of the fields that the terms resist least. At a resonance only the boxes' own error resists it.
// The zero value is for equations that have no resonance.
type Softest struct {
	Stiffness float64 // its residuals over its size
	Stuck     float64 // the share of it that a solve fails to take away, since rounding hides those residuals
}

// mayResonate reports whether the equations are linear, and have a field itself beside its derivatives. Others can
// be free only to shift or to turn, which [Steady.Loose] finds.
func (e *equations) mayResonate() bool {
	return e.linear && slices.ContainsFunc(e.groups[:e.stated], func(g *group) bool {
		return g.interior && len(g.tables) > 1 && slices.Contains(g.tables, orders{})
	})
}

// softest finds it by inverse iteration, with rows that have been factored.
func (r *rows) softest() (s Softest) {
	m, random := r.mesh, rand.New(rand.NewPCG(3, 3))
	motion := m.zeros()
	for i := range m.cells {
		for field, size := range r.sizes {
			for k := range 1 + m.basis.axes {
				m.of(motion, i, field)[k] = size * random.NormFloat64()
			}
		}
	}
	for range 2 {
		motion = r.solve(m.weighed(motion, r.sizes), make([]float64, r.count))
		floats.Scale(1/m.norm(motion, r.sizes), motion)
	}
	// Normal equations lose what is below the root of rounding. They may take away a large push and still leave a small
	// one, whose residuals are no more than the rows' own rounding.
	const rounding = 1e-13
	if s.Stiffness = floats.Norm(r.Times(motion), 2); s.Stiffness*r.softness < 1e-6 {
		s.Stuck = max(m.norm(r.remainder(motion), r.sizes), min(rounding/s.Stiffness, 1))
	}
	return s
}

// weighed returns the gradient of half the integral of some fields' squares, each over its size.
func (m *mesh) weighed(weights, sizes []float64) []float64 {
	gradient, room := m.zeros(), make([]float64, m.basis.size())
	for i, c := range m.cells {
		for field, size := range sizes {
			if !c.solves[field] {
				continue
			}
			clear(room)
			to, share := m.of(gradient, i, field), c.volume/m.volume/(size*size)
			for k, part := range c.orthonormal(m.of(weights, i, field), room) {
				if c.full {
					to[k] = share * part
				} else if part != 0 {
					floats.AddScaled(to[k:], share*part, sparse.Row(c.metric, k)[k:])
				}
			}
		}
	}
	return gradient
}
