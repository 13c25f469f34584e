package estimate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/scale"
)

// Error is an estimate of how far a model's fields are from the true ones. The zero value is none.
type Error struct {
	Fields []float64 // for each of the system's: its L2 error over its spread
	// At each point the error is about Share times the difference between Other and Base, or the model itself if that is
	// nil. Other is nil if there is no such map.
	Other, Base model.Model
	Share       float64
}

// Worst returns the worst field's, which is infinite if there is no estimate.
func (e Error) Worst() float64 {
	if len(e.Fields) == 0 || floats.HasNaN(e.Fields) {
		return math.Inf(1)
	}
	return slices.Max(e.Fields)
}

// WithFunctions takes the error of the fields that a system solves for, and returns that of all its fields. An unknown
// function has none of its own, but only what the readings leave.
func (e Error) WithFunctions(system *form.System) Error {
	solved := e.Fields
	if len(solved) == len(system.Fields()) {
		return e
	}
	e.Fields = nil
	for _, field := range system.Fields() {
		if e.Fields = append(e.Fields, 0); !system.Estimated(field) {
			e.Fields[len(e.Fields)-1], solved = solved[0], solved[1:]
		}
	}
	return e
}

// At returns the size of the error in some lowered formulas of a model, at each of some points. It is nil if there is no map.
func (e Error) At(m model.Model, points expr.Points, formulas []expr.Expr) ([][]float64, error) {
	if e.Other == nil {
		return nil, nil
	}
	if e.Other = lent(m, e.Other); e.Base != nil {
		e.Base = lent(m, e.Base)
	}
	ours, err := cmp.Or(e.Base, m).Eval(points, formulas)
	if err != nil {
		return nil, err
	}
	theirs, err := e.Other.Eval(points, formulas)
	for i, column := range theirs {
		for j, x := range column {
			column[j] = e.Share * math.Abs(x-ours[i][j])
		}
	}
	return theirs, err
}

// Probe compares models on the same points, spread evenly over the domain.
type Probe struct {
	Points  expr.Points
	Fields  []expr.Expr // the system's as the user sees them, with any trial forms and bounds put in
	counted [][]bool    // the points at which each has a meaning
	guessed []float64
	system  *form.System
}

// NewProbe takes the size that the formulas suggest for each field.
func NewProbe(system *form.System, guessed []float64) *Probe {
	const points = 8000
	whole, _ := system.Domain.Region() // the equations have points in it
	p := &Probe{Points: whole.Draw(points, rand.New(rand.NewPCG(0, 0))), guessed: guessed, system: system}
	for _, field := range system.Fields() {
		lowered, _ := system.Stated.Substitute(field) // lowering has found any fault
		counted, _ := system.Inside(p.Points, field)
		p.Fields, p.counted = append(p.Fields, lowered), append(p.counted, counted)
	}
	return p
}

// distances returns the root mean square of each field's difference between two models, over its size in the first.
// The models are given by the values of the probe's fields at its points.
func (p *Probe) distances(ours, theirs [][]float64) []float64 {
	distances, means, spreads := make([]float64, len(ours)), make([]float64, len(ours)), make([]float64, len(ours))
	poorer := make([]float64, len(ours))
	for i, counted := range p.counted {
		var own, other []float64
		for j, counts := range counted {
			if counts {
				own, other = append(own, ours[i][j]), append(other, theirs[i][j])
			}
		}
		if own != nil {
			means[i], spreads[i] = stat.PopMeanStdDev(own, nil)
			poorer[i] = stat.PopStdDev(other, nil)
			distances[i] = floats.Distance(own, other, 2) / math.Sqrt(float64(len(own)))
		}
	}
	floats.Div(distances, scale.Against(p.guessed, means, spreads, poorer))
	return distances
}

// Compare returns the error of a model, if that is some share of its difference from another.
func (p *Probe) Compare(m, other model.Model, share float64) (Error, error) {
	ours, err := m.Eval(p.Points, p.Fields)
	if err != nil {
		return Error{}, err
	}
	theirs, err := other.Eval(p.Points, p.Fields)
	if err != nil {
		return Error{}, err
	}
	errs := p.distances(ours, theirs)
	floats.Scale(share, errs)
	return Error{Fields: errs, Other: other, Share: share}, nil
}
