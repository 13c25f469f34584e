package geometry

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r2"
)

// Box returns the points from low to high along each axis, in any number of dimensions.
func Box(low, high []float64) (*Shape, error) {
	low, high = slices.Clone(low), slices.Clone(high)
	rises := len(low) == len(high) && len(low) > 0
	for i := 0; rises && i < len(low); i++ {
		rises = low[i] < high[i]
	}
	if err := require(rises, "a box's second corner is above its first along every axis", slices.Concat(low, high)...); err != nil {
		return nil, err
	}
	beyond := func(p []float64) (most float64) {
		for i, x := range p {
			most = max(most, low[i]-x, x-high[i])
		}
		return most
	}
	box, sides := &Shape{Dimensions: len(low), Contains: func(p []float64) bool { return beyond(p) == 0 }}, floats.SubTo(make([]float64, len(low)), high, low)
	for axis := range low {
		for _, end := range []float64{low[axis], high[axis]} {
			box.Surfaces = append(box.Surfaces, Surface{
				Area: floats.Prod(sides) / sides[axis],
				Point: func(p, from []float64) {
					for i := range p {
						if p[i] = end; i != axis {
							p[i], from = low[i]+from[0]*sides[i], from[1:]
						}
					}
				},
				Near: func(normal, p []float64) float64 {
					clear(normal)
					normal[axis] = 1
					return max(math.Abs(p[axis]-end), beyond(p))
				},
			})
		}
	}
	box.Crossings = boxCrossings(low, high)
	return box, nil
}

func boxCrossings(first, second []float64) func([]float64, int, float64, float64, func(float64, []float64)) {
	return func(through []float64, axis int, low, high float64, visit func(float64, []float64)) {
		for i := range first {
			if i != axis && (through[i] < first[i] || through[i] > second[i]) {
				return
			}
		}
		for _, at := range [2]float64{first[axis], second[axis]} {
			if at >= low && at <= high {
				normal := make([]float64, len(first))
				normal[axis] = 1
				visit(at, normal)
			}
		}
	}
}

// Rectangle returns the box from one corner to the opposite one.
func Rectangle(x1, y1, x2, y2 float64) (*Shape, error) {
	return Box([]float64{x1, y1}, []float64{x2, y2})
}

// MaxCorners is the most that a polygon may have.
const MaxCorners = 2000

// Polygon returns the inside of the corners x1, y1, x2, y2 and so on, either way round. The first may
// be given again at the end.
func Polygon(coordinates ...float64) (*Shape, error) {
	if len(coordinates) > 2*MaxCorners {
		return nil, errors.New("a polygon has at most 2,000 corners")
	}
	if err := require(len(coordinates) >= 6 && len(coordinates)%2 == 0, "a polygon has x and y for each of 3 corners or more", coordinates...); err != nil {
		return nil, err
	}
	var corners []r2.Vec
	for pair := range slices.Chunk(coordinates, 2) {
		corners = append(corners, r2.Vec{X: pair[0], Y: pair[1]})
	}
	corners = slices.Compact(append(corners, corners[0]))
	sides := outline{newStrips(corners, 0), newStrips(corners, 1)}
	polygon := &Shape{Dimensions: 2, Contains: sides.contains, Crossings: sides.crossings}
	area := 0.0
	for i, b := range corners[1:] {
		a := corners[i]
		for j := range i {
			if c, d := corners[j], corners[j+1]; apart(a, b, c, d) && apart(c, d, a, b) {
				return nil, errors.New("a polygon's sides must not cross: give its corners in order round it")
			}
		}
		area += r2.Cross(r2.Sub(a, corners[0]), r2.Sub(b, a))
		polygon.Surfaces = append(polygon.Surfaces, segment(a, b))
	}
	if area == 0 {
		return nil, errors.New("a polygon's corners must not all lie on one line")
	}
	return polygon, nil
}

// apart reports whether c and d are on opposite sides of the line through a and b.
func apart(a, b, c, d r2.Vec) bool {
	return r2.Cross(r2.Sub(b, a), r2.Sub(c, a))*r2.Cross(r2.Sub(b, a), r2.Sub(d, a)) < 0
}

func segment(a, b r2.Vec) Surface {
	along := r2.Sub(b, a)
	length := r2.Norm(along)
	return Surface{
		Area:  length,
		Point: func(p, from []float64) { p[0], p[1] = a.X+from[0]*along.X, a.Y+from[0]*along.Y },
		Near: func(normal, p []float64) float64 {
			normal[0], normal[1] = along.Y/length, -along.X/length
			offset := r2.Vec{X: p[0] - a.X, Y: p[1] - a.Y}
			return r2.Norm(r2.Sub(offset, r2.Scale(min(max(r2.Dot(offset, along)/(length*length), 0), 1), along)))
		},
	}
}
