package problems

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// coleHopf returns the solution of Burgers' equation from -sin(pi x). The Cole-Hopf transform makes
// it a ratio of two integrals against a Gaussian, which Gauss-Hermite quadrature takes.
func coleHopf() func(x, t float64) float64 {
	const order = 200
	nodes, weights := make([]float64, order), make([]float64, order)
	quad.Hermite{}.FixedLocations(nodes, weights, math.Inf(-1), math.Inf(1))
	return func(x, t float64) float64 {
		var top, bottom float64
		for i, node := range nodes {
			sin, cos := math.Sincos(math.Pi * (x - math.Sqrt(4*viscosity*t)*node))
			density := weights[i] * math.Exp(-cos/(2*math.Pi*viscosity))
			top, bottom = top-sin*density, bottom+density
		}
		return top / bottom
	}
}
