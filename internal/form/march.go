package form

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/region"
)

// March describes an initial value problem, which can be solved a stretch at a time. The zero value is for any other.
type March struct {
	region.Variable             // to march along
	Index           int         // of that
	Anchor          float64     // where the initial conditions are
	Carried         []expr.Expr // what a stretch takes from the last: the fields, and their lower derivatives
}

// March looks for one along time, or along the only variable of an ordinary equation.
func (s *System) March() March {
	if s.Estimates() || slices.ContainsFunc(s.Sets, func(set Set) bool { return set.Region == nil }) {
		return March{}
	}
	var candidates []March
	for i, v := range s.Domain.Variables {
		m := March{Variable: v, Index: i, Anchor: s.anchor(i), Carried: s.carried(i)}
		ordinary := v.Kind == region.Space && len(s.Stated.Trials) == 0 && s.Ordinary()
		if (v.Kind == region.Time || ordinary) && finite.All(m.Anchor) && len(m.Carried) > 0 {
			candidates = append(candidates, m)
		}
	}
	if len(candidates) != 1 {
		return March{}
	}
	return candidates[0]
}

// Ordinary reports whether there is one variable, besides any parameters.
func (s *System) Ordinary() bool {
	return len(slices.DeleteFunc(slices.Clone(s.Domain.Variables), func(v region.Variable) bool { return v.Kind == region.Parameter })) == 1
}

// anchor returns the one value of a variable at which there are conditions. It is not finite if there is none, or more.
func (s *System) anchor(variable int) float64 {
	v, anchor := s.Domain.Variables[variable], math.NaN()
	for _, set := range s.Sets {
		value, pinned := set.Region.Pinned(variable)
		if pinned && math.IsNaN(anchor) {
			anchor = value
		} else if pinned && value != anchor || v.Spatial() && set.Region.OnBoundary() && !pinned {
			return math.Inf(1)
		}
	}
	if v.Kind == region.Time && math.IsNaN(anchor) && len(s.Stated.Trials) > 0 {
		return v.Low // a trial form has the initial conditions
	}
	return anchor
}

// carried takes in every set but the initial conditions, since a condition on a face may have a rate of its own.
func (s *System) carried(variable int) (all []expr.Expr) {
	v := s.Domain.Variables[variable].Symbol
	for _, set := range s.Sets {
		if _, initial := set.Region.Pinned(variable); initial {
			continue
		}
		for _, r := range set.Residuals {
			for _, symbol := range Derivatives(r.Lowered) {
				for i, carried := 0, FieldOf(symbol); i < OrderIn(symbol, v); i, carried = i+1, carried.D(v) {
					if !slices.Contains(all, carried) {
						all = append(all, carried)
					}
				}
			}
		}
	}
	return all
}
