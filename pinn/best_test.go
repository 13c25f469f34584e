package pinn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pinn"
)

// short is the best recipe for some steps, on a network that does not grow and so compiles once.
func short(steps int) pinn.Settings {
	return pinn.Settings{Recipe: pinn.Best, Steps: steps, Hidden: []int{10, 10}, Threads: 1}
}

func matches(t *testing.T, s *pinn.Solution, field, exact expr.Expr, points pinn.Points, tolerance float64) {
	t.Helper()
	want, err := expr.Evaluate(points, exact)
	enginetest.Must(t, err)
	enginetest.Near(t, "the solution", eval(t, s, field, points), want[0], tolerance)
}

// swing is y_xx = -y from its middle, with y = cos x.
func swing(reach float64) (p *pinn.Problem, x, y expr.Expr) {
	p = pinn.New()
	x, y = p.Space("x", -reach, reach), p.Field("y")
	p.Equate("swing", y.D(x, x), y.Neg())
	p.Equate("start", y, expr.Const(1)).Where(pinn.At(x, 0))
	p.Equate("at rest", y.D(x), zero).Where(pinn.At(x, 0))
	return p, x, y
}

func TestEveryMethodSolves(t *testing.T) {
	p, x, y := swing(2)
	spread, _ := loss.MeanStd(0.8)
	for i, c := range []struct {
		change    func(*pinn.Settings)
		ran       string
		tolerance float64
	}{
		{func(*pinn.Settings) {}, "lm", 1e-7},
		{func(s *pinn.Settings) { s.Method, s.Steps = pinn.Broyden, 1500 }, "broyden", 1e-6},
		{func(s *pinn.Settings) { s.Method, s.Steps = pinn.LBFGS, 1500 }, "lbfgs", 1e-3},
		{func(s *pinn.Settings) { s.Optimizer, s.Rate, s.Steps = optim.Adam, 0.003, 4000 }, "first-order", 1e-2},
		{func(s *pinn.Settings) { s.Method, s.Loss, s.Steps = pinn.LevenbergMarquardt, spread, 1000 }, "broyden", 1e-5},
		{func(s *pinn.Settings) { s.Engine, s.Steps = pinn.Autograd, 300 }, "broyden", 1e-3},
	} {
		s := short(200)
		c.change(&s)
		solution := train(t, p, s)
		matches(t, solution, y, x.Cos(), pinn.Line(x, -2, 2, 50), c.tolerance)
		if replaced := s.Loss != loss.Mean; solution.Method.String() != c.ran || replaced != (solution.Notes != nil) {
			t.Errorf("case %d: ran %v, with notes %q", i, solution.Method, solution.Notes)
		}
	}
}

func TestItGrowsUntilItHasConverged(t *testing.T) {
	p := pinn.New()
	x, y := p.Space("x", -2, 2), p.Field("y")
	wave := x.Mul(x).Scale(12).Sin()
	p.Equate("fit", y, wave)
	solution := train(t, p, pinn.Settings{Recipe: pinn.Best, Steps: 5000, Tolerance: 1e-5, Threads: 1})
	matches(t, solution, y, wave, pinn.Line(x, -2, 2, 50), 1e-3)
	if width := solution.Parameters()["y.layers.1.bias"].Numel(); solution.Stop != pinn.Converged || width <= 8 {
		t.Errorf("%v after %d steps, at a width of %d", solution.Stop, solution.Steps, width)
	}
}

func TestAMatrixTooLargeLeadsToAnotherMethod(t *testing.T) {
	p := pinn.New()
	x, u := p.Space("x", 0, 1), p.Field("u")
	p.Equate("fit", u, x).Count(8)
	solution, _ := pinn.Train(t.Context(), p, pinn.Settings{Method: pinn.Broyden, Hidden: []int{800, 800}, Steps: 1})
	if solution == nil || solution.Method != pinn.LBFGS || !strings.Contains(fmt.Sprint(solution.Notes), "would not fit in memory") {
		t.Errorf("got %+v", solution)
	}
}

