package pinn

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/internal/strategy"
	"github.com/gopinn/gopinn/internal/tensorfile"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// The keys of a saved file's metadata, its version, and the tensor with a checkpoint's state.
const (
	formatKey, layoutKey = "gopinn_format", "gopinn_layout"
	format               = "1"
	stateTensor          = "training"
)

// layout is what the tensors do not say about the networks.
type layout struct {
	Activation string              `json:"activation"`
	Inputs     map[string][]string `json:"inputs"` // of each network, for those who load it elsewhere
	// Window i serves up to Joints[i] along a variable, and the last serves the rest.
	Along  string    `json:"along,omitempty"`
	Joints []float64 `json:"joints,omitempty"`
	// From and To are how far training reached along it, if that was short of an end.
	From *float64 `json:"from,omitempty"`
	To   *float64 `json:"to,omitempty"`
}

// Save returns the content of a .safetensors file: [Solution.Parameters], and some texts of the caller's.
func (s *Solution) Save(texts map[string]string) ([]byte, error) { return s.save(texts, nil) }

// Checkpoint is [Solution.Save] with all that [Settings.Resume] needs too. It is for the recipe [Best].
func (s *Solution) Checkpoint(texts map[string]string) ([]byte, error) {
	if s.result == nil {
		return nil, errors.New("only a training by the best recipe has checkpoints")
	}
	var state bytes.Buffer
	if err := gob.NewEncoder(&state).Encode(s.result.Checkpoint); err != nil {
		return nil, err
	}
	return s.save(texts, map[string][]byte{stateTensor: state.Bytes()})
}

func (s *Solution) save(texts map[string]string, raw map[string][]byte) ([]byte, error) {
	pieces, err := s.pieces()
	if err != nil {
		return nil, err
	}
	l := layout{Inputs: map[string][]string{}}
	for _, n := range pieces[0].model.Networks {
		mlp, ok := n.Module.(*models.MLP)
		if !ok {
			return nil, fmt.Errorf("the network for %v is no MLP: save its Parameters", n.Fields)
		}
		for _, a := range mlp.Activations {
			if l.Activation = cmp.Or(l.Activation, a.Activation.String()); l.Activation != a.Activation.String() {
				return nil, fmt.Errorf("a file has one activation, and these networks have %s and %v: save their Parameters", l.Activation, a.Activation)
			}
		}
		for _, input := range n.Inputs {
			l.Inputs[networkName(n.Fields)] = append(l.Inputs[networkName(n.Fields)], input.String())
		}
	}
	for _, p := range pieces[:len(pieces)-1] {
		l.Along, l.Joints = s.along.Name(), append(l.Joints, p.high)
	}
	if !math.IsInf(s.from, 0) {
		l.Along, l.From = s.along.Name(), &s.from
	}
	if !math.IsInf(s.to, 0) {
		l.Along, l.To = s.along.Name(), &s.to
	}
	described, err := json.Marshal(l)
	if err != nil {
		return nil, err
	}
	all := map[string]string{}
	maps.Copy(all, texts)
	all[formatKey], all[layoutKey] = format, string(described)
	return tensorfile.Write(s.Parameters(), raw, all)
}

// Saved is a file from [Solution.Save] or [Solution.Checkpoint].
type Saved struct {
	Texts  map[string]string
	file   *tensorfile.File
	layout layout
}

// Open reads such a file's content.
func Open(content []byte) (*Saved, error) {
	file, err := tensorfile.Read(content)
	if err != nil {
		return nil, fmt.Errorf("it is cut short, or is no safetensors file (%w)", err)
	}
	saved := &Saved{Texts: file.Texts, file: file}
	switch version, ok := file.Texts[formatKey]; {
	case !ok:
		return nil, errors.New("it is a safetensors file, but not a model that gopinn saved")
	case version != format:
		return nil, fmt.Errorf("its format is %.20q, and this version of gopinn reads %q: use a newer one", version, format)
	}
	if err := json.Unmarshal([]byte(file.Texts[layoutKey]), &saved.layout); err != nil || !slices.IsSorted(saved.layout.Joints) {
		return nil, errors.New("its description of the networks is damaged")
	}
	return saved, nil
}

// Steps returns how many a checkpoint's training had taken, or 0 for any other file.
func (f *Saved) Steps() int {
	if state, err := f.decode(); err == nil {
		return state.Steps
	}
	return 0
}

