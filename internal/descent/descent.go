// Package descent minimises a loss by methods that use its curvature. Vectors are Go slices, and
// matrices are float64 tensors on the loss's device. Call a method inside a [torch.Scope].
package descent

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/torch"
)

// Smooth is a loss with a gradient, which is all that first-order and quasi-Newton methods need.
type Smooth interface {
	Gradient(weights []float64) (loss float64, gradient []float64)
}

// Squares is a loss that is the sum of some residuals' squares.
type Squares interface {
	Residuals(weights []float64) []float64
	// Linearise returns the solver for the residuals' Jacobian J at some weights. It lasts until the next call.
	Linearise(weights []float64) LinearSolver
}

// LinearSolver solves the damped normal equations of a Gauss-Newton step.
type LinearSolver interface {
	// LeastDamping returns the damping that is lost in the rounding of J'J.
	LeastDamping() float64
	// Factor readies J'J plus damping, and reports whether that sum is positive definite.
	Factor(damping float64) bool
	// Step returns the damped change in the weights that best cancels some residuals, by the last factor.
	Step(residuals []float64) []float64
}

// Space is where weights and their matrices live.
type Space struct {
	Units  []float64 // the size of a fair change in each weight
	Device torch.Device
	Gram   Gram // or nil
}

// Gram adds sign * a a' to the lower triangle of out, faster than libtorch does.
type Gram func(out torch.Tensor, sign float64, a torch.Tensor)

// Search is a descent on one loss, given in the form that its method needs.
type Search struct {
	Smooth  Smooth
	Squares Squares
	Space   Space
	// Next is called before each step, and says whether to take it.
	Next func() bool

	// A method replaces these and never writes into them, so copies of them stay as they were.
	Weights []float64
	Memory  Memory
	Loss    float64
}

// Memory is what a method has learned of the curvature. It carries over to a similar objective.
type Memory struct {
	Damping float64
	Vectors [][]float64
	Steps   int
}

// Method takes steps for as long as it may and they help.
type Method func(*Search)

func (s Space) options() torch.Options {
	return torch.Options{DType: torch.Float64, Device: s.Device}
}

func (s Space) column(values []float64) torch.Tensor {
	return torch.FromSlice(s.options(), values).Reshape(-1, 1)
}

// scope frees the tensors of one step. A failure goes on to the caller's scope.
func scope(body func()) { torch.Check(torch.Scope(body)) }

// plus returns x + k y.
func plus(x []float64, k float64, y []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(x)), x, k, y)
}

func times(k float64, x []float64) []float64 { return floats.ScaleTo(make([]float64, len(x)), k, x) }

// squaredUnits returns x times the square of each unit: steepest descent, were every unit 1.
func (s Space) squaredUnits(x []float64) []float64 {
	x = slices.Clone(x)
	floats.Mul(x, s.Units)
	floats.Mul(x, s.Units)
	return x
}
