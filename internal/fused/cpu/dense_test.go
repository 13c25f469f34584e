package cpu_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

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

// framed returns a random matrix whose rows have a gap between them.
func framed(random *rand.Rand, rows, columns int) blas64.General {
	m := blas64.General{Rows: rows, Cols: columns, Stride: columns + 3, Data: make([]float64, rows*(columns+3))}
	for i := range m.Data {
		m.Data[i] = random.Float64() - 0.5
	}
	return m
}

func TestTransposedProductMatchesGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, target := range []cpu.Target{cpu.Host(), {VectorBytes: 16, Registers: 16}} {
		product, err := cpu.TransposedProduct(t.Context(), target)
		enginetest.Must(t, err)
		for _, size := range [][3]int{{1, 1, 1}, {5, 33, 2}, {12, 64, 7}, {271, 45, 333}} {
			c, a, b := framed(random, size[0], size[1]), framed(random, size[2], size[0]), framed(random, size[2], size[1])
			want := c
			want.Data = slices.Clone(c.Data)
			blas64.Gemm(blas.Trans, blas.NoTrans, -0.7, a, b, 1, want)
			product(c, -0.7, a, b)
			enginetest.Near(t, fmt.Sprint(size), c.Data, want.Data, 1e-13)
		}
	}
}

func BenchmarkTransposedProduct(b *testing.B) {
	generated, err := cpu.TransposedProduct(b.Context(), cpu.Host())
	enginetest.Must(b, err)
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][3]int{{8, 100, 8}, {28, 28, 60}, {48, 200, 45}, {8, 3000, 8}, {256, 3000, 165}, {256, 5000, 2000}} {
		c, left, right := framed(random, size[0], size[1]), framed(random, size[2], size[0]), framed(random, size[2], size[1])
		for name, product := range map[string]func(blas64.General, float64, blas64.General, blas64.General){"generated": generated, "libtorch": torch.AddTransposedProduct} {
			b.Run(fmt.Sprint(name, size), func(b *testing.B) {
				for b.Loop() {
					product(c, 1, left, right)
				}
				b.ReportMetric(float64(2*size[0]*size[1]*size[2]*b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
			})
		}
	}
}
