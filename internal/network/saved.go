package network

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/internal/tensorfile"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// layout is what a saved file's tensors do not say about the networks.
type layout struct {
	Activation string              `json:"activation"`
	Inputs     map[string][]string `json:"inputs"` // of each network
	// Window i serves up to Joints[i] along a variable, and the last serves the rest.
	Along  string    `json:"along,omitempty"`
	Joints []float64 `json:"joints,omitempty"`
	// From and To are how far training reached along it, if that was short of an end.
	From *float64 `json:"from,omitempty"`
	To   *float64 `json:"to,omitempty"`
}

// Layout implements [model.Model].
func (m *Model) Layout() (any, error) {
	windows, err := m.windows()
	if err != nil {
		return nil, err
	}
	l := layout{Inputs: map[string][]string{}, Joints: m.joints}
	for _, n := range windows[0].Networks {
		if n.MLP == nil {
			return nil, fmt.Errorf("the network for %v is no MLP: save its Parameters", n.Fields)
		}
		for _, a := range n.MLP.Activations {
			if l.Activation = cmp.Or(l.Activation, a.Activation.String()); l.Activation != a.Activation.String() {
				return nil, fmt.Errorf("a file has one activation, and these networks have %s and %v: save their Parameters", l.Activation, a.Activation)
			}
		}
		for _, input := range n.Inputs {
			l.Inputs[nameOf(n.Fields)] = append(l.Inputs[nameOf(n.Fields)], input.String())
		}
	}
	if !math.IsInf(m.from, 0) {
		l.From = &m.from
	}
	if !math.IsInf(m.to, 0) {
		l.To = &m.to
	}
	if l.Joints != nil || l.From != nil || l.To != nil {
		l.Along = m.along.Name()
	}
	return l, nil
}

// Tensors implements [model.Model].
func (m *Model) Tensors() (map[string]torch.Tensor, error) {
	windows, err := m.windows()
	named := map[string]torch.Tensor{}
	for i, networks := range windows {
		maps.Copy(named, tensors(windowPrefix(i, len(windows)), networks))
	}
	return named, err
}

func windowPrefix(window, windows int) string {
	if windows == 1 {
		return ""
	}
	return fmt.Sprint("windows.", window, ".")
}

func nameOf(fields []expr.Expr) string {
	var names []string
	for _, f := range fields {
		names = append(names, f.Name())
	}
	return strings.Join(names, ",")
}

func tensors(window string, m *plan.Model) map[string]torch.Tensor {
	named := map[string]torch.Tensor{}
	for _, u := range m.Unknowns {
		named[window+u.Symbol.Name()] = u.Value
	}
	for _, n := range m.Networks {
		prefix, rest := window+nameOf(n.Fields)+".", n.Module.Parameters()
		if n.MLP != nil {
			for i, layer := range n.MLP.Layers {
				named[fmt.Sprint(prefix, "layers.", i, ".weight")], named[fmt.Sprint(prefix, "layers.", i, ".bias")] = layer.Weight, layer.Bias
			}
			prefix, rest = prefix+"shapes.", rest[2*len(n.MLP.Layers):]
		}
		for i, p := range rest {
			named[fmt.Sprint(prefix, i)] = p
		}
	}
	return named
}

// Saved is a file of networks.
type Saved struct {
	file   *tensorfile.File
	layout layout
}

// Open reads a file's layout.
func Open(file *tensorfile.File, layout string) (*Saved, error) {
	f := &Saved{file: file}
	if err := json.Unmarshal([]byte(layout), &f.layout); err != nil || !slices.IsSorted(f.layout.Joints) {
		return nil, errors.New("its description of the networks is damaged")
	}
	return f, nil
}

// SameInputs reports whether a system's networks take the saved ones' inputs, in the same order.
func (f *Saved) SameInputs(system *form.System) bool {
	return !slices.ContainsFunc(system.Networks, func(n form.Network) bool {
		order, err := f.inputOrder(n)
		return err != nil || !slices.IsSorted(order)
	})
}

