package patch_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/table"
)

// known is a problem with an [exact] solution, or with the true values of its outputs and eigenvalues in turn.
type known struct {
	text    string
	numbers []float64
}

// solvesAll holds each problem to an accuracy, in its fields and its numbers, and each estimate to the truth.
func solvesAll(t *testing.T, accuracy float64, problems map[string]known) {
	for name, k := range problems {
		t.Run(name, func(t *testing.T) {
			file := state(t, k.text)
			s, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Accuracy: accuracy, Time: unhurried.Time})
			enginetest.Must(t, err)
			if off := offExact(t, file, s); !(off < 5*s.ErrorEstimate+1e-8) {
				t.Errorf("the fields are off by %.2g, with an estimate of %.2g", off, s.ErrorEstimate)
			}
			for i, want := range k.numbers {
				o, size := s.Outputs[i], max(math.Abs(want), 0.1)
				if off := math.Abs(o.Value - want); !(off < 10*accuracy*size && off < 10*o.Error+accuracy/10*size) {
					t.Errorf("%s is %v, with an error of %.2g, but should be %v", o.Name, o.Value, o.Error, want)
				}
			}
		})
	}
}

// offExact returns the worst field's error over its spread, where it has a meaning.
func offExact(t *testing.T, file *problemfile.File, s *pinn.Solution) (worst float64) {
	points := inside(t, file)
	for _, field := range file.FieldSymbols() {
		exact, ok := file.Exact[field]
		if !ok {
			continue
		}
		holds, err := file.Problem.Inside(points, field)
		enginetest.Must(t, err)
		var kept []int
		for i := range holds {
			if holds[i] {
				kept = append(kept, i)
			}
		}
		values, err := s.EvalAll(points.Pick(kept), field, exact)
		enginetest.Must(t, err)
		worst = math.Max(worst, floats.Distance(values[0], values[1], 2)/math.Sqrt(float64(len(kept)))/stat.StdDev(values[1], nil))
	}
	return worst
}

// rod is a round one of conductivity c in a uniform gradient, which Maxwell solved.
const rod = `fields = ["T"]
equations = ["div(k*grad(T)) = 0", "T = exact where boundary"]
variables = {x = [-1, 1], y = [-1, 1]}
shapes = {rod = "disc(0.1, 0.05, 0.43)"}
exact = {T = "exact"}
outputs = {through = "integral(k*T_n where rod and x > 0.1)", area = "integral(inside(rod))"}
[define]
c = 1000
r2 = "(x - 0.1)^2 + (y - 0.05)^2"
k = "if(inside(rod), c, 1)"
exact = "(x - 0.1)*if(r2 < 0.43^2, 2/(1 + c), 1 + (1 - c)/(1 + c)*0.43^2/r2)"`

