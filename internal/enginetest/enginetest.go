// Package enginetest holds what the tests of the engines and their back ends share.
package enginetest

import (
	"flag"
	"fmt"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// Main runs a package's tests with a kernel cache of their own, and with property tests seeded and
// that many cases long. The flags -rapid.seed and -rapid.checks try others.
func Main(m *testing.M, checks int) {
	cache, err := os.MkdirTemp("", "gopinn-test-")
	if err != nil {
		panic(err)
	}
	defaults := map[string]any{"seed": 1, "checks": checks, "nofailfile": true, "shrinktime": "10s"}
	for name, value := range defaults {
		if err := flag.Set("rapid."+name, fmt.Sprint(value)); err != nil {
			panic(err)
		}
	}
	if err := os.Setenv("XDG_CACHE_HOME", cache); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	m.Run()
}

// NeedsGPU skips a test unless tensors can be on a GPU.
func NeedsGPU(t *testing.T) {
	t.Helper()
	if err := torch.CheckCUDA(); err != nil {
		t.Skip(err)
	}
}

// Scope is [torch.Scope] that fails a test on an error.
func Scope(t rapid.TB, body func()) {
	t.Helper()
	Must(t, torch.Scope(body))
}

// Must fails a test on an error.
func Must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Near fails a test unless got is within a relative distance of want, as a vector.
func Near(t rapid.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	distance, size := floats.Distance(got, want, 2), floats.Norm(want, 2)
	if distance > tolerance*size || math.IsNaN(distance) {
		t.Fatalf("%s is off by %.2g of its size %.2g, more than %g", what, distance/size, size, tolerance)
	}
}

// Outcome is all that an engine says about a plan.
type Outcome struct {
	Residuals, Losses, Gradient []float64
	Pullback, Jacobian          []float64
	Change                      []float64 // of the weights, in three steps
}

// Observe runs an engine and closes it. It leaves the weights as they were.
func Observe(t rapid.TB, p *plan.Plan, e plan.Engine) (o Outcome) {
	t.Helper()
	defer e.Close()
	weights := p.Model.Weights.Clone()
	residuals, err := e.Residuals(weights)
	Must(t, err)
	for _, r := range residuals {
		o.Residuals = append(o.Residuals, r...)
	}
	losses, gradient, err := e.Gradient(weights)
	Must(t, err)
	o.Losses, o.Gradient = losses, gradient.Values()

	seeds := make([]float64, len(o.Residuals))
	for i := range seeds {
		seeds[i] = math.Sin(float64(i + 1))
	}
	pullback, err := e.Pullback(weights, seeds)
	Must(t, err)
	// The autograd engine takes a pass for each row, so these are a few from as late as they can start.
	var spans []plan.Span
	for _, b := range p.Batches {
		start := (b.Points.Len() - 1) / plan.SpanAlignment * plan.SpanAlignment
		spans = append(spans, plan.Span{Start: start, Count: min(b.Points.Len()-start, 35)})
	}
	jacobian, err := e.Jacobian(weights, spans, seeds[:len(residuals)])
	Must(t, err)
	o.Pullback, o.Jacobian = pullback.Values(), jacobian.Values()

	// Moments that are not zero keep a step smooth in the gradient.
	optimizer := optim.New(p.Rule, 1e-3, p.Model.Weights)
	optimizer.Steps = 7
	optimizer.Moments.Copy(torch.NewGenerator(1).Uniform(0.5, 1, optimizer.Moments.Shape()...))
	_, err = e.Train(optimizer, 3)
	Must(t, err)
	if optimizer.Steps != 10 {
		t.Fatalf("took %d steps of 3", optimizer.Steps-7)
	}
	o.Change = p.Model.Weights.Sub(weights).Values()
	p.Model.Weights.Copy(weights)
	return o
}

// Agree fails a test unless two outcomes match: to 1e-10 in float64, and 1e-4 in float32.
func Agree(t rapid.TB, dtype torch.DType, got, want Outcome) {
	t.Helper()
	tolerance := map[torch.DType]float64{torch.Float32: 1e-4, torch.Float64: 1e-10}[dtype]
	Near(t, "the residuals", got.Residuals, want.Residuals, tolerance)
	Near(t, "the losses", got.Losses, want.Losses, tolerance)
	Near(t, "the gradient", got.Gradient, want.Gradient, tolerance)
	Near(t, "the pullback", got.Pullback, want.Pullback, tolerance)
	Near(t, "the Jacobian", got.Jacobian, want.Jacobian, tolerance)
	// A change is a small difference of two weights, and so has fewer digits.
	Near(t, "the change in the weights", got.Change, want.Change, 100*tolerance)
}
