package estimate

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/model"
)

// Noise is how the noise in a fit's readings moves its model, by way of the unknowns. The zero value is none.
type Noise struct {
	Differences []Difference // one for each unknown
	// Covariances has that of the unknowns, or one by each account of them. The largest error counts.
	Covariances []mat.Matrix
	// Direct says that the noise also moves the fields by other ways, so that only formulas without them are covered.
	Direct bool
}

// Difference is two models whose values of one unknown are some step apart.
type Difference struct {
	Above, Below model.Model
	Step         float64
}

// at returns the standard error of a lowered formula of a model at each of some points, or nil if that is not known.
func (n Noise) at(m model.Model, points expr.Points, formula expr.Expr) ([]float64, error) {
	if n.Differences == nil {
		return nil, nil
	}
	slopes := mat.NewDense(points.Len(), len(n.Differences), nil)
	var belowModel model.Model
	var below [][]float64
	for i, d := range n.Differences {
		above, err := lent(m, d.Above).Eval(points, []expr.Expr{formula})
		if err == nil && d.Below != belowModel {
			belowModel = d.Below
			below, err = lent(m, d.Below).Eval(points, []expr.Expr{formula})
		}
		if err != nil {
			return nil, err
		}
		floats.Sub(above[0], below[0])
		slopes.SetCol(i, floats.ScaleTo(above[0], 1/d.Step, above[0]))
	}
	errs := make([]float64, points.Len())
	for _, covariance := range n.Covariances {
		var product mat.Dense
		product.Mul(slopes, covariance)
		for i := range errs {
			errs[i] = max(errs[i], math.Sqrt(math.Abs(floats.Dot(product.RawRowView(i), slopes.RawRowView(i)))))
		}
	}
	return errs, nil
}
