package plan

import (
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// Network is a module that stands for some fields.
type Network struct {
	Module models.Module
	MLP    *models.MLP // the same module if it is a perceptron, and else nil; [NewModel] sets it
	Inputs []expr.Expr // of the points' variables alone
	Fields []expr.Expr // one for each output
}

// Unknown is a number to estimate.
type Unknown struct {
	Symbol expr.Expr
	Value  torch.Tensor // a scalar leaf
}

// Model is everything that training changes.
type Model struct {
	Networks []Network
	Unknowns []Unknown
	// Parameters are the networks' and the unknowns' tensors. Each is a view of part of Weights, in
	// this order, so that an optimizer or a kernel sees one vector.
	Parameters []torch.Tensor
	Weights    torch.Tensor
}

// NewModel moves the parameters into one vector. Call it inside a [torch.Scope].
func NewModel(networks []Network, unknowns []Unknown, o torch.Options) *Model {
	m := &Model{Networks: networks, Unknowns: unknowns}
	for i, n := range networks {
		networks[i].MLP, _ = n.Module.(*models.MLP)
		for _, p := range n.Module.Parameters() {
			if !slices.Contains(m.Parameters, p) {
				m.Parameters = append(m.Parameters, p)
			}
		}
	}
	for _, u := range unknowns {
		m.Parameters = append(m.Parameters, u.Value)
	}
	m.Weights = Flatten(m.Parameters).Detach().To(o).Keep()
	offset := 0
	for _, p := range m.Parameters {
		p.SetData(m.Weights.Narrow(0, offset, p.Numel()).Reshape(p.Shape()...))
		offset += p.Numel()
	}
	return m
}

// Clone returns a model with the same networks, and weights of its own. Its networks must be perceptrons.
// Call it inside a [torch.Scope].
func (m *Model) Clone() *Model {
	copies := map[torch.Tensor]torch.Tensor{}
	own := func(t torch.Tensor) torch.Tensor {
		if _, ok := copies[t]; !ok {
			copies[t] = t.Detach().Clone().RequireGrad()
		}
		return copies[t]
	}
	networks, unknowns := slices.Clone(m.Networks), slices.Clone(m.Unknowns)
	for i, n := range networks {
		mlp, made := n.MLP, &models.MLP{}
		for _, layer := range mlp.Layers {
			made.Layers = append(made.Layers, &models.Linear{Weight: own(layer.Weight), Bias: own(layer.Bias)})
		}
		for _, a := range mlp.Activations {
			made.Activations = append(made.Activations, &models.Nonlinearity{Activation: a.Activation, Shape: own(a.Shape)})
		}
		networks[i].Module = made
	}
	for i, u := range unknowns {
		unknowns[i].Value = own(u.Value)
	}
	return NewModel(networks, unknowns, m.Weights.Options())
}

// Vector returns some values as a tensor like the model's weights.
func (m *Model) Vector(values []float64) torch.Tensor {
	return torch.FromSlice(m.Weights.Options(), values)
}

// Flatten returns the elements of tensors in one new vector.
func Flatten(tensors []torch.Tensor) torch.Tensor {
	flat := make([]torch.Tensor, len(tensors))
	for i, t := range tensors {
		flat[i] = t.Reshape(t.Numel())
	}
	return torch.Cat(flat, 0)
}

// Output returns which output of which network a field is. The network is -1 if there is none.
func (m *Model) Output(field expr.Expr) (network, output int) {
	for i, n := range m.Networks {
		if j := slices.Index(n.Fields, field); j >= 0 {
			return i, j
		}
	}
	return -1, -1
}

// Unknown returns the tensor that a symbol stands for, and whether it is an unknown.
func (m *Model) Unknown(symbol expr.Expr) (torch.Tensor, bool) {
	for _, u := range m.Unknowns {
		if u.Symbol == symbol {
			return u.Value, true
		}
	}
	return torch.Tensor{}, false
}
