package mesh_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/geometry/mesh"
)

func tilted(p point) point {
	x, y := 0.8*p[0]-0.6*p[1], 0.6*p[0]+0.8*p[1]
	return point{x, 0.28*y - 0.96*p[2], 0.96*y + 0.28*p[2]}
}

func TestSolidsOfSTLFiles(t *testing.T) {
	// A vertex in the middle of an edge, with a facet of no area to mend the seam.
	mended := cube(0, 1)
	f := mended[0]
	middle := point{(f[0][0] + f[1][0]) / 2, (f[0][1] + f[1][1]) / 2, (f[0][2] + f[1][2]) / 2}
	mended = append(mended[1:], triangle{f[0], middle, f[2]}, triangle{middle, f[1], f[2]}, triangle{f[0], f[1], middle})
	for name, c := range map[string]struct {
		facets []triangle
		volume float64
	}{
		"a cube":              {cube(0, 1), 1},
		"tilted":              {moved(cuboid(point{}, point{1, 2, 3}, 5), tilted), 6},
		"a prism":             {turned(24, [2]float64{0, 0}, [2]float64{1, 0}, [2]float64{1, 2}, [2]float64{0, 2}), 24 * math.Sin(math.Pi/12)},
		"mended":              {mended, 1},
		"mended and tilted":   {moved(mended, tilted), 1},
		"a facet twice":       {append(cube(0, 1), f), 1},
		"all twice":           {slices.Concat(cube(0, 3), cube(1, 2), cube(0, 3), cube(1, 2)), 26},
		"a cavity":            {slices.Concat(cube(0, 3), cube(1, 2)), 26},
		"a core in a cavity":  {slices.Concat(cube(2, 3), cube(0, 5), cube(1, 4)), 99},
		"a filled cavity":     {slices.Concat(cube(0, 3), cube(1, 2), cube(1, 2)), 27},
		"apart":               {slices.Concat(cube(0, 1), cube(2, 4)), 9},
		"face to face":        {slices.Concat(cube(0, 1), cuboid(point{1, 0, 0}, point{3, 1, 1}, 1)), 3},
		"edge to edge":        {slices.Concat(cube(0, 1), cuboid(point{1, 1, 0}, point{2, 2, 1}, 1)), 2},
		"overlapping":         {slices.Concat(cube(0, 2), cube(1, 3)), 15},
		"one through another": {slices.Concat(cube(0, 3), cuboid(point{1, 1, 1}, point{2, 2, 4}, 1)), 28},
	} {
		facets := flippedAtRandom(c.facets)
		for _, content := range [][]byte{binarySTL("solid "+name, facets), []byte(textSTL(name, facets))} {
			near(t, name, volume(t, must(shapeOf(content))), c.volume, 2e-3)
		}
	}
}

func TestTheSolidsOfOneFileAreGroups(t *testing.T) {
	duct := cube(0, 1)
	m := must(mesh.Parse("part", []byte(textSTL("inlet", duct[:2])+textSTL("side walls", duct[2:])+textSTL("", cube(2, 4)))))
	if got := fmt.Sprint(m.Groups(), m.HasInside("inlet"), m.HasInside("surface_3")); got != "[inlet side_walls surface_3] false true" {
		t.Errorf("got %s", got)
	}
	near(t, "the whole", volume(t, must(m.Shape())), 9, 1e-9)
	near(t, "the inlet", area(must(m.Group("inlet"))), 1, 1e-9)
	near(t, "the closed solid", volume(t, must(m.Group("surface_3"))), 8, 1e-9)
}

// The grid's lines go through corners and along edges of the facets, and steps of 0.05 are not exact.
func TestLinesThroughEdgesAndCorners(t *testing.T) {
	norms := map[string]func(p point) float64{
		"cube":       func(p point) float64 { return max(math.Abs(p[0]), math.Abs(p[1]), math.Abs(p[2])) },
		"octahedron": func(p point) float64 { return math.Abs(p[0]) + math.Abs(p[1]) + math.Abs(p[2]) },
	}
	var rings [][2]float64
	for i := -6.0; i <= 6; i++ {
		rings = append(rings, [2]float64{0.6 - math.Abs(i)/10, i / 10})
	}
	for name, facets := range map[string][]triangle{"cube": cuboid(point{-0.6, -0.6, -0.6}, point{0.6, 0.6, 0.6}, 12), "octahedron": turned(4, rings...)} {
		shape, norm := must(shapeOf(binarySTL("", flippedAtRandom(facets)))), norms[name]
		for i := range 29 * 29 * 29 {
			p := point{float64(i%29-14) / 20, float64(i/29%29-14) / 20, float64(i/29/29-14) / 20}
			if beyond := norm(p) - 0.6; math.Abs(beyond) > 1e-9 && shape.Contains(p[:]) != (beyond < 0) {
				t.Fatalf("%s: %v is on the wrong side", name, p)
			}
			for axis := range p {
				if p[axis] != 0 {
					continue
				}
				var ends []float64
				shape.Crossings(p[:], axis, -1, 1, func(at float64, _ []float64) {
					q := p
					q[axis], ends = at, append(ends, at)
					near(t, name+"'s norm at a crossing", norm(q), 0.6, 1e-14)
				})
				if meets := norm(p) < 0.6+1e-9; meets != (ends != nil) || meets && math.Abs(slices.Min(ends)+slices.Max(ends)) > 1e-14 {
					t.Fatalf("%s: the line through %v along axis %d crosses at %v", name, p, axis, ends)
				}
			}
		}
	}
}

