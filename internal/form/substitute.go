package form

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gopinn/gopinn/expr"
)

// A field with a trial form, or an unknown with bounds, is a formula of what a solver really moves.

// Output stands for a network's output, inside the formula that replaces its field.
func Output(field expr.Expr) expr.Expr { return expr.Field("the network of " + field.Name()) }

// Bounds make a value a function of a number that is free. At most one is infinite.
type Bounds struct{ Low, High float64 }

// Of returns the value that a free number stands for.
func (b Bounds) Of(free expr.Expr) expr.Expr {
	switch {
	case math.IsInf(b.High, 0):
		return free.Exp().Shift(b.Low)
	case math.IsInf(b.Low, 0):
		return free.Exp().Neg().Shift(b.High)
	}
	return free.Sigmoid().Scale(b.High - b.Low).Shift(b.Low)
}

// free is the inverse of Of. A value on a bound is moved a little inside, where it can still move.
func (b Bounds) free(value float64) float64 {
	nudge := 0.01 * min(b.High-b.Low, cmp.Or(math.Abs(value), 10))
	above, below := cmp.Or(value-b.Low, nudge), cmp.Or(b.High-value, nudge)
	switch {
	case math.IsInf(b.High, 0):
		return math.Log(above)
	case math.IsInf(b.Low, 0):
		return math.Log(below)
	}
	return math.Log(above / below)
}

// Moved returns what a solver moves for an unknown number or function, and where that starts.
func (p *Problem) Moved(unknown expr.Expr) Unknown {
	b, bounded := p.Bounds[unknown]
	if !bounded {
		return Unknown{unknown, Guess{Start: p.Starts[unknown]}}
	}
	guess := Guess{Start: b.free(p.Starts[unknown]), Free: true}
	if unknown.Op() == expr.OpField {
		return Unknown{Output(unknown), guess}
	}
	return Unknown{expr.Var(unknown.Name() + ".free"), guess}
}

// Substitute returns a formula in terms of the networks' outputs and the free numbers. In the result, a field
// stands for its network's output.
func (p *Problem) Substitute(formula expr.Expr) (lowered expr.Expr, err error) {
	fields, begun := map[expr.Expr]expr.Expr{}, map[expr.Expr]bool{}
	for _, g := range p.Groups {
		for _, field := range g.Fields {
			fields[Output(field)] = field
		}
	}
	lowered = expr.Memo(func(e expr.Expr, lower func(expr.Expr) expr.Expr) expr.Expr {
		if b, ok := p.Bounds[e]; ok {
			return lower(b.Of(p.Moved(e).Symbol))
		}
		if trial, ok := p.Trials[e]; ok {
			if begun[e] {
				err = fmt.Errorf("the trial form of %v uses itself", e)
				return e
			}
			begun[e] = true
			return lower(trial)
		}
		if field, ok := fields[e]; ok {
			return field
		}
		return e.MapArgs(lower)
	})(formula)
	return lowered, err
}
