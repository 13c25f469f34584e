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

func BenchmarkQueries(b *testing.B) {
	for _, n := range []int{16, 160, 500} {
		ball, random := must(shapeOf(binarySTL("", sphere(n)))), rand.New(rand.NewPCG(1, 2))
		p, from, normal, visit := make([]float64, 3), make([]float64, 2), make([]float64, 3), func(float64, []float64) {}
		run := func(name string, query func()) {
			b.Run(fmt.Sprint(name, "/", 4*n*n), func(b *testing.B) {
				for b.Loop() {
					from[0], from[1] = random.Float64(), random.Float64()
					p[0], p[1], p[2] = 2*from[0]-1, 2*from[1]-1, 2*random.Float64()-1
					query()
				}
			})
		}
		run("Contains", func() { ball.Contains(p) })
		run("Crossings", func() { ball.Crossings(p, 2, -1, 1, visit) })
		run("NearAnywhere", func() { ball.Surfaces[0].Near(normal, p) })
		run("PointAndNear", func() { ball.Surfaces[0].Point(p, from); ball.Surfaces[0].Near(normal, p) })
	}
}
