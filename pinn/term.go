package pinn

import (
	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// Term is a residual that training drives to zero on a set of points.
type Term struct{ stated form.Term }

// MaxTermPoints is the most points that [Term.Count] may ask for.
const MaxTermPoints = form.MaxTermPoints

// TermError is a fault in one term.
type TermError struct {
	Term *Term
	Err  error
}

func (e *TermError) Error() string { return e.Term.stated.Name + ": " + e.Err.Error() }
func (e *TermError) Unwrap() error { return e.Err }

// OutputError is a fault in what [Problem.Output] was given.
type OutputError = form.ReportError

// Equate adds the term left - right, which holds throughout the domain unless told otherwise.
func (p *Problem) Equate(name string, left, right expr.Expr) *Term {
	t := &Term{form.Term{ID: len(p.terms), Name: name, Formula: left.Sub(right), Weight: 1}}
	p.terms, p.stated.Terms = append(p.terms, t), append(p.stated.Terms, &t.stated)
	return t
}

// Where narrows the term to the points that lie in all the regions.
func (t *Term) Where(regions ...Region) *Term {
	for _, r := range regions {
		t.stated.Parts, t.stated.Otherwise = append(t.stated.Parts, r.part), t.stated.Otherwise || r.otherwise
	}
	return t
}

// Count sets how many points the term draws from its region, under the recipe [Best].
func (t *Term) Count(points int) *Term {
	t.stated.Count = points
	return t
}

// On gives the term points of its own, in place of a region. Besides the problem's variables they
// may hold any other [expr.Var] that the term uses, such as a measured value.
func (t *Term) On(points Points) *Term {
	t.stated.Points, t.stated.Given = points, true
	return t
}

// Measured says that the term's own points hold readings, whose noise has that standard deviation, or
// one that is not known if it is 0. The recipe [Best] then holds the equations against the noise.
func (t *Term) Measured(sigma float64) *Term {
	t.stated.Measured, t.stated.Sigma = true, sigma
	return t
}

// Redraw has the term's points change before each step. The function gets the number of steps taken
// so far, and the training's own copy of the points. It may overwrite their values, and no more.
// It needs the recipe [Plain].
func (t *Term) Redraw(redraw func(step int, points Points)) *Term {
	t.stated.Redraw = redraw
	return t
}

// Weight sets what the term's loss is multiplied by. It is 1 to begin with.
func (t *Term) Weight(weight float64) *Term {
	t.stated.Weight = weight
	return t
}

// Region is a part of the domain.
type Region struct {
	part      region.Part
	otherwise bool
}

// Boundary is the whole edge of the domain in space. It is never a periodic face, or the ends of time
// or of a parameter.
var Boundary = Region{part: region.Part{Boundary: true}}

// Otherwise is the part of the [Boundary] that no other condition on the term's field covers. A condition is on
// the fields that have its highest derivative.
var Otherwise = Region{part: region.Part{Boundary: true}, otherwise: true}

// Along returns the part of the boundary that lies on a shape's surface. If there is none, or if the term joins fields
// whose equations hold in different places, it is the part of that surface inside the domain.
func Along(shape *geometry.Shape) Region {
	return Region{part: region.Part{Boundary: true, Shape: shape}}
}

// At returns the region where a variable has one value: a face, or a plane inside the domain.
func At(variable expr.Expr, value float64) Region {
	return Region{part: region.Part{Pinned: variable, Value: value}}
}

// Less returns the region where a < b, for two formulas of the variables.
func Less(a, b expr.Expr) Region { return Region{part: region.Part{Test: b.Sub(a)}} }

// AtMost returns the region where a <= b.
func AtMost(a, b expr.Expr) Region { return Region{part: region.Part{Test: b.Sub(a), OrZero: true}} }

// Holds returns the region where a condition on the variables, such as [Problem.In], is 1 and not 0.
func Holds(condition expr.Expr) Region { return Less(expr.Const(0.5), condition) }
