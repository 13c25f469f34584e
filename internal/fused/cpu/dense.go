package cpu

import (
	"context"
	"fmt"
	"unsafe"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/gopinn/gopinn/internal/fused/cc"
	"github.com/gopinn/gopinn/torch"
)

// These products of float64 matrices are most of a Gauss-Newton step. MKL takes them at half speed on AMD's processors.

// loadDense compiles some source after the function block, which adds alpha times the product of ROWS rows and a panel
// of WIDTH columns to as much of out as is asked for. The numbers of a row are a step apart.
func loadDense(ctx context.Context, target Target, source string) (cc.Run, error) {
	return cc.Load(ctx, fmt.Sprintf(`#define UNROLLED _Pragma("GCC unroll 32")
		enum { LANES = %d / 8, ROWS = 6, VECTORS = %d, WIDTH = VECTORS * LANES };
		typedef double V __attribute__((vector_size(LANES * 8), may_alias));
		typedef double Unaligned __attribute__((vector_size(LANES * 8), may_alias, aligned(8)));
		static inline long least(long a, long b) { return a < b ? a : b; }

		static inline void block(double *out, long stride, long rows, long width, double alpha, const double **left, long step, const V *panel, long depth) {
		V sum[ROWS][VECTORS] = {};
		UNROLLED for (int y = 0; y < ROWS; y++) for (int x = 0; x < WIDTH; x += 8) __builtin_prefetch(out + y * stride + x);
		_Pragma("GCC unroll 4") for (long k = 0; k < depth; k++) {
		UNROLLED for (int y = 0; y < ROWS; y++) UNROLLED for (int x = 0; x < VECTORS; x++) sum[y][x] += left[y][k * step] * panel[k * VECTORS + x];
		}
		if (rows >= ROWS && width >= WIDTH) {
		UNROLLED for (int y = 0; y < ROWS; y++) UNROLLED for (int x = 0; x < VECTORS; x++) ((Unaligned *)(out + y * stride))[x] += alpha * sum[y][x];
		return;
		}
		V sums[ROWS][VECTORS];
		UNROLLED for (int y = 0; y < ROWS; y++) UNROLLED for (int x = 0; x < VECTORS; x++) sums[y][x] = sum[y][x];
		for (long y = 0; y < least(ROWS, rows); y++) {
		_Pragma("omp simd") for (long x = 0; x < least(WIDTH, width); x++) out[y * stride + x] += alpha * ((double *)sums[y])[x];
		}
		}
		%s`, target.VectorBytes, target.Registers/8, source), target.Flags, target.Identity)
}

// gramJob is the struct of that name in the source.
type gramJob struct {
	out, in                                     unsafe.Pointer
	sign                                        float64
	rows, depth, outStride, inStride, nextPanel int64
}

// Gram returns a function that adds sign * a a' to the lower triangle of out, and to a little of the rest.
// Both are matrices whose rows are contiguous.
//
// Workers take panels of out's columns. Each element is summed in one order, whoever takes it.
func Gram(ctx context.Context, target Target, threads int) (func(out torch.Tensor, sign float64, a torch.Tensor), error) {
	run, err := loadDense(ctx, target, `enum { DEPTH = 384 }; // of a panel, which then stays in the second-level cache
		typedef struct { double *out; const double *in; double sign; long rows, depth, out_stride, in_stride, next_panel; } gramJob;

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
		for (long row = column; row < j->rows; row += ROWS) {
		const double *left[ROWS];
		UNROLLED for (int y = 0; y < ROWS; y++) left[y] = j->in + start + least(row + y, j->rows - 1) * j->in_stride;
		block(j->out + row * j->out_stride + column, j->out_stride, j->rows - row, j->rows - column, j->sign, left, 1, panel, depth);
		}
		}
		}
		}
		`)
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

// productJob is the struct of that name in the source.
type productJob struct {
	c, a, b                                         *float64
	alpha                                           float64
	rows, columns, depth, cStride, aStride, bStride int
}

// TransposedProduct returns a function that adds alpha a' b to c, on the caller's thread. None may be empty.
func TransposedProduct(ctx context.Context, target Target) (func(c blas64.General, alpha float64, a, b blas64.General), error) {
	run, err := loadDense(ctx, target, `enum { DEPTH = 160, HEIGHT = 44 * ROWS }; // of a's copy, which stays in the second-level cache
		typedef struct { double *c; const double *a, *b; double alpha; long rows, columns, depth, c_stride, a_stride, b_stride; } productJob;

		// Copies the first n of each row into one of some width, and fills that up with zeros.
		static inline void pack(double *to, const long width, const double *from, long stride, long n, long depth) {
		if (n >= width) for (long k = 0; k < depth; k++) __builtin_memcpy(to + k * width, from + k * stride, 8 * width);
		else for (long k = 0; k < depth; k++) for (long x = 0; x < width; x++) to[k * width + x] = x < n ? from[k * stride + x] : 0;
		}

		void run(const productJob *j, long id) {
		V panel[DEPTH * VECTORS];
		double copy[HEIGHT * DEPTH];
		for (long top = 0; top < j->rows; top += HEIGHT) for (long start = 0; start < j->depth; start += DEPTH) {
		const long height = least(HEIGHT, j->rows - top), depth = least(DEPTH, j->depth - start);
		for (long row = 0; row < height; row += ROWS) pack(copy + row * depth, ROWS, j->a + start * j->a_stride + top + row, j->a_stride, height - row, depth);
		for (long column = 0; column < j->columns; column += WIDTH) {
		const double *b = j->b + start * j->b_stride + column;
		pack((double *)panel, WIDTH, b, j->b_stride, j->columns - column, depth);
		for (long row = 0, k = 0; row < height; row += ROWS) {
		for (const long end = least(k + 4, depth); k < end; k++) for (int x = 0; x < WIDTH; x += 8) __builtin_prefetch(b + k * j->b_stride + WIDTH + x, 0, 2);
		const double *left[ROWS];
		UNROLLED for (int y = 0; y < ROWS; y++) left[y] = copy + row * depth + y;
		block(j->c + (top + row) * j->c_stride + column, j->c_stride, height - row, j->columns - column, j->alpha, left, ROWS, panel, depth);
		}
		}
		}
		}
		`)
	return func(c blas64.General, alpha float64, a, b blas64.General) {
		run(unsafe.Pointer(&productJob{&c.Data[0], &a.Data[0], &b.Data[0], alpha, a.Cols, b.Cols, a.Rows, c.Stride, a.Stride, b.Stride}), 0)
	}, err
}
