package strategy

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/network"
)

// state is all that a training needs to go on from the start of a round.
type state struct {
	windows    []window
	current    int // the window in hand
	pass       int // over the windows; the first makes them
	steps      int
	method     Method
	notes      []string
	milestones []milestone // for the estimate of the error
	tolerance  float64     // by which windows have converged
}

// window is one's networks, and how their training has gone.
type window struct {
	fit network.Window
	progress
}

// clone returns a copy that later rounds leave alone.
func (s *state) clone() *state {
	c := *s
	c.windows, c.notes = slices.Clone(s.windows), slices.Clip(s.notes)
	for i := range c.windows {
		c.windows[i].fit.Terms = slices.Clone(c.windows[i].fit.Terms)
	}
	return &c
}

// covered returns the span that has windows.
func (s *state) covered() model.Span {
	span := model.Span{Low: math.Inf(1), High: math.Inf(-1)}
	for _, w := range s.windows {
		span.Low, span.High = min(span.Low, w.fit.Low), max(span.High, w.fit.High)
	}
	return span
}

// switchMethod also forgets what the last one had learned of the curvature.
func (s *state) switchMethod(method Method, notes []string) {
	s.method, s.notes = method, append(s.notes, notes...)
	for i := range s.windows {
		s.windows[i].fit.Memory = descent.Memory{}
	}
}
