package pinn

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Metrics measure values against a reference.
type Metrics struct {
	L2       float64 // the norm of the error over that of the reference
	MSE, MAE float64
	EVS      float64 // explained variance: 1 - var(error) / var(reference)
	MaxError float64
}

// Score returns the metrics of values. Both slices have the same length.
func Score(values, reference []float64) Metrics {
	errs, n := floats.SubTo(make([]float64, len(values)), values, reference), float64(len(values))
	return Metrics{
		L2:       floats.Norm(errs, 2) / floats.Norm(reference, 2),
		MSE:      floats.Dot(errs, errs) / n,
		MAE:      floats.Norm(errs, 1) / n,
		EVS:      1 - stat.PopVariance(errs, nil)/stat.PopVariance(reference, nil),
		MaxError: floats.Norm(errs, math.Inf(1)),
	}
}
