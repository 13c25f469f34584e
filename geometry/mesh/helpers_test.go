package mesh_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/geometry/mesh"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) []byte { return must(os.ReadFile("testdata/" + name + ".msh")) }

func shapeOf(content []byte) (*geometry.Shape, error) {
	m, err := mesh.Parse("part", content)
	if err != nil {
		return nil, err
	}
	return m.Shape()
}

type (
	point    = [3]float64
	triangle = [3]point
)

// sheet returns the triangles of a surface, given its points on a grid.
func sheet(rows, columns int, at func(i, j int) point) (facets []triangle) {
	for i := range rows {
		for j := range columns {
			facets = append(facets, triangle{at(i, j), at(i+1, j), at(i+1, j+1)}, triangle{at(i, j), at(i+1, j+1), at(i, j+1)})
		}
	}
	return facets
}

// cuboid has n by n squares on each face.
func cuboid(low, high point, n int) (facets []triangle) {
	for axis := range 3 {
		for _, end := range []int{0, n} {
			facets = append(facets, sheet(n, n, func(i, j int) (p point) {
				for k, step := range [3]int{end, i, j} {
					a := (axis + k) % 3
					p[a] = low[a] + (high[a]-low[a])*float64(step)/float64(n)
				}
				return p
			})...)
		}
	}
	return facets
}

func cube(low, high float64) []triangle {
	return cuboid(point{low, low, low}, point{high, high, high}, 1)
}

func moved(facets []triangle, move func(point) point) []triangle {
	facets = slices.Clone(facets)
	for i, f := range facets {
		facets[i] = triangle{move(f[0]), move(f[1]), move(f[2])}
	}
	return facets
}

// turned returns a profile of radii and heights, turned about z in n steps. Its seam is open by rounding, and its
// facets on the axis have no area.
func turned(n int, profile ...[2]float64) []triangle {
	return sheet(len(profile)-1, n, func(i, j int) point {
		sin, cos := math.Sincos(2 * math.Pi * float64(j) / float64(n))
		return point{profile[i][0] * cos, profile[i][0] * sin, profile[i][1]}
	})
}

// sphere has a radius of 1, and 4 n^2 facets.
func sphere(n int) []triangle {
	var profile [][2]float64
	for i := range n + 1 {
		sin, cos := math.Sincos(math.Pi * float64(i) / float64(n))
		profile = append(profile, [2]float64{sin, cos})
	}
	return turned(2*n, profile...)
}

func binarySTL(title string, facets []triangle) []byte {
	content := binary.LittleEndian.AppendUint32(fmt.Appendf(nil, "%-80s", title), uint32(len(facets)))
	for _, f := range facets {
		content = append(content, make([]byte, 12)...)
		for _, p := range f {
			for _, x := range p {
				content = binary.LittleEndian.AppendUint32(content, math.Float32bits(float32(x)))
			}
		}
		content = append(content, 0, 0)
	}
	return content
}

func textSTL(name string, facets []triangle) string {
	var text strings.Builder
	for _, f := range facets {
		text.WriteString("facet normal 0 0 0\nouter loop\n")
		for _, p := range f {
			fmt.Fprintf(&text, "vertex %.9g %.9g %.9g\n", float32(p[0]), float32(p[1]), float32(p[2]))
		}
		text.WriteString("endloop\nendfacet\n")
	}
	return "solid " + name + "\n" + text.String() + "endsolid " + name + "\n"
}

// gmsh2 returns a file with nodes as "x y z" and elements as "type group nodes...".
func gmsh2(nodes []string, elements ...string) []byte {
	text := fmt.Appendf(nil, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n", len(nodes))
	for i, node := range nodes {
		text = fmt.Appendf(text, "%d %s\n", i+1, node)
	}
	text = fmt.Appendf(text, "$EndNodes\n$Elements\n%d\n", len(elements))
	for i, element := range elements {
		text = fmt.Appendf(text, "%d %s\n", i+1, strings.Replace(element, " ", " 1 ", 1))
	}
	return append(text, "$EndElements\n"...)
}

func area(s *geometry.Shape) (sum float64) {
	for _, surface := range s.Surfaces {
		sum += surface.Area
	}
	return sum
}

// volume returns a shape's by the divergence theorem, on a grid of points of each surface. So it is right only if
// Point is even, Near finds those points with their normals, and Contains changes there.
func volume(t *testing.T, s *geometry.Shape) (sum float64) {
	t.Helper()
	const n = 1920 // a whole number for each side of a regular polygon
	d := s.Dimensions
	p, normal, beside := make([]float64, d), make([]float64, d), make([]float64, d)
	centre := make([]float64, d)
	s.Surfaces[0].Point(centre, []float64{0.5, 0.5})
	for _, surface := range s.Surfaces {
		for i := range n {
			surface.Point(p, []float64{(float64(i) + 0.5) / n, math.Mod((float64(i)+0.5)*math.Phi, 1)}[:d-1])
			if distance := surface.Near(normal, p); distance > 1e-12 {
				t.Fatalf("%v is %v from its own surface, %s", p, distance, surface.Name)
			}
			for _, side := range []float64{-1, 1} {
				if s.Contains(floats.AddScaledTo(beside, p, -side*1e-9, normal)) {
					sum += side * (floats.Dot(p, normal) - floats.Dot(centre, normal)) * surface.Area / n / float64(d)
				}
			}
		}
	}
	return sum
}

func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func flippedAtRandom(facets []triangle) []triangle {
	facets, random := slices.Clone(facets), rand.New(rand.NewPCG(1, 2))
	for i := range facets {
		random.Shuffle(3, func(a, b int) { facets[i][a], facets[i][b] = facets[i][b], facets[i][a] })
	}
	return facets
}
