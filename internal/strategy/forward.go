package strategy

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/patch"
)

// forward is one solve on patches, with any unknowns held still: solve, compare with a richer solve, and refine or stop.
type forward struct {
	setup    *patch.Setup
	accuracy float64
	clock    clock
	reported *form.System // whose outputs must be as good as the fields, or nil
	kept     func() error // is told of each better model

	model   *patch.Model // the best so far
	error   estimate.Error
	state   resolution
	freedom freedom

	steady *patch.Steady
	solved *patch.Solved // that the model is of, if it is steady
}

// freedom is what a solve has found the terms to leave open.
type freedom struct {
	loose    []expr.Expr // the fields that nothing holds
	singular bool        // rounding hides all that resists some other motion
}

func (f freedom) addTo(e *estimate.Evidence) {
	if e.Loose = f.loose; f.singular {
		e.Faults = append(e.Faults, estimate.Singular)
	}
}

// resolution is how far a forward solve has come. A checkpoint holds it.
type resolution struct {
	Errors  []float64 `json:"errors"`  // of each field, or nil if they are not known
	Largest float64   `json:"largest"` // of the estimates so far
	Leak    float64   `json:"leak"`
	Boxes   int       `json:"boxes"`
	Degree  int       `json:"degree"`
	// Of the last whole pass of a march: its tolerance, its time, its distance from the one before, and the fields' sizes.
	Tolerance float64   `json:"tolerance"`
	Seconds   float64   `json:"seconds"`
	Change    float64   `json:"change"`
	Sizes     []float64 `json:"sizes"`
}

// confirming returns the estimate below which it has been seen to fall.
func (r resolution) confirming() float64 { return r.Largest / 4 }

func (r resolution) pass() patch.Pass {
	return patch.Pass{Degree: r.Degree, Tolerance: r.Tolerance, Sizes: r.Sizes}
}

func (r resolution) fits(fields int) bool {
	return r.Degree >= 0 && r.Degree <= patch.MaxDegree && r.Tolerance >= 0 && r.Tolerance < 1 &&
		(r.Sizes == nil || len(r.Sizes) == fields) && (r.Errors == nil || len(r.Errors) == fields)
}

// solve always ends with an error, which is [stopped] if nothing has gone wrong.
func (f *forward) solve() error {
	if f.setup.Aim(f.accuracy); f.setup.Marches() {
		return f.march()
	}
	return f.refine()
}

// worst returns the error that decides when work ends: the fields', and once that is small enough the outputs' too.
func (f *forward) worst() float64 {
	const allowance = 10 // outputs are often slopes on a boundary, which converge later
	worst := f.error.Worst()
	if f.reported == nil || !(worst < f.accuracy) {
		return worst
	}
	outputs, _ := estimate.Outputs(f.reported, f.model, f.error, estimate.Noise{}, false) // the verdict tells of a failure
	for _, o := range outputs {
		if o.Moved > allowance*worst {
			worst = o.Moved / allowance
		}
	}
	// A loose accuracy must not end the work while the verdict still needs the estimate to fall.
	if worst < f.accuracy && f.error.Worst() >= f.state.confirming() {
		if terms, _ := estimate.Measure(f.reported, f.model, nil); estimate.Doubtful(terms) {
			worst = f.accuracy * f.error.Worst() / f.state.confirming()
		}
	}
	return worst
}

// keep makes a model the best so far.
func (f *forward) keep(m *patch.Model, e estimate.Error) error {
	if f.model, f.error, f.state.Errors = m, e, e.Fields; math.IsInf(e.Worst(), 0) {
		f.state.Errors = nil
	} else {
		f.state.Largest = max(f.state.Largest, e.Worst())
	}
	if f.kept == nil {
		return nil
	}
	return f.kept()
}

func (f *forward) keepSolved(solved *patch.Solved, e estimate.Error) error {
	f.solved, f.state.Boxes, f.state.Degree, f.state.Leak = solved, solved.Boxes, solved.Degree, solved.Leak
	return f.keep(f.steady.Model(solved), e)
}

