package patch_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

func TestMain(m *testing.M) { enginetest.Main(m, 1) }

// unhurried leaves so much time that no decision hangs on the clock.
var unhurried = pinn.Settings{Time: 24 * time.Hour}

func state(t *testing.T, text string) *problemfile.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stated.toml")
	enginetest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	file, err := problemfile.Load(path)
	enginetest.Must(t, err)
	return file
}

// inside returns random points of a problem's domain.
func inside(t *testing.T, file *problemfile.File) pinn.Points {
	random, box, points := rand.New(rand.NewPCG(5, 6)), pinn.Points{}, pinn.Points{}
	for _, v := range file.Variables {
		for range 2000 {
			box[v.Symbol] = append(box[v.Symbol], v.Low+(v.High-v.Low)*random.Float64())
		}
	}
	in, err := file.Problem.Inside(box)
	enginetest.Must(t, err)
	for symbol, values := range box {
		for i, value := range values {
			if in[i] {
				points[symbol] = append(points[symbol], value)
			}
		}
	}
	return points
}

// near checks a formula against its exact value, by the error over that one's spread.
func near(t *testing.T, s *pinn.Solution, points pinn.Points, formula, exact expr.Expr, most float64) {
	t.Helper()
	values, err := s.EvalAll(points, formula, exact)
	enginetest.Must(t, err)
	if off := floats.Distance(values[0], values[1], 2) / math.Sqrt(float64(points.Len())) / stat.StdDev(values[1], nil); !(off <= most) {
		t.Errorf("%v is off by %.2g of its spread", formula, off)
	}
}

// solves checks that a problem is solved on patches, as near to its [exact] as was asked.
func solves(t *testing.T, text string, settings pinn.Settings, most float64) (*problemfile.File, *pinn.Solution) {
	t.Helper()
	file := state(t, text)
	s, err := pinn.Train(t.Context(), file.Problem, settings)
	enginetest.Must(t, err)
	if s.Model != pinn.Patches || len(file.Exact) == 0 {
		t.Fatalf("the model is %v, with %d exact fields", s.Model, len(file.Exact))
	}
	for field, exact := range file.Exact {
		near(t, s, inside(t, file), field, exact, most)
	}
	return file, s
}

const (
	heat = `fields = ["u"]
equations = ["u_t = 0.4*u_xx", "u = sin(pi*x) where t = 0", "u = 0 where boundary"]
variables = {x = [0, 1], t = [0, 1]}
exact = {u = "sin(pi*x)*exp(-0.4*pi^2*t)"}`
	layer = `fields = ["u"]
equations = ["1e-4*u_xx = u_x", "u = 0 where x = 0", "u = 1 where x = 1"]
variables = {x = [0, 1]}
exact = {u = "exp((x - 1)/1e-4)"}`
	plate = `fields = ["u"]
equations = ["u_xx + u_yy = 0", "u = w where boundary"]
domain = "box - disc(0, 0, 0.3)"
variables = {x = [-1, 1], y = [-1, 1]}
define = {w = "log(x^2 + y^2)"}
exact = {u = "w"}`
)

