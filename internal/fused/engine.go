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
	"github.com/gopinn/gopinn/optim"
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
	model       torch.Options // of the weights
	backend     Backend
	job         kernel.Job
	tasks       map[kernel.Task]task
	tensors     []torch.Tensor // that the job points into
	gradient    torch.Tensor
	losses      torch.Tensor
	termWeights torch.Tensor
	taken       torch.Tensor
	columns     torch.Tensor
	rows        torch.Tensor // the latest Jacobian, and room to spare
	bindings    []binding
	outputs     int // residuals of all terms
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
	return gpu.Float64Share()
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
	e := &Engine{model: p.Model.Weights.Options(), tasks: map[kernel.Task]task{}}
	if e.backend, err = backend(k); err != nil {
		return nil, err
	}
	tasks := [...][]kernel.Task{
		plan.Residuals: {kernel.TaskResiduals}, plan.Gradients: {kernel.TaskTrain}, plan.Jacobians: {kernel.TaskTrain, kernel.TaskRows, kernel.TaskResiduals},
	}
	if err := e.load(ctx, tasks[p.Wants]...); err != nil {
		return nil, err
	}
	zeros := func(d torch.DType, shape ...int) torch.Tensor { return e.hold(torch.Zeros(e.options(d), shape...)) }
	e.termWeights, e.losses = zeros(torch.Float64, k.Terms), zeros(torch.Float64, k.Terms)
	e.gradient, e.taken, e.rows = zeros(k.DType, k.Weights), zeros(torch.Int64), zeros(k.DType, 0)
	e.job = kernel.Job{
		TermWeights: e.termWeights.Data(), Gradient: e.gradient.Data(), Losses: e.losses.Data(), Taken: e.taken.Data(), Workers: int64(e.backend.Workers()),
	}
	e.SetTermWeights(p.TermWeights())
	return e, e.layOutColumns(k, p.Batches)
}

// SetTermWeights implements [plan.Engine].
func (e *Engine) SetTermWeights(weights []float64) {
	e.termWeights.Copy(torch.FromSlice(e.options(torch.Float64), weights))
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
func (e *Engine) run(t kernel.Task, weights torch.Tensor, job kernel.Job) error {
	if e.tasks[t].run == nil {
		if err := e.load(context.Background(), t); err != nil {
			return err
		}
	}
	job.Weights, job.Scratch = weights.Data(), e.tasks[t].scratch
	return e.tasks[t].run(&job)
}

func (e *Engine) options(d torch.DType) torch.Options {
	return torch.Options{DType: d, Device: e.model.Device}
}

// hold keeps a tensor until Close.
func (e *Engine) hold(t torch.Tensor) torch.Tensor {
	t = t.Keep()
	e.tensors = append(e.tensors, t)
	return t
}

// Residuals implements [plan.Engine].
func (e *Engine) Residuals(weights torch.Tensor) ([][]float64, error) {
	job, out := e.job, torch.Zeros(e.model, e.outputs)
	defer out.Free()
	job.Residuals = out.Data()
	if err := e.run(kernel.TaskResiduals, weights, job); err != nil {
		return nil, err
	}
	var all [][]float64
	values := out.Values()
	for _, b := range e.bindings {
		n := b.points * b.terms
		all, values = slices.AppendSeq(all, slices.Chunk(values[:n], b.points)), values[n:]
	}
	return all, nil
}

// Gradient implements [plan.Engine].
func (e *Engine) Gradient(weights torch.Tensor) ([]float64, torch.Tensor, error) {
	if err := e.run(kernel.TaskTrain, weights, e.job); err != nil {
		return nil, torch.Tensor{}, err
	}
	return e.losses.Values(), e.gradient.Clone(), nil
}

// Pullback implements [plan.Engine].
func (e *Engine) Pullback(weights torch.Tensor, seeds []float64) (torch.Tensor, error) {
	job := e.job
	job.Residuals = torch.FromSlice(e.gradient.Options(), seeds).Data()
	if err := e.run(kernel.TaskTrain, weights, job); err != nil {
		return torch.Tensor{}, err
	}
	return e.gradient.Clone(), nil
}

// Jacobian implements [plan.Engine].
func (e *Engine) Jacobian(weights torch.Tensor, spans []plan.Span, scales []float64) (torch.Tensor, error) {
	var table []float64
	count := 0
	for i, span := range spans {
		b := e.bindings[i]
		table = append(table, float64(span.Count), float64(b.offset+span.Start*b.count), float64(count))
		count += span.Count * b.terms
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
	if err := e.run(kernel.TaskRows, weights, job); err != nil {
		return torch.Tensor{}, err
	}
	return e.rows.Narrow(0, 0, stride*weights.Numel()).Reshape(-1, stride).Narrow(1, 0, count), nil
}

// Train implements [plan.Engine].
func (e *Engine) Train(optimizer *optim.Optimizer, n int) ([]float64, error) {
	var numbers []float64
	for step := range n {
		numbers = append(numbers, optimizer.Schedule(optimizer.Steps+1+step)...)
	}
	job, schedule := e.job, torch.FromSlice(e.options(torch.Float64), numbers)
	defer schedule.Free()
	job.Steps, job.Schedule, job.Moments = int64(n), schedule.Data(), optimizer.Moments.Data()
	if err := e.run(kernel.TaskTrain, optimizer.Weights, job); err != nil {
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
