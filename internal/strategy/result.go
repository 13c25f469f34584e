package strategy

import (
	"math"
	"slices"
	"time"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/torch"
)

// Unsolved is the misfit above which a solution cannot be trusted to a digit or so.
const Unsolved = 0.05

// Result is a run as it stands.
type Result struct {
	*State
	Checkpoint *State // from the start of the last round, if that was cut short
	Stop       Stop
	Elapsed    time.Duration
	Along      expr.Expr     // the variable that the windows divide
	Errors     []Uncertainty // of each unknown, once the run has stopped
	Judged     bool          // whether the terms have been measured
	Collapsed  bool          // every field is all but zero
	run        *run
}

func (r *run) result(checkpoint *State) *Result {
	return &Result{State: r.state.clone(), Checkpoint: checkpoint, Stop: r.stop, Elapsed: time.Since(r.start) - r.aside, Along: r.march.variable, Judged: r.judged || r.state.Steps > 0, run: r}
}

func (r *run) finish(checkpoint *State) (*Result, error) {
	result := r.result(checkpoint)
	err := torch.Scope(func() {
		s := r.enter()
		result.Collapsed, result.Errors = len(r.state.Windows) == 1 && s.collapsed(), s.uncertainties()
	})
	if outOfMemory(err) {
		err = nil
	}
	return result, err
}

// Loss returns the windows' mean loss on the points held out.
func (r *Result) Loss() (loss float64) {
	for _, w := range r.Windows {
		loss += losses(w.Terms)[0] / float64(len(r.Windows))
	}
	return loss
}

// Term returns a term's mean square residual over the windows that have it, and its misfit. An
// equation's errors add up from one window to the next.
func (r *Result) Term(id int) (square, misfit float64) {
	count := 0.0
	for _, w := range r.Windows {
		for _, t := range w.Terms {
			if t.ID != id {
				continue
			}
			count++
			if square += (t.Square - square) / count; t.Equation || id < 0 {
				misfit += t.Misfit()
			} else {
				misfit = math.Max(misfit, t.Misfit())
			}
		}
	}
	return square, misfit
}

// Reached returns how far the windows reach along their variable. An end that they have come to is infinite.
func (r *Result) Reached() (low, high float64) {
	if low, high = r.Covered(); low <= r.run.march.low {
		low = math.Inf(-1)
	}
	if high >= r.run.march.high {
		high = math.Inf(1)
	}
	return low, high
}

func (s *stage) collapsed() bool {
	g := s.newGauge(s.window.Best)
	for i, field := range s.problem.Fields() {
		if !s.estimated(field) && slices.ContainsFunc(g.values, func(values map[expr.Expr][]float64) bool { return magnitude(values[field]) > 1e-4*s.window.Guessed[i] }) {
			return false
		}
	}
	return true
}
