package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/gopinn/gopinn/internal/suggest"
)

// Limits on what a formula comes to.
const (
	MaxOrder = 6      // of a derivative
	MaxParts = 20_000 // distinct ones, with the derivatives worked out
)

// Parse returns the expression for a formula. The function gives the value of each name in it.
func Parse(text string, value func(name string) (Expr, error)) (Expr, error) {
	s, err := ParseSyntax(text)
	if err != nil {
		return Expr{}, err
	}
	return s.Expr(value)
}

// Expr returns the expression for a formula, with its derivatives worked out as far as the fields.
func (s *Syntax) Expr(value func(name string) (Expr, error)) (Expr, error) {
	return Scope{Value: value}.Build(s)
}

// Scope gives a formula's names their meanings.
type Scope struct {
	Value func(name string) (Expr, error)
	// Forms are further functions, which take their operands as they were written.
	Forms map[string]func(call *Syntax) (Expr, error)
}

// Build is [Syntax.Expr] in a scope.
func (scope Scope) Build(s *Syntax) (Expr, error) {
	e, err := scope.build(s)
	if err != nil {
		return Expr{}, err
	}
	return e, checkSize(e)
}

func (scope Scope) build(s *Syntax) (e Expr, err error) {
	if s.IsName() {
		return scope.Value(s.Token)
	}
	if form := scope.Forms[s.Token]; form != nil {
		return form(s)
	}
	if s.Args == nil {
		x, err := strconv.ParseFloat(s.Token, 64)
		if err != nil {
			return e, fmt.Errorf("%.30s is too large a number", s.Token)
		}
		return Const(x), nil
	}
	args := make([]Expr, len(s.Args))
	for i, arg := range s.Args {
		if args[i], err = scope.build(arg); err != nil {
			return e, err
		}
	}
	if s.Call {
		return scope.call(s, args)
	}
	switch {
	case len(args) == 1:
		return map[string]Expr{"+": args[0], "-": args[0].Neg(), "not": args[0].IfPositive(zero, one)}[s.Token], nil
	case s.Token == "where":
		return e, errors.New("only an equation or an integral has a where, once and at its end: in a formula, write if(condition, a, b)")
	}
	return binaries[s.Token](args[0], args[1]), nil
}

func (scope Scope) call(s *Syntax, args []Expr) (e Expr, err error) {
	name := s.Token
	takes := func(what string) error {
		return fmt.Errorf("%s takes %s, but %.60q gives it %d", name, what, s.Text, len(args))
	}
	switch {
	case unary[name] != nil:
		if len(args) != 1 {
			return e, takes("one value")
		}
		return unary[name](args[0]), nil
	case binaries[name] != nil:
		if len(args) < 2 || len(args) > 2 && name != "min" && name != "max" {
			return e, takes("two values")
		}
		e = args[0]
		for _, arg := range args[1:] {
			e = binaries[name](e, arg)
		}
		return e, nil
	case name == "if":
		if len(args) != 3 {
			return e, takes("a condition and two values")
		}
		return args[0].IfPositive(args[1], args[2]), nil
	case name == "D" && len(args) > 1:
		return Differentiate(args[0], args[1:]...)
	}
	if _, err := scope.Value(name); err == nil {
		return e, fmt.Errorf("%s is no function: write %[1]s*(...) for a product, or %[1]s alone, with \"where x = 0\" for its value at a place", name)
	}
	if name == "D" {
		return e, takes("a formula and a variable")
	}
	known := slices.DeleteFunc(slices.Concat(slices.Collect(maps.Keys(unary)), slices.Collect(maps.Keys(binaries)), slices.Collect(maps.Keys(scope.Forms))), func(f string) bool { return !IsName(f) })
	return e, fmt.Errorf("%.40s: %s", name, suggest.Instead(name, append(known, "if", "D"), "there is no such function"))
}

// Differentiate is [Expand] of [Expr.D], within the limits on a formula. The derivative of a formula with a
// switch is only recorded, since working it out would hide that it may be that of a jump.
func Differentiate(e Expr, by ...Expr) (Expr, error) {
	tooHigh := fmt.Errorf("a derivative's order is at most %d: write the equation as a system of lower order", MaxOrder)
	if len(by) > MaxOrder {
		return e, tooHigh
	}
	given := e
	for _, v := range by {
		if v.Op() != OpVar {
			return e, errors.New("a derivative is by variables, as in D(u, x, x)")
		}
		if err := checkSize(e); err != nil {
			return e, err
		}
		e = Expand(e.D(v))
	}
	if e.Contains(func(part Expr) bool { _, by := part.Derivative(); return len(by) > MaxOrder }) {
		return e, tooHigh
	}
	if recorded := given.D(by...); given.Contains(Expr.IsSwitch) && Order(recorded) <= MaxOrder {
		return recorded, nil
	}
	return e, nil
}

func checkSize(e Expr) error {
	if len(Sort(e)) > MaxParts {
		return fmt.Errorf("with its names and derivatives written out, a formula has at most %d parts: simplify it", MaxParts)
	}
	return nil
}
