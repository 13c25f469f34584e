package engine

import (
	"math"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/table"
	"github.com/gopinn/gopinn/torch"
)

type formula = func(a, b expr.Expr) expr.Expr

// tabulate returns a formula's table on a grid from -reach to reach, with n values of each argument.
func tabulate(t *testing.T, how table.Interpolation, n int, reach float64, f formula) formula {
	a, b := expr.Var("a"), expr.Var("b")
	points := expr.Points{}
	for i := range n * n {
		points[a], points[b] = append(points[a], reach*(2*float64(i/n)/float64(n-1)-1)), append(points[b], reach*(2*float64(i%n)/float64(n-1)-1))
	}
	values, err := expr.Evaluate(points, f(a, b))
	enginetest.Must(t, err)
	made, err := table.New("k", how, values[0], table.Argument{Name: "a", Values: points[a]}, table.Argument{Name: "b", Values: points[b]})
	enginetest.Must(t, err)
	return func(a, b expr.Expr) expr.Expr { return made.Of(a, b) }
}

// calling returns a plan that takes k of variables, a field and an unknown, under up to two derivatives.
func calling(t *testing.T, k formula) *plan.Plan {
	x, u, c, o := expr.Var("x"), expr.Field("u"), expr.Var("c"), torch.Options{DType: torch.Float64}
	mlp, err := models.NewMLP(models.Config{Inputs: 1, Outputs: 1, Hidden: []int{4, 4}, Activation: models.Tanh, Options: o})
	enginetest.Must(t, err)
	batch := plan.Batch{Points: expr.Points{x: {-2.7, -1.9, -0.83, -0.3, 0.11, 0.55, 0.9, 1.7, 2.9}}}
	for _, residual := range []expr.Expr{
		k(x, x.Sin()).Mul(u.D(x)).D(x), k(u, x).Mul(u.D(x)).D(x), k(u.Scale(2), u.Mul(x)).D(x, x), k(c, x).Mul(u.D(x, x)).Add(u.D(x)), k(c, expr.Const(0.3)),
		x.IfPositive(k(u, c), u).D(x),
	} {
		batch.Terms = append(batch.Terms, plan.Term{Residual: residual, Weight: 1})
	}
	unknowns := []plan.Unknown{{Symbol: c, Value: torch.Scalar(o, 0.7).RequireGrad()}}
	model := plan.NewModel([]plan.Network{{Module: mlp, Inputs: []expr.Expr{x}, Fields: []expr.Expr{u}}}, unknowns, o)
	weights := model.Weights.Values()
	for i := range weights[1:] {
		weights[i] = 0.7 * math.Sin(float64(i*i+1))
	}
	model.Weights.Copy(model.Vector(weights))
	return &plan.Plan{Model: model, Batches: []plan.Batch{batch}, Threads: 1, Wants: plan.Jacobians, Loss: loss.Mean, Rule: optim.Rules()[0]}
}

func observe(t *testing.T, k formula, slow bool) (enginetest.Outcome, string) {
	p, o := calling(t, k), NewOpener(false, slow)
	engine, err := o.Open(t.Context(), p)
	enginetest.Must(t, err)
	_, notes := o.State()
	return enginetest.Observe(t, p, engine), strings.Join(notes, "")
}

// A cubic table of a cubic is that cubic, so the formula itself gives the results to expect.
func TestBothEnginesDifferentiateThroughATable(t *testing.T) {
	cubic := func(a, b expr.Expr) expr.Expr { return a.Mul(a).Mul(a.Sub(b)).Add(b.Mul(b).Mul(b).Mul(a)).Shift(1) }
	enginetest.Scope(t, func() {
		want, _ := observe(t, cubic, true)
		for _, slow := range []bool{false, true} {
			got, note := observe(t, tabulate(t, table.Cubic, 4, 8, cubic), slow)
			if enginetest.Agree(t, torch.Float64, got, want); note != "" {
				t.Error(note)
			}
		}
	})
}

// The arguments here also run past the tables' ends.
func TestKernelsPickTheRightPieceOfATable(t *testing.T) {
	wavy := func(a, b expr.Expr) expr.Expr { return a.Scale(3).Add(b).Sin() }
	enginetest.Scope(t, func() {
		for _, how := range []table.Interpolation{table.Cubic, table.Nearest} {
			k := tabulate(t, how, 5, 1, wavy)
			want, _ := observe(t, k, true)
			got, note := observe(t, k, false)
			if enginetest.Agree(t, torch.Float64, got, want); note != "" {
				t.Error(note)
			}
		}
	})
}

func TestALargeTableOfAFieldFallsBackToAutograd(t *testing.T) {
	enginetest.Scope(t, func() {
		k := tabulate(t, table.Cubic, 40, 3, func(a, b expr.Expr) expr.Expr { return a.Add(b).Sin() })
		if _, note := observe(t, k, false); !strings.Contains(note, "large or scattered table") {
			t.Errorf("the note is %q", note)
		}
		p := calling(t, k)
		want, err := autograd.New(p).Residuals(p.Model.Weights)
		enginetest.Must(t, err)
		got, err := kernel.Interpret(p.Model, p.Model.Weights.Values(), p.Batches...)
		enginetest.Must(t, err)
		for i := range want {
			enginetest.Near(t, "the interpreter's residual", got[i], want[i], 1e-10)
		}
	})
}
