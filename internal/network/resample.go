package network

import (
	"math"
	"math/rand/v2"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/torch"
)

// resample returns the loss on new training points. Most of them are evenly spread, and the rest are picked from a
// larger pool in proportion to their residuals.
func (s *Stage) resample(random *rand.Rand) *objective {
	pools, termWeights := make([]expr.Points, len(s.sets)), []float64{}
	for i, set := range s.sets {
		if !set.Fixed() {
			pools[i] = s.drawSet(i, s.pool.plan.Batches[i].Points.Len(), random)
			torch.Check(s.pool.engine.SetPoints(i, pools[i]))
		}
	}
	residuals := torch.Must(s.pool.engine.Residuals(s.model.Vector(s.window.Weights)))
	for i, set := range s.sets {
		squares := make([]float64, s.pool.plan.Batches[i].Points.Len())
		for range set.Residuals {
			weight := s.window.Terms[len(termWeights)].Weight
			for k, r := range residuals[len(termWeights)] {
				squares[k] += weight * r * r
			}
			termWeights = append(termWeights, weight)
		}
		if !set.Fixed() {
			torch.Check(s.training.engine.SetPoints(i, pools[i].Pick(pick(squares, s.training.plan.Batches[i].Points.Len(), random))))
		}
	}
	space := descent.Space{Units: s.window.Scaling.units(s.model), Device: s.setup.Machine.Options.Device, Gram: s.setup.Gram}
	return newObjective(s.training, space, termWeights)
}

// pick returns n indices: the first few, and the rest at equal steps along the sum of the roots of squares.
// None comes twice, so a singular point cannot take them all.
func pick(squares []float64, n int, random *rand.Rand) (indices []int) {
	even := n * 3 / 5
	for i := range even {
		indices = append(indices, i)
	}
	left := 0.0
	for i := even; i < len(squares); i++ {
		if squares[i] = math.Sqrt(squares[i]); !finite.All(squares[i]) {
			squares[i] = 0
		}
		left += squares[i]
	}
	due := random.Float64()
	for i := even; len(indices) < n; i++ {
		wanted := n - len(indices)
		if due += min(squares[i]/left*float64(wanted), 1); due >= 1 || len(squares)-i == wanted {
			indices, due = append(indices, i), due-1
		}
		left -= squares[i]
	}
	return indices
}
