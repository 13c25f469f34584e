// Package geometry holds shapes, with exact normals, and their unions, differences and intersections.
package geometry

import (
	"fmt"
	"math"
	"slices"
)

// Shape is a solid part of space. Its functions are safe for concurrent use.
type Shape struct {
	Dimensions int
	Contains   func(point []float64) bool
	// Surfaces hold the whole boundary, and may hold more: a union keeps those parts that it hides.
	// Contains tells which points of them are on the boundary, and which way is out.
	Surfaces []Surface
	// Crossings calls visit with each place from low to high along an axis where the line through a point meets one
	// of the Surfaces, and a unit normal there, either way round. Order is free, repeats are allowed, and it may be nil.
	// A line does not meet a surface that it runs along. visit may change the normal, but must not keep it.
	Crossings func(through []float64, axis int, low, high float64, visit func(at float64, normal []float64))

	removed []*Shape
}

// Removed returns the shapes that differences have taken out of this one. They tell apart the two sides of a shell.
func (s *Shape) Removed() []*Shape { return s.removed }

// Surface is a piece of a boundary.
type Surface struct {
	Name string  // for messages; it may be empty
	Area float64 // or length; a point has 1
	// Point maps numbers from 0 to 1, one fewer than the dimensions, to a point of the surface.
	Point func(point, from []float64)
	// Near returns how far a point is from the surface, and sets a unit normal, either way round. Both
	// need to be exact only on the surface.
	Near func(normal, point []float64) float64
	// Faceted says that it is made of flat pieces, so that its normal may jump from one to the next.
	Faceted bool
}

// Union returns the points in either shape.
func (s *Shape) Union(t *Shape) (*Shape, error) {
	return s.combine(t, func(p []float64) bool { return s.Contains(p) || t.Contains(p) })
}

// Minus returns the points of s that are not in t.
func (s *Shape) Minus(t *Shape) (*Shape, error) {
	rest, err := s.combine(t, func(p []float64) bool { return s.Contains(p) && !t.Contains(p) })
	if err == nil {
		rest.removed = append(rest.removed, t)
	}
	return rest, err
}

// Intersection returns the points in both shapes.
func (s *Shape) Intersection(t *Shape) (*Shape, error) {
	return s.combine(t, func(p []float64) bool { return s.Contains(p) && t.Contains(p) })
}

// MaxSurfaces is the most that a combination of shapes may have.
const MaxSurfaces = 10_000

func (s *Shape) combine(t *Shape, contains func([]float64) bool) (*Shape, error) {
	if s.Dimensions != t.Dimensions {
		return nil, fmt.Errorf("a shape in %d dimensions cannot be combined with one in %d", s.Dimensions, t.Dimensions)
	}
	if len(s.Surfaces)+len(t.Surfaces) > MaxSurfaces {
		return nil, fmt.Errorf("a shape has at most %d surfaces", MaxSurfaces)
	}
	both := &Shape{Dimensions: s.Dimensions, Contains: contains, Surfaces: slices.Concat(s.Surfaces, t.Surfaces), removed: slices.Concat(s.removed, t.removed)}
	if s.Crossings != nil && t.Crossings != nil {
		both.Crossings = func(through []float64, axis int, low, high float64, visit func(float64, []float64)) {
			s.Crossings(through, axis, low, high, visit)
			t.Crossings(through, axis, low, high, visit)
		}
	}
	return both, nil
}

// require returns an error unless a condition holds and all the numbers are finite.
func require(ok bool, complaint string, numbers ...float64) error {
	if slices.ContainsFunc(numbers, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return fmt.Errorf("a shape's numbers are finite, not %v", numbers)
	}
	if !ok {
		return fmt.Errorf("%s, not %v", complaint, numbers)
	}
	return nil
}
