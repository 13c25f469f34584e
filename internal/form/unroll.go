package form

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/region"
)

// Patches take an integral over all of space as it is. Any other in a term, and any for a network, is unrolled into two more fields for each of
// its variables v, which any model can solve for: the integral I itself, and what has run up of it so far.
//
//	I_v = 0,   G_v = f - I / length,   G = 0 at both ends

// unrolling is the fields and the residuals that stand for some terms' integrals.
type unrolling struct {
	system *System
	fields []expr.Expr
	added  []unrolled
	// replaced has each term's lowered formula, with those fields in it.
	replaced map[*Term]expr.Expr
}

type unrolled struct {
	term     *Term
	residual expr.Expr
	parts    []region.Part
}

func (s *System) unrolling() *unrolling {
	u, term := &unrolling{system: s, replaced: map[*Term]expr.Expr{}}, (*Term)(nil)
	replace := expr.Memo(func(e expr.Expr, replace func(expr.Expr) expr.Expr) expr.Expr {
		if !isIntegral(e) || !s.unrolls(e) {
			return e.MapArgs(replace)
		}
		integrand, extent := Integral(e)
		return u.unroll(term, replace(integrand), extent)
	})
	for _, term = range s.Stated.Terms {
		initial := slices.ContainsFunc(term.Parts, func(p region.Part) bool {
			return p.Pinned != expr.Expr{} && s.Domain.Index(p.Pinned) >= 0 && s.Domain.Variables[s.Domain.Index(p.Pinned)].Kind == region.Time
		})
		if term.Given || initial || term.Weight == 0 || !term.Formula.Contains(isIntegral) {
			continue
		}
		if lowered, err := s.Stated.Substitute(term.Formula); err == nil {
			u.replaced[term] = replace(lowered)
		}
	}
	return u
}

// unrolls reports whether an integral needs that, and lies along whole lines of the variables' box.
func (s *System) unrolls(integral expr.Expr) bool {
	_, extent := Integral(integral)
	space := s.Domain.Space()
	beyondPatches := s.Stated.ForNetwork || len(space) > 3 || slices.ContainsFunc(s.Domain.Variables, func(v region.Variable) bool {
		return v.Kind == region.Parameter || v.Spatial() && !extent.Binds(v.Symbol)
	})
	moves := slices.ContainsFunc(region.Symbols(s.Domain.Variables), extent.Moves)
	shaped := s.Domain.Shape() != nil && slices.Contains(region.Symbols(space), extent.Over[0])
	return beyondPatches && !shaped && !moves && !slices.ContainsFunc(extent.Parts, func(p region.Part) bool {
		return p.Boundary || p.Test != expr.Expr{} && extent.Mean || p.Pinned != expr.Expr{} && s.Domain.Index(p.Pinned) < 0
	})
}

// unroll returns the field that stands for an integral.
func (u *unrolling) unroll(term *Term, f expr.Expr, extent *Extent) expr.Expr {
	add := func(residual expr.Expr, parts ...region.Part) {
		u.added = append(u.added, unrolled{term, residual, parts})
	}
	field := func(kind string) expr.Expr {
		u.fields = append(u.fields, expr.Field(fmt.Sprint(kind, " ", len(u.fields)+1)))
		return u.fields[len(u.fields)-1]
	}
	for _, part := range extent.Parts {
		if part.Test != (expr.Expr{}) {
			f = f.Mul(part.Test.Step())
		}
	}
	for _, v := range u.system.Domain.Variables {
		if !extent.Binds(v.Symbol) {
			continue
		}
		whole := field("integral")
		add(whole.D(v.Symbol))
		if i := slices.IndexFunc(extent.Parts, func(p region.Part) bool { return p.Pinned == v.Symbol }); i >= 0 {
			add(whole.Sub(f), extent.Parts[i])
			f = whole
			continue
		}
		running := field("running integral")
		add(running.D(v.Symbol).Sub(f).Add(whole.Scale(1 / v.Length())))
		if add(running, region.Part{Pinned: v.Symbol, Value: v.Low}); v.Kind != region.Periodic {
			add(running, region.Part{Pinned: v.Symbol, Value: v.High})
		}
		if f = whole; extent.Mean {
			f = whole.Scale(1 / v.Length())
		}
	}
	return f
}

// unrollIntegrals puts the fields in place of the integrals. Each new residual counts as part of the term that called for it.
func (l *lowering) unrollIntegrals() {
	u := l.unrolling()
	if u.fields == nil || l.faults != nil {
		return
	}
	stated := *l.System
	stated.Sets = slices.Clone(l.Sets)
	l.counted = &stated
	for i, set := range l.Sets {
		l.Sets[i].Residuals = slices.Clone(set.Residuals)
		for j, r := range set.Residuals {
			l.Sets[i].Residuals[j].Lowered = cmp.Or(u.replaced[r.Term], r.Lowered)
		}
	}
	for _, added := range u.added {
		where, err := l.Domain.Region(added.parts...)
		if role := map[bool]Role{true: Equation, false: Condition}[added.parts == nil]; !l.faults.note(added.term, err) {
			l.Sets = append(l.Sets, Set{Region: where, Residuals: []Residual{{added.term, added.residual, role}}})
		}
	}
}
