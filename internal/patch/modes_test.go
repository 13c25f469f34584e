package patch_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
)

const drum = `fields = ["u"]
equations = ["-laplacian(u) = E*u", "u = 0 where boundary"]
variables = {x = [0, "pi"], y = [0, "pi"]}
unknowns = {E = {modes = 6}}`

func TestTheLowestModesAreAllFound(t *testing.T) {
	line := func(equations, ends, count string) string {
		return `fields = ["u"]` + "\nequations = [" + equations + "]\nvariables = {x = [" + ends + "]}\nunknowns = {E = {modes = " + count + "}}\n"
	}
	squares := floats.Span(make([]float64, 30), 1, 30)
	floats.Mul(squares, squares)
	solvesAll(t, 1e-5, map[string]known{
		"a square, with equal pairs": {drum, []float64{2, 5, 5, 8, 10, 10}},
		"a pair that the count cuts": {strings.Replace(drum, "modes = 6", "modes = 2", 1), []float64{2, 5}},
		// Zeros of Bessel's functions.
		"a disc, by its wavenumber": {`fields = ["u"]
equations = ["laplacian(u) + (k/2)^2*u = 0", "u = 0 where boundary"]
domain = "disc(0, 0, 2)"
variables = {x = [-2, 2], y = [-2, 2]}
unknowns = {k = {modes = 4}}`, []float64{2.404825557695773, 3.831705970207512, 3.831705970207512, 5.135622301840683}},
		"thirty":             {line(`"-u_xx = E*u", "u = 0 where boundary"`, `0, "pi"`, "30"), squares},
		"free ends":          {line(`"-u_xx = E*u", "u_n = 0 where boundary"`, `0, "pi"`, "3"), []float64{0, 1, 4}},
		"a ring":             {"periodic = ['x']\n" + line(`"-u_xx = E*u"`, `0, "2*pi"`, "5"), []float64{0, 1, 1, 4, 4}},
		"rates of decay":     {line(`"u_xx - 3*u = E*u", "u = 0 where boundary"`, `0, "pi"`, "3"), []float64{-4, -7, -12}},
		"hydrogen":           {line(`"-u_xx/2 - u/x = E*u", "u = 0 where boundary"`, "0, 80", "3"), []float64{-0.5, -0.125, -1.0 / 18}},
		"a deep narrow well": {line(`"-u_xx - 6*2500*sech(50*(x - 0.3))^2*u = E*u", "u = 0 where boundary"`, "-5, 5", "2"), []float64{-10000, -2500}},
		"a fed end":          {line(`"-u_xx = E*u", "u_n = 40*u where x = 0", "u = 0 where x = 1"`, "0, 1", "1"), []float64{-1600}},
		"buckling":           {line(`"u_xxxx + E*u_xx = 0", "u = 0 where boundary", "u_xx = 0 where boundary"`, `0, "pi"`, "3"), []float64{1, 4, 9}},
		"a drift":            {line(`"-u_xx + 6*u_x = E*u", "u = 0 where boundary"`, `0, "pi"`, "3"), []float64{10, 13, 18}},
		"an electron in SI":  {line(`"-6.1e-39*u_xx = E*1.6e-19*u", "u = 0 where boundary"`, `0, "pi*1e-9"`, "2"), []float64{0.038125, 0.1525}},
		// The roots of cos x cosh x = -1, squared.
		"a cantilever in two fields": {`fields = ["w", "M"]
equations = ["M = 4e4*w_xx", "M_xx = 4*omega^2*w", "w = 0 where x = 0", "w_x = 0 where x = 0", "M = 0 where x = 1", "M_x = 0 where x = 1"]
variables = {x = [0, 1]}
unknowns = {omega = {modes = 3}}`, []float64{351.6015268500151, 2203.449156466677, 6169.721441354910}},
		// Each half has a whole number of quarter waves.
		"two materials": {line(`"-D(if(x < 1, 1, 4)*u_x, x) = E^2*u", "u = 0 where boundary"`, "0, 3", "3"), []float64{math.Pi / 2, math.Pi, 1.5 * math.Pi}},
	})
}

func TestModesAreOrthonormal(t *testing.T) {
	file := state(t, drum+`
outputs = {own = "integral(u2^2)", twins = "integral(u2*u3)", peak = "mean(u1 where x = pi/2 and y = pi/2)", ratio = "E4/E1"}`)
	s, err := pinn.Train(t.Context(), file.Problem, unhurried)
	enginetest.Must(t, err)
	for i, want := range []float64{1, 0, 2 / math.Pi, 4} {
		if o := s.Outputs[i]; !(math.Abs(o.Value-want) < 1e-5) {
			t.Errorf("%s is %v, but should be %v", o.Name, o.Value, want)
		}
	}
}

func TestComplexModesAreNotSolved(t *testing.T) {
	_, err := pinn.Train(t.Context(), state(t, `fields = ["u"]
equations = ["-u_xx + 3*u_x = E*u"]
periodic = ["x"]
variables = {x = [0, 6]}
unknowns = {E = {modes = 3}}`).Problem, unhurried)
	if err == nil || !strings.Contains(err.Error(), "complex") {
		t.Errorf("got %v", err)
	}
}
