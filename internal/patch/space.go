package patch

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// space is the variables that boxes span, and the domain in them.
type space struct {
	domain  *region.Domain
	axes    []region.Variable // those of space come first
	indices []int             // of each among the domain's variables
	spatial int               // how many are of space
	time    int               // the index of the variable that is marched along, or -1
	// unknowns are left in the formulas as symbols, for a fit to vary.
	unknowns      []expr.Expr
	readingWeight float64 // of all the readings together, beside one cell's equations
}

func newSpace(domain *region.Domain, marching expr.Expr) *space {
	s := &space{domain: domain, time: domain.Index(marching)}
	for _, spatial := range []bool{true, false} {
		for i, v := range domain.Variables {
			if i != s.time && v.Spatial() == spatial {
				s.axes, s.indices = append(s.axes, v), append(s.indices, i)
			}
		}
		if spatial {
			s.spatial = len(s.axes)
		}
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

// sample is weighted places, with outward normals if they are on the boundary.
type sample struct {
	places, normals []vector
	weights         []float64
}

func (s *sample) add(place vector, weight float64) {
	s.places, s.weights = append(s.places, place), append(s.weights, weight)
}

// filter returns the places that pass a test.
func (s sample) filter(passes func(vector) bool) (kept sample) {
	for i, place := range s.places {
		if !passes(place) {
			continue
		}
		if kept.add(place, s.weights[i]); s.normals != nil {
			kept.normals = append(kept.normals, s.normals[i])
		}
	}
	return kept
}

// tensor returns the products of a rule along some axes of a box. Along the others they are at its low corner.
func tensor(low, high vector, axes []int, r rule) sample {
	s := sample{places: []vector{low}, weights: []float64{1}}
	for _, a := range axes {
		var next sample
		for i, place := range s.places {
			for j, node := range r.nodes {
				place[a] = low[a] + node*(high[a]-low[a])
				next.add(place, s.weights[i]*r.weights[j]*(high[a]-low[a]))
			}
		}
		s = next
	}
	return s
}

// surveyor finds where the domain lies in one box, by casting lines through it. It is for one goroutine.
type surveyor struct {
	space  *space
	box    *box
	test   func(point []float64) bool
	point  []float64
	margin vector // too small to matter, and well above rounding
}

func (s *space) newSurveyor(b *box, time float64) *surveyor {
	v := &surveyor{space: s, box: b, test: s.domain.Test(), point: make([]float64, len(s.domain.Variables))}
	if s.time >= 0 {
		v.point[s.time] = time
	}
	for a := range s.axes {
		v.margin[a] = max(1e-11*b.width(a), 1e-14*max(math.Abs(b.low[a]), math.Abs(b.high[a])))
	}
	return v
}

// at returns a place as a value of each variable. It lasts until the next call.
func (v *surveyor) at(place vector) []float64 {
	for a, i := range v.space.indices {
		v.point[i] = place[a]
	}
	return v.point
}

// inward moves a place that is on the box's surface just inside.
func (v *surveyor) inward(place vector) vector {
	for a := range v.space.axes {
		place[a] = min(max(place[a], v.box.low[a]+v.margin[a]), v.box.high[a]-v.margin[a])
	}
	return place
}

func (v *surveyor) inside(place vector) bool { return v.test(v.at(v.inward(place))) }

// beyond reports whether the domain goes on past a place on the box's surface, along an axis and in a direction.
func (v *surveyor) beyond(place vector, axis int, direction float64) bool {
	edge := place[axis]
	place = v.inward(place)
	place[axis] = edge + direction*v.margin[axis]
	return axis >= v.space.spatial || v.test(v.at(place))
}

// stretches returns the ends of the parts of a line across the box that are in the domain.
func (v *surveyor) stretches(through vector, axis int) (ends []float64) {
	const tests = 12
	low, high := v.box.low[axis], v.box.high[axis]
	if v.space.domain.Shape() == nil || axis >= v.space.spatial {
		return map[bool][]float64{true: {low, high}}[v.inside(through)]
	}
	inside := func(x float64) bool { through[axis] = x; return v.inside(through) }
	was := inside(low)
	if was {
		ends = append(ends, low)
	}
	for i := 1.0; i <= tests; i++ {
		before, after := low+(i-1)/tests*(high-low), low+i/tests*(high-low)
		if inside(after) == was {
			continue
		}
		for after-before > v.margin[axis] {
			if middle := (before + after) / 2; inside(middle) == was {
				before = middle
			} else {
				after = middle
			}
		}
		ends, was = append(ends, (before+after)/2), !was
	}
	if was {
		ends = append(ends, high)
	}
	return ends
}

func without(axes []int, axis int) []int {
	return slices.DeleteFunc(slices.Clone(axes), func(a int) bool { return a == axis })
}

// fill returns places that fill the domain from one corner to another, along some axes. They lie on lines along
// the first of those.
func (v *surveyor) fill(low, high vector, axes []int, r rule) (s sample) {
	if len(axes) == 0 {
		return tensor(low, high, nil, r).filter(v.inside)
	}
	along := axes[0]
	lines := tensor(low, high, axes[1:], r)
	for i, place := range lines.places {
		for ends := range slices.Chunk(v.stretches(place, along), 2) {
			from, to := max(ends[0], low[along]), min(ends[1], high[along])
			for j := 0; j < len(r.nodes) && to > from; j++ {
				place[along] = from + r.nodes[j]*(to-from)
				s.add(place, lines.weights[i]*r.weights[j]*(to-from))
			}
		}
	}
	return s
}

// rim returns the places where lines along some axes cross the boundary. A line along axis a stands for a part of
// the surface 1/|n_a| times its cross-section, and takes the share n_a^2 of that.
func (v *surveyor) rim(low, high vector, axes []int, r rule) (s sample) {
	for _, along := range axes {
		lines := tensor(low, high, without(axes, along), r)
		for i, place := range lines.places {
			for k, end := range v.stretches(place, along) {
				place[along] = end
				var normal vector
				direction, onFace := float64(k%2*2-1), end == v.box.low[along] || end == v.box.high[along]
				if normal[along] = direction; onFace && v.beyond(place, along, direction) {
					continue
				} else if !onFace {
					copy(normal[:], v.space.domain.Normal(place[:v.space.spatial]))
				}
				for a, sign := 0, math.Copysign(1, normal[along]*direction); a < MaxAxes; a++ {
					normal[a] *= sign
				}
				s.add(place, lines.weights[i]*max(math.Abs(normal[along]), 1e-3))
				s.normals = append(s.normals, normal)
			}
		}
	}
	return s
}

// extent returns the corners of the least box about the domain's part of this one, whether that part is all of it,
// and whether there is any.
func (v *surveyor) extent() (low, high vector, full, found bool) {
	b, axes := v.box, v.space.allAxes()
	if v.space.domain.Shape() == nil {
		return b.low, b.high, true, true
	}
	even := rule{[]float64{0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1}, make([]float64, 9)}
	low, high, full = b.high, b.low, true
	for _, along := range axes {
		for _, place := range tensor(b.low, b.high, without(axes, along), even).places {
			ends := v.stretches(place, along)
			full = full && slices.Equal(ends, []float64{b.low[along], b.high[along]})
			for _, place[along] = range ends {
				for _, a := range axes {
					low[a], high[a] = min(low[a], place[a]), max(high[a], place[a])
				}
			}
		}
		if full {
			return b.low, b.high, true, true
		}
	}
	// The lines may pass by a tip. A sliver that is too thin to hold points is left to its neighbours.
	found = true
	for _, a := range axes {
		found = found && high[a]-low[a] > 1e-4*b.width(a)
		pad := (high[a] - low[a]) / 16
		low[a], high[a] = max(low[a]-pad, b.low[a]), min(high[a]+pad, b.high[a])
	}
	return low, high, false, found
}
