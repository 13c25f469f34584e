package strategy

import (
	"math"
	"math/rand/v2"

	"github.com/gopinn/gopinn/internal/finite"
)

// resample gives the training new points, and the terms their present weights. Most of the points are
// evenly spread, and the rest are picked from a larger pool in proportion to their residuals.
func (s *stage) resample(random *rand.Rand) {
	for i, site := range s.sites {
		if b := &s.pool.Batches[i]; !site.Fixed() {
			b.Points = s.drawSite(i, b.Points.Len(), random)
			must(0, s.pool.Bind(i))
		}
	}
	residuals, terms := s.residuals(s.pool, s.window.Weights), s.window.Terms
	for i, site := range s.sites {
		b, pool := &s.train.Batches[i], s.pool.Batches[i].Points
		sizes := make([]float64, pool.Len())
		for j := range b.Terms {
			b.Terms[j].Weight = terms[j].Weight
			for k, r := range residuals[j] {
				sizes[k] += terms[j].Weight * r * r
			}
		}
		residuals, terms = residuals[len(b.Terms):], terms[len(b.Terms):]
		if !site.Fixed() {
			b.Points = pool.Pick(pick(sizes, b.Points.Len(), random))
		}
		must(0, s.train.Bind(i))
	}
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
