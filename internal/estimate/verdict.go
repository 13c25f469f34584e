// Package estimate says how far a solution can be trusted: whether it solves its problem, and how well its unknowns
// are known. It works on figures that any model can give.
package estimate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
)

const (
	// WorstError is the estimate above which a problem is not solved.
	WorstError = 1e-2
	// Unsolved is the misfit above which a solution cannot be trusted, however well two solves agree.
	Unsolved = 0.05
	// unsolvedIfConfirmed is the same once the estimate has been seen to fall. Beside corners and kinks, the highest
	// derivatives stay poor long after the fields are good.
	unsolvedIfConfirmed = 0.25
	// LeastLeak is that below which the boxes' own error can account for it.
	LeastLeak = 1e-3
	// accurate is the error below which a solution's own does not swell the standard errors much.
	accurate = 1e-3
	// worstSigmas is how many times their noise the readings may be off.
	worstSigmas = 5
)

// Term is how a stated term is met.
type Term struct {
	*form.Term
	MeanSquare float64
	Misfit     float64 // its mean residual, over the size of its own parts
	Place      string  // of its largest residual, if that is known
}

// Evidence is what a verdict rests on.
type Evidence struct {
	Terms     []Term   // their figures are NaN if they were not measured
	Faults    []string // what the solver knows to be wrong
	Obstacle  string   // that kept it from going further, if there was one
	Error     Error
	Confirmed bool // finer solves have brought that down severalfold
	Spot      Spot
	Leak      float64     // about the error that comes of equations that do not add up over the domain
	Loose     []expr.Expr // the fields that can move with no term feeling it

	Unknowns      []expr.Expr
	Uncertainties []Uncertainty // of each of those, if they were worked out
	Fitted        float64       // how many numbers the readings have fixed in effect, if that is more than the unknowns
	Noise         Noise
	// Bands gives the standard error of each unknown function, as the user sees it, at any points.
	Bands map[expr.Expr]func(expr.Points) ([]float64, error)
}

// Case is some evidence, and what else a verdict must know.
type Case struct {
	Evidence
	System   *form.System
	Outputs  []Output
	Overrun  string      // of a table
	Lacking  form.Faults // the conditions that the solution shows to be needed
	Accuracy float64     // that the user has asked for, or 0
	Hurried  bool        // the time or the steps ran out
}

// Verdict is what comes of the evidence.
type Verdict struct {
	Reasons []string // why the problem is not solved; none if it is
	Notes   []string // on what may or may not be wrong
	// StdErrs is infinite for an unknown that the terms cannot determine, and NaN where that cannot be told yet.
	StdErrs []float64
}

// Doubtful reports whether some term's misfit is one that passes only once the estimate has been seen to fall.
func Doubtful(terms []Term) bool {
	return slices.ContainsFunc(terms, func(t Term) bool {
		return t.Weight > 0 && !t.Measured && t.Misfit > Unsolved && t.Misfit <= unsolvedIfConfirmed
	})
}

// Judge weighs the evidence.
func Judge(c Case) (v Verdict) {
	v.Reasons = slices.Clone(c.Faults)
	worst := c.Error.Worst()
	switch {
	case c.Faults != nil:
	case math.IsInf(worst, 0):
		v.Reasons = append(v.Reasons, "there was no second solve to estimate the error by")
	case worst > WorstError:
		v.Reasons = append(v.Reasons, fmt.Sprintf("the error in %v is about %s of its spread", c.worstField(), Round(worst)))
	case worst > c.Accuracy && c.Accuracy > 0:
		v.Reasons = append(v.Reasons, fmt.Sprintf("the error in %v is about %s, and %s was asked for", c.worstField(), Round(worst), Round(c.Accuracy)))
	}
	for _, o := range c.Outputs {
		switch {
		case v.Reasons != nil || o.Size == 0:
		case !finite.All(o.Value):
			v.Reasons = append(v.Reasons, fmt.Sprintf("%s is not a finite number: check its formula and its region", o.Name))
		case !(o.Error <= WorstError*o.Size):
			v.Reasons = append(v.Reasons, fmt.Sprintf("%s is %.3g, with an error of about %s", o.Name, o.Value, Round(o.Error)))
		}
	}
	for _, t := range c.Terms {
		if c.counts(t) && !t.Measured && !(t.Misfit <= Unsolved || c.Confirmed && t.Misfit <= unsolvedIfConfirmed) && v.Reasons == nil {
			v.Reasons = append(v.Reasons, fmt.Sprintf("the residual of %q stays large, with a misfit of %.2g", t.Name, t.Misfit))
		}
	}
	if v.Reasons != nil {
		v.Reasons = append(v.Reasons, c.explain()...)
	} else if c.Obstacle != "" {
		v.Notes = append(v.Notes, "work stopped early, because "+c.Obstacle)
	}
	if c.Overrun != "" {
		v.Reasons = append(v.Reasons, c.Overrun)
	}
	if !slices.Contains(c.Faults, Unmoved) {
		v.judgeUniqueness(c)
	}
	v.judgeFit(c)
	return v
}

// counts reports whether a term has a say. One that an unfinished run has not reached has none.
func (c Case) counts(t Term) bool {
	return t.Weight > 0 && (!math.IsNaN(t.MeanSquare) || c.Faults == nil)
}

func (c Case) worstField() expr.Expr {
	return c.System.Fields()[max(slices.Index(c.Error.Fields, c.Error.Worst()), 0)]
}

