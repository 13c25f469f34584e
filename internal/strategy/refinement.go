package strategy

import (
	"math"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/patch"
)

// degrees is the range of the features' total degree.
type degrees struct{ first, last int }

// degreesFor returns those for boxes along some axes, and equations of some order. Each axis more makes a degree dearer.
func degreesFor(axes, order int) degrees {
	d := [...]degrees{{0, 0}, {8, 20}, {6, 16}, {4, 10}}[axes]
	if axes > 0 {
		d.first += max(order-2, 0)
		d.last = min(d.last+max(order-2, 0), patch.MaxDegree)
	}
	return d
}

// check is a comparison with a richer solve.
type check struct {
	work, residual float64 // of the poorer
	error          float64 // the estimate for the richer
	gain           float64 // how many times smaller the richer one's residual is
}

// doubt keeps a check from passing while the resistance to the softest motion still falls with the degree. It is then the
// boxes' error that resists, and the equations themselves may not.
func (c *check) doubt(poorer, richer patch.Softest, accuracy float64) {
	if fall := poorer.Stiffness / richer.Stiffness; fall > 4 && richer.Stiffness > 0 && c.error < accuracy*fall {
		c.error, c.gain = accuracy*fall, max(c.gain, fall)
	}
}

// roundingError is the least that an estimate may be.
const roundingError = 1e-15

// steadyShare returns the richer solve's error over its distance from the poorer, given their residuals and that distance.
// The error falls about as the residual does. Two solves whose residuals are alike may be close together, and both far
// out. Two that are far apart say nothing of their rate.
func steadyShare(poorer, richer, distance float64) float64 {
	ratio := min(max(richer/(poorer+1e-300), min(distance, 0.75)), 0.99)
	if poorer < 1e-9 {
		return min(ratio, 0.8) // it is rounding that stops the residual
	}
	return ratio / (1 - math.Pow(ratio, 4))
}

// firstShare returns the least that [steadyShare] may be on the first boxes, given the two solves' distance and the
// richer one's residual. Most of the poorer one's residual may be a smooth part that goes at once, and most of its error
// a singular one that lingers.
func firstShare(distance, residual float64) float64 { return min(1, residual/(distance+1e-300)) / 2 }

// leastError returns what a steady solve's error must be at least, whatever its distance from a poorer one.
func leastError(poorer, richer, leak float64) float64 {
	if leak < estimate.LeastLeak {
		leak = 0
	}
	if richer > 0.9*poorer {
		return max(richer, leak, roundingError)
	}
	return max(leak, roundingError)
}

// marchShare is the same as [steadyShare] for a pass whose tolerance was that much tighter than the last one's, given
// its distance from that and the distance before, or 0. Passes that are far apart say nothing of their rate.
func marchShare(tightening, change, before float64) float64 {
	ratio := tightening
	if before > 0 {
		ratio = max(math.Sqrt(tightening*change/before), change/before/2, 0.8*tightening)
	}
	ratio = min(max(ratio, change), 0.75)
	return ratio / (1 - ratio)
}

const (
	stillValid = 0.05 // how far a fit may move the fields, over their spread, and leave them on boxes that suit them
	mostStages = 10
)

// searchAccuracy returns that of the solves that look for a first fit. A function takes a hundred times as many.
func searchAccuracy(functions bool) float64 {
	if functions {
		return 0.1
	}
	return 1e-3
}

// fineEnough returns the accuracy for a fit whose readings have some scatter and stand in for conditions. Finer boxes
// would only give the fields more ways to follow the noise, which costs a function, with its many unknowns, the most.
func fineEnough(scatter float64, functions bool) float64 {
	if functions {
		return scatter / 30
	}
	return scatter / 300
}

// stage is how one of a fit has gone.
type stage struct {
	accuracy, error float64 // asked for, and reached
	moved           float64 // the fields, by the fit
	scatter         float64 // of the readings, over their spread
	first           bool
}

