package patch

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/sparse"
)

// Softest is the motion of the fields that the terms resist least. At a resonance, or where a condition is missing,
// only the boxes' own error resists it. The zero value is for a solve that has not sought it.
type Softest struct {
	Stiffness float64 // its residuals over its size
	Stuck     float64 // the share of it that a solve fails to take away, since rounding hides those residuals
}

const (
	// suspect is the stiffness below which a motion may be free. The factor's damping keeps it from showing as much
	// under 1e-5 where many are, and most well-posed problems have over 1e-3.
	suspect = 1e-4
	// lost is that below which normal equations cannot see a motion, as they square it.
	lost        = 1e-6
	rowRounding = 1e-13
)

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
	s.Stiffness = floats.Norm(r.Times(motion), 2)
	if s.Stiffness*r.softness < suspect {
		if left := m.norm(r.remainder(motion), r.sizes); left > 10*remainderTolerance {
			s.Stuck = left
		}
	}
	// A solve may take away a large push and still leave a small one, whose residuals are lost in the rows' rounding.
	if s.Stiffness*r.softness < lost {
		s.Stuck = max(s.Stuck, min(rowRounding/s.Stiffness, 1))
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