func TestKindsOfProblem(t *testing.T) {
	for name, text := range map[string]string{
		"diffusion": heat, "a thin layer": layer, "a hole": plate,
		"a narrow source": `fields = ["u"]
equations = ["-u_xx = exp(-((x - 0.37)/1e-3)^2)/(1e-3*sqrt(pi))", "u_x = 0 where x = 0", "u = 0 where x = 1"]
variables = {x = [0, 1]}
exact = {u = "0.63 - max(x - 0.37, 0)"}`,
		"the sixth order": `fields = ["u"]
equations = ["u_xxxxxx = -sin(x)", "u = sin(x) where boundary", "u_x = cos(x) where boundary", "u_xx = -sin(x) where boundary"]
variables = {x = [0, 4]}
exact = {u = "sin(x)"}`,
		"a trial form": `fields = ["u"]
equations = ["u_xx = -pi^2*sin(pi*x)"]
variables = {x = [0, 1]}
trial = {u = "x*(1 - x)*net"}
exact = {u = "sin(pi*x)"}`,
		"both ways from an inner point": `fields = ["y"]
equations = ["y_tt = -y", "y = 1 where t = 0", "y_t = 0 where t = 0"]
variables = {t = [-60, 90]}
exact = {y = "cos(t)"}`,
		"a short dose": `fields = ["c"]
equations = ["c_t = -c + if(30 < t < 30.01, 100, 0)", "c = 0 where t = 0"]
variables = {t = [0, 40]}
exact = {c = "100*(exp(-max(t - 30.01, 0)) - exp(-max(t - 30, 0)))"}`,
		"stiffness": `fields = ["y"]
equations = ["y_t = -1e7*(y - sin(t)) + cos(t)", "y = 0 where t = 0"]
variables = {t = [0, 20]}
exact = {y = "sin(t)"}`,
		"a periodic wave": `fields = ["u"]
equations = ["u_t + 3*u_x = 0", "u = exp(sin(x)) where t = 0"]
periodic = ["x"]
variables = {x = [0, "2*pi"], t = [0, 5]}
exact = {u = "exp(sin(x - 3*t))"}`,
		"a moving front": `fields = ["u"]
equations = ["u_t + u*u_x = 0.005*u_xx", "u = w where t = 0", "u = w where boundary"]
variables = {x = [0, 1], t = [0, 1]}
define = {w = "0.5 - 0.5*tanh((x - 0.2 - t/2)/0.02)"}
exact = {u = "w"}`,
		"a ball": `fields = ["u"]
equations = ["u_xx + u_yy + u_zz = 0", "u = w where boundary"]
domain = "ball(0, 0, 0, 1)"
variables = {x = [-1, 1], y = [-1, 1], z = [-1, 1]}
define = {w = "exp(x)*sin(y) + z"}
exact = {u = "w"}`,
		"the soft bending of a slender beam": `fields = ["u", "v"]
equations = [
  "3*u_xx + u_yy + 2*v_xy = 3*a_xx + a_yy + 2*b_xy", "3*v_yy + v_xx + 2*u_xy = 3*b_yy + b_xx + 2*a_xy",
  "u = a where x = 0", "v = b where x = 0", "3*u_x + v_y = 3*a_x + b_y where x = 10",
  "u_y + v_x = a_y + b_x where boundary and x > 0", "3*v_y + u_x = 3*b_y + a_x where boundary and 0 < x < 10",
]
variables = {x = [0, 10], y = [0, 1]}
define = {a = "1e-3*sin(x)*y^2", b = "1e-2*cos(x/3 + y)"}
exact = {u = "a", v = "b"}`,
		"the pressure in an unsteady flow": `fields = ["u", "v", "p"]
equations = [
  "u_t + u*u_x + v*u_y + p_x = 0.05*(u_xx + u_yy)", "v_t + u*v_x + v*v_y + p_y = 0.05*(v_xx + v_yy)", "u_x + v_y = 0",
  "u = cos(x)*sin(y) where t = 0", "v = -sin(x)*cos(y) where t = 0", "p = -cos(2)/2*exp(-0.2*t) where x = 1 and y = 1",
]
periodic = ["x", "y"]
variables = {x = [0, "2*pi"], y = [0, "2*pi"], t = [0, 2]}
exact = {u = "cos(x)*sin(y)*exp(-0.1*t)", v = "-sin(x)*cos(y)*exp(-0.1*t)", p = "-(cos(2*x) + cos(2*y))/4*exp(-0.2*t)"}`,
	} {
		t.Run(name, func(t *testing.T) { solves(t, text, unhurried, 1e-4) })
	}
}

// Each case has a random solution, domain, conductivity, drift and reaction, and a forcing made to suit.
func TestManufacturedProblemsOnRandomShapes(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
		var corners []string
		for i, n := 0, 5+random.IntN(4); i < n; i++ {
			angle, radius := 2*math.Pi*(float64(i)+between(-0.2, 0.2))/float64(n), between(0.7, 1)
			corners = append(corners, fmt.Sprintf("%.3f, %.3f", radius*math.Cos(angle), radius*math.Sin(angle)))
		}
		outer := []string{"box", "polygon(" + strings.Join(corners, ", ") + ")", fmt.Sprintf("ellipse(0, 0, %.3f, %.3f)", between(0.6, 1), between(0.6, 1))}[seed%3]
		text := fmt.Sprintf(`fields = ["u"]
equations = [
  "D(k*u_x, x) + D(k*u_y, y) - b*u_x - c*u^3 = D(k*w_x, x) + D(k*w_y, y) - b*w_x - c*w^3",
  "%s where hole", "u = w where otherwise",
]
domain = "%s - hole"
variables = {x = [-1, 1], y = [-1, 1]}
shapes = {hole = "disc(%.3f, %.3f, %.3f)"}
define = {w = "sin(%.2f*x + %.2f*y) + exp(%.2f*x*y)", k = "2 + sin(%.2f*x - y)", b = %.2f, c = %.2f}
exact = {u = "w"}`, []string{"u = w", "u_n = w_n", "u_n + u = w_n + w"}[random.IntN(3)], outer, between(-0.15, 0.15), between(-0.15, 0.15), between(0.03, 0.25),
			between(-6, 6), between(-6, 6), between(-1, 1), between(-3, 3), between(-20, 20), between(0, 3))
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { solves(t, text, unhurried, 1e-4) }) {
			t.Log(text)
		}
	}
}