// nextStage returns its accuracy, or that the fit is done. Readings that are more exact than the fields call for more
// than the accuracy wanted, since the fields' error is then what limits the unknowns.
func nextStage(last stage, wanted float64) (accuracy float64, done bool) {
	switch {
	case !(last.moved < stillValid):
		return min(last.accuracy, max(1e-3, last.accuracy/10)), false
	case last.accuracy > 1e-3 && last.error > 1e-3 && wanted < 1e-3:
		return 1e-3, false
	case last.error >= wanted || last.first:
		return min(max(wanted, last.error/1000), last.error/3), false
	case last.scatter < 100*last.error && last.error > wanted/1000 && last.error > 1e-12:
		return last.error / 30, false
	}
	return 0, true
}

// refinedShare is how much of the blame the boxes have that one refinement halves.
const refinedShare = 0.85

// promotes reports whether work goes on at the richer degree of a check, on boxes whose own is that much above the
// first. It does where the gain shows that a degree does more than smaller boxes would, which in three dimensions cost
// the most. And it does once on many boxes with far to go: a singular point then hides the gain everywhere else.
func promotes(c check, boxes, raised, axes int, accuracy float64) bool {
	if axes == 3 {
		return c.gain > 3
	}
	return c.gain > 8 || raised == 0 && boxes > 40 && c.error > 30*accuracy
}

// expected returns the error that a check would show, if that is still in proportion to the residual.
func expected(checks []check, now check) float64 {
	if len(checks) == 0 {
		return now.residual
	}
	last := checks[len(checks)-1]
	return last.error * now.residual / last.residual
}

// dueForCheck reports whether one may pass, or the last is long ago.
func dueForCheck(checks []check, now check, accuracy float64) bool {
	return len(checks) == 0 || expected(checks, now) < 0.7*accuracy || now.work > 8*checks[len(checks)-1].work || expected(checks, now) < checks[len(checks)-1].error/100
}

// tolerance returns how small Newton's steps must get: well below the error that the boxes leave.
func tolerance(checks []check, now check, accuracy float64) float64 {
	return max(accuracy/10, min(expected(checks, now)/100, 1e-3), 1e-14)
}

// judgeChecks returns why refinement should end, or 0. It has stalled if the last four checks have gained under a half
// while the residual has fallen under ten times, or the last three show the same error, as they do where the equations do not add up.
func judgeChecks(checks []check, accuracy float64) Stop {
	n := len(checks)
	if checks[n-1].error < accuracy {
		return Converged
	}
	before, lately := math.Inf(1), math.Inf(1)
	for i, c := range checks {
		if i < n-4 {
			before = min(before, c.error)
		} else {
			lately = min(lately, c.error)
		}
	}
	same := func(c check) bool { return math.Abs(c.error/checks[n-1].error-1) < 0.02 }
	if n > 4 && lately > before/2 && checks[n-1].residual >= checks[n-5].residual/10 || n > 2 && same(checks[n-2]) && same(checks[n-3]) {
		return Stalled
	}
	return 0
}

// firstPass returns the settings of a march that is quick, so that there is soon an answer and each field has a size.
func firstPass(axes, order int) patch.Pass {
	d := degreesFor(axes, order)
	if axes < 2 {
		return patch.Pass{Degree: d.first, Tolerance: 1e-4}
	}
	return patch.Pass{Degree: max(d.first-1, 4), Tolerance: 5e-3}
}

// stricter returns a first pass to try where one has blown up.
func stricter(failed patch.Pass, axes, order int) patch.Pass {
	return patch.Pass{Degree: min(failed.Degree+2, degreesFor(axes, order).last), Tolerance: failed.Tolerance / 50}
}

// nextPass returns a richer one, or false if there is no time for that. Room is how many times the last would fit in
// the time that is left. A pass costs about 1.3 / tightening^power times the last, and it aims at room for two more.
// Wanted is the share of the error that may be left, or 0 if the error is not known.
func nextPass(last patch.Pass, axes, order int, room, wanted float64) (_ patch.Pass, ok bool) {
	power, most := map[bool]float64{true: 0.3, false: 0.8}[axes < 2], map[bool]float64{true: 0.05, false: 0.12}[axes < 2]
	tightening := min(max(math.Pow(1.3/(0.7*math.Sqrt(room)), 1/power), most, wanted/2), 0.3)
	last.Degree, last.Tolerance = min(last.Degree+1, degreesFor(axes, order).last), last.Tolerance*tightening
	return last, room > 1.3*math.Pow(tightening, -power)*0.8
}
