package cuda

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/kernel"
)

//go:embed prelude.h
var prelude string

// Scratch holds a tally for each term and block, and then each block's own memory.
func (l *layout) talliesBytes() int { return (kernel.TallyBytes*l.kernel.Terms + 15) / 16 * 16 }

func (l *layout) begin() *kernel.Source {
	s := l.kernel.NewSource(l.task, fmt.Sprint("#define THREADS ", threads), "static __device__ __forceinline__")
	s.Printf(`%s
		FN tally *tallies_of(const job &j, int term) { return (tally *)j.scratch + term * j.workers; }
		FN real *own_of(const job &j, long long block) { return (real *)(j.scratch + %d * j.workers) + block * %d; }
		#define KERNEL(name, resident) extern "C" __global__ void __launch_bounds__(THREADS, resident) name(const job j, const long long step)`,
		prelude, l.talliesBytes(), l.own)
	return s
}

// sweep emits a kernel whose blocks take the tiles of all batches in turn. Between the networks'
// forward pass and their backward pass, if any, the first warp runs what atPoint returns.
func (l *layout) sweep(s *kernel.Source, name string, backward bool, before string, atPoint func(tile) string, after string) {
	batchesOf := map[string]string{} // that share each call
	for i, t := range l.tiles {
		point := fmt.Sprintf("if (WARP == 0) {\nreal residual[%d];\n%s%s}\n", t.Terms, l.point(t, t.Point.Forward), atPoint(t))
		code := append(l.calls(s, l.forward(t)), point)
		if backward {
			code = append(code, l.calls(s, l.backward(t))...)
		}
		body := code.String()
		if l.task == kernel.TaskRows {
			body = l.eachRow(t, code)
		}
		function := s.Function("FN", name, "const job &j, const long long *batch, long long tile, statistics *terms", fmt.Sprintf(
			`DECLARE_WARP;
			real *const own = own_of(j, blockIdx.x), *const residuals = j.residuals;
			const real *const weights = j.weights, *const columns = j.columns + batch[1] + tile * %d;
			const int count = min(batch[0] - tile * 32, 32LL);
			%s`, len(t.Columns)*lanes, body))
		batchesOf[function] += fmt.Sprintf("case %d: ", i)
	}
	var cases, firstTerms strings.Builder
	for _, function := range slices.Sorted(maps.Keys(batchesOf)) {
		fmt.Fprintf(&cases, "%s%s(j, batch, tile, terms + first_term); break;\n", batchesOf[function], function)
	}
	for i, t := range l.tiles {
		fmt.Fprintf(&firstTerms, "b == %d ? %d : ", i, t.FirstTerm)
	}
	s.Printf(`KERNEL(%s, %d) {
		__shared__ statistics terms[%d];
		DECLARE_WARP;
		real *const own = own_of(j, blockIdx.x);
		ROLLED for (int term = threadIdx.x; term < %[3]d; term += THREADS) terms[term].seen = tally{};
		%s__syncthreads();
		long long tile = blockIdx.x;
		ROLLED for (int b = 0; b < %d; b++) {
		const long long *batch = j.batches + 3 * b, tiles = (batch[0] + 31) / 32;
		const int first_term = %s0;
		for (; tile < tiles; tile += j.workers) switch (b) {
		%s}
		tile -= tiles;
		}
		%s}`, name, l.resident, l.kernel.Terms, before, len(l.tiles), &firstTerms, &cases, after)
}

// eachTerm returns a loop over a tile's terms.
func eachTerm(t tile, statement string) string {
	return fmt.Sprintf("UNROLLED for (int term = 0; term < %d; term++) %s\n", t.Terms, statement)
}

// residuals returns the source of a kernel that writes out every residual.
func (l *layout) residuals() string {
	s := l.begin()
	l.sweep(s, residualsKernel, false, "", func(t tile) string {
		return eachTerm(t, "if (LANE < count) residuals[batch[2] + term * batch[0] + tile * 32 + LANE] = residual[term];")
	}, "")
	return s.String()
}
