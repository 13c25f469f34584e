package cuda

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/internal/kernel"
)

// rows returns the source of a kernel that writes out the gradient of every residual.
func (l *layout) rows() string {
	s := l.begin()
	l.sweep(s, rowsKernel, true, "", func(t tile) string {
		return fmt.Sprintf("real seeds[%d];\n", t.Terms) + eachTerm(t, "seeds[term] = term == wanted ? scale : 0;") + l.point(t, t.Point.Backward)
	}, "")
	return s.String()
}

// eachRow returns a loop that runs a tile's code for each of its terms: the way back uses up what the
// way forward left. The code adds this lane's gradient by weight w to row[w * stride].
func (l *layout) eachRow(t tile, code phases) string {
	start := fmt.Sprintf(`if (LANE < count) for (int w = WARP; w < %d; w += WARPS) row[w * stride] = 0;
		for (int i = threadIdx.x; i < %d; i += THREADS) %v[i] = 0;
		`, l.kernel.Weights, len(l.common)*threads, l.commonRows)
	finish := ""
	for i, offset := range l.common {
		finish += fmt.Sprintf("if (WARP == %d && LANE < count) row[%d * stride] += sum_of_warps(%v + %d);\n", i%warps, offset, l.commonRows, i*threads)
	}
	return fmt.Sprintf(`const long long stride = j.stride;
		ROLLED for (int wanted = 0; wanted < %d; wanted++) {
		const real scale = j.term_weights[%d + wanted];
		real *const row = residuals + batch[2] + wanted * batch[0] + tile * 32 + LANE;
		%v}
		`, t.Terms, t.FirstTerm, slices.Concat(phases{start}, code, phases{finish}))
}

// outerProducts returns the phase that adds a matrix's gradient at each point, which is a sum over
// the channels alone.
func (l *layout) outerProducts(pass kernel.Pass, m kernel.Matrix, adjoints, inputs array) string {
	return fmt.Sprintf(`if (LANE < count) for (int w = WARP; w < %[1]d * %[2]d; w += WARPS) {
		real sum = 0;
		UNROLLED for (int c = 0; c < %[3]d; c++) sum += %[4]v[w / %[2]d * %[6]d + c * 32 + LANE] * %[5]v[w %% %[2]d * %[6]d + c * 32 + LANE];
		row[(%[7]v + w) * stride] += sum;
		}
		`, m.Rows, m.Columns, pass.Channels, adjoints, inputs, l.stride(pass), offset(m.Offset))
}
