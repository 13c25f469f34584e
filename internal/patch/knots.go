package patch

import (
	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/region"
)

// knotted is an argument of a table, whose knots are worth a cut each.
type knotted struct {
	function expr.Function
	index    int
	argument expr.Expr
}

// mostKnotted is how many boxes a table's corners may call for, by the number of axes that it has them on. More are
// too slight to matter one by one, and refinement finds any that do. Under a derivative they are jumps, and matter more.
var mostKnotted, mostJumping = []float64{0, 2000, 300, 200}, []float64{0, 20_000, 12_000, 1500}

func knottedIn(formula expr.Expr, domain *region.Domain) (all []knotted) {
	for _, part := range expr.Sort(formula) {
		f := part.Function()
		if f == nil || !part.IsSwitch() {
			continue
		}
		var inSpace []knotted
		boxes := 1.0
		for i, argument := range part.Args() {
			symbols := expr.Symbols(argument)
			if len(symbols) != 1 || len(f.Knots(i)) == 0 {
				continue
			}
			if k := (knotted{f, i, argument}); domain.Variables[domain.Index(symbols[0])].Spatial() {
				inSpace, boxes = append(inSpace, k), boxes*float64(len(f.Knots(i))+1)
			} else {
				all = append(all, k)
			}
		}
		if steps := f.Slope(0) == nil && f.Slope(1) == nil && f.Slope(2) == nil; steps || boxes <= mostKnotted[len(inSpace)] || f.Smoothness() < 0 && boxes <= mostJumping[len(inSpace)] {
			all = append(all, inSpace...)
		}
	}
	return all
}

// straight returns the values of a variable at the knots in an interval, if the argument is a straight line in it.
func (k knotted) straight(variable expr.Expr, within expr.Interval) (values []float64, ok bool) {
	slope, ok := expr.Diff(k.argument, variable).Number()
	if !ok || slope == 0 || k.argument.Contains(expr.Expr.IsSwitch) {
		return nil, false
	}
	atZero, _ := expr.Substitute(map[expr.Expr]expr.Expr{variable: expr.Const(0)})(k.argument).Number()
	for _, knot := range expr.KnotsWithin(k.function, k.index, expr.Bounds(ranges{variable: within}, nil)(k.argument)) {
		values = append(values, (knot-atZero)/slope)
	}
	return values, true
}
