// Package estimate says how far a solution can be trusted: whether it solves its problem, and how well its unknowns
// are known. It works on figures that any model can give.
package estimate

import (
	"fmt"
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
)

const (
	// Unsolved is the misfit above which a solution cannot be trusted to a digit or so.
	Unsolved = 0.05
	// accurate is the misfit below which a solution's own error does not swell the standard errors much.
	accurate = 1e-3
	// worstChange is how far a richer solve may move the fields, over their sizes.
	worstChange = 3e-2
	// worstSigmas is how many times their noise the readings may be off.
	worstSigmas = 5
)

// Term is how a stated term is met.
type Term struct {
	*form.Term
	MeanSquare float64
	Misfit     float64 // about the error that the residual may cause, over the size of the fields
}

// Evidence is what a verdict rests on.
type Evidence struct {
	Terms  []Term   // their figures are NaN if they were not measured
	Faults []string // what the solver knows to be wrong
	// Change is how far a richer solve moved the fields, over their sizes. It is 0 for a model that has no such check, and
	// infinite if there was no time for it.
	Change float64
	// Leak is the part of that which comes of equations that do not add up over the domain.
	Leak          float64
	Unknowns      []expr.Expr
	Uncertainties []Uncertainty // of each of those, if they were worked out
}

// Verdict is what comes of the evidence.
type Verdict struct {
	Reasons []string // why the problem is not solved; none if it is
	Notes   []string // on what may or may not be wrong
	// StdErrs is infinite for an unknown that the terms cannot determine, and NaN where that cannot be told yet.
	StdErrs []float64
}

// Judge weighs the evidence.
func Judge(e Evidence) (v Verdict) {
	v.Reasons = e.Faults
	if math.IsInf(e.Change, 0) && e.Faults == nil {
		v.Reasons = []string{"there was no richer solve to check it against"}
	} else if e.Leak > accurate && e.Leak > e.Change/2 {
		v.Reasons = append(v.Reasons, "the equations do not add up over the domain, so there may be no solution: check that what flows in also flows out")
	} else if !(e.Change <= worstChange) && e.Faults == nil {
		v.Reasons = []string{fmt.Sprintf("a richer solve moved the fields by %.2g of their spread", e.Change)}
	}
	fitsReadings, worstMisfit := true, 0.0
	for _, t := range e.Terms {
		switch rms := math.Sqrt(t.MeanSquare); {
		case t.Weight == 0 || math.IsNaN(rms) && e.Faults != nil:
		case t.Measured && t.Sigma > 0 && rms > worstSigmas*t.Sigma:
			v.Reasons = append(v.Reasons, fmt.Sprintf("%q is off by %.2g times its sigma", t.Name, rms/t.Sigma))
		case t.Measured && t.Sigma == 0 && t.Misfit > Unsolved:
			fitsReadings = false
			v.Notes = append(v.Notes, fmt.Sprintf("%q is off by %.2g on average: unless its noise is that large, the equations or the fit are wrong", t.Name, rms))
		case t.Measured:
		case t.Misfit <= Unsolved:
			worstMisfit = max(worstMisfit, t.Misfit)
		default:
			v.Reasons = append(v.Reasons, fmt.Sprintf("the residual of %q stays large, with a misfit of %.2g", t.Name, t.Misfit))
		}
	}
	// Far from a good fit, an unknown that was badly started has no effect either.
	good := fitsReadings && v.Reasons == nil
	for i, u := range e.Uncertainties {
		switch {
		case !u.Flat && !u.Wide:
			v.StdErrs = append(v.StdErrs, u.StdErr)
		case good && (u.Flat || worstMisfit < accurate):
			v.StdErrs = append(v.StdErrs, math.Inf(1))
		default:
			v.StdErrs = append(v.StdErrs, math.NaN())
			v.Notes = append(v.Notes, fmt.Sprintf("%v has no standard error, since the fit has not settled: train for longer, or start it nearer its value", e.Unknowns[i]))
		}
	}
	return v
}
