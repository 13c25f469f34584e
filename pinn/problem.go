// Package pinn states problems and trains physics-informed neural networks on them.
//
// A [Problem] is variables, fields, unknowns and terms. A term is a named residual on a set of
// points, and serves alike for an equation, an initial or boundary condition, or measurements.
// [Train] returns a [Solution], which evaluates any expression of the fields at any points.
package pinn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// Problem is what to solve. Its methods only take notes: [Train] reports all their faults together.
// Training does not change it, so several trainings may share one.
type Problem struct {
	stated  form.Problem
	terms   []*Term // by their IDs
	names   map[string]bool
	extents []*form.Extent
	faults  form.Faults
}

// New returns an empty problem.
func New() *Problem { return &Problem{} }

func (p *Problem) fault(format string, args ...any) {
	p.faults = append(p.faults, form.Fault{Err: fmt.Errorf(format, args...)})
}

func (p *Problem) declare(name string) string {
	if p.names == nil {
		p.names, p.stated.Starts = map[string]bool{}, map[expr.Expr]float64{}
		p.stated.Bounds, p.stated.Trials = map[expr.Expr]form.Bounds{}, map[expr.Expr]expr.Expr{}
	}
	if p.names[name] {
		p.fault("%q is declared twice", name)
	}
	p.names[name] = true
	return name
}

// Space declares a coordinate that runs from low to high. Its ends are part of the [Boundary].
func (p *Problem) Space(name string, low, high float64) expr.Expr {
	return p.variable(name, low, high, region.Space)
}

// Time declares a variable that runs from low to high, and whose ends are no boundary.
func (p *Problem) Time(name string, low, high float64) expr.Expr {
	return p.variable(name, low, high, region.Time)
}

// Periodic declares a coordinate along which every field repeats, with all its derivatives, because
// the networks take its sine and cosine. Its ends are no boundary.
func (p *Problem) Periodic(name string, low, high float64) expr.Expr {
	return p.variable(name, low, high, region.Periodic)
}

// Parameter declares a further input, so that one solution serves a range of values. If that is positive
// and wider than a factor of 5, the networks take its logarithm.
func (p *Problem) Parameter(name string, low, high float64) expr.Expr {
	return p.variable(name, low, high, region.Parameter)
}

// Domain keeps only that part of the variables' box which lies in a shape. The shape's axes are the
// Space and Periodic variables, in the order of their declaration.
func (p *Problem) Domain(shape *geometry.Shape) { p.stated.Shape = shape }

func (p *Problem) variable(name string, low, high float64, kind region.Kind) expr.Expr {
	if !finite.All(low, high, high-low) || low >= high {
		p.fault("%s runs from %v to %v, but a range must be finite and rise", name, low, high)
	}
	symbol := expr.Var(p.declare(name))
	p.stated.Variables = append(p.stated.Variables, region.Variable{Symbol: symbol, Low: low, High: high, Kind: kind})
	return symbol
}

// Field declares a function to find, with a network of its own. The network's inputs are any
// expressions of the variables; with none, they are all the variables.
func (p *Problem) Field(name string, inputs ...expr.Expr) expr.Expr {
	return p.Fields([]string{name}, inputs...)[0]
}

// Fields is [Problem.Field] for several functions that are the outputs of one network.
func (p *Problem) Fields(names []string, inputs ...expr.Expr) []expr.Expr {
	var fields []expr.Expr
	for _, name := range names {
		fields = append(fields, expr.Field(p.declare(name)))
	}
	p.stated.Groups = append(p.stated.Groups, form.Group{Fields: slices.Clone(fields), Inputs: slices.Clone(inputs)})
	return fields
}

// Constrain makes a field a formula of its network's output, so that it meets some conditions whatever
// the weights are. The formula may use the variables, the unknowns and other fields.
func (p *Problem) Constrain(field expr.Expr, trial func(net expr.Expr) expr.Expr) {
	if _, unknown := p.stated.Starts[field]; unknown || field.Op() != expr.OpField || !p.names[field.Name()] {
		p.fault("Constrain needs a field of the problem, not %v", field)
		return
	}
	p.stated.Trials[field] = trial(form.Output(field))
}