// Round returns an error to one digit, such as 4e-6 or 0.3.
func Round(x float64) string {
	var digit, exponent int
	if _, err := fmt.Sscanf(fmt.Sprintf("%.0e", x), "%de%d", &digit, &exponent); err != nil || exponent >= -2 {
		return fmt.Sprintf("%.1g", x)
	}
	return fmt.Sprintf("%de%d", digit, exponent)
}

// explain says where the trouble is, and what is likely to cause it.
func (c Case) explain() (lines []string) {
	if slices.ContainsFunc(c.Faults, func(fault string) bool { return fault == Collapse || fault == Unmoved || fault == Singular }) {
		return nil
	}
	worst := Term{}
	for _, t := range c.Terms {
		if !t.Measured && t.Weight > 0 && t.Misfit > worst.Misfit {
			worst = t
		}
	}
	if place := cmp.Or(c.Spot.Place, worst.Place); place != "" {
		lines = append(lines, "it is worst near "+place)
	}
	if worst.Term != nil {
		lines = append(lines, fmt.Sprintf("the term that is met least well is %q", worst.Name))
	}
	return append(lines, c.cause())
}

func (c Case) cause() string {
	timed := c.System.Domain.HasTime()
	switch worst := c.Error.Worst(); {
	case c.Leak > LeastLeak && c.Leak > worst/2 && !c.Hurried:
		return "the equations do not add up over the domain, so there may be no solution: check that what flows in also flows out"
	case worst < 1e-9:
		return "rounding limits the solve: ask for a lower accuracy"
	case c.Obstacle != "" && math.IsInf(worst, 0):
		return c.Obstacle
	case c.Spot.Narrow && timed && !c.System.Ordinary():
		return "the likely cause is a shock, or a front too steep for the time given: a little diffusion would smooth it"
	case c.Spot.Horizon != "":
		return "errors grow exponentially, as in chaos or an instability, and take over near " + c.Spot.Horizon + ": end the time before that"
	case c.Spot.Narrow:
		return "the likely cause is a singular point, or a feature too small for the time given: round the corner, or spread the load"
	case c.Obstacle != "":
		return c.Obstacle
	case c.Hurried:
		return "the likely cause is too little time: give it more"
	}
	return "finer solves have stopped helping, so there may be no solution, or no smooth one"
}

// judgeUniqueness lets only a pressure's level go free, since no other field depends on it.
func (v *Verdict) judgeUniqueness(c Case) {
	const telling = 0.1 // an error at which the fields still show which way they flow
	for _, fault := range c.Lacking {
		if c.Error.Worst() < telling {
			v.Reasons = append(v.Reasons, fmt.Sprintf("the solution is not unique, since at the values that it has come to %v", fault.Err))
		}
	}
	levels := c.System.FreeLevels()
	for _, field := range levels {
		words := fmt.Sprintf("the solution is not unique, since nothing fixes the level of %v: give its value at one point", field)
		if c.System.Multiplier(field) {
			v.Notes = append(v.Notes, words)
		} else {
			v.Reasons = append(v.Reasons, words)
		}
	}
	if loose := slices.DeleteFunc(slices.Clone(c.Loose), func(field expr.Expr) bool { return slices.Contains(levels, field) }); len(loose) > 0 {
		v.Reasons = append(v.Reasons, fmt.Sprintf("the solution is not unique, since %s can move without breaking any term: add a condition that stops that", form.Join(loose)))
	}
}

func (v *Verdict) judgeFit(c Case) {
	fitsReadings := true
	for _, t := range c.Terms {
		switch rms := math.Sqrt(t.MeanSquare); {
		case !t.Measured || !c.counts(t):
		case t.Sigma > 0 && rms > worstSigmas*t.Sigma:
			v.Reasons = append(v.Reasons, fmt.Sprintf("%q is off by %.2g times its sigma", t.Name, rms/t.Sigma))
		case t.Sigma == 0 && t.Misfit > Unsolved:
			fitsReadings = false
			v.Notes = append(v.Notes, fmt.Sprintf("%q is off by %.2g on average: unless its noise is that large, the equations or the fit are wrong", t.Name, rms))
		}
	}
	noisy := slices.ContainsFunc(c.Terms, func(t Term) bool { return t.Measured && t.Weight > 0 && t.Misfit > accurate })
	for _, field := range c.System.Fields() {
		if c.System.Estimated(field) && c.Bands[field] == nil && noisy && v.Reasons == nil {
			v.Reasons = append(v.Reasons, fmt.Sprintf("%v may follow the readings' noise, since a network has no prior or band for it: use patches, or write it with unknown numbers", field))
		}
	}
	// Far from a good fit, an unknown that was badly started has no effect either.
	good := fitsReadings && v.Reasons == nil
	for i, u := range c.Uncertainties {
		switch {
		case !u.Flat && !u.Wide:
			v.StdErrs = append(v.StdErrs, u.StdErr)
		case good && (u.Flat || c.Error.Worst() < accurate):
			v.StdErrs = append(v.StdErrs, math.Inf(1))
		default:
			v.StdErrs = append(v.StdErrs, math.NaN())
			v.Notes = append(v.Notes, fmt.Sprintf("%v has no standard error, since the fit has not settled: train for longer, or start it nearer its value", c.Unknowns[i]))
		}
	}
}
