package strategy

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/patch"
	"github.com/gopinn/gopinn/torch"
)

// A network's error is estimated in two ways. Its own past shows how much error goes with how much residual: the
// fields have moved so far while the residual fell so much. That cannot see what no point has hit, or a false solution
// with a small residual. So where patches can take the problem, they are asked for a second opinion.

// milestone is all the windows, as they were at an earlier round.
type milestone []network.Window

const (
	milestoneGap   = 0.5 // the most that the residual may be, over that at the last one, for a new one
	mostMilestones = 4
	telling        = 0.4 // the most that it may be, for the distance from a milestone to be mostly that one's error
)

// fall returns the residual of the equations and the conditions now, over that at a milestone, both by the present
// weights. It is NaN if the windows have changed since.
func fall(then, now milestone) float64 {
	if !slices.EqualFunc(then, now, func(a, b network.Window) bool { return a.Span == b.Span && len(a.Terms) == len(b.Terms) }) {
		return math.NaN()
	}
	var before, after float64
	for i, w := range now {
		terms := slices.Clone(then[i].Terms)
		for j := range terms {
			terms[j].Weight = w.Terms[j].Weight
		}
		before, after = before+math.Sqrt(terms.Loss().Physics), after+math.Sqrt(w.Terms.Loss().Physics)
	}
	return after / before
}

// witnesses returns which milestones to estimate by, given the fall since each: the latest two that are telling, or else
// the one that comes nearest to it.
func witnesses(falls []float64) (chosen []int) {
	for i, fall := range slices.Backward(falls) {
		if fall <= telling && len(chosen) < 2 {
			chosen = append(chosen, i)
		}
	}
	if chosen == nil && len(falls) > 0 && slices.Min(falls) < 0.95 {
		return []int{floats.MinIdx(falls)}
	}
	return chosen
}

func (s *state) now() (m milestone) {
	for _, w := range s.windows {
		w.fit.Weights, w.fit.Memory, w.fit.Terms = nil, descent.Memory{}, slices.Clone(w.fit.Terms)
		m = append(m, w.fit)
	}
	return m
}

// mark adds a milestone if one is due, and reports whether it has.
func (s *state) mark() bool {
	now := s.now()
	s.milestones = slices.DeleteFunc(slices.Clone(s.milestones), func(m milestone) bool { return math.IsNaN(fall(m, now)) })
	if n := len(s.milestones); n > 0 && !(fall(s.milestones[n-1], now) < milestoneGap) {
		return false
	}
	s.milestones = append(s.milestones[max(len(s.milestones)-mostMilestones+1, 0):], now)
	return true
}

// assessor estimates the error of a training's networks.
type assessor struct {
	probe  *estimate.Probe
	latest estimate.Error

	asked   bool     // for the second opinion
	opinion *forward // or nil if there is none
	freedom freedom  // that it found
}

func (t *training) modelOf(m milestone) model.Model {
	machine := t.setup.Machine
	machine.Autograd, _ = t.opener.State()
	return t.setup.Model(m, machine)
}

// assess brings the estimate up to date.
func (t *training) assess() {
	a, now, m := &t.assessor, t.state.now(), t.setup.March
	if covered := t.state.covered(); covered.Low > m.Low || covered.High < m.High {
		a.latest = estimate.Error{}
		return
	}
	if a.probe == nil {
		a.probe = newProbe(t.setup.System, now[0].Scaling.Guessed)
	}
	current := t.modelOf(now)
	if a.latest = t.byMilestones(current, now); (a.latest.Worst() < 3*estimate.WorstError || t.stop != 0) && !a.asked {
		a.asked = true
		t.clock.setAside(func() { a.opinion = t.secondOpinion() })
	}
	if a.opinion != nil {
		a.latest = reconcile(a.latest, torch.Must(a.probe.Compare(current, a.opinion.model, 1)), a.opinion.error)
	}
}

// newProbe returns one for the fields that are solved for, or for the unknown functions if those are all there is.
func newProbe(system *form.System, guessed []float64) *estimate.Probe {
	guessed = slices.Clone(guessed[:len(system.Fields())])
	if len(system.Solved()) == 0 {
		return estimate.NewProbe(system, guessed)
	}
	for i, field := range slices.Backward(system.Fields()) {
		if system.Estimated(field) {
			guessed = slices.Delete(guessed, i, i+1)
		}
	}
	return estimate.NewProbe(system.Forward(func(e expr.Expr) expr.Expr { return e }, false), guessed)
}

// byMilestones takes the geometric mean of what the witnesses say. With none, all there is to go by is the misfit.
func (t *training) byMilestones(current model.Model, now milestone) (e estimate.Error) {
	var falls []float64
	kept := slices.DeleteFunc(slices.Clone(t.state.milestones), func(m milestone) bool { return math.IsNaN(fall(m, now)) })
	for _, m := range kept {
		falls = append(falls, fall(m, now))
	}
	for _, i := range witnesses(falls) {
		own := torch.Must(t.assessor.probe.Compare(current, t.modelOf(kept[i]), falls[i]/math.Sqrt(1-falls[i]*falls[i])))
		if e.Other == nil {
			e = own
		}
		for field, x := range own.Fields {
			e.Fields[field] = math.Sqrt(e.Fields[field] * x)
		}
	}
	if e.Other == nil {
		_, misfit := overWindows(now, func(t network.Term) bool { return t.Role != form.Reading })
		e.Fields = slices.Repeat([]float64{misfit}, len(t.assessor.probe.Fields))
	}
	return e
}

// reconcile returns a network's error, from its own estimate and its distance from patches that have some error too.
func reconcile(own, distance, theirs estimate.Error) estimate.Error {
	if distance.Worst() > 2*theirs.Worst() {
		return distance
	}
	own.Fields = slices.Clone(own.Fields)
	for i, x := range own.Fields {
		own.Fields[i] = min(max(x, distance.Fields[i]-theirs.Fields[i]), distance.Fields[i]+theirs.Fields[i])
	}
	return own
}

// secondOpinion solves a forward problem on patches, in a small share of the time. It returns nil if they cannot.
func (t *training) secondOpinion() *forward {
	system, budget := t.setup.System, 5*time.Second
	if system.Estimates() || system.HasReadings() || t.config.Patches || patch.Unsuited(system) != nil {
		return nil
	}
	if t.clock.limit != 0 {
		budget = min(t.clock.limit/8, max(t.clock.limit-time.Since(t.clock.start), 0)+grace/3)
	}
	ctx, cancel := context.WithTimeout(t.ctx, budget)
	defer cancel()
	f := &forward{setup: patch.NewSetup(ctx, system, nil, false), accuracy: max(t.config.Accuracy/30, 1e-11), clock: clock{start: time.Now(), limit: budget * 2 / 3}}
	f.setup.Threads, f.setup.Memory, f.setup.Step = t.setup.Machine.Threads, roomOn(torch.CPU).bytes/4, ctx.Err
	_ = f.solve() // whatever ends it, its estimate says what it is worth
	if t.assessor.freedom = f.freedom; len(f.freedom.loose) > 0 || f.freedom.singular || !(f.error.Worst() < 1) {
		return nil
	}
	return f
}
