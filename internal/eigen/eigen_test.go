package eigen_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/gopinn/gopinn/internal/eigen"
)

// The map is block triangular, so its eigenvalues are those of its diagonal: 2 + i and 2 - i, then 1 twice, then 1/k.
func TestTheLargestAreFoundWithTheirTwins(t *testing.T) {
	const n = 200
	vector := func(x []float64) eigen.Vector {
		return eigen.Vector{Weights: x, Coordinates: append([]float64{}, x...)}
	}
	search := eigen.Search{Map: func(v eigen.Vector) eigen.Vector {
		x, y := v.Weights, make([]float64, n)
		for k := 4; k < n; k++ {
			y[k] = x[k] / float64(k-2)
		}
		y[0], y[1], y[2], y[3] = 2*x[0]-x[1]+x[7], x[0]+2*x[1], x[2]+3*x[9], x[3]
		return vector(y)
	}}
	random := rand.New(rand.NewPCG(1, 1))
	for range 7 {
		x := make([]float64, n)
		for i := range x {
			x[i] = random.NormFloat64()
		}
		search.Add(vector(x))
	}
	pairs := search.Pairs(7)
	for round := 0; round < 40 && search.Widen(pairs, func(int) float64 { return 1e-10 }); round++ {
		pairs = search.Pairs(7)
	}
	for i, want := range []float64{math.Sqrt(5), math.Sqrt(5), 1, 1, 0.5, 1.0 / 3} {
		if got := cmplx.Abs(pairs[i].Value); math.Abs(got-want) > 1e-8 {
			t.Errorf("eigenvalue %d has a magnitude of %v, not %v", i, got, want)
		}
	}
}