// A fuel pellet with a hole, in SI units: a rise of 300 K on top of 580, across millimetres.
func TestUnitsShapesAndNormals(t *testing.T) {
	const outer, inner, k, q, h, coolant = 5e-3, 1e-3, 3, 2e8, 2e4, 580
	pellet, _ := geometry.Disc(0, 0, outer)
	hole, _ := geometry.Disc(0, 0, inner)
	ring, _ := pellet.Minus(hole)
	p := pinn.New()
	x, y, u := p.Space("x", -outer, outer), p.Space("y", -outer, outer), p.Field("T")
	p.Domain(ring)
	p.Equate("conduction", u.D(x, x).Add(u.D(y, y)).Scale(-k), expr.Const(q))
	p.Equate("cooling", p.Normal(u).Scale(-k), u.Shift(-coolant).Scale(h)).Where(pinn.Along(pellet))
	p.Equate("hole", p.Normal(u).Scale(k), expr.Const(q*inner/2)).Where(pinn.Along(hole))
	rise := x.Mul(x).Add(y.Mul(y)).Neg().Shift(outer * outer).Scale(q / (4.0 * k)).Shift(q * outer / (2 * h))
	matches(t, train(t, p, short(120)), u.Shift(-coolant), rise, pinn.Grid(pinn.Line(x, inner, 3e-3, 9), pinn.Line(y, -3e-3, 3e-3, 9)), 1e-4)
}

func TestPeriodicAxesParametersAndTrialForms(t *testing.T) {
	p := pinn.New()
	x, time, nu, u := p.Periodic("x", 0, 2*math.Pi), p.Time("t", 0, 1), p.Parameter("nu", 0.01, 1), p.Field("u")
	p.Constrain(u, func(net expr.Expr) expr.Expr { return x.Sin().Add(time.Mul(net)) })
	p.Equate("heat", u.D(time), nu.Mul(u.D(x, x)))
	solution, exact := train(t, p, short(100)), nu.Mul(time).Neg().Exp().Mul(x.Sin())
	matches(t, solution, u, exact, pinn.Grid(pinn.Line(x, -7, 14, 20), pinn.Line(time, 0, 1, 5), pinn.Line(nu, 0.01, 1, 5)), 1e-3)
	matches(t, solution, u, exact, pinn.Points{x: {1}, time: {0}, nu: {0.5}}, 1e-15)
}

func TestWindowsSaveAndResume(t *testing.T) {
	p, x, y := swing(25)
	whole, points := train(t, p, short(900)), pinn.Line(x, -25, 25, 300)
	matches(t, whole, y, x.Cos(), points, 1e-3)
	if whole.Windows < 3 {
		t.Errorf("%d windows", whole.Windows)
	}
	want, err := whole.Save(nil)
	enginetest.Must(t, err)
	saved, err := pinn.Open(want)
	enginetest.Must(t, err)
	loaded, err := saved.Solution(p, pinn.Settings{})
	enginetest.Must(t, err)
	enginetest.Near(t, "the loaded slope", eval(t, loaded, y.D(x), points), eval(t, whole, y.D(x), points), 0)

	s := short(0)
	for _, s.Steps = range []int{3, 48, 101, 333, 900} {
		part, err := pinn.Train(t.Context(), p, s)
		if early := s.Steps < 300; early && !errors.As(err, new(*pinn.UnsolvedError)) {
			t.Errorf("after %d steps: got %v", s.Steps, err)
		}
		checkpoint, err := part.Checkpoint(nil)
		enginetest.Must(t, err)
		s.Resume, err = pinn.Open(checkpoint)
		enginetest.Must(t, err)
		if got, _ := part.Save(nil); s.Steps == 900 && !slices.Equal(got, want) {
			t.Error("the resumed run ends with other bits")
		}
	}
	other := pinn.New()
	other.Equate("fit", other.Field("y"), other.Space("x", 0, 1))
	if _, err := pinn.Train(t.Context(), other, s); err == nil || !strings.Contains(err.Error(), "does not fit") {
		t.Errorf("another problem resumed: %v", err)
	}
}

func TestTwoTrainingsAtOnce(t *testing.T) {
	p, _, _ := swing(2)
	var both sync.WaitGroup
	var files [2][]byte
	for i := range files {
		both.Go(func() {
			s := short(40)
			s.Threads = 2
			if solution, err := pinn.Train(t.Context(), p, s); err == nil {
				files[i], _ = solution.Save(nil)
			}
		})
	}
	if both.Wait(); files[0] == nil || !slices.Equal(files[0], files[1]) {
		t.Error("they differ")
	}
}

