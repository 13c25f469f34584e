// Package plan says what an engine is given, and what it must do with it.
package plan

import (
	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// Plan is a model and the terms to evaluate on it. An engine never changes it, and reads it only as it opens.
type Plan struct {
	Model   *Model
	Batches []Batch
	Loss    loss.Loss
	Threads int
	Wants   Wants
	Rule    optim.Rule // of the optimizer that [Engine.Train] will get, if it is called
}

// Wants is what will be asked of an engine, so that it can compile that at once.
type Wants int

// Each takes in those before it.
const (
	Residuals Wants = iota
	Gradients
	Jacobians
)

// Batch is the terms that share a set of points, and so one pass through each network.
type Batch struct {
	Points expr.Points
	Terms  []Term
	// Typical, if it is set, is the number of points to tune the kernel for. Plans that differ only in
	// their points then share their kernels.
	Typical int
}

// NewBatch returns some residuals on some points.
func NewBatch(points expr.Points, residuals []form.Residual) Batch {
	b := Batch{Points: points}
	for _, r := range residuals {
		b.Terms = append(b.Terms, Term{r.Name, r.Lowered, r.Weight})
	}
	return b
}

// Formulas returns a batch whose residuals are some formulas to evaluate.
func Formulas(points expr.Points, formulas []expr.Expr) Batch {
	b := Batch{Points: points}
	for _, e := range formulas {
		b.Terms = append(b.Terms, Term{Residual: e})
	}
	return b
}

// Term is a residual that should be zero. The total loss is the sum of each Weight times the loss
// of its Residual.
type Term struct {
	Name     string
	Residual expr.Expr
	Weight   float64
}

// Terms returns the terms of every batch in turn. Engines report in this order.
func (p *Plan) Terms() (terms []Term) {
	for _, b := range p.Batches {
		terms = append(terms, b.Terms...)
	}
	return terms
}

// TermWeights returns the weight of each of the [Plan.Terms].
func (p *Plan) TermWeights() (weights []float64) {
	for _, t := range p.Terms() {
		weights = append(weights, t.Weight)
	}
	return weights
}

// Residuals returns the expression of each term.
func (b Batch) Residuals() (residuals []expr.Expr) {
	for _, t := range b.Terms {
		residuals = append(residuals, t.Residual)
	}
	return residuals
}

// Engine evaluates and trains a plan. Weights are a vector like [Model.Weights], which the engine may overwrite
// with them. Call its methods inside a [torch.Scope].
type Engine interface {
	// SetPoints replaces a batch's points with as many others.
	SetPoints(batch int, points expr.Points) error
	// SetTermWeights replaces the weight of every term.
	SetTermWeights(weights []float64)
	// Residuals returns each term's residual at each of its points.
	Residuals(weights torch.Tensor) ([][]float64, error)
	// Gradient returns each term's loss, unweighted, and the total loss's gradient by the weights.
	Gradient(weights torch.Tensor) (losses []float64, gradient torch.Tensor, err error)
	// Pullback returns the gradient of the sum of each residual times its seed. The seeds are in the
	// order of Residuals.
	Pullback(weights torch.Tensor, seeds []float64) (torch.Tensor, error)
	// Jacobian returns the gradients of some residuals, each times its term's scale, as the columns of a
	// matrix. It has a span for each batch, and its order is that of Residuals. It lasts until the next call.
	Jacobian(weights torch.Tensor, spans []Span, scales []float64) (torch.Tensor, error)
	// Train has an optimizer take n steps, n > 0, and returns the losses from before the last of them. At losses
	// that are not finite it stops without taking that step, and returns them.
	Train(optimizer *optim.Optimizer, n int) (losses []float64, err error)
	// Close frees the engine's memory.
	Close()
}

// Span is a run of a batch's points. Start is a multiple of SpanAlignment.
type Span struct{ Start, Count int }

// SpanAlignment is a whole number of tiles on every back end.
const SpanAlignment = 256
