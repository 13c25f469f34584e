package strategy

import (
	"math"
	"time"

	"github.com/gopinn/gopinn/internal/network"
)

// adapt carries out what [decide] says of a window. It reports whether the stage is out of date.
func (t *training) adapt(w *window) (reshaped bool) {
	wider := t.wider(w)
	switch decide(standing{
		progress: w.progress, terms: w.fit.Terms, dataWeight: w.fit.Scaling.DataWeight, tolerance: t.config.Tolerance,
		crowding: float64(w.fit.Points) / float64(t.stage.UsualPoints()), alone: len(t.state.windows) == 1, refining: t.state.pass > 0, canWiden: wider != nil,
	}) {
	case converge:
		w.stop = Converged
	case stall:
		w.stop = Stalled
	case addPoints:
		w.fit.Points, w.overfitted = w.fit.Points*3/2, 0
		return true
	case trustEquations:
		w.history = nil
		t.stage.Weigh(w.fit.Scaling.DataWeight / 10)
	case widen:
		t.clock.step, w.history = t.stepWith(w, wider), nil
		t.stage.Widen(wider, w.rounds, w.restarts)
		return true
	case restart:
		w.restarts, w.history = w.restarts+1, nil
		t.stage.Restart(w.rounds, w.restarts)
	case carryOn:
	}
	return false
}

// wider returns the next size of a window's networks, or nil if there is no room for it, or no time to make use of it.
func (t *training) wider(w *window) [][]int {
	if t.setup.Hidden != nil {
		return nil
	}
	width := network.FirstWidth
	for t.setup.Weights(t.setup.Layers(width)) <= t.setup.Weights(w.fit.Hidden) {
		width = width * 7 / 5
	}
	hidden, steps := t.setup.Layers(width), max(20, 5*len(t.state.windows))*roundSteps[t.state.method]
	if w.history.stalled() {
		steps /= 4
	}
	weights := float64(t.setup.Weights(hidden))
	if weights > t.room.mostWeights || !t.room.fits(weights, weights) || !t.clock.allows(time.Duration(steps)*t.stepWith(w, hidden)+2*t.clock.opening) {
		return nil
	}
	return hidden
}

// stepWith returns how long a step would take with other networks: up to the cube of the weights, since the points
// grow with them.
func (t *training) stepWith(w *window, hidden [][]int) time.Duration {
	return time.Duration(float64(t.clock.step) * math.Pow(float64(t.setup.Weights(hidden))/float64(t.setup.Weights(w.fit.Hidden)), 2.6))
}

// steer picks the window for the next round, and reports whether that is another.
func (t *training) steer() (moved bool) {
	s, m, w := t.state, t.setup.March, *t.window()
	covered, next := s.covered(), steerLater(w.progress, len(s.windows))
	if s.pass == 0 && m.Carried != nil {
		next = steerFirstPass(w, w.fit.Length()/m.Length(), covered.Low == m.Low && covered.High == m.High)
	}
	switch next {
	case shorten:
		*t.window() = t.newWindow(w.fit.Parent, w.fit.High <= m.Anchor, w.fit.Length()/4)
	case extend:
		parent, backward, length := s.current, covered.High == m.High, w.fit.Length()
		if backward && w.fit.Low > s.windows[0].fit.Low {
			parent = 0 // the first window on the other side of the anchor
		}
		if easy := w.rounds <= quota/2; easy {
			length *= 1.3
		}
		s.windows, s.current = append(s.windows, t.newWindow(parent, backward, length)), len(s.windows)
	case passOn:
		s.current = (s.current + 1) % len(s.windows)
		if s.current == 0 {
			s.pass++
		}
		t.window().due = t.window().rounds + 1<<min(s.pass, 20) // each pass is as long as all before it
	case stay:
	}
	return next != stay
}

// newWindow returns one of about that length: beside its parent, or with none about the anchor.
func (t *training) newWindow(parent int, backward bool, length float64) window {
	if parent < 0 {
		return window{fit: network.Window{Span: aboutAnchor(t.setup.March, length), Parent: parent, Hidden: t.setup.Layers(network.FirstWidth)}}
	}
	// The parent's weights are out of phase, but they have the right kinds of features.
	from := t.state.windows[parent].fit
	return window{fit: network.Window{Span: beside(t.setup.March, from.Span, backward, length), Parent: parent, Hidden: from.Hidden, Weights: from.Best, Scaling: from.Scaling}}
}