// With u_t = a b and u(0) = 0, the product is a straight line's slope, whose estimate has a closed form.
func TestStandardErrors(t *testing.T) {
	const sigma = 0.1
	ts, readings, random := pinn.Line(expr.Var("t"), 0, 1, 100)[expr.Var("t")], []float64{}, rand.New(rand.NewPCG(1, 2))
	var squares, products float64
	for i, x := range ts {
		readings = append(readings, 3*x+sigma*random.NormFloat64())
		squares, products = squares+x*x, products+x*readings[i]
	}
	for _, both := range []bool{false, true} {
		p := pinn.New()
		time, u, a, b := p.Time("t", 0, 1), p.Field("u"), p.Unknown("a", 50), expr.Const(1)
		if p.Bound(a, 0, math.Inf(1)); both {
			b = p.Unknown("b", 1)
		}
		p.Equate("rise", u.D(time), a.Mul(b))
		p.Equate("start", u, zero).Where(pinn.At(time, 0))
		p.Equate("data", u, expr.Var("reading")).On(pinn.Points{time: ts, expr.Var("reading"): readings}).Measured(sigma)
		solution := train(t, p, short(600))
		if both {
			if !math.IsInf(solution.StdErr(a), 1) || !math.IsInf(solution.StdErr(b), 1) {
				t.Errorf("only the product is known, but the errors are %v and %v", solution.StdErr(a), solution.StdErr(b))
			}
			continue
		}
		enginetest.Near(t, "the estimate", []float64{solution.Estimate(a)}, []float64{products / squares}, 1e-4)
		enginetest.Near(t, "its error", []float64{solution.StdErr(a)}, []float64{sigma / math.Sqrt(squares)}, 0.03)
	}
}

func TestBoundsAreNeverCrossed(t *testing.T) {
	p := pinn.New()
	x := p.Space("x", 0, 1)
	c := p.UnknownFunction("c", 0.2, x)
	p.Bound(c, 0.2, 0.8)
	p.Equate("fit", c, x)
	solution, _ := pinn.Train(t.Context(), p, short(40))
	if values := eval(t, solution, c, pinn.Line(x, 0, 1, 21)); slices.Min(values) < 0.2 || slices.Max(values) > 0.8+1e-15 || math.Abs(values[10]-0.5) > 0.01 {
		t.Errorf("got %v", values)
	}
}

func TestWhatIsNotSolvedSaysSo(t *testing.T) {
	// With ends of 0 only zero is a solution. With ends of 1 there is none, since cos x cannot meet both.
	for want, end := range map[string]float64{"collapsed to zero": 0, "resonance": 1} {
		p := pinn.New()
		x, y := p.Space("x", 0, math.Pi), p.Field("y")
		p.Equate("swing", y.D(x, x), y.Scale(-(1+end)/2))
		p.Equate("ends", y, expr.Const(end)).Where(pinn.Boundary)
		solution, err := pinn.Train(t.Context(), p, short(100))
		if solution == nil || !errors.As(err, new(*pinn.UnsolvedError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBestIsInterrupted(t *testing.T) {
	p, _, _ := swing(2)
	ctx, cancel := context.WithCancel(t.Context())
	s := short(1000)
	s.ObserveEvery, s.Observe = 16, func(*pinn.Solution) error { cancel(); return nil }
	if solution, err := pinn.Train(ctx, p, s); !errors.Is(err, context.Canceled) || solution.Status != pinn.Interrupted || solution.Steps != 16 {
		t.Errorf("got %+v, %v", solution, err)
	}
}

func FuzzOpen(f *testing.F) {
	p, x, y := swing(2)
	solution, _ := pinn.Train(f.Context(), p, pinn.Settings{Recipe: pinn.Best, Steps: pinn.NoSteps, Hidden: []int{2}, Engine: pinn.Autograd})
	content, err := solution.Save(nil)
	enginetest.Must(f, err)
	header := func(text string) []byte { return append([]byte{byte(len(text)), 0, 0, 0, 0, 0, 0, 0}, text...) }
	for _, seed := range [][]byte{
		content, content[:len(content)-1], content[:20], nil, header(`{}`), header(`null`), header(`{"__metadata__":{"gopinn_format":"2"}}`),
		header(`{"a":{"dtype":"F64","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`),
		[]byte(strings.Replace(string(content), "[2,1]", "[1,2]", 1)), []byte(strings.Replace(string(content), "react", "relux", 1)),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		saved, err := pinn.Open(content)
		if err != nil {
			return
		}
		if loaded, err := saved.Solution(p, pinn.Settings{Engine: pinn.Autograd}); err == nil && len(eval(t, loaded, y, pinn.Points{x: {0}})) != 1 {
			t.Error("a model that opens gives no value")
		}
	})
}

func TestEvalPointByPoint(t *testing.T) {
	p, x, y := swing(2)
	solution, points := train(t, p, short(40)), pinn.Line(x, -2, 2, 100)
	together, err := solution.EvalAll(points, y, y.D(x))
	enginetest.Must(t, err)
	for i := range 6 {
		got := eval(t, solution, []expr.Expr{y, y.D(x)}[i/3], pinn.Points{x: points[x][i : i+1]})
		enginetest.Near(t, "a value", got, together[i/3][i:i+1], 1e-12)
	}
}
