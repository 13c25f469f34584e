// Package fused is the engine that compiles a plan into one kernel. A tile of points goes through
// every layer and back before the next begins, so nothing the size of the points is ever stored.
package fused

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/internal/fused/cuda"
	"github.com/gopinn/gopinn/internal/fused/cuda/driver"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

// Backend prints, compiles and runs a kernel on one kind of device.
type Backend interface {
	// Tile returns how many points of a batch are taken together.
	Tile(batch int) int
	// Workers returns how many threads or blocks share the tiles.
	Workers() int
	// Scratch returns the bytes of zeroed memory that a task needs.
	Scratch(kernel.Task) int
	// Source returns the code of a task.
	Source(kernel.Task) string
	// Load compiles some tasks, and returns a function that runs each.
	Load(context.Context, ...kernel.Task) ([]func(*kernel.Job) error, error)
}

// Engine is a [plan.Engine].
type Engine struct {
	plan     *plan.Plan
	backend  Backend
	job      kernel.Job
	tasks    map[kernel.Task]task
	tensors  []torch.Tensor // that the job points into
	gradient torch.Tensor
	losses   torch.Tensor
	weights  torch.Tensor // of the terms
	taken    torch.Tensor
	columns  torch.Tensor
	rows     torch.Tensor // the latest Jacobian, and room to spare
	bindings []binding
	outputs  int // residuals of all terms
}

// task is a compiled [kernel.Task], and its memory.
type task struct {
	run     func(*kernel.Job) error
	scratch unsafe.Pointer
}

// New compiles a plan for the device that its model is on. Call it inside a [torch.Scope].
func New(ctx context.Context, p *plan.Plan) (*Engine, error) {
	return NewOn(ctx, p, func(k *kernel.Kernel) (Backend, error) {
		if p.Model.Weights.Options().Device == torch.CPU {
			return cpu.New(k, cpu.Host(), p.Threads), nil
		}
		gpu, err := driver.System()
		if err != nil {
			return nil, err
		}
		compiler, err := nvrtc()
		if err != nil {
			return nil, err
		}
		return cuda.New(k, gpu, compiler.Compile), nil
	})
}

// Float64Share returns about what share of an H100's speed in float64 the GPU has, or 0 if that cannot be told.
func Float64Share() float64 {
	gpu, err := driver.System()
	if err != nil {
		return 0
	}
	return gpu.Limits.Float64Share()
}

var nvrtc = sync.OnceValues(func() (*driver.NVRTC, error) {
	folder, err := torch.LibraryDir()
	if err != nil {
		return nil, err
	}
	return driver.FindNVRTC(folder)
})

// NewOn is [New] with a back end of the caller's choice.
func NewOn(ctx context.Context, p *plan.Plan, backend func(*kernel.Kernel) (Backend, error)) (*Engine, error) {
	k, err := kernel.Lower(p)
	if err != nil {
		return nil, err
	}
	e := &Engine{plan: p, tasks: map[kernel.Task]task{}}
	if e.backend, err = backend(k); err != nil {
		return nil, err
	}
	tasks := []kernel.Task{kernel.TaskResiduals}
	if p.Squares {
		tasks = []kernel.Task{kernel.TaskTrain, kernel.TaskRows, kernel.TaskResiduals}
	} else if p.Optimizer != nil {
		tasks = []kernel.Task{kernel.TaskTrain}
	}
	if err := e.load(ctx, tasks...); err != nil {
		return nil, err
	}
	e.weights = e.hold(torch.Zeros(e.options(torch.Float64), k.Terms))
	e.job = kernel.Job{Weights: p.Model.Weights.Data(), TermWeights: e.weights.Data(), Workers: int64(e.backend.Workers())}
	if p.Optimizer != nil {
		e.gradient = e.hold(torch.Zeros(e.options(k.DType), k.Weights))
		e.losses = e.hold(torch.Zeros(e.options(torch.Float64), k.Terms))
		e.taken = e.hold(torch.Zeros(e.options(torch.Int64)))
		e.job.Moments, e.job.Gradient, e.job.Losses, e.job.Taken = p.Optimizer.Moments.Data(), e.gradient.Data(), e.losses.Data(), e.taken.Data()
	}
	e.rows = torch.Zeros(e.options(k.DType), 0).Keep()
	return e, e.layOutColumns(k)
}

// Identity is the same for engines that run the same code.
func (e *Engine) Identity() [sha256.Size]byte {
	var sources []byte
	for _, task := range slices.Sorted(maps.Keys(e.tasks)) {
		sources = append(sources, e.backend.Source(task)...)
	}
	return sha256.Sum256(sources)
}