func TestMoreDigitsAndDerivatives(t *testing.T) {
	settings := unhurried
	settings.Accuracy = 1e-8
	for _, text := range []string{heat, plate} {
		file, s := solves(t, text, settings, 1e-8)
		for u, exact := range file.Exact {
			for _, v := range file.Variables {
				near(t, s, inside(t, file), u.D(v.Symbol), exact.D(v.Symbol), 1e-5)
			}
		}
	}
}

func TestWhatHasNoSolutionIsNotSolved(t *testing.T) {
	for reason, text := range map[string]string{
		"do not add up": `fields = ["u"]
equations = ["u_xx = 1", "u_n = 0 where boundary"]
variables = {x = [0, 1]}`,
		"covered only t from 0 to 0.99": `fields = ["y"]
equations = ["y_t = y^2", "y = 1 where t = 0"]
variables = {t = [0, 2]}`,
	} {
		_, err := pinn.Train(t.Context(), state(t, text).Problem, pinn.Settings{Model: pinn.Patches, Time: unhurried.Time})
		if !errors.As(err, new(*pinn.UnsolvedError)) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestSavedModelGivesTheSameValues(t *testing.T) {
	for _, text := range []string{heat, plate} {
		file, s := solves(t, text, unhurried, 1e-4)
		content, err := s.Save(nil)
		enginetest.Must(t, err)
		saved, err := pinn.Open(content)
		enginetest.Must(t, err)
		loaded, err := saved.Solution(state(t, text).Problem, pinn.Settings{})
		enginetest.Must(t, err)
		formula, points := file.FieldSymbols()[0].D(file.Variables[1].Symbol), inside(t, file)
		got, err := loaded.Eval(formula, points)
		enginetest.Must(t, err)
		want, err := s.Eval(formula, points)
		enginetest.Must(t, err)
		enginetest.Near(t, "the values", got, want, 0)
		if _, err := saved.Solution(state(t, layer).Problem, pinn.Settings{}); err == nil {
			t.Error("it loads into another problem")
		}
	}
}

func TestInterruptedRunResumes(t *testing.T) {
	for _, text := range []string{heat, plate} {
		ctx, interrupt := context.WithCancel(t.Context())
		settings := unhurried
		settings.Accuracy, settings.ObserveEvery, settings.Observe = 1e-7, 1, func(*pinn.Solution) error { interrupt(); return nil }
		s, err := pinn.Train(ctx, state(t, text).Problem, settings)
		if interrupt(); !errors.Is(err, context.Canceled) || s == nil {
			t.Fatalf("got %v", err)
		}
		content, err := s.Checkpoint(nil)
		enginetest.Must(t, err)
		settings.ObserveEvery, settings.Observe = 0, nil
		settings.Resume, err = pinn.Open(content)
		enginetest.Must(t, err)
		if _, resumed := solves(t, text, settings, 1e-7); resumed.Steps <= s.Steps {
			t.Errorf("the steps went from %d to %d", s.Steps, resumed.Steps)
		}
	}
}

func TestChoiceOfModel(t *testing.T) {
	withParameter := strings.Replace(heat, "0.4*u_xx", "k*u_xx", 1) + "\nparameters = {k = [0.1, 1]}"
	for _, c := range []struct {
		text     string
		settings pinn.Settings
		want     string
	}{
		{heat, pinn.Settings{}, "patches"},
		{heat, pinn.Settings{Model: pinn.Network}, "network"},
		{heat, pinn.Settings{Hidden: []int{8}}, "network"},
		{withParameter, pinn.Settings{}, "network"},
		{withParameter, pinn.Settings{Model: pinn.Patches}, "k is a parameter"},
		{heat, pinn.Settings{Model: pinn.Patches, Hidden: []int{8}}, "patches have no"},
	} {
		inspection, err := state(t, c.text).Inspect(c.settings)
		if err == nil && inspection.Model.String() != c.want || err != nil && (c.settings.Model != pinn.Patches || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("got %+v, %v, want %q", inspection, err, c.want)
		}
	}
}
