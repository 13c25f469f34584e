package descent

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Newton takes Gauss-Newton steps with the least damping, for a problem that is as large as its factor is dear. It
// keeps a factor for as long as its steps shrink fast, and shortens a step that does not help.
type Newton struct {
	// Size measures a step, in units of the error that is allowed. Newton stops once less than 1 is left.
	Size   func(step []float64) float64
	Linear bool // the residuals are, so one factor serves for good
	// Straight is the size of a step over which the residuals are all but linear. If such steps shrink slowly the factor's
	// rounding is to blame, which a new one would share, so Newton stops.
	Straight float64
	// Solver is the latest, which a later search on like residuals may start with. Its steps shrank by Rate each.
	Solver LinearSolver
	Rate   float64

	Left float64 // about how far the weights are from a solution, by Size

	breakdowns float64
}

// wild is the size above which a step that does not help is blamed on rounding in the factor, which more damping cures.
const wild = 1e6

// slowRate is the ratio of one step to the last above which a new factor pays.
const slowRate = 0.3

// Descend is a [Method]. It leaves the search's loss alone.
func (n *Newton) Descend(s *Search) {
	residuals := s.Squares.Residuals(s.Weights)
	var step []float64
	for n.Left = math.Inf(1); s.Next(); {
		fresh := n.Solver == nil
		if fresh {
			n.Solver, n.Rate, step = s.Squares.Linearise(s.Weights), math.Max(n.Rate, 0.1), nil
			if !n.Solver.Factor(n.Solver.LeastDamping() * math.Pow(300, n.breakdowns)) {
				n.Solver = nil
				return
			}
		}
		if step == nil {
			step = n.Solver.Step(residuals)
		}
		size := n.Size(step)
		if n.Left = size * min(1, n.Rate/math.Abs(1-n.Rate)); n.Left < 1 {
			s.Weights = plus(s.Weights, 1, step)
			return
		}
		length := 0.0
		length, residuals, step = n.move(s, residuals, step, size, fresh && !n.Linear && !(size < n.Straight))
		if length == 0 && fresh && !(size < wild) && n.breakdowns < 2 {
			n.Solver, n.Left, n.breakdowns = nil, size, n.breakdowns+1
			continue
		}
		if length == 0 && (fresh || n.Linear) || fresh && size < n.Straight && (length < 1 || n.Rate > slowRate) {
			n.Left = size
			return
		}
		if !n.Linear && (length < 1 || n.Rate > slowRate) {
			n.Solver = nil
		}
	}
}

// move goes along as much of a step as helps, and returns that share, which may be 0, with the residuals there and
// the next step by the same factor. A step helps if that next one is shorter, which is Deuflhard's test and does not
// hang on how the rows are weighed, or if it lowers the loss.
func (n *Newton) move(s *Search, before, step []float64, size float64, halving bool) (length float64, residuals, next []float64) {
	for length = 1; length == 1 || halving && length > 1e-3; length /= 2 {
		weights := plus(s.Weights, length, step)
		residuals = s.Squares.Residuals(weights)
		next = n.Solver.Step(residuals)
		if rate := n.Size(next) / size; rate < 1-length/4 || halving && floats.Dot(residuals, residuals) < floats.Dot(before, before) {
			s.Weights, n.Rate = weights, rate
			return length, residuals, next
		}
	}
	return 0, before, nil
}
