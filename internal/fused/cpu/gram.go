package cpu

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/gopinn/gopinn/internal/fused/cc"
	"github.com/gopinn/gopinn/torch"
)

// gramJob is the struct of that name in the source.
type gramJob struct {
	out, in                                     unsafe.Pointer
	sign                                        float64
	rows, depth, outStride, inStride, nextPanel int64
}

// Gram returns a function that adds sign * a a' to the lower triangle of out, and to a little of the rest.
// Both are float64 matrices whose rows are contiguous. That product is most of a Gauss-Newton step, and
// MKL takes it at half speed on AMD's processors.
//
// Workers take panels of out's columns. Each element is summed in one order, whoever takes it.
func Gram(ctx context.Context, target Target, threads int) (func(out torch.Tensor, sign float64, a torch.Tensor), error) {
	const depth = 384 // of a panel, which then stays in the second-level cache
	rows, vectors := 6, target.Registers/8
	run, err := cc.Load(ctx, fmt.Sprintf(`#define UNROLLED _Pragma("GCC unroll 32")
		enum { LANES = %d / 8, ROWS = %d, VECTORS = %d, WIDTH = VECTORS * LANES, DEPTH = %d };
		typedef double V __attribute__((vector_size(LANES * 8), may_alias));
		typedef struct { double *out; const double *in; double sign; long rows, depth, out_stride, in_stride, next_panel; } gramJob;
		static inline long least(long a, long b) { return a < b ? a : b; }

		static inline void block(const gramJob *j, long row, long column, const double *in, const V *panel, long depth) {
		const double *left[ROWS];
		V sum[ROWS][VECTORS] = {};
		UNROLLED for (int y = 0; y < ROWS; y++) left[y] = in + least(row + y, j->rows - 1) * j->in_stride;
		UNROLLED for (int y = 0; y < ROWS; y++) for (int x = 0; x < WIDTH; x += 8) __builtin_prefetch(j->out + (row + y) * j->out_stride + column + x);
		_Pragma("GCC unroll 4") for (long k = 0; k < depth; k++) {
		UNROLLED for (int y = 0; y < ROWS; y++) UNROLLED for (int x = 0; x < VECTORS; x++) sum[y][x] += left[y][k] * panel[k * VECTORS + x];
		}
		V sums[ROWS][VECTORS];
		UNROLLED for (int y = 0; y < ROWS; y++) UNROLLED for (int x = 0; x < VECTORS; x++) sums[y][x] = j->sign * sum[y][x];
		for (long y = 0, width = least(WIDTH, j->rows - column); y < least(ROWS, j->rows - row); y++) {
		double *out = j->out + (row + y) * j->out_stride + column;
		_Pragma("omp simd") for (long x = 0; x < width; x++) out[x] += ((double *)sums[y])[x];
		}
		}

		void run(gramJob *j, long id) {
		V panel[DEPTH * VECTORS];
		for (long column; (column = WIDTH * __atomic_fetch_add(&j->next_panel, 1, __ATOMIC_RELAXED)) < j->rows;) {
		for (long start = 0; start < j->depth; start += DEPTH) {
		const long depth = least(DEPTH, j->depth - start);
		for (long x = 0; x < WIDTH; x += LANES) {
		const double *from[LANES];
		UNROLLED for (int i = 0; i < LANES; i++) from[i] = j->in + least(column + x + i, j->rows - 1) * j->in_stride + start;
		for (long k = 0; k < depth; k++) UNROLLED for (int i = 0; i < LANES; i++) ((double *)panel)[k * WIDTH + x + i] = from[i][k];
		}
		for (long row = column; row < j->rows; row += ROWS) block(j, row, column, j->in + start, panel, depth);
		}
		}
		}
		`, target.VectorBytes, rows, vectors, depth), target.Flags, target.Identity)
	return func(out torch.Tensor, sign float64, a torch.Tensor) {
		job := &gramJob{sign: sign, rows: int64(a.Shape()[0]), depth: int64(a.Shape()[1])}
		job.out, job.outStride = rowsOf(out)
		job.in, job.inStride = rowsOf(a)
		const enough = 4e6 // multiply-adds to be worth another thread
		together(min(threads, 1+int(job.rows*job.rows*job.depth/enough)), run, unsafe.Pointer(job))
	}, err
}

// rowsOf returns where a float64 matrix starts, and the distance between its rows.
func rowsOf(matrix torch.Tensor) (start unsafe.Pointer, stride int64) {
	start = matrix.Select(0, 0).Data()
	return start, int64(uintptr(matrix.Select(0, min(1, matrix.Shape()[0]-1)).Data())-uintptr(start)) / 8
}
