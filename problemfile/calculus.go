package problemfile

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
)

// formulas returns the scope that the file's formulas are built in.
func (r *reader) formulas() expr.Scope {
	forms := map[string]func(*expr.Syntax) (expr.Expr, error){
		"laplacian": r.laplacian, "div": r.div, "dot": r.dot, "inside": r.inside, "integral": r.integral, "mean": r.integral,
		"grad": refused(notScalar), "vector": refused(notScalar), "curl": refused(noCurl),
	}
	for _, name := range []string{"conj", "real", "imag"} {
		forms[name] = refused(func(string) error { return errComplex })
	}
	return expr.Scope{Value: r.value, Forms: forms}
}

// refused returns the form of a name that has no value, for a reason that may quote the call.
func refused(reason func(call string) error) func(*expr.Syntax) (expr.Expr, error) {
	return func(call *expr.Syntax) (expr.Expr, error) { return expr.Expr{}, reason(call.Text) }
}

func notScalar(call string) error { return fmt.Errorf("%.60q is a vector: put it in div or dot", call) }

func noCurl(string) error { return errors.New("there is no curl: write its parts, such as v_x - u_y") }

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
