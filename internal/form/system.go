package form

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/region"
)

// System is a problem made ready to solve.
type System struct {
	Stated    *Problem
	Domain    *region.Domain
	Networks  []Network
	Unknowns  []Unknown
	Sets      []Set
	Materials Materials
	Modal     *Modal // or nil, unless modes are wanted

	counted *System // whose conditions are counted, if a pass has added to those
}

// Network is a [Group] with its inputs worked out.
type Network struct {
	Fields, Inputs []expr.Expr
	Guess          *Guess // if it stands for an unknown function
}

// Unknown is a number that a solver moves.
type Unknown struct {
	Symbol expr.Expr
	Guess
}

// Guess is where an estimate starts.
type Guess struct {
	Start float64
	Free  bool // it is a logarithm or a logit, so a fair change in it is 1
}

// Set is a collocation set: the residuals that share their points.
type Set struct {
	Region    *region.Region // or nil
	Points    expr.Points    // if there is no region
	Count     int            // of points to draw; 0 leaves that open
	Residuals []Residual
}

// Residual is a term with its trial forms and bounds put in.
type Residual struct {
	*Term
	Lowered expr.Expr
	Role    Role
}

// Role is the part that a residual plays.
type Role int

// The roles.
const (
	Condition Role = iota // on a face, a plane or some points
	Equation              // throughout a part of the domain
	Reading               // a comparison with measurements, which may be noisy
	Joint                 // it ties two parts of a model together, and is no term of the user's
)

// Interior reports whether the set fills a part of the domain.
func (s Set) Interior() bool { return s.Region != nil && s.Region.Interior() }

// Fixed reports whether the set has the same points whenever they are drawn.
func (s Set) Fixed() bool { return s.Region == nil || s.Region.Dimensions() == 0 }

// Residuals returns those of some sets in turn.
func Residuals(sets []Set) (all []Residual) {
	for _, set := range sets {
		all = append(all, set.Residuals...)
	}
	return all
}

// Estimated reports whether a field is an unknown function.
func (s *System) Estimated(field expr.Expr) bool {
	_, ok := s.Stated.Starts[field]
	return ok
}

// Fields returns those of every network in turn.
func (s *System) Fields() (fields []expr.Expr) {
	for _, n := range s.Networks {
		fields = append(fields, n.Fields...)
	}
	return fields
}

// Solved returns the fields that are not unknown functions.
func (s *System) Solved() []expr.Expr { return slices.DeleteFunc(s.Fields(), s.Estimated) }

// Estimates reports whether there is an unknown number or function.
func (s *System) Estimates() bool { return len(s.Stated.Starts) > 0 }

// Weighted returns the system without its terms of weight 0, which must have no say in the solution.
func (s *System) Weighted() *System {
	kept := *s
	kept.Sets = nil
	if s.Modal != nil {
		kept.Modal = new(*s.Modal)
		kept.Modal.Base = s.Modal.Base.Weighted()
	}
	for _, set := range s.Sets {
		set.Residuals = slices.DeleteFunc(slices.Clone(set.Residuals), func(r Residual) bool { return r.Weight == 0 })
		if len(set.Residuals) > 0 {
			kept.Sets = append(kept.Sets, set)
		}
	}
	return &kept
}

// Outline returns the system with no sets, which is all that a saved model needs. Of the terms it takes only
// the materials, and the fields that stand for integrals.
func (p *Problem) Outline() (s *System, faults Faults) {
	if len(p.Variables) == 0 || len(p.Groups) == 0 {
		return nil, Faults{{Err: errIncomplete}}
	}
	domain, err := region.NewDomain(p.Variables, p.Shape)
	if faults.note(nil, err) {
		return nil, faults
	}
	s = &System{Stated: p, Domain: domain}
	for _, g := range p.Groups {
		network := Network{Fields: g.Fields, Inputs: p.inputs(g)}
		if _, unknown := p.Starts[g.Fields[0]]; unknown {
			network.Guess = &new(p.Moved(g.Fields[0])).Guess
		}
		for _, input := range g.Inputs {
			if network.Guess != nil && p.solves(input) {
				continue
			}
			if input.Contains(func(e expr.Expr) bool { return e.IsSymbol() && domain.Index(e) < 0 }) {
				faults.add(nil, "the input %v of %v must be a formula of the variables alone", input, g.Fields)
			}
		}
		s.Networks = append(s.Networks, network)
	}
	for _, u := range p.Unknowns {
		s.Unknowns = append(s.Unknowns, p.Moved(u))
	}
	if fields := s.unrolling().fields; fields != nil {
		s.Networks = append(s.Networks, Network{Fields: fields, Inputs: p.inputs(Group{})})
	}
	if s.Materials = s.findMaterials(); p.Modes != nil {
		faults = append(faults, s.outlineModes()...)
	}
	return s, faults
}

