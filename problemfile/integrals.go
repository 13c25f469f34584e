package problemfile

import (
	"cmp"
	"fmt"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
)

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
