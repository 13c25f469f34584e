package fused_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// small returns a plan to train a small network u of x on one residual.
func small(t *testing.T, dtype torch.DType, xs []float64, residual expr.Expr) *plan.Plan {
	options := torch.Options{DType: dtype}
	mlp, err := models.NewMLP(models.Config{Inputs: 1, Outputs: 1, Hidden: []int{5, 3}, Activation: models.Tanh, Options: options})
	enginetest.Must(t, err)
	model := plan.NewModel([]plan.Network{{Module: mlp, Inputs: []expr.Expr{x}, Fields: []expr.Expr{u}}}, nil, options)
	return &plan.Plan{
		Model: model, Threads: 3, Wants: plan.Gradients,
		Batches: []plan.Batch{{Points: expr.Points{x: xs}, Terms: []plan.Term{{Name: "term", Residual: residual, Weight: 1}}}},
	}
}

func gradient(t *testing.T, p *plan.Plan, e plan.Engine) (losses, gradient []float64) {
	losses, g, err := e.Gradient(p.Model.Weights)
	enginetest.Must(t, err)
	return losses, g.Values()
}

func lowered(t *testing.T, p *plan.Plan) *cpu.Backend {
	k, err := kernel.Lower(p)
	enginetest.Must(t, err)
	return cpu.New(k, cpu.Host(), p.Threads)
}

func TestEqualErrorsHaveNoStdGradient(t *testing.T) {
	for _, precision := range precisions {
		for _, n := range []int{1, 1001} {
			enginetest.Scope(t, func() {
				p := small(t, precision.dtype, slices.Repeat([]float64{0.3}, n), u.D(x).Shift(0.7))
				p.Loss, _ = loss.MeanStd(0)
				if losses, g := gradient(t, p, on(t, cpu.Host(), p)); losses[0] != 0 || floats.Norm(g, 1) != 0 {
					t.Errorf("%d points in %v: std %v, gradient %v", n, precision.dtype, losses, g)
				}
			})
		}
	}
}

func TestPaddingIsNotEvaluatedOffThePoints(t *testing.T) {
	enginetest.Scope(t, func() {
		p := small(t, torch.Float64, []float64{1, 2, 3}, u.Div(x).Add(u.Mul(u).Add(x).Log()))
		_, want := gradient(t, p, autograd.New(p))
		_, got := gradient(t, p, on(t, cpu.Host(), p))
		enginetest.Near(t, "the gradient", got, want, 1e-13)
	})
}

func TestManyPointsCostNoAccuracyAndNoScratch(t *testing.T) {
	enginetest.Scope(t, func() {
		// Copies of one point have that point's gradient, and their rounding errors all lean one way.
		one, many := small(t, torch.Float64, []float64{0.3}, u.D(x, x).Add(u)), small(t, torch.Float32, slices.Repeat([]float64{0.3}, 3_000_000), u.D(x, x).Add(u))
		_, want := gradient(t, one, autograd.New(one))
		_, got := gradient(t, many, on(t, cpu.Host(), many))
		enginetest.Near(t, "the gradient", got, want, 1e-5)

		fewer := small(t, torch.Float32, make([]float64, 10_000), u.D(x, x).Add(u))
		if a, b := lowered(t, fewer).Scratch(kernel.TaskTrain), lowered(t, many).Scratch(kernel.TaskTrain); a != b {
			t.Errorf("scratch grew from %d to %d bytes", a, b)
		}
	})
}

func TestKernelLeavesDenormalsAsTheyWere(t *testing.T) {
	enginetest.Scope(t, func() { // which also keeps the goroutine on the kernel's thread
		p := small(t, torch.Float32, []float64{1}, u)
		gradient(t, p, on(t, cpu.Host(), p))
		if tiny := math.Ldexp(1, -1022); tiny/float64(len(precisions)) == 0 {
			t.Error("denormals are still flushed")
		}
	})
}

func TestNoNameReachesTheSource(t *testing.T) {
	enginetest.Scope(t, func() {
		v := expr.Var(`*/ system("unwelcome"); /* #0`)
		p := small(t, torch.Float32, []float64{1}, u.Mul(v))
		p.Batches[0].Points[v], p.Batches[0].Terms[0].Name = []float64{2}, "unwelcome"
		if b := lowered(t, p); strings.Contains(b.Source(kernel.TaskTrain)+b.Source(kernel.TaskResiduals)+b.Source(kernel.TaskRows), "unwelcome") {
			t.Error("a name is in the generated source")
		}
	})
}

// Some tiles keep their values between the std term's two passes, and the rest go forward again.
func TestStdGradientIsTheSameWhateverTheCacheHolds(t *testing.T) {
	enginetest.Scope(t, func() {
		p := small(t, torch.Float64, floats.Span(make([]float64, 3000), -1, 1), u.D(x, x).Add(u))
		p.Loss, _ = loss.MeanStd(0.5)
		_, want := gradient(t, p, autograd.New(p))
		target := cpu.Host()
		for _, target.SharedCache = range []int{0, 1 << 20, 1 << 30} {
			_, got := gradient(t, p, on(t, target, p))
			enginetest.Near(t, "the gradient", got, want, 1e-12)
		}
	})
}

func TestOtherConstantsGiveTheSameSource(t *testing.T) {
	enginetest.Scope(t, func() {
		var sources []string
		for _, c := range [][]float64{{0.4, 2.5, 7.1, 3}, {0.5, 0.01, 1e9, 5}, {1234.5, 0.3, 0.2, 2}, {0.41, 2.5, 7.2, 3}} {
			reaction := u.Scale(c[1]).Sin().Add(u.Mul(u.D(x)).Scale(c[2])).Mul(x.Scale(c[3]).Cos())
			b := lowered(t, small(t, torch.Float64, []float64{1, 2}, u.D(x, x).Scale(c[0]).Sub(reaction).Shift(c[1]+1)))
			sources = append(sources, b.Source(kernel.TaskTrain)+b.Source(kernel.TaskResiduals)+b.Source(kernel.TaskRows))
		}
		if n := len(slices.Compact(sources)); n != 1 {
			t.Errorf("%d sources", n)
		}
	})
}
