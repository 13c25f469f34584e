package strategy

import (
	"math"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
)

// Over a long time one network would sooner fade to zero than follow the solution. So a first pass covers the time
// with windows that are short enough to solve, and later passes refine those in the order that they were made.

// move is what the next round works on.
type move int

const (
	stay    move = iota
	shorten      // the same window, cut to a quarter
	extend       // a new window beyond it
	passOn       // the next window that there is
)

const (
	quota         = 6    // of rounds in which a new window should come near a solution
	firstPassGoal = 1e-3 // the misfit that the windows share, by their lengths
	shortestShare = 1.0 / 4096
)

// steerFirstPass decides for the newest window, which has some share of the marching variable's range. Complete
// says that the windows cover all of that.
func steerFirstPass(w window, share float64, complete bool) move {
	misfit, rounds, stopped := w.fit.Terms.Misfit(form.Equation), w.rounds, w.stop != 0
	near := !(misfit > estimate.Unsolved/2)
	lost := rounds >= quota && misfit > 2*estimate.Unsolved || (rounds >= 4*quota || stopped) && !near
	switch {
	case lost && share > shortestShare && (rounds <= 4*quota || stopped):
		return shorten
	case share == 1 || !near && !lost:
		return stay
	case w.fit.Terms.Misfit() > firstPassGoal*share && rounds < 2*quota && !stopped:
		return stay
	case !complete:
		return extend
	}
	return passOn
}

// steerLater gives each of several windows its due of rounds in turn.
func steerLater(p progress, windows int) move {
	if windows == 1 || p.rounds < p.due && p.stop == 0 {
		return stay
	}
	return passOn
}

// aboutAnchor returns a span of some length that has the initial conditions in it.
func aboutAnchor(m form.March, length float64) model.Span {
	low := max(m.Low, min(m.Anchor-length/2, m.High-length))
	return model.Span{Low: low, High: min(low+length, m.High)}
}

// beside returns a span of about some length, after another or before it. What is left of the range is cut evenly,
// so that the last span is no sliver.
func beside(m form.March, parent model.Span, backward bool, length float64) model.Span {
	cut := func(start, end float64) float64 {
		if pieces := math.Round(math.Abs(end-start) / length); pieces > 1 {
			return start + (end-start)/pieces
		}
		return end
	}
	if backward {
		return model.Span{Low: cut(parent.Low, m.Low), High: parent.Low}
	}
	return model.Span{Low: parent.High, High: cut(parent.High, m.High)}
}