// inputOrder returns where each of a network's inputs stood when it was saved.
func (f *Saved) inputOrder(n form.Network) (order []int, err error) {
	saved := slices.Clone(f.layout.Inputs[nameOf(n.Fields)])
	for _, input := range n.Inputs {
		if i := slices.Index(saved, input.String()); i >= 0 {
			order, saved[i] = append(order, i), ""
		}
	}
	if len(order) != len(n.Inputs) || len(order) != len(saved) {
		return nil, fmt.Errorf("the network for %v takes %v here, but the saved networks take %v", n.Fields, n.Inputs, f.layout.Inputs)
	}
	return order, nil
}

// Load returns the saved networks for a system, and how many windows they have. It needs no scope. The activation is
// one that is not built in, if the file may have that.
func (f *Saved) Load(system *form.System, activation models.Activation, on Machine) (m *Model, windows int, err error) {
	l, known := f.layout, append([]models.Activation{activation}, models.Activations()...)
	i := slices.IndexFunc(known, func(a models.Activation) bool { return !a.IsZero() && a.String() == l.Activation })
	if i < 0 {
		return nil, 0, fmt.Errorf("its activation, %.40q, is not built in", l.Activation)
	}
	if (l.Joints != nil || l.Along != "") && system.Domain.Index(expr.Var(l.Along)) < 0 {
		return nil, 0, fmt.Errorf("its windows divide %.40q, which is no variable", l.Along)
	}
	var loaded []*plan.Model
	err = Scoped(func() {
		for window := range len(l.Joints) + 1 {
			loaded = append(loaded, f.window(system, windowPrefix(window, len(l.Joints)+1), known[i], on.Options))
		}
	})
	m = NewModel(on, loaded...)
	m.along, m.joints, m.from, m.to = expr.Var(l.Along), l.Joints, *cmp.Or(l.From, &m.from), *cmp.Or(l.To, &m.to)
	return m, len(loaded), err
}

func (f *Saved) window(system *form.System, prefix string, activation models.Activation, o torch.Options) *plan.Model {
	m := Build(system, o, func(i int, c models.Config) (_ models.Module, err error) {
		name := prefix + nameOf(system.Networks[i].Fields)
		if c.Hidden, err = f.widths(name, c.Inputs); err != nil {
			return nil, err
		}
		c.Activation = activation.Shared(f.sharing(name))
		return models.NewMLP(c)
	})
	for name, tensor := range tensors(prefix, m) {
		values, _, err := f.file.Floats(name)
		if err == nil && (len(values) != tensor.Numel() || !finite.All(values...)) {
			err = fmt.Errorf("%s should hold %d finite numbers", name, tensor.Numel())
		}
		tensor.Copy(m.Vector(torch.Must(values, err)).Reshape(tensor.Shape()...))
	}
	for i, n := range system.Networks {
		first := m.Networks[i].MLP.Layers[0].Weight.Detach()
		saved := first.Clone()
		for column, was := range torch.Must(f.inputOrder(n)) {
			first.Select(1, column).Copy(saved.Select(1, was))
		}
	}
	return m
}

// widths takes each hidden layer's from its weights, so a damaged file cannot ask for more than it holds.
func (f *Saved) widths(network string, inputs int) (hidden []int, err error) {
	for layer, width := 0, inputs; ; layer++ {
		name := fmt.Sprint(network, ".layers.", layer, ".weight")
		values, shape, err := f.file.Floats(name)
		switch {
		case err != nil && layer > 1:
			return hidden, nil
		case err != nil:
			return nil, err
		case len(shape) != 2 || shape[1] != uint64(width) || len(values) == 0:
			return nil, fmt.Errorf("%s has shape %v, which does not follow a layer of %d", name, shape, width)
		case layer > 0:
			hidden = append(hidden, width)
		}
		width = len(values) / width
	}
}

// sharing tells from a network's tensors how its neurons share their shape parameters.
func (f *Saved) sharing(network string) models.Sharing {
	if _, shape, _ := f.file.Floats(network + ".shapes.0"); len(shape) == 2 {
		return models.PerNeuron
	}
	if _, _, err := f.file.Floats(network + ".shapes.1"); err == nil {
		return models.PerLayer
	}
	return models.PerNetwork
}
