package mesh_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{160, 500} {
		facets := sphere(n)
		for format, content := range map[string][]byte{"binary": binarySTL("", facets), "text": []byte(textSTL("", facets))} {
			b.Run(fmt.Sprint(format, "/", len(facets)), func(b *testing.B) {
				for b.Loop() {
					must(shapeOf(content))
				}
			})
		}
	}
}

// A rod's facets are as long as it is, or fan out across its ends, so their boxes overlap: the worst case for a tree.
func BenchmarkQueries(b *testing.B) {
	rod := func(n int) []triangle {
		return moved(turned(n, [2]float64{0, -0.7}, [2]float64{0.7, -0.7}, [2]float64{0.7, 0.7}, [2]float64{0, 0.7}), tilted)
	}
	for _, solid := range []struct {
		name   string
		facets []triangle
	}{{"ball/1e3", sphere(16)}, {"ball/1e5", sphere(160)}, {"ball/1e6", sphere(500)}, {"rod/1e3", rod(250)}, {"rod/1e5", rod(25_000)}} {
		shape, random := must(shapeOf(binarySTL("", solid.facets))), rand.New(rand.NewPCG(1, 2))
		p, from, normal, visit := make([]float64, 3), make([]float64, 2), make([]float64, 3), func(float64, []float64) {}
		run := func(name string, query func()) {
			b.Run(solid.name+"/"+name, func(b *testing.B) {
				query() // a surface builds its tree when it is first asked
				for b.Loop() {
					from[0], from[1] = random.Float64(), random.Float64()
					p[0], p[1], p[2] = 2*from[0]-1, 2*from[1]-1, 2*random.Float64()-1
					query()
				}
			})
		}
		run("Contains", func() { shape.Contains(p) })
		run("Crossings", func() { shape.Crossings(p, 2, -1, 1, visit) })
		run("NearAnywhere", func() { shape.Surfaces[0].Near(normal, p) })
		run("PointAndNear", func() { shape.Surfaces[0].Point(p, from); shape.Surfaces[0].Near(normal, p) })
	}
}
