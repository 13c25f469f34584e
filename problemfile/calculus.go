package problemfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
)

// formulas returns the scope that the file's formulas are built in.
func (r *reader) formulas() expr.Scope {
	forms := map[string]func(*expr.Syntax) (expr.Expr, error){
		"laplacian": r.laplacian, "div": r.div, "dot": r.dot, "grad": notScalar, "vector": notScalar, "curl": noCurl,
		"inside": r.inside, "integral": r.integral, "mean": r.integral,
	}
	for _, name := range []string{"conj", "real", "imag"} {
		forms[name] = func(*expr.Syntax) (expr.Expr, error) { return expr.Expr{}, errComplex }
	}
	return expr.Scope{Value: r.value, Forms: forms}
}

func notScalar(call *expr.Syntax) (e expr.Expr, err error) {
	return e, fmt.Errorf("%.60q is a vector: put it in div or dot", call.Text)
}

func noCurl(*expr.Syntax) (e expr.Expr, err error) {
	return e, errors.New("there is no curl: write its parts, such as v_x - u_y")
}

// spaceFor returns the variables of space, for a call that takes some number of operands.
func (r *reader) spaceFor(call *expr.Syntax, operands int) (variables []expr.Expr, err error) {
	for _, v := range r.Variables {
		if v.Space {
			variables = append(variables, v.Symbol)
		}
	}
	switch {
	case variables == nil:
		err = fmt.Errorf("%s needs a variable of space", call.Token)
	case len(call.Args) != operands:
		err = fmt.Errorf("%s takes %d in its brackets, but %.60q gives it %d", call.Token, operands, call.Text, len(call.Args))
	}
	return variables, err
}

func (r *reader) laplacian(call *expr.Syntax) (expr.Expr, error) {
	if _, err := r.spaceFor(call, 1); err != nil {
		return expr.Expr{}, err
	}
	return r.div(&expr.Syntax{Token: "div", Args: []*expr.Syntax{{Token: "grad", Call: true, Args: call.Args}}})
}

func (r *reader) div(call *expr.Syntax) (e expr.Expr, err error) {
	space, err := r.spaceFor(call, 1)
	if err != nil {
		return e, err
	}
	parts, err := r.vector(call.Args[0])
	for i := 0; i < len(parts) && err == nil; i++ {
		parts[i], err = expr.Differentiate(parts[i], space[i])
	}
	if err != nil {
		return e, err
	}
	return expr.Sum(parts...), nil
}

func (r *reader) dot(call *expr.Syntax) (e expr.Expr, err error) {
	if _, err := r.spaceFor(call, 2); err != nil {
		return e, err
	}
	a, errA := r.vector(call.Args[0])
	b, errB := r.vector(call.Args[1])
	if err := cmp.Or(errA, errB); err != nil {
		return e, err
	}
	return pinn.Dot(a, b), nil
}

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

func (r *reader) inside(call *expr.Syntax) (e expr.Expr, err error) {
	space, err := r.spaceFor(call, 1)
	if err != nil {
		return e, err
	}
	if len(space) > 3 {
		return e, errors.New("inside takes a shape of at most three dimensions: write an inequality")
	}
	made, err := r.buildShape(r.building, call.Args[0])
	if err != nil {
		return e, err
	}
	return r.Problem.In(fmt.Sprintf("%.60s", oneLine(call.Args[0].Text)), made), nil
}

// integral reads that or a mean: of a formula, with any where, and then any variable.
func (r *reader) integral(call *expr.Syntax) (e expr.Expr, err error) {
	if len(call.Args) > 2 {
		return e, fmt.Errorf("%s takes a formula and at most a variable: for a part of the range, write %[1]s(f where a < x < b, x)", call.Token)
	}
	integrand, faults := call.Args[0], len(r.faults)
	var regions []pinn.Region
	if integrand.Token == "where" {
		integrand, regions = integrand.Args[0], r.regions(r.building, integrand.Args[1])
	}
	if e, err = r.formulas().Build(integrand); err != nil || len(r.faults) > faults {
		return e, cmp.Or(err, errListed)
	}
	mean := call.Token == "mean"
	if len(call.Args) == 1 {
		if _, err := r.spaceFor(call, 1); err != nil {
			return e, fmt.Errorf("%w: name the variable, as in %s(f, t)", err, call.Token)
		}
		return map[bool]func(expr.Expr, ...pinn.Region) expr.Expr{false: r.Problem.Integral, true: r.Problem.Mean}[mean](e, regions...), nil
	}
	along := expr.Var(call.Args[1].Token)
	if !call.Args[1].IsName() || !r.isVariable(along) || len(r.Variables) == 0 {
		return e, fmt.Errorf("%.40q is no variable to take the %s along", call.Args[1].Text, call.Token)
	}
	if mean {
		return r.Problem.MeanAlong(along, e, regions...), nil
	}
	return r.Problem.IntegralAlong(along, e, regions...), nil
}

// readOutputs takes each as a definition, whose value is wanted.
func (r *reader) readOutputs(table node) {
	entries := r.entries(table)
	if len(entries) > MaxFields {
		r.fault(table, "a problem has at most %d outputs", MaxFields)
		return
	}
	for _, n := range entries {
		e, err := r.value(n.key)
		if !r.ok(n, err) || r.faults != nil {
			continue
		}
		if of, err := r.Problem.Varies(e); err == nil { // inspection lists any fault
			r.Outputs, r.outputLines[n.key] = append(r.Outputs, Output{n.key, e, of}), n.line
			r.Problem.Output(n.key, e)
		}
	}
}
