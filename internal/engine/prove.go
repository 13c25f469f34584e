package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

var errDisagrees = errors.New("the GPU's kernel disagrees with autograd")

// proven holds the identities of the kernels that have agreed with autograd.
var proven sync.Map

// prove compares a kernel with autograd, once, since the CUDA back end has been tested by emulation only. It
// closes an engine that fails.
func (o *Opener) prove(ctx context.Context, p *plan.Plan, engine compiled) error {
	if _, known := proven.Load(engine.Identity()); known {
		return nil
	}
	err := torch.Scope(func() {
		sample := perturbed(p)
		got, want := results(sample, torch.Must(o.compile(ctx, sample))), results(sample, autograd.New(sample))
		tolerance := map[torch.DType]float64{torch.Float32: 1e-3, torch.Float64: 1e-8}[p.Model.Weights.Options().DType]
		for i := range want {
			// A residual that is not finite is the problem's fault, and training will name it.
			size, distance := floats.Norm(want[i], 2), floats.Distance(got[i], want[i], 2)
			if finite.All(size) && (distance > tolerance*size || math.IsNaN(distance)) {
				torch.Check(fmt.Errorf("%w, by %.1e of the result", errDisagrees, distance/size))
			}
		}
	})
	if err != nil {
		engine.Close()
		return err
	}
	proven.Store(engine.Identity(), true)
	return nil
}

// perturbed returns a plan with fewer points and other weights. Near a solution the residuals are differences of
// nearly equal parts, and so are mostly rounding.
func perturbed(p *plan.Plan) *plan.Plan {
	// A GPU's kernel is the same for any number of points. These give each block several tiles, and
	// still leave room for autograd's graph.
	const points = 1 << 15
	sample, weights := *p, p.Model.Weights.Values()
	sample.Model, sample.Batches = p.Model.Clone(), slices.Clone(p.Batches)
	for i, w := range weights {
		weights[i] = cmp.Or(w, 0.01) * (1 + 0.3*math.Sin(float64(i+1)))
	}
	sample.Model.Weights.Copy(p.Model.Vector(weights))
	for i, b := range p.Batches {
		sample.Batches[i].Points = expr.Points{}
		for v, values := range b.Points {
			sample.Batches[i].Points[v] = values[:min(len(values), points)]
		}
	}
	return &sample
}

// results returns what a plan wants of an engine, and closes that.
func results(p *plan.Plan, e plan.Engine) [][]float64 {
	defer e.Close()
	if p.Wants == plan.Residuals {
		return [][]float64{slices.Concat(torch.Must(e.Residuals(p.Model.Weights))...)}
	}
	losses, gradient, err := e.Gradient(p.Model.Weights)
	torch.Check(err)
	all := [][]float64{losses, gradient.Values()}
	if p.Wants == plan.Jacobians {
		spans := slices.Repeat([]plan.Span{{Count: 1}}, len(p.Batches))
		all = append(all, torch.Must(e.Jacobian(p.Model.Weights, spans, slices.Repeat([]float64{1}, len(losses)))).Values())
	}
	return all
}
