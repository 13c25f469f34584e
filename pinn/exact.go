package pinn

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
)

// TermCheck is how a proposed solution fares in one term.
type TermCheck struct {
	Tried    bool    // false if the term uses a field or an unknown that the solution lacks
	Residual float64 // its root mean square
	Holds    bool    // to rounding, or for readings to their noise
	Noisy    bool    // the term has readings whose noise is not known
}

// Try puts formulas of the variables in place of fields and unknowns, and returns how each term fares.
func (in *Inspection) Try(exact map[expr.Expr]expr.Expr) []TermCheck {
	put, checks := expr.Substitute(exact), make([]TermCheck, len(in.Terms))
	// size returns the root mean square of a formula where it is finite, and the share of the points where it is not.
	size := func(e expr.Expr, points Points) (rms, lost float64, err error) {
		values, err := expr.Evaluate(points, expr.Expand(put(e)))
		if err != nil {
			return 0, 0, err
		}
		finite := slices.DeleteFunc(values[0], func(x float64) bool { return !finite.All(x) })
		for _, x := range finite {
			rms += x * x / float64(len(finite))
		}
		return math.Sqrt(rms), 1 - float64(len(finite))/float64(points.Len()), nil
	}
	for i, t := range in.system.Stated.Terms {
		residual := expr.Expand(t.Formula)
		rms, lost, err := size(residual, in.Terms[i].Points)
		if err != nil {
			continue
		}
		// On a face a field may be 0, so its size is from all the points.
		parts := 0.0
		for _, symbol := range form.Derivatives(residual) {
			slope, _, _ := size(expr.Diff(residual, symbol), in.Terms[i].Points)
			most := 0.0
			for _, other := range in.Terms {
				value, _, _ := size(symbol, other.Points)
				most = max(most, value)
			}
			parts += slope * most
		}
		allowed := 1e-7 * parts
		if t.Measured {
			allowed = max(1e-4*parts, 3*t.Sigma)
		}
		checks[i] = TermCheck{true, rms, rms <= allowed && lost < 0.01, t.Measured && t.Sigma == 0}
	}
	return checks
}
