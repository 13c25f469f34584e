package models

import (
	"math"

	"github.com/gopinn/gopinn/expr"
)

// The activations of the REAct paper.
var (
	ReLU     = Define("relu", relu, relu)
	Sigmoid  = Define("sigmoid", sigmoid, sigmoid)
	Tanh     = Define("tanh", tanh, tanh)
	Sin      = Define("sin", sin, sin)
	Softplus = Define("softplus", softplus, softplus)

	// STan is (1 + beta z) tanh z. Beta starts at 1.
	STan = Define("stan", stan, stan, 1)

	// ABU blends ReLU, sigmoid, tanh, softplus and sin by the softmax of five weights for each
	// layer. They start equal.
	ABU = Define("abu", abu, abu, 0, 0, 0, 0, 0).Shared(PerLayer)

	// REAct is (1 - exp(a z + b)) / (1 + exp(c z + d)). It starts as tanh.
	REAct = Define("react", react, react, -2, 0, -2, 0)
)

// Activations returns the built-in activations, in the order of the paper's tables.
func Activations() []Activation {
	return []Activation{ReLU, Sigmoid, Tanh, Sin, Softplus, STan, ABU, REAct}
}

func relu[T expr.Value[T]](z T, _ []T) T     { return z.Relu() }
func sigmoid[T expr.Value[T]](z T, _ []T) T  { return z.Sigmoid() }
func tanh[T expr.Value[T]](z T, _ []T) T     { return z.Tanh() }
func sin[T expr.Value[T]](z T, _ []T) T      { return z.Sin() }
func softplus[T expr.Value[T]](z T, _ []T) T { return z.Softplus() }

func stan[T expr.Value[T]](z T, shape []T) T {
	return z.Mul(shape[0]).Shift(1).Mul(z.Tanh())
}

func abu[T expr.Value[T]](z T, shape []T) T {
	// The softmax is the same whatever is taken off every weight; the largest keeps it in range.
	largest := shape[0]
	for _, w := range shape[1:] {
		largest = w.Sub(largest).IfPositive(w, largest)
	}
	shares := make([]T, len(shape))
	for i, w := range shape {
		shares[i] = w.Sub(largest).Exp()
	}
	total := shares[0]
	for _, share := range shares[1:] {
		total = total.Add(share)
	}
	blend := z.Relu().Mul(shares[0].Div(total))
	for i, f := range []T{z.Sigmoid(), z.Tanh(), z.Softplus(), z.Sin()} {
		blend = blend.Add(f.Mul(shares[i+1].Div(total)))
	}
	return blend
}

// react divides the top and the bottom of the fraction by exp(max(w, 0)), where w = c z + d. The
// bottom then lies between 1 and 2, and half the top is no larger than the result. So nothing
// overflows while the result and its derivatives are in range.
func react[T expr.Value[T]](z T, shape []T) T {
	a, b, c, d := shape[0], shape[1], shape[2], shape[3]
	w := z.Mul(c).Add(d)
	positive := w.Step()
	decay := w.Mul(positive.Scale(-2).Shift(1)).Exp()
	half := positive.Scale(0.5)
	halfOne := half.Mul(decay).Add(half.Neg().Shift(0.5))
	halfGrowth := z.Mul(a.Sub(positive.Mul(c))).Add(b.Shift(-math.Ln2).Sub(positive.Mul(d))).Exp()
	return halfOne.Sub(halfGrowth).Div(decay.Shift(1)).Scale(2)
}
