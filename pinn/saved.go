package pinn

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/patch"
	"github.com/gopinn/gopinn/internal/strategy"
	"github.com/gopinn/gopinn/internal/tensorfile"
	"github.com/gopinn/gopinn/torch"
)

// The keys of a saved file's metadata, the tensor with a checkpoint's state, and how an attachment's is named.
const (
	formatKey, layoutKey = "gopinn_format", "gopinn_layout"
	stateTensor          = "training"
	attachedPrefix       = "file:"
)

// formats has the version of each model's files.
var formats = map[Model]string{Network: "1", Patches: "2"}

// Attachment is some bytes of the caller's, to keep in a saved file.
type Attachment struct {
	Name    string
	Content []byte
}

// Save returns the content of a .safetensors file: [Solution.Parameters], and some texts and attachments of the caller's.
func (s *Solution) Save(texts map[string]string, attachments ...Attachment) ([]byte, error) {
	return s.save(texts, map[string][]byte{}, attachments)
}

// Checkpoint is [Solution.Save] with all that [Settings.Resume] needs too. It is for the recipe [Best].
func (s *Solution) Checkpoint(texts map[string]string, attachments ...Attachment) ([]byte, error) {
	if s.checkpoint == nil {
		return nil, errors.New("only a training by the best recipe has checkpoints")
	}
	state, err := s.checkpoint()
	if err != nil {
		return nil, err
	}
	return s.save(texts, map[string][]byte{stateTensor: state}, attachments)
}

func (s *Solution) save(texts map[string]string, raw map[string][]byte, attachments []Attachment) ([]byte, error) {
	for _, a := range attachments {
		raw[attachedPrefix+a.Name] = a.Content
	}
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
	all[formatKey], all[layoutKey] = formats[s.Model], string(described)
	return tensorfile.Write(s.Parameters(), raw, all)
}

// Saved is a file from [Solution.Save] or [Solution.Checkpoint].
type Saved struct {
	Texts    map[string]string
	file     *tensorfile.File
	networks *network.Saved // or nil, for patches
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
	case version == formats[Patches]:
		return &Saved{Texts: file.Texts, file: file}, nil
	case version != formats[Network]:
		return nil, fmt.Errorf("its format is %.20q, and this version of gopinn reads 1 and 2: use a newer one", version)
	}
	networks, err := network.Open(file, file.Texts[layoutKey])
	if err != nil {
		return nil, err
	}
	return &Saved{file.Texts, file, networks}, nil
}

// Attachments returns the content of each, by its name.
func (f *Saved) Attachments() map[string][]byte {
	all := map[string][]byte{}
	for _, tensor := range f.file.Names() {
		if name, is := strings.CutPrefix(tensor, attachedPrefix); is {
			all[name] = f.file.Raw(tensor)
		}
	}
	return all
}

// Steps returns how many a checkpoint's training had taken, or 0 for any other file.
func (f *Saved) Steps() int { return strategy.StepsIn(f.file.Raw(stateTensor)) }

// checkpoint returns the state of training, with any patches, if it may be one of a system and some settings.
func (f *Saved) checkpoint(system *form.System, s Settings) (state []byte, patches *patch.Model, err error) {
	switch state = f.file.Raw(stateTensor); {
	case state == nil:
		return nil, nil, errors.New("the file to resume from is a model, and no checkpoint")
	case f.networks != nil && s.Model != Patches && f.networks.SameInputs(system):
		return state, nil, nil
	case f.networks != nil || s.Model == Network || s.networkSetting() != "" || patch.Unsuited(system.Weighted()) != nil:
		return nil, nil, strategy.ErrMisfit
	}
	if patches, err = patch.Load(f.file, f.Texts[layoutKey], system, s.machine().Threads); err == nil && !patches.Suits(system.Weighted()) {
		err = strategy.ErrMisfit
	}
	return state, patches, err
}

// Solution returns the saved networks, in float64, for the problem that they were trained on. That
// needs no terms. Of the settings it uses Device, Engine, Threads, and an Activation that is not built in.
func (f *Saved) Solution(p *Problem, s Settings) (*Solution, error) {
	if f.networks != nil {
		p = p.forNetwork()
	}
	outline, err := p.outline()
	if err := errors.Join(err, s.Check()); err != nil {
		return nil, err
	}
	if f.networks == nil {
		patches, err := patch.Load(f.file, f.Texts[layoutKey], outline, s.machine().Threads)
		if err != nil {
			return nil, err
		}
		return newSolution(outline, patches, CPU, false), nil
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
