package estimate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
)

// Integrator is a model that works out integrals.
type Integrator interface {
	// RuleError returns about how far off its rule for one is.
	RuleError(integral expr.Expr) float64
	// Lend returns another model with its own rules, so that the two differ by their fields alone.
	Lend(other model.Model) model.Model
}

// lent returns another model with any rules that m has.
func lent(m, other model.Model) model.Model {
	if rules, is := m.(Integrator); is {
		return rules.Lend(other)
	}
	return other
}

// Output is a formula that the user wants, and how well it is known.
type Output struct {
	Name string
	// Value is NaN for one that varies. Error is then its L2 error over its spread, and else in its own units.
	Value, Error float64
	// StdErr is what the noise in a fit's readings leaves, measured as Error is.
	StdErr float64
	// Moved is the part of Error that a finer solve would lessen, over Size.
	Moved float64
	// Size is the value's, unless that is all but lost between larger parts, as the lift of a symmetric body is. It is 0
	// for an output that has no say in the verdict.
	Size float64
}

// cancellation is the least share of its parts that an output's size is taken to be.
const cancellation = 1e-2

// Outputs returns those of a system that are numbers, or all of them and any eigenvalues. An error that is not known is NaN.
func Outputs(system *form.System, m model.Model, e Error, noise Noise, all bool) (outputs []Output, err error) {
	reports := slices.Clone(system.Stated.Reports)
	for i := 0; all && system.Modal != nil && i < len(system.Unknowns); i++ {
		reports = append(reports, form.Report{Name: system.Unknowns[i].Symbol.Name(), Formula: system.Unknowns[i].Symbol})
	}
	if reports == nil {
		return nil, nil
	}
	whole, _ := system.Domain.Region() // the equations have points in it
	points := whole.Draw(2000, rand.New(rand.NewPCG(0, 0)))
	for _, report := range reports {
		formula, _ := system.Stated.Substitute(report.Formula) // lowering has found any fault
		o, n := Output{}, noise
		if noise.Direct && system.Solves(expr.Expand(formula)) {
			n = Noise{}
		}
		switch {
		case len(system.Varies(formula)) == 0:
			o, err = number(system, m, e, n, formula, points)
		case !all:
			continue
		case form.Integrals(formula) != nil:
			o, err = varying(m, e, n, formula, firstOf(points, 12))
		default:
			o, err = varying(m, e, n, formula, points)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", report.Name, err)
		}
		if mode := len(outputs) - len(system.Stated.Reports); mode >= 0 && e.Fields != nil {
			// Two solves share what the search for modes has left.
			o.Error = max(o.Error, e.Fields[mode*len(e.Fields)/len(system.Unknowns)]*math.Abs(o.Value)/30)
		}
		o.Name = report.Name
		outputs = append(outputs, o)
	}
	return outputs, nil
}

func firstOf(points expr.Points, n int) expr.Points {
	first := expr.Points{}
	for v, column := range points {
		first[v] = column[:n]
	}
	return first
}

func number(system *form.System, m model.Model, e Error, noise Noise, formula expr.Expr, points expr.Points) (o Output, err error) {
	// An output is often a slope on a boundary, which gains less from a finer solve than the fields do.
	formula, e.Share = expr.Expand(formula), max(e.Share, math.Sqrt(e.Share))
	integrals, formulas, parts := form.Integrals(formula), []expr.Expr{formula}, []expr.Expr(nil)
	for _, integral := range integrals {
		formulas, parts = append(formulas, expr.Diff(formula, integral)), append(parts, system.Localised(integral))
	}
	values, err := m.Eval(firstOf(points, 1), formulas)
	if err != nil {
		return o, err
	}
	stdErrs, err := noise.at(m, firstOf(points, 1), formula)
	if err != nil {
		return o, err
	}
	o.Value, o.Error, o.StdErr = values[0][0], math.NaN(), append(stdErrs, math.NaN())[0]
	errs, err := e.At(m, firstOf(points, 1), formulas[:1])
	if errs != nil {
		o.Error = errs[0][0] + 1e-15*math.Abs(o.Value)
	}
	if integrals == nil || err != nil {
		return o, err
	}
	typical, err := m.Eval(firstOf(points, 500), parts)
	moved := o.Error
	for i := 0; i < len(integrals) && err == nil; i++ {
		slope, kept := math.Abs(values[1+i][0]), slices.DeleteFunc(typical[i], func(x float64) bool { return !finite.All(x) })
		o.Size += cancellation * slope * floats.Norm(kept, 1) / float64(max(len(kept), 1))
		o.Error += slope * m.(Integrator).RuleError(integrals[i])
	}
	o.Size = max(o.Size, math.Abs(o.Value), 1e-300)
	// Two solves may agree on one number by luck.
	o.Moved, o.Error = moved/o.Size, max(o.Error, e.Worst()*o.Size/3)
	return o, err
}

func varying(m model.Model, e Error, noise Noise, formula expr.Expr, points expr.Points) (Output, error) {
	o := Output{Value: math.NaN(), Error: math.NaN(), StdErr: math.NaN()}
	errs, err := e.At(m, points, []expr.Expr{formula})
	if errs == nil || err != nil {
		return o, err
	}
	values, err := m.Eval(points, []expr.Expr{formula})
	if err != nil {
		return o, err
	}
	mean, spread := stat.PopMeanStdDev(values[0], nil)
	overSpread := func(errs []float64) float64 {
		return floats.Norm(errs, 2) / math.Sqrt(float64(len(errs))) / max(spread, 1e-3*math.Abs(mean))
	}
	stdErrs, err := noise.at(m, firstOf(points, min(points.Len(), 400)), formula)
	o.Error, o.StdErr = overSpread(errs[0]), overSpread(stdErrs) // which is NaN for none
	return o, err
}
