// Package fused is the engine that compiles a plan into one kernel. A tile of points goes through
// every layer and back before the next begins, so nothing the size of the points is ever stored.
package fused

import (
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
	// Scratch returns the bytes of zeroed memory that the kernel needs.
	Scratch() int
	// Load returns a function that runs the kernel that trains, or the one that writes out residuals.
	Load(train bool) (func(*kernel.Job) error, error)
}

// Engine is a [plan.Engine].
type Engine struct {
	plan     *plan.Plan
	backend  Backend
	job      kernel.Job
	train    func(*kernel.Job) error
	tensors  []torch.Tensor // that the job points into
	gradient torch.Tensor
	losses   torch.Tensor
	taken    torch.Tensor
	columns  torch.Tensor
	bindings []binding
	outputs  int // residuals of all terms
}

// New compiles a plan for the device that its model is on. Call it inside a [torch.Scope].
func New(p *plan.Plan) (*Engine, error) {
	return NewOn(p, func(k *kernel.Kernel) (Backend, error) {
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

var nvrtc = sync.OnceValues(func() (*driver.NVRTC, error) {
	folder, err := torch.LibraryDir()
	if err != nil {
		return nil, err
	}
	return driver.FindNVRTC(folder)
})

// NewOn is [New] with a back end of the caller's choice.
func NewOn(p *plan.Plan, backend func(*kernel.Kernel) (Backend, error)) (*Engine, error) {
	k, err := kernel.Lower(p)
	if err != nil {
		return nil, err
	}
	e := &Engine{plan: p}
	if e.backend, err = backend(k); err != nil {
		return nil, err
	}
	if p.Optimizer != nil {
		if e.train, err = e.backend.Load(true); err != nil {
			return nil, err
		}
		var weights []float64
		for _, t := range p.Terms() {
			weights = append(weights, t.Weight)
		}
		e.gradient = e.hold(torch.Zeros(e.options(k.DType), k.Weights))
		e.losses = e.hold(torch.Zeros(e.options(torch.Float64), k.Terms))
		e.taken = e.hold(torch.Zeros(e.options(torch.Int64)))
		e.job = kernel.Job{
			Moments: p.Optimizer.Moments.Data(), Gradient: e.gradient.Data(), Losses: e.losses.Data(), Taken: e.taken.Data(),
			TermWeights: e.upload(torch.Float64, weights),
		}
	}
	e.job.Weights, e.job.Workers = p.Model.Weights.Data(), int64(e.backend.Workers())
	e.job.Scratch = e.hold(torch.Zeros(e.options(torch.Int64), (e.backend.Scratch()+7)/8)).Data()
	return e, e.layOutColumns(k)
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
	run, err := e.backend.Load(false)
	if err != nil {
		return nil, err
	}
	job, out := e.job, torch.Zeros(e.plan.Model.Weights.Options(), e.outputs)
	defer out.Free()
	job.Residuals = out.Data()
	if err := run(&job); err != nil {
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
	job := e.job
	if err := e.train(&job); err != nil {
		return nil, torch.Tensor{}, err
	}
	return e.losses.Values(), e.gradient.Clone(), nil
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
	if err := e.train(&job); err != nil {
		return nil, err
	}
	optimizer.Steps += int(e.taken.Item())
	return e.losses.Values(), nil
}

// Close implements [plan.Engine].
func (e *Engine) Close() {
	for _, t := range e.tensors {
		t.Free()
	}
}
