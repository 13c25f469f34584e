package problemfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
)

// isVector reports whether a formula is one by its form. It follows definitions to some depth.
func (r *reader) isVector(s *expr.Syntax, depth int) bool {
	switch m := r.names[s.Token]; {
	case s.Call:
		return s.Token == "grad" || s.Token == "vector" || s.Token == "if" && len(s.Args) == 3 && r.isVector(s.Args[1], depth)
	case !s.IsName():
		return slices.ContainsFunc(s.Args, func(arg *expr.Syntax) bool { return r.isVector(arg, depth) })
	case m == nil:
		return s.Token == "n" && depth == deepestVector
	case m.kind != definition || m.value != expr.Expr{} || depth == 0:
		return false
	default:
		if m.vector == nil {
			text, _ := m.at.value.(string)
			defined, err := expr.ParseSyntax(text)
			m.vector = new(false) // so that a circle ends
			*m.vector = err == nil && r.isVector(defined, depth-1)
		}
		return *m.vector
	}
}

// deepestVector is how many definitions a vector may rest on, one upon another.
const deepestVector = 50

// vector returns a part of one for each variable of space.
func (r *reader) vector(s *expr.Syntax) (parts []expr.Expr, err error) {
	switch {
	case !r.isVector(s, deepestVector):
		if _, err := r.formulas().Build(s); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%.60q is no vector: write grad(u), n, or vector(u, v), with any factors", s.Text)
	case s.IsName():
		return r.namedVector(s.Token)
	case s.Token == "grad":
		space, err := r.spaceFor(s, 1)
		for i := 0; i < len(space) && err == nil; i++ {
			var e expr.Expr
			if e, err = r.formulas().Build(s.Args[0]); err == nil {
				space[i], err = expr.Differentiate(e, space[i])
			}
		}
		return space, err
	case s.Token == "vector":
		space, _ := r.spaceFor(s, 0)
		space, err = r.spaceFor(s, len(space))
		for i := 0; i < len(space) && err == nil; i++ {
			space[i], err = r.formulas().Build(s.Args[i])
		}
		return space, err
	}
	return r.combinedVector(s)
}

func (r *reader) namedVector(name string) (parts []expr.Expr, err error) {
	m := r.names[name]
	if m == nil {
		return r.outward()
	}
	if m.used = true; m.parts == nil {
		err = r.workOut(name, func() bool {
			parts, err := r.vector(r.syntax(m.at))
			m.parts = parts
			return r.ok(m.at, err)
		})
	}
	return slices.Clone(m.parts), cmp.Or(err, map[bool]error{true: errListed}[m.broken])
}

// combinedVector applies an operator to each part in turn.
func (r *reader) combinedVector(s *expr.Syntax) (parts []expr.Expr, err error) {
	pattern, vectors, each := s.Token, map[string][]expr.Expr{}, *s
	each.Args = slices.Clone(s.Args)
	for i, arg := range s.Args {
		if !r.isVector(arg, deepestVector) {
			pattern += " number"
			continue
		}
		// No name of a user's has a space in it, so this one is read as a form.
		name := fmt.Sprint("part ", i)
		if vectors[name], err = r.vector(arg); err != nil {
			return nil, err
		}
		pattern, parts, each.Args[i] = pattern+" vector", slices.Clone(vectors[name]), &expr.Syntax{Token: name}
	}
	if !slices.Contains([]string{"- vector", "+ vector", "- vector vector", "+ vector vector", "* number vector", "* vector number", "/ vector number", "if number vector vector"}, pattern) {
		return nil, fmt.Errorf("%.60q is no vector: vectors may be added, and multiplied or divided by numbers, and dot multiplies two", s.Text)
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		scope := r.formulas()
		for name, vector := range vectors {
			scope.Forms[name] = func(*expr.Syntax) (expr.Expr, error) { return vector[i], nil } //nolint:unparam // as a form is
		}
		parts[i], err = scope.Build(&each)
	}
	return parts, err
}

// outward returns the normal, if a formula may have it.
func (r *reader) outward() ([]expr.Expr, error) {
	if !slices.ContainsFunc(r.Variables, func(v Variable) bool { return v.Space }) {
		return nil, errors.New("a normal has a meaning only on the boundary of space")
	}
	return r.Problem.Outward(), nil
}
