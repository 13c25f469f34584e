package network

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// Scaling changes no formula, and so no kernel. Inputs are centred, and all else is a unit for each
// weight: one over an input's radius in the first layer, and a field's size in the last.

// Build returns the networks that a function makes for a system, and its unknowns.
func Build(system *form.System, o torch.Options, build func(network int, c models.Config) (models.Module, error)) *plan.Model {
	var networks []plan.Network
	for i, n := range system.Networks {
		module, err := build(i, models.Config{Inputs: len(n.Inputs), Outputs: len(n.Fields), Options: o})
		if err != nil {
			torch.Check(fmt.Errorf("the network for %v: %w", n.Fields, err))
		}
		networks = append(networks, plan.Network{Module: module, Inputs: slices.Clone(n.Inputs), Fields: n.Fields})
	}
	var unknowns []plan.Unknown
	for _, u := range system.Unknowns {
		unknowns = append(unknowns, plan.Unknown{Symbol: u.Symbol, Value: torch.Scalar(o, u.Start).RequireGrad().Keep()})
	}
	m := plan.NewModel(networks, unknowns, o)
	for i, n := range system.Networks {
		if mlp := m.Networks[i].MLP; mlp != nil && n.Guess != nil {
			last(mlp).Weight.Copy(torch.Zeros(o))
			last(mlp).Bias.Copy(torch.Scalar(o, n.Guess.Start))
		}
	}
	return m
}

func last(mlp *models.MLP) *models.Linear { return mlp.Layers[len(mlp.Layers)-1] }

// perceptrons returns a window's networks, whose weights are yet to be set.
func (s *Setup) perceptrons(w *Window) *plan.Model {
	return Build(s.System, s.Machine.Options, func(network int, c models.Config) (models.Module, error) {
		c.Hidden, c.Activation = w.Hidden[network], s.Activation
		return models.NewMLP(c)
	})
}

// centred returns them as they train, with centred inputs.
func (s *Setup) centred(w *Window) *plan.Model {
	m := s.perceptrons(w)
	for i, n := range m.Networks {
		for j, input := range n.Inputs {
			n.Inputs[j] = input.Shift(-w.Scaling.Centres[i][j])
		}
	}
	return m
}

// best returns them at their best weights, with the centres moved into the first biases. They take the problem's
// own inputs.
func (s *Setup) best(w *Window) *plan.Model {
	m := load(s.perceptrons(w), w.Best)
	for i, n := range m.Networks {
		first := n.MLP.Layers[0]
		first.Bias.Copy(first.Bias.Sub(first.Weight.Matmul(m.Vector(w.Scaling.Centres[i]))))
	}
	return m
}

func load(m *plan.Model, weights []float64) *plan.Model {
	m.Weights.Copy(m.Vector(weights))
	return m
}

// units returns the size of a fair change in each weight. It overwrites the model's weights.
func (s Scaling) units(m *plan.Model) []float64 {
	const shapeUnit = 0.02 // a shape parameter acts on many neurons at once
	sizes := s.Measured
	for i, n := range load(m, []float64{1}).Networks {
		own := m.Vector(sizes[:len(n.Fields)])
		for _, a := range n.MLP.Activations {
			a.Shape.Copy(m.Vector([]float64{shapeUnit}))
		}
		n.MLP.Layers[0].Weight.Copy(m.Vector(s.Radii[i]).Pow(m.Vector([]float64{-1})))
		last(n.MLP).Weight.Copy(own.Reshape(-1, 1))
		last(n.MLP).Bias.Copy(own.Scale(3))
		sizes = sizes[len(n.Fields):]
	}
	for i, u := range m.Unknowns {
		u.Value.Copy(m.Vector(sizes[i : i+1]).Reshape())
	}
	return m.Weights.Values()
}

// draw returns starting weights for a window, at which each field is near its offset. The first layer's bends lie
// all over the domain, and are that many times sharper than is usual.
func (s *Setup) draw(w *Window, offsets []float64, sharpness float64, random *rand.Rand) []float64 {
	m := s.centred(w)
	fill := func(t torch.Tensor, bound float64) {
		values := make([]float64, t.Numel())
		for i := range values {
			values[i] = bound * (2*random.Float64() - 1)
		}
		t.Copy(m.Vector(values).Reshape(t.Shape()...))
	}
	sizes := w.Scaling.Measured
	for i, n := range m.Networks {
		for _, layer := range n.MLP.Layers {
			fill(layer.Weight, math.Sqrt(1.5/float64(layer.Weight.Shape()[1])))
			fill(layer.Bias, 0.1)
		}
		first, output, amplitude := n.MLP.Layers[0], last(n.MLP), 0.1
		fill(first.Bias, sharpness*0.7)
		first.Weight.Copy(first.Weight.Scale(sharpness).Div(m.Vector(w.Scaling.Radii[i])))
		if s.System.Networks[i].Guess != nil {
			amplitude /= 10
		}
		output.Weight.Copy(output.Weight.Scale(amplitude).Mul(m.Vector(sizes[:len(n.Fields)]).Reshape(-1, 1)))
		output.Bias.Copy(m.Vector(offsets[:len(n.Fields)]))
		sizes, offsets = sizes[len(n.Fields):], offsets[len(n.Fields):]
	}
	return m.Weights.Values()
}

// embed returns the weights of wider networks with an old model's outputs: nothing old listens to a new neuron yet.
func embed(old, wider *plan.Model) []float64 {
	for i, n := range wider.Networks {
		for j, layer := range n.MLP.Layers {
			layer.Weight.Narrow(0, 0, old.Networks[i].MLP.Layers[j].Bias.Numel()).Copy(wider.Vector([]float64{0}))
		}
	}
	for i, p := range old.Parameters {
		corner := wider.Parameters[i].Detach()
		for dim, length := range p.Shape() {
			corner = corner.Narrow(dim, 0, length)
		}
		corner.Copy(p)
	}
	return wider.Weights.Values()
}
