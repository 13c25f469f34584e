package strategy

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/network"
)

// A checkpoint of format 1 is these structs in gob's encoding, which goes by the fields' names. They are frozen,
// but that a field may be added which an older file can do without.
type (
	savedState struct {
		Windows                      []savedWindow
		Current, Pass, Steps, Method int
		Notes                        []string
		Goal                         float64
		Milestones                   [][]savedWindow
	}
	savedWindow struct {
		Low, High, Trust                                        float64
		Parent, Points, Rounds, Due, Overfitted, Restarts, Stop int
		Hidden                                                  [][]int
		Centres, Radii                                          [][]float64
		Guessed, Scales, Weights, Best                          []float64
		Terms                                                   []savedTerm
		History                                                 [][2]float64
		Memory                                                  savedMemory
	}
	savedTerm struct {
		ID                                    int // -1 for a joint
		Equation, Measured                    bool
		Size, Reach, Weight, Square, Absolute float64
	}
	savedMemory struct {
		Damping float64
		Vectors [][]float64
		Steps   int
	}
)

func (s *state) encode() ([]byte, error) {
	saved := savedState{nil, s.current, s.pass, s.steps, int(s.method), s.notes, s.tolerance, make([][]savedWindow, len(s.milestones))}
	for _, w := range s.windows {
		saved.Windows = append(saved.Windows, w.saved())
	}
	for i, m := range s.milestones {
		for _, fit := range m {
			saved.Milestones[i] = append(saved.Milestones[i], window{fit: fit}.saved())
		}
	}
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(saved)
	return b.Bytes(), err
}

func (w window) saved() savedWindow {
	f, scaling := w.fit, w.fit.Scaling
	made := savedWindow{
		f.Low, f.High, scaling.DataWeight, f.Parent, f.Points, w.rounds, w.due, w.overfitted, w.restarts, int(w.stop),
		f.Hidden, scaling.Centres, scaling.Radii, scaling.Guessed, scaling.Measured, f.Weights, f.Best, nil, nil, savedMemory(f.Memory),
	}
	for _, t := range f.Terms {
		if t.Role == form.Joint {
			t.ID = -1
		}
		made.Terms = append(made.Terms, savedTerm{t.ID, t.Role == form.Equation, t.Role == form.Reading, t.Size, t.Critical, t.Weight, t.MeanSquare, t.MeanAbsolute})
	}
	for _, loss := range w.history {
		made.History = append(made.History, [2]float64{loss.Total, loss.Physics})
	}
	return made
}

func decode(checkpoint []byte) (*state, error) {
	var saved savedState
	if err := gob.NewDecoder(bytes.NewReader(checkpoint)).Decode(&saved); err != nil {
		return nil, fmt.Errorf("the checkpoint is damaged: %w", err)
	}
	s := &state{nil, saved.Current, saved.Pass, saved.Steps, Method(saved.Method), saved.Notes, make([]milestone, len(saved.Milestones)), saved.Goal}
	for _, w := range saved.Windows {
		s.windows = append(s.windows, w.window())
	}
	for i, m := range saved.Milestones {
		for _, w := range m {
			s.milestones[i] = append(s.milestones[i], w.window().fit)
		}
	}
	return s, nil
}

func (w savedWindow) window() window {
	made := window{network.Window{
		Span: model.Span{Low: w.Low, High: w.High}, Parent: w.Parent, Hidden: w.Hidden, Points: w.Points, Weights: w.Weights, Best: w.Best, Memory: descent.Memory(w.Memory),
		Scaling: network.Scaling{Centres: w.Centres, Radii: w.Radii, Guessed: w.Guessed, Measured: w.Scales, DataWeight: w.Trust},
	}, progress{w.Rounds, w.Due, nil, w.Overfitted, w.Restarts, Stop(w.Stop)}}
	for _, t := range w.Terms {
		made.fit.Terms = append(made.fit.Terms, network.Term{
			ID: max(t.ID, 0), Role: t.role(), Size: t.Size, Critical: t.Reach, Weight: t.Weight, MeanSquare: t.Square, MeanAbsolute: t.Absolute,
		})
	}
	for _, loss := range w.History {
		made.history = append(made.history, network.Loss{Total: loss[0], Physics: loss[1]})
	}
	return made
}

func (t savedTerm) role() form.Role {
	switch {
	case t.ID < 0:
		return form.Joint
	case t.Equation:
		return form.Equation
	case t.Measured:
		return form.Reading
	}
	return form.Condition
}

// StepsIn returns how many a checkpoint's run had taken, or 0 if it cannot be read.
func StepsIn(checkpoint []byte) int {
	if s, err := decode(checkpoint); err == nil {
		return s.steps
	}
	var s patchState
	_ = json.Unmarshal(checkpoint, &s)
	return s.Steps
}

// ErrMisfit is the fault of a checkpoint that is of another run.
var ErrMisfit = errors.New("the checkpoint does not fit this problem and these settings")

// resume returns the state in a checkpoint, which may be damaged. Call it inside a scope.
func resume(c Config) (*state, error) {
	s, err := decode(c.Resume)
	if err != nil {
		return nil, err
	}
	otherKind := c.Method != Automatic && (s.method == FirstOrder) != (c.Method == FirstOrder)
	if s.current < 0 || s.current >= len(s.windows) || roundSteps[s.method] == 0 || otherKind {
		return nil, ErrMisfit
	}
	for i := range s.windows {
		w := &s.windows[i]
		if unbegun := len(s.windows) == 1 && w.fit.Terms == nil && w.fit.Weights == nil; unbegun {
			w.fit.Hidden = c.Network.Layers(network.FirstWidth)
		} else if w.fit.Parent >= i || w.stop != 0 && len(w.history) == 0 || !c.Network.Fits(&w.fit) {
			return nil, ErrMisfit
		}
		// More time may pay for wider networks.
		if w.stop == Converged && c.Tolerance != s.tolerance || w.stop == Stalled && c.Time != 0 {
			w.stop = 0
		}
	}
	for _, m := range s.milestones {
		for _, w := range m {
			if w.Weights = w.Best; !c.Network.Fits(&w) {
				return nil, ErrMisfit
			}
		}
	}
	s.tolerance = c.Tolerance
	return s, nil
}
