package strategy

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/patch"
)

// fitUnknowns goes in stages. Each solves at the latest values to some accuracy, and then fits at that resolution. The
// estimate of a stage's error holds only if its fit has left the fields much as they were.
func (p *patching) fitUnknowns() error {
	expansion, _ := p.system.Expansion() // the patches have taken the system
	problem, values := fit.New(p.system, expansion), p.system.Starts(expansion)
	improve := problem.Search
	if p.best.model != nil {
		values = p.best.model.Values()
	}
	for accuracy, stages := max(searchAccuracy(expansion.Series != nil), p.config.Accuracy), 0; stages < mostStages; stages++ {
		f := &forward{setup: p.newSetup(values), accuracy: accuracy, clock: p.shareOfTime(len(values))}
		err := f.solve()
		stop, ended := errors.AsType[stopped](err)
		switch {
		case p.ctx.Err() != nil || stop == stopped(OutOfSteps):
			if p.best.model == nil && f.model != nil {
				p.best = f
			}
			return err
		case p.fit != nil && p.best.state.Errors != nil && stages > 1 && !(f.error.Worst() < p.best.error.Worst()/2):
			if p.anchored {
				return p.obey()
			}
			return err // no better resolution is to be had
		case f.model == nil || !ended && f.state.Errors == nil:
			return fmt.Errorf("%w at the unknowns' latest values (%w)", patch.ErrNewton, err)
		}
		if p.fit == nil { // so that there is a result, should the fit outlast the time
			p.best = f
			if err := p.observer.publish(p.result(), false); err != nil {
				return err
			}
		}
		result, err := improve(p.ctx, p.simulator(f), values)
		if result == nil || err != nil && p.fit != nil {
			return cmp.Or(p.ctx.Err(), fmt.Errorf("%w near the unknowns' latest values (%w)", patch.ErrNewton, err))
		}
		moved := f.adopt(result.Model().(*patch.Model))
		if !(moved < stillValid) || p.anchored {
			problem.Forget()
		}
		p.best, p.fit, values, improve = f, result, result.Values(), problem.Polish
		if err := cmp.Or(err, p.publish()); err != nil {
			return err
		}
		fine := fineEnough(result.Scatter(), expansion.Series != nil)
		if p.anchored && stages > 0 && result.Settled && accuracy < 1.5*fine {
			return p.obey()
		}
		var done bool
		if accuracy, done = nextStage(stage{accuracy, f.error.Worst(), moved, result.Scatter(), stages == 0}, p.config.Accuracy); done {
			return stopped(Converged)
		}
		if p.anchored && result.Settled {
			accuracy = max(accuracy, fine)
		}
	}
	return stopped(Stalled)
}

// obey ends a fit whose readings stand in for conditions, once their noise is far above the fields' error. It keeps the
// unknowns, and moves the fields no further than it takes for the equations to hold.
func (p *patching) obey() error {
	f := &forward{setup: p.newSetup(p.fit.Values()), accuracy: p.config.Accuracy, clock: p.clock, model: p.best.model, state: p.best.state}
	f.setup.Hold, f.state.Degree = true, f.state.Degree+2
	f.kept = func() error {
		p.best = f
		return p.publish()
	}
	return f.solve()
}

// shareOfTime returns the clock for a stage's first solve, which must leave time for all those of its fit.
func (p *patching) shareOfTime(unknowns int) clock {
	if p.clock.limit == 0 {
		return clock{}
	}
	return clock{start: time.Now(), limit: max(p.clock.limit-time.Since(p.clock.start), time.Millisecond) / time.Duration(4+min(4*unknowns, 16))}
}

// adopt replaces the model by one at other values of the unknowns, and returns how far that has moved the fields.
func (f *forward) adopt(m *patch.Model) (moved float64) {
	difference, _ := f.setup.Probe().Compare(m, f.model, 1) // a failure is no estimate, and so is infinite
	if moved = difference.Worst(); !(moved < stillValid) {
		f.error, f.state.Errors = estimate.Error{}, nil
	} else if f.error.Other != nil {
		f.error.Base = f.model
	}
	f.model = m
	return moved
}

// simulator returns one at a solve's resolution.
func (p *patching) simulator(f *forward) fit.Simulator {
	s := fit.Simulator{Error: min(f.error.Worst(), f.accuracy, estimate.WorstError), Threads: f.setup.Threads, March: f.setup.Along()}
	if !f.setup.Marches() {
		varier := f.steady.NewVarier(f.solved, max(s.Error/100, 1e-12))
		s.Nudge = func(values []float64) model.Model { return varier.Nudge(values) }
		s.Solve = func(values []float64, _ float64) (model.Model, error) {
			if err := p.step(); err != nil {
				return nil, err
			}
			return varier.Solve(values)
		}
		return s
	}
	// A wild trial may be far stiffer than the solution, and is not worth following.
	pass, most := f.state.pass(), 5000+20*f.model.Steps()
	if p.fit == nil {
		pass.Sizes = nil // those at a first guess may be far out
	}
	s.Solve = func(values []float64, short float64) (model.Model, error) {
		setup, pass, steps := p.newSetup(values), pass, 0
		setup.Threads, setup.Memory, pass.Short = max(1, s.Threads/len(values)), setup.Memory/float64(min(s.Threads, len(values))), short
		setup.Step = func() error {
			if steps++; steps > most {
				return errors.New("a trial takes too many steps")
			}
			return p.ctx.Err()
		}
		marched, err := setup.March(pass)
		if err != nil {
			return nil, err
		}
		return marched.Model, nil
	}
	return s
}
