package network

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/scale"
)

func (s *Stage) gauge(weights []float64) scale.Gauge {
	load(s.model, weights)
	return s.survey.Measure(func(points expr.Points, symbols []expr.Expr) [][]float64 { return evaluate(s.model, points, symbols) })
}

// settled keeps a size that has not moved by a factor of 2, so that the loss settles down.
func settled(old, measured float64) float64 {
	if !(measured > 0) || math.IsInf(measured, 0) || measured > old/2 && measured < 2*old {
		return cmp.Or(old, 1)
	}
	return measured
}

// Rebalance measures the fields, and weighs each term by the size of its parts. A field may be small only because
// it has yet to grow, so its size falls only if the window is nearly solved, and then not without end: the terms
// of a field that is really 0 would take over.
func (s *Stage) Rebalance(nearlySolved bool) {
	w, system := s.window, s.setup.System
	g, sizes, byField := s.gauge(w.Weights), slices.Clone(w.Scaling.Measured), map[expr.Expr]float64{}
	for i, field := range system.Fields() {
		least := sizes[i]
		if nearlySolved {
			least = w.Scaling.Guessed[i] / 100
		}
		if !system.Estimated(field) {
			sizes[i] = settled(sizes[i], max(g.Spread(field), least))
		}
		byField[field] = sizes[i]
	}
	for i, u := range system.Unknowns {
		if at := len(byField) + i; !u.Free {
			sizes[at] = settled(sizes[at], max(g.Magnitude(u.Symbol), w.Scaling.Guessed[at]))
		}
	}
	w.Scaling.Measured = sizes
	for i, size := range g.Sizes(byField, scale.Marching{Variable: s.setup.March.Symbol, Direction: (w.Low+w.High)/2 - s.setup.March.Anchor}) {
		t := &w.Terms[i]
		t.Size = settled(t.Size, size.Parts)
		t.Critical = cmp.Or(size.Critical, t.Size)
	}
	s.Weigh(w.Scaling.DataWeight)
}

// conditionWeight is beside an equation's 1. An equation's parts are larger than the field's error that they stand for.
const conditionWeight = 0.3

// Weigh sets each term's weight. The readings share that multiple of one condition's, in proportion to their
// precision, as maximum likelihood would have them.
func (s *Stage) Weigh(dataWeight float64) {
	terms, residuals := s.window.Terms, form.Residuals(s.sets)
	s.window.Scaling.DataWeight = dataWeight
	precisions, total := make([]float64, len(terms)), 0.0
	for i, t := range terms {
		if sigma := cmp.Or(residuals[i].Sigma, t.Size); t.Role == form.Reading {
			precisions[i] = float64(residuals[i].Points.Len()) / (sigma * sigma)
			total += precisions[i] * max(t.Size*t.Size, t.MeanSquare)
		}
	}
	for i, r := range residuals {
		switch t := &terms[i]; t.Role {
		case form.Reading:
			t.Weight = settled(t.Weight, r.Weight*conditionWeight*dataWeight*precisions[i]/total)
		case form.Equation:
			t.Weight = r.Weight / (t.Size * t.Size)
		default:
			t.Weight = r.Weight * conditionWeight / (t.Size * t.Size)
		}
	}
}

// Collapsed reports whether every field that is solved for is all but zero at the best weights.
func (s *Stage) Collapsed() bool {
	g := s.gauge(s.window.Best)
	for i, field := range s.setup.System.Fields() {
		if !s.setup.System.Estimated(field) && g.Magnitude(field) > 1e-4*s.window.Scaling.Guessed[i] {
			return false
		}
	}
	return true
}
