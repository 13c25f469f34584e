package estimate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/descent"
)

// Uncertainty is how well an unknown is known.
type Uncertainty struct {
	StdErr float64
	// Flat says that the terms do not resist a change in the unknown, and Wide that its standard error is more
	// than a fair change in it. Neither means much unless the fit is good.
	Flat, Wide bool
	// Correlations has that of its error with each unknown's, or is nil.
	Correlations []float64
}

// Fit is a least-squares problem at its solution.
type Fit struct {
	Squares        descent.Squares
	Normal         *descent.Dense // J'J there
	Weights, Units []float64      // of which the unknowns are the last
	Unknowns       int
	Noise          []float64 // the standard deviation of each residual
	PhysicsLoss    float64   // the part of the loss that is the model's own error
	Step           float64   // of a central difference, in units
}

// Uncertainties linearises a fit, with the fields free to follow the unknowns. With A = J'J, a change r in the
// residuals moves the weights by A^-1 J' r. It returns nil if A cannot be factored.
func Uncertainties(f Fit) (all []Uncertainty) {
	damping := 30 * max(f.Normal.LeastDamping(), 1e-30)
	columns := f.inverseColumns(damping)
	for columns == nil && damping < 1 {
		damping *= 10
		columns = f.inverseColumns(damping)
	}
	stiffer := f.inverseColumns(100 * damping)
	var effects [][]float64 // of each residual's noise, on each unknown
	for u := range min(len(columns), len(stiffer)) {
		z, i := columns[u], len(f.Weights)-f.Unknowns+u
		h := f.Step / floats.Norm(floats.DivTo(make([]float64, len(z)), z, f.Units), 2)
		at := func(k float64) []float64 {
			return f.Squares.Residuals(floats.AddScaledTo(make([]float64, len(z)), f.Weights, k, z))
		}
		effect := at(h) // 2 h J z
		floats.Sub(effect, at(-h))
		floats.Mul(effect, f.Noise)
		effects = append(effects, effect)
		// The model's own error is not noise, and may all point one way. This is the most it could do.
		stdErr := math.Hypot(floats.Norm(effect, 2)/(2*h), math.Sqrt(f.PhysicsLoss*z[i]))
		// Along a direction that the terms do not resist, only the damping does.
		all = append(all, Uncertainty{StdErr: stdErr, Flat: !(z[i] < 3*stiffer[u][i]), Wide: !(stdErr < f.Units[i])})
	}
	for i, a := range effects {
		for _, b := range effects {
			all[i].Correlations = append(all[i].Correlations, floats.Dot(a, b)/floats.Norm(a, 2)/floats.Norm(b, 2))
		}
	}
	return all
}

// inverseColumns returns the unknowns' columns of the inverse of the damped J'J, or nil if that has no factor.
func (f Fit) inverseColumns(damping float64) (columns [][]float64) {
	if !f.Normal.Factor(damping) {
		return nil
	}
	for i := len(f.Weights) - f.Unknowns; i < len(f.Weights); i++ {
		unit := make([]float64, len(f.Weights))
		unit[i] = 1
		columns = append(columns, f.Normal.Solve(unit))
	}
	return columns
}
