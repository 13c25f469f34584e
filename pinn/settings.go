package pinn

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/strategy"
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

// Recipe is a way to train.
type Recipe int

const (
	// Inferred is Plain if Optimizer, Rate, Steps, Grid or Network is set, or a term has Redraw. Else it is Best.
	Inferred Recipe = iota
	// Best aims at many digits. It scales the problem, picks networks, points and a second-order method,
	// splits a long time into windows, and stops by itself.
	Best
	// Plain takes first-order steps on a fixed grid, and scales nothing, as the papers do.
	Plain
)

func (r Recipe) String() string { return [...]string{"inferred", "best", "plain"}[r] }

// Model is a way to represent the fields, for the recipe [Best].
type Model int

const (
	// AnyModel is Patches where they can take the problem, unless a setting is one that only a network has.
	AnyModel Model = iota
	// Patches are many small local networks, on boxes that are halved where the solution needs it.
	Patches
	// Network is a few deep networks, on random points.
	Network
)

func (m Model) String() string { return [...]string{"auto", "patches", "network"}[m] }

// Method is a second-order method, for the recipe [Best].
type Method int

// The methods. Where one cannot run, a later one does, and the solution has a note that says why.
const (
	AnyMethod          = Method(strategy.Automatic)
	LevenbergMarquardt = Method(strategy.LevenbergMarquardt) // for a sum of squares
	Broyden            = Method(strategy.Broyden)            // self-scaled
	LBFGS              = Method(strategy.LBFGS)              // needs no matrix
)

func (m Method) String() string {
	return [...]string{"auto", "lm", "broyden", "lbfgs", "first-order", "gauss-newton"}[m]
}

// Settings say how to train. The zero value of each is its default.
type Settings struct {
	Recipe Recipe
	Model  Model
	// Accuracy ends the work of Patches, once a richer solve moves the fields by less than this share of their spread: 1e-4.
	// A network takes a hundredth of it for its Tolerance.
	Accuracy float64

	Hidden     []int             // widths of each network's hidden layers; chosen by Best, and 32, 32, 32 for Plain
	Activation models.Activation // REAct, started as tanh
	// Network builds each network for Plain, in place of [models.NewMLP]. Any module but an MLP trains on
	// the autograd engine. The module then belongs to this training, which changes its weights.
	Network func(models.Config) (models.Module, error)
	Seed    uint64 // of the starting weights, and of Best's points

	Grid []int     // points along each variable for Plain, ends included; about 4,096 in all
	Loss loss.Loss // of each term; the mean

	Method    Method     // for Best
	Optimizer optim.Rule // Adam for Plain. Best takes it in place of Method.
	Rate      float64    // the Optimizer's learning rate; 0.001

	// Training ends after Steps or Time, whichever is first. With neither, Best has a minute and Plain
	// 10,000 steps. Best also ends once the residuals, relative to their terms, are below Tolerance: 1e-10.
	Steps     int
	Time      time.Duration
	Tolerance float64
	// Resume is a checkpoint for Best to go on from. Its steps count toward Steps, but Time starts anew.
	Resume *Saved

	DType      torch.DType // float32. Best trains in float64, unless ForceDType is set.
	ForceDType bool
	Device     Device // auto
	Engine     Engine // fused
	Threads    int    // GOMAXPROCS

	// Progress is called by [Train] about ten times a second.
	Progress func(Progress)
	// Observe is called by [Train] after every ObserveEvery steps (100): for Plain at the start too, and
	// for Best at the end of the round. Plain's solution moves on when it returns. An error ends the training.
	Observe      func(*Solution) error
	ObserveEvery int
}

// Progress is how far training has come. Steps or Time is 0 if there is no such limit.
type Progress struct {
	Step, Steps   int
	Elapsed, Time time.Duration
	Loss          float64 // before the latest step; for Best, the least so far on points held out
}

