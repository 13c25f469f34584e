package estimate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/scale"
	"github.com/gopinn/gopinn/table"
)

// Overrun says which table's range a field or an unknown has left, or is "". Past its end a table only repeats
// its last value, which the user has not said to be so.
func Overrun(system *form.System, m model.Model) string {
	var points []expr.Points
	for i, set := range system.Sets {
		for _, r := range set.Residuals {
			for _, call := range expr.Sort(r.Lowered) {
				for k := 0; call.Op() == expr.OpCall && k < len(call.Args()); k++ {
					argument, span := call.Args()[k], call.Function().Span(k)
					if !slices.ContainsFunc(expr.Symbols(argument), func(e expr.Expr) bool { return system.Domain.Index(e) < 0 }) || math.IsInf(span.High-span.Low, 0) {
						continue
					}
					if points == nil {
						points = scale.Draw(system, 8*scale.Points, func() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) })
					}
					if line := overrun(system, m, i, points, r.Lowered, call, k); line != "" {
						return line
					}
				}
			}
		}
	}
	return ""
}

// overrun looks at one argument of a call in a set's residual: on the set's points, and on those of its edges too.
func overrun(system *form.System, m model.Model, set int, points []expr.Points, residual, call expr.Expr, k int) string {
	const slack = 1e-3 // of the span, whose ends are often rounded
	used := expr.Memo(func(e expr.Expr, used func(expr.Expr) expr.Expr) expr.Expr {
		if e == call {
			return expr.Const(1)
		} else if e.Op() == expr.OpIfPositive {
			return used(e.Args()[0]).Add(e.Args()[0].IfPositive(used(e.Args()[1]), used(e.Args()[2])))
		}
		sum := expr.Const(0)
		for _, a := range e.Args() {
			sum = sum.Add(used(a))
		}
		return sum
	})(residual)
	span, worst, line := call.Function().Span(k), 0.0, ""
	for i, at := range points {
		if i != set && !system.Sets[set].Interior() {
			continue
		}
		values, err := m.Eval(at, append([]expr.Expr{call.Args()[k], used}, call.Args()...))
		for j := 0; err == nil && j < at.Len(); j++ {
			x := values[0][j]
			past := max(span.Low-x, x-span.High) - slack*(span.High-span.Low)
			if hull, scattered := call.Function().(*table.Table); scattered && !hull.OnGrid() {
				past = max(past, (hull.Outside(values[2][j], values[3][j], values[4][j])-table.ScatteredSlack)*(span.High-span.Low))
			}
			if past > worst && values[1][j] > 0 && (i == set || system.Sets[set].Region.Passes()(system.Domain.Point(at, j))) {
				worst, line = past, fmt.Sprintf("%v reaches %.4g near %s, where the table %v has no rows: they cover at most %.6g to %.6g, so give it more", call.Args()[k], x, system.Near(at, j), call.Function(), span.Low, span.High)
			}
		}
	}
	return line
}
