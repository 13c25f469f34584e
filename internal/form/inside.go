package form

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
)

// Inside reports which of some points lie in the domain, and in a region where some equation holds for each of
// some fields. A field that is in no equation counts as being everywhere.
func (s *System) Inside(points expr.Points, fields ...expr.Expr) ([]bool, error) {
	tests := []func([]float64) bool{s.Domain.Contains}
	for _, field := range fields {
		var equations []func([]float64) bool
		for _, t := range s.Stated.Terms {
			parts := slices.Clone(t.Parts)
			for i := range parts {
				parts[i].OrZero = true
			}
			if r, err := s.Domain.Region(parts...); err == nil && !t.Given && r.Interior() && slices.Contains(subjects(t.Formula, false), s.baseOf(field)) {
				equations = append(equations, r.Passes())
			}
		}
		tests = append(tests, func(point []float64) bool {
			return equations == nil || slices.ContainsFunc(equations, func(passes func([]float64) bool) bool { return passes(point) })
		})
	}
	columns := make([][]float64, len(s.Domain.Variables))
	for i, v := range s.Domain.Variables {
		if columns[i] = points[v.Symbol]; len(columns[i]) != points.Len() {
			return nil, fmt.Errorf("the points lack values of %v", v.Symbol)
		}
	}
	inside, point := make([]bool, points.Len()), make([]float64, len(columns))
	for i := range inside {
		for j, column := range columns {
			point[j] = column[i]
		}
		inside[i] = !slices.ContainsFunc(tests, func(passes func([]float64) bool) bool { return !passes(point) })
	}
	return inside, nil
}
