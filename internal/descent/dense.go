package descent

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/torch"
)

// Jacobian is the gradients of some residuals, at fixed weights.
type Jacobian interface {
	// Columns gives use the gradients as the columns of a matrix: all at once and in order if whole is true, and
	// else some at a time.
	Columns(whole bool, use func(torch.Tensor))
	// Pullback returns the sum of each gradient times its seed.
	Pullback(seeds []float64) []float64
}

// factored is a symmetric matrix, and the Cholesky factor of it plus a diagonal.
type factored struct {
	space                   Space
	matrix, diagonal, lower torch.Tensor
}

func (f *factored) factor(added torch.Tensor) (ok bool) {
	f.matrix.Diagonal().Copy(f.diagonal.Add(added))
	f.lower, ok = f.space.cholesky(f.matrix)
	return ok
}

func (f *factored) solve(x []float64) torch.Tensor {
	return f.lower.T().SolveUpper(f.lower.SolveLower(f.space.column(x)))
}

func rounding(diagonal []float64) float64 {
	return max(slices.Max(diagonal)*0x1p-54, math.SmallestNonzeroFloat64)
}

// Dense is the [LinearSolver] that holds all of J'J. It damps each weight by one over its unit squared.
type Dense struct {
	normal   factored
	jacobian Jacobian
}

// NewDense adds up J'J a piece at a time, so J is never stored.
func NewDense(s Space, j Jacobian) *Dense {
	matrix := torch.Zeros(s.options(), len(s.Units), len(s.Units))
	j.Columns(false, func(columns torch.Tensor) {
		scope(func() { s.addGram(matrix, columns.To(s.options())) })
	})
	return &Dense{factored{space: s, matrix: matrix, diagonal: matrix.Diagonal().Clone()}, j}
}

// LeastDamping implements [LinearSolver].
func (d *Dense) LeastDamping() float64 {
	return rounding(d.normal.space.squaredUnits(d.normal.diagonal.Values()))
}

// Factor implements [LinearSolver].
func (d *Dense) Factor(damping float64) bool {
	o := d.normal.space.options()
	units := torch.FromSlice(o, d.normal.space.Units)
	return d.normal.factor(torch.Scalar(o, damping).Div(units.Mul(units)))
}

// Solve multiplies a vector by the inverse of the damped J'J.
func (d *Dense) Solve(x []float64) []float64 { return d.normal.solve(x).Values() }

// Step implements [LinearSolver].
func (d *Dense) Step(residuals []float64) []float64 {
	return times(-1, d.Solve(d.jacobian.Pullback(residuals)))
}

// dual is the [LinearSolver] that holds J J', with J in units.
type dual struct {
	normal     factored
	transposed torch.Tensor
}

// NewDual returns a solver with the same steps as [Dense], which is smaller if there are fewer residuals than weights.
func NewDual(s Space, j Jacobian) LinearSolver {
	d := &dual{}
	j.Columns(true, func(columns torch.Tensor) { d.transposed = columns.To(s.options()).Mul(s.column(s.Units)) })
	n := d.transposed.Shape()[1]
	matrix := torch.Zeros(s.options(), n, n)
	s.addGram(matrix, d.transposed.T().Clone())
	d.normal = factored{space: s, matrix: matrix, diagonal: matrix.Diagonal().Clone()}
	return d
}

func (d *dual) LeastDamping() float64 { return rounding(d.normal.diagonal.Values()) }

func (d *dual) Factor(damping float64) bool {
	return d.normal.factor(torch.Scalar(d.normal.space.options(), damping))
}

func (d *dual) Step(residuals []float64) []float64 {
	s := d.normal.space
	return d.transposed.Matmul(d.normal.solve(residuals)).Mul(s.column(s.Units)).Neg().Values()
}
