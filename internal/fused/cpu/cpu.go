// Package cpu is the fused engine's back end for processors. It prints a kernel as C whose vector
// lanes are points, so that every width fills them, and runs it on one thread for each core.
package cpu

import (
	"sync"
	"unsafe"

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

// Scratch returns the bytes of zeroed memory that the kernel needs.
func (b *Backend) Scratch() int { return page + b.Workers()*b.generator.workerBytes() }

// Source returns the C of the kernel that trains, or of the one that writes out residuals.
func (b *Backend) Source(train bool) string {
	if train {
		return b.generator.train()
	}
	return b.generator.residuals()
}

// Load compiles one of the two kernels, and returns a function that runs it to the end.
func (b *Backend) Load(train bool) (func(*kernel.Job) error, error) {
	target := b.generator.target
	run, err := cc.Load(b.Source(train), target.Flags, target.Identity)
	if err != nil {
		return nil, err
	}
	return func(job *kernel.Job) error {
		var others sync.WaitGroup
		for id := 1; id < b.Workers(); id++ {
			others.Go(func() { run(unsafe.Pointer(job), id) })
		}
		run(unsafe.Pointer(job), 0)
		others.Wait()
		return nil
	}, nil
}