// begin solves on the first boxes, or on those of the model that it resumes from.
func (f *forward) begin(degree int) (solved *patch.Solved, err error) {
	if f.steady = f.setup.NewSteady(); f.model != nil {
		solved, err = f.steady.Resume(f.model, max(f.state.Degree-2, degree), f.accuracy/10)
	} else if solved, err = f.steady.First(degree, f.accuracy/10); err == nil {
		err = f.keepSolved(solved, estimate.Error{})
	}
	if err == nil {
		f.freedom.loose, err = f.steady.Loose(solved)
	}
	return solved, err
}

// refine halves boxes, and now and then compares with features two degrees higher, which are richer everywhere. The
// change from one refinement to the next cannot serve: it is small wherever refinement has not been.
func (f *forward) refine() error {
	degrees := degreesFor(f.setup.Axes(), f.setup.Order())
	solved, err := f.begin(degrees.first)
	var checks []check
	var took time.Duration
	// A check takes that many times the work and the memory of the solve before it.
	for checkRatio, bytesRatio := 1.0, 1.0; err == nil; {
		// The last solve must be a check, and each refinement takes about twice as long as the one before.
		now, last := check{work: solved.Work, residual: solved.Residual}, !f.clock.allows(time.Duration(float64(took)*2*(1+math.Pow(checkRatio, 0.75))))
		if full := 2*bytesRatio*solved.Bytes > f.setup.Memory; dueForCheck(checks, now, f.accuracy) || last || full {
			var richer *patch.Solved
			checkTook := timed(func() { richer, err = f.check(solved, &now, tolerance(checks, now, f.accuracy)) })
			if err != nil {
				break
			}
			checks, checkRatio, bytesRatio = append(checks, now), max(2, richer.Work/solved.Work), richer.Bytes/solved.Bytes
			// A refinement that had to raise the load again is no guide to the next, so the check's own time decides.
			last = last && !f.clock.allows(7*checkTook/2)
			if f.freedom.singular {
				return stopped(Stalled)
			}
			if stop := cmp.Or(judgeChecks(checks, f.accuracy), map[bool]Stop{true: OutOfTime}[last]); stop != 0 {
				return stopped(stop)
			}
			if 2*richer.Bytes > f.setup.Memory {
				return patch.ErrTooLarge
			}
			if promotes(now, solved.Boxes, solved.Degree-degrees.first, f.setup.Axes(), f.accuracy) && richer.Degree+2 <= degrees.last {
				solved, took = richer, checkTook
				continue
			}
		}
		took = timed(func() { solved, err = f.steady.Refine(solved, refinedShare, tolerance(checks, now, f.accuracy)) })
		if solved == nil && err == nil {
			err = stopped(Stalled)
		}
	}
	return err
}

// check fills in a comparison with a richer solve, and keeps that solve unless both its error and its residual are the worse.
func (f *forward) check(solved *patch.Solved, now *check, tolerance float64) (*patch.Solved, error) {
	richer, changes, err := f.steady.Enrich(solved, solved.Degree+2, tolerance)
	if err != nil {
		return nil, err
	}
	now.gain = solved.Residual / richer.Residual
	e := estimate.Error{Fields: changes, Other: f.steady.Model(cmp.Or(richer.Poorer, solved)), Share: steadyShare(solved.Residual, richer.Residual, slices.Max(changes))}
	if f.error.Fields == nil {
		e.Share = max(e.Share, firstShare(slices.Max(changes), richer.Residual))
	}
	if f.setup.HasTrials() {
		if e, err = f.setup.Probe().Compare(f.steady.Model(richer), e.Other, e.Share); err != nil {
			return nil, err
		}
	} else {
		floats.Scale(e.Share, e.Fields)
	}
	for i, x := range e.Fields {
		e.Fields[i] = max(x+richer.Unsettled+richer.Softest.Stuck, leastError(solved.Residual, richer.Residual, richer.Leak))
	}
	f.freedom.singular = richer.Softest.Stuck > estimate.WorstError
	if now.error = e.Worst(); f.freedom.singular || !(now.error > 2*f.error.Worst()) || f.solved == nil || richer.Residual < 1.1*f.solved.Residual {
		err = f.keepSolved(richer, e)
	}
	if f.solved == richer {
		now.error = f.worst()
	}
	now.doubt(solved.Softest, richer.Softest, f.accuracy)
	return richer, err
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}
