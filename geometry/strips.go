package geometry

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// strips holds a polygon's sides by where they lie across an axis, so that a line along it looks at only a few.
// A side's X is along the axis, and its Y across.
type strips struct {
	low, high float64
	sides     [][][2]r2.Vec
}

func newStrips(corners []r2.Vec, axis int) *strips {
	s := &strips{math.Inf(1), math.Inf(-1), make([][][2]r2.Vec, len(corners)/4+1)}
	turned := make([]r2.Vec, len(corners))
	for i, c := range corners {
		if axis == 1 {
			c.X, c.Y = c.Y, c.X
		}
		turned[i], s.low, s.high = c, min(s.low, c.Y), max(s.high, c.Y)
	}
	for i, b := range turned[1:] {
		a := turned[i]
		for k := s.index(min(a.Y, b.Y)); k <= s.index(max(a.Y, b.Y)) && a.Y != b.Y; k++ {
			s.sides[k] = append(s.sides[k], [2]r2.Vec{a, b})
		}
	}
	return s
}

func (s *strips) index(across float64) int {
	return min(max(int((across-s.low)/(s.high-s.low)*float64(len(s.sides))), 0), len(s.sides)-1)
}

// outline is a polygon's strips for each axis.
type outline [2]*strips

// contains counts the sides to the right of a point.
func (o outline) contains(p []float64) (inside bool) {
	for _, side := range o[0].sides[o[0].index(p[1])] {
		if a, b := side[0], side[1]; (a.Y > p[1]) != (b.Y > p[1]) && p[0] < meeting(a, b, p[1]) {
			inside = !inside
		}
	}
	return inside
}

func (o outline) crossings(through []float64, axis int, low, high float64, visit func(float64, []float64)) {
	across := through[1-axis]
	for _, side := range o[axis].sides[o[axis].index(across)] {
		a, b := side[0], side[1]
		if across < min(a.Y, b.Y) || across > max(a.Y, b.Y) {
			continue
		}
		if at := meeting(a, b, across); at >= low && at <= high {
			normal, length := make([]float64, 2), math.Hypot(b.X-a.X, b.Y-a.Y)
			normal[axis], normal[1-axis] = (b.Y-a.Y)/length, (a.X-b.X)/length
			visit(at, normal)
		}
	}
}

// meeting returns the X at which the line through a and b has some Y.
func meeting(a, b r2.Vec, y float64) float64 { return a.X + (y-a.Y)/(b.Y-a.Y)*(b.X-a.X) }
