package strategy

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/network"
)

// progress is how the training of one window has gone.
type progress struct {
	rounds     int
	due        int     // the count of rounds at which the next window has its turn
	history    history // since the last change to the window
	overfitted int     // rounds in a row
	restarts   int
	stop       Stop
}

// history is the least loss so far, after each round. It is never changed in place.
type history []network.Loss

// with returns the history after a round that ended at some loss, which may be NaN.
func (h history) with(loss network.Loss) history {
	lesser := func(least, now float64) float64 {
		if now < least || math.IsNaN(least) {
			return now
		}
		return least
	}
	if n := len(h); n > 0 {
		loss = network.Loss{Total: lesser(h[n-1].Total, loss.Total), Physics: lesser(h[n-1].Physics, loss.Physics)}
	}
	return append(slices.Clip(h), loss)
}

// reweighed returns the history in the measure of new term weights, by which the present loss has changed.
func (h history) reweighed(before, after network.Loss) history {
	h = slices.Clone(h)
	for i := 0; i < len(h) && before != after; i++ {
		h[i] = network.Loss{Total: h[i].Total * after.Total / before.Total, Physics: h[i].Physics * after.Physics / before.Physics}
	}
	return h
}

// gainedUnder reports whether the last third of the rounds, and at least that many, gained less than a factor.
func (h history) gainedUnder(factor float64, rounds int) bool {
	n := len(h)
	back := max(n/3, rounds)
	return n > back && h[n-1].Total*factor > h[n-1-back].Total && h[n-1].Physics*factor >= h[n-1-back].Physics
}

func (h history) stalled() bool { return h.gainedUnder(1.2, 10) }

// slowed is well short of stalled: wider networks would gain more in the same time.
func (h history) slowed() bool { return h.gainedUnder(4, 6) }

// standing is all that the next change to a window depends on.
type standing struct {
	progress
	terms      network.Terms
	dataWeight float64
	tolerance  float64
	crowding   float64 // its points, over the usual number
	alone      bool    // it is the only window
	refining   bool    // every window has been made
	canWiden   bool
}

// action is a change to a window.
type action int

const (
	carryOn action = iota
	converge
	addPoints
	trustEquations
	widen
	restart
	stall
)

const (
	overfitRatio    = 5 // of the loss on points held out to that on the points trained on
	overfitRounds   = 3 // in a row, before there are more points
	mostCrowding    = 2
	readingsRatio   = 3 // of the whole loss to that without the readings, above which they dominate
	leastDataWeight = 2e-6
	firstRounds     = 12 // before a lone window widens, since it may yet be cut short
	mostRestarts    = 2
)

// decide returns the change that lifts what holds a window back, or that ends it.
func decide(s standing) action {
	switch {
	case s.terms.Squares() < s.tolerance*s.tolerance:
		return converge
	case s.overfitted >= overfitRounds && s.crowding < mostCrowding:
		return addPoints
	case s.readingsAreOnlyNoise() && s.dataWeight > leastDataWeight:
		return trustEquations
	case s.canWiden && !s.readingsDominate() && s.history.slowed() && (s.refining || s.alone && s.rounds > firstRounds):
		return widen
	case !s.history.stalled():
		return carryOn
	case s.terms.Misfit() > estimate.Unsolved && s.restarts < mostRestarts:
		return restart
	}
	return stall
}

func (s standing) readingsDominate() bool {
	loss := s.terms.Loss()
	return loss.Total >= readingsRatio*loss.Physics
}

// readingsAreOnlyNoise reports whether they are most of a loss that has fallen by under 5% in three rounds. The
// equations must then hold against them.
func (s standing) readingsAreOnlyNoise() bool {
	n := len(s.history)
	return s.readingsDominate() && n > 3 && s.history[n-4].Total < 1.05*s.terms.Loss().Total
}

// rebalances reports whether the scales are measured again after that many rounds: each of the first few, and then
// seldom.
func rebalances(rounds int) bool { return rounds <= 8 || rounds%8 == 0 }
