package pinn_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/torch"
)

var (
	zero    = expr.Const(0)
	engines = []pinn.Engine{pinn.Fused, pinn.Autograd}
)

// oscillator is u' = v, v' = -u from (0, 1), with a network for each field.
func oscillator() (p *pinn.Problem, t, u expr.Expr) {
	p = pinn.New()
	t, u = p.Time("t", 0, 2), p.Field("u")
	v := p.Field("v")
	p.Equate("position", u.D(t), v)
	p.Equate("velocity", v.D(t), u.Neg())
	p.Equate("u0", u, zero).Where(pinn.At(t, 0))
	p.Equate("v0", v, expr.Const(1)).Where(pinn.At(t, 0))
	return p, t, u
}

func quick(steps int) pinn.Settings {
	return pinn.Settings{Hidden: []int{12, 12}, Activation: models.Tanh, Grid: []int{100}, Steps: steps, Device: pinn.CPU}
}

func train(t *testing.T, p *pinn.Problem, s pinn.Settings) *pinn.Solution {
	t.Helper()
	solution, err := pinn.Train(t.Context(), p, s)
	enginetest.Must(t, err)
	return solution
}

func TestSolvesASystem(t *testing.T) {
	p, time, u := oscillator()
	solution := train(t, p, quick(8000))
	points := pinn.Points{time: {0.3, 1, 1.7}}
	enginetest.Near(t, "u", eval(t, solution, u, points), []float64{math.Sin(0.3), math.Sin(1), math.Sin(1.7)}, 1e-2)
	enginetest.Near(t, "u_t", eval(t, solution, u.D(time), points), []float64{math.Cos(0.3), math.Cos(1), math.Cos(1.7)}, 1e-2)
	direct := solution.Network(u).Forward(torch.FromSlice(torch.Options{}, points[time]).Reshape(3, 1))
	enginetest.Near(t, "the module's output", direct.Values(), eval(t, solution, u, points), 1e-6)
	if solution.Status != pinn.Finished || solution.Steps != 8000 || solution.Engine != pinn.Fused || len(solution.Terms) != 4 {
		t.Errorf("got %+v", solution)
	}
}

func TestSameSeedGivesSameBitsEvenAtOnce(t *testing.T) {
	p, _, _ := oscillator()
	for _, engine := range engines {
		losses := make([]float64, 4)
		var group sync.WaitGroup
		for i := range losses {
			group.Go(func() {
				s := quick(200)
				s.Engine, s.Seed = engine, uint64(i/3)
				if solution, err := pinn.Train(t.Context(), p, s); err == nil {
					losses[i] = solution.Loss
				}
			})
		}
		group.Wait()
		if losses[0] != losses[1] || losses[0] != losses[2] || losses[0] == losses[3] || slices.Contains(losses, 0) {
			t.Errorf("%v: seeds 0, 0, 0 and 1 gave %v", engine, losses)
		}
	}
}

func TestStepsLeaveNoTensors(t *testing.T) {
	p, _, _ := oscillator()
	for _, engine := range engines {
		s := quick(0)
		s.Engine = engine
		trainer := start(t, p, s)
		before := torch.Live()
		for range 20 {
			_, err := trainer.Step(2)
			enginetest.Must(t, err)
		}
		if after := torch.Live(); after > before {
			t.Errorf("%v: tensors grew from %d to %d", engine, before, after)
		}
	}
}

func TestDivergenceNamesTheStepAndTheTerm(t *testing.T) {
	// Adam moves k by its rate at each step, so that k is negative after the third.
	p := pinn.New()
	x, k := p.Space("x", 0, 1), p.Unknown("k", 0.25)
	p.Equate("fit", p.Field("u"), x)
	p.Equate("pull", k, expr.Const(-1000))
	p.Equate("root", k.Sqrt(), zero)
	for _, engine := range engines {
		for _, steps := range []int{3, 50} {
			s := quick(steps)
			s.Engine, s.Rate = engine, 0.1
			solution, err := pinn.Train(t.Context(), p, s)
			var diverged *pinn.DivergedError
			if !errors.As(err, &diverged) || diverged.Step != 3 || diverged.Term != "root" {
				t.Fatalf("%v: got %v", engine, err)
			}
			if solution.Status != pinn.Diverged || solution.Steps != 3 || math.Abs(solution.Estimate(k)+0.05) > 1e-4 {
				t.Errorf("%v: got %+v with k = %v", engine, solution, solution.Estimate(k))
			}
		}
	}
}

