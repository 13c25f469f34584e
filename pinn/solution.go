package pinn

import (
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
)

// Status is why training stopped.
type Status int

// The reasons to stop.
const (
	Finished    Status = iota // it took all its steps
	Interrupted               // its context ended
	Diverged                  // a loss was not finite
)

func (s Status) String() string { return [...]string{"ok", "interrupted", "diverged"}[s] }

// TermLoss is one term's loss, before its weight.
type TermLoss struct {
	Name string
	Loss float64
}

// Solution is the trained networks, and how training went. It is safe for concurrent use.
type Solution struct {
	Status  Status
	Steps   int
	Elapsed time.Duration // in the steps alone
	Loss    float64       // the total, at the final weights
	Terms   []TermLoss
	Engine  Engine   // that ran
	Device  Device   // that it ran on, and so not Auto
	Notes   []string // on anything done otherwise than the settings asked

	model   *plan.Model
	threads int
}

// Eval returns the value at each point of any expression of the variables, fields and unknowns,
// derivatives included.
func (s *Solution) Eval(e expr.Expr, points Points) (values []float64, err error) {
	p := &plan.Plan{Model: s.model, Threads: s.threads, Batches: []plan.Batch{
		{Points: plan.Points(points), Terms: []plan.Term{{Name: "Eval", Residual: e}}},
	}}
	if err := p.Check(); err != nil {
		return nil, err
	}
	err = scoped(func() error {
		choice := Solution{Engine: s.Engine, Device: s.Device}
		engine, err := choice.open(p, openFused)
		if err != nil {
			return err
		}
		defer engine.Close()
		residuals, err := engine.Residuals()
		if err == nil {
			values = residuals[0]
		}
		return err
	})
	return values, err
}

// Estimate returns the value of what [Problem.Unknown] returned. It panics on anything else.
func (s *Solution) Estimate(unknown expr.Expr) float64 {
	value, ok := s.model.Unknown(unknown)
	if !ok {
		panic(fmt.Sprintf("pinn: %v is not an unknown of this problem", unknown))
	}
	return value.Item()
}

// Network returns the module behind what [Problem.Field] returned. It panics on anything else.
func (s *Solution) Network(field expr.Expr) models.Module {
	i, _ := s.model.Output(field)
	if i < 0 {
		panic(fmt.Sprintf("pinn: %v is not a field of this problem", field))
	}
	return s.model.Networks[i].Module
}

// Metrics measure values against a reference.
type Metrics struct {
	L2       float64 // the norm of the error over that of the reference
	MSE, MAE float64
	EVS      float64 // explained variance: 1 - var(error) / var(reference)
	MaxError float64
}

// Score returns the metrics of values. Both slices have the same length.
func Score(values, reference []float64) Metrics {
	errs, n := floats.SubTo(make([]float64, len(values)), values, reference), float64(len(values))
	return Metrics{
		L2:       floats.Norm(errs, 2) / floats.Norm(reference, 2),
		MSE:      floats.Dot(errs, errs) / n,
		MAE:      floats.Norm(errs, 1) / n,
		EVS:      1 - stat.PopVariance(errs, nil)/stat.PopVariance(reference, nil),
		MaxError: floats.Norm(errs, math.Inf(1)),
	}
}
