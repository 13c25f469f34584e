package cuda

import (
	"fmt"
	"math"
	"strings"
)

// operand is one side of a product: values by an index of the result, and by the depth summed over.
type operand struct {
	address string
	extent  int // of the index
	stride  int
	// alongDepth says that neighbours in memory differ in depth, and stride is the index's. If not,
	// they differ in index, and stride is the depth's.
	alongDepth bool
	pack       int // neighbours that can move together

	each int // indices for one thread
}

// product is out[i][n] = sum over k of left[i, k] * right[n, k].
type product struct {
	left, right operand
	depth       int
	out         string
	outStride   int
	adds        bool // to what is in out
}

// threads returns how many threads cover the index.
func (o operand) threads() int { return (o.extent + o.each - 1) / o.each }

// run returns how many of a thread's indices are neighbours.
func (o operand) run() int {
	if o.alongDepth {
		return 1
	}
	return o.pack
}

// index returns a thread's m-th index. Neighbouring threads take neighbouring runs.
func (o operand) index(thread, m string) string {
	return fmt.Sprintf("(%[1]s / %[2]d * %[3]d + %[4]s) * %[2]d", m, o.run(), o.threads(), thread)
}

// load returns code that fills name[each][step]. An index past the end reads the last one again.
func (o operand) load(name, thread string, step int) string {
	index := o.index(thread, "m")
	if o.extent%o.each != 0 {
		index = fmt.Sprintf("min(%s, %d)", index, o.extent-o.run())
	}
	place, element, depths := fmt.Sprintf("(k + d) * %d + %s", o.stride, index), "[m + p][d]", 1
	if o.alongDepth {
		place, element, depths = fmt.Sprintf("%s * %d + k + d", index, o.stride), "[m][d + p]", o.pack
	}
	return fmt.Sprintf(`real %[1]s[%[2]d][%[3]d];
		UNROLLED for (int m = 0; m < %[2]d; m += %[4]d) UNROLLED for (int d = 0; d < %[3]d; d += %[5]d) {
		const Pack<%[6]d> pack = *(const Pack<%[6]d> *)(%[7]s + %[8]s);
		UNROLLED for (int p = 0; p < %[6]d; p++) %[1]s%[9]s = pack.at[p];
		}
		`, name, o.each, step, o.run(), depths, o.pack, o.address, place, element)
}

// blocked gives each thread the block of at most that many sums that should take the fewest cycles.
// A multiprocessor starts four warps' multiply-adds in a cycle and loads about two numbers for one
// warp, so large blocks save loads. But they leave warps idle, and a warp starts one instruction a cycle.
func (p product) blocked(sums int) (best product) {
	least := math.Inf(1)
	for _, p.left.each = range []int{1, 2, 4, 8} {
		for _, p.right.each = range []int{1, 2, 4, 8} {
			if p.left.each%p.left.run() != 0 || p.right.each%p.right.run() != 0 || p.left.each*p.right.each > sums {
				continue
			}
			work, loads := float64(p.left.each*p.right.each), float64(p.left.each+p.right.each)
			cost := 0.0
			for busy := (p.left.threads()*p.right.threads() + lanes - 1) / lanes; busy > 0; busy -= warps {
				cost += max(float64(min(busy, warps))*(max(work/4, loads/2)+loads/4), 1.5*work+loads)
			}
			if cost < least {
				least, best = cost, p
			}
		}
	}
	return best
}

// code returns the statements of a product that has been blocked.
func (p product) code() string {
	step := 1
	for _, o := range []operand{p.left, p.right} {
		if o.alongDepth {
			step = max(step, o.pack)
		}
	}
	var b strings.Builder
	// A warp takes a patch up to 8 wide, so that many of its loads are of the same address.
	fmt.Fprintf(&b, `ROLLED for (int cell = threadIdx.x; cell < %d; cell += THREADS) {
		const int row = cell / %[2]d %% %[3]d, column = cell / (%[2]d * %[3]d) * %[2]d + cell %% %[2]d;
		real sum[%[4]d][%[5]d] = {};
		`, p.left.threads()*p.right.threads(), gcd(p.right.threads(), 8), p.left.threads(), p.left.each, p.right.each)
	fmt.Fprintf(&b, "_Pragma(\"unroll %d\") for (int k = 0; k < %d; k += %d) {\n", max(128/(step*p.left.each*p.right.each), 1), p.depth, step)
	b.WriteString(p.left.load("left", "row", step) + p.right.load("right", "column", step))
	fmt.Fprintf(&b, "UNROLLED for (int d = 0; d < %d; d++) %s sum[y][x] += left[y][d] * right[x][d];\n}\n", step, p.eachSum(1))
	if p.adds {
		// All the loads come before any store, so that their latencies overlap.
		b.WriteString(p.eachPack("UNROLLED for (int p = 0; p < %d; p++) sum[y][x + p] += to[p];"))
	}
	b.WriteString(p.eachPack(`Pack<%[1]d> pack;
		UNROLLED for (int p = 0; p < %[1]d; p++) pack.at[p] = sum[y][x + p];
		*(Pack<%[1]d> *)to = pack;`))
	return b.String() + "}\n"
}

func (p product) eachSum(step int) string {
	return fmt.Sprintf("UNROLLED for (int y = 0; y < %d; y++) UNROLLED for (int x = 0; x < %d; x += %d)", p.left.each, p.right.each, step)
}

// eachPack returns a loop over those of a thread's runs of sums that are in the result, with to
// pointing at their place there. The body is a format for the length of a run.
func (p product) eachPack(body string) string {
	return fmt.Sprintf(`%s {
		const int i = %s + y %% %d, n = %s;
		real *to = %s + i * %d + n;
		if (%s && %s) {
		%s
		}
		}
		`, p.eachSum(p.right.run()), p.left.index("row", "y"), p.left.run(), p.right.index("column", "x"), p.out, p.outStride,
		p.left.holds("i"), p.right.holds("n"), fmt.Sprintf(body, p.right.run()))
}

// holds returns the condition that one of a thread's indices is not past the end.
func (o operand) holds(index string) string {
	if o.extent%o.each == 0 {
		return "true"
	}
	return fmt.Sprint(index, " < ", o.extent)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
