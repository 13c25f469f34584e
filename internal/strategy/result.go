package strategy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/torch"
)

// result returns the training as it stands, with the state that it resumes from.
func (t *training) result(checkpoint *state) *Result {
	s, m := t.state.clone(), t.setup.March
	autograd, notes := t.opener.State()
	r := &Result{
		Stop: t.stop, Steps: s.steps, Windows: len(s.windows), Elapsed: time.Since(t.clock.start) - t.clock.aside,
		Method: s.method, Autograd: autograd, Notes: slices.Concat(notes, s.notes), Checkpoint: checkpoint.encode,
	}
	var fits []network.Window
	for _, w := range s.windows {
		fits = append(fits, w.fit)
		r.Loss += w.fit.Terms.Loss().Total / float64(len(s.windows))
	}
	r.Model = t.modelOf(fits)

	e := &r.Evidence
	if t.assessor.freedom.addTo(e); t.assessor.latest.Fields != nil {
		e.Error = t.assessor.latest.WithFunctions(t.setup.System)
	}
	if !t.judged && s.steps == 0 {
		fits, r.Loss = nil, math.NaN()
		e.Faults = append(e.Faults, "the time ran out before the kernels were compiled")
	}
	if covered := s.covered(); covered.Low > m.Low || covered.High < m.High {
		e.Faults = append(e.Faults, fmt.Sprintf("training has covered only %v from %.4g to %.4g", m.Symbol, covered.Low, covered.High))
	}
	if _, misfit := overWindows(fits, func(t network.Term) bool { return t.Role == form.Joint }); misfit > estimate.Unsolved {
		e.Faults = append(e.Faults, fmt.Sprintf("the windows do not join up, with a misfit of %.2g", misfit))
	}
	for _, stated := range t.setup.System.Stated.Terms {
		square, misfit := overWindows(fits, func(t network.Term) bool { return t.Role != form.Joint && t.ID == stated.ID })
		e.Terms = append(e.Terms, estimate.Term{Term: stated, MeanSquare: square, Misfit: misfit})
	}
	return r
}

// overWindows returns some terms' mean square over the windows that have them, and their misfit. The errors of
// equations and joints add up from one window to the next. Both are NaN if no window has such a term.
func overWindows(windows []network.Window, match func(network.Term) bool) (square, misfit float64) {
	count := 0.0
	for _, w := range windows {
		for _, t := range w.Terms {
			if !match(t) {
				continue
			}
			count, square = count+1, square+t.MeanSquare
			if t.Role == form.Equation || t.Role == form.Joint {
				misfit += t.Misfit()
			} else {
				misfit = math.Max(misfit, t.Misfit())
			}
		}
	}
	if count == 0 {
		return math.NaN(), math.NaN()
	}
	return square / count, misfit
}

// mostLinearised is how many weights a fit may have for its standard errors to be worked out.
const mostLinearised = 6000

// finalResult adds what takes too long to work out after every round.
func (t *training) finalResult(checkpoint *state) *Result {
	if t.stop != Interrupted {
		t.assess()
	}
	r, w, system := t.result(checkpoint), t.window().fit, t.setup.System
	if e := t.assessor.latest; e.Other != nil && e.Worst() > min(t.config.Accuracy, estimate.WorstError) {
		r.Evidence.Spot = t.assessor.probe.Locate(r.Model, e)
	}
	err := torch.Scope(func() {
		if len(t.state.windows) == 1 && t.stage.Collapsed() {
			r.Evidence.Faults = append(r.Evidence.Faults, estimate.Collapse)
		}
		if n := float64(len(w.Best)); len(system.Unknowns) > 0 && n <= mostLinearised && t.room.fits(n, n) {
			fit := estimate.Fit{Weights: w.Best, Unknowns: len(system.Unknowns), PhysicsLoss: w.Terms.Loss().Physics}
			fit.Squares, fit.Normal, fit.Units, fit.Noise = t.stage.Linearise()
			fit.Step = map[torch.DType]float64{torch.Float32: 1e-3, torch.Float64: 1e-6}[t.setup.Machine.Options.DType]
			r.Evidence.Unknowns, r.Evidence.Uncertainties = system.Stated.Unknowns, estimate.Uncertainties(fit)
		}
	})
	if err != nil && !errors.Is(err, torch.ErrOutOfMemory) {
		r.Notes = append(r.Notes, fmt.Sprintf("there are no standard errors, because %v", err))
	}
	return r
}
