package models

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/torch"
)

// Sharing says which neurons have their shape parameters in common.
type Sharing int

// One set of shape parameters serves the whole network, one hidden layer, or one neuron.
const (
	PerNetwork Sharing = iota
	PerLayer
	PerNeuron
)

// Activation describes an activation function and its learnable shape parameters.
// [Activation.Module] makes a module of it.
type Activation struct {
	name      string
	onTensors func(z torch.Tensor, shape []torch.Tensor) torch.Tensor
	onExprs   func(z expr.Expr, shape []expr.Expr) expr.Expr
	size      int // of one set of shape parameters
	start     []float64
	sharing   Sharing
}

// Define makes an activation with one shape parameter for each starting value. Write it as a generic
// function over [expr.Value], and pass that twice. If onExprs is nil, the kernel compiler cannot read
// the activation, and its networks train on the autograd engine.
func Define(
	name string,
	onTensors func(z torch.Tensor, shape []torch.Tensor) torch.Tensor,
	onExprs func(z expr.Expr, shape []expr.Expr) expr.Expr,
	start ...float64,
) Activation {
	return Activation{name: name, onTensors: onTensors, onExprs: onExprs, size: len(start), start: slices.Clone(start)}
}

// Shared returns the activation with its shape parameters shared in another way.
func (a Activation) Shared(s Sharing) Activation {
	a.sharing = s
	return a
}

// Starting returns the activation with other starting values for its shape parameters: one set, or,
// unless the whole network shares them, a set for each hidden layer in turn.
func (a Activation) Starting(values ...float64) Activation {
	a.start = slices.Clone(values)
	return a
}

func (a Activation) String() string { return a.name }

// IsZero reports whether a is the zero value, which is no activation.
func (a Activation) IsZero() bool { return a.onTensors == nil }

// ShapeSize returns the number of shape parameters that one neuron uses.
func (a Activation) ShapeSize() int { return a.size }

// Traceable reports whether [Activation.Trace] may be called.
func (a Activation) Traceable() bool { return a.onExprs != nil }

// Trace returns the activation of z as an expression.
func (a Activation) Trace(z expr.Expr, shape []expr.Expr) expr.Expr { return a.onExprs(z, shape) }

// Module returns the activation as a module for one layer of neurons.
func (a Activation) Module(width int, o torch.Options) (*Nonlinearity, error) {
	layers, err := a.modules([]int{width}, o)
	if err != nil {
		return nil, err
	}
	return layers[0], nil
}

// modules returns a module for each hidden layer. Those that share parameters are the same module.
func (a Activation) modules(widths []int, o torch.Options) ([]*Nonlinearity, error) {
	sets := len(widths)
	if a.sharing == PerNetwork {
		sets = 1
	}
	if len(a.start) != a.size && len(a.start) != a.size*sets {
		return nil, fmt.Errorf("%s has %d starting values, for %d set(s) of %d shape parameters", a, len(a.start), sets, a.size)
	}
	layers := make([]*Nonlinearity, len(widths))
	err := torch.Scope(func() {
		for i, width := range widths {
			if i >= sets {
				layers[i] = layers[0]
				continue
			}
			start := a.start
			if len(start) > a.size {
				start = start[i*a.size:][:a.size]
			}
			shape := torch.FromSlice(o, start)
			if a.sharing == PerNeuron {
				shape = shape.Reshape(a.size, 1).Expand(a.size, width).Clone()
			}
			layers[i] = &Nonlinearity{a, shape.RequireGrad().Keep()}
		}
	})
	return layers, err
}

// Nonlinearity is an [Activation] with values for its shape parameters.
type Nonlinearity struct {
	Activation Activation
	// Shape has an entry for each shape parameter. If they are per neuron, each entry is a row.
	Shape torch.Tensor
}

// Forward applies the activation to each element of z, whose last dimension is the neurons.
func (n *Nonlinearity) Forward(z torch.Tensor) torch.Tensor {
	shape := make([]torch.Tensor, n.Activation.size)
	for i := range shape {
		shape[i] = n.Shape.Select(0, i)
	}
	return n.Activation.onTensors(z, shape)
}

// Parameters returns Shape, unless it is empty.
func (n *Nonlinearity) Parameters() []torch.Tensor {
	if n.Activation.size == 0 {
		return nil
	}
	return []torch.Tensor{n.Shape}
}
