package pinn

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/estimate"
)

// FieldError returns the estimate of a field's L2 error, over its spread about its mean. In a fit, that is how far the
// field is from obeying the equations, and leaves out what the readings' noise does. It is NaN if there is no
// estimate: only a training by [Best] makes one, and an unknown function has a [Solution.Band] instead.
func (s *Solution) FieldError(field expr.Expr) float64 {
	if i := slices.Index(s.system.Fields(), field); i >= 0 && !s.system.Estimated(field) && s.evidence.Error.Fields != nil {
		return s.evidence.Error.Fields[i]
	}
	return math.NaN()
}

// ErrorMap returns about how far off some formulas are at each point, in their own units. It shows where the error
// lies, and is no bound at any one point. It is nil if there is no estimate.
func (s *Solution) ErrorMap(points Points, formulas ...expr.Expr) ([][]float64, error) {
	lowered, err := s.lower(points, formulas)
	if err != nil || len(formulas) == 0 {
		return nil, err
	}
	return s.evidence.Error.At(s.evaluator, points, lowered)
}

// Band returns the standard error of an unknown function at each point. It is nil if that was not worked out.
func (s *Solution) Band(function expr.Expr, points Points) ([]float64, error) {
	band := s.evidence.Bands[function]
	if _, err := s.lower(points, []expr.Expr{function}); err != nil || band == nil {
		return nil, err
	}
	return band(points)
}

// Correlation returns that between the errors of two unknown numbers. Near 1 or -1, the readings fix a mixture of the
// two far better than either. It is NaN where [Solution.StdErr] is not finite.
func (s *Solution) Correlation(a, b expr.Expr) float64 {
	unknowns := s.system.Stated.Unknowns
	if sum := s.StdErr(a) + s.StdErr(b); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return math.NaN()
	}
	correlations := s.evidence.Uncertainties[slices.Index(unknowns, a)].Correlations
	if correlations == nil {
		return math.NaN()
	}
	_, slopeA := s.valueAndSlope(a)
	_, slopeB := s.valueAndSlope(b)
	return math.Copysign(1, slopeA*slopeB) * correlations[slices.Index(unknowns, b)]
}

// Output is a formula that the problem asks for, and how well it is known.
type Output struct {
	Name  string
	Value float64 // NaN for one that varies
	// Error is about how far off a number is, in its own units, or for one that varies its L2 error over its spread. It is
	// the solver's alone, and NaN if there is no estimate.
	Error float64
	// StdErr is what the noise in a fit's readings leaves, measured in the same way. It is NaN if that was not worked out.
	StdErr float64
}

// Fit is how well the readings are met.
type Fit struct {
	Readings int
	// ChiSquare is the sum of their squared misses, each over its sigma. It is NaN unless all have a sigma.
	ChiSquare float64
	// Freedom is the readings less the numbers fitted to them, which is about what ChiSquare should come to.
	Freedom float64
}

func newFit(e estimate.Evidence) *Fit {
	fit := &Fit{}
	for _, t := range e.Terms {
		if t.Measured && t.Weight > 0 {
			fit.Readings += t.Points.Len()
			fit.ChiSquare += float64(t.Points.Len()) * t.MeanSquare / (t.Sigma * t.Sigma)
		}
	}
	if fit.Readings == 0 {
		return nil
	}
	if fit.Freedom = float64(fit.Readings) - max(e.Fitted, float64(len(e.Unknowns))); math.IsInf(fit.ChiSquare, 0) {
		fit.ChiSquare = math.NaN()
	}
	return fit
}
