package patch

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/descent"
)

// Loose returns the fields that can move without any term feeling it, as those of a body that nothing holds can. It
// adds a random plane to each field of a solution, and sees how much of that a solve fails to take away again.
func (s *Steady) Loose(solved *Solved) (fields []expr.Expr, err error) {
	const stays = 0.03 // of the plane
	if solved.spectrum != nil {
		return nil, nil // a motion that nothing holds is one of the modes
	}
	m, random := solved.mesh, rand.New(rand.NewPCG(2, 2))
	sizes := s.setup.scales(solved.sizes)
	r, err := s.setup.newRows(m, sizes)
	if err != nil {
		return nil, err
	}
	if r.findSlopes(solved.weights, true); !r.Factor(r.LeastDamping()) {
		return nil, s.setup.ctx.Err()
	}
	moved := make([]float64, len(sizes))
	for range 2 {
		push := m.zeros()
		for field, size := range sizes {
			level, slopes := random.NormFloat64(), vector{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			for i, c := range m.cells {
				values := make([]float64, len(c.places))
				for p, place := range c.places {
					values[p] = size * level
					for a, v := range s.setup.space.axes {
						values[p] += size * slopes[a] * ((place[a]-v.Low)/v.Length()*3 - 1.5)
					}
				}
				c.fit(values, m.of(push, i, field))
			}
		}
		for field, norm := range m.norms(r.remainder(push), sizes) {
			moved[field] = max(moved[field], norm)
		}
	}
	for i, field := range s.setup.system.Fields() {
		if moved[i] > stays {
			fields, s.probing = append(fields, field), false // the softest motion would be this one
		}
	}
	return fields, nil
}

const remainderTolerance = 1e-4

// remainder returns what is left of a push of about the fields' sizes, once a solve has taken away all that it can.
func (r *rows) remainder(push []float64) []float64 {
	back := descent.Conjugate(r, r.Times(push), func(step []float64) float64 { return r.softness * r.mesh.norm(step, r.sizes) / remainderTolerance })
	return floats.AddTo(back, back, push)
}
