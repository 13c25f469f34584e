package geometry

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// Disc returns the inside of a circle.
func Disc(x, y, radius float64) (*Shape, error) { return Ellipse(x, y, radius, radius) }

// Ellipse returns the inside of one with its axes along x and y.
func Ellipse(x, y, radiusX, radiusY float64) (*Shape, error) {
	return ellipsoid([]float64{x, y}, []float64{radiusX, radiusY}, math.Pi*math.Sqrt2*math.Hypot(radiusX, radiusY))
}

// Ball returns the inside of a sphere.
func Ball(x, y, z, radius float64) (*Shape, error) { return BallAt([]float64{x, y, z}, radius) }

// BallAt returns the points within a radius of a centre, in any number of dimensions.
func BallAt(centre []float64, radius float64) (*Shape, error) {
	if err := require(len(centre) > 0 && radius > 0, "a shape's centre is followed by a positive radius", append(slices.Clone(centre), radius)...); err != nil {
		return nil, err
	}
	if len(centre) == 1 {
		return Box([]float64{centre[0] - radius}, []float64{centre[0] + radius})
	}
	n := float64(len(centre))
	area := 2 * math.Pow(math.Pi, n/2) / math.Gamma(n/2) * math.Pow(radius, n-1)
	return ellipsoid(slices.Clone(centre), slices.Repeat([]float64{radius}, len(centre)), area)
}

// onSphere maps numbers from 0 to 1 evenly to the unit sphere. In n dimensions the last coordinate h has the density
// (1 - h^2)^((n-3)/2), so (1 + h)/2 has a beta distribution, and the other coordinates lie on a smaller sphere.
func onSphere(direction, from []float64) {
	ring := 1.0
	for n := len(direction); n > 2; n-- {
		share, power := from[0], float64(n-1)/2
		if n > 3 {
			share = mathext.InvRegIncBeta(power, power, min(max(share, 0), 1))
		}
		height := 2*share - 1
		direction[n-1] = ring * height
		ring, from = ring*math.Sqrt(1-height*height), from[1:]
	}
	sin, cos := math.Sincos(2 * math.Pi * from[0])
	direction[0], direction[1] = ring*cos, ring*sin
}

func ellipsoid(centre, radii []float64, area float64) (*Shape, error) {
	if err := require(slices.Min(radii) > 0, "a shape's centre is followed by a positive radius", slices.Concat(centre, slices.Compact(slices.Clone(radii)))...); err != nil {
		return nil, err
	}
	// level is 1 on the surface.
	level := func(p []float64) (sum float64) {
		for i, x := range p {
			sum += (x - centre[i]) * (x - centre[i]) / (radii[i] * radii[i])
		}
		return sum
	}
	surface := Surface{
		Area: area,
		Point: func(p, from []float64) {
			onSphere(p, from)
			floats.Mul(p, radii)
			floats.Add(p, centre)
		},
		Near: func(normal, p []float64) float64 {
			for i, x := range p {
				normal[i] = (x - centre[i]) / (radii[i] * radii[i])
			}
			slope := floats.Norm(normal, 2)
			floats.Scale(1/slope, normal)
			return math.Abs(level(p)-1) / (2 * slope)
		},
	}
	return &Shape{Dimensions: len(centre), Contains: func(p []float64) bool { return level(p) <= 1 }, Surfaces: []Surface{surface}, Crossings: ellipsoidCrossings(centre, radii)}, nil
}

func ellipsoidCrossings(centre, radii []float64) func([]float64, int, float64, float64, func(float64, []float64)) {
	return func(through []float64, axis int, low, high float64, visit func(float64, []float64)) {
		left := 1.0
		for i, radius := range radii {
			if share := (through[i] - centre[i]) / radius; i != axis {
				left -= share * share
			}
		}
		if left < 0 {
			return
		}
		half := radii[axis] * math.Sqrt(left)
		for _, offset := range [2]float64{-half, half} {
			if at := centre[axis] + offset; at >= low && at <= high {
				normal := make([]float64, len(radii))
				for i, radius := range radii {
					normal[i] = (through[i] - centre[i]) / (radius * radius)
				}
				normal[axis] = offset / (radii[axis] * radii[axis])
				floats.Scale(1/floats.Norm(normal, 2), normal)
				visit(at, normal)
			}
		}
	}
}
