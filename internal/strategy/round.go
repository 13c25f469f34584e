package strategy

import (
	"math"
	"time"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/finite"
)

func (s *stage) newSearch(weights []float64) *descent.Search {
	return &descent.Search{
		Objective: newObjective(s.train), Units: s.window.units(s.model), Device: s.Options.Device, Gram: s.Gram,
		Weights: weights, Memory: s.window.Memory,
	}
}

// round takes some steps on new points, and keeps the weights if they are the best on those held out.
// It reports whether it ran to its end.
func (s *stage) round() (complete bool) {
	w := s.window
	s.resample(s.random(roundStream, w.Rounds))
	method, steps, start := s.method(), s.roundSteps(), time.Now()
	search := s.newSearch(w.Weights)
	complete, s.stepped = true, time.Time{}
	search.Next = func() bool {
		if steps--; steps >= 0 {
			complete = s.step()
		}
		return steps >= 0 && complete
	}
	method(search)
	s.stepTook = time.Since(start) / time.Duration(max(s.roundSteps()-steps-1, 1))
	w.Weights, w.Memory, w.Rounds = search.Weights, search.Memory, w.Rounds+1

	terms := s.judge(w.Weights)
	now := losses(terms)
	if now[0] < losses(w.Terms)[0] {
		w.Best, w.Terms = w.Weights, terms
	}
	if !finite.All(now[0]) {
		w.Weights, w.Memory = w.Best, descent.Memory{}
	}
	if w.Overfitted++; squares(terms) < 5*search.Loss {
		w.Overfitted = 0
	}
	if len(w.History) > 0 {
		least := w.History[len(w.History)-1]
		now = [2]float64{lesser(least[0], now[0]), lesser(least[1], now[1])}
	}
	w.History = append(w.History, now)
	if complete && (w.Rounds <= 8 || w.Rounds%8 == 0) {
		s.balance(true)
	}
	return complete
}

// lesser is min, but takes no NaN for an answer.
func lesser(a, b float64) float64 {
	if b < a || math.IsNaN(a) {
		return b
	}
	return a
}
