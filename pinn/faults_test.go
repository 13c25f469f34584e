package pinn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
)

func reopen(t *testing.T, s *pinn.Solution, p *pinn.Problem) (*pinn.Solution, error) {
	content, err := s.Save(nil)
	enginetest.Must(t, err)
	saved, err := pinn.Open(content)
	enginetest.Must(t, err)
	return saved.Solution(p, pinn.Settings{})
}

// compiler makes the C compiler a script.
func compiler(t *testing.T, script string) {
	path := filepath.Join(t.TempDir(), "cc")
	enginetest.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	t.Setenv("CC", path)
}

func TestALateErrorKeepsTheSolution(t *testing.T) {
	p, x, y := swing(2)
	full := errors.New("the disk is full")
	for _, s := range []pinn.Settings{short(1000), {Recipe: pinn.Plain, Steps: 1000, Hidden: []int{10, 10}}} {
		s.ObserveEvery, s.Observe = 8, func(now *pinn.Solution) error { return map[bool]error{true: full}[now.Steps == 80] }
		solution, err := pinn.Train(t.Context(), p, s)
		if !errors.Is(err, full) || solution == nil || solution.Steps != 80 || solution.Status != pinn.Failed {
			t.Fatalf("got %+v, %v", solution, err)
		}
		if s.Recipe == pinn.Best {
			matches(t, solution, y, x.Cos(), pinn.Line(x, -2, 2, 50), 1e-5)
		}
	}
}

func TestWithoutAWorkingCompilerAMethodWithNoJacobianRuns(t *testing.T) {
	compiler(t, "echo out of order; exit 1")
	p, x, y := swing(2)
	solution := train(t, p, short(300))
	matches(t, solution, y, x.Cos(), pinn.Line(x, -2, 2, 50), 1e-3)
	if solution.Method != pinn.Broyden || solution.Engine != pinn.Autograd || !strings.Contains(fmt.Sprint(solution.Notes), "out of order") {
		t.Errorf("got %+v", solution)
	}
}

func TestEvalNotesItsFallback(t *testing.T) {
	p, x, y := swing(2)
	solution := train(t, p, short(40))
	compiler(t, "exit 1")
	if matches(t, solution, y, x.Cos(), pinn.Line(x, -2, 2, 100), 1e-3); !strings.Contains(fmt.Sprint(solution.EvalNotes()), "autograd engine ran") {
		t.Errorf("got %q", solution.EvalNotes())
	}
}

// The compiler here would outlast the test's own time limit.
func TestTheTimeAndTheContextEndACompilation(t *testing.T) {
	compiler(t, "sleep 3600")
	p, _, _ := swing(2)
	if solution, err := pinn.Train(t.Context(), p, pinn.Settings{Model: pinn.Network, Time: 100 * time.Millisecond}); err == nil || !strings.Contains(err.Error(), "the time ran out") {
		t.Errorf("got %+v, %v", solution, err)
	}
	for _, recipe := range []pinn.Recipe{pinn.Best, pinn.Plain} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if _, err := pinn.Train(ctx, p, pinn.Settings{Recipe: recipe, Model: pinn.Network}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%v: got %v", recipe, err)
		}
		cancel()
	}
}

func TestTimesThatTrainingHasNotReachedHaveNoValue(t *testing.T) {
	p, x, y := swing(25)
	solution, _ := pinn.Train(t.Context(), p, short(101))
	loaded, err := reopen(t, solution, p)
	enginetest.Must(t, err)
	for _, s := range []*pinn.Solution{solution, loaded} {
		if values := eval(t, s, y, pinn.Points{x: {-25, 0, 25}}); !math.IsNaN(values[0]) || math.Abs(values[1]-1) > 0.1 || !math.IsNaN(values[2]) {
			t.Errorf("got %v", values)
		}
	}
	if solution.Status != pinn.Unsolved {
		t.Errorf("its status is %v", solution.Status)
	}
}

// At the start the rate has no effect that rounding leaves, but the readings determine it well.
func TestABadStartIsNotCalledUndetermined(t *testing.T) {
	p := pinn.New()
	time, u, rate, reading := p.Time("t", 0, 1), p.Field("u"), p.Unknown("rate", 1), expr.Var("reading")
	p.Bound(rate, 0, math.Inf(1))
	p.Equate("decay", u.D(time), rate.Mul(u).Scale(-1e-12))
	p.Equate("start", u, expr.Const(1)).Where(pinn.At(time, 0))
	p.Equate("data", u, reading).On(pinn.Points{time: {0.5, 1}, reading: {math.Exp(-1), math.Exp(-2)}}).Measured(0)
	solution, _ := pinn.Train(t.Context(), p, short(16))
	if !math.IsNaN(solution.StdErr(rate)) || !strings.Contains(fmt.Sprint(solution.Notes), "has not settled") {
		t.Errorf("the standard error is %v, with notes %q", solution.StdErr(rate), solution.Notes)
	}
}

