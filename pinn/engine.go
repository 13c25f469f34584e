package pinn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/fused"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// kernelEngine is an engine that can tell which kernel it runs.
type kernelEngine interface {
	plan.Engine
	Identity() [sha256.Size]byte
}

type opener func(context.Context, *plan.Plan) (kernelEngine, error)

func openFused(ctx context.Context, p *plan.Plan) (kernelEngine, error) { return fused.New(ctx, p) }

var errDisagrees = errors.New("the GPU's kernel disagrees with autograd")

// proven holds the identities of the GPU kernels that have agreed with autograd.
var proven sync.Map

// open returns the engine for a plan, and records in s which it is. Call it inside a scope.
func (s *Solution) open(ctx context.Context, p *plan.Plan, open opener) (plan.Engine, error) {
	if s.Engine == Autograd {
		return autograd.New(p), nil
	}
	engine, err := open(ctx, p)
	// The CUDA back end has been tested by emulation only, so each of its kernels must prove itself.
	if err == nil && s.Device == CUDA {
		if _, known := proven.Load(engine.Identity()); !known {
			err = torch.Try(func() error { return verify(ctx, p, open) })
		}
		if err == nil {
			proven.Store(engine.Identity(), true)
		} else {
			engine.Close()
		}
	}
	if errors.Is(err, kernel.ErrOpaque) || errors.Is(err, kernel.ErrNoCompiler) || errors.Is(err, errDisagrees) {
		s.Engine, s.Notes = Autograd, append(s.Notes, fmt.Sprintf("the slower autograd engine ran, because %v", err))
		return autograd.New(p), nil
	}
	return engine, err
}

// verify compares an engine with autograd, by the losses and the gradient, or by the residuals if the plan does
// not train. It moves the weights first: near a solution the residuals are differences of nearly equal parts,
// and are mostly rounding.
func verify(ctx context.Context, p *plan.Plan, open opener) error {
	// A GPU's kernel is the same for any number of points. These give each block several tiles, and
	// still leave room for autograd's graph.
	const points = 1 << 15
	sample := *p
	sample.Model, sample.Batches = p.Model.Clone(), nil
	weights := sample.Model.Weights.Values()
	for i, w := range weights {
		weights[i] = cmp.Or(w, 0.01) * (1 + 0.3*math.Sin(float64(i+1)))
	}
	sample.Model.Weights.Copy(torch.FromSlice(p.Model.Weights.Options(), weights))
	if p.Optimizer != nil {
		sample.Optimizer = optim.New(p.Optimizer.Rule, 1, sample.Model.Weights)
		defer sample.Optimizer.Moments.Free()
	}
	for _, b := range p.Batches {
		first := expr.Points{}
		for v, values := range b.Points {
			first[v] = values[:min(len(values), points)]
		}
		sample.Batches = append(sample.Batches, plan.Batch{Points: first, Terms: b.Terms, Typical: b.Typical})
	}
	engine, err := open(ctx, &sample)
	if err != nil {
		return err
	}
	got, err := firstResults(&sample, engine)
	if err != nil {
		return err
	}
	want, err := firstResults(&sample, autograd.New(&sample))
	if err != nil {
		return err
	}
	tolerance := map[torch.DType]float64{torch.Float32: 1e-3, torch.Float64: 1e-8}[p.Model.Weights.Options().DType]
	for i := range want {
		size := floats.Norm(want[i], 2)
		// A residual that is not finite is the problem's fault, and training will name it.
		if distance := floats.Distance(got[i], want[i], 2); finite.All(size) && (distance > tolerance*size || math.IsNaN(distance)) {
			return fmt.Errorf("%w, by %.1e of the result", errDisagrees, distance/size)
		}
	}
	return nil
}

// firstResults returns what verify compares, and closes the engine.
func firstResults(p *plan.Plan, e plan.Engine) ([][]float64, error) {
	defer e.Close()
	if p.Optimizer == nil {
		residuals, err := e.Residuals()
		return [][]float64{slices.Concat(residuals...)}, err
	}
	losses, gradient, err := e.Gradient()
	if err != nil {
		return nil, err
	}
	results := [][]float64{losses, gradient.Values()}
	if p.Squares {
		spans := slices.Repeat([]plan.Span{{Count: 1}}, len(p.Batches))
		rows, err := e.Jacobian(spans, slices.Repeat([]float64{1}, len(losses)))
		if err != nil {
			return nil, err
		}
		results = append(results, rows.Values())
	}
	return results, nil
}
