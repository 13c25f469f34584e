package form

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/region"
)

// Extent is what an integral or a mean is taken over. It is an [expr.Extent].
type Extent struct {
	Name      string
	Mean      bool
	Over      []expr.Expr // the variables: all those of space, or any one
	Parts     []region.Part
	Otherwise bool
	// Shaped has the variables of space, if the ends of a line along one of them may move with the others.
	Shaped func() []expr.Expr
}

func (e *Extent) String() string { return e.Name }

// Binds implements [expr.Extent].
func (e *Extent) Binds(variable expr.Expr) bool {
	return slices.Contains(e.Over, variable) || slices.ContainsFunc(e.Parts, func(p region.Part) bool { return p.Pinned == variable })
}

// Moves implements [expr.Extent].
func (e *Extent) Moves(variable expr.Expr) bool {
	shaped := e.Shaped()
	return !e.Binds(variable) && (slices.Contains(shaped, variable) && slices.Contains(shaped, e.Over[0]) ||
		slices.ContainsFunc(e.Parts, func(p region.Part) bool {
			return p.Test != expr.Expr{} && slices.Contains(expr.Symbols(p.Test), variable)
		}))
}

// Integral splits one into its integrand and its extent.
func Integral(integral expr.Expr) (expr.Expr, *Extent) {
	return integral.Args()[0], integral.Extent().(*Extent)
}

func isIntegral(e expr.Expr) bool { return e.Op() == expr.OpIntegral }

// Integrals returns those in some formulas once they are expanded, but for any within others.
func Integrals(formulas ...expr.Expr) (all []expr.Expr) {
	for _, formula := range formulas {
		if !formula.Contains(isIntegral) {
			continue
		}
		for _, symbol := range expr.Symbols(expr.Expand(formula)) {
			if isIntegral(symbol) && !slices.Contains(all, symbol) {
				all = append(all, symbol)
			}
		}
	}
	return all
}

// Integrals returns those in the terms that are not of readings.
func (s *System) Integrals() (all []expr.Expr) {
	for _, r := range Residuals(s.Sets) {
		if r.Role != Reading {
			all = append(all, r.Lowered)
		}
	}
	return Integrals(all...)
}

// Global reports whether a formula has the fields only under integrals.
func Global(formula expr.Expr) bool {
	return Integrals(formula) != nil && len(Derivatives(formula)) == 0
}

// RegionOf returns an integral's, with normals if it needs them.
func (s *System) RegionOf(integral expr.Expr) (r *region.Region, err error) {
	integrand, extent := Integral(integral)
	if extent.Otherwise {
		r, err = s.rest(extent.Parts, integrand)
	} else {
		r, err = s.Domain.Region(extent.Parts...)
	}
	if err == nil && s.UsesNormal(integrand) {
		r, err = r.WithNormals()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("in its integral, %w", err)
	case r.OnBoundary() && len(extent.Over) != len(s.Domain.Space()):
		return nil, errors.New("an integral along one variable cannot be on the boundary: leave the variable out")
	case r.OnBoundary() && len(extent.Over) > 3:
		return nil, errors.New("an integral on a boundary needs at most three variables of space")
	}
	return r, nil
}

// Varies returns the variables that a lowered formula may vary with.
func (s *System) Varies(formula expr.Expr) (variables []expr.Expr) {
	var varies func(e, v expr.Expr) bool
	varies = func(e, v expr.Expr) bool {
		return slices.ContainsFunc(expr.Symbols(e), func(symbol expr.Expr) bool {
			if isIntegral(symbol) {
				integrand, extent := Integral(symbol)
				return !extent.Binds(v) && (extent.Moves(v) || varies(integrand, v))
			}
			i := slices.IndexFunc(s.Networks, func(n Network) bool { return slices.Contains(n.Fields, FieldOf(symbol)) })
			return symbol == v || i >= 0 && varies(expr.Sum(s.Networks[i].Inputs...), v)
		})
	}
	expanded := expr.Expand(formula)
	return slices.DeleteFunc(region.Symbols(s.Domain.Variables), func(v expr.Expr) bool { return !varies(expanded, v) })
}

// Localised returns a formula with each integral replaced by its integrand at the point itself, times about the size of
// its extent. That is of the right size, which is all that scaling needs.
func (s *System) Localised(formula expr.Expr) expr.Expr {
	if !formula.Contains(isIntegral) {
		return formula
	}
	normals := map[expr.Expr]expr.Expr{}
	for _, v := range s.Domain.Space() {
		normals[v.Normal()] = expr.Const(0.7)
	}
	return expr.Memo(func(e expr.Expr, localise func(expr.Expr) expr.Expr) expr.Expr {
		if !isIntegral(e) {
			return e.MapArgs(localise)
		}
		integrand, extent := Integral(e)
		return expr.Substitute(normals)(localise(integrand)).Scale(s.RoughMeasure(extent))
	})(expr.Expand(formula))
}

// RoughMeasure returns about the integral of 1 over an extent, from the variables' ranges alone.
func (s *System) RoughMeasure(extent *Extent) float64 {
	measure, axes := 1.0, 0.0
	for _, v := range extent.Over {
		if !extent.Mean && !slices.ContainsFunc(extent.Parts, func(p region.Part) bool { return p.Pinned == v }) {
			measure, axes = measure*s.Domain.Variables[s.Domain.Index(v)].Length(), axes+1
		}
	}
	if axes == float64(len(extent.Over)) && slices.ContainsFunc(extent.Parts, func(p region.Part) bool { return p.Boundary }) {
		return math.Pow(measure, 1-1/axes)
	}
	return measure
}

// checkIntegral returns why one cannot be worked out, or nil.
func (s *System) checkIntegral(integral expr.Expr) error {
	r, err := s.RegionOf(integral)
	if err != nil {
		return err
	}
	return s.CheckFormula(integral.Args()[0], r.Draw(1, rand.New(rand.NewPCG(0, 0))))
}
