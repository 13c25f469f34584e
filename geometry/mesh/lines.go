package mesh

import (
	"math"
	"slices"
)

func (s *skin) contains(point []float64) bool {
	p := vectorOf(point[:s.dimensions])
	if s.weights == nil || s.tree.branches[0].squaredDistance(&p) > 0 {
		return false
	}
	var room [8]int32
	sum := 0
	for _, shell := range s.shellsAround(p, room[:0]) {
		sum += s.weights[shell]
	}
	return sum > 0
}

// shellsAround appends those that a ray from a point, along x, passes an odd number of times.
func (s *skin) shellsAround(p vector, odd []int32) []int32 {
	ray := box{p, vector{math.Inf(1), p[1], p[2]}}
	s.tree.search(&ray, func(i int32) {
		f := &s.facets[i]
		if at, ok := s.pierce(f, &p); !ok || at <= p[0] {
			return
		}
		if known := slices.Index(odd, f.shell); known >= 0 {
			odd = slices.Delete(odd, known, known+1)
		} else {
			odd = append(odd, f.shell)
		}
	})
	return odd
}

// pierce returns the x at which the line along x through a point passes a facet.
//
// It cuts the facet by the level plane through the point, and asks if the point's y is between the ends of that cut.
// Each end belongs to an edge, and both facets at an edge get the same bits for it. With every range open above, a
// line through an edge or a corner is then counted as if it passed just beside it, whatever the rounding.
func (s *skin) pierce(f *facet, p *vector) (at float64, ok bool) {
	a, b, c := &s.nodes[f.nodes[0]], &s.nodes[f.nodes[1]], &s.nodes[f.nodes[2]]
	if s.dimensions == 3 {
		a, b, c = rising(a, b, c, 2)
		if p[2] < a[2] || p[2] >= c[2] {
			return 0, false
		}
		first, second := cut(a, b, c, 2, p[2])
		a, b = &first, &second
	}
	if a[1] > b[1] {
		a, b = b, a
	}
	if p[1] < a[1] || p[1] >= b[1] {
		return 0, false
	}
	return between(a, b, 1, p[1])[0], true
}

// rising puts three points in order along an axis.
func rising(a, b, c *vector, axis int) (_, _, _ *vector) {
	if a[axis] > b[axis] {
		a, b = b, a
	}
	if b[axis] > c[axis] {
		b, c = c, b
	}
	if a[axis] > b[axis] {
		a, b = b, a
	}
	return a, b, c
}

// cut returns the ends of the segment in which a triangle has some level along an axis, given its rising corners.
func cut(a, b, c *vector, axis int, level float64) (vector, vector) {
	if level < b[axis] {
		return between(a, c, axis, level), between(a, b, axis, level)
	}
	return between(a, c, axis, level), between(b, c, axis, level)
}

// between returns the point from a up to b that has some level along an axis. Rounding never takes it out of their
// box, so a search by boxes cannot pass over a facet that counts.
func between(a, b *vector, axis int, level float64) vector {
	if level <= a[axis] {
		return *a
	}
	if level >= b[axis] {
		return *b
	}
	share := (level - a[axis]) / (b[axis] - a[axis])
	along := func(from, to float64) float64 {
		if x := from + share*(to-from); (x < to) == (from < to) {
			return x
		}
		return to
	}
	return vector{along(a[0], b[0]), along(a[1], b[1]), along(a[2], b[2])}
}

func (s *skin) crossings(through []float64, axis int, low, high float64, visit func(at float64, normal []float64)) {
	const runsAlong = 1e-14 // a normal's component along the line
	p, slack := vectorOf(through[:s.dimensions]), vector{s.slack, s.slack, s.slack}
	line := box{p.minus(slack), p.plus(1, slack)}
	line.low[axis], line.high[axis] = low, high
	var normal []float64
	s.tree.search(&line, func(i int32) {
		f := &s.facets[i]
		if math.Abs(f.normal[axis]) < runsAlong {
			return
		}
		if at, ok := s.touch(f, &p, axis); ok && at >= low && at <= high {
			normal = append(normal[:0], f.normal[:s.dimensions]...)
			visit(at, normal)
		}
	})
}

// touch is pierce along any axis, with a facet's edges counted in.
func (s *skin) touch(f *facet, p *vector, axis int) (at float64, ok bool) {
	a, b, c := &s.nodes[f.nodes[0]], &s.nodes[f.nodes[1]], &s.nodes[f.nodes[2]]
	across := (axis + 1) % s.dimensions
	if up := (axis + 2) % 3; s.dimensions == 3 {
		a, b, c = rising(a, b, c, up)
		if p[up] < a[up]-s.slack || p[up] > c[up]+s.slack {
			return 0, false
		}
		first, second := cut(a, b, c, up, max(p[up], a[up]))
		if b[up] == c[up] && p[up] >= b[up] {
			second = *b
		}
		a, b = &first, &second
	}
	if a[across] > b[across] {
		a, b = b, a
	}
	if p[across] < a[across]-s.slack || p[across] > b[across]+s.slack {
		return 0, false
	}
	return between(a, b, across, p[across])[axis], true
}
