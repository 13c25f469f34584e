package form

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/region"
)

// MaxTermPoints is the most points that a term may ask to be drawn.
const MaxTermPoints = 1_000_000

var (
	errIncomplete = errors.New("a problem needs a variable, a field and a term")
	errNoPoints   = errors.New("there are no points")
)

// lowering is the state of [Problem.Lower]. Until the last pass, each term has a set to itself.
type lowering struct {
	*System
	faults Faults
}

// passes run in this order. Each may drop a term that it has found at fault.
var passes = []func(*lowering){
	(*lowering).placeTerms,
	(*lowering).addNormals,
	(*lowering).refuseJumps,
	(*lowering).shareSets,
	(*lowering).unrollIntegrals,
	(*lowering).checkReports,
	(*lowering).repeatForModes,
}

// Lower returns the system to solve, or every fault that it finds.
func (p *Problem) Lower() (*System, Faults) {
	s, faults := p.Outline()
	faults = append(faults, p.CheckTerms()...)
	if s != nil && len(p.Terms) == 0 {
		faults.note(nil, errIncomplete)
	}
	if s == nil {
		return nil, faults
	}
	l := &lowering{s, faults}
	for _, pass := range passes {
		pass(l)
	}
	return s, l.faults
}

// CheckTerms returns the faults that terms have whatever the domain.
func (p *Problem) CheckTerms() (faults Faults) {
	for _, t := range p.Terms {
		require := func(ok bool, format string, args ...any) {
			if !ok {
				faults.add(t, format, args...)
			}
		}
		require(t.Weight >= 0 && finite.All(t.Weight), "a weight is finite and not negative, not %v", t.Weight)
		require(!t.Given || len(t.Parts) == 0, "give either Where or On, not both")
		require(t.Count >= 0 && t.Count <= MaxTermPoints, "the number of points is from 1 to %d, not %d", MaxTermPoints, t.Count)
		require(t.Given || !t.Measured, "readings need points of their own, from On")
		require(t.Sigma >= 0 && finite.All(t.Sigma), "sigma is finite and not negative, not %v", t.Sigma)
	}
	return faults
}

// placeTerms gives each term its region or its points, its role, and its lowered formula.
func (l *lowering) placeTerms() {
	for _, t := range l.Stated.Terms {
		lowered, err := l.Stated.Substitute(t.Formula)
		set := Set{Points: t.Points, Count: t.Count}
		switch {
		case err != nil:
		case t.Given:
			err = CheckPoints(t.Points)
		default:
			set.Region, err = l.regionOf(t)
		}
		if l.faults.note(t, err) {
			continue
		}
		role := Condition
		if t.Measured {
			role = Reading
		} else if set.Interior() {
			role = Equation
		}
		set.Residuals = []Residual{{t, lowered, role}}
		l.Sets = append(l.Sets, set)
	}
}

// regionOf returns a term's.
func (s *System) regionOf(t *Term) (*region.Region, error) {
	if t.Otherwise {
		return s.rest(t.Parts, t.Formula)
	}
	parts := slices.Clone(t.Parts)
	for i, part := range parts {
		parts[i].Inner = part.Shape != nil && s.joins(t)
	}
	return s.Domain.Region(parts...)
}

// joins reports whether a term has fields whose equations hold in different parts of the domain.
func (s *System) joins(t *Term) bool {
	var homes [][]region.Part
	for _, field := range subjects(t.Formula, false) {
		if i := slices.IndexFunc(s.Stated.Terms, func(u *Term) bool { return s.fills(u) && slices.Contains(subjects(u.Formula, true), field) }); i >= 0 {
			homes = append(homes, s.Stated.Terms[i].Parts)
		}
	}
	return len(slices.CompactFunc(homes, slices.Equal)) > 1
}

// fills reports whether a term is stated for a part of the domain, and not for a face, a plane or some points.
func (s *System) fills(t *Term) bool {
	return !t.Given && !slices.ContainsFunc(t.Parts, func(p region.Part) bool { return p.Boundary || p.Pinned != expr.Expr{} })
}

// rest returns what is left of some parts of the boundary, without all that conditions on a formula's fields cover.
func (s *System) rest(parts []region.Part, formula expr.Expr) (*region.Region, error) {
	parts, own := slices.Clone(parts), subjects(formula, true)
	for _, t := range s.Stated.Terms {
		shares := slices.ContainsFunc(subjects(t.Formula, true), func(field expr.Expr) bool { return slices.Contains(own, field) })
		if !shares || t.Given || t.Otherwise || t.Weight == 0 {
			continue
		}
		if other, err := s.regionOf(t); err == nil && !other.Interior() {
			parts = append(parts, region.Part{Except: other})
		}
	}
	rest, err := s.Domain.Region(parts...)
	if err != nil && len(s.Domain.Space()) > 0 {
		return nil, fmt.Errorf("other conditions on %v cover all of this boundary, so nothing is left for otherwise: remove this one", Join(own))
	}
	return rest, err
}

// subjects returns the fields that a condition is on: those with its highest derivative, or else all.
func subjects(formula expr.Expr, highestOnly bool) (fields []expr.Expr) {
	symbols := Derivatives(formula)
	highest := expr.Order(symbols...)
	for _, symbol := range symbols {
		if (expr.Order(symbol) == highest || !highestOnly) && !slices.Contains(fields, FieldOf(symbol)) {
			fields = append(fields, FieldOf(symbol))
		}
	}
	return fields
}

// addNormals has a set's points come with their normals if its term needs them.
func (l *lowering) addNormals() {
	for i, set := range l.Sets {
		if r := set.Residuals[0]; set.Region != nil && l.UsesNormal(r.Lowered) {
			if onBoundary, err := set.Region.WithNormals(); !l.faults.note(r.Term, err) {
				l.Sets[i].Region = onBoundary
			}
		}
	}
}

// UsesNormal reports whether a formula has the boundary's normal in it, outside any integral.
func (s *System) UsesNormal(formula expr.Expr) bool {
	parts := expr.SortUntil(isIntegral, formula)
	return slices.ContainsFunc(s.Domain.Variables, func(v region.Variable) bool { return slices.Contains(parts, v.Normal()) })
}

// shareSets puts together the terms that have the same points, so that one pass through a network serves all.
func (l *lowering) shareSets() {
	var shared []Set
	for _, set := range l.Sets {
		t := set.Residuals[0].Term
		i := slices.IndexFunc(shared, func(s Set) bool { return samePoints(s.Residuals[0].Term, t) })
		if i < 0 {
			shared = append(shared, set)
			continue
		}
		shared[i].Residuals = append(shared[i].Residuals, set.Residuals[0])
		if set.Region != nil && set.Region.OnBoundary() {
			shared[i].Region = set.Region
		}
	}
	l.Sets = shared
}

func samePoints(t, u *Term) bool {
	return t.Given == u.Given && t.Count == u.Count && t.Redraw == nil && u.Redraw == nil && !t.Otherwise && !u.Otherwise &&
		slices.Equal(t.Parts, u.Parts) && maps.EqualFunc(t.Points, u.Points, slices.Equal)
}
