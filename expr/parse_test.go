package expr_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/gopinn/gopinn/expr"
)

func named(name string) (expr.Expr, error) {
	if name != "x" && name != "θ" {
		return expr.Expr{}, fmt.Errorf("no %s", name)
	}
	return expr.Var("x"), nil
}

func ExampleParse() {
	e, _ := expr.Parse("D(x^3, x) + if(0 < x < 1, 100, 0)", func(name string) (expr.Expr, error) { return expr.Var(name), nil })
	values, _ := expr.Evaluate(map[expr.Expr][]float64{expr.Var("x"): {0.5, 2}}, e)
	fmt.Println(values[0])
	// Output: [100.75 12]
}

func TestFormulasAndTheirSlopes(t *testing.T) {
	constant := func(k float64) func(float64) float64 { return func(float64) float64 { return k } }
	for text, want := range map[string]func(float64) float64{
		"-3^2": constant(-9), "2^3^2": constant(512), "2**-1*4": constant(2), "8/4/2": constant(1), "1-2-3": constant(-4), "1e-2+.5+2.": constant(2.51),
		"max(1, 3, 2) − min(4, 5)": constant(-1), "atan2(0, 0)": constant(0), "atan2(0, -1)": constant(math.Pi), "if(not 1 > 2 and 2 <= 2, 5, 6)": constant(5),
		"tan(θ)": math.Tan, "asin(x)": math.Asin, "acos(x)": math.Acos, "atan(x)": math.Atan, "sinh(x)": math.Sinh, "cosh(x)": math.Cosh,
		"asinh(x)": math.Asinh, "atanh(x)": math.Atanh, "erf(x)": math.Erf, "erfc(x)": math.Erfc, "abs(x)": math.Abs, "floor(x)": math.Floor, "ceil(x)": math.Ceil,
		"sech(x)":        func(x float64) float64 { return 1 / math.Cosh(x) },
		"acosh(x+2)":     func(x float64) float64 { return math.Acosh(x + 2) },
		"log10(x+1)":     func(x float64) float64 { return math.Log10(x + 1) },
		"mod(x, 0.5)":    func(x float64) float64 { return math.Mod(x+1, 0.5) },
		"atan2(x, -0.5)": func(x float64) float64 { return math.Atan2(x, -0.5) },
		"atan2(-0.5, x)": func(x float64) float64 { return math.Atan2(-0.5, x) },
	} {
		e, err := expr.Parse(text, named)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		xs := []float64{-0.9, -0.2, 0.3, 0.8}
		got, _ := expr.Evaluate(map[expr.Expr][]float64{expr.Var("x"): xs}, e, expr.Diff(e, expr.Var("x")))
		for i, x := range xs {
			slope := fd.Derivative(want, x, &fd.Settings{Formula: fd.Central})
			if near := math.Abs(got[0][i]-want(x)) < 1e-14 && math.Abs(got[1][i]-slope) < 1e-7; !near {
				t.Errorf("%s at %v: %v with slope %v, want %v and %v", text, x, got[0][i], got[1][i], want(x), slope)
			}
		}
	}
}

var faultyFormulas = map[string]string{
	"": "empty", "2x": "write * for a product", "(x": "closing bracket", "x +": "needs a value", "x)": "cannot follow", "0,5": "decimals with a point",
	"x'": "write a derivative as", "sqr(x)": "did you mean sqrt?", "sin(x, x)": "takes one value", "x(1)": "x is no function", "1e999": "too large",
	"D(x, 2)": "by variables", "D(x, x,x,x,x,x,x,x)": "at most 6", "x where x": "only an equation", "sin()": "a value is needed", "\xff": "a value is needed",
	strings.Repeat("(", 300) + "x": "nests at most", strings.Repeat("-", 300) + "x": "nests at most", strings.Repeat("x+", 200_000): "at most 200000 characters",
	"D(" + strings.Repeat("tan(x*", 90) + "x" + strings.Repeat(")", 90) + ",x,x,x,x,x,x)": "at most 20000 parts",
}

func TestFaultsOfFormulas(t *testing.T) {
	for text, want := range faultyFormulas {
		if _, err := expr.Parse(text, named); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range faultyFormulas {
		f.Add(text[:min(len(text), 400)])
	}
	f.Add("if(0 < x <= 1 or not x = 2, -x^2^-1, D(atan2(x, 1), x)) / max(1, x, 3)")
	f.Fuzz(func(t *testing.T, text string) {
		e, err := expr.Parse(text, named)
		if err != nil {
			return
		}
		if bracketed, err := expr.Parse("( "+text+"\t)", named); err == nil && bracketed != e {
			t.Errorf("brackets change %q", text)
		}
		if _, err := expr.Evaluate(map[expr.Expr][]float64{expr.Var("x"): {0.3}}, e); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	})
}
