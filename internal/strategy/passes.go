package strategy

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/patch"
)

// march goes over all the time again and again, each time with shorter steps, smaller boxes and richer features. The
// change from one pass to the next then has every error in it, as far as it has grown.
func (f *forward) march() error {
	axes, order, probe := f.setup.Axes(), f.setup.Order(), f.setup.Probe()
	pass, took := firstPass(axes, order), time.Duration(f.state.Seconds*float64(time.Second))
	if f.state.Tolerance == 0 {
		f.model = nil // it is of part of a first pass
	}
	for idle, worst := 0, f.worst(); worst >= f.accuracy; worst = f.worst() {
		if f.model != nil {
			var ok bool
			if pass, ok = nextPass(f.state.pass(), axes, order, f.clock.room(took), f.accuracy/worst); !ok && f.state.Errors != nil {
				return stopped(OutOfTime)
			}
		}
		if idle == 2 || pass.Tolerance < 1e-15 {
			return stopped(Stalled)
		}
		var marched *patch.Marched
		var err error
		if f.model == nil {
			marched, took, err = f.firstMarch(&pass)
		} else {
			took = timed(func() { marched, err = f.setup.March(pass) })
		}
		if err != nil {
			return err
		}
		e, change := estimate.Error{}, 0.0
		if f.model != nil {
			if e, err = probe.Compare(marched.Model, f.model, 1); err != nil {
				return err
			}
			change = slices.Max(e.Fields)
			e.Share = marchShare(pass.Tolerance/f.state.Tolerance, change, f.state.Change)
			floats.Scale(e.Share, e.Fields)
			floats.AddConst(roundingError, e.Fields)
		}
		// A change that is small and no longer falls is rounding.
		if idle++; change < f.state.Change/2 || f.state.Change == 0 && change > 0 || change > 1e-6 || f.model == nil {
			idle = 0
		}
		f.state = resolution{Largest: f.state.Largest, Boxes: marched.Boxes, Degree: pass.Degree, Tolerance: pass.Tolerance, Seconds: took.Seconds(), Change: change, Sizes: marched.Sizes}
		if err := f.keep(marched.Model, e); err != nil {
			return err
		}
	}
	return stopped(Converged)
}

// firstMarch tightens a pass for as long as that puts off a blow-up, which the pass's own error may have set off: ahead
// of a front that runs into an unstable state, any error grows. If all fail, it keeps the one that came furthest.
func (f *forward) firstMarch(pass *patch.Pass) (marched *patch.Marched, took time.Duration, failure error) {
	for furthest := 0.0; ; *pass = stricter(*pass, f.setup.Axes(), f.setup.Order()) {
		var err error
		if took = timed(func() { marched, err = f.setup.March(*pass) }); err == nil {
			f.model = nil
			return marched, took, nil
		} else if marched == nil {
			return nil, took, cmp.Or(failure, err)
		}
		first, last, _ := marched.Model.Reach()
		if last-first < 1.03*furthest {
			return nil, took, failure
		}
		f.model, f.state.Boxes, furthest, failure = marched.Model, marched.Boxes, last-first, err
		if !errors.Is(err, patch.ErrShortStep) || furthest == 0 || pass.Tolerance < 1e-12 || !f.clock.allows(5*took) {
			return nil, took, failure
		}
	}
}
