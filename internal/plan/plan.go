// Package plan says what an engine is given, and what it must do with it.
package plan

import (
	"fmt"
	"math"
	"slices"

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
	Points Points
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

// Points holds each variable's value at each point.
type Points map[expr.Expr][]float64

// Len returns the number of points.
func (p Points) Len() int {
	for _, column := range p {
		return len(column)
	}
	return 0
}

// Pick returns the points at some indices.
func (p Points) Pick(indices []int) Points {
	picked := Points{}
	for v, column := range p {
		values := make([]float64, len(indices))
		for i, index := range indices {
			values[i] = column[index]
		}
		picked[v] = values
	}
	return picked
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
	// that are not [Finite] it stops without taking that step, and returns them.
	Train(n int) (losses []float64, err error)
	// Close frees the engine's memory.
	Close()
}

// Span is a run of a batch's points. Start is a multiple of SpanAlignment.
type Span struct{ Start, Count int }

// SpanAlignment is a whole number of tiles on every back end.
const SpanAlignment = 256

// Finite reports whether no value is NaN or infinite.
func Finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}

// MaxOrder is the highest order of a derivative.
const MaxOrder = expr.MaxOrder

// Check returns the reason that no engine can evaluate the plan, or nil.
func (p *Plan) Check() error {
	for _, b := range p.Batches {
		if err := b.Points.check(); err != nil {
			return fmt.Errorf("%s: %w", b.Terms[0].Name, err)
		}
		for _, t := range b.Terms {
			if err := p.Model.check(t.Residual, b.Points); err != nil {
				return fmt.Errorf("%s: %w", t.Name, err)
			}
		}
	}
	return nil
}

func (p Points) check() error {
	if p.Len() == 0 {
		return fmt.Errorf("there are no points")
	}
	n := p.Len()
	for v, column := range p {
		switch {
		case v.Op() != expr.OpVar:
			return fmt.Errorf("the points give values of %v, which is not a variable", v)
		case len(column) != n:
			return fmt.Errorf("the points' columns differ in length: %d and %d", min(n, len(column)), max(n, len(column)))
		case !Finite(column...):
			return fmt.Errorf("the points have a value of %v that is not finite", v)
		}
	}
	return nil
}

func (m *Model) check(residual expr.Expr, points Points) error {
	for _, e := range expr.Sort(residual) {
		if err := m.checkSymbol(e, points); err != nil {
			return err
		}
	}
	if order := Order(residual); order > MaxOrder {
		return fmt.Errorf("a derivative of order %d; the highest is %d", order, MaxOrder)
	}
	return nil
}

// Order returns the highest of any derivative in some expressions.
func Order(formulas ...expr.Expr) (highest int) {
	order := expr.Memo(func(e expr.Expr, order func(expr.Expr) int) (highest int) {
		for _, a := range e.Args() {
			highest = max(highest, order(a))
		}
		if e.Op() == expr.OpD {
			highest++
		}
		return highest
	})
	for _, e := range formulas {
		highest = max(highest, order(e))
	}
	return highest
}

func (m *Model) checkSymbol(e expr.Expr, points Points) error {
	switch e.Op() {
	case expr.OpVar:
		_, unknown := m.Unknown(e)
		if given := points[e] != nil; given && unknown {
			return fmt.Errorf("the points give values of %v, which is an unknown", e)
		} else if !given && !unknown {
			return fmt.Errorf("the points have no values of %v", e)
		}
	case expr.OpD:
		if by := e.Args()[1]; points[by] == nil {
			return fmt.Errorf("a derivative by %v, which is not a variable of the points", by)
		}
	case expr.OpField:
		network, _ := m.Output(e)
		if network < 0 {
			return fmt.Errorf("%v is not a field of this problem", e)
		}
		for _, input := range m.Networks[network].Inputs {
			if err := m.check(input, points); err != nil {
				return err
			}
		}
	default:
	}
	return nil
}
