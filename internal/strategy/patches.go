package strategy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/patch"
	"github.com/gopinn/gopinn/torch"
)

// patching is one run of the patches: a forward solve, or a fit that takes many.
type patching struct {
	ctx      context.Context
	config   Config
	system   *form.System
	anchored bool
	observer observer
	clock    clock

	best  *forward    // that has the answer so far
	fit   *fit.Result // that the answer comes of, or nil
	steps int
	shown time.Time
}

// patchState is what a checkpoint holds besides the model.
type patchState struct {
	Steps int `json:"steps"`
	resolution
}

// stopped is the error by which a run ends.
type stopped Stop

func (stopped) Error() string { return "the run has stopped" }

func solvePatches(ctx context.Context, c Config, o observer) error {
	if c.Time != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, c.Start.Add(c.Time), stopped(OutOfTime))
		defer cancel()
	}
	p := &patching{ctx: ctx, config: c, system: c.Network.System, anchored: patch.Anchored(c.Network.System), observer: o, clock: clock{start: c.Start, limit: c.Time}}
	var saved patchState
	if c.Resume != nil && (json.Unmarshal(c.Resume, &saved) != nil || !saved.fits(len(p.system.Solved()))) {
		return ErrMisfit
	}
	p.steps, p.best = saved.Steps, &forward{model: c.ResumePatches, state: saved.resolution, error: estimate.Error{Fields: saved.Errors}}
	var err error
	if p.system.Estimates() {
		err = p.fitUnknowns()
	} else {
		p.best.setup, p.best.accuracy, p.best.clock, p.best.kept = p.newSetup(nil), c.Accuracy, p.clock, p.publish
		p.best.reported = p.system
		err = p.best.solve()
	}
	return p.finish(err)
}

// finish publishes the result of work that has ended with some error.
func (p *patching) finish(err error) error {
	if p.ctx.Err() != nil && errors.Is(err, p.ctx.Err()) {
		err = context.Cause(p.ctx)
	}
	stop, ended := errors.AsType[stopped](err)
	var obstacle string
	switch {
	case p.best.model == nil && ended:
		return errors.New("the time or the steps ran out before a first solve")
	case p.best.model == nil || errors.As(err, new(observeError)):
		return err
	case ended:
	case p.ctx.Err() != nil:
		stop = stopped(Interrupted)
	default:
		stop, obstacle = stopped(Blocked), err.Error()
	}
	r := p.result()
	r.Stop, r.Evidence.Obstacle = Stop(stop), obstacle
	r.examine(&r.Evidence)
	r.examine = nil // the run may yet be given up, just as it ends
	return p.observer.publish(r, false)
}

// observeError is one from the caller's function.
type observeError struct{ error }

func (e observeError) Unwrap() error { return e.error }

func (p *patching) newSetup(values []float64) *patch.Setup {
	s := patch.NewSetup(p.ctx, p.system, values, p.anchored)
	s.Threads, s.Memory, s.Step = p.config.Network.Machine.Threads, roomOn(torch.CPU).bytes, p.step
	return s
}

func (p *patching) step() error {
	if p.config.Steps != 0 && p.steps >= p.config.Steps {
		return stopped(OutOfSteps)
	}
	if p.steps++; time.Since(p.shown) > 100*time.Millisecond {
		p.shown = time.Now()
		p.observer.progress(p.steps, min(p.best.error.Worst(), 1))
	}
	return p.ctx.Err()
}

func (p *patching) result() *Result {
	f, state := *p.best, patchState{p.steps, p.best.state}
	r := &Result{
		Model: f.model, Steps: p.steps, Windows: 1, Boxes: state.Boxes, Elapsed: time.Since(p.clock.start) - p.clock.aside, Method: GaussNewton,
		Loss: math.NaN(), Checkpoint: func() ([]byte, error) { return json.Marshal(state) },
	}
	if r.Evidence.Leak = state.Leak; state.Errors != nil {
		r.Evidence.Error, r.Loss = f.error.WithFunctions(p.system), f.error.Worst()
		r.Evidence.Confirmed = r.Loss < state.confirming()
	}
	if first, last, whole := f.model.Reach(); !whole {
		r.Evidence.Faults = []string{fmt.Sprintf("training has covered only %v from %.4g to %.4g", f.model.Along(), first, last)}
	}
	f.freedom.addTo(&r.Evidence)
	if p.system.Estimates() && (p.fit == nil || !p.fit.Settled) {
		r.Evidence.Faults = append(r.Evidence.Faults, "the fit of the unknowns has not settled")
	} else if p.fit != nil {
		p.fit.Describe(&r.Evidence)
		r.Evidence.Noise.Direct = p.anchored
	}
	r.examine = func(e *estimate.Evidence) { p.examine(&f, e) }
	return r
}

// examine adds how well a solve meets each term, and where it is worst.
func (p *patching) examine(f *forward, e *estimate.Evidence) {
	e.Terms, e.Faults = estimate.Measure(p.system, f.model, slices.Clip(e.Faults))
	if _, _, whole := f.model.Reach(); !whole {
		e.Spot.Place = p.system.Near(f.model.Front(), 0)
	} else if f.setup != nil && f.error.Worst() > min(p.config.Accuracy, estimate.WorstError) {
		e.Spot = f.setup.Probe().Locate(f.model, f.error)
	}
}

// publish tells the caller of the best so far.
func (p *patching) publish() (err error) {
	p.clock.setAside(func() {
		if err = p.observer.publish(p.result(), true); err != nil {
			err = observeError{err}
		}
	})
	return err
}
