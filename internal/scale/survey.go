// Package scale works out how large a system's fields and residuals are, so that a problem may be written in
// any units: first from its formulas alone, and then from a solution as it stands.
package scale

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
)

// Points is about how many of each set a survey needs.
const Points = 256

// Survey is each residual of some sets on a few points.
type Survey struct {
	system *form.System
	points []expr.Points // of each set
	probes []probe
	radii  map[expr.Expr]float64 // by a field's derivative along the variable
}

// probe is one residual of a survey.
type probe struct {
	role     form.Role
	set      int
	points   expr.Points
	residual expr.Expr   // expanded
	symbols  []expr.Expr // the fields and derivatives in it
}

// NewSurvey takes some points of each set.
func NewSurvey(system *form.System, sets []form.Set, points []expr.Points) *Survey {
	s := &Survey{system: system, points: points, radii: map[expr.Expr]float64{}}
	for i, set := range sets {
		for _, r := range set.Residuals {
			local, role := system.Localised(r.Lowered), r.Role
			if form.Global(r.Lowered) && role == form.Equation {
				role = form.Condition
			}
			s.probes = append(s.probes, probe{role, i, points[i], expr.Expand(local), form.Derivatives(local)})
		}
	}
	return s
}

// at returns some expressions at the probe's points, given the values of all other symbols.
func (p probe) at(values expr.Points, outputs ...expr.Expr) [][]float64 {
	columns := maps.Clone(p.points)
	maps.Copy(columns, values)
	results, err := expr.Evaluate(columns, outputs...)
	if err != nil {
		panic(err)
	}
	return results
}

// slopes returns the residual's derivative by each of some symbols.
func (p probe) slopes(values expr.Points, by []expr.Expr) [][]float64 {
	var slopes []expr.Expr
	for _, symbol := range by {
		slopes = append(slopes, expr.Diff(p.residual, symbol))
	}
	return p.at(values, slopes...)
}

func (p probe) uses(field expr.Expr) bool {
	return slices.ContainsFunc(p.symbols, func(symbol expr.Expr) bool { return form.FieldOf(symbol) == field })
}

func (p probe) constant(x float64) []float64 { return slices.Repeat([]float64{x}, p.points.Len()) }

// Extent returns the centre and the radius of an expression's values, over the residuals that use some fields.
func (s *Survey) Extent(fields []expr.Expr, e expr.Expr) (centre, radius float64) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range s.probes {
		if values, err := expr.Evaluate(p.points, e); err == nil && slices.ContainsFunc(fields, p.uses) {
			low, high = min(low, slices.Min(values[0])), max(high, slices.Max(values[0]))
		}
	}
	if low < high && finite.All(low, high) {
		return (low + high) / 2, (high - low) / 2
	}
	return 0, 1
}

// rate returns the least size of a field's derivative, over that of the field: about that of a
// function that rises once across the domain.
func (s *Survey) rate(symbol expr.Expr) float64 {
	field, by := symbol.Derivative()
	rate := 1.0
	for _, v := range by {
		rate *= 1.5 / s.radius(field, v)
	}
	return rate
}

// radius returns half the width, along a variable, of where a field is used.
func (s *Survey) radius(field, variable expr.Expr) float64 {
	key := field.D(variable)
	if s.radii[key] == 0 {
		_, s.radii[key] = s.Extent([]expr.Expr{field}, variable)
	}
	return s.radii[key]
}

// average returns the mean of f over the values at which it is finite, or 0.
func average(values []float64, f func(float64) float64) (mean float64) {
	n := 0.0
	for _, x := range values {
		if y := f(x); finite.All(y) {
			n++
			mean += (y - mean) / n
		}
	}
	return mean
}

func mean(values []float64) float64 { return average(values, func(x float64) float64 { return x }) }

func magnitude(values []float64) float64 { return average(values, math.Abs) }

func deviation(values []float64, from float64) float64 {
	return math.Sqrt(average(values, func(x float64) float64 { return (x - from) * (x - from) }))
}

// Draw returns about that many points of each of a system's sets, and up to four times that of one that has its own.
func Draw(system *form.System, n int, random func() *rand.Rand) (points []expr.Points) {
	for _, set := range system.Sets {
		if set.Region != nil {
			set.Points = set.Region.Draw(n, random())
		} else if own := set.Points.Len(); own > 4*n {
			set.Points = set.Points.Pick(random().Perm(own)[:4*n])
		}
		points = append(points, set.Points)
	}
	return points
}
