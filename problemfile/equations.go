package problemfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
)

func (r *reader) readEquations(list node) {
	items := r.items(list)
	switch {
	case len(items) > MaxTerms:
		r.fault(list, "a problem has at most %d equations", MaxTerms)
		return
	case len(items) == 0 && r.faults == nil:
		r.fault(list, `a problem needs equations, as in equations = ["u_x = u", "u = 1 where x = 0"], above the first [table]`)
	}
	for _, n := range items {
		r.readEquation(n)
	}
}

func (r *reader) readEquation(n node) {
	source, name := n, ""
	if _, table := n.value.(map[string]any); table {
		r.entries(n, "equation", "name", "weight", "points")
		if source = r.get(n, "equation"); source.value == nil {
			r.fault(n, `a term needs its equation, as in { equation = "u = 0 where boundary", weight = 10 }`)
			return
		}
		if named := r.get(n, "name"); named.value != nil {
			name, _ = r.text(named)
		}
	}
	s := r.syntax(source)
	if s == nil {
		return
	}
	text, _ := r.text(source)
	var regions []pinn.Region
	where := "everywhere"
	if s.Token == "where" {
		s, regions, where = s.Args[0], r.regions(source, s.Args[1]), oneLine(s.Args[1].Text)
	}
	if s.Token != "=" {
		r.fault(source, "%.60q is not one equation: write left = right, and then any where", s.Text)
		return
	}
	left, okLeft := r.build(source, s.Args[0])
	right, okRight := r.build(source, s.Args[1])
	weight, _ := r.number(r.get(n, "weight"), 1)
	count, okCount := r.number(r.get(n, "points"), 0)
	if at := r.get(n, "points"); okCount && at.value != nil && (count < 1 || count > pinn.MaxTermPoints || count != math.Trunc(count)) {
		r.fault(at, "points is a whole number from 1 to %d, not %v", pinn.MaxTermPoints, count)
	}
	if okLeft && okRight {
		term := r.Problem.Equate(oneLine(cmp.Or(name, text)), left, right).Where(regions...).Weight(weight).Count(int(count))
		r.Terms[term] = Place{source.line, where}
	}
}

// oneLine returns text with single spaces in place of all white space and control characters.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c <= ' ' || c >= 0x7f && c <= 0xa0 }), " ")
}

// regions reads what follows a where.
func (r *reader) regions(at node, s *expr.Syntax) []pinn.Region {
	switch {
	case s.Token == "and":
		return append(r.regions(at, s.Args[0]), r.regions(at, s.Args[1])...)
	case s.Token == "or":
		r.fault(at, "a where joins its parts with and: for %.60q, write the equation once for each side", s.Text)
	case s.IsName() && s.Token == "boundary":
		return []pinn.Region{pinn.Boundary}
	case s.IsName() && s.Token == "otherwise" && r.names[s.Token] == nil:
		return []pinn.Region{pinn.Otherwise}
	case s.Token == "inside" && s.Call || s.Token == "not":
		if condition, ok := r.build(at, s); ok {
			return []pinn.Region{pinn.Holds(condition)}
		}
	case s.IsName():
		if made, err := r.shape(s.Token); r.ok(at, err) {
			return []pinn.Region{pinn.Along(made)}
		}
	case slices.Contains([]string{"=", "<", "<=", ">", ">="}, s.Token):
		return r.comparison(at, s)
	default:
		r.fault(at, "%.60q is no region: write boundary, otherwise, a shape's name, inside(shape), x = value, or an inequality", s.Text)
	}
	return nil
}

func (r *reader) comparison(at node, s *expr.Syntax) []pinn.Region {
	a, okA := r.build(at, s.Args[0])
	b, okB := r.build(at, s.Args[1])
	if !okA || !okB {
		return nil
	}
	if a, b = expr.Expand(a), expr.Expand(b); s.Token[0] == '>' || s.Token == "=" && !r.isVariable(a) {
		a, b = b, a
	}
	switch {
	case s.Token != "=" && slices.ContainsFunc(expr.Symbols(a, b), func(e expr.Expr) bool { return !r.isVariable(e) }):
		r.ok(at, fmt.Errorf("in %.60q, an inequality may use only the variables, not %v: %w", s.Text, slices.DeleteFunc(expr.Symbols(a, b), r.isVariable)[0], errMoving))
		return nil
	case len(s.Token) == 2:
		return []pinn.Region{pinn.AtMost(a, b)}
	case s.Token != "=":
		return []pinn.Region{pinn.Less(a, b)}
	case !r.isVariable(a):
		r.fault(at, "%.60q is no region: write a variable = a number, or for a curve declare a shape", s.Text)
		return nil
	}
	if slices.ContainsFunc(expr.Symbols(b), func(e expr.Expr) bool { return !r.isVariable(e) || e.Name() == "t" }) {
		r.ok(at, fmt.Errorf("in %.60q, %w", s.Text, errMoving))
		return nil
	}
	value, _ := r.constant(at, fmt.Sprintf("the value of %v in a where", a), b, true)
	return []pinn.Region{pinn.At(a, value)}
}