func TestAFluxIsCarriedAcrossAJump(t *testing.T) {
	through := func(c float64) []float64 { return []float64{2 * c / (1 + c) * 0.86, math.Pi * 0.43 * 0.43} }
	solvesAll(t, 1e-4, map[string]known{
		"a rod":            {rod, through(1000)},
		"a void":           {strings.Replace(rod, "c = 1000", "c = 1e-6", 1), through(1e-6)},
		"a perfect rod":    {strings.Replace(rod, "c = 1000", "c = 1e6", 1), through(1e6)},
		"a rod by formula": {strings.NewReplacer("c = 1000", "c = 7", "if(inside(rod), c", "if(r2 < 0.43^2, c", `through = "integral(k*T_n where rod and x > 0.1)", `, "").Replace(rod), through(7)[1:]},
		"steps of floor": {text: `fields = ["u"]
equations = ["D((1 + floor(3*x))*u_x, x) = 0", "u = 0 where x = 0", "u = 11/18 where x = 1"]
variables = {x = [0, 1]}
exact = {u = "min(x, 1/6 + x/2, 5/18 + x/3)"}`},
		"a point source": {text: `fields = ["u"]
equations = ["-u_xx = D(step(x - 0.3), x)", "u = 0 where boundary"]
variables = {x = [0, 1]}
exact = {u = "min(0.7*x, 0.3*(1 - x))"}`},
		"a slanting layer that all but runs along the boxes": {text: `fields = ["u"]
equations = ["D(k*u_x, x) + D(k*u_y, y) = 0", "u = g where boundary"]
variables = {x = [0, 1], y = [0, 1]}
define = {s = "x - 0.5 - 1e-4*(y + 0.2)", w = "y + 1e-4*x", k = "if(s < 0, 1, 50)", g = "if(s < 0, 1, 0.02)*sinh(3*s)*cos(3*w) + cosh(2*s)*sin(2*w)"}
exact = {u = "g"}`},
		"a crack that lines would step over": {text: `fields = ["u"]
equations = ["div(k*grad(u)) = 0", "u = g where x = 0", "u = g where x = 1", "k*u_n = n_x + 0.3*n_y where otherwise"]
variables = {x = [0, 1], y = [0, 1]}
define = {s = "x + 0.3*y - 0.6", k = "if(abs(s) < 1e-4, 2e-4, 1)", g = "if(abs(s) < 1e-4, s/2e-4, s + sign(s)*(0.5 - 1e-4))"}
exact = {u = "g"}`},
		"a thin coat": {text: `fields = ["u"]
equations = ["-div(k*grad(u)) = if(inside(core), 8, 0)", "u = -0.125*log(r2) where boundary"]
variables = {x = [-1, 1], y = [-1, 1]}
shapes = {core = "disc(0,0,0.5)", coat = "disc(0,0,0.502) - core"}
define = {r2 = "x^2+y^2", k = "if(inside(coat), 0.01, 4)", a = "-0.125*log(0.502^2)"}
exact = {u = "if(r2 > 0.502^2, -0.125*log(r2), a - 50*log(max(r2,0.25)/0.502^2) + max(0.25 - r2, 0)/2)"}`},
		"a capacity and a conductivity in time": {`fields = ["T"]
equations = ["T_t = D(k*T_x, x)/c", "T = g where t = 0", "T = g where boundary"]
variables = {x = [-1, 1], t = [0, 1]}
define = {k = "if(x < 0.1, 1, 4)", c = "if(x < 0.1, 1, 16)", g = "exp(-t)*if(x < 0.1, sin(x - 0.1), sin(2*(x - 0.1))/8)"}
exact = {T = "g"}
outputs = {heat = "integral(mean(k*T_x where x = 0.1), t)"}`, []float64{1 - 1/math.E}},
		"a conductivity that also varies with the field": {text: `fields = ["T"]
equations = ["D(if(x < 0.5, 1 + T, 3)*T_x, x) = 0", "T = 0 where x = 0", "T = 1.5 where x = 1"]
variables = {x = [0, 1]}
exact = {T = "if(x < 0.5, sqrt(1 + 6*x) - 1, x + 0.5)"}`},
		"a stepped beam": {text: `fields = ["w"]
equations = ["D(if(x < 0.5, 2, 1)*w_xx, x, x) = 0", "w = 0 where x = 0", "w_x = 0 where x = 0", "w_xx = 0 where x = 1", "w_xxx = -1 where x = 1"]
variables = {x = [0, 1]}
exact = {w = "(x^2/2 - x^3/6)/2 + if(x < 0.5, 0, ((x - 0.5)^2/4 - (x - 0.5)^3/6)/2)"}`},
		"a drop, whose pressure jumps": {text: `fields = ["u", "v", "p"]
equations = ["p_x = D(2*mu*u_x, x) + D(mu*(u_y + v_x), y)", "p_y = D(mu*(u_y + v_x), x) + D(2*mu*v_y, y)", "u_x + v_y = 0",
  "u = x + y/mu where boundary", "v = -y where boundary", "mean(p) = -4"]
variables = {x = [0, 1], y = [-1, 1]}
define = {mu = "if(y < 0, 1, 3)"}
exact = {u = "x + y/mu", v = "-y", p = "-2*mu"}`},
		"round a periodic axis": {text: `fields = ["u"]
equations = ["-D(k*u_x, x) = sin(pi*x)*pi", "mean(u where x = 0) = 0"]
periodic = ["x"]
variables = {x = [0, 2]}
define = {k = "if(x < 1, 1, 5)"}
exact = {u = "sin(pi*x)/pi/k"}`},
		"a contact resistance on a circle": {`fields = ["A", "B"]
equations = ["2*laplacian(A) = -4 where inside(rod)", "laplacian(B) = 0 where not inside(rod)", "2*A_n = B_n where rod", "A - B = -0.3*B_n where rod", "B = -log(r2)/4 where boundary"]
variables = {x = [-1, 1], y = [-1, 1]}
shapes = {rod = "disc(0, 0, 0.5)"}
define = {r2 = "x^2 + y^2"}
exact = {A = "(0.25 - r2)/2 - log(0.25)/4 + 0.3", B = "-log(r2)/4"}
outputs = {jump = "mean(A - B where rod)"}`, []float64{0.3}},
	})
	solvesAll(t, 3e-3, map[string]known{"a ball": {`fields = ["T"]
equations = ["div(k*grad(T)) = 0", "T = g where boundary"]
variables = {x = [0, 1], y = [0, 1], z = [0, 1]}
shapes = {bead = "ball(0, 0, 0, 0.6)"}
define = {r = "sqrt(x^2 + y^2 + z^2)", k = "if(inside(bead), 10, 1)", g = "x*if(r < 0.6, 0.25, 1 - 0.75*0.216/r^3)"}
exact = {T = "g"}
outputs = {volume = "integral(1 where inside(bead))", area = "integral(1 where bead)"}`, []float64{math.Pi * 0.216 / 6, math.Pi * 0.18}}})
}

