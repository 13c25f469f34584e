package expr_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/gopinn/gopinn/expr"
)

var x, y, u = expr.Var("x"), expr.Var("y"), expr.Field("u")

func Example() {
	x, u := expr.Var("x"), expr.Field("u")
	fmt.Println(expr.Expand(u.Mul(u).D(x)))

	f, _ := expr.Compile([]expr.Expr{x}, []expr.Expr{expr.Diff(x.Pow(expr.Const(3)), x)})
	slope := make([]float64, 1)
	f.Eval(slope, []float64{2})
	fmt.Println(slope)
	// Output:
	// 2*u_x*u
	// [12]
}

func at(t *testing.T, e expr.Expr, point ...float64) float64 {
	t.Helper()
	f, err := expr.Compile([]expr.Expr{x, y}, []expr.Expr{e})
	if err != nil {
		t.Fatal(err)
	}
	out := make([]float64, 1)
	f.Eval(out, point)
	return out[0]
}

// random returns an expression of x and y, and the same function in plain Go.
func random(r *rand.Rand, depth int) (expr.Expr, func([]float64) float64) {
	if depth == 0 {
		if i := r.IntN(3); i < 2 {
			return []expr.Expr{x, y}[i], func(p []float64) float64 { return p[i] }
		}
		k := []float64{0, 1, -1, 2, -3, 0.4, -1.7}[r.IntN(7)]
		return expr.Const(k), func([]float64) float64 { return k }
	}
	a, f := random(r, depth-1)
	b, g := random(r, r.IntN(depth))
	big := b.Mul(b).Shift(1)
	cases := []struct {
		e expr.Expr
		f func(a, b float64) float64
	}{
		{a.Add(b), func(a, b float64) float64 { return a + b }},
		{a.Sub(b), func(a, b float64) float64 { return a - b }},
		{a.Mul(b), func(a, b float64) float64 { return a * b }},
		{a.Scale(-2).Mul(b.Neg()).Sub(a), func(a, b float64) float64 { return 2*a*b - a }},
		{a.Div(big), func(a, b float64) float64 { return a / (b*b + 1) }},
		{a.Pow(expr.Const(3)).Mul(big.Pow(expr.Const(-2))), func(a, b float64) float64 { return a * a * a / (b*b + 1) / (b*b + 1) }},
		{big.Pow(a.Tanh()), func(a, b float64) float64 { return math.Pow(b*b+1, math.Tanh(a)) }},
		{a.Sin().Add(big.Log()), func(a, b float64) float64 { return math.Sin(a) + math.Log(b*b+1) }},
		{a.Cos().Exp().Sub(big.Sqrt()), func(a, b float64) float64 { return math.Exp(math.Cos(a)) - math.Hypot(b, 1) }},
		{a.Sigmoid().Mul(b.Softplus()), func(a, b float64) float64 { return math.Log1p(math.Exp(b)) / (1 + math.Exp(-a)) }},
		{a.Shift(0.123).Relu().Add(b), func(a, b float64) float64 { return max(a+0.123, 0) + b }},
	}
	c := cases[r.IntN(len(cases))]
	return c.e, func(p []float64) float64 { return c.f(f(p), g(p)) }
}

func TestValuesAndDerivativesOfRandomExpressions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		e, f := random(r, 1+r.IntN(4))
		p := []float64{2*r.Float64() - 1, 2*r.Float64() - 1}
		check := func(what string, got expr.Expr, want, tolerance float64) {
			if value := at(t, got, p...); !scalar.EqualWithinAbsOrRel(value, want, tolerance, tolerance) {
				t.Fatalf("%s of %v at %v = %v, want %v", what, e, p, value, want)
			}
		}
		check("the value", e, f(p), 1e-12)
		slopes := fd.Gradient(nil, f, p, &fd.Settings{Formula: fd.Central, Step: 1e-6})
		for i, v := range []expr.Expr{x, y} {
			check("Diff", expr.Diff(e, v), slopes[i], 1e-6)
			check("Gradient", expr.Gradient(e, []expr.Expr{x, y})[i], slopes[i], 1e-6)
		}
		slope := func(x float64) float64 { return at(t, expr.Diff(e, y), x, p[1]) }
		check("Expand", expr.Expand(e.D(y, x)), fd.Derivative(slope, p[0], &fd.Settings{Formula: fd.Central, Step: 1e-6}), 1e-6)
	}
}

func TestEqualExpressionsAreIdentical(t *testing.T) {
	for _, pair := range [][2]expr.Expr{
		{x.Add(y).Sin(), y.Add(x).Sin()},
		{x.Scale(2).Mul(y), y.Mul(x).Add(x.Mul(y))},
		{x.Sub(x), expr.Const(0).Neg()},
		{x.Div(expr.Const(4)), x.Scale(0.25)},
		{expr.Const(math.NaN()), expr.Const(math.NaN())},
		{expr.Expand(u.D(x, y, x)), expr.Expand(u.D(y, x, x))},
		{expr.Expand(x.Mul(u).D(x, x)), u.D(x).Add(u.D(x).Add(x.Mul(u.D(x, x))))},
		{expr.Substitute(map[expr.Expr]expr.Expr{x: y, y: x})(x.Div(y)), y.Div(x)},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%v is not %v", pair[0], pair[1])
		}
	}
}

func TestBranchNotTakenLeaksNothing(t *testing.T) {
	e := x.IfPositive(x.Sqrt(), x.Scale(3))
	if got := at(t, expr.Diff(e, x), -1, 0); got != 3 {
		t.Errorf("slope %v, want 3", got)
	}
	if got := at(t, expr.Diff(x.Relu(), x), 0, 0); got != 0 {
		t.Errorf("ReLU'(0) = %v, want 0", got)
	}
}

func TestString(t *testing.T) {
	for want, e := range map[string]expr.Expr{
		"u_y - 0.4*u_xx":    u.D(y).Sub(u.D(x, x).Scale(0.4)),
		"(x - 1)/(2*y)":     x.Shift(-1).Div(y.Scale(2)),
		"-(x - y)":          x.Sub(y).Neg(),
		"y - (x - 2)":       y.Sub(x.Shift(-2)),
		"D(pow(u, 0.5), x)": u.Pow(expr.Const(0.5)).D(x),
	} {
		if got := e.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCompileNamesAMissingSymbol(t *testing.T) {
	if _, err := expr.Compile([]expr.Expr{x}, []expr.Expr{x.Add(u.D(x))}); err == nil || err.Error() != "u_x has no value here" {
		t.Errorf("got %v", err)
	}
}

func TestColumnsLongerThanOneRun(t *testing.T) {
	x, xs := expr.Var("x"), make([]float64, 300)
	for i := range xs {
		xs[i] = float64(i) / 100
	}
	shared := x.Sin().Shift(2)
	values, err := expr.Evaluate(map[expr.Expr][]float64{x: xs}, shared, shared.Mul(x.Exp()).Div(shared.Sqrt()), x, expr.Const(7))
	if err != nil {
		t.Fatal(err)
	}
	for i, x := range xs {
		for j, want := range []float64{math.Sin(x) + 2, math.Sqrt(math.Sin(x)+2) * math.Exp(x), x, 7} {
			if math.Abs(values[j][i]-want) > 1e-13 {
				t.Fatalf("output %d at %v is %v, want %v", j, x, values[j][i], want)
			}
		}
	}
}
