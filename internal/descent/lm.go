package descent

import (
	"cmp"

	"gonum.org/v1/gonum/floats"
)

// LevenbergMarquardt takes damped Gauss-Newton steps, with geodesic acceleration: each is bent to
// follow the residuals' second derivative along it, which keeps it in a curved valley.
func LevenbergMarquardt(s *Search) {
	residuals := s.Squares.Residuals(s.Weights)
	s.Loss = floats.Dot(residuals, residuals)
	s.Memory.Damping = cmp.Or(s.Memory.Damping, 1)
	for moved := true; moved && s.Next(); {
		scope(func() { residuals, moved = s.dampedStep(residuals) })
	}
}

// dampedStep raises the damping until a step lowers the loss, and returns the residuals after it.
func (s *Search) dampedStep(residuals []float64) (after []float64, moved bool) {
	const tries = 30
	solver, first := s.Squares.Linearise(s.Weights), s.Memory.Damping
	s.Memory.Damping = max(s.Memory.Damping, solver.LeastDamping())
	for try := 0; try < tries && !moved; try++ {
		scope(func() {
			length := 0.0
			if solver.Factor(s.Memory.Damping) {
				after, length = s.geodesic(solver, residuals)
			}
			if moved = length > 0; !moved {
				s.Memory.Damping *= 4
			} else if length == 1 {
				s.Memory.Damping /= 2
			}
		})
	}
	if !moved {
		s.Memory.Damping = first
	}
	return after, moved
}

// geodesic moves along the bent step if that helps, and returns how far: 1, less, or 0. A shorter step
// costs much less to try than a greater damping does.
func (s *Search) geodesic(solver LinearSolver, residuals []float64) (after []float64, length float64) {
	const h = 0.1 // of the step, for a central difference
	start, velocity := s.Weights, solver.Step(residuals)
	ends := plus(s.Squares.Residuals(plus(start, h, velocity)), 1, s.Squares.Residuals(plus(start, -h, velocity)))
	acceleration := solver.Step(times(1/(h*h), plus(ends, -2, residuals)))
	for length = 1; length > 0.2; length /= 2 {
		weights := plus(plus(start, length, velocity), length*length/2, acceleration)
		after = s.Squares.Residuals(weights)
		if loss := floats.Dot(after, after); loss < s.Loss {
			s.Weights, s.Loss = weights, loss
			return after, length
		}
	}
	return nil, 0
}
