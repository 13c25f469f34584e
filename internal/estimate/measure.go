package estimate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/scale"
)

// These faults say all that there is to say.
const (
	Collapse = "the fields have collapsed to zero, which meets every term: add a condition that rules that out"
	Unmoved  = "the fields have stayed at zero, where the terms have no slope to follow: add a little diffusion, or try a network"
	Singular = "nothing resists some motion of the fields, as far as rounding can tell, so there is no solution or no single one: look for a missing condition, or for a resonance to move off or damp"
)

// Measure returns how a model meets each stated term, on points that no solver has seen, and adds to some faults.
func Measure(system *form.System, m model.Model, faults []string) ([]Term, []string) {
	terms, points := []Term{}, scale.Draw(system, 4*scale.Points, func() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) })
	for _, t := range system.Stated.Terms {
		terms = append(terms, Term{Term: t, MeanSquare: math.NaN(), Misfit: math.NaN()})
	}
	for i, set := range system.Sets {
		// Each moment costs a quadrature, so the points share a few.
		for _, v := range system.Domain.Variables {
			if column := points[i][v.Symbol]; !v.Spatial() && set.Region != nil && slices.ContainsFunc(set.Residuals, func(r form.Residual) bool { return form.Integrals(r.Lowered) != nil }) {
				for j := range column {
					column[j] = column[j%16]
				}
			}
		}
	}
	evaluate := func(points expr.Points, formulas []expr.Expr) [][]float64 {
		values, _ := m.Eval(points, formulas) // the system has been checked on such points
		return values
	}
	gauge, sizes, zero := scale.NewSurvey(system, system.Sets, points).Measure(evaluate), map[expr.Expr]float64{}, true
	for _, field := range system.Fields() {
		sizes[field], zero = max(gauge.Spread(field), 1e-6*gauge.Magnitude(field)), zero && (gauge.Magnitude(field) == 0 || system.Estimated(field))
	}
	if zero {
		for i, set := range system.Sets {
			if slices.ContainsFunc(set.Residuals, func(r form.Residual) bool { return floats.Norm(evaluate(points[i], []expr.Expr{r.Lowered})[0], 1) > 0 }) {
				return terms, append(faults, Unmoved)
			}
		}
		return terms, append(faults, Collapse)
	}
	parts := gauge.Sizes(sizes, scale.Marching{})
	for i, set := range system.Sets {
		if set.Region == nil {
			points[i] = set.Points // every reading counts
		}
		for _, r := range set.Residuals {
			residuals, t := evaluate(points[i], []expr.Expr{r.Lowered})[0], Term{Term: r.Term, Misfit: math.NaN()}
			t.Place = system.Near(points[i], largest(residuals))
			if faults != nil {
				residuals = slices.DeleteFunc(residuals, math.IsNaN) // where a march has not come
			}
			t.MeanSquare = floats.Dot(residuals, residuals) / float64(len(residuals))
			// A few points at a singular corner stand for far less of the domain than their share.
			slices.SortFunc(residuals, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
			if kept := residuals[:len(residuals)-len(residuals)/100]; finite.All(t.MeanSquare) {
				t.Misfit = floats.Norm(kept, 1) / float64(len(kept)) / cmp.Or(parts[0].Parts, 1)
			}
			// Each mode has the term once more, and the worst stands for them all.
			if parts = parts[1:]; !(t.Misfit < terms[r.ID].Misfit) {
				terms[r.ID] = t
			}
		}
	}
	return terms, faults
}

// largest returns the index of the largest magnitude that is a number.
func largest(values []float64) (at int) {
	for i, x := range values {
		if math.Abs(x) > math.Abs(values[at]) || math.IsNaN(values[at]) {
			at = i
		}
	}
	return at
}
