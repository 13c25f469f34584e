package pinn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/fused"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

type opener func(*plan.Plan) (plan.Engine, error)

func openFused(p *plan.Plan) (plan.Engine, error) { return fused.New(context.Background(), p) }

var errDisagrees = errors.New("the GPU's kernel disagrees with autograd")

// open returns the engine for a plan, and records in s which it is. Call it inside a scope.
func (s *Solution) open(p *plan.Plan, open opener) (engine plan.Engine, err error) {
	if s.Engine == Autograd {
		return autograd.New(p), nil
	}
	// The CUDA back end has been tested by emulation only, so each of its kernels must prove itself.
	if s.Device == CUDA {
		err = verify(p, open)
	}
	if err == nil {
		engine, err = open(p)
	}
	if errors.Is(err, kernel.ErrOpaque) || errors.Is(err, kernel.ErrNoCompiler) || errors.Is(err, errDisagrees) {
		s.Engine, s.Notes = Autograd, append(s.Notes, fmt.Sprintf("the slower autograd engine ran, because %v", err))
		return autograd.New(p), nil
	}
	return engine, err
}

// verify compares an engine with autograd, at the present weights: by the losses and the gradient,
// or by the residuals if the plan does not train.
func verify(p *plan.Plan, open opener) error {
	// A GPU's kernel is the same for any number of points. These give each block several tiles, and
	// still leave room for autograd's graph.
	const points = 1 << 15
	sample := *p
	sample.Batches = nil
	for _, b := range p.Batches {
		first := plan.Points{}
		for v, values := range b.Points {
			first[v] = values[:min(len(values), points)]
		}
		sample.Batches = append(sample.Batches, plan.Batch{Points: first, Terms: b.Terms, Typical: b.Typical})
	}
	engine, err := open(&sample)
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
		if distance := floats.Distance(got[i], want[i], 2); plan.Finite(size) && (distance > tolerance*size || math.IsNaN(distance)) {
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
