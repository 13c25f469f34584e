// Package optim holds first-order optimizers, with PyTorch's arithmetic and defaults.
package optim

import (
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/torch"
)

// Rule is an update rule that treats each weight apart. The zero value is no rule.
type Rule struct {
	name    string
	moments int
	// schedule returns the numbers that depend on the learning rate and the step, counted from 1.
	// They are not constants of the update, so one kernel serves every rate and step.
	schedule  func(rate float64, step int) []float64
	onTensors update[torch.Tensor]
	onExprs   update[expr.Expr]
}

// An update returns the change to take off a weight, and that weight's new moments.
type update[T any] func(gradient T, moments, scheduled []T) (T, []T)

var (
	// Adam is torch.optim.Adam: betas 0.9 and 0.999, eps 1e-8.
	Adam = Rule{"adam", 2, adamSchedule, adam[torch.Tensor], adam[expr.Expr]}
	// RMSprop is torch.optim.RMSprop: decay 0.99, and eps 1e-8 outside the root.
	RMSprop = Rule{"rmsprop", 1, constantRate, rmsprop[torch.Tensor], rmsprop[expr.Expr]}
)

// Rules returns every rule.
func Rules() []Rule { return []Rule{Adam, RMSprop} }

const (
	beta1, beta2 = 0.9, 0.999
	decay        = 0.99
	epsilon      = 1e-8
)

func adamSchedule(rate float64, step int) []float64 {
	t := float64(step)
	return []float64{rate / (1 - math.Pow(beta1, t)), math.Sqrt(1 - math.Pow(beta2, t))}
}

func adam[T expr.Value[T]](g T, moments, scheduled []T) (T, []T) {
	m := moments[0].Add(g.Sub(moments[0]).Scale(1 - beta1))
	v := meanSquare(moments[1], g, beta2)
	return m.Mul(scheduled[0]).Div(v.Sqrt().Div(scheduled[1]).Shift(epsilon)), []T{m, v}
}

func constantRate(rate float64, _ int) []float64 { return []float64{rate} }

func rmsprop[T expr.Value[T]](g T, moments, scheduled []T) (T, []T) {
	v := meanSquare(moments[0], g, decay)
	return g.Mul(scheduled[0]).Div(v.Sqrt().Shift(epsilon)), []T{v}
}

func meanSquare[T expr.Value[T]](old, g T, keep float64) T {
	return old.Scale(keep).Add(g.Scale(1 - keep).Mul(g))
}

func (r Rule) String() string { return r.name }

// IsZero reports whether r is the zero value.
func (r Rule) IsZero() bool { return r.schedule == nil }
