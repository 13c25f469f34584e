package cpu

import (
	"fmt"
	"slices"
	"strings"
)

// flushTiles is how many tiles add to the sums before those move to float64. Without that, the
// rounding error of a float32 gradient would grow with the number of points.
const flushTiles = 256

// train returns the source of a kernel that takes whole steps. In each, every worker sweeps its own
// tiles, and then adds up and applies its own slice of the gradient, always in the same order.
func (g *generator) train() string {
	g.reductions()
	k := g.kernel
	start, sweeps := g.sweeps()
	return g.entry(fmt.Sprintf(`double means[%[1]d] = {}, losses[%[1]d][3];
		const long blocks = (%[2]d + 15) / 16, first = blocks * id / j->workers * 16;
		const long last = id + 1 < j->workers ? blocks * (id + 1) / j->workers * 16 : %[2]d;
		long step = 0;
		%[3]sdo {
		long swept = 0;
		__builtin_memset(me->gradient, 0, sizeof me->gradient);
		__builtin_memset(me->tallies, 0, sizeof me->tallies);
		%sadd_workers(j, first, last);
		if (!j->steps) break;
		real *weights = j->weights, *moments = j->moments, *gradient = j->gradient;
		const double *scheduled = j->schedule + step * %d;
		_Pragma("omp simd") for (int i = first; i < last; i++) update(weights, moments, scheduled, i, gradient[i]);
		barrier(j);
		} while (++step < j->steps);
		if (id == 0) *j->taken = step;
		`, k.Terms, k.Weights, start, sweeps, k.Scheduled))
}

// reductions emits the functions that tally a tile's residuals, and that put the workers' parts together.
func (g *generator) reductions() {
	k := g.kernel
	g.source.Printf(`// Two passes over the tile, the first from its first square, so that equal squares stay exact.
		static void count_in(tally *all, const real *r, long count) {
		const double first = square(r[0]);
		double sum = 0, deviations = 0;
		_Pragma("omp simd reduction(+:sum)") for (long i = 0; i < count; i++) sum += square(r[i]) - first;
		const double mean = first + sum / count;
		_Pragma("omp simd reduction(+:deviations)") for (long i = 0; i < %s; i++) deviations += square(square(r[i]) - mean);
		*all = merged(*all, (tally){count, mean, deviations});
		}`, map[bool]string{true: "count", false: "0"}[k.TwoPass])
	g.source.Printf(`static int gather_losses(const job *j, long id, double *means, double (*losses)[3]) {
		int finite = 1;
		for (int term = 0; term < %d; term++) {
		tally all = {};
		for (long i = 0; i < j->workers; i++) all = merged(all, worker_at(j, i)->tallies[term]);
		term_loss(all, j->term_weights[term], losses[term]);
		means[term] = all.mean, finite &= isfinite(losses[term][0]) != 0;
		if (id == 0) j->losses[term] = losses[term][0];
		}
		return finite;
		}`, k.Terms)
	g.source.Printf(`static void add_workers(const job *j, long first, long last) {
		real *restrict gradient = j->gradient;
		for (long block = first; block < last; block += 256) {
		const long n = last - block < 256 ? last - block : 256;
		double sum[256] = {};
		for (long w = 0; w < j->workers; w++) {
		const double *part = worker_at(j, w)->gradient + block;
		_Pragma("omp simd") for (long i = 0; i < n; i++) sum[i] += part[i];
		}
		_Pragma("omp simd") for (long i = 0; i < n; i++) gradient[block + i] = sum[i];
		}
		}`)
}

// sweeps returns the code that leaves a worker's gradient and every term's loss, and then waits for
// the other workers. It needs start to have run once.
func (g *generator) sweeps() (start, sweeps string) {
	flush := g.flush()

	tally := func(t *tile, points int) string {
		return fmt.Sprintf("for (int term = 0; term < %d; term++) count_in(me->tallies + first_term + term, r + term * %d, count);\n", t.Terms, points)
	}
	pullBack := func(t *tile, points int) string {
		return fmt.Sprintf(`for (int term = 0; term < %d; term++) {
			real *seeds = (real *)(work + %d) + term * %[3]d;
			if (j->residuals) for (long i = 0; i < count; i++) seeds[i] = j->residuals[batch[2] + term * batch[0] + tile * %[3]d + i];
			else _Pragma("omp simd") for (int i = 0; i < %[3]d; i++) seeds[i] = seed(r[term * %[3]d + i], means[first_term + term], losses[first_term + term]);
			for (long i = count; i < %[3]d; i++) seeds[i] = 0;
			}
			%[4]s(j->weights, columns, work, me->spare, me->sums);
			if (++*swept %% %d == 0) %s(me);
			`, t.Terms, t.seeds, points, g.backward(t), flushTiles, flush)
	}
	const gather = "barrier(j);\nif (!gather_losses(j, id, means, losses) && j->steps) break;\n"
	finish := flush + "(me);\n"
	if g.kernel.TwoPass {
		again := func(t *tile, points int) string {
			return "if (!stored) " + g.takeForward(t, true) + pullBack(t, points)
		}
		first := func(t *tile, points int) string {
			return "if (stored) " + g.takeForward(t, true) + "else " + g.takeForward(t, false) + tally(t, points)
		}
		return "", g.sweep(first) + gather + g.sweep(again) + finish + "barrier(j);\n"
	}
	// The mean's seeds depend on the number of points alone.
	var batches []string
	for i, t := range g.tiles {
		batches = append(batches, slices.Repeat([]string{fmt.Sprint(i)}, t.Terms)...)
	}
	start = fmt.Sprintf(`static const int batch_of[] = {%s};
		for (int term = 0; term < %d; term++) term_loss((tally){j->batches[3 * batch_of[term]]}, j->term_weights[term], losses[term]);
		`, strings.Join(batches, ", "), len(batches))
	return start, g.sweep(func(t *tile, points int) string {
		return g.takeForward(t, true) + tally(t, points) + pullBack(t, points)
	}) + finish + gather
}

// flush emits the function that adds up the lanes of a worker's sums into its gradient, and clears them.
func (g *generator) flush() string {
	g.source.Printf(`FN void add_lanes(double *restrict to, const real *restrict from, long n, const int lanes) {
		_Pragma("omp simd") for (long i = 0; i < n; i++) {
		real sum = from[i * lanes];
		UNROLLED for (int lane = 1; lane < lanes; lane++) sum += from[i * lanes + lane];
		to[i] += sum;
		}
		}
		static __attribute__((noinline)) void add_vectors(double *to, const V *from, long n) { add_lanes(to, (real *)from, n, LANES); }
		static __attribute__((noinline)) void add_quads(double *to, const V *from, long n) { add_lanes(to, (real *)from, n, 16 / sizeof(real)); }`)
	var b strings.Builder
	for _, s := range g.kernel.Segments() {
		if s.Loose {
			fmt.Fprintf(&b, "add_vectors(me->gradient + %d, me->sums + %d, %d);\n", s.Offset, g.kernel.Loose(s.Offset), s.Columns)
		} else {
			fmt.Fprintf(&b, "for (long i = 0; i < %d; i++) add_quads(me->gradient + %d + i * %[3]d, me->sums + %d + i * %d, %[3]d);\n",
				s.Rows, s.Offset, s.Columns, g.matrixSums[s.Matrix], g.groups(s.Columns))
		}
	}
	return g.function("flush", "worker *me", b.String()+"__builtin_memset(me->sums, 0, sizeof me->sums);\n")
}
