package geometry

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// Cylinder returns the solid one between the centres of its two ends.
func Cylinder(x1, y1, z1, x2, y2, z2, radius float64) (*Shape, error) {
	base := r3.Vec{X: x1, Y: y1, Z: z1}
	axis := r3.Sub(r3.Vec{X: x2, Y: y2, Z: z2}, base)
	length := r3.Norm(axis)
	if err := require(length > 0 && radius > 0, "a cylinder has two different ends and a positive radius", x1, y1, z1, x2, y2, z2, radius); err != nil {
		return nil, err
	}
	axis = r3.Unit(axis)
	across := r3.Cross(axis, r3.Vec{X: 1})
	if r3.Norm(across) < 0.5 {
		across = r3.Cross(axis, r3.Vec{Y: 1})
	}
	across = r3.Unit(across)
	set := func(p []float64, v r3.Vec) { p[0], p[1], p[2] = v.X, v.Y, v.Z }
	place := func(p []float64, height, out, turn float64) {
		sin, cos := math.Sincos(2 * math.Pi * turn)
		set(p, r3.Add(r3.Add(base, r3.Scale(height, axis)), r3.Add(r3.Scale(out*cos, across), r3.Scale(out*sin, r3.Cross(axis, across)))))
	}
	// locate also returns how far outside the point is.
	locate := func(p []float64) (height float64, out r3.Vec, beyond float64) {
		offset := r3.Sub(r3.Vec{X: p[0], Y: p[1], Z: p[2]}, base)
		height = r3.Dot(offset, axis)
		out = r3.Sub(offset, r3.Scale(height, axis))
		return height, out, max(0, -height, height-length, r3.Norm(out)-radius)
	}
	surfaces := []Surface{{
		Area:  2 * math.Pi * radius * length,
		Point: func(p, from []float64) { place(p, from[0]*length, radius, from[1]) },
		Near: func(normal, p []float64) float64 {
			_, out, beyond := locate(p)
			set(normal, r3.Unit(out))
			return max(math.Abs(r3.Norm(out)-radius), beyond)
		},
	}}
	for _, end := range []float64{0, length} {
		surfaces = append(surfaces, Surface{
			Area:  math.Pi * radius * radius,
			Point: func(p, from []float64) { place(p, end, radius*math.Sqrt(from[0]), from[1]) },
			Near: func(normal, p []float64) float64 {
				height, _, beyond := locate(p)
				set(normal, axis)
				return max(math.Abs(height-end), beyond)
			},
		})
	}
	contains := func(p []float64) bool { _, _, beyond := locate(p); return beyond == 0 }
	return &Shape{Dimensions: 3, Contains: contains, Surfaces: surfaces, Crossings: cylinderCrossings(base, axis, length, radius)}, nil
}

// cylinderCrossings splits the line into its height along the cylinder's direction and its offset out from that,
// each of which changes at a steady rate.
func cylinderCrossings(base, direction r3.Vec, length, radius float64) func([]float64, int, float64, float64, func(float64, []float64)) {
	// The side and the ends overlap by this much, so that no line slips between them.
	slack := 1e-14 * (length + radius)
	return func(through []float64, axis int, low, high float64, visit func(float64, []float64)) {
		origin := [3]float64{base.X, base.Y, base.Z}[axis]
		meet := func(along float64, normal r3.Vec) {
			if at := origin + along; at >= low && at <= high {
				visit(at, []float64{normal.X, normal.Y, normal.Z})
			}
		}
		split := func(v [3]float64) (float64, r3.Vec) {
			whole := r3.Vec{X: v[0], Y: v[1], Z: v[2]}
			height := r3.Dot(whole, direction)
			return height, r3.Sub(whole, r3.Scale(height, direction))
		}
		start, step := [3]float64{through[0] - base.X, through[1] - base.Y, through[2] - base.Z}, [3]float64{}
		start[axis], step[axis] = 0, 1
		height, out := split(start)
		rise, drift := split(step)
		outAt := func(along float64) r3.Vec { return r3.Add(out, r3.Scale(along, drift)) }
		for _, end := range [2]float64{0, length} {
			if along := (end - height) / rise; rise != 0 && r3.Norm2(outAt(along)) <= (radius+slack)*(radius+slack) {
				meet(along, direction)
			}
		}
		rate := r3.Norm2(drift)
		if rate < 1e-28 {
			return
		}
		nearest := -r3.Dot(out, drift) / rate
		left := radius*radius - r3.Norm2(outAt(nearest))
		if left < 0 {
			return
		}
		half := math.Sqrt(left / rate)
		for _, along := range [2]float64{nearest - half, nearest + half} {
			if h := height + along*rise; h >= -slack && h <= length+slack {
				meet(along, r3.Unit(outAt(along)))
			}
		}
	}
}
