// Package loss turns the residuals of one term into a number to minimise.
//
// A loss is a function of the mean and the variance of the squared residuals. That is all that the
// fused engine has to gather in a pass over the points, so it never stores the residuals.
package loss

import (
	"fmt"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/torch"
)

// Loss is alpha * mean + (1 - alpha) * std of the squared residuals. The zero value is [Mean].
type Loss struct {
	spread float64 // 1 - alpha
}

// Mean is the mean squared residual.
var Mean Loss

// MeanStd returns the loss that also punishes an uneven error. The standard deviation is the
// population's, and its gradient is 0 where all errors are equal. An alpha of 1 is [Mean].
func MeanStd(alpha float64) (Loss, error) {
	if alpha >= 0 && alpha <= 1 {
		return Loss{1 - alpha}, nil
	}
	return Loss{}, fmt.Errorf("alpha is a number from 0 to 1, not %v", alpha)
}

// Alpha returns the share of the mean.
func (l Loss) Alpha() float64 { return 1 - l.spread }

func combine[T expr.Value[T]](l Loss, mean, variance T) T {
	// The root is kept away from 0, where its slope is infinite.
	uneven := variance.Step()
	std := variance.Add(uneven.Neg().Shift(1)).Sqrt().Mul(uneven)
	return mean.Scale(1 - l.spread).Add(std.Scale(l.spread))
}

// Reduce returns the loss of a vector of residuals, in float64.
func (l Loss) Reduce(residuals torch.Tensor) torch.Tensor {
	r := residuals.To(torch.Options{DType: torch.Float64, Device: residuals.Options().Device})
	squares := r.Mul(r)
	if l == Mean {
		return squares.Mean()
	}
	// Measured from the first, equal squares have a variance of exactly 0. Their mean may round.
	offsets := squares.Sub(squares.Select(0, 0).Detach())
	deviations := offsets.Sub(offsets.Mean())
	return combine(l, squares.Mean(), deviations.Mul(deviations).Mean())
}

// Trace returns the loss as an expression of the mean and the variance of the squared residuals.
func (l Loss) Trace(mean, variance expr.Expr) expr.Expr { return combine(l, mean, variance) }
