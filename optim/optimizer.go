package optim

import (
	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/torch"
)

// Optimizer applies a [Rule] to a vector of weights, in place. Its state is open because the fused
// engine takes steps too, from the same rule, inside its kernel.
type Optimizer struct {
	Rule    Rule
	Rate    float64
	Weights torch.Tensor
	Moments torch.Tensor // a row like Weights for each running average
	Steps   int          // taken so far
}

// New returns an optimizer that has taken no step.
func New(rule Rule, rate float64, weights torch.Tensor) *Optimizer {
	moments := torch.Zeros(weights.Options(), rule.moments, weights.Numel()).Keep()
	return &Optimizer{Rule: rule, Rate: rate, Weights: weights, Moments: moments}
}

// Step moves the weights against their gradient. Call it inside a [torch.Scope].
func (o *Optimizer) Step(gradient torch.Tensor) {
	var moments, scheduled []torch.Tensor
	for i := range o.Rule.moments {
		moments = append(moments, o.Moments.Select(0, i))
	}
	for _, x := range o.Schedule(o.Steps + 1) {
		scheduled = append(scheduled, torch.Scalar(torch.Options{DType: torch.Float64}, x))
	}
	change, updated := o.Rule.onTensors(gradient, moments, scheduled)
	for i, m := range moments {
		m.Copy(updated[i])
	}
	o.Weights.Copy(o.Weights.Sub(change))
	o.Steps++
}

// Schedule returns the numbers that the rule needs at a step, counted from 1.
func (o *Optimizer) Schedule(step int) []float64 { return o.Rule.schedule(o.Rate, step) }

// Trace returns one weight's next value and moments as expressions. The functions name its i-th
// moment and the i-th number of [Optimizer.Schedule].
func (o *Optimizer) Trace(weight, gradient expr.Expr, moment, scheduled func(i int) expr.Expr) (expr.Expr, []expr.Expr) {
	list := func(n int, name func(int) expr.Expr) (all []expr.Expr) {
		for i := range n {
			all = append(all, name(i))
		}
		return all
	}
	change, moments := o.Rule.onExprs(gradient, list(o.Rule.moments, moment), list(len(o.Schedule(1)), scheduled))
	return weight.Sub(change), moments
}
