// Package models holds networks and activations, as modules on torch tensors.
package models

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/torch"
)

// Module is a function of tensors with parameters to learn.
type Module interface {
	// Forward maps a matrix with a row for each point to another. Rows must not affect each other.
	Forward(torch.Tensor) torch.Tensor
	// Parameters returns each learnable tensor once. They are leaves for [torch.Grad].
	Parameters() []torch.Tensor
}

// Linear is torch.nn.Linear.
type Linear struct {
	Weight torch.Tensor // outputs x inputs
	Bias   torch.Tensor
}

// NewLinear draws a layer as PyTorch does, so the same stream gives the same weights.
func NewLinear(inputs, outputs int, random *torch.Generator, o torch.Options) *Linear {
	bound := 1 / math.Sqrt(float64(inputs))
	draw := func(shape ...int) torch.Tensor {
		return random.Uniform(-bound, bound, shape...).To(o).RequireGrad().Keep()
	}
	return &Linear{draw(outputs, inputs), draw(outputs)}
}

// NewXavier draws a layer as torch.nn.init.xavier_uniform_ does, with biases of zero.
func NewXavier(inputs, outputs int, random *torch.Generator, o torch.Options) *Linear {
	bound := math.Sqrt(6 / float64(inputs+outputs))
	weight := random.Uniform(-bound, bound, outputs, inputs).To(o)
	return &Linear{weight.RequireGrad().Keep(), torch.Zeros(o, outputs).RequireGrad().Keep()}
}

// Forward returns x Weight' + Bias.
func (l *Linear) Forward(x torch.Tensor) torch.Tensor { return x.Linear(l.Weight, l.Bias) }

// Parameters returns Weight and Bias.
func (l *Linear) Parameters() []torch.Tensor { return []torch.Tensor{l.Weight, l.Bias} }

// Limits on a network, far above what PINNs use. They turn a slip of the finger into a message,
// where it would otherwise take all memory.
const (
	MaxLayers     = 256
	MaxParameters = 100_000_000
)

// Config describes a network.
type Config struct {
	Inputs, Outputs int
	Hidden          []int // the width of each hidden layer
	Activation      Activation
	Options         torch.Options
	Random          *torch.Generator // nil is the stream of seed 0
	// Layer draws each layer; nil is [NewLinear].
	Layer func(inputs, outputs int, random *torch.Generator, o torch.Options) *Linear
}

// Check returns the reason that c describes no network, or nil.
func (c Config) Check() error {
	switch {
	case c.Activation.IsZero():
		return errors.New("a network needs an activation")
	case c.Inputs < 1 || c.Outputs < 1:
		return fmt.Errorf("a network needs inputs and outputs, not %d and %d", c.Inputs, c.Outputs)
	case len(c.Hidden) < 1 || len(c.Hidden) > MaxLayers:
		return fmt.Errorf("a network has 1 to %d hidden layers, not %d", MaxLayers, len(c.Hidden))
	case slices.Min(c.Hidden) < 1:
		return fmt.Errorf("a hidden layer is at least 1 wide, not %d", slices.Min(c.Hidden))
	}
	count, widths := 0.0, c.widths()
	for i, width := range widths[1:] {
		count += float64(width) * (float64(widths[i]) + 1)
	}
	if count > MaxParameters {
		return fmt.Errorf("a network has at most %d weights, not %.0f", MaxParameters, count)
	}
	return nil
}

func (c Config) widths() []int { return slices.Concat([]int{c.Inputs}, c.Hidden, []int{c.Outputs}) }

// MLP is a multilayer perceptron: linear layers, with an activation after all but the last.
type MLP struct {
	Layers      []*Linear
	Activations []*Nonlinearity
}

// NewMLP draws a network, one layer after another.
func NewMLP(c Config) (*MLP, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	if c.Random == nil {
		c.Random = torch.NewGenerator(0)
	}
	if c.Layer == nil {
		c.Layer = NewLinear
	}
	activations, err := c.Activation.modules(c.Hidden, c.Options)
	if err != nil {
		return nil, err
	}
	m, widths := &MLP{Activations: activations}, c.widths()
	err = torch.Scope(func() {
		for i, width := range widths[1:] {
			m.Layers = append(m.Layers, c.Layer(widths[i], width, c.Random, c.Options))
		}
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Forward returns the network's outputs for a row of inputs for each point.
func (m *MLP) Forward(x torch.Tensor) torch.Tensor {
	for i, activation := range m.Activations {
		x = activation.Forward(m.Layers[i].Forward(x))
	}
	return m.Layers[len(m.Activations)].Forward(x)
}

// Parameters returns each layer's weight and bias, and then the shape parameters.
func (m *MLP) Parameters() []torch.Tensor {
	var all []torch.Tensor
	for _, layer := range m.Layers {
		all = append(all, layer.Parameters()...)
	}
	for _, activation := range m.Activations {
		if !slices.Contains(all, activation.Shape) {
			all = append(all, activation.Parameters()...)
		}
	}
	return all
}
