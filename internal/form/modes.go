package form

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/gopinn/gopinn/expr"
)

// Modes asks for the lowest solutions of a linear eigenproblem.
type Modes struct {
	Symbol expr.Expr // of the eigenvalue
	Count  int
}

// MaxModes is the most that may be asked for.
const MaxModes = 100

// Modal is the eigenproblem behind a system, whose own fields and unknowns are those of each mode in turn.
type Modal struct {
	Modes
	// Base has each field once, and its terms are straight lines in Level.
	Base  *System
	Level expr.Expr
	// Squared says that Level is the square of the eigenvalue, as it is of a frequency.
	Squared bool
}

// Mode returns the symbol for a field or the eigenvalue in one mode. The lowest is 1.
func Mode(symbol expr.Expr, i int) expr.Expr {
	if symbol.Op() == expr.OpVar {
		return expr.Var(fmt.Sprint(symbol.Name(), i))
	}
	return expr.Field(fmt.Sprint(symbol.Name(), i))
}

// InMode returns the function that puts one mode's fields and eigenvalue into a formula.
func (p *Problem) InMode(i int) func(expr.Expr) expr.Expr {
	table := map[expr.Expr]expr.Expr{p.Modes.Symbol: Mode(p.Modes.Symbol, i)}
	for _, g := range p.Groups {
		for _, field := range g.Fields {
			table[field] = Mode(field, i)
		}
	}
	return expr.Substitute(table)
}

// outlineModes gives a system the fields and the unknowns of each mode.
func (s *System) outlineModes() (faults Faults) {
	p, base := s.Stated, *s
	if len(p.Starts) > 0 || len(p.Trials) > 0 || s.Domain.HasTime() {
		faults.add(nil, "modes are for a problem with no time, no trial form and no other unknown")
	}
	s.counted = &base
	s.Modal, s.Networks = &Modal{Modes: *p.Modes, Base: &base, Level: expr.Var("the level")}, nil
	for i := 1; i <= p.Modes.Count; i++ {
		for _, n := range base.Networks {
			n.Fields = slices.Clone(n.Fields)
			for j, field := range n.Fields {
				n.Fields[j] = Mode(field, i)
			}
			s.Networks = append(s.Networks, n)
		}
		s.Unknowns = append(s.Unknowns, Unknown{Mode(p.Modes.Symbol, i), Guess{Start: 1}})
	}
	return faults
}

// repeatForModes checks that the terms are those of a linear eigenproblem, and states them for each mode.
func (l *lowering) repeatForModes() {
	m := l.Modal
	if m == nil {
		return
	}
	powers := map[int]*Term{}
	for _, set := range l.Sets {
		for _, r := range set.Residuals {
			if set.Region == nil {
				l.faults.add(r.Term, "modes are for a problem with no readings")
			} else if power, err := m.powerIn(r.Lowered, set.Region.Draw(16, rand.New(rand.NewPCG(0, 0)))); !l.faults.note(r.Term, err) {
				powers[power] = r.Term
			}
		}
	}
	switch m.Squared = powers[2] != nil; {
	case m.Squared && powers[1] != nil:
		l.faults.add(powers[2], errPower, m.Symbol)
	case !m.Squared && powers[1] == nil && l.faults == nil:
		l.faults.add(nil, "no term has %v in it, so there are no modes", m.Symbol)
	}
	for i, set := range l.Sets {
		base := set
		base.Residuals, l.Sets[i].Residuals = nil, nil
		for _, r := range set.Residuals {
			for mode := 1; mode <= m.Count; mode++ {
				l.Sets[i].Residuals = append(l.Sets[i].Residuals, Residual{r.Term, l.Stated.InMode(mode)(r.Lowered), r.Role})
			}
			base.Residuals = append(base.Residuals, Residual{r.Term, m.inLevel(r.Lowered), r.Role})
		}
		m.Base.Sets = append(m.Base.Sets, base)
	}
}

// inLevel returns a residual in terms of the level, which may be negative even if it is a square.
func (m *Modal) inLevel(residual expr.Expr) expr.Expr {
	at := func(e, value expr.Expr) expr.Expr {
		return expr.Substitute(map[expr.Expr]expr.Expr{m.Symbol: value})(e)
	}
	if !m.Squared {
		return at(residual, m.Level)
	}
	slope := expr.Diff(expr.Diff(expr.Expand(residual), m.Symbol), m.Symbol).Scale(0.5)
	return at(residual, expr.Const(0)).Add(m.Level.Mul(at(slope, expr.Const(1))))
}

const errPower = "for modes, the terms must be straight lines in %v, or all in its square: give a formula of it such as 1/%[1]v a name of its own"

// powerIn returns the one that a residual has of the eigenvalue: 0, 1 or 2. It tries numbers at some points.
func (m *Modal) powerIn(residual expr.Expr, points expr.Points) (int, error) {
	if Integrals(residual) != nil {
		return 0, errors.New("modes are for equations with no integrals: each mode is scaled so that the integral of its square is 1")
	}
	residual = expr.Expand(residual)
	random, state, bend := rand.New(rand.NewPCG(0, 0)), maps.Clone(points), expr.Diff(residual, m.Symbol)
	for _, symbol := range append(Derivatives(residual), m.Symbol) {
		for range points.Len() {
			state[symbol] = append(state[symbol], 2*random.Float64()-0.7)
		}
	}
	same := func(a, b expr.Expr) bool {
		values, err := expr.Evaluate(state, a, b)
		return err != nil || floats.EqualFunc(values[0], values[1], func(x, y float64) bool { return scalar.EqualWithinAbsOrRel(x, y, 1e-300, 1e-9) })
	}
	times := func(e expr.Expr, k float64, symbols ...expr.Expr) expr.Expr {
		table := map[expr.Expr]expr.Expr{}
		for _, symbol := range symbols {
			table[symbol] = symbol.Scale(k)
		}
		return expr.Substitute(table)(e)
	}
	switch {
	case !same(times(residual, -2, Derivatives(residual)...), residual.Scale(-2)):
		return 0, errors.New("for modes, each term must be linear in the fields, with no source: set its right side to 0. The modes are scaled for you")
	case bend.IsZero():
		return 0, nil
	case same(times(bend, 2, m.Symbol), bend):
		return 1, nil
	case same(times(bend, 2, m.Symbol), bend.Scale(2)):
		return 2, nil
	}
	return 0, fmt.Errorf(errPower, m.Symbol)
}

// baseOf returns the field that one of a system's is a mode of, or else itself.
func (s *System) baseOf(field expr.Expr) expr.Expr {
	if i := slices.Index(s.Fields(), field); s.Modal != nil && i >= 0 {
		base := s.Modal.Base.Fields()
		return base[i%len(base)]
	}
	return field
}