func TestASavedNetworkLoadsAsItWas(t *testing.T) {
	x, time := expr.Var("x"), expr.Var("t")
	state := func(names ...string) *pinn.Problem {
		p := pinn.New()
		for _, name := range names {
			p.Space(name, 0, 1)
		}
		p.Equate("fit", p.Field("u"), x.Scale(3).Sin().Add(time))
		return p
	}
	points := pinn.Grid(pinn.Line(x, 0, 1, 5), pinn.Line(time, 0, 1, 4))
	for _, sharing := range []models.Sharing{models.PerNetwork, models.PerLayer, models.PerNeuron} {
		trained := train(t, state("x", "t"), pinn.Settings{Recipe: pinn.Plain, Steps: 50, Rate: 0.02, Hidden: []int{4, 4}, Activation: models.REAct.Shared(sharing), Engine: pinn.Autograd})
		loaded, err := reopen(t, trained, state("t", "x"))
		enginetest.Must(t, err)
		enginetest.Near(t, "the loaded field", eval(t, loaded, expr.Field("u"), points), eval(t, trained, expr.Field("u"), points), 1e-5)
		if _, err := reopen(t, trained, state("x", "y")); err == nil || !strings.Contains(err.Error(), "the saved networks take") {
			t.Errorf("with other variables: got %v", err)
		}
	}
}

// w lives on one face, and only its rate there says what it is: each window must take it from the last.
func TestWindowsJoinAFieldThatOnlyAConditionMoves(t *testing.T) {
	p := pinn.New()
	x, time, u := p.Space("x", 0, 1), p.Time("t", 0, 40), p.Field("u")
	w := p.Field("w", time)
	p.Equate("swing", u.D(time, time), u.Neg())
	p.Equate("start", u, x).Where(pinn.At(time, 0))
	p.Equate("at rest", u.D(time), zero).Where(pinn.At(time, 0))
	p.Equate("tank", w.D(time), u.D(x).Neg()).Where(pinn.At(x, 1))
	p.Equate("full", w, expr.Const(2)).Where(pinn.At(time, 0))
	solution := train(t, p, short(900))
	if matches(t, solution, w, time.Sin().Neg().Shift(2), pinn.Line(time, 0, 40, 100), 1e-2); solution.Windows < 2 {
		t.Errorf("%d windows", solution.Windows)
	}
}

func TestATermOfNoWeightChangesNothing(t *testing.T) {
	var values [2][]float64
	for i := range values {
		p, x, y := swing(25)
		if i == 1 {
			p.Equate("watched", y, expr.Const(7)).Weight(0)
			p.Equate("far", y, zero).Where(pinn.At(x, 2*math.Pi)).Weight(0)
		}
		solution := train(t, p, short(900))
		if values[i] = eval(t, solution, y, pinn.Line(x, -25, 25, 50)); i == 1 {
			enginetest.Near(t, "the loss of y = 0 at a crest", []float64{solution.Terms[4].Loss}, []float64{1}, 1e-3)
		}
	}
	enginetest.Near(t, "the solution", values[1], values[0], 0)
}

func TestASettingThatWouldBeIgnoredIsAnError(t *testing.T) {
	p, _, _ := swing(2)
	for want, s := range map[string]pinn.Settings{
		"a Tolerance needs the best recipe": {Steps: 1000, Tolerance: 1e-6},
		"ObserveEvery needs an Observe":     {ObserveEvery: 5},
		"takes no Grid":                     {Method: pinn.LBFGS, Grid: []int{9}},
	} {
		if _, err := pinn.Train(t.Context(), p, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := pinn.Start(p, pinn.Settings{Time: time.Second}); err == nil {
		t.Error("a loop of one's own took a time")
	}
}

// The solution is 1 / (1 - t).
func TestABlowUpIsNotCalledAStall(t *testing.T) {
	p := pinn.New()
	time, u := p.Time("t", 0, 2), p.Field("u")
	p.Equate("growth", u.D(time), u.Mul(u))
	p.Equate("start", u, expr.Const(1)).Where(pinn.At(time, 0))
	solution, err := pinn.Train(t.Context(), p, pinn.Settings{})
	if err == nil || !strings.Contains(err.Error(), "blow-up") || solution.Stop != pinn.Blocked {
		t.Errorf("got %+v, %v", solution, err)
	}
}
