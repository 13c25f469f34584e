package cpu

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/torch"
)

var (
	//go:embed prelude.h
	prelude string
	//go:embed threads.h
	threads string
)

// generator writes the C of one kernel.
type generator struct {
	kernel *kernel.Kernel
	target Target
	task   kernel.Task
	source *kernel.Source
	lanes  int // numbers in a vector
	quads  int // pieces of 16 bytes in a vector
	tiles  []*tile

	// A worker adds up its gradient in sums: a vector for each loose weight, and then a quad for each
	// weight of a matrix.
	matrixSums               map[kernel.Matrix]int
	sums, work, spare, store int // vectors
	workers                  int
}

func newGenerator(k *kernel.Kernel, target Target, threads int) *generator {
	g := &generator{
		kernel: k, target: target, lanes: target.VectorBytes / k.DType.Size(), quads: target.VectorBytes / 16,
		matrixSums: map[kernel.Matrix]int{}, sums: k.Loose(k.Weights),
	}
	for _, m := range k.Matrices {
		g.matrixSums[m] = g.sums
		g.sums += m.Rows * g.groups(m.Columns)
	}
	for _, b := range k.Batches {
		t := g.newTile(b)
		g.tiles, g.work, g.spare = append(g.tiles, t), max(g.work, t.work), max(g.spare, t.spare)
		g.workers = min(max(g.workers, g.count(t)), threads)
	}
	if k.TwoPass {
		g.shareStore()
	}
	return g
}

// count returns how many tiles a batch has.
func (g *generator) count(t *tile) int { return (t.Points-1)/(t.vectors*g.lanes) + 1 }

// shareStore lets as many tiles as stay in the cache keep their values from the first pass to the
// second, which then need not take them forward again. From main memory that would gain nothing.
func (g *generator) shareStore() {
	const most = 32 << 20
	room := min(g.target.SharedCache/2, most) / g.workers / g.target.VectorBytes
	for _, t := range g.tiles {
		t.store, t.stored = g.store, min((g.count(t)-1)/g.workers+1, (room-g.store)/t.work)
		g.store += t.stored * t.work
	}
}

// page keeps the barrier's count and each worker's memory apart, even for the prefetcher.
const page = 4096

// sumVectors returns the size of a worker's sums. For Jacobian rows they hold each weight at each point of a tile.
func (g *generator) sumVectors(task kernel.Task) (n int) {
	for _, t := range g.tiles {
		n = max(n, [...]int{kernel.TaskTrain: g.sums, kernel.TaskRows: t.vectors * g.kernel.Weights}[task])
	}
	return n
}

// workerBytes is the distance from one worker's part of scratch to the next.
func (g *generator) workerBytes(task kernel.Task) int {
	size := (g.work+g.spare+g.store+g.sumVectors(task))*g.target.VectorBytes + 8*g.kernel.Weights + kernel.TallyBytes*g.kernel.Terms
	return (size/page + 1) * page
}

func (g *generator) begin(task kernel.Task) {
	g.task = task
	double := map[torch.DType]int{torch.Float64: 1}[g.kernel.DType]
	head := fmt.Sprintf("#include <math.h>\n#include <sched.h>\n#define VECTOR_BYTES %d\n#define DOUBLE %d", g.target.VectorBytes, double)
	g.source = g.kernel.NewSource(task, head, "static inline __attribute__((always_inline))")
	g.source.Printf("%s\n%s", prelude, threads)
	g.source.Printf(`typedef struct { V work[%d], spare[%d], store[%d], sums[%d]; double gradient[%d]; tally tallies[%d]; } worker;
		FN worker *worker_at(const job *j, long i) { return (worker *)(j->scratch + %d + i * %dL); }`,
		g.work, g.spare, g.store, g.sumVectors(task), g.kernel.Weights, g.kernel.Terms, page, g.workerBytes(task))
}

func (g *generator) function(stem, parameters, body string) string {
	return g.source.Function("static __attribute__((noinline))", stem, parameters, body)
}

// entry emits the function that each worker calls, and returns the whole source.
func (g *generator) entry(body string) string {
	g.source.Printf(`void run(const job *j, long id) {
		worker *me = worker_at(j, id);
		const unsigned long mode = get_mode();
		set_mode(mode | FLUSH_DENORMALS);
		%sset_mode(mode);
		}`, body)
	return g.source.String()
}

// sweep returns the calls that take this worker's tiles of each batch through a body. The body finds the
// tile's residuals in r, once they are worked out, and the first count of each term's are real points.
// The batches deal out their tiles from different workers on, so that the odd ones do not all fall to the
// same. Batches that are alike share a function, since one long one is slow to compile.
func (g *generator) sweep(body func(t *tile, points int) string) string {
	parameters, arguments := "const job *j, worker *me, long id, long b, long first_term, long first_stored, long stored_tiles", ""
	if g.task == kernel.TaskTrain {
		parameters, arguments = parameters+", const double *means, double (*losses)[3], long *swept", ", means, losses, &swept"
	}
	var calls strings.Builder
	for i, t := range g.tiles {
		points := t.vectors * g.lanes
		function := g.function("sweep", parameters, fmt.Sprintf(`const long long *batch = j->batches + 3 * b;
			const long tiles = (batch[0] + %[1]d - 1) / %[1]d, turn = (id + b) %% j->workers, start = tiles * turn / j->workers;
			for (long tile = start; tile < tiles * (turn + 1) / j->workers; tile++) {
			const V *columns = (V *)(j->columns + batch[1]) + tile * %[2]d;
			const long left = batch[0] - tile * %[1]d, count = left < %[1]d ? left : %[1]d, stored = tile - start < stored_tiles;
			V *work = stored ? me->store + first_stored + (tile - start) * %[3]d : me->work;
			const real *r = (real *)(work + %[4]d);
			%[5]s}
			`, points, len(t.Columns)*t.vectors, t.work, t.residuals, body(t, points)))
		fmt.Fprintf(&calls, "%s(j, me, id, %d, %d, %d, %d%s);\n", function, i, t.FirstTerm, t.store, t.stored, arguments)
	}
	return calls.String()
}

// takeForward returns the statement of a sweep that works out the residuals.
func (g *generator) takeForward(t *tile, save bool) string {
	return g.forward(t, save) + "(j->weights, columns, work, me->spare);\n"
}

// residuals returns the source of a kernel that writes out every residual.
func (g *generator) residuals() string {
	return g.entry(g.sweep(func(t *tile, points int) string {
		return g.takeForward(t, false) + fmt.Sprintf(`for (long term = 0; term < %d; term++) for (long i = 0; i < count; i++) {
			j->residuals[batch[2] + term * batch[0] + tile * %[2]d + i] = r[term * %[2]d + i];
			}
			`, t.Terms, points)
	}))
}
