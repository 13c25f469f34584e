// Package cpu is the fused engine's back end for processors. It prints a kernel as C whose vector
// lanes are points, so that every width fills them, and runs it on one thread for each core.
package cpu

import (
	"context"
	"sync"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/gopinn/gopinn/internal/fused/cc"
	"github.com/gopinn/gopinn/internal/kernel"
)

// Backend runs one kernel.
type Backend struct{ generator *generator }

// New prepares a kernel for a target, to run on at most that many threads.
func New(k *kernel.Kernel, target Target, threads int) *Backend {
	return &Backend{newGenerator(k, target, threads)}
}

// Tile returns how many points of a batch are taken together.
func (b *Backend) Tile(batch int) int { return b.generator.tiles[batch].vectors * b.generator.lanes }

// Workers returns how many threads share the tiles.
func (b *Backend) Workers() int { return b.generator.workers }

// Scratch returns the bytes of zeroed memory that a task needs.
func (b *Backend) Scratch(task kernel.Task) int {
	return page + b.Workers()*b.generator.workerBytes(task)
}

// Source returns the C of a task.
func (b *Backend) Source(task kernel.Task) string {
	g := *b.generator
	g.begin(task)
	return [...]func() string{kernel.TaskResiduals: g.residuals, kernel.TaskTrain: g.train, kernel.TaskRows: g.rows}[task]()
}

// Load compiles some tasks side by side. The functions that it returns run them to the end.
func (b *Backend) Load(ctx context.Context, tasks ...kernel.Task) ([]func(*kernel.Job) error, error) {
	runs, target := make([]func(*kernel.Job) error, len(tasks)), b.generator.target
	var compilers errgroup.Group
	for i, task := range tasks {
		compilers.Go(func() error {
			run, err := cc.Load(ctx, b.Source(task), target.Flags, target.Identity)
			runs[i] = func(job *kernel.Job) error {
				together(b.Workers(), run, unsafe.Pointer(job))
				return nil
			}
			return err
		})
	}
	if err := compilers.Wait(); err != nil {
		return nil, err
	}
	return runs, nil
}

// together has some workers run one job, and waits for them.
func together(workers int, run cc.Run, job unsafe.Pointer) {
	var others sync.WaitGroup
	for id := 1; id < workers; id++ {
		others.Go(func() { run(job, id) })
	}
	run(job, 0)
	others.Wait()
}
