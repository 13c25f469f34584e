package form

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
)

// CheckResidual returns why a residual cannot be driven to zero at some points, or nil.
func (s *System) CheckResidual(r Residual, points expr.Points) error {
	if err := s.CheckFormula(r.Lowered, points); err != nil {
		return err
	}
	residual, suspects := expr.Expand(r.Lowered), points
	if !residual.Contains(func(e expr.Expr) bool { return e.IsSymbol() && points[e] == nil }) {
		return errors.New("it has no field or unknown in it, so training cannot change it")
	}
	// A formula is at fault where no value of the fields and the unknowns makes it finite.
	for _, guess := range []float64{0.37, 1.9, -0.41, 1e-3, 713, -59, 1e7} {
		columns := maps.Clone(suspects)
		for i, e := range expr.Symbols(residual) {
			if points[e] == nil {
				columns[e] = slices.Repeat([]float64{guess * (1 + 0.3*math.Sin(float64(i)))}, suspects.Len())
			}
		}
		values, err := expr.Evaluate(columns, residual)
		if err != nil {
			return err
		}
		var bad []int
		for i, x := range values[0] {
			if !finite.All(x) {
				bad = append(bad, i)
			}
		}
		if suspects = suspects.Pick(bad); bad == nil {
			return nil
		}
	}
	return fmt.Errorf("it is not finite at %s: look for a division by zero, or the root or logarithm of a negative number", s.Place(suspects, 0))
}

// Warnings points out the fields and the unknowns that the terms may not determine.
func (s *System) Warnings() (warnings []string) {
	s = cmp.Or(s.counted, s)
	p, inTerms, inConditions, differentiated := s.Stated, map[expr.Expr]bool{}, map[expr.Expr]bool{}, map[expr.Expr]bool{}
	global := false // an integral may fix any field
	for _, set := range s.Weighted().Sets {
		for _, r := range set.Residuals {
			global = global || Global(r.Formula)
			for _, e := range expr.Sort(expr.Expand(r.Formula)) {
				inTerms[e], inConditions[e] = true, inConditions[e] || r.Role != Equation
				differentiated[FieldOf(e)] = differentiated[FieldOf(e)] || e.Op() == expr.OpD
			}
		}
	}
	for field, trial := range p.Trials {
		for _, e := range expr.Sort(trial) {
			inTerms[e] = inTerms[e] || inTerms[field]
		}
	}
	for _, e := range slices.Concat(p.Unknowns, slices.DeleteFunc(s.Fields(), func(field expr.Expr) bool { return !p.solves(field) && !s.Estimated(field) })) {
		_, unknown := p.Starts[e]
		if _, constrained := p.Trials[e]; !inTerms[e] {
			warnings = append(warnings, fmt.Sprintf("%v is in no term, so nothing determines it", e))
		} else if differentiated[e] && !inConditions[e] && !constrained && !unknown && !global {
			warnings = append(warnings, fmt.Sprintf("%v has no condition, so the equations may not determine it", e))
		}
	}
	return warnings
}

// NeedsPatches returns what a system has that a network cannot take, or nil.
func (s *System) NeedsPatches() error {
	switch {
	case s.Modal != nil:
		return errors.New("it asks for modes")
	case slices.ContainsFunc(Residuals(s.Sets), func(r Residual) bool { return Integrals(r.Lowered) != nil }):
		return errors.New("a term has an integral that is not along whole lines of the variables' box")
	case slices.ContainsFunc(s.Networks, func(n Network) bool { return slices.ContainsFunc(n.Inputs, s.Stated.solves) }):
		return errors.New("it has an unknown function of a field")
	}
	if jump := s.jump(); jump != "" {
		return errors.New(jump)
	}
	return nil
}
