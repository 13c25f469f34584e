// Package cuda is the fused engine's back end for NVIDIA GPUs. A block takes a tile of 32 points
// through the networks and back, in shared memory as far as that goes, and then takes another.
// It uses no atomics, so the same run gives the same bits.
package cuda

import (
	"context"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/gopinn/gopinn/internal/fused/cuda/driver"
	"github.com/gopinn/gopinn/internal/kernel"
)

const (
	residualsKernel = "residuals"
	tallyKernel     = "gather"
	gradientKernel  = "gradient"
	finishKernel    = "finish"
	rowsKernel      = "rows"
)

// Compiler turns CUDA source into an image that a GPU can load.
type Compiler func(source string, capability int) ([]byte, error)

// Backend runs one kernel.
type Backend struct {
	layout  *layout
	gpu     *driver.GPU
	compile Compiler
	blocks  int
}

// New prepares a kernel for a GPU.
func New(k *kernel.Kernel, gpu *driver.GPU, compile Compiler) *Backend {
	b, tiles := &Backend{layout: newLayout(k, gpu.Limits), gpu: gpu, compile: compile}, 0
	for _, batch := range k.Batches {
		tiles += (batch.Points + lanes - 1) / lanes
	}
	b.blocks = min(tiles, gpu.Multiprocessors*b.layout.resident)
	return b
}

// Tile returns how many points of a batch are taken together.
func (b *Backend) Tile(int) int { return lanes }

// Workers returns how many blocks share the tiles.
func (b *Backend) Workers() int { return b.blocks }

// Scratch returns the bytes of memory that a task needs.
func (b *Backend) Scratch(kernel.Task) int {
	return b.blocks * (b.layout.talliesBytes() + b.layout.own*b.layout.kernel.DType.Size())
}

// Source returns the CUDA of a task's kernels.
func (b *Backend) Source(task kernel.Task) string {
	l := *b.layout
	l.task = task
	return [...]func() string{kernel.TaskResiduals: l.residuals, kernel.TaskTrain: l.train, kernel.TaskRows: l.rows}[task]()
}

// Load compiles some tasks side by side. NVRTC cannot be stopped. The functions that it returns queue a
// job's launches and do not wait for them: reading a tensor does that.
func (b *Backend) Load(_ context.Context, tasks ...kernel.Task) ([]func(*kernel.Job) error, error) {
	runs := make([]func(*kernel.Job) error, len(tasks))
	var compilers errgroup.Group
	for i, task := range tasks {
		compilers.Go(func() (err error) {
			runs[i], err = b.load(task)
			return err
		})
	}
	if err := compilers.Wait(); err != nil {
		return nil, err
	}
	return runs, nil
}

func (b *Backend) load(task kernel.Task) (func(*kernel.Job) error, error) {
	image, err := b.compile(b.Source(task), b.gpu.Capability)
	if err != nil {
		return nil, err
	}
	k := b.layout.kernel
	sweep := func(name string) driver.Launch {
		return driver.Launch{Name: name, Blocks: b.blocks, Threads: threads, Shared: b.layout.shared * k.DType.Size()}
	}
	launches := []driver.Launch{sweep(residualsKernel)}
	if task == kernel.TaskRows {
		launches = []driver.Launch{sweep(rowsKernel)}
	}
	if task == kernel.TaskTrain {
		launches = []driver.Launch{sweep(gradientKernel), {Name: finishKernel, Blocks: (k.Weights + lanes - 1) / lanes, Threads: threads}}
		if k.TwoPass {
			launches = append([]driver.Launch{sweep(tallyKernel)}, launches...)
		}
	}
	repeat, err := b.gpu.Load(image, launches)
	if err != nil {
		return nil, err
	}
	return func(job *kernel.Job) error { return repeat(unsafe.Pointer(job), max(job.Steps, 1)) }, nil
}
