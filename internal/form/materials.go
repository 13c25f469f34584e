package form

import (
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/region"
)

// Materials part space where a coefficient jumps, or where an equation's region has a curved edge. Fields are smooth
// within each, and may have corners between two.
type Materials struct {
	// Label is a formula of space that has one value in each material. It is the zero Expr if there is only one.
	Label           expr.Expr
	Shapes          []*geometry.Shape // whose surfaces may part them
	space, outcomes []expr.Expr
}

// findMaterials takes the switches under the equations' derivatives in space. Of other switches it takes only those that
// no cut along one axis can follow.
func (s *System) findMaterials() Materials {
	m, around := Materials{space: region.Symbols(s.Domain.Space())}, []*geometry.Shape(nil)
	for _, t := range s.Stated.Terms {
		for _, part := range t.Parts {
			if part.Shape != nil && len(m.space) <= 3 && s.joins(t) {
				around = append(around, part.Shape)
			}
		}
		if !s.fills(t) {
			continue
		}
		for _, part := range expr.Sort(t.Formula) {
			if part.Op() == expr.OpD && slices.Contains(m.space, part.Args()[1]) {
				m = m.with(m.switches(part.Args()[0]))
			}
		}
		m = m.Within(t.Parts, t.Formula)
	}
	for _, shape := range m.Shapes {
		around = append(around, shape.Removed()...)
	}
	for _, shape := range around {
		m = m.Around(shape)
	}
	return m
}

// Within returns the materials, parted further by the curved edges of a region and the curved jumps of a formula.
func (m Materials) Within(parts []region.Part, formula expr.Expr) Materials {
	found := m.switches(formula)
	for _, part := range parts {
		if part.Test != (expr.Expr{}) {
			found = append(found, m.switches(part.Test.Step())...)
		}
	}
	return m.with(slices.DeleteFunc(found, func(e expr.Expr) bool { return IsCorner(e) || !m.curved(e) }))
}

// Around returns the materials, with each parted by a shape's surface.
func (m Materials) Around(shape *geometry.Shape) Materials {
	if slices.Contains(m.Shapes, shape) {
		return m
	}
	return m.with([]expr.Expr{expr.Call(region.Indicator{Shape: shape, Name: "a shape"}, m.space...)})
}

// switches returns the outermost of those in a formula that space alone decides, with those in their branches.
func (m Materials) switches(formula expr.Expr) (found []expr.Expr) {
	expr.Memo(func(e expr.Expr, visit func(expr.Expr) bool) bool {
		rest := e.Args()
		switch {
		case isIntegral(e):
			return true
		case m.fixed(e):
			found, rest = append(found, e), rest[len(e.Tests()):]
		}
		for _, a := range rest {
			visit(a)
		}
		return true
	})(formula)
	return found
}

// fixed reports whether a part is a switch that space alone decides. Of tables, only one that is constant in pieces counts.
func (m Materials) fixed(e expr.Expr) bool {
	if f := e.Function(); !e.IsSwitch() || f != nil && (f.Slope(0) != nil || f.Slope(1) != nil || f.Slope(2) != nil) {
		return false
	}
	return !slices.ContainsFunc(expr.Symbols(e.Tests()...), func(symbol expr.Expr) bool { return !slices.Contains(m.space, symbol) })
}

// IsCorner reports whether a switch is that of abs, min or max, whose pieces meet.
func IsCorner(e expr.Expr) bool {
	if e.Op() != expr.OpIfPositive {
		return false
	}
	test, then, otherwise := e.Args()[0], e.Args()[1], e.Args()[2]
	return test == then.Sub(otherwise) || test == otherwise.Sub(then) || then == test && otherwise == test.Neg()
}

// curved reports whether a switch may flip elsewhere than on planes that are square to an axis.
func (m Materials) curved(e expr.Expr) bool {
	return slices.ContainsFunc(append(expr.Sort(e.Tests()...), e), func(part expr.Expr) bool {
		if !m.fixed(part) {
			return false
		}
		if f := part.Function(); f != nil && len(f.Knots(0))+len(f.Knots(1))+len(f.Knots(2)) == 0 {
			return true
		}
		return slices.ContainsFunc(part.Tests(), func(test expr.Expr) bool {
			return len(slices.DeleteFunc(slices.Clone(m.space), func(v expr.Expr) bool { return expr.Diff(test, v).IsZero() })) > 1
		})
	})
}

// with adds each switch's outcome to the label, times a number that no sum of the others comes to.
func (m Materials) with(switches []expr.Expr) Materials {
	// The switches within a test tell apart the two sides of a thin layer, and give it away to a line that steps over it.
	for _, e := range slices.Clone(switches) {
		switches = append(slices.Clip(switches), slices.DeleteFunc(expr.Sort(e.Tests()...), func(part expr.Expr) bool { return !m.fixed(part) })...)
	}
	for _, e := range switches {
		if e.Op() == expr.OpIfPositive {
			e = e.Args()[0].Step()
		}
		if m.Label == (expr.Expr{}) {
			m.Label = expr.Const(0)
		}
		if slices.Contains(m.outcomes, e) {
			continue
		}
		m.outcomes = append(slices.Clip(m.outcomes), e)
		m.Label = m.Label.Add(e.Scale(1 + rand.New(rand.NewPCG(uint64(len(m.outcomes)), 0)).Float64()))
		for _, part := range expr.Sort(e) {
			if in, is := part.Function().(region.Indicator); is && !slices.Contains(m.Shapes, in.Shape) {
				m.Shapes = append(slices.Clip(m.Shapes), in.Shape)
			}
		}
	}
	return m
}

// Strict returns the label for places that are on no surface, which is quicker, and whether its shapes' Crossings alone
// say where it changes.
func (m Materials) Strict() (label expr.Expr, exact bool) {
	exact = !slices.ContainsFunc(m.Shapes, func(shape *geometry.Shape) bool { return shape.Crossings == nil })
	return expr.Memo(func(e expr.Expr, strict func(expr.Expr) expr.Expr) expr.Expr {
		if in, is := e.Function().(region.Indicator); is {
			in.Slack = 0
			return expr.Call(in, e.Args()...)
		}
		exact = exact && !e.IsSymbol()
		return e.MapArgs(strict)
	})(m.Label), exact
}
