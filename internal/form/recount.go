package form

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
)

// Evaluator returns a solution's values of some lowered formulas at each of some points.
type Evaluator func(expr.Points, []expr.Expr) ([][]float64, error)

// RecountConditions is [System.CheckConditions] for the faces of a problem that has been solved. Which of them a
// nonlinear flow enters by, and so needs a condition on, is known only then.
func (s *System) RecountConditions(eval Evaluator) Faults {
	c := s.newCensus()
	if c == nil || c.Ordinary() || s.Modal != nil || s.Estimates() || !slices.ContainsFunc(c.equations, located.quasilinear) {
		return nil
	}
	whole, err := c.Domain.Region()
	if err != nil {
		return nil
	}
	c.solved = &recount{eval, whole.Draw(256, rand.New(rand.NewPCG(0, 0))), map[*coupled][][]float64{}}
	c.checkFaces()
	return c.faults
}

// quasilinear reports whether a field is in the coefficient of one of the highest derivatives of a field.
func (l located) quasilinear() bool {
	return slices.ContainsFunc(l.symbols, func(symbol expr.Expr) bool {
		higher := func(other expr.Expr) bool {
			return FieldOf(other) == FieldOf(symbol) && expr.Order(other) > expr.Order(symbol)
		}
		return expr.Order(symbol) > 0 && !slices.ContainsFunc(l.symbols, higher) && len(Derivatives(expr.Diff(expr.Expand(l.Lowered), symbol))) > 0
	})
}

// recount is what a census knows of a solution.
type recount struct {
	eval     Evaluator
	inside   expr.Points
	boundary map[*coupled][][]float64 // each open symbol's values
}

// place puts a group near the solution at one of the boundary's points, and reports whether it could.
func (r *recount) place(g *coupled, boundary expr.Points, i int) bool {
	const leeway = 0.02 // of a symbol's largest value, so that a flow at rest needs no condition
	if _, known := r.boundary[g]; !known && len(g.open) > 0 {
		r.boundary[g] = nil
		if inside, err := r.eval(r.inside, g.open); err == nil {
			for _, values := range inside {
				g.leeway = append(g.leeway, leeway*floats.Norm(slices.DeleteFunc(values, math.IsNaN), math.Inf(1)))
			}
			r.boundary[g], _ = r.eval(boundary, g.open) // with none, nothing can be told
		}
	}
	g.near = nil
	for _, values := range r.boundary[g] {
		g.near = append(g.near, values[i])
	}
	return g.near != nil && finite.All(g.near...)
}
