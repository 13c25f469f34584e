// Package plan says what an engine is given, and what it must do with it.
package plan

import (
	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// Plan is a model and the terms to evaluate on it.
type Plan struct {
	Model   *Model
	Batches []Batch
	Loss    loss.Loss
	// Optimizer holds the model's weights. Without one, an engine gives only residuals.
	Optimizer *optim.Optimizer
	Threads   int
	// Squares says that Jacobian rows and residuals will be asked for, so that they compile together.
	Squares bool
}

// Batch is the terms that share a set of points, and so one pass through each network.
type Batch struct {
	Points expr.Points
	Terms  []Term
	// Typical, if it is set, is the number of points to tune the kernel for. Plans that differ only in
	// their points then share their kernels.
	Typical int
	// Redraw, if it is set, changes the points before each step. Engines leave that to their caller.
	Redraw func(step int) error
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

// Residuals returns the expression of each term.
func (b Batch) Residuals() (residuals []expr.Expr) {
	for _, t := range b.Terms {
		residuals = append(residuals, t.Residual)
	}
	return residuals
}

// Engine evaluates and trains a plan. Its methods work on the model's weights as they are then.
// Call them inside a [torch.Scope].
type Engine interface {
	// Bind reads a batch's points and its terms' weights again. The number of points may not change.
	Bind(batch int) error
	// Residuals returns each term's residual at each of its points.
	Residuals() ([][]float64, error)
	// Gradient returns each term's loss, unweighted, and the total loss's gradient by the weights.
	Gradient() (losses []float64, gradient torch.Tensor, err error)
	// Pullback returns the gradient of the sum of each residual times its seed. The seeds are in the
	// order of Residuals.
	Pullback(seeds []float64) (torch.Tensor, error)
	// Jacobian returns the gradients of some residuals, each times its term's scale, as the columns of a
	// matrix. It has a span for each batch, and its order is that of Residuals. It lasts until the next call.
	Jacobian(spans []Span, scales []float64) (torch.Tensor, error)
	// Train takes n steps, n > 0, and returns the losses from before the last of them. At losses
	// that are not finite it stops without taking that step, and returns them.
	Train(n int) (losses []float64, err error)
	// Close frees the engine's memory.
	Close()
}

// Span is a run of a batch's points. Start is a multiple of SpanAlignment.
type Span struct{ Start, Count int }

// SpanAlignment is a whole number of tiles on every back end.
const SpanAlignment = 256
