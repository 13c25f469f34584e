package strategy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/engine"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/torch"
)

// training is one run of the networks.
type training struct {
	ctx      context.Context
	config   Config
	setup    *network.Setup
	observer observer
	opener   *engine.Opener
	room     room
	clock    clock
	assessor assessor

	state  *state
	stage  *network.Stage // of the window in hand, or nil
	judged bool           // whether the terms have been measured
	stop   Stop
	shown  time.Time // when progress last was
}

func train(ctx context.Context, c Config, o observer) error {
	machine := c.Network.Machine
	t := &training{
		ctx: ctx, config: c, setup: &c.Network, observer: o, opener: engine.NewOpener(machine.Options.Device == torch.CUDA, machine.Autograd),
		room: roomOn(machine.Options.Device), clock: clock{start: c.Start, limit: c.Time},
	}
	if machine.Options.Device == torch.CPU && !t.slowJacobian() {
		if gram, err := cpu.Gram(ctx, cpu.Host(), machine.Threads); err == nil { // without it, libtorch's product serves
			t.setup.Gram = gram
		}
	}
	t.clock.aside = time.Since(c.Start)
	return network.Scoped(t.run)
}

func (t *training) run() {
	defer t.leave()
	if t.config.Resume != nil {
		t.state = torch.Must(resume(t.config))
	} else {
		whole := network.Window{Span: model.Span{Low: t.setup.March.Low, High: t.setup.March.High}, Parent: -1, Hidden: t.setup.Layers(network.FirstWidth)}
		t.state = &state{windows: []window{{fit: whole}}, tolerance: t.config.Tolerance}
		t.state.switchMethod(t.chooseMethod())
	}
	for {
		checkpoint := t.state.clone()
		switch err := torch.Scope(t.turn); {
		case errors.Is(err, torch.ErrOutOfMemory) && t.state.method <= Broyden:
			t.leave()
			t.state = checkpoint
			t.state.switchMethod(LBFGS, []string{replaced(t.state.method, LBFGS, "its matrix did not fit in memory")})
		case err != nil:
			torch.Check(err)
		case t.stop != 0:
			torch.Check(t.observer.publish(t.result(checkpoint), false)) // should the rest outlast the time
			torch.Check(t.observer.publish(t.finalResult(checkpoint), false))
			return
		default:
			t.clock.setAside(func() { torch.Check(t.observer.publish(t.result(t.state.clone()), true)) })
		}
	}
}

func (t *training) slowJacobian() bool {
	autograd, _ := t.opener.State()
	return autograd || !t.setup.Activation.Traceable()
}

func (t *training) chooseMethod() (Method, []string) {
	w := workload{weights: float64(t.setup.Weights(t.setup.Layers(network.FirstWidth))), squares: t.setup.Loss == loss.Mean, slowJacobian: t.slowJacobian()}
	for i, points := range t.setup.Preview() {
		w.residuals += float64(points.Len() * len(t.setup.System.Sets[i].Residuals))
	}
	return chooseMethod(t.config.Method, w, t.room)
}

func (t *training) window() *window { return &t.state.windows[t.state.current] }

// turn does a round, and gets ready for the next.
func (t *training) turn() {
	t.enter()
	w := t.window()
	if !finite.All(w.fit.Terms.Loss().Total) {
		name, loss := t.stage.NotFinite()
		torch.Check(&NotFiniteError{name, loss})
	}
	// A fit may still be on its way to the readings when its equations already hold.
	if t.state.mark() && len(t.state.milestones) > 1 && !t.config.Exhaustive && !t.setup.System.HasReadings() {
		if t.assess(); t.assessor.latest.Other != nil && t.assessor.latest.Worst() < t.config.Accuracy {
			t.stop = Converged
			return
		}
	}
	if !slices.ContainsFunc(t.state.windows, func(w window) bool { return w.stop == 0 }) {
		t.stop = slices.MaxFunc(t.state.windows, func(a, b window) int { return cmp.Compare(a.stop, b.stop) }).stop
		return
	}
	reshaped := false
	if w.stop == 0 {
		if t.round(w); t.stop != 0 {
			return
		}
		reshaped = t.adapt(w)
	}
	if moved := t.steer(); moved || reshaped {
		t.leave()
		t.enter()
		// A window that had stopped must go on if its parent has moved since.
		if w := t.window(); w.stop != 0 && w.fit.Terms.Loss().Total > 4*w.history[len(w.history)-1].Total {
			w.stop, w.history = 0, nil
		}
	}
}

// enter opens the stage of the window in hand, if that is not open.
func (t *training) enter() {
	if t.stage != nil {
		return
	}
	var parent *network.Window
	if i := t.window().fit.Parent; i >= 0 {
		parent = &t.state.windows[i].fit
	}
	t.stage = t.setup.NewStage(t.state.current, &t.window().fit, parent)
	if !t.judged { // so that there is a result, should compiling outlast the time
		torch.Check(t.observer.publish(t.result(t.state.clone()), false))
	}
	wants := map[bool]plan.Wants{true: plan.Jacobians, false: plan.Gradients}[t.state.method == LevenbergMarquardt]
	t.stage.Open(func(p *plan.Plan) (engine plan.Engine, err error) {
		t.clock.opening = max(t.clock.opening, t.clock.setAside(func() { engine, err = t.opener.Open(t.ctx, p) }))
		return engine, err
	}, wants)
	t.judged = true
	if t.config.Method == Automatic && wants == plan.Jacobians && t.slowJacobian() {
		t.state.switchMethod(t.chooseMethod())
	}
}

func (t *training) leave() {
	if t.stage != nil {
		t.stage.Close()
		t.stage = nil
	}
}

func (t *training) round(w *window) {
	method := map[Method]descent.Method{
		LevenbergMarquardt: descent.LevenbergMarquardt, Broyden: descent.Broyden, LBFGS: descent.LBFGS, FirstOrder: descent.FirstOrder(t.config.Rule, t.config.Rate),
	}[t.state.method]
	var start time.Time
	taken := 0
	heldOut, trained := t.stage.Round(w.rounds, method, func() bool {
		if taken == 0 {
			start = time.Now()
		} else {
			t.clock.step = time.Since(start) / time.Duration(taken)
		}
		taken++
		return taken <= roundSteps[t.state.method] && t.step()
	})
	w.rounds++
	w.history = w.history.with(heldOut.Loss())
	w.overfitted++
	if heldOut.Squares() < overfitRatio*trained {
		w.overfitted = 0
	}
	if before := w.fit.Terms.Loss(); t.stop == 0 && rebalances(w.rounds) {
		t.stage.Rebalance(w.fit.Terms.Misfit() < estimate.Unsolved)
		w.history = w.history.reweighed(before, w.fit.Terms.Loss())
	}
}

// step counts a step, unless it is time to stop. It leaves room for the step and for what follows the last.
func (t *training) step() bool {
	switch {
	case t.ctx.Err() != nil:
		t.stop = Interrupted
	case t.config.Steps != 0 && t.state.steps >= t.config.Steps:
		t.stop = OutOfSteps
	case !t.clock.allows(4 * t.clock.step):
		t.stop = OutOfTime
	default:
		t.state.steps++
	}
	if t.stop != 0 || time.Since(t.shown) > 100*time.Millisecond {
		t.shown = time.Now()
		t.observer.progress(t.state.steps, t.window().fit.Terms.Loss().Total)
	}
	return t.stop == 0
}