func TestCrossingsAndNearAgreeWithTheBall(t *testing.T) {
	ball, random := must(shapeOf(binarySTL("", sphere(40)))), rand.New(rand.NewPCG(1, 2))
	other := make([]float64, 3)
	for line := range 300 {
		p, axis, count := []float64{random.Float64() - 0.5, random.Float64() - 0.5, random.Float64() - 0.5}, line%3, 0
		depth := 1 - math.Sqrt(p[0]*p[0]+p[1]*p[1]+p[2]*p[2])
		if distance := ball.Surfaces[0].Near(other, p); distance < 0.98*depth || distance > 2*depth {
			t.Fatalf("%v is %v deep, not %v", p, depth, distance)
		}
		ball.Crossings(p, axis, 0, 2, func(at float64, normal []float64) {
			p[axis], count = at, count+1
			near(t, "the radius along the normal", math.Abs(p[0]*normal[0]+p[1]*normal[1]+p[2]*normal[2]), 1, 2e-3)
			if distance := ball.Surfaces[0].Near(other, p); distance > 1e-14 || !slices.Equal(other, normal) {
				t.Fatalf("%v is %v from the surface, whose normal is %v and not %v", p, distance, other, normal)
			}
		})
		if count != 1 {
			t.Fatalf("%d crossings beyond %v", count, p)
		}
	}
}

// squareFaces counts the surfaces whose normal is everywhere exactly along an axis.
func squareFaces(shape *geometry.Shape) (count int) {
	p, normal := make([]float64, 3), make([]float64, 3)
	for _, s := range shape.Surfaces {
		square := true
		for i := 0.5; i < 50; i++ {
			s.Point(p, []float64{i / 50, 0.4})
			s.Near(normal, p)
			square = square && slices.ContainsFunc(normal, func(x float64) bool { return math.Abs(x) == 1 })
		}
		if square {
			count++
		}
	}
	return count
}

func TestSurfacesAreFew(t *testing.T) {
	rounded := [][2]float64{{0, 0}, {1, 0}}
	for i := range 9 {
		sin, cos := math.Sincos(math.Pi / 2 * float64(i) / 8)
		rounded = append(rounded, [2]float64{0.4 + 0.6*cos, 2 + 0.6*sin})
	}
	var specks []triangle
	for i := range 100 {
		specks = append(specks, cube(float64(2*i), float64(2*i+1))...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	noisy := func(p point) point {
		return point{p[0] + 1e-7*random.Float64(), p[1] + 1e-7*random.Float64(), p[2] + 1e-7*random.Float64()}
	}
	for name, c := range map[string]struct {
		facets           []triangle
		surfaces, square int
	}{
		"a ball":                  {sphere(20), 1, 0},
		"a tilted cube":           {moved(cuboid(point{}, point{1, 1, 1}, 9), tilted), 6, 0},
		"a cube with noise":       {moved(cuboid(point{}, point{1, 1, 1}, 9), noisy), 6, 6},
		"a rod with a blunt nose": {turned(30, append(rounded, [2]float64{0, 2.6})...), 3, 2},
		"many cubes":              {specks, mesh.MaxSurfaces, mesh.MaxSurfaces},
	} {
		shape := must(shapeOf(binarySTL("", flippedAtRandom(c.facets))))
		if len(shape.Surfaces) != c.surfaces || squareFaces(shape) != c.square {
			t.Errorf("%s has %d surfaces, %d square to an axis; want %d and %d", name, len(shape.Surfaces), squareFaces(shape), c.surfaces, c.square)
		}
	}
}

func TestCoordinatesAreThoseThatWereMeant(t *testing.T) {
	block := cuboid(point{0.1, 0, 0}, point{0.7, 9, 1.0 / 3}, 1)
	for _, content := range [][]byte{binarySTL("", block), []byte(textSTL("", block))} {
		m := must(mesh.Parse("part", content))
		if _, high := m.Bounds(); high[0] != 0.7 {
			t.Errorf("it reaches %v", high)
		}
		if _, high := must(m.Place(mesh.Placement{Scale: 0.001})).Bounds(); high[1] != 0.009 {
			t.Errorf("scaled, it reaches %v", high)
		}
		ends := []float64{0.7, 9, 1.0 / 3}
		if _, high := must(m.Place(mesh.Placement{Low: []float64{0, 0, 0}, High: ends})).Bounds(); !slices.Equal(high, ends) {
			t.Errorf("placed, it reaches %v", high)
		}
	}
}