// state returns a checkpoint's, for a system whose networks take the same inputs in the same order.
func (f *Saved) state(system *form.System) (*strategy.State, error) {
	for _, n := range system.Networks {
		if order, err := f.inputOrder(n); err != nil || !slices.IsSorted(order) {
			return nil, fmt.Errorf("the checkpoint does not fit this problem: its networks take %v", f.layout.Inputs)
		}
	}
	return f.decode()
}

// inputOrder returns where each of a network's inputs stood when it was saved.
func (f *Saved) inputOrder(n form.Network) (order []int, err error) {
	saved := slices.Clone(f.layout.Inputs[networkName(n.Fields)])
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

func (f *Saved) decode() (state *strategy.State, err error) {
	raw := f.file.Raw(stateTensor)
	if raw == nil {
		return nil, errors.New("the file to resume from is a model, and no checkpoint")
	}
	if err := gob.NewDecoder(bytes.NewReader(raw)).Decode(&state); err != nil {
		return nil, fmt.Errorf("the checkpoint is damaged: %w", err)
	}
	return state, nil
}

// Solution returns the saved networks, in float64, for the problem that they were trained on. That
// needs no terms. Of the settings it uses Device, Engine, Threads, and an Activation that is not built in.
func (f *Saved) Solution(p *Problem, s Settings) (*Solution, error) {
	outline, err := p.outline()
	if err := errors.Join(err, s.Check()); err != nil {
		return nil, err
	}
	known := append([]models.Activation{s.Activation}, models.Activations()...)
	i := slices.IndexFunc(known, func(a models.Activation) bool { return !a.IsZero() && a.String() == f.layout.Activation })
	if i < 0 {
		return nil, fmt.Errorf("its activation, %.40q, is not built in", f.layout.Activation)
	}
	solution := newSolution(outline, s)
	solution.Windows, solution.along = len(f.layout.Joints)+1, expr.Var(f.layout.Along)
	solution.from, solution.to = *cmp.Or(f.layout.From, &solution.from), *cmp.Or(f.layout.To, &solution.to)
	if (solution.Windows > 1 || f.layout.Along != "") && outline.Domain.Index(solution.along) < 0 {
		return nil, fmt.Errorf("its windows divide %.40q, which is no variable", f.layout.Along)
	}
	s.DType = torch.Float64
	var pieces []piece
	solution.pieces = func() ([]piece, error) { return pieces, nil }
	err = scoped(func() error {
		for window, high := range append(slices.Clone(f.layout.Joints), 0) {
			model, err := f.model(outline, windowPrefix(window, solution.Windows), known[i], s.options())
			if err != nil {
				return err
			}
			pieces = append(pieces, piece{model, high})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return solution, nil
}

// model takes each layer's width from its weights, so a damaged file cannot ask for more than it holds.
func (f *Saved) model(p *form.System, prefix string, activation models.Activation, o torch.Options) (*plan.Model, error) {
	hidden := make([][]int, len(p.Networks))
	for i, n := range p.Networks {
		for layer, width := 0, len(n.Inputs); ; layer++ {
			name := fmt.Sprint(prefix, networkName(n.Fields), ".layers.", layer, ".weight")
			values, shape, err := f.file.Floats(name)
			if err != nil && layer > 1 {
				break
			}
			if err != nil {
				return nil, err
			}
			if len(shape) != 2 || shape[1] != uint64(width) || len(values) == 0 {
				return nil, fmt.Errorf("%s has shape %v, which does not follow a layer of %d", name, shape, width)
			}
			if layer > 0 {
				hidden[i] = append(hidden[i], width)
			}
			width = len(values) / width
		}
	}
	model, err := strategy.Build(p, o, func(i int, c models.Config) (models.Module, error) {
		c.Hidden, c.Activation = hidden[i], activation.Shared(f.sharing(prefix+networkName(p.Networks[i].Fields)))
		return models.NewMLP(c)
	})
	if err != nil {
		return nil, err
	}
	for name, tensor := range parameters(prefix, model) {
		values, _, err := f.file.Floats(name)
		if err != nil {
			return nil, err
		}
		if len(values) != tensor.Numel() || !finite.All(values...) {
			return nil, fmt.Errorf("%s should hold %d finite numbers", name, tensor.Numel())
		}
		tensor.Copy(torch.FromSlice(o, values).Reshape(tensor.Shape()...))
	}
	for i, n := range p.Networks {
		order, err := f.inputOrder(n)
		if err != nil {
			return nil, err
		}
		first := model.Networks[i].Module.(*models.MLP).Layers[0].Weight.Detach()
		saved := first.Clone()
		for column, was := range order {
			first.Select(1, column).Copy(saved.Select(1, was))
		}
	}
	return model, nil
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
