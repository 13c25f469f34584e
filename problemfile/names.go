package problemfile

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/region"
	"github.com/gopinn/gopinn/internal/suggest"
)

// kind is what a name stands for, as messages put it.
type kind string

const (
	variable   kind = "a variable"
	field      kind = "a field"
	unknown    kind = "an unknown"
	definition kind = "a definition"
	shape      kind = "a shape"
	tabulated  kind = "a table"
)

type meaning struct {
	kind   kind
	at     node
	value  expr.Expr   // zero for a shape, and for a definition that has not been worked out
	vector *bool       // whether a definition is one, once that is known
	parts  []expr.Expr // of that
	used   bool
	broken bool // its fault is listed
}

// name declares one, and reports whether it could.
func (r *reader) name(name string, k kind, at node, value expr.Expr) bool {
	switch other := r.names[name]; {
	case !expr.IsName(name) || name == "boundary" || name == "box":
		r.fault(at, "%.40q cannot be a name: use a letter and then letters, digits or _, and not where, and, or, not, box or boundary", name)
	case other != nil:
		r.fault(at, "%s is already %s, on line %d: rename one of them", name, other.kind, other.at.line)
	default:
		r.names[name] = &meaning{kind: k, at: at, value: value}
		return true
	}
	return false
}

func (r *reader) namesOf(kinds ...kind) (names []string) {
	for name, m := range r.names {
		if slices.Contains(kinds, m.kind) {
			names = append(names, name)
		}
	}
	return names
}

// value returns what a name in a formula stands for.
func (r *reader) value(name string) (expr.Expr, error) {
	m := r.names[name]
	switch {
	case m == nil && (name == "pi" || name == "π"):
		return expr.Const(math.Pi), nil
	case m == nil:
		return r.derivative(name)
	case m.kind == shape:
		return expr.Expr{}, fmt.Errorf("%s is a shape, which has no value: use it after where, or in domain", name)
	}
	if m.used = true; m.value != (expr.Expr{}) {
		return m.value, nil
	}
	if r.isVector(&expr.Syntax{Token: name}, deepestVector) {
		return expr.Expr{}, fmt.Errorf("%s is a vector: put it in div or dot", name)
	}
	err := r.workOut(name, func() (ok bool) {
		if m.kind == tabulated {
			m.value, ok = r.table(m.at)
		} else {
			m.value, ok = r.formula(m.at)
		}
		return ok
	})
	return m.value, err
}

// workOut runs what gives a definition or a shape its meaning, unless that is under way already.
func (r *reader) workOut(name string, work func() bool) error {
	const deepest = 1000
	m := r.names[name]
	if i := slices.Index(r.open, name); i >= 0 && !m.broken {
		r.fault(m.at, "%s is defined in a circle, %s: give one of them a value of its own", name, strings.Join(append(slices.Clone(r.open[i:]), name), " -> "))
		m.broken = true
	} else if len(r.open) == deepest {
		r.fault(m.at, "definitions rest on each other at most %d deep", deepest)
		m.broken = true
	}
	if !m.broken {
		r.open = append(r.open, name)
		m.broken = !work() || m.broken
		r.open = r.open[:len(r.open)-1]
	}
	if m.broken {
		return errListed
	}
	return nil
}

// derivative reads a name such as u_xt, T_n or sigma_xx_y.
func (r *reader) derivative(name string) (e expr.Expr, err error) {
	for at := strings.LastIndex(name, "_"); at > 0 && len(name) < 200; at = strings.LastIndex(name[:at], "_") {
		base, letters := name[:at], name[at+1:]
		if r.names[base] == nil {
			continue
		}
		if e, err = r.value(base); err != nil {
			return e, err
		}
		ways := r.spell(strings.ReplaceAll(letters, "_", ""), 2*expr.MaxOrder)
		switch varies := e.Contains(func(part expr.Expr) bool { return part.Op() == expr.OpField || r.isVariable(part) }); {
		case !varies || r.names[base].kind == variable || letters == "":
			continue
		case len(ways) == 0 && len(letters) > 2*expr.MaxOrder:
			return expr.Differentiate(e, make([]expr.Expr, len(letters))...)
		case len(ways) == 0:
			return e, fmt.Errorf("%s: %s", name, suggest.Instead(name, r.namesOf(field, unknown, definition),
				fmt.Sprintf("%q is not made of the variables, %s, or n for the normal", letters, strings.Join(slices.Sorted(slices.Values(r.namesOf(variable))), ", "))))
		case len(ways) > 1:
			return e, fmt.Errorf("%s can be read in two ways: write it as D(%s, ...)", name, base)
		}
		return r.differentiate(e, ways[0])
	}
	if i := slices.IndexFunc(r.Variables, func(v Variable) bool { return v.Space && name == "n_"+v.Symbol.Name() }); i >= 0 {
		return region.Variable{Symbol: r.Variables[i].Symbol}.Normal(), nil
	}
	if beyond := beyondUs(name); beyond != nil {
		return expr.Expr{}, beyond
	}
	advice := "it is not declared: add it under [define]"
	if name == "e" {
		advice = "write exp(x) for e^x, or add e under [define]"
	}
	return expr.Expr{}, fmt.Errorf("%.40s: %s", name, suggest.Instead(name, append(r.namesOf(variable, field, unknown, definition, tabulated), "pi"), advice))
}

