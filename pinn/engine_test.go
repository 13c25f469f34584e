package pinn

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// skewed is an engine whose gradient and residuals are off by a factor.
type skewed struct {
	kernelEngine
	factor float64
}

func (s skewed) Identity() [sha256.Size]byte {
	return sha256.Sum256(fmt.Append(nil, s.kernelEngine.Identity(), s.factor))
}

func (s skewed) Gradient() ([]float64, torch.Tensor, error) {
	losses, gradient, err := s.kernelEngine.Gradient()
	return losses, gradient.Scale(s.factor), err
}

func (s skewed) Residuals() ([][]float64, error) {
	residuals, err := s.kernelEngine.Residuals()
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
				system, err := p.lower()
				enginetest.Must(t, err)
				made, err := p.plan(system, Settings{Hidden: []int{4}, Grid: []int{9}, Device: CPU}.withDefaults())
				enginetest.Must(t, err)
				if !training {
					made.Optimizer = nil
				}
				s := Solution{Device: CUDA}
				engine, err := s.open(t.Context(), made, func(ctx context.Context, p *plan.Plan) (kernelEngine, error) {
					engine, err := openFused(ctx, p)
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

// At a solution the residuals are rounding, on which no two engines agree.
func TestACorrectKernelPassesAtASolutionAndIsCheckedOnce(t *testing.T) {
	p := New()
	x, u := p.Space("x", 0, 1), p.Field("u")
	p.Equate("slope", u.D(x), x.Cos())
	p.Equate("start", u, x).Where(At(x, 0))
	solution, err := Train(t.Context(), p, Settings{Recipe: Best, Steps: 300, Hidden: []int{8, 8}, Device: CPU})
	if err != nil || solution.Terms[0].Loss > 1e-16 {
		t.Fatalf("got %+v, %v", solution, err)
	}
	enginetest.Scope(t, func() {
		model, opened := solution.models()[0].model, 0
		before := model.Weights.Values()
		made := &plan.Plan{Model: model, Threads: 1, Optimizer: optim.New(optim.Adam, 1, model.Weights), Squares: true, Batches: []plan.Batch{
			{Points: Line(x, 0, 1, 50), Terms: []plan.Term{{Residual: u.D(x).Sub(x.Cos()), Weight: 1}}},
		}}
		for range 3 {
			s := Solution{Device: CUDA}
			_, err := s.open(t.Context(), made, func(ctx context.Context, p *plan.Plan) (kernelEngine, error) { opened++; return openFused(ctx, p) })
			if err != nil || s.Notes != nil {
				t.Errorf("got %q, %v", s.Notes, err)
			}
		}
		if opened != 4 || !slices.Equal(before, model.Weights.Values()) {
			t.Errorf("%d engines for three plans and one check, or the weights have moved", opened)
		}
	})
}