// recipe returns Best or Plain.
func (s Settings) recipe(p *Problem) Recipe {
	redraws := slices.ContainsFunc(p.terms, func(t *Term) bool { return t.stated.Redraw != nil })
	if plain := redraws || !s.Optimizer.IsZero() || s.Rate != 0 || s.Steps != 0 || s.Grid != nil || s.Network != nil; plain && s.Method == AnyMethod && s.Model == AnyModel && s.Accuracy == 0 {
		return cmp.Or(s.Recipe, Plain)
	}
	return cmp.Or(s.Recipe, Best)
}

// networkSetting returns the name of one that is set and that only a network has, or "".
func (s Settings) networkSetting() string {
	for _, setting := range []struct {
		name string
		set  bool
	}{
		{"hidden layers", s.Hidden != nil}, {"activation", !s.Activation.IsZero()}, {"loss with a std term", s.Loss != loss.Mean},
		{"optimizer", s.Method != AnyMethod || !s.Optimizer.IsZero()}, {"float32", s.ForceDType && s.DType == torch.Float32},
		{"autograd engine", s.Engine == Autograd}, {"GPU", s.Device == CUDA},
	} {
		if setting.set {
			return setting.name
		}
	}
	return ""
}

func (s Settings) machine() network.Machine {
	_, device := s.Device.resolve()
	return network.Machine{Options: torch.Options{DType: s.DType, Device: device}, Threads: s.withDefaults().Threads, Autograd: s.Engine == Autograd}
}

// withDefaults fills in those of Plain.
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
	if s.Time == 0 {
		s.Steps = cmp.Or(s.Steps, 10_000)
	}
	s.Rate, s.Threads = cmp.Or(s.Rate, 1e-3), cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
	s.ObserveEvery = cmp.Or(s.ObserveEvery, 100)
	return s
}

// Check returns what is wrong with the settings whatever the problem, or nil.
func (s Settings) Check() error {
	var faults []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	require(s.Recipe >= Inferred && s.Recipe <= Plain, "the recipe is best or plain")
	require(s.Method >= AnyMethod && s.Method <= LBFGS, "the method is auto, lm, broyden or lbfgs")
	s.Recipe = s.recipe(New())
	require(s.Recipe != Best || s.Grid == nil && s.Network == nil, "the best recipe picks its own points and networks, and takes no Grid or Network")
	require(s.Recipe != Best || s.Rate == 0 || !s.Optimizer.IsZero(), "a learning rate needs a first-order optimizer: adam or rmsprop")
	require(s.Recipe != Plain || s.Method == AnyMethod && s.Resume == nil, "a second-order method, or a checkpoint, needs the best recipe")
	require(s.Recipe != Plain || s.Tolerance == 0, "a Tolerance needs the best recipe, and Optimizer, Rate, Steps, Grid or Network picks the plain one: set Recipe to pinn.Best")
	require(s.Observe != nil || s.ObserveEvery == 0, "ObserveEvery needs an Observe")
	require(s.Method == AnyMethod || s.Optimizer.IsZero(), "give a Method or an Optimizer, not both")
	require(s.Model >= AnyModel && s.Model <= Network, "the model is auto, patches or network")
	require(s.Recipe != Plain || s.Model != Patches && s.Accuracy == 0, "patches, or an Accuracy, need the best recipe")
	require(s.Model != Patches || s.networkSetting() == "", "patches have no %s: leave that out, or choose the network", s.networkSetting())
	require(s.Accuracy >= 0 && s.Accuracy < 1, "the accuracy is from 0 to 1, not %v", s.Accuracy)
	require(s.Accuracy == 0 || s.Tolerance == 0, "give an accuracy or a tolerance, not both")
	require(s.Time >= 0, "the time cannot be %v", s.Time)
	require(s.Tolerance >= 0 && s.Tolerance < 1, "the tolerance is from 0 to 1, not %v", s.Tolerance)
	s = s.withDefaults()
	faults = append(faults, models.Config{Inputs: 1, Outputs: 1, Hidden: s.Hidden, Activation: s.Activation}.Check())
	require(s.Rate > 0 && finite.All(s.Rate), "the learning rate is a positive number, not %v", s.Rate)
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