func (e *Engine) load(ctx context.Context, tasks ...kernel.Task) error {
	runs, err := e.backend.Load(ctx, tasks...)
	for i, run := range runs {
		e.tasks[tasks[i]] = task{run, e.hold(torch.Zeros(e.options(torch.Int64), (e.backend.Scratch(tasks[i])+7)/8)).Data()}
	}
	return err
}

// run compiles a task if need be, and has it do a job.
func (e *Engine) run(t kernel.Task, job kernel.Job) error {
	if e.tasks[t].run == nil {
		if err := e.load(context.Background(), t); err != nil {
			return err
		}
	}
	job.Scratch = e.tasks[t].scratch
	return e.tasks[t].run(&job)
}

func (e *Engine) options(d torch.DType) torch.Options {
	return torch.Options{DType: d, Device: e.plan.Model.Weights.Options().Device}
}

// hold keeps a tensor until Close.
func (e *Engine) hold(t torch.Tensor) torch.Tensor {
	t = t.Keep()
	e.tensors = append(e.tensors, t)
	return t
}

func (e *Engine) upload(d torch.DType, values []float64) unsafe.Pointer {
	return e.hold(torch.FromSlice(e.options(d), values)).Data()
}

// Residuals implements [plan.Engine].
func (e *Engine) Residuals() ([][]float64, error) {
	job, out := e.job, torch.Zeros(e.plan.Model.Weights.Options(), e.outputs)
	defer out.Free()
	job.Residuals = out.Data()
	if err := e.run(kernel.TaskResiduals, job); err != nil {
		return nil, err
	}
	var all [][]float64
	values := out.Values()
	for _, b := range e.plan.Batches {
		n := b.Points.Len() * len(b.Terms)
		all, values = slices.AppendSeq(all, slices.Chunk(values[:n], b.Points.Len())), values[n:]
	}
	return all, nil
}

// Gradient implements [plan.Engine].
func (e *Engine) Gradient() ([]float64, torch.Tensor, error) {
	if err := e.run(kernel.TaskTrain, e.job); err != nil {
		return nil, torch.Tensor{}, err
	}
	return e.losses.Values(), e.gradient.Clone(), nil
}

// Pullback implements [plan.Engine].
func (e *Engine) Pullback(seeds []float64) (torch.Tensor, error) {
	job := e.job
	job.Residuals = torch.FromSlice(e.gradient.Options(), seeds).Data()
	if err := e.run(kernel.TaskTrain, job); err != nil {
		return torch.Tensor{}, err
	}
	return e.gradient.Clone(), nil
}

// Jacobian implements [plan.Engine].
func (e *Engine) Jacobian(spans []plan.Span, scales []float64) (torch.Tensor, error) {
	var table []float64
	count, weights := 0, e.plan.Model.Weights
	for i, span := range spans {
		b := e.bindings[i]
		table = append(table, float64(span.Count), float64(b.offset+span.Start*b.count), float64(count))
		count += span.Count * len(e.plan.Batches[i].Terms)
	}
	// An odd number of cache lines, so that the rows fall in every set of the cache.
	stride := (count+15)/16*16 + 8
	if size := stride * weights.Numel(); e.rows.Numel() < size {
		e.rows.Free()
		e.rows = torch.Zeros(weights.Options(), size).Keep()
	}
	job := e.job
	job.Residuals, job.Stride = e.rows.Data(), int64(stride)
	job.Batches, job.TermWeights = torch.FromSlice(e.options(torch.Int64), table).Data(), torch.FromSlice(e.options(torch.Float64), scales).Data()
	if err := e.run(kernel.TaskRows, job); err != nil {
		return torch.Tensor{}, err
	}
	return e.rows.Narrow(0, 0, stride*weights.Numel()).Reshape(-1, stride).Narrow(1, 0, count), nil
}

// Train implements [plan.Engine].
func (e *Engine) Train(n int) ([]float64, error) {
	optimizer := e.plan.Optimizer
	var numbers []float64
	for step := range n {
		numbers = append(numbers, optimizer.Schedule(optimizer.Steps+1+step)...)
	}
	job, schedule := e.job, torch.FromSlice(e.options(torch.Float64), numbers)
	defer schedule.Free()
	job.Steps, job.Schedule = int64(n), schedule.Data()
	if err := e.run(kernel.TaskTrain, job); err != nil {
		return nil, err
	}
	optimizer.Steps += int(e.taken.Item())
	return e.losses.Values(), nil
}

// Close implements [plan.Engine].
func (e *Engine) Close() {
	e.rows.Free()
	for _, t := range e.tensors {
		t.Free()
	}
}
