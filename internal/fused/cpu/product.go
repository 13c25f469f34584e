package cpu

import (
	"fmt"
	"math"
	"strings"
)

// product is out[i][n] = sum over k of left[i][k] * right[k][n]. Out and right hold vectors, and
// each element of left is repeated to fill one. The forward pass and both adjoints have this form.
type product struct {
	rows, columns, depth int
	leftRow, leftDepth   int // strides of i and k
	rightDepth, outRow   int
	// quads makes left's elements 16 bytes and not one number, and adds the sums to out.
	quads bool
}

// span is count blocks of one size, from start.
type span struct{ start, size, count int }

// split covers n with as few blocks of at most size as it can, and those as equal as they can be.
func split(n, size int) (spans []span) {
	blocks := (n + size - 1) / size
	small, larger := n/blocks, n%blocks
	if larger > 0 {
		spans = append(spans, span{0, small + 1, larger})
	}
	return append(spans, span{larger * (small + 1), small, blocks - larger})
}

// blocking returns the blocks of sums to keep in registers that take the fewest issue slots.
func (p product) blocking(registers int) (rows, columns []span) {
	// A multiply-add takes 4 cycles and two start in each, so fewer than this many sums wait.
	const latency = 9
	best := math.Inf(1)
	for n := 1; n <= min(p.columns, 6); n++ {
		r, c := split(p.rows, min((registers-n-1)/n, 12)), split(p.columns, n)
		cost := 0.0
		for _, a := range r {
			for _, b := range c {
				loads := float64(a.size + b.size)
				cost += float64(a.count*b.count) * (max(float64(a.size*b.size), latency, 1.3*loads) + 0.1*loads)
			}
		}
		if cost < best {
			best, rows, columns = cost, r, c
		}
	}
	return rows, columns
}

// product emits p as a function of (out, left, right), and returns its name.
func (g *generator) product(p product) string {
	left, fill, store := "real", "splat", "="
	if p.quads {
		left, fill, store = "Quad", "repeat", "+="
	}
	var b strings.Builder
	rows, columns := p.blocking(g.target.Registers)
	for _, c := range columns {
		b.WriteString(c.loop("n"))
		for _, r := range rows {
			each := fmt.Sprintf("UNROLLED for (int y = 0; y < %d; y++) UNROLLED for (int x = 0; x < %d; x++)", r.size, c.size)
			fmt.Fprintf(&b, `%sV sum[%d][%d];
				%[4]s sum[y][x] = (V){};
				const %s *l = left + i * %d;
				const V *r = right + n;
				_Pragma("GCC unroll 2") for (int k = 0; k < %d; k++, l += %d, r += %d) {
				%[4]s sum[y][x] += %[10]s(l[y * %[6]d]) * r[x];
				}
				%[4]s out[(i + y) * %[11]d + n + x] %s sum[y][x];
				}
				`, r.loop("i"), r.size, c.size, each, left, p.leftRow, p.depth, p.leftDepth, p.rightDepth, fill, p.outRow, store)
		}
		b.WriteString("}\n")
	}
	return g.function("product", fmt.Sprintf("V *restrict out, const %s *restrict left, const V *restrict right", left), b.String())
}

func (s span) loop(index string) string {
	return fmt.Sprintf("for (long %[1]s = %[2]d; %[1]s < %[3]d; %[1]s += %[4]d) {\n", index, s.start, s.start+s.size*s.count, s.size)
}

// regroup emits a function of (out, in) that lays a layer's values out as the right side of its
// weights' gradient, and returns its name and the stride of out.
//
// That gradient is a sum over points, which lie along the lanes. So each vector of out takes one
// quad of points from each of a few neurons. Against a repeated quad of adjoints, every lane then
// does useful work at any width, and the lanes of a quad are added up only once, at the end.
func (g *generator) regroup(width, vectors, stride int) (name string, outStride int) {
	groups := g.groups(width)
	outStride = groups | 1
	return g.function("regroup", "Quad *restrict out, const Quad *restrict in", fmt.Sprintf(
		`for (long group = 0; group < %d; group++) for (long q = 0; q < %d; q += %[3]d) {
		UNROLLED for (int y = 0; y < %[3]d; y++) UNROLLED for (int x = 0; x < %[3]d; x++) {
		out[((q + y) * %d + group) * %[3]d + x] = in[(group * %[3]d + x) * %[5]d + q + y];
		}
		}
		`, groups, vectors*g.quads, g.quads, outStride, stride*g.quads)), outStride
}

// groups returns how many vectors hold a quad for each neuron of a layer.
func (g *generator) groups(width int) int { return (width + g.quads - 1) / g.quads }
