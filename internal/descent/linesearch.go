package descent

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// inverseHessian is what tells one quasi-Newton method from another.
type inverseHessian interface {
	// restart returns the matrix times a gradient.
	restart(gradient []float64) []float64
	// learn takes in a move, and returns the new matrix times the new gradient.
	learn(m move) []float64
	forget()
}

// move is a step of -length * product, where product is the inverse Hessian times the gradient before.
type move struct {
	length                float64
	product               []float64
	step                  []float64
	before, after, change []float64 // the gradient
}

// quasiNewton takes steps that meet the strong Wolfe conditions. Where there is none, it starts again
// from steepest descent, and gives up only if that fails too.
func (s *Search) quasiNewton(h inverseHessian) {
	var gradient []float64
	s.Loss, gradient = s.Smooth.Gradient(s.Weights)
	product := h.restart(gradient)
	for failures := 0; failures < 2 && s.Next(); {
		scope(func() {
			if m, ok := s.lineSearch(product, gradient); ok {
				product, gradient, failures = h.learn(m), m.after, 0
				s.Memory.Steps++
				return
			}
			h.forget()
			s.Memory.Steps = 0
			product, failures = h.restart(gradient), failures+1
		})
	}
}

// lineSearch moves against product, if it finds how far. Where the strong Wolfe conditions cannot be met,
// as beside a place where the loss is not finite, a sufficient decrease will do.
func (s *Search) lineSearch(product, gradient []float64) (m move, ok bool) {
	const trials, sufficient = 25, 1e-4
	start, first, slope := s.Weights, s.Loss, -floats.Dot(product, gradient)
	if downhill := slope < 0 && !math.IsInf(slope, 0); !downhill {
		return m, false
	}
	// No step along a straight line can do more than take the loss to 0.
	length := min(1, max(-2*first/slope, 1e-300))
	search := optimize.MoreThuente{DecreaseFactor: sufficient, CurvatureFactor: 0.9}
	search.Init(first, slope, length)
	for range trials {
		weights := plus(start, -length, product)
		loss, after := s.Smooth.Gradient(weights)
		slopeAfter := -floats.Dot(product, after)
		if sum := loss + slopeAfter; math.IsNaN(sum) || math.IsInf(sum, 0) {
			if length /= 10; ok {
				break
			}
			search.Init(first, slope, length)
			continue
		}
		operation, next, err := search.Iterate(loss, slopeAfter)
		if met := operation == optimize.MajorIteration; met || loss < min(s.Loss, first+sufficient*length*slope) {
			s.Weights, s.Loss = weights, loss
			m, ok = move{length, product, times(-length, product), gradient, after, plus(after, -1, gradient)}, true
		}
		if length = next; err != nil || operation == optimize.MajorIteration {
			break
		}
	}
	return m, ok
}