// solves reports whether a symbol is a field, and no unknown function.
func (p *Problem) solves(symbol expr.Expr) bool {
	_, unknown := p.Starts[symbol]
	return !unknown && slices.ContainsFunc(p.Groups, func(g Group) bool { return slices.Contains(g.Fields, symbol) })
}

// inputs returns what a group's network takes: each periodic variable as a sine and a cosine, and a wide
// parameter as its logarithm.
func (p *Problem) inputs(g Group) (inputs []expr.Expr) {
	given := g.Inputs
	if len(given) == 0 {
		given = region.Symbols(p.Variables)
	}
	for _, input := range given {
		switch i := slices.Index(region.Symbols(p.Variables), input); {
		case i >= 0 && p.Variables[i].Kind == region.Periodic:
			angle := input.Scale(2 * math.Pi / p.Variables[i].Length())
			inputs = append(inputs, angle.Sin(), angle.Cos())
		case i >= 0 && p.Variables[i].Logarithmic():
			inputs = append(inputs, input.Log())
		default:
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// CheckFormula returns the reason that a lowered formula cannot be evaluated at some points, or nil.
func (s *System) CheckFormula(formula expr.Expr, points expr.Points) error {
	for _, e := range expr.SortUntil(isIntegral, formula) {
		if err := s.checkSymbol(e, points); err != nil {
			return err
		}
	}
	if order := expr.Order(formula); order > expr.MaxOrder {
		return fmt.Errorf("a derivative of order %d; the highest is %d", order, expr.MaxOrder)
	}
	return nil
}

func (s *System) checkSymbol(e expr.Expr, points expr.Points) error {
	switch e.Op() {
	case expr.OpVar:
		unknown := slices.ContainsFunc(s.Unknowns, func(u Unknown) bool { return u.Symbol == e })
		if given := points[e] != nil; given && unknown {
			return fmt.Errorf("the points give values of %v, which is an unknown", e)
		} else if !given && !unknown {
			return fmt.Errorf("the points have no values of %v", e)
		}
	case expr.OpD:
		if by := e.Args()[1]; points[by] == nil {
			return fmt.Errorf("a derivative by %v, which is not a variable of the points", by)
		}
	case expr.OpIntegral:
		for _, v := range s.Varies(e) {
			if points[v] == nil {
				return fmt.Errorf("the points have no values of %v", v)
			}
		}
		return s.checkIntegral(e)
	case expr.OpField:
		i := slices.IndexFunc(s.Networks, func(n Network) bool { return slices.Contains(n.Fields, e) })
		if i < 0 {
			return fmt.Errorf("%v is not a field of this problem%s", e, map[bool]string{true: ", but stands for any mode: add the mode's number"}[s.Modal != nil])
		}
		for _, input := range s.Networks[i].Inputs {
			if err := s.CheckFormula(input, points); err != nil {
				return err
			}
		}
	default:
	}
	return nil
}

// CheckPoints returns what is wrong with some points that a user gives, or nil.
func CheckPoints(points expr.Points) error {
	n := points.Len()
	if n == 0 {
		return errNoPoints
	}
	for v, column := range points {
		switch {
		case v.Op() != expr.OpVar:
			return fmt.Errorf("the points give values of %v, which is not a variable", v)
		case len(column) != n:
			return fmt.Errorf("the points' columns differ in length: %d and %d", min(n, len(column)), max(n, len(column)))
		case !finite.All(column...):
			return fmt.Errorf("the points have a value of %v that is not finite", v)
		}
	}
	return nil
}

// Place returns one of some points in words, such as "x = 0.5, t = 0".
func (s *System) Place(points expr.Points, i int) string { return s.place(points, i, 0) }

// Near is [System.Place] to about a hundredth of each range.
func (s *System) Near(points expr.Points, i int) string { return s.place(points, i, 1e-2) }

func (s *System) place(points expr.Points, i int, share float64) string {
	var words []string
	for _, v := range s.Domain.Variables {
		if column := points[v.Symbol]; column != nil {
			x := column[i]
			if grain := math.Pow(10, math.Round(math.Log10(share*v.Length()))); share > 0 && !v.Logarithmic() {
				x = math.Round(x/grain)*grain + 0 // and not -0
			}
			words = append(words, fmt.Sprintf("%v = %.6g", v.Symbol, x))
		}
	}
	return strings.Join(words, ", ")
}