func TestCancellingReturnsTheSolutionSoFar(t *testing.T) {
	p, _, _ := oscillator()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, reported := quick(1<<30), 0
	s.Progress = func(p pinn.Progress) {
		if reported = p.Step; p.Step > 10 {
			cancel()
		}
	}
	solution, err := pinn.Train(ctx, p, s)
	if !errors.Is(err, context.Canceled) || solution.Status != pinn.Interrupted || solution.Steps != reported {
		t.Fatalf("got %+v, %v", solution, err)
	}
	if whole := train(t, p, quick(reported)); whole.Loss != solution.Loss {
		t.Errorf("loss %v, but %v for the same steps unbroken", solution.Loss, whole.Loss)
	}
}

// hidden is an MLP that the kernel compiler cannot recognise.
type hidden struct{ models.Module }

func TestAutogradStandsInAndSaysWhy(t *testing.T) {
	p, time, u := oscillator()
	points := pinn.Line(time, 0, 2, 5)
	want := eval(t, train(t, p, quick(20)), u, points)
	for reason, change := range map[string]func(*testing.T, *pinn.Settings){
		"no compiler": func(t *testing.T, _ *pinn.Settings) { t.Setenv("PATH", t.TempDir()) },
		"cannot see into the network for u": func(_ *testing.T, s *pinn.Settings) {
			s.Network = func(c models.Config) (models.Module, error) {
				m, err := models.NewMLP(c)
				return hidden{m}, err
			}
		},
		"cannot see": func(_ *testing.T, s *pinn.Settings) {
			s.Activation = models.Define("mine", func(z torch.Tensor, _ []torch.Tensor) torch.Tensor { return z.Tanh() }, nil)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			s := quick(20)
			change(t, &s)
			solution := train(t, p, s)
			if solution.Engine != pinn.Autograd || len(solution.Notes) != 1 || !strings.Contains(solution.Notes[0], reason) {
				t.Errorf("got %+v", solution)
			}
			enginetest.Near(t, "u", eval(t, solution, u, points), want, 1e-5)
		})
	}
}

func TestScore(t *testing.T) {
	m := pinn.Score([]float64{4, 1}, []float64{3, 4}) // errors 1 and -3
	if got, want := []float64{m.L2, m.MSE, m.MAE, m.EVS, m.MaxError}, []float64{math.Sqrt(10) / 5, 5, 2, 1 - 4/0.25, 3}; !floats.EqualApprox(got, want, 1e-15) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRedrawnPointsReachBothEngines(t *testing.T) {
	p := pinn.New()
	x, target := p.Space("x", 0, 1), expr.Var("target")
	p.Equate("fit", p.Field("u"), zero).Weight(0)
	given := pinn.Points{x: make([]float64, 70), target: make([]float64, 70)}
	p.Equate("drawn", target.Scale(2), zero).On(given).Redraw(func(step int, points pinn.Points) {
		if points[target] = slices.Repeat([]float64{float64(step)}, 70); step == 9 {
			points[target] = nil
		}
	})
	for _, engine := range engines {
		s := quick(0)
		s.Engine = engine
		trainer := start(t, p, s)
		if loss, err := trainer.Step(4); err != nil || loss != 36 || given[target][0] != 0 {
			t.Errorf("%v: loss %v before the fourth step, want 36; %v", engine, loss, err)
		}
		if _, err := trainer.Step(10); err == nil || !strings.Contains(err.Error(), "drawn: Redraw gave 0 values") {
			t.Errorf("%v: got %v", engine, err)
		}
	}
}

func TestObservingChangesNothing(t *testing.T) {
	p, _, _ := oscillator()
	s, seen := quick(25), []int{}
	s.ObserveEvery, s.Observe = 10, func(now *pinn.Solution) error {
		seen = append(seen, now.Steps)
		return nil
	}
	if got, want := train(t, p, s).Loss, train(t, p, quick(25)).Loss; got != want || !slices.Equal(seen, []int{0, 10, 20}) {
		t.Errorf("loss %v, want %v; observed at %v", got, want, seen)
	}
	enough := errors.New("enough")
	s.Observe = func(*pinn.Solution) error { return enough }
	if _, err := pinn.Train(t.Context(), p, s); !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
}
