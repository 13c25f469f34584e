package strategy

import (
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
)

// probe is a term on a few points, where its size is worked out.
type probe struct {
	form.Residual
	equation bool
	points   expr.Points
	site     int
	residual expr.Expr   // expanded
	symbols  []expr.Expr // the fields and derivatives in it
}

const probePoints = 256

func (s *stage) newProbes() (probes []probe) {
	for i, site := range s.sites {
		points := site.Points
		if site.Region != nil {
			points = s.drawSite(i, probePoints, s.random(probeStream, i))
		} else if n := points.Len(); n > 4*probePoints {
			points = points.Pick(s.random(probeStream, i).Perm(n)[:4*probePoints])
		}
		for _, t := range site.Residuals {
			residual := expr.Expand(t.Lowered)
			probes = append(probes, probe{t, site.Interior(), points, i, residual, form.Derivatives(residual)})
		}
	}
	return probes
}

// at returns some expressions at the probe's points, given the values of other symbols.
func (p probe) at(values map[expr.Expr][]float64, outputs ...expr.Expr) [][]float64 {
	columns := maps.Clone(p.points)
	maps.Copy(columns, values)
	return must(expr.Evaluate(columns, outputs...))
}

// slopes returns the residual's derivative by each of some symbols.
func (p probe) slopes(values map[expr.Expr][]float64, by []expr.Expr) [][]float64 {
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

// extent returns the centre and the radius of an expression's values, over the terms that use some fields.
func extent(probes []probe, fields []expr.Expr, e expr.Expr) (centre, radius float64) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range probes {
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
func (s *stage) rate(symbol expr.Expr) float64 {
	field, by := symbol.Derivative()
	rate := 1.0
	for _, v := range by {
		rate *= 1.5 / s.radius(field, v)
	}
	return rate
}

// radius returns half the width, along a variable, of where a field is used.
func (s *stage) radius(field, variable expr.Expr) float64 {
	key := field.D(variable)
	if s.radii[key] == 0 {
		_, s.radii[key] = extent(s.probes, []expr.Expr{field}, variable)
	}
	return s.radii[key]
}
