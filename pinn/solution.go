package pinn

import (
	"fmt"
	"strings"
	"time"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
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

// Parameters returns every learned tensor by name. An unknown has its own name. A network's start
// with those of its fields: an MLP has u.layers.0.weight, u.layers.0.bias and u.shapes.0, laid out as
// in torch.nn.Linear, and any other module has u.0, u.1 and so on.
func (s *Solution) Parameters() map[string]torch.Tensor {
	named := map[string]torch.Tensor{}
	for _, u := range s.model.Unknowns {
		named[u.Symbol.Name()] = u.Value
	}
	for _, n := range s.model.Networks {
		var fields []string
		for _, f := range n.Fields {
			fields = append(fields, f.Name())
		}
		prefix, rest := strings.Join(fields, ",")+".", n.Module.Parameters()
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
