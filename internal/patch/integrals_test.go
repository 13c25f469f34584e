package patch_test

import (
	"math"
	"testing"
)

func TestIntegralsInEquations(t *testing.T) {
	solvesAll(t, 1e-5, map[string]known{
		"a mean fixes the level on a disc": {text: `fields = ["u"]
equations = ["laplacian(u) = 0", "u_n = n_x*exp(x)*cos(y) - n_y*exp(x)*sin(y) where boundary", "mean(u) = 21"]
domain = "disc(0, 0, 0.9)"
variables = {x = [-1, 1], y = [-1, 1]}
exact = {u = "20 + exp(x)*cos(y)"}`},
		"a Fredholm equation": {text: `fields = ["u"]
equations = ["u = exp(x) + x*integral(x*u)"]
variables = {x = [0, 1]}
exact = {u = "exp(x) + 1.5*x"}`},
		"a string that its stretch tightens": {text: `fields = ["u"]
equations = ["-(1 + integral(u_x^2))*u_xx = (1 + pi^2/2)*pi^2*sin(pi*x)", "u = 0 where boundary"]
variables = {x = [0, 1]}
exact = {u = "sin(pi*x)"}`},
		"a total in place of a condition": {text: `fields = ["u"]
equations = ["u_t = u_xx", "u = sin(x) where t = 0", "u = 0 where x = 0", "integral(u) = exp(-t)*(1 - cos(1)) where x = 1"]
variables = {x = [0, 1], t = [0, 1]}
exact = {u = "exp(-t)*sin(x)"}`},
		"a thermostat": {text: `fields = ["u"]
equations = ["u_t = u_xx - mean(u where x = 0.25)*2^0.5*cos(pi*x)", "u = cos(pi*x) where t = 0", "u_n = 0 where boundary"]
variables = {x = [0, 1], t = [0, 0.3]}
exact = {u = "exp(-(pi^2 + 1)*t)*cos(pi*x)"}`},
		"a floating electrode": {text: `fields = ["u"]
equations = ["laplacian(u) = 0", "u = 0 where outer", "u = mean(u where wire) where wire", "integral(u_n where wire) = 2*pi"]
domain = "outer - wire"
variables = {x = [-1, 1], y = [-1, 1]}
shapes = {outer = "disc(0, 0, 1)", wire = "disc(0, 0, 0.4)"}
exact = {u = "-log(x^2 + y^2)/2"}`},
		"along one of two variables": {text: `fields = ["u"]
equations = ["u_t = -u + integral(u, v)*v + 0.1*u_xx", "u = sin(pi*x)*(1 + v) where t = 0", "u = 0 where x = 0", "u = 0 where x = 1"]
variables = {x = [0, 1], v = [0, 1], t = [0, 1]}
exact = {u = "sin(pi*x)*exp(-(1 + 0.1*pi^2)*t)*(1 + v + 3*v*(exp(t/2) - 1))"}`},
		"a number that a mean fixes": {text: `fields = ["u", "G"]
equations = ["u_xx = -G", "G_x = 0", "u = 0 where boundary", "mean(u) = 1"]
variables = {x = [0, 1]}
exact = {u = "6*x*(1 - x)"}`},
		"over all of time": {text: `fields = ["u"]
equations = ["u_t = integral(u, t)", "u = 1 where t = 0"]
variables = {t = [0, 1]}
exact = {u = "1 + 2*t"}`},
	})
}

func TestOutputsOverEveryKindOfRegion(t *testing.T) {
	solvesAll(t, 1e-6, map[string]known{
		"a plate with a hole": {`fields = ["u"]
equations = ["laplacian(u) = 4", "u = x^2 + y^2 where x = 2", "u_n = 2*(x*n_x + y*n_y) where otherwise"]
domain = "box - hole - polygon(1.5, 1, 2, 0.5, 2, 1)"
variables = {x = [-1, 2], y = [-1, 1]}
shapes = {hole = "disc(0, 0, 0.5)"}
[outputs]
area = "integral(1)"
rim = "integral(1 where boundary)"
out = "integral(u_n where boundary)"
rest = "integral(u_n where otherwise)"
hole_mean = "mean(u where hole)"
cut = "integral(u where x = 0.5)"
chord = "integral(1 where x = 0.3)"
point = "mean(u where x = 0.5 and y = 0)"
ring = "integral(u where x^2 + y^2 < 0.81)"
left = "integral(dot(grad(u), grad(u)) where x < -0.5)"
line = "integral(u where y = 0.3, x)"
scatter = "mean((u - mean(u where x = -1))^2 where x = -1)"`, []float64{
			6 - math.Pi/4 - 0.125, 9 + math.Sqrt(0.5) + math.Pi, 4 * (6 - math.Pi/4 - 0.125), 4*(6-math.Pi/4-0.125) - 6, 0.25, 0.5 + 2.0/3, 1.2, 0.25,
			math.Pi / 2 * (0.6561 - 0.0625), 4 * (7.0/12 + 1.0/3), 3 + 0.27 - 2*(0.064/3+0.036), 4.0 / 45,
		}},
		"in time": {`fields = ["u"]
equations = ["u_t = u_xx", "u = sin(pi*x) where t = 0", "u = 0 where boundary"]
variables = {x = [0, 1], t = [0, 0.2]}
define = {heat = "integral(u)"}
[outputs]
last = "integral(u where t = 0.2)"
lost = "integral(integral(u_n where boundary), t)"
rate = "mean(heat_t where t = 0.1, t)"
early = "integral(mean(u where x = 0.5) where t < 0.1, t)"
swept = "integral(integral(1 where x < t), t)"
hot = "mean(integral(u > 0.5) where t = 0.05, t)"`, []float64{
			2 / math.Pi * math.Exp(-0.2*math.Pi*math.Pi), 2 / math.Pi * math.Expm1(-0.2*math.Pi*math.Pi), -2 * math.Pi * math.Exp(-0.1*math.Pi*math.Pi),
			-math.Expm1(-0.1*math.Pi*math.Pi) / math.Pi / math.Pi, 0.02, 1 - 2/math.Pi*math.Asin(0.5*math.Exp(0.05*math.Pi*math.Pi)),
		}},
	})
}
