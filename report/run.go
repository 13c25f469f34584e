// Package report presents runs as tables, JSON and plots, stores them, and shows their progress.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/pinn"
)

// Number is a float64 whose JSON is null when it is not finite.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (x Number) MarshalJSON() ([]byte, error) {
	if !finite.All(float64(x)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(x))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (x *Number) UnmarshalJSON(text []byte) error {
	*x = Number(math.NaN()) // which null leaves
	return json.Unmarshal(text, (*float64)(x))
}

// Short returns the number to two digits, or a dash if it is not finite.
func (x Number) Short() string {
	if !finite.All(float64(x)) {
		return "-"
	}
	return fmt.Sprintf("%.1e", float64(x))
}

// Setup is all that a run is asked to do. Runs with equal setups are the same run.
type Setup struct {
	Experiment string  `json:"experiment"`
	Problem    string  `json:"problem"`
	Act        string  `json:"act"`
	Seed       uint64  `json:"seed"`
	Hidden     []int   `json:"hidden"`
	Optimizer  string  `json:"optimizer"`
	Rate       float64 `json:"lr"`
	Iters      int     `json:"iters"`
	Alpha      float64 `json:"alpha"`
	Engine     string  `json:"engine"`
	Device     string  `json:"device"`
	DType      string  `json:"dtype"`

	// Only some experiments have these.
	Noise     float64 `json:"noise,omitempty"`
	NoiseMode string  `json:"noise_mode,omitempty"`
	Form      string  `json:"form,omitempty"`
	GPINN     bool    `json:"gpinn,omitempty"`

	// Recipe is "best", or empty for the paper's. Under that, an Iters of -1 is no limit.
	Recipe string  `json:"recipe,omitempty"`
	Budget float64 `json:"time,omitempty"` // seconds
}

// Metrics are [pinn.Metrics] as they are written.
type Metrics struct {
	L2       Number `json:"l2"`
	MSE      Number `json:"mse"`
	MAE      Number `json:"mae"`
	EVS      Number `json:"evs"`
	MaxError Number `json:"max_error"`
	// OverSpread is the root mean square error over the exact field's standard deviation, for a problem file.
	OverSpread *Number `json:"l2_over_spread,omitempty"`
	// ErrorEstimate is the solver's own estimate of that. In a result, it is the worst field's.
	ErrorEstimate *Number `json:"error_estimate,omitempty"`
}

// NewMetrics converts m.
func NewMetrics(m pinn.Metrics) Metrics {
	return Metrics{Number(m.L2), Number(m.MSE), Number(m.MAE), Number(m.EVS), Number(m.MaxError), nil, nil}
}

// Result is what came of a run. Its Setup has the engine and the device that ran, and the steps taken.
type Result struct {
	Setup
	Seconds float64 `json:"seconds"` // in training alone
	Status  string  `json:"status"`
	Loss    Number  `json:"loss"` // at the final weights
	Metrics         // of the first field

	Stop         string             `json:"stop,omitempty"`   // why, if it was not cut short
	Fields       map[string]Metrics `json:"fields,omitempty"` // if there are several
	Estimate     *Number            `json:"estimate,omitempty"`
	PercentError *Number            `json:"percent_error,omitempty"`

	// Only a problem file has these. Its Fields have errors only if there is an exact solution.
	Solved   *bool               `json:"solved,omitempty"`
	Reasons  []string            `json:"reasons,omitempty"` // why it is not
	Model    string              `json:"model,omitempty"`
	Boxes    int                 `json:"boxes,omitempty"`
	Fit      *Fit                `json:"fit,omitempty"`
	Windows  int                 `json:"windows,omitempty"`
	Terms    []Term              `json:"terms,omitempty"`
	Unknowns map[string]Estimate `json:"unknowns,omitzero"`
	Outputs  map[string]Output   `json:"outputs,omitempty"`
	Notes    []string            `json:"notes,omitempty"`
	Out      string              `json:"out,omitempty"`
}

// NewResult starts the result of a solution. The metrics are left to the caller.
func NewResult(setup Setup, s *pinn.Solution) Result {
	setup.Engine, setup.Device, setup.Iters = s.Engine.String(), s.Device.String(), s.Steps
	r := Result{Setup: setup, Seconds: s.Elapsed.Seconds(), Status: s.Status.String(), Loss: Number(s.Loss)}
	if r.Stop = s.Stop.String(); setup.Optimizer == pinn.AnyMethod.String() {
		r.Optimizer = s.Method.String()
	}
	return r
}

// WriteJSON writes the result as one line.
func (r Result) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// History is how a run went. Each list has an entry for each of Steps.
type History struct {
	Steps    []int    `json:"steps"`
	Loss     []Number `json:"loss"`
	Estimate []Number `json:"estimate,omitempty"`
	// Errors has each field's root mean square error on the test points, if the experiment follows it.
	Errors map[string][]Number `json:"errors,omitempty"`
	// The best recipe has the time in training, and the first field's relative error.
	Seconds []Number `json:"seconds,omitempty"`
	L2      []Number `json:"l2,omitempty"`
}

// Run is a setup, and how it went.
type Run struct {
	Setup   Setup   `json:"settings"`
	Result  Result  `json:"result"`
	History History `json:"history"`
	Commit  string  `json:"commit,omitempty"` // of the program that made it, if that is known
}
