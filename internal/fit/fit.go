// Package fit finds the unknowns at which a system's solution best meets its readings.
//
// The equations are constraints. Each trial of the unknowns is a whole solve, so the fields never leave the equations
// to follow the noise, and the estimates are those of least squares on the true model. An unknown function is a
// series, with a prior whose smoothness is chosen by the evidence.
package fit

import (
	"cmp"
	"context"
	"errors"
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

// Simulator solves a system at one resolution, for any values of its unknowns.
type Simulator struct {
	// Solve may leave out some share of the time, if March is not zero.
	Solve func(values []float64, short float64) (model.Model, error)
	// Nudge is for values that are all but those of the last Solve. It is smooth to rounding. If it is nil, slopes
	// take whole solves, which must be safe to run side by side.
	Nudge   func(values []float64) model.Model
	March   form.March
	Error   float64 // of the fields, over their spread
	Threads int
}

// Problem is a system's readings and unknowns, with what has been learned of their scales.
type Problem struct {
	system    *form.System
	expansion form.Expansion
	terms     []*term
	priors    []*prior
	free      []bool    // whether each unknown is a logarithm or a logit
	nudges    []float64 // the last difference that each slope was taken over
	kept      jacobian
}

// term is a residual that the unknowns are fitted by: some readings, or a condition on the unknowns alone.
type term struct {
	form.Residual
	points expr.Points
	size   float64 // of what it compares; 0 until that is known
}

// New is for a system with readings, and its expansion.
func New(system *form.System, expansion form.Expansion) *Problem {
	p := &Problem{system: system, expansion: expansion}
	for _, set := range system.Sets {
		for _, r := range set.Residuals {
			if r.Role == form.Reading {
				p.terms = append(p.terms, &term{r, set.Points, spreadOfReadings(system, r)})
			} else if !system.Solves(r.Lowered) {
				p.terms = append(p.terms, &term{r, set.Region.Draw(400, rand.New(rand.NewPCG(0, 0))), 0})
			}
		}
	}
	for _, u := range system.Unknowns {
		p.free = append(p.free, u.Free)
	}
	for i, series := range expansion.Series {
		start, end := expansion.Span(i)
		p.priors = append(p.priors, newPrior(series, start))
		p.free = append(p.free, slices.Repeat([]bool{system.Stated.Moved(series.Field).Free}, end-start)...)
	}
	p.nudges = make([]float64, len(p.free))
	return p
}

func spreadOfReadings(system *form.System, r form.Residual) (size float64) {
	for _, symbol := range expr.Symbols(r.Lowered) {
		if column := r.Points[symbol]; column != nil && system.Domain.Index(symbol) < 0 {
			mean, spread := stat.PopMeanStdDev(column, nil)
			size = max(size, cmp.Or(spread, math.Abs(mean)))
		}
	}
	return size
}

// unit returns the size of a fair change in an unknown.
func (p *Problem) unit(values []float64, i int) float64 {
	for _, prior := range p.priors {
		if i >= prior.start && i < prior.end {
			i = prior.start // a function's level
		}
	}
	if p.free[i] {
		return 1
	}
	return cmp.Or(math.Abs(values[i]), 1)
}

// trial is a model at some values, and each term's residuals.
type trial struct {
	values    []float64
	model     model.Model
	residuals [][]float64
}

var errNotFinite = errors.New("the fields are not finite at the readings")

// measure leaves out the readings that a short solve does not reach.
func (p *Problem) measure(values []float64, m model.Model, short float64) (*trial, error) {
	t := &trial{values: values, model: m}
	for _, term := range p.terms {
		columns, err := m.Eval(term.points, []expr.Expr{term.Lowered})
		if err != nil {
			return nil, err
		}
		residuals := columns[0]
		if short > 0 {
			residuals = slices.DeleteFunc(residuals, math.IsNaN)
		}
		if t.residuals = append(t.residuals, residuals); !finite.All(floats.Dot(residuals, residuals)) {
			return nil, errNotFinite
		}
	}
	return t, nil
}

// run is a problem and a simulator, over some share of the time.
type run struct {
	*Problem
	ctx       context.Context
	simulator Simulator
	short     float64
}

func (r run) try(values []float64) (*trial, error) {
	m, err := r.simulator.Solve(values, r.short)
	if err != nil {
		return nil, cmp.Or(r.ctx.Err(), err)
	}
	return r.measure(values, m, r.short)
}
