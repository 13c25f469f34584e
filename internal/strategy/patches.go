package strategy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/patch"
	"github.com/gopinn/gopinn/torch"
)

// patching is one run of the patches: solve, compare with a richer solve, and refine or stop.
type patching struct {
	ctx      context.Context
	config   Config
	system   *form.System
	setup    *patch.Setup
	observer observer
	clock    clock

	model *patch.Model // the best so far
	state patchState
	shown time.Time
}

// patchState is what a checkpoint holds besides the model.
type patchState struct {
	Steps  int     `json:"steps"`
	Change float64 `json:"change"` // between the model and the poorer one before it; 0 if that is not known
	Leak   float64 `json:"leak"`
	Boxes  int     `json:"boxes"`
	Degree int     `json:"degree"`
	// Of the last whole pass of a march: its tolerance, its time, and the fields' sizes.
	Tolerance float64   `json:"tolerance"`
	Seconds   float64   `json:"seconds"`
	Sizes     []float64 `json:"sizes"`
}

// stopped is the error by which a run ends early.
type stopped Stop

func (stopped) Error() string { return "the run has stopped" }

func solvePatches(ctx context.Context, c Config, o observer) error {
	if c.Time != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, c.Start.Add(c.Time), stopped(OutOfTime))
		defer cancel()
	}
	p := &patching{ctx: ctx, config: c, system: c.Network.System, observer: o, clock: clock{start: c.Start, limit: c.Time}, model: c.ResumePatches}
	if c.Resume != nil && (json.Unmarshal(c.Resume, &p.state) != nil || !p.state.fits(len(p.system.Fields()))) {
		return ErrMisfit
	}
	p.setup = patch.NewSetup(ctx, p.system)
	p.setup.Threads, p.setup.Memory, p.setup.Step = c.Network.Machine.Threads, roomOn(torch.CPU).bytes, p.step
	solve := p.refine
	if p.setup.Marches() {
		solve = p.march
	}
	err := solve()
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = context.Cause(ctx)
	}
	stop, ended := errors.AsType[stopped](err)
	var notes []string
	switch {
	case p.model == nil && ended:
		return errors.New("the time or the steps ran out before a first solve")
	case p.model == nil || errors.As(err, new(observeError)):
		return err
	case ended:
	case ctx.Err() != nil:
		stop = stopped(Interrupted)
	default:
		stop, notes = stopped(Stalled), []string{err.Error()}
	}
	r := p.result()
	r.Stop, r.Notes = Stop(stop), notes
	r.Evidence.Terms, r.Evidence.Faults = estimate.Measure(p.system, p.model, r.Evidence.Faults)
	return o.publish(r, false)
}

func (s patchState) fits(fields int) bool {
	return s.Degree >= 0 && s.Degree <= patch.MaxDegree && s.Tolerance >= 0 && s.Tolerance < 1 && (s.Sizes == nil || len(s.Sizes) == fields)
}

// observeError is one from the caller's function.
type observeError struct{ error }

func (e observeError) Unwrap() error { return e.error }

func (p *patching) step() error {
	if p.config.Steps != 0 && p.state.Steps >= p.config.Steps {
		return stopped(OutOfSteps)
	}
	if p.state.Steps++; time.Since(p.shown) > 100*time.Millisecond {
		p.shown = time.Now()
		p.observer.progress(p.state.Steps, cmp.Or(p.state.Change, 1))
	}
	return p.ctx.Err()
}

func (p *patching) result() *Result {
	state := p.state
	r := &Result{
		Model: p.model, Steps: state.Steps, Windows: 1, Boxes: state.Boxes, Elapsed: time.Since(p.clock.start) - p.clock.aside, Method: GaussNewton,
		Loss: cmp.Or(state.Change, math.NaN()), Checkpoint: func() ([]byte, error) { return json.Marshal(state) },
	}
	r.Evidence.Change = cmp.Or(state.Change, math.Inf(1))
	r.Evidence.Leak = state.Leak
	if first, last, whole := p.model.Reach(); !whole {
		r.Evidence.Faults = []string{fmt.Sprintf("training has covered only %v from %.4g to %.4g", p.system.March().Symbol, first, last)}
	}
	return r
}

// keep makes a model the best so far.
func (p *patching) keep(m *patch.Model, change float64) (err error) {
	p.model, p.state.Change = m, change
	p.clock.setAside(func() {
		if err = p.observer.publish(p.result(), true); err != nil {
			err = observeError{err}
		}
	})
	return err
}