func TestASavedModelKnowsItsMaterials(t *testing.T) {
	s, err := pinn.Train(t.Context(), state(t, rod).Problem, pinn.Settings{Accuracy: 1e-3, Time: unhurried.Time})
	enginetest.Must(t, err)
	content, err := s.Save(nil)
	enginetest.Must(t, err)
	saved, err := pinn.Open(content)
	enginetest.Must(t, err)
	file, err := problemfile.Declarations("rod", rod)
	enginetest.Must(t, err)
	loaded, err := saved.Solution(file.Problem, pinn.Settings{})
	enginetest.Must(t, err)
	if off := offExact(t, file, loaded); !(off < 1e-3) {
		t.Errorf("the loaded model is off by %.2g", off)
	}
	bare := pinn.New()
	bare.Space("x", -1, 1)
	bare.Space("y", -1, 1)
	bare.Field("T")
	if _, err := saved.Solution(bare, pinn.Settings{}); err == nil || !strings.Contains(err.Error(), "materials") {
		t.Errorf("with no equations: got %v", err)
	}
}

// Three materials meet at a point. What flows in must flow out, and is also the heat that the drop of 1 dissipates.
func TestNothingLeaksWhereMaterialsMeet(t *testing.T) {
	s, err := pinn.Train(t.Context(), state(t, `fields = ["u"]
equations = ["div(k*grad(u)) = 0", "u = x where x = 0", "u = x where x = 1", "u_n = 0 where otherwise"]
variables = {x = [0, 1], y = [0, 1]}
define = {k = "if(x + 0.4*y < 0.61, 1, if(y - 0.5*x < 0.27, 5, 0.4))"}
outputs = {out = "integral(k*u_n where x = 1)", in = "-integral(k*u_n where x = 0)", lost = "integral(k*dot(grad(u), grad(u)))"}`).Problem, pinn.Settings{Accuracy: 1e-4, Time: unhurried.Time})
	enginetest.Must(t, err)
	for _, o := range s.Outputs[1:] {
		if first := s.Outputs[0]; !(math.Abs(o.Value/first.Value-1) < 3e-4) {
			t.Errorf("%s is %v, but %s is %v", o.Name, o.Value, first.Name, first.Value)
		}
	}
}

func TestAFieldMustKeepWithinItsTable(t *testing.T) {
	for hot, overruns := range map[float64]bool{100: false, 103: true} {
		p := pinn.New()
		x, temperature := p.Space("x", 0, 1), p.Field("T")
		k, err := table.New("k", table.Linear, []float64{1, 2}, table.Argument{Name: "T", Values: []float64{0, 100}})
		enginetest.Must(t, err)
		p.Equate("heat", k.Of(temperature).Mul(temperature.D(x)).D(x), expr.Const(0))
		p.Equate("ends", temperature, x.Scale(hot)).Where(pinn.Boundary)
		s, err := pinn.Train(t.Context(), p, pinn.Settings{Accuracy: 1e-4, Time: unhurried.Time})
		if overruns != (err != nil) || overruns && !strings.Contains(err.Error(), "T reaches 103") {
			t.Fatalf("up to %v: got %v", hot, err)
		}
		// Kirchhoff's transform, T + T^2/200, is a straight line.
		if !overruns {
			near(t, s, pinn.Line(x, 0, 1, 50), temperature, x.Scale(3).Shift(1).Sqrt().Shift(-1).Scale(100), 1e-4)
		}
	}
}
