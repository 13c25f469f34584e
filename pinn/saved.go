package pinn

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/strategy"
	"github.com/gopinn/gopinn/internal/tensorfile"
	"github.com/gopinn/gopinn/torch"
)

// The keys of a saved file's metadata, its version, and the tensor with a checkpoint's state.
const (
	formatKey, layoutKey = "gopinn_format", "gopinn_layout"
	format               = "1"
	stateTensor          = "training"
)

// Save returns the content of a .safetensors file: [Solution.Parameters], and some texts of the caller's.
func (s *Solution) Save(texts map[string]string) ([]byte, error) { return s.save(texts, nil) }

// Checkpoint is [Solution.Save] with all that [Settings.Resume] needs too. It is for the recipe [Best].
func (s *Solution) Checkpoint(texts map[string]string) ([]byte, error) {
	if s.checkpoint == nil {
		return nil, errors.New("only a training by the best recipe has checkpoints")
	}
	state, err := s.checkpoint()
	if err != nil {
		return nil, err
	}
	return s.save(texts, map[string][]byte{stateTensor: state})
}

func (s *Solution) save(texts map[string]string, raw map[string][]byte) ([]byte, error) {
	layout, err := s.model.Layout()
	if err != nil {
		return nil, err
	}
	described, err := json.Marshal(layout)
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
	Texts    map[string]string
	state    []byte // of a checkpoint
	networks *network.Saved
}

// Open reads such a file's content.
func Open(content []byte) (*Saved, error) {
	file, err := tensorfile.Read(content)
	if err != nil {
		return nil, fmt.Errorf("it is cut short, or is no safetensors file (%w)", err)
	}
	switch version, ok := file.Texts[formatKey]; {
	case !ok:
		return nil, errors.New("it is a safetensors file, but not a model that gopinn saved")
	case version != format:
		return nil, fmt.Errorf("its format is %.20q, and this version of gopinn reads %q: use a newer one", version, format)
	}
	networks, err := network.Open(file, file.Texts[layoutKey])
	if err != nil {
		return nil, err
	}
	return &Saved{file.Texts, file.Raw(stateTensor), networks}, nil
}

// Steps returns how many a checkpoint's training had taken, or 0 for any other file.
func (f *Saved) Steps() int { return strategy.StepsIn(f.state) }

// checkpoint returns the state of training, if it may be one of a system.
func (f *Saved) checkpoint(system *form.System) ([]byte, error) {
	if f.state == nil {
		return nil, errors.New("the file to resume from is a model, and no checkpoint")
	}
	if !f.networks.SameInputs(system) {
		return nil, strategy.ErrMisfit
	}
	return f.state, nil
}

// Solution returns the saved networks, in float64, for the problem that they were trained on. That
// needs no terms. Of the settings it uses Device, Engine, Threads, and an Activation that is not built in.
func (f *Saved) Solution(p *Problem, s Settings) (*Solution, error) {
	outline, err := p.outline()
	if err := errors.Join(err, s.Check()); err != nil {
		return nil, err
	}
	s.DType = torch.Float64
	model, windows, err := f.networks.Load(outline, s.Activation, s.machine())
	if err != nil {
		return nil, err
	}
	solution := newSolution(outline, model, s.Device, s.Engine == Autograd)
	solution.Windows = windows
	return solution, nil
}