func (r *reader) isVariable(e expr.Expr) bool {
	m := r.names[e.Name()]
	return e.Op() == expr.OpVar && m != nil && m.kind == variable
}

// spell returns up to two ways to make some letters from at most n variables' names, or n.
func (r *reader) spell(letters string, n int) (ways [][]string) {
	if letters == "" {
		return [][]string{nil}
	}
	for end := 1; end <= len(letters) && n > 0 && len(ways) < 2; end++ {
		if first := letters[:end]; first == "n" || r.isVariable(expr.Var(first)) {
			for _, rest := range r.spell(letters[end:], n-1) {
				ways = append(ways, append([]string{first}, rest...))
			}
		}
	}
	return ways
}

func (r *reader) differentiate(e expr.Expr, by []string) (_ expr.Expr, err error) {
	if len(by) > expr.MaxOrder {
		return expr.Differentiate(e, make([]expr.Expr, len(by))...)
	}
	for _, name := range by {
		switch {
		case r.isVariable(expr.Var(name)):
			e, err = expr.Differentiate(e, expr.Var(name))
		case !slices.ContainsFunc(r.Variables, func(v Variable) bool { return v.Space }):
			err = errors.New("a normal derivative has a meaning only on the boundary of space")
		default:
			e = expr.Expand(r.Problem.Normal(e))
		}
		if err != nil {
			break
		}
	}
	return e, err
}

// syntax returns the formula that a node holds, as it was written, or nil after a fault.
func (r *reader) syntax(n node) *expr.Syntax {
	text, ok := r.text(n)
	// A saved model means what it meant when it was trained.
	if !ok || r.whole && !r.ok(n, latexIn(r.written[n.path])) {
		return nil
	}
	s, err := expr.ParseSyntax(text)
	if err != nil && imaginary.MatchString(text) {
		err = fmt.Errorf("%w; and %w", err, errComplex)
	}
	if !r.ok(n, err) {
		return nil
	}
	return s
}

// formula returns the expression that a node holds.
func (r *reader) formula(n node) (e expr.Expr, ok bool) {
	s := r.syntax(n)
	if s == nil {
		return e, false
	}
	if s.Token == "=" {
		r.fault(n, "%s takes a formula, and no equation: leave out %q", n.key, s.Args[0].Text+" =")
		return e, false
	}
	return r.build(n, s)
}

func (r *reader) build(at node, s *expr.Syntax) (expr.Expr, bool) {
	outer := r.building
	r.building = at
	e, err := r.formulas().Build(s)
	r.building = outer
	if err == nil && e.Contains(func(part expr.Expr) bool { x, is := part.Number(); return is && x-x != 0 }) {
		err = fmt.Errorf("%.60q is not finite: look for a division by zero, or the root or logarithm of a negative number", s.Text)
	}
	if !r.ok(at, err) {
		return expr.Expr{}, false
	}
	return e, true
}

// constant returns the number that an expression is.
func (r *reader) constant(at node, what string, e expr.Expr, ok bool) (float64, bool) {
	if !ok {
		return 0, false
	}
	x, ok := e.Number()
	if parts := expr.Sort(e); !ok {
		r.fault(at, "%s must be a number, but it depends on %v", what, parts[slices.IndexFunc(parts, expr.Expr.IsSymbol)])
	}
	return x, ok
}

// number returns a node's, or otherwise if it has no value.
func (r *reader) number(n node, otherwise float64) (float64, bool) {
	if x, is := n.value.(float64); n.value == nil || is && x == otherwise {
		return otherwise, true
	}
	e, ok := r.formula(n)
	return r.constant(n, n.key, e, ok)
}

// checkNames finds the faults of definitions that nothing uses, and points those out.
func (r *reader) checkNames() {
	names := slices.SortedFunc(maps.Keys(r.names), func(a, b string) int { return r.names[a].at.at - r.names[b].at.at })
	unused := slices.DeleteFunc(names, func(name string) bool {
		m := r.names[name]
		return m.used || m.kind != definition && m.kind != shape && m.kind != tabulated
	})
	for _, name := range unused {
		m := r.names[name]
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: %s is never used", r.Path, m.at.line, name))
		switch {
		case m.kind == shape:
			_, _ = r.shape(name) // a fault is listed
		case r.isVector(&expr.Syntax{Token: name}, deepestVector):
			_, _ = r.namedVector(name)
		default:
			_, _ = r.value(name)
		}
	}
}
