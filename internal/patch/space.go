package patch

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// space is the variables that boxes span, and the domain in them.
type space struct {
	domain    *region.Domain
	axes      []region.Variable // those of space come first
	indices   []int             // of each among the domain's variables
	spatial   int               // how many are of space
	time      int               // the index of the variable that is marched along, or -1
	materials form.Materials
	label     *expr.Func // of all the variables, or nil if there is one material
	lenient   *expr.Func // the same for a place that may be on the boundary
	exact     bool       // shapes say where a line meets every edge
	faceted   bool       // some shape's surface is
	// unknowns are left in the formulas as symbols, for a fit to vary.
	unknowns      []expr.Expr
	readingWeight float64 // of all the readings together, beside one cell's equations
}

// newSpace returns that of all a system's variables but one, which is marched along.
func newSpace(system *form.System, marching expr.Expr) *space {
	s := spaceOver(system.Domain, system.Materials, func(v expr.Expr) bool { return v != marching })
	s.time = system.Domain.Index(marching)
	return s
}

func spaceOver(domain *region.Domain, materials form.Materials, isAxis func(expr.Expr) bool) *space {
	s := &space{domain: domain, time: -1, materials: materials, exact: domain.Shape() == nil || domain.Shape().Crossings != nil}
	for _, spatial := range []bool{true, false} {
		for i, v := range domain.Variables {
			if isAxis(v.Symbol) && v.Spatial() == spatial {
				s.axes, s.indices = append(s.axes, v), append(s.indices, i)
			}
		}
		if spatial {
			s.spatial = len(s.axes)
		}
	}
	s.faceted = slices.ContainsFunc(append([]*geometry.Shape{domain.Shape()}, materials.Shapes...), func(shape *geometry.Shape) bool {
		return shape != nil && slices.ContainsFunc(shape.Surfaces, func(surface geometry.Surface) bool { return surface.Faceted })
	})
	if materials.Label != (expr.Expr{}) {
		strict, exact := materials.Strict()
		s.label, s.lenient = compile(region.Symbols(domain.Variables), []expr.Expr{strict}), compile(region.Symbols(domain.Variables), []expr.Expr{materials.Label})
		s.exact = s.exact && exact
	}
	return s
}

func (s *space) whole() *box {
	b := &box{}
	for a, v := range s.axes {
		b.low[a], b.high[a] = v.Low, v.High
	}
	return b
}

func (s *space) allAxes() []int { return []int{0, 1, 2}[:len(s.axes)] }

// narrowest is the least share of its axis that a box may span. Below that, rounding spoils its points.
const narrowest = 1e-7

func (s *space) canHalve(b *box, axis int) bool {
	return b.width(axis) > max(2*narrowest*s.axes[axis].Length(), 1e-10*math.Abs(b.high[axis]))
}

// grade halves a box along some axes, and then the part that has a place, that many times in all.
func (s *space) grade(b *box, axes []int, place vector, times int, fixed bool) *box {
	if times == 0 || !b.has(place) || slices.ContainsFunc(axes, func(a int) bool { return !s.canHalve(b, a) }) {
		return b
	}
	return b.halve(axes, fixed, func(part *box) *box { return s.grade(part, axes, place, times-1, fixed) })
}

// halveLargest halves each leaf along the axes on which it is nearly the widest.
func (s *space) halveLargest(tree *box) *box {
	var widest vector
	tree.leaves(nil, func(b *box) {
		for a := range s.axes {
			widest[a] = max(widest[a], b.width(a))
		}
	})
	return tree.rebuild(onLeaves(func(b *box) *box {
		return b.halve(slices.DeleteFunc(slices.Clone(s.allAxes()), func(a int) bool { return b.width(a) < 0.6*widest[a] }), false, same)
	}))
}

// bounds returns a box as ranges of the variables, with one of time.
func (s *space) bounds(b *box, time expr.Interval) map[expr.Expr]expr.Interval {
	ranges := map[expr.Expr]expr.Interval{}
	for _, v := range s.domain.Variables {
		ranges[v.Symbol] = expr.Interval{Low: v.Low, High: v.High}
	}
	for a, v := range s.axes {
		ranges[v.Symbol] = expr.Interval{Low: b.low[a], High: b.high[a]}
	}
	if s.time >= 0 {
		ranges[s.domain.Variables[s.time].Symbol] = time
	}
	return ranges
}

// derivative splits a symbol into its field, its orders along the axes, and its order in time.
func (s *space) derivative(e expr.Expr, fields []expr.Expr) (d derivative) {
	d.field = slices.Index(fields, form.FieldOf(e))
	for a, v := range s.axes {
		d.by[a] = form.OrderIn(e, v.Symbol)
	}
	if s.time >= 0 {
		d.rate = form.OrderIn(e, s.domain.Variables[s.time].Symbol)
	}
	return d
}

type derivative struct {
	field int
	by    orders
	rate  int
}
