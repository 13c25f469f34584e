package pinn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/patch"
	"github.com/gopinn/gopinn/internal/strategy"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// Status is why training stopped.
type Status int

// The reasons to stop.
const (
	Finished    Status = iota // for the reason in [Solution.Stop]
	Interrupted               // its context ended
	Diverged                  // a loss was not finite
	Unsolved                  // it finished, with an [UnsolvedError]
	Failed                    // any other error ended it
)

func (s Status) String() string {
	return [...]string{"ok", "interrupted", "diverged", "unsolved", "failed"}[s]
}

// Stop is why a training that has [Finished] did so.
type Stop int

// The reasons.
const (
	Converged  = Stop(strategy.Converged) // the residuals are below the tolerance
	Stalled    = Stop(strategy.Stalled)   // they have stopped falling
	OutOfSteps = Stop(strategy.OutOfSteps)
	OutOfTime  = Stop(strategy.OutOfTime)
	Blocked    = Stop(strategy.Blocked) // a finer solve has failed, or would not fit in memory
)

func (s Stop) String() string {
	return [...]string{"", "converged", "stalled", "out of steps", "out of time", "interrupted", "blocked"}[s]
}

// TermLoss is one term's loss, before its weight. For the recipe [Best] it is the mean square on points
// that training has not seen, unless the term has points of its own.
type TermLoss struct {
	Name string
	Loss float64
	// Misfit is about the most error that the residual may cause, over the size of the fields. Only Best gives it.
	Misfit float64
}

// Solution is the trained networks, and how training went. It is safe for concurrent use.
type Solution struct {
	Status  Status
	Stop    Stop
	Steps   int
	Elapsed time.Duration // in training alone, without compiling and Observe
	Loss    float64       // the total, at the final weights; for Best, scaled and on points held out
	Terms   []TermLoss
	Model   Model // that it has
	Boxes   int   // of Patches: the most at any time
	// ErrorEstimate is the worst field's [Solution.FieldError]. It is NaN if there is none.
	ErrorEstimate float64
	Outputs       []Output // those of [Problem.Output], and then any eigenvalues; only Best gives them
	Fit           *Fit     // or nil if there are no readings
	Method        Method   // that Best ran
	Windows       int      // that Best split the time into
	Engine        Engine   // that ran
	Device        Device   // that it ran on, and so not Auto
	Notes         []string // on anything done otherwise than the settings asked

	system     *form.System
	model      model.Model
	evaluator  model.Model // that, with integrals
	evidence   estimate.Evidence
	stdErrs    []float64              // of the numbers that training moves
	checkpoint func() ([]byte, error) // if Best has trained it
}

func newSolution(system *form.System, m model.Model, device Device, autograd bool) *Solution {
	device, _ = device.resolve()
	if _, patches := m.(*patch.Model); patches {
		return &Solution{Model: Patches, ErrorEstimate: math.NaN(), Device: CPU, system: system, model: m, evaluator: integrating(system, m)}
	}
	return &Solution{Model: Network, ErrorEstimate: math.NaN(), Engine: map[bool]Engine{true: Autograd}[autograd], Device: device, system: system, model: m, evaluator: integrating(system, m)}
}

// integrating returns a model that can work out a system's integrals.
func integrating(system *form.System, m model.Model) model.Model {
	if _, can := m.(estimate.Integrator); can {
		return m
	}
	return patch.NewIntegrator(system, m, 1)
}

// orPanic is for misuse, and for a lack of memory.
func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("pinn: %w", err))
	}
	return value
}

// Eval returns the value at each point of any expression of the variables, fields and unknowns,
// derivatives and integrals included. It is NaN at times that training has not reached.
func (s *Solution) Eval(e expr.Expr, points Points) ([]float64, error) {
	values, err := s.EvalAll(points, e)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// EvalAll is [Solution.Eval] for several expressions, which share one pass through the model.
func (s *Solution) EvalAll(points Points, formulas ...expr.Expr) ([][]float64, error) {
	if len(formulas) == 0 {
		return nil, nil
	}
	lowered, err := s.lower(points, formulas)
	if err != nil {
		return nil, err
	}
	return s.evaluator.Eval(points, lowered)
}

// lower returns some formulas as the model takes them, if they can be evaluated at some points.
func (s *Solution) lower(points Points, formulas []expr.Expr) ([]expr.Expr, error) {
	all, err := make([]expr.Expr, len(formulas)), form.CheckPoints(points)
	for i, e := range formulas {
		lowered, cyclic := s.system.Stated.Substitute(e)
		all[i], err = lowered, cmp.Or(err, cyclic, s.system.CheckFormula(lowered, points))
	}
	if err != nil {
		return nil, fmt.Errorf("Eval: %w", err)
	}
	return all, nil
}

// EvalNotes returns the notes on anything that [Solution.Eval] has done otherwise than the settings asked.
func (s *Solution) EvalNotes() []string { return s.model.Notes() }

// Estimate returns the value of what [Problem.Unknown] returned. It panics on anything else.
func (s *Solution) Estimate(unknown expr.Expr) float64 {
	value, _ := s.valueAndSlope(unknown)
	return value
}

// valueAndSlope also returns the value's derivative by the number that training moves.
func (s *Solution) valueAndSlope(unknown expr.Expr) (value, slope float64) {
	free := s.system.Stated.Moved(unknown).Symbol
	value = orPanic(s.model.Unknown(free))
	b, bounded := s.system.Stated.Bounds[unknown]
	if !bounded {
		return value, 1
	}
	values := orPanic(expr.Evaluate(Points{free: {value}}, b.Of(free), expr.Diff(b.Of(free), free)))
	return min(max(values[0][0], b.Low), b.High), values[1][0]
}

// StdErr returns an estimate's standard error, from the fit linearised about the solution. It is infinite
// if the terms cannot determine the unknown. It is NaN if it was not worked out: that needs a finished
// training by [Best], with at most 6,000 weights, and a fit that has settled.
func (s *Solution) StdErr(unknown expr.Expr) float64 {
	_, slope := s.valueAndSlope(unknown)
	if s.stdErrs == nil {
		return math.NaN()
	}
	stdErr := s.stdErrs[slices.Index(s.system.Stated.Unknowns, unknown)]
	if math.IsInf(stdErr, 0) {
		return stdErr
	}
	return stdErr * math.Abs(slope)
}

// Network returns the module behind what [Problem.Field] returned, in the first window. It panics on
// anything else.
func (s *Solution) Network(field expr.Expr) models.Module {
	networks, ok := s.model.(*network.Model)
	if !ok {
		panic("pinn: this solution has patches, and no one network: set Settings.Model to pinn.Network")
	}
	return orPanic(networks.Module(field))
}

// Parameters returns every learned tensor by name. An unknown has its own name, with .free added if it is
// the number that its bounds are a function of. A network's start with those of its fields: an MLP has
// u.layers.0.weight, u.layers.0.bias and u.shapes.0, laid out as in torch.nn.Linear, and any other module
// has u.0, u.1 and so on. With several windows, each name starts with windows.0. or the like.
func (s *Solution) Parameters() map[string]torch.Tensor { return orPanic(s.model.Tensors()) }
