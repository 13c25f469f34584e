// Package pinn states problems and trains physics-informed neural networks on them.
//
// A [Problem] is variables, fields, unknowns and terms. A term is a named residual on a set of
// points, and serves alike for an equation, an initial or boundary condition, or measurements.
// [Train] returns a [Solution], which evaluates any expression of the fields at any points.
package pinn

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
)

// Problem is what to solve. Its methods only take notes: [Train] reports all their faults together.
// Training does not change it, so several trainings may share one.
type Problem struct {
	variables []variable
	networks  []network
	unknowns  []unknown
	terms     []*Term
	names     map[string]bool
	faults    []error
}

type variable struct {
	symbol    expr.Expr
	low, high float64
	space     bool
}

type network struct{ fields, inputs []expr.Expr }

type unknown struct {
	symbol expr.Expr
	start  float64
}

// New returns an empty problem.
func New() *Problem { return &Problem{} }

func (p *Problem) fault(format string, args ...any) {
	p.faults = append(p.faults, fmt.Errorf(format, args...))
}

func (p *Problem) declare(name string) string {
	if p.names == nil {
		p.names = map[string]bool{}
	}
	if p.names[name] {
		p.fault("%q is declared twice", name)
	}
	p.names[name] = true
	return name
}

// Space declares a coordinate that runs from low to high. Its ends are part of the [Boundary].
func (p *Problem) Space(name string, low, high float64) expr.Expr {
	return p.variable(name, low, high, true)
}

// Time declares a variable that runs from low to high, and whose ends are no boundary.
func (p *Problem) Time(name string, low, high float64) expr.Expr {
	return p.variable(name, low, high, false)
}

func (p *Problem) variable(name string, low, high float64, space bool) expr.Expr {
	if !plan.Finite(low, high) || low >= high {
		p.fault("%s runs from %v to %v, but a range must be finite and rise", name, low, high)
	}
	symbol := expr.Var(p.declare(name))
	p.variables = append(p.variables, variable{symbol, low, high, space})
	return symbol
}

// Field declares a function to find, with a network of its own. The network's inputs are any
// expressions of the variables; with none, they are all the variables.
//
// For a hard constraint, write the terms in an expression of the field that meets the constraint.
func (p *Problem) Field(name string, inputs ...expr.Expr) expr.Expr {
	return p.Fields([]string{name}, inputs...)[0]
}

// Fields is [Problem.Field] for several functions that are the outputs of one network.
func (p *Problem) Fields(names []string, inputs ...expr.Expr) []expr.Expr {
	var fields []expr.Expr
	for _, name := range names {
		fields = append(fields, expr.Field(p.declare(name)))
	}
	p.networks = append(p.networks, network{slices.Clone(fields), slices.Clone(inputs)})
	return fields
}

// Unknown declares a number to estimate along with the fields.
func (p *Problem) Unknown(name string, start float64) expr.Expr {
	if !plan.Finite(start) {
		p.fault("%s starts at %v, which is not finite", name, start)
	}
	symbol := expr.Var(p.declare(name))
	p.unknowns = append(p.unknowns, unknown{symbol, start})
	return symbol
}

// Term is a residual that training drives to zero on a set of points.
type Term struct {
	name     string
	residual expr.Expr
	weight   float64
	regions  []Region
	points   Points
	given    bool // whether On was called
	redraw   func(step int, points Points)
}

// Equate adds the term left - right, which holds throughout the domain unless told otherwise.
func (p *Problem) Equate(name string, left, right expr.Expr) *Term {
	t := &Term{name: name, residual: left.Sub(right), weight: 1}
	p.terms = append(p.terms, t)
	return t
}

// Where narrows the term to the points of the grid that lie in all the regions.
func (t *Term) Where(regions ...Region) *Term {
	t.regions = append(t.regions, regions...)
	return t
}

// On gives the term points of its own, in place of the grid. Besides the problem's variables they
// may hold any other [expr.Var] that the term uses, such as a measured value.
func (t *Term) On(points Points) *Term {
	t.points, t.given = points, true
	return t
}

// Redraw has the term's points change before each step. The function gets the number of steps taken
// so far, and the training's own copy of the points. It may overwrite their values, and no more.
func (t *Term) Redraw(redraw func(step int, points Points)) *Term {
	t.redraw = redraw
	return t
}

// Weight sets what the term's loss is multiplied by. It is 1 to begin with.
func (t *Term) Weight(weight float64) *Term {
	t.weight = weight
	return t
}
