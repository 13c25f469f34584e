package strategy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/torch"
)

// run is one training.
type run struct {
	Config
	ctx     context.Context
	problem *form.System
	march   march
	state   *State
	stage   *stage // of the window in hand, or nil

	stop          Stop
	begun, judged bool
	stepped       time.Time // when the last step of this round began
	start, shown  time.Time
	stepTook      time.Duration // in the last round
	opening       time.Duration // the longest that compiling has taken
	aside         time.Duration // spent on compiling and on the caller
}

// Run trains until the problem has converged or stalled, or the steps, the time or the context run out.
// Call it inside a [torch.Scope].
func Run(ctx context.Context, p *form.System, c Config) (*Result, error) {
	r := &run{Config: c, ctx: ctx, problem: p, march: findMarch(p), start: c.Start, aside: time.Since(c.Start), state: &State{}}
	defer r.leave()
	if c.Resume == nil {
		r.state.Windows = []Window{{Low: r.march.low, High: r.march.high, Parent: -1, Hidden: r.firstHidden()}}
		r.state.Method, r.state.Goal = r.chooseMethod(), r.Tolerance
	} else if err := r.resume(); err != nil {
		return nil, err
	}
	for {
		checkpoint := r.state.clone()
		err := torch.Try(r.turn)
		if outOfMemory(err) && r.state.Method <= Broyden {
			r.fallBack(checkpoint)
			continue
		}
		if _, notFinite := errors.AsType[*NotFiniteError](err); notFinite {
			return r.result(checkpoint), err
		}
		if err != nil {
			return nil, err
		}
		if r.stop != 0 {
			return r.finish(checkpoint)
		}
		start := time.Now()
		if err := c.Round(r.result(r.state.clone())); err != nil {
			return nil, err
		}
		r.aside += time.Since(start)
	}
}

// turn does a round, and gets ready for the next.
func (r *run) turn() error {
	s := r.enter()
	if !finite.All(losses(s.window.Terms)[0]) {
		return s.notFinite()
	}
	if !slices.ContainsFunc(r.state.Windows, func(w Window) bool { return w.Stop == 0 }) {
		r.stop = slices.MaxFunc(r.state.Windows, func(a, b Window) int { return int(a.Stop - b.Stop) }).Stop
		return nil
	}
	if s.window.Stop == 0 && !s.round() {
		return nil
	}
	changed := s.window.Stop == 0 && s.adapt()
	if r.steer() || changed {
		r.leave()
		// A window that had stopped must go on if its parent has moved since.
		if w := r.enter().window; w.Stop != 0 && losses(w.Terms)[0] > 4*w.History[len(w.History)-1][0] {
			w.Stop, w.History = 0, nil
		}
	}
	return nil
}

func (r *run) enter() *stage {
	if r.stage == nil {
		r.stage = r.open(r.state.Current)
	}
	return r.stage
}

func (r *run) leave() {
	if r.stage != nil {
		r.stage.close()
		r.stage = nil
	}
}

// step counts a step, unless it is time to stop. It leaves room for the step and for what follows the last.
func (r *run) step() bool {
	now := time.Now()
	if !r.stepped.IsZero() {
		r.stepTook = max(r.stepTook, now.Sub(r.stepped)/2)
	}
	r.stepped = now
	switch {
	case r.ctx.Err() != nil:
		r.stop = Interrupted
	case r.Steps != 0 && r.state.Steps >= r.Steps:
		r.stop = OutOfSteps
	case r.Time != 0 && now.Sub(r.start)+4*r.stepTook > r.Time:
		r.stop = OutOfTime
	default:
		r.state.Steps++
	}
	if r.stop != 0 || now.Sub(r.shown) > 100*time.Millisecond {
		r.shown = now
		r.Progress(r.state.Steps, losses(r.stage.window.Terms)[0])
	}
	return r.stop == 0
}

func outOfMemory(err error) bool {
	return err != nil && slices.ContainsFunc([]string{"allocate memory", "out of memory", "bad_alloc"}, func(words string) bool {
		return strings.Contains(err.Error(), words)
	})
}

// fallBack starts a round again with a method that needs no matrix.
func (r *run) fallBack(from *State) {
	r.leave()
	r.state = from
	r.switchMethod(r.replace(r.state.Method, LBFGS, "its matrix did not fit in memory"))
}

func (r *run) switchMethod(method Method) {
	r.state.Method = method
	for i := range r.state.Windows {
		r.state.Windows[i].Memory = descent.Memory{}
	}
}

// NotFiniteError names a term that is not finite at the starting weights.
type NotFiniteError struct {
	Term string
	Loss float64
}

func (e *NotFiniteError) Error() string { return fmt.Sprintf("%s is %v", e.Term, e.Loss) }

func (s *stage) notFinite() error {
	i := max(slices.IndexFunc(s.window.Terms, func(t TermState) bool { return !finite.All(t.Weight * t.Square) }), 0)
	return &NotFiniteError{s.probes[i].Name, s.window.Terms[i].Weight * s.window.Terms[i].Square}
}
