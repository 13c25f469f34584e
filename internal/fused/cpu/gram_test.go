package cpu_test

import (
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/torch"
)

var wide = torch.Options{DType: torch.Float64}

func TestGramMatchesLibtorch(t *testing.T) {
	for _, target := range []cpu.Target{cpu.Host(), {VectorBytes: 16, Registers: 16}} {
		gram, err := cpu.Gram(t.Context(), target, 3)
		enginetest.Must(t, err)
		for _, size := range [][2]int{{1, 1}, {5, 1}, {33, 7}, {131, 800}} {
			enginetest.Scope(t, func() {
				n, random := size[0], torch.NewGenerator(1)
				a, frame := random.Uniform(-1, 1, n, size[1]+3).To(wide).Narrow(1, 2, size[1]), random.Uniform(-1, 1, n+1, n+1).To(wide)
				before, out := frame.Clone(), frame.Narrow(0, 0, n).Narrow(1, 0, n)
				want := out.Sub(a.Matmul(a.T()))
				gram(out, -1, a)
				for i := range n {
					enginetest.Near(t, "a row", out.Select(0, i).Values()[:i+1], want.Select(0, i).Values()[:i+1], 1e-13)
				}
				for dim := range 2 {
					enginetest.Near(t, "what lies beside", frame.Select(dim, n).Values(), before.Select(dim, n).Values(), 0)
				}
			})
		}
	}
}

func BenchmarkGram(b *testing.B) {
	const n, depth = 1000, 1032
	gram, err := cpu.Gram(b.Context(), cpu.Host(), 2)
	enginetest.Must(b, err)
	a, out := torch.NewGenerator(1).Uniform(-1, 1, n, depth).To(wide), torch.Zeros(wide, n, n)
	for name, product := range map[string]func(){"generated": func() { gram(out, 1, a) }, "libtorch": func() { out.AddProduct(1, a, a.T()) }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				enginetest.Scope(b, product)
			}
			work := float64(n * n * depth * b.N)
			if name == "libtorch" {
				work *= 2 // it takes both triangles
			}
			b.ReportMetric(work/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
}
