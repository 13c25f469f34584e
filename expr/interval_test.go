package expr_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gopinn/gopinn/expr"
)

func TestBoundsHoldEveryValue(t *testing.T) {
	x, y, random := expr.Var("x"), expr.Var("y"), rand.New(rand.NewPCG(1, 2))
	for _, e := range []expr.Expr{
		x.Mul(y).Sub(x), x.Mul(x).Neg().Exp(), x.Div(y), x.Scale(3).Sin().Mul(y.Cos()), x.Pow(expr.Const(3)).Add(y.Pow(expr.Const(-2))), x.Abs().Sqrt().Log(),
		x.Tanh().Add(y.Atan()).Erf(), x.Sigmoid().Sub(y.Softplus()), x.Floor().Mul(y.Step()), x.Min(y).Max(y.Relu()), x.IfPositive(y, y.Neg().Exp()),
	} {
		for range 200 {
			box, points := map[expr.Expr]expr.Interval{}, expr.Points{}
			for _, v := range []expr.Expr{x, y} {
				low, width := 8*random.Float64()-4, math.Pow(10, 3*random.Float64()-2)
				box[v] = expr.Interval{Low: low, High: low + width}
				for range 20 {
					points[v] = append(points[v], low+width*random.Float64())
				}
			}
			values, err := expr.Evaluate(points, e)
			if err != nil {
				t.Fatal(err)
			}
			bounds := expr.Bounds(box, nil)(e)
			for _, value := range values[0] {
				if slack := 1e-12 * math.Abs(value); value < bounds.Low-slack || value > bounds.High+slack {
					t.Fatalf("%v is %v in %v, outside %v", e, value, box, bounds)
				}
			}
		}
	}
}

func TestBoundsFindAPeakAndASwitch(t *testing.T) {
	x, switches := expr.Var("x"), 0
	peak := x.Shift(-0.3).Pow(expr.Const(2)).Scale(-1e6).Exp()
	near := expr.Bounds(map[expr.Expr]expr.Interval{x: {Low: 0, High: 0.5}}, func(expr.Expr) { switches++ })
	far := expr.Bounds(map[expr.Expr]expr.Interval{x: {Low: 0.5, High: 1}}, func(expr.Expr) { t.Error("the switch is not here") })
	if near(peak).High != 1 || far(peak).High > 1e-100 {
		t.Errorf("the peak is within %v nearby and %v far off", near(peak), far(peak))
	}
	if step := x.Shift(-0.3).Step(); near(step) != (expr.Interval{Low: 0, High: 1}) || far(step).Low != 1 || switches != 1 {
		t.Errorf("the step is within %v and %v, with %d switches", near(step), far(step), switches)
	}
}
