package strategy

import (
	"math"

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
	change         float64
	gain           float64 // how many times smaller the richer one's residual is
}

// refinedShare is how much of the blame the boxes have that one refinement halves.
const refinedShare = 0.85

// smoothGain returns the gain above which a higher degree does more than smaller boxes would. In three dimensions those
// cost the most.
func smoothGain(axes int) float64 {
	if axes == 3 {
		return 3
	}
	return 8
}

// expected returns the change that a check would show, if that is still in proportion to the residual.
func expected(checks []check, now check) float64 {
	if len(checks) == 0 {
		return now.residual
	}
	last := checks[len(checks)-1]
	return last.change * now.residual / last.residual
}

// dueForCheck reports whether one may pass, or the last is long ago.
func dueForCheck(checks []check, now check, accuracy float64) bool {
	return len(checks) == 0 || expected(checks, now) < 0.7*accuracy || now.work > 6*checks[len(checks)-1].work || expected(checks, now) < checks[len(checks)-1].change/100
}

// tolerance returns how small Newton's steps must get: well below the error that the boxes leave.
func tolerance(checks []check, now check, accuracy float64) float64 {
	return max(accuracy/10, min(expected(checks, now)/100, 1e-3), 1e-14)
}

// judgeChecks returns why refinement should end, or 0. It has stalled if the last four checks have gained under a half,
// or the last three show the same change, as they do where the equations do not add up.
func judgeChecks(checks []check, accuracy float64) Stop {
	n := len(checks)
	if checks[n-1].change < accuracy {
		return Converged
	}
	before, lately := math.Inf(1), math.Inf(1)
	for i, c := range checks {
		if i < n-4 {
			before = min(before, c.change)
		} else {
			lately = min(lately, c.change)
		}
	}
	same := func(c check) bool { return math.Abs(c.change/checks[n-1].change-1) < 0.02 }
	if lately > before/2 || n > 2 && same(checks[n-2]) && same(checks[n-3]) {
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

// nextPass returns a richer one, or false if there is no time for that. Room is how many times the last would fit in
// the time that is left. A pass costs about 1.3 / tightening^power times the last, and it aims at room for two more.
func nextPass(last patch.Pass, axes, order int, room float64) (_ patch.Pass, ok bool) {
	power, most := map[bool]float64{true: 0.3, false: 0.8}[axes < 2], map[bool]float64{true: 0.05, false: 0.12}[axes < 2]
	tightening := min(max(math.Pow(1.3/(0.7*math.Sqrt(room)), 1/power), most), 0.3)
	last.Degree, last.Tolerance = min(last.Degree+1, degreesFor(axes, order).last), last.Tolerance*tightening
	return last, room > 1.3*math.Pow(tightening, -power)*0.8
}
