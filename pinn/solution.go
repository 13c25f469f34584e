package pinn

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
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
)

func (s Stop) String() string {
	return [...]string{"", "converged", "stalled", "out of steps", "out of time", "interrupted"}[s]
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
	Method  Method   // that Best ran
	Windows int      // that Best split the time into
	Engine  Engine   // that ran
	Device  Device   // that it ran on, and so not Auto
	Notes   []string // on anything done otherwise than the settings asked

	system   *form.System
	pieces   func() ([]piece, error)
	along    expr.Expr        // the variable that the pieces divide
	from, to float64          // how far training has reached along that; infinite at an end of its range
	stdErrs  []float64        // of the numbers that training moves
	result   *strategy.Result // if Best has trained it
	recent   *recent
	threads  int
}

func newSolution(system *form.System, s Settings) *Solution {
	device, _ := s.Device.resolve()
	return &Solution{Engine: s.Engine, Device: device, system: system, from: math.Inf(-1), to: math.Inf(1), recent: &recent{}, threads: s.withDefaults().Threads}
}

// piece is the networks for one window. Pieces are in rising order.
type piece struct {
	model *plan.Model
	high  float64
}

// models returns the pieces. Only a lack of memory can make it panic.
func (s *Solution) models() []piece {
	pieces, err := s.pieces()
	if err != nil {
		panic(err)
	}
	return pieces
}

// Estimate returns the value of what [Problem.Unknown] returned. It panics on anything else.
func (s *Solution) Estimate(unknown expr.Expr) float64 {
	value, _ := s.estimate(unknown)
	return value
}

// estimate also returns the value's derivative by the number that training moves.
func (s *Solution) estimate(unknown expr.Expr) (value, slope float64) {
	free := s.system.Stated.Moved(unknown).Symbol
	tensor, ok := s.models()[0].model.Unknown(free)
	if !ok {
		panic(fmt.Sprintf("pinn: %v is not an unknown of this problem", unknown))
	}
	b, bounded := s.system.Stated.Bounds[unknown]
	if !bounded {
		return tensor.Item(), 1
	}
	values, _ := expr.Evaluate(Points{free: {tensor.Item()}}, b.Of(free), expr.Diff(b.Of(free), free))
	return min(max(values[0][0], b.Low), b.High), values[1][0]
}

// StdErr returns an estimate's standard error, from the fit linearised about the solution. It is infinite
// if the terms cannot determine the unknown. It is NaN if it was not worked out: that needs a finished
// training by [Best], with at most 6,000 weights, and a fit that has settled.
func (s *Solution) StdErr(unknown expr.Expr) float64 {
	_, slope := s.estimate(unknown)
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
	model := s.models()[0].model
	i, _ := model.Output(field)
	if i < 0 {
		panic(fmt.Sprintf("pinn: %v is not a field of this problem", field))
	}
	return model.Networks[i].Module
}

// Parameters returns every learned tensor by name. An unknown has its own name, with .free added if it is
// the number that its bounds are a function of. A network's start with those of its fields: an MLP has
// u.layers.0.weight, u.layers.0.bias and u.shapes.0, laid out as in torch.nn.Linear, and any other module
// has u.0, u.1 and so on. With several windows, each name starts with windows.0. or the like.
func (s *Solution) Parameters() map[string]torch.Tensor {
	named, pieces := map[string]torch.Tensor{}, s.models()
	for i, p := range pieces {
		maps.Copy(named, parameters(windowPrefix(i, len(pieces)), p.model))
	}
	return named
}

func windowPrefix(window, windows int) string {
	if windows == 1 {
		return ""
	}
	return fmt.Sprint("windows.", window, ".")
}

func networkName(fields []expr.Expr) string {
	var names []string
	for _, f := range fields {
		names = append(names, f.Name())
	}
	return strings.Join(names, ",")
}

func parameters(window string, model *plan.Model) map[string]torch.Tensor {
	named := map[string]torch.Tensor{}
	for _, u := range model.Unknowns {
		named[window+u.Symbol.Name()] = u.Value
	}
	for _, n := range model.Networks {
		prefix, rest := window+networkName(n.Fields)+".", n.Module.Parameters()
		if mlp, ok := n.Module.(*models.MLP); ok {
			for i, layer := range mlp.Layers {
				named[fmt.Sprint(prefix, "layers.", i, ".weight")], named[fmt.Sprint(prefix, "layers.", i, ".bias")] = layer.Weight, layer.Bias
			}
			prefix, rest = prefix+"shapes.", rest[2*len(mlp.Layers):]
		}
		for i, p := range rest {
			named[fmt.Sprint(prefix, i)] = p
		}
	}
	return named
}
