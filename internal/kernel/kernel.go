// Package kernel lowers a plan to scalar programs, which every back end of the fused engine prints.
//
// The derivatives that the residuals use go through a network together, as channels. Between two
// hidden layers that is one matrix product, which is the back end's business. All else is a program
// for one neuron at one point, or for one point.
package kernel

import (
	"errors"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// Kernel is a plan as programs.
type Kernel struct {
	DType    torch.DType
	Weights  int // how many the model has
	Terms    int
	Batches  []Batch
	Matrices []Matrix // in order of offset

	// Loss is nil if the plan wants no gradients, and Update if it has no rule.
	Loss   Program
	Update Program
	// TwoPass is true if the seeds depend on the statistics, which a first pass must then gather.
	TwoPass   bool
	Scheduled int // numbers that Update reads at each step
}

// Matrix is the part of the weights between two hidden layers, with a row for each later neuron.
type Matrix struct{ Offset, Rows, Columns int }

// Batch is the programs for one set of points. A point goes through Forward of each pass's layers
// in turn and then of Point, and through Backward of the same in reverse.
type Batch struct {
	// Columns depend on the points alone. The engine works them out once.
	Columns          []expr.Expr
	Passes           []Pass
	Point            Stage // from Out to Residual
	Outs             int
	Points, Typical  int
	FirstTerm, Terms int
}

// Pass is one network's hidden layers.
type Pass struct {
	Channels int
	Layers   []Layer
}

// Layer is a hidden layer. The first takes in the network's input layer, and so reads Column and
// not Pre. The last takes in the output layer, and so writes Out and not Post.
type Layer struct {
	Stage
	Width  int
	Matrix Matrix // gives Pre from the Post of the layer before; the first layer has none
	Saved  int    // slots; there are none but after [Layer.Saving]
}

// Stage is a program and its adjoint.
type Stage struct {
	Forward, Backward Program
	Params            []Place
}

// Place says where in the weights a Param is: at Offset + Stride * neuron.
type Place struct{ Offset, Stride int }

// Task is one of the things that a back end makes of a kernel.
type Task int

// The tasks.
const (
	TaskResiduals Task = iota // writes out every residual
	TaskTrain                 // takes steps, or works out a gradient
	TaskRows                  // writes out the gradient of every residual
)

// The reasons that a plan which is sound can have no kernel.
var (
	ErrOpaque     = errors.New("the kernel compiler cannot see into the network")
	ErrCall       = errors.New("a kernel cannot hold a large or scattered table, or a shape, that depends on a field or an unknown")
	ErrNoCompiler = errors.New("there is no compiler for kernels")
)

// Lower returns the programs of a plan.
func Lower(p *plan.Plan) (*Kernel, error) {
	k := &Kernel{DType: p.Model.Weights.Options().DType, Weights: p.Model.Weights.Numel()}
	l, err := newLowering(p.Model)
	if err != nil {
		return nil, err
	}
	for _, n := range p.Model.Networks {
		for _, layer := range n.MLP.Layers[1:len(n.MLP.Activations)] {
			k.Matrices = append(k.Matrices, l.matrix(layer))
		}
	}
	slices.SortFunc(k.Matrices, func(a, b Matrix) int { return a.Offset - b.Offset })
	k.Matrices = slices.Compact(k.Matrices)
	for _, b := range p.Batches {
		passes, residuals := p.Model.Passes(b)
		if err := l.unrollCalls(passes, residuals); err != nil {
			return nil, err
		}
		batch := l.batch(b, passes, residuals)
		batch.FirstTerm = k.Terms
		k.Batches, k.Terms = append(k.Batches, batch), k.Terms+batch.Terms
	}
	if p.Wants >= plan.Gradients {
		mean, variance := Statistic.at(0), Statistic.at(1)
		loss := p.Loss.Trace(mean, variance)
		k.Loss = writes(Loss, []expr.Expr{loss, expr.Diff(loss, mean), expr.Diff(loss, variance)})
		k.TwoPass = loss != mean
	}
	if o := (optim.Optimizer{Rule: p.Rule}); !p.Rule.IsZero() {
		weight, moments := o.Trace(Weight.at(0), Gradient.at(0), Moment.at, Scheduled.at)
		k.Update = append(writes(Moment, moments), Write{Slot{Weight, 0}, weight})
		k.Scheduled = len(o.Schedule(1))
	}
	return k, nil
}

// Segment is a run of weights that are all in one Matrix, or all loose.
type Segment struct {
	Matrix
	Loose bool // then it has one row
}

// Segments returns all the weights in order.
func (k *Kernel) Segments() (all []Segment) {
	next := 0
	for _, m := range k.Matrices {
		all = append(all, Segment{Matrix{next, 1, m.Offset - next}, true}, Segment{m, false})
		next = m.Offset + m.Rows*m.Columns
	}
	return append(all, Segment{Matrix{next, 1, k.Weights - next}, true})
}

// Loose returns the place of a weight among those that are in no Matrix, given its offset among all.
func (k *Kernel) Loose(offset int) int {
	place := offset
	for _, m := range k.Matrices {
		if m.Offset < offset {
			place -= m.Rows * m.Columns
		}
	}
	return place
}