// refine halves boxes, and now and then compares with features two degrees higher, which are richer everywhere. The
// change from one refinement to the next cannot serve: it is small wherever refinement has not been.
func (p *patching) refine() (err error) {
	steady, accuracy := p.setup.NewSteady(), p.config.Accuracy
	degrees := degreesFor(p.setup.Axes(), p.setup.Order())
	var solved *patch.Solved
	if p.model != nil {
		solved, err = steady.Resume(p.model, max(p.state.Degree-2, degrees.first), accuracy/10)
	} else if solved, err = steady.First(degrees.first, accuracy/10); err == nil {
		p.state.Boxes, p.state.Degree = solved.Boxes, solved.Degree
		err = p.keep(steady.Model(solved), 0)
	}
	var checks []check
	var took, checkTook time.Duration
	for checkRatio := 1.0; err == nil; {
		// The last solve must be a check, and each refinement takes about twice as long as the one before.
		now, last := check{work: solved.Work, residual: solved.Residual}, !p.clock.allows(time.Duration(float64(took)*(2.5+3*checkRatio)))
		full := 2*checkRatio*solved.Bytes > p.setup.Memory
		if dueForCheck(checks, now, accuracy) || last || full {
			var richer *patch.Solved
			checkTook = timed(func() {
				richer, now.change, err = steady.Enrich(solved, solved.Degree+2, tolerance(checks, now, accuracy))
			})
			if err != nil {
				break
			}
			now.change, now.gain, checkRatio = max(now.change, richer.Leak, 1e-16), solved.Residual/richer.Residual, max(2, richer.Work/solved.Work)
			if checks = append(checks, now); p.state.Change == 0 || now.change < 2*p.state.Change {
				p.state.Boxes, p.state.Degree, p.state.Leak = richer.Boxes, richer.Degree, richer.Leak
				err = p.keep(steady.Model(richer), now.change)
			}
			if stop := cmp.Or(judgeChecks(checks, accuracy), map[bool]Stop{true: OutOfTime}[last]); err != nil || stop != 0 {
				return cmp.Or[error](err, stopped(stop))
			}
			if 2*richer.Bytes > p.setup.Memory {
				return patch.ErrTooLarge
			}
			if now.gain > smoothGain(p.setup.Axes()) && richer.Degree+2 <= degrees.last {
				solved, took = richer, checkTook
				continue
			}
		}
		took = timed(func() { solved, err = steady.Refine(solved, refinedShare, tolerance(checks, now, accuracy)) })
		if solved == nil && err == nil {
			err = stopped(Stalled)
		}
	}
	return err
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// march goes over all the time again and again, each time with shorter steps, smaller boxes and richer features. The
// change from one pass to the next then has every error in it, as far as it has grown.
func (p *patching) march() error {
	whole, _ := p.system.Domain.Region() // the equations have points in it
	points := whole.Draw(8000, rand.New(rand.NewPCG(0, 0)))
	pass, took := firstPass(p.setup.Axes(), p.setup.Order()), time.Duration(p.state.Seconds*float64(time.Second))
	if p.state.Tolerance == 0 {
		p.model = nil // it is of part of a first pass
	}
	for idle := 0; p.state.Change == 0 || p.state.Change >= p.config.Accuracy; {
		if p.model != nil {
			var ok bool
			last := patch.Pass{Degree: p.state.Degree, Tolerance: p.state.Tolerance, Sizes: p.state.Sizes}
			if pass, ok = nextPass(last, p.setup.Axes(), p.setup.Order(), p.clock.room(took)); !ok && p.state.Change != 0 {
				return stopped(OutOfTime)
			}
		}
		if idle == 2 || pass.Tolerance < 1e-15 {
			return stopped(Stalled)
		}
		var marched *patch.Marched
		var err error
		if took = timed(func() { marched, err = p.setup.March(pass) }); err != nil {
			if p.model == nil && marched != nil {
				p.model, p.state.Boxes = marched.Model, marched.Boxes
			}
			return err
		}
		change := 0.0
		if p.model != nil {
			change = max(patch.Distance(p.system, marched.Model, p.model, points, marched.Sizes), 1e-16)
		}
		// A change that is small and no longer falls is rounding.
		if idle++; change < p.state.Change/2 || p.state.Change == 0 || change > 1e-6 {
			idle = 0
		}
		p.state.Tolerance, p.state.Seconds, p.state.Sizes, p.state.Boxes, p.state.Degree = pass.Tolerance, took.Seconds(), marched.Sizes, marched.Boxes, pass.Degree
		if err := p.keep(marched.Model, change); err != nil {
			return err
		}
	}
	return stopped(Converged)
}
