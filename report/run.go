// Package report presents runs as tables and JSON, and shows their progress.
package report

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/gopinn/gopinn/pinn"
)

// Number is a float64 whose JSON is null when it is not finite.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (x Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(x))
}

// Setup is what a run was asked to do.
type Setup struct {
	Problem   string  `json:"problem"`
	Act       string  `json:"act"`
	Seed      uint64  `json:"seed"`
	Hidden    []int   `json:"hidden"`
	Optimizer string  `json:"optimizer"`
	Rate      float64 `json:"lr"`
	Alpha     float64 `json:"alpha"`
	Engine    string  `json:"engine"`
	Device    string  `json:"device"`
	DType     string  `json:"dtype"`
}

// Metrics are [pinn.Metrics] as they are written.
type Metrics struct {
	L2       Number `json:"l2"`
	MSE      Number `json:"mse"`
	MAE      Number `json:"mae"`
	EVS      Number `json:"evs"`
	MaxError Number `json:"max_error"`
}

// Run is one training and its score.
type Run struct {
	Setup
	Iters   int     `json:"iters"`   // steps taken
	Seconds float64 `json:"seconds"` // in training alone
	Status  string  `json:"status"`
	Loss    Number  `json:"loss"` // at the final weights
	Metrics

	Published *pinn.Metrics `json:"-"` // the paper's figures, if it has this run
	AsPaper   bool          `json:"-"` // whether the settings were the paper's
}

// NewRun puts together what was asked and what came of it.
func NewRun(setup Setup, s *pinn.Solution, m pinn.Metrics) Run {
	setup.Engine, setup.Device = s.Engine.String(), s.Device.String()
	return Run{
		Setup: setup, Iters: s.Steps, Seconds: s.Elapsed.Seconds(), Status: s.Status.String(), Loss: Number(s.Loss),
		Metrics: Metrics{Number(m.L2), Number(m.MSE), Number(m.MAE), Number(m.EVS), Number(m.MaxError)},
	}
}

// WriteJSON writes the run as one line.
func (r Run) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// Save writes the run's line to a file in folder, whole or not at all. The name depends on the setup
// and the steps taken, so a run can replace only an earlier one of the very same.
func (r Run) Save(folder string) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	key := sha256.Sum256(fmt.Append(nil, r.Setup, r.Iters))
	name := fmt.Sprintf("%s-%s-%x.json", r.Problem, r.Act, key[:6])
	return renameio.WriteFile(filepath.Join(folder, name), append(line, '\n'), 0o666, renameio.WithTempDir(folder))
}

// Prepare makes the folder for [Run.Save] and tries it, so that no run ends with nowhere to go.
func Prepare(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	probe, err := renameio.TempFile(folder, filepath.Join(folder, "probe"))
	if err != nil {
		return err
	}
	return probe.Cleanup()
}
