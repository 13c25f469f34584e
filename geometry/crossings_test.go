package geometry_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/geometry"
)

func TestCrossingsLieOnSurfacesAndNoneIsMissed(t *testing.T) {
	square, disc := must(geometry.Rectangle(0, 0, 0.9, 0.8)), must(geometry.Disc(0.1, 0, 0.7))
	for name, shape := range map[string]*geometry.Shape{
		"ellipse":    must(geometry.Ellipse(0.1, 0, 0.8, 0.4)),
		"polygon":    must(geometry.Polygon(-0.9, -0.8, 0.9, -0.6, 0.9, 0, 0, 0, 0.1, 0.9, -0.9, 0.9)),
		"ball in 1D": must(geometry.BallAt([]float64{0.1}, 0.5)),
		"ball in 4D": must(geometry.BallAt([]float64{0, 0.1, 0, -0.1}, 0.9)),
		"leaning":    must(geometry.Cylinder(-0.3, -0.4, 0.1, 0.3, 0.4, -0.2, 0.5)),
		"upright":    must(geometry.Cylinder(0.1, 0, -0.5, 0.1, 0, 0.7, 0.6)),
		"box":        must(geometry.Box([]float64{-0.9, 0, 0}, []float64{0.9, 0.8, 0.5})),
		"difference": must(disc.Minus(square)),
	} {
		random, d, count := rand.New(rand.NewPCG(1, 2)), shape.Dimensions, 0
		p, other := make([]float64, d), make([]float64, d)
		for line := range 600 {
			for i := range p {
				p[i] = 2*random.Float64() - 1
			}
			axis, low, high := line%d, -random.Float64(), random.Float64()
			ends := []float64{low, high}
			shape.Crossings(slices.Clone(p), axis, low, high, func(at float64, normal []float64) {
				p[axis], ends, count = at, append(ends, at), count+1
				onIt := func(s geometry.Surface) bool {
					return s.Near(other, p) < 1e-14 && math.Abs(math.Abs(floats.Dot(normal, other))-1) < 1e-14
				}
				if at < low || at > high || !slices.ContainsFunc(shape.Surfaces, onIt) {
					t.Fatalf("%s: no surface has %v with the normal %v", name, p, normal)
				}
			})
			slices.Sort(ends)
			for i, end := range ends[1:] {
				inside := func(share float64) bool { p[axis] = ends[i] + share*(end-ends[i]); return shape.Contains(p) }
				if end-ends[i] > 1e-6 && (inside(1e-6) != inside(0.5) || inside(0.5) != inside(1-1e-6)) {
					t.Fatalf("%s: the line through %v along axis %d crosses between %v and %v", name, p, axis, ends[i], end)
				}
			}
		}
		if count < 50 {
			t.Errorf("%s: only %d crossings", name, count)
		}
	}
}

func TestACombinationHasCrossingsOnlyIfBothPartsDo(t *testing.T) {
	own := &geometry.Shape{Dimensions: 2, Contains: func([]float64) bool { return true }}
	if must(must(geometry.Disc(0, 0, 1)).Union(own)).Crossings != nil {
		t.Error("it has them")
	}
}

func TestBallsInAnyDimension(t *testing.T) {
	const pi, count = math.Pi, 20_000
	for n, area := range map[int]float64{2: 2 * pi, 3: 4 * pi, 4: 2 * pi * pi, 5: 8 * pi * pi / 3, 8: pi * pi * pi * pi / 3} {
		sphere, random := must(geometry.BallAt(make([]float64, n), 2)).Surfaces[0], rand.New(rand.NewPCG(1, 2))
		if want := area * math.Pow(2, float64(n-1)); math.Abs(sphere.Area/want-1) > 1e-14 {
			t.Errorf("in %dD the area is %v, want %v", n, sphere.Area, want)
		}
		// On the unit sphere, the mean of a coordinate is 0, and that of its fourth power is 3/(n (n+2)).
		p, from, means, fourths := make([]float64, n), make([]float64, n-1), make([]float64, n), make([]float64, n)
		for range count {
			for i := range from {
				from[i] = random.Float64()
			}
			if sphere.Point(p, from); math.Abs(floats.Norm(p, 2)-2) > 1e-14 {
				t.Fatalf("%v is off the sphere", p)
			}
			for i, x := range p {
				means[i] += x / 2 / count
				fourths[i] += math.Pow(x/2, 4) * float64(n*(n+2)) / 3 / count
			}
		}
		if floats.Norm(means, math.Inf(1)) > 0.02 || floats.Min(fourths) < 0.94 || floats.Max(fourths) > 1.06 {
			t.Errorf("in %dD the points are uneven: means %v, and fourth powers %v of what is due", n, means, fourths)
		}
	}
}
