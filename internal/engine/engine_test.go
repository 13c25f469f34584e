package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

func TestMain(m *testing.M) { enginetest.Main(m, 1) }

// skewed is an engine whose gradient and residuals are off by a factor.
type skewed struct {
	compiled
	factor float64
}

func (s skewed) Identity() [sha256.Size]byte {
	return sha256.Sum256(fmt.Append(nil, s.compiled.Identity(), s.factor))
}

func (s skewed) Gradient(weights torch.Tensor) ([]float64, torch.Tensor, error) {
	losses, gradient, err := s.compiled.Gradient(weights)
	return losses, gradient.Scale(s.factor), err
}

func (s skewed) Residuals(weights torch.Tensor) ([][]float64, error) {
	residuals, err := s.compiled.Residuals(weights)
	residuals[0][0] *= s.factor
	return residuals, err
}

// solved returns a plan whose residuals are all rounding: it fits a network's slope to that same slope.
func solved(t *testing.T) *plan.Plan {
	x, u, target, o := expr.Var("x"), expr.Field("u"), expr.Var("target"), torch.Options{DType: torch.Float64}
	mlp, err := models.NewMLP(models.Config{Inputs: 1, Outputs: 1, Hidden: []int{4, 4}, Activation: models.REAct, Options: o})
	enginetest.Must(t, err)
	p := &plan.Plan{
		Model:   plan.NewModel([]plan.Network{{Module: mlp, Inputs: []expr.Expr{x}, Fields: []expr.Expr{u}}}, nil, o),
		Batches: []plan.Batch{{Points: expr.Points{x: {0.1, 0.3, 0.5, 0.7, 0.9}}, Terms: []plan.Term{{Residual: u.D(x), Weight: 1}}}}, Threads: 1,
	}
	slopes, err := autograd.New(p).Residuals(p.Model.Weights)
	enginetest.Must(t, err)
	p.Batches[0].Points[target], p.Batches[0].Terms[0].Residual = slopes[0], u.D(x).Sub(target)
	return p
}

func TestAGPUKernelMustAgreeWithAutogradOnce(t *testing.T) {
	for factor, trusted := range map[float64]bool{1: true, 1.01: false, math.NaN(): false} {
		for _, wants := range []plan.Wants{plan.Residuals, plan.Gradients, plan.Jacobians} {
			enginetest.Scope(t, func() {
				p, o, opened := solved(t), NewOpener(true, false), 0
				before, compile := p.Model.Weights.Values(), o.compile
				p.Wants, o.compile = wants, func(ctx context.Context, p *plan.Plan) (compiled, error) {
					opened++
					engine, err := compile(ctx, p)
					return skewed{engine, factor}, err
				}
				for range 3 {
					engine, err := o.Open(t.Context(), p)
					_, fused := engine.(skewed)
					if slow, notes := o.State(); err != nil || fused != trusted || slow == trusted || (notes == nil) != trusted {
						t.Fatalf("off by a factor of %v: got %T, %q, %v", factor, engine, notes, err)
					}
				}
				if trusted && opened != 4 || !slices.Equal(before, p.Model.Weights.Values()) {
					t.Errorf("%d engines for three plans and one check, or the weights have moved", opened)
				}
			})
		}
	}
}
