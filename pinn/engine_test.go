package pinn

import (
	"math"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

// skewed is an engine whose gradient and residuals are off by a factor.
type skewed struct {
	plan.Engine
	factor float64
}

func (s skewed) Gradient() ([]float64, torch.Tensor, error) {
	losses, gradient, err := s.Engine.Gradient()
	return losses, gradient.Scale(s.factor), err
}

func (s skewed) Residuals() ([][]float64, error) {
	residuals, err := s.Engine.Residuals()
	residuals[0][0] *= s.factor
	return residuals, err
}

func TestAGPUKernelMustAgreeWithAutograd(t *testing.T) {
	p := New()
	x := p.Space("x", 0, 1)
	p.Equate("slope", p.Field("u").D(x), x.Cos())
	for factor, want := range map[float64]Engine{1: Fused, 1.01: Autograd, math.NaN(): Autograd} {
		for _, training := range []bool{true, false} {
			enginetest.Scope(t, func() {
				made, err := p.plan(Settings{Hidden: []int{4}, Grid: []int{9}, Device: CPU}.withDefaults())
				enginetest.Must(t, err)
				if !training {
					made.Optimizer = nil
				}
				s := Solution{Device: CUDA}
				engine, err := s.open(made, func(p *plan.Plan) (plan.Engine, error) {
					engine, err := openFused(p)
					return skewed{engine, factor}, err
				})
				_, trusted := engine.(skewed)
				if err != nil || s.Engine != want || trusted != (want == Fused) || trusted != (len(s.Notes) == 0) {
					t.Errorf("off by a factor of %v: got %T, %+v, %v", factor, engine, s, err)
				}
			})
		}
	}
}
