package strategy

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// Scaling changes no formula, and so no kernel. Inputs are centred, and all else is a unit for each
// weight: one over an input's radius in the first layer, and a field's size in the last.

// NewModel returns perceptrons with those hidden layers, whose weights are yet to be set.
func NewModel(p *form.System, hidden [][]int, activation models.Activation, o torch.Options) (*plan.Model, error) {
	return Build(p, o, func(network int, c models.Config) (models.Module, error) {
		c.Hidden, c.Activation = hidden[network], activation
		return models.NewMLP(c)
	})
}

// Build returns the networks that a function makes, and the unknowns. Call it inside a [torch.Scope].
func Build(p *form.System, o torch.Options, build func(network int, c models.Config) (models.Module, error)) (*plan.Model, error) {
	var networks []plan.Network
	for i, n := range p.Networks {
		module, err := build(i, models.Config{Inputs: len(n.Inputs), Outputs: len(n.Fields), Options: o})
		if err != nil {
			return nil, fmt.Errorf("the network for %v: %w", n.Fields, err)
		}
		if mlp, ok := module.(*models.MLP); ok && n.Guess != nil {
			last := mlp.Layers[len(mlp.Activations)]
			last.Weight.Copy(torch.Zeros(o))
			last.Bias.Copy(torch.Scalar(o, n.Guess.Start))
		}
		networks = append(networks, plan.Network{Module: module, Inputs: slices.Clone(n.Inputs), Fields: n.Fields})
	}
	var unknowns []plan.Unknown
	for _, u := range p.Unknowns {
		unknowns = append(unknowns, plan.Unknown{Symbol: u.Symbol, Value: torch.Scalar(o, u.Start).RequireGrad().Keep()})
	}
	return plan.NewModel(networks, unknowns, o), nil
}

// model returns a window's networks, with centred inputs.
func (r *run) model(w *Window, weights []float64) *plan.Model {
	m := must(NewModel(r.problem, w.Hidden, r.Activation, r.Options))
	for i, n := range m.Networks {
		for j, input := range n.Inputs {
			n.Inputs[j] = input.Shift(-w.Centres[i][j])
		}
	}
	if weights != nil {
		m.Weights.Copy(vector(weights))
	}
	return m
}

func vector(values []float64) torch.Tensor {
	return torch.FromSlice(torch.Options{DType: torch.Float64}, values)
}

func layers(m *plan.Model, network int) []*models.Linear {
	return m.Networks[network].Module.(*models.MLP).Layers
}

// Model returns a window's best networks, with the centres moved into the first biases. They take the
// problem's own inputs, and give its fields. Call it inside a [torch.Scope].
func (r *Result) Model(window int) (*plan.Model, error) {
	w := r.Windows[window]
	m, err := NewModel(r.run.problem, w.Hidden, r.run.Activation, r.run.Options)
	if err != nil {
		return nil, err
	}
	m.Weights.Copy(vector(w.Best))
	for i := range m.Networks {
		first := layers(m, i)[0]
		first.Bias.Copy(first.Bias.Sub(first.Weight.Matmul(vector(w.Centres[i]).To(r.run.Options))))
	}
	return m, nil
}

// units returns the size of a fair change in each weight. It overwrites the model's weights.
func (w *Window) units(m *plan.Model) []float64 {
	m.Weights.Copy(vector([]float64{1}))
	scales := w.Scales
	for i, n := range m.Networks {
		all, own := layers(m, i), vector(scales[:len(n.Fields)])
		// A shape parameter acts on many neurons at once.
		for _, a := range n.Module.(*models.MLP).Activations {
			a.Shape.Copy(vector([]float64{0.02}))
		}
		all[0].Weight.Copy(vector(w.Radii[i]).Pow(vector([]float64{-1})))
		all[len(all)-1].Weight.Copy(own.Reshape(-1, 1))
		all[len(all)-1].Bias.Copy(own.Scale(3))
		scales = scales[len(n.Fields):]
	}
	for i, u := range m.Unknowns {
		u.Value.Copy(vector(scales[i : i+1]).Reshape())
	}
	return m.Weights.Values()
}

// draw returns starting weights for a window, at which each field is near its offset.
func (r *run) draw(w *Window, offsets []float64, random *rand.Rand) []float64 {
	m := r.model(w, nil)
	fill := func(t torch.Tensor, bound float64) {
		values := make([]float64, t.Numel())
		for i := range values {
			values[i] = bound * (2*random.Float64() - 1)
		}
		t.Copy(vector(values).Reshape(t.Shape()...))
	}
	scales := w.Scales
	for i, n := range r.problem.Networks {
		all := layers(m, i)
		first, last := all[0], all[len(all)-1]
		for _, layer := range all {
			fill(layer.Weight, math.Sqrt(1.5/float64(layer.Weight.Shape()[1])))
			fill(layer.Bias, 0.1)
		}
		// The first layer's bends lie all over the domain. A fresh start after a failure has sharper ones.
		sharpness := float64(1 + 2*w.Restarts)
		fill(first.Bias, sharpness*0.7)
		first.Weight.Copy(first.Weight.Scale(sharpness).Div(vector(w.Radii[i]).To(r.Options)))
		amplitude := 0.1
		if n.Guess != nil {
			amplitude /= 10
		}
		last.Weight.Copy(last.Weight.Scale(amplitude).Mul(vector(scales[:len(n.Fields)]).To(r.Options).Reshape(-1, 1)))
		last.Bias.Copy(vector(offsets[:len(n.Fields)]))
		scales, offsets = scales[len(n.Fields):], offsets[len(n.Fields):]
	}
	return m.Weights.Values()
}

// widen gives a window wider networks with the same outputs: nothing old listens to a new neuron yet.
func (r *run) widen(w *Window, hidden [][]int, random *rand.Rand) {
	old := r.model(w, w.Best)
	w.Hidden = hidden
	m := r.model(w, r.draw(w, make([]float64, len(w.Scales)), random))
	for i := range m.Networks {
		for j, layer := range layers(m, i) {
			layer.Weight.Narrow(0, 0, layers(old, i)[j].Bias.Numel()).Copy(vector([]float64{0}))
		}
	}
	for i, p := range old.Parameters {
		corner := m.Parameters[i].Detach()
		for dim, length := range p.Shape() {
			corner = corner.Narrow(dim, 0, length)
		}
		corner.Copy(p)
	}
	w.Weights, w.Memory = m.Weights.Values(), descent.Memory{Damping: w.Memory.Damping}
	w.Best = w.Weights
}

// evaluate returns some expressions at some points. It is for a few points, where a kernel would take
// longer to compile than to interpret.
func evaluate(m *plan.Model, points expr.Points, outputs []expr.Expr) (values [][]float64) {
	batch := plan.Batch{Points: points}
	for _, e := range outputs {
		batch.Terms = append(batch.Terms, plan.Term{Residual: e})
	}
	if values, err := kernel.Interpret(m, batch); !errors.Is(err, kernel.ErrOpaque) {
		return must(values, err)
	}
	engine := autograd.New(&plan.Plan{Model: m, Batches: []plan.Batch{batch}, Threads: 1})
	defer engine.Close()
	return must(engine.Residuals())
}
