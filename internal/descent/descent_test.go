package descent

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// squares is a sum of squares, differentiated by finite differences.
type squares func(x []float64) []float64

func (f squares) Residuals(x []float64) []float64 { return f(x) }

func (f squares) jacobian(x []float64) *mat.Dense {
	j := mat.NewDense(len(f(x)), len(x), nil)
	fd.Jacobian(j, func(y, x []float64) { copy(y, f(x)) }, x, &fd.JacobianSettings{Formula: fd.Central})
	return j
}

func (f squares) Gradient(x []float64) (float64, []float64) {
	r := f(x)
	return floats.Dot(r, r), times(2, matrix{f.jacobian(x)}.Pullback(r))
}

func (f squares) Linearise(x []float64) LinearSolver {
	space, j := Space{Units: slices.Repeat([]float64{1}, len(x))}, matrix{f.jacobian(x)}
	if len(f(x)) < len(x) {
		return NewDual(space, j)
	}
	return NewDense(space, j)
}

type matrix struct{ *mat.Dense }

func (j matrix) Pullback(seeds []float64) []float64 {
	var product mat.VecDense
	product.MulVec(j.T(), mat.NewVecDense(len(seeds), seeds))
	return product.RawVector().Data
}

func (j matrix) Columns(_ bool, use func(torch.Tensor)) {
	use(torch.FromSlice(wide, j.RawMatrix().Data).Reshape(-1, j.RawMatrix().Cols).T())
}

func TestBothFormsTakeTheDampedStep(t *testing.T) {
	// With J = [1 2; 3 4; 5 6], units of 1 and 0.5 and a damping of 2, the matrix is [37 44; 44 64], and J'r is [9 12].
	space, j := Space{Units: []float64{1, 0.5}}, matrix{mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6})}
	enginetest.Scope(t, func() {
		for _, solver := range []LinearSolver{NewDense(space, j), NewDual(space, j)} {
			if !solver.Factor(2) {
				t.Fatal("no factor")
			}
			enginetest.Near(t, "the step", solver.Step([]float64{1, 1, 1}), []float64{-48.0 / 432, -48.0 / 432}, 1e-13)
		}
	})
}

var wide = torch.Options{DType: torch.Float64}

// descend returns the search after some rounds of 50 steps.
func descend(t *testing.T, method Method, f squares, start []float64, rounds int) *Search {
	s := &Search{Smooth: f, Squares: f, Weights: start, Space: Space{Units: slices.Repeat([]float64{1}, len(start))}}
	for range rounds {
		steps := 50
		s.Next = func() bool { steps--; return steps >= 0 }
		enginetest.Scope(t, func() { method(s) })
	}
	return s
}

func rosenbrock(x []float64) (r []float64) {
	for i, next := range x[1:] {
		r = append(r, 10*(next-x[i]*x[i]), 1-x[i])
	}
	return r
}

var methods = map[string]Method{"lm": LevenbergMarquardt, "broyden": Broyden, "lbfgs": LBFGS}

func TestMethodsFindTheMinimum(t *testing.T) {
	for name, method := range methods {
		s := descend(t, method, rosenbrock, []float64{0.2, 1, 0.5, -0.3, 2, 0}, 4)
		enginetest.Near(t, name, s.Weights, slices.Repeat([]float64{1}, 6), 1e-7)
	}
	s := descend(t, FirstOrder(optim.Adam, 0.05), func(x []float64) []float64 { return []float64{x[0] - 1, 3 * (x[1] + 2)} }, []float64{0, 0}, 8)
	enginetest.Near(t, "adam", s.Weights, []float64{1, -2}, 1e-5)
}

func TestTheDualFormTakesTheShortestWay(t *testing.T) {
	s := descend(t, LevenbergMarquardt, func(x []float64) []float64 { return []float64{x[0] + 2*x[1] + 2*x[2] - 9} }, make([]float64, 3), 1)
	enginetest.Near(t, "the weights", s.Weights, []float64{1, 2, 2}, 1e-8)
}

func TestFailuresRecover(t *testing.T) {
	// A full step lands where the logarithm is NaN, and the last two weights act only through their sum.
	f := func(x []float64) []float64 {
		return []float64{30 * (math.Log(x[0]) + 3), 1e3 * (x[1] + x[2] - 1), 2e3 * (x[1] + x[2] - 1)}
	}
	for name, method := range methods {
		w := descend(t, method, f, []float64{1, 0, 0}, 4).Weights
		enginetest.Near(t, name, []float64{w[0], w[1] + w[2]}, []float64{math.Exp(-3), 1}, 1e-6)
	}
}

func TestBroydenMeetsTheSecantCondition(t *testing.T) {
	enginetest.Scope(t, func() {
		s := &Search{Smooth: squares(rosenbrock), Weights: []float64{-1.2, 1, 0.5}, Space: Space{Units: []float64{1, 2, 0.5}}}
		h := &scaledInverse{search: s, matrix: torch.Zeros(wide, 3, 3)}
		h.forget()
		var gradient []float64
		s.Loss, gradient = s.Smooth.Gradient(s.Weights)
		product := h.restart(gradient)
		for range 20 { // past a flush
			m, ok := s.lineSearch(product, gradient)
			if !ok {
				t.Fatal("the line search failed")
			}
			product, gradient = h.learn(m), m.after
			enginetest.Near(t, "H y", h.restart(m.change), m.step, 1e-8)
			enginetest.Near(t, "H g", product, h.restart(gradient), 1e-8)
		}
	})
}

func TestCholeskyByBlocks(t *testing.T) {
	enginetest.Scope(t, func() {
		s := Space{Gram: func(out torch.Tensor, sign float64, a torch.Tensor) { out.AddProduct(1, a.Scale(sign), a.T()) }}
		a := torch.NewGenerator(1).Uniform(-1, 1, 150, 200).To(wide)
		matrix, b := a.Matmul(a.T()), a.Narrow(1, 0, 1)
		lower, ok := s.cholesky(matrix)
		if !ok {
			t.Fatal("no factor")
		}
		enginetest.Near(t, "the solution's image", matrix.Matmul(lower.T().SolveUpper(lower.SolveLower(b))).Values(), b.Values(), 1e-11)
		matrix.Diagonal().Select(0, 140).Copy(torch.Scalar(wide, -1))
		if _, ok := s.cholesky(matrix); ok {
			t.Error("an indefinite matrix has a factor")
		}
	})
}
