package problemfile_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
)

// The base has time too, which no operator may take in.
func TestOperatorsAgainstClosedForms(t *testing.T) {
	file, _, err := inspect(t, `f = "x^3*y^2*t^2"
wind = "vector(y*t, x^2)"
flux = "f*wind - 2*grad(f)"
[shapes]
rod = "disc(0.25, 0.5, 0.1)"`)
	enginetest.Must(t, err)
	const x, y, time = 0.3, 0.55, 2
	f, fx, fy := x*x*x*y*y*time*time, 3*x*x*y*y*time*time, 2*x*x*x*y*time*time
	laplacian, along := (6*x*y*y+2*x*x*x)*time*time, y*time*fx+x*x*fy
	point := expr.Points{expr.Var("x"): {x}, expr.Var("y"): {y}, expr.Var("t"): {time}}
	for text, want := range map[string]float64{
		"laplacian(f)":                                laplacian,
		"laplacian(laplacian(f))":                     24 * x * time * time,
		"div(exp(x)*grad(f))":                         math.Exp(x) * (laplacian + fx),
		"div(vector(x*y, sin(y)))":                    y + math.Cos(y),
		"dot(grad(f), grad(f))":                       fx*fx + fy*fy,
		"dot(wind, grad(f))":                          along,
		"div(flux)":                                   along - 2*laplacian,
		"dot(-flux/2 + wind, vector(0, 1))":           fy + x*x*(1-f/2),
		"dot(if(x < y, wind, grad(f)), vector(1, 0))": y * time,
		"if(inside(rod), 5, 7)":                       5,
		"if(inside(box - rod), 5, 7)":                 7,
		"if(not inside(ball(0, 0, 0.6)), 5, 7)":       5,
	} {
		formula, err := file.Formula(text)
		enginetest.Must(t, err)
		got, err := expr.Evaluate(point, expr.Expand(formula))
		enginetest.Must(t, err)
		enginetest.Near(t, text, got[0], []float64{want}, 1e-13)
	}
}

func TestTheNormalPointsOutward(t *testing.T) {
	file, inspection, err := inspect(t, "[exact]\nu = 'x^2 + y^2 + 1.6*t'",
		"[variables]", "domain = 'box - hole'\nshapes = {hole = 'ball(0, 0, 0.5)'}\n[variables]",
		`"u = 0 where boundary"`, `"dot(grad(u), n) = -1 where hole", "u_x*n_x + u_y*n_y = 2 where x = 1", "u_n = 2*dot(vector(x, y), n) where otherwise"`,
		"sin(pi*x)*sin(pi*y)", "x^2 + y^2")
	enginetest.Must(t, err)
	for i, check := range inspection.Try(file.Exact) {
		if !check.Holds {
			t.Errorf("term %d gives %+v", i, check)
		}
	}
}

func TestADeclaredNameWinsOverABuiltInOne(t *testing.T) {
	file, _, err := inspect(t, "n = 3\nn_x = 4\ni = 5\nmean = 6")
	enginetest.Must(t, err)
	sum, err := file.Formula("n + n_x + i + mean")
	if got, _ := sum.Number(); err != nil || got != 18 {
		t.Errorf("got %v, %v", sum, err)
	}
}

func TestMisusedCalculusIsRefused(t *testing.T) {
	const steady, eigenvalue = "u | x y | u = 0 where boundary; ", " | unknowns = {E = {modes = 2}}"
	const heat = "u | x t | u = 0 where t = 0; u = 1 where boundary; "
	for short, want := range map[string]string{
		steady + "grad(u) = 0":                              `"grad(u)" is a vector: put it in div or dot`,
		steady + "div(grad(u)*grad(u)) = 0":                 "dot multiplies two",
		steady + "div(grad(u) + 1) = 0":                     "is no vector",
		steady + "div(u) = 0":                               `"u" is no vector`,
		steady + "div(vector(u)) = 0":                       "vector takes 2",
		steady + "laplacian(u) = n_x":                       "needs the boundary",
		steady + "laplacian(u) = 1 | outputs = {q = 'u_n'}": "q: a normal has a meaning only on a boundary",
		steady + "laplacian(u) = integral(u, u)":            `"u" is no variable`,
		steady + "laplacian(if(x < 0.5, 1, 2)*u) = 1":       "under one derivative",
		"u | t | u_t = laplacian(u); u = 1 where t = 0":     "laplacian needs a variable of space",

		steady + "laplacian(u) = i*u":              `"Complex numbers"`,
		steady + "laplacian(u) = conj(u)":          `"Complex numbers"`,
		heat + "u_t = u_xx; u = 0 where x = inf":   `"An infinite range"`,
		heat + "u_t = u_xx; u = 0 where x = 0.5*t": `"A moving boundary"`,
		heat + "u_t = u_xx where u > 0":            `"A moving boundary"`,
		heat + "u_t = D(if(x < t, 1, 2)*u_x, x)":   `"A moving boundary"`,
		heat + "u_t = D(if(u < 0.5, 1, 2)*u_x, x)": `"A moving boundary"`,

		steady + "-laplacian(u) = E*u^3" + eigenvalue:                   "linear in the fields",
		steady + "-laplacian(u) = E*u + 1" + eigenvalue:                 "with no source",
		steady + "-laplacian(u) = u/E" + eigenvalue:                     "straight lines in E",
		steady + "-laplacian(u) = (E + E^2)*u" + eigenvalue:             "straight lines in E",
		heat + "u_t = u_xx + E*u" + eigenvalue:                          "no time",
		steady + "-laplacian(u) = E*u | unknowns = {E = {modes = 101}}": "from 1 to 100",
	} {
		if _, err := posed(t, short); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", short, err, want)
		}
	}
	for ends, want := range map[string]string{"[0, inf]": `"An infinite range"`, `["-oo", 0]`: `"An infinite range"`, `[0, "1 + t"]`: `"A moving boundary"`} {
		if _, _, err := inspect(t, "", "x = [0, 1]", "x = "+ends); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("x = %s: got %v, want %s", ends, err, want)
		}
	}
}