// Unknown declares a number to estimate along with the fields.
func (p *Problem) Unknown(name string, start float64) expr.Expr {
	symbol := expr.Var(p.declare(name))
	p.stated.Unknowns = append(p.stated.Unknowns, symbol)
	return p.starting(symbol, start)
}

// MaxModes is the most that [Problem.Modes] may ask for.
const MaxModes = form.MaxModes

// Modes declares an eigenvalue, and asks for that many of the lowest. The terms must be linear in the fields with no
// source, and straight lines in the eigenvalue or in its square. Each mode is scaled so that the integral of its fields'
// squares is 1.
func (p *Problem) Modes(name string, count int) expr.Expr {
	symbol := expr.Var(p.declare(name))
	if p.stated.Modes != nil || count < 1 || count > MaxModes {
		p.fault("a problem has one eigenvalue, with from 1 to %d modes", MaxModes)
	}
	p.stated.Modes = &form.Modes{Symbol: symbol, Count: count}
	return symbol
}

// Mode returns a formula of the fields and the eigenvalue as it is in one mode, for a [Solution] to evaluate. The
// lowest is 1. It panics on a problem with no [Problem.Modes].
func (p *Problem) Mode(i int, formula expr.Expr) expr.Expr { return p.stated.InMode(i)(formula) }

// UnknownFunction declares a function to estimate, of some variables or fields. It starts as a constant.
func (p *Problem) UnknownFunction(name string, start float64, inputs ...expr.Expr) expr.Expr {
	return p.starting(p.Field(name, inputs...), start)
}

func (p *Problem) starting(symbol expr.Expr, start float64) expr.Expr {
	if !finite.All(start) {
		p.fault("%v starts at %v, which is not finite", symbol, start)
	}
	p.stated.Starts[symbol] = start
	return symbol
}

// Bound keeps an unknown number or function from low to high. Either may be infinite.
func (p *Problem) Bound(unknown expr.Expr, low, high float64) {
	switch start, ok := p.stated.Starts[unknown]; {
	case !ok:
		p.fault("Bound needs an unknown of the problem, not %v", unknown)
	case low < high && low <= start && start <= high:
		if !math.IsInf(low, 0) || !math.IsInf(high, 0) {
			p.stated.Bounds[unknown] = form.Bounds{Low: low, High: high}
		}
	default:
		p.fault("%v starts at %v, which is not in a rising range from %v to %v", unknown, start, low, high)
	}
}

// Inside reports which of some points lie in the domain. They give every variable. With fields, it also
// leaves out the points at which no equation holds for one of those: a field that is solved for on one
// side of an interface means nothing on the other.
func (p *Problem) Inside(points Points, fields ...expr.Expr) ([]bool, error) {
	system, err := p.outline()
	if err != nil {
		return nil, err
	}
	return system.Inside(points, fields...)
}

// forNetwork returns the same problem, to be lowered as a network needs it.
func (p *Problem) forNetwork() *Problem {
	same := *p
	same.stated.ForNetwork = true
	return &same
}

// outline returns the problem's domain, networks and unknowns, with no terms.
func (p *Problem) outline() (*form.System, error) {
	if len(p.faults) > 0 {
		return nil, p.failure(p.faults)
	}
	system, faults := p.stated.Outline()
	return system, p.failure(faults)
}

// lower returns the system to solve.
func (p *Problem) lower() (*form.System, error) {
	if len(p.faults) > 0 {
		return nil, p.failure(slices.Concat(p.faults, p.stated.CheckTerms()))
	}
	system, faults := p.stated.Lower()
	return system, p.failure(faults)
}

// failure joins some faults, with a [*TermError] for each that is in a term.
func (p *Problem) failure(faults form.Faults) error {
	var all []error
	for _, f := range faults {
		if f.Term != nil {
			f.Err = &TermError{p.terms[f.Term.ID], f.Err}
		}
		all = append(all, f.Err)
	}
	return errors.Join(all...)
}
