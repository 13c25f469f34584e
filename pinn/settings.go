package pinn

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// Engine is a way to work out residuals and gradients. Both give the same numbers, up to rounding.
type Engine int

const (
	// Fused compiles the whole problem into one kernel. Where it cannot, Autograd runs in its place
	// and the solution has a note that says why.
	Fused Engine = iota
	// Autograd uses libtorch's operations and autograd.grad, as PyTorch does.
	Autograd
)

func (e Engine) String() string { return [...]string{"fused", "autograd"}[e] }

// Device is where to train.
type Device int

// Auto is a GPU if libtorch can use one, and else the CPU. CUDA is the first visible GPU, or an error.
const (
	Auto Device = iota
	CPU
	CUDA
)

func (d Device) String() string { return [...]string{"auto", "cpu", "cuda"}[d] }

// resolve returns the device that d stands for on this machine, in both packages' terms.
func (d Device) resolve() (Device, torch.Device) {
	if d == CUDA || d == Auto && torch.CheckCUDA() == nil {
		return CUDA, torch.CUDA
	}
	return CPU, torch.CPU
}

// NoSteps as [Settings.Steps] leaves the weights as they start.
const NoSteps = -1

// MaxThreads is the most that [Settings.Threads] may be.
const MaxThreads = 1024

// Settings say how to train. The zero value of each is its default.
type Settings struct {
	Hidden     []int             // widths of each network's hidden layers; 32, 32, 32
	Activation models.Activation // REAct, started as tanh
	// Network builds each network, in place of [models.NewMLP]. Any module but an MLP trains on the
	// autograd engine. The module then belongs to this training, which changes its weights.
	Network func(models.Config) (models.Module, error)
	Seed    uint64 // of the starting weights

	Grid []int     // points along each variable, ends included; about 4,096 in all
	Loss loss.Loss // of each term; the mean

	Optimizer optim.Rule // Adam
	Rate      float64    // the learning rate; 0.001
	Steps     int        // that [Train] takes; 10,000

	DType   torch.DType // float32
	Device  Device      // auto
	Engine  Engine      // fused
	Threads int         // GOMAXPROCS

	// Progress is called by [Train] about ten times a second.
	Progress func(Progress)
	// Observe is called by [Train] at the start, and after every ObserveEvery steps (100). The
	// solution's weights move on when it returns. An error ends the training.
	Observe      func(*Solution) error
	ObserveEvery int
}

// Progress is how far training has come.
type Progress struct {
	Step, Steps int
	Loss        float64 // before the latest step
}

func (s Settings) withDefaults() Settings {
	if s.Hidden == nil {
		s.Hidden = []int{32, 32, 32}
	}
	if s.Activation.IsZero() {
		s.Activation = models.REAct
	}
	if s.Network == nil {
		s.Network = func(c models.Config) (models.Module, error) { return models.NewMLP(c) }
	}
	if s.Optimizer.IsZero() {
		s.Optimizer = optim.Adam
	}
	s.Rate, s.Steps, s.Threads = cmp.Or(s.Rate, 1e-3), cmp.Or(s.Steps, 10_000), cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
	s.ObserveEvery = cmp.Or(s.ObserveEvery, 100)
	return s
}

// Check returns what is wrong with the settings whatever the problem, or nil.
func (s Settings) Check() error {
	s = s.withDefaults()
	faults := []error{models.Config{Inputs: 1, Outputs: 1, Hidden: s.Hidden, Activation: s.Activation}.Check()}
	require := func(ok bool, format string, args ...any) {
		if !ok {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	require(s.Rate > 0 && plan.Finite(s.Rate), "the learning rate is a positive number, not %v", s.Rate)
	require(s.Steps >= NoSteps, "the number of steps cannot be %d", s.Steps)
	require(s.ObserveEvery > 0, "cannot observe every %d steps", s.ObserveEvery)
	require(s.Threads > 0 && s.Threads <= MaxThreads, "the number of threads is from 1 to %d, not %d", MaxThreads, s.Threads)
	require(s.DType == torch.Float32 || s.DType == torch.Float64, "the type is float32 or float64")
	require(s.Engine == Fused || s.Engine == Autograd, "the engine is fused or autograd")
	require(s.Device >= Auto && s.Device <= CUDA, "the device is auto, cpu or cuda")
	if s.Device == CUDA {
		faults = append(faults, torch.CheckCUDA())
	}
	return errors.Join(faults...)
}
