package patch

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/form"
)

// Anchored reports whether a system's equations lack conditions, for which its readings must stand in.
func Anchored(system *form.System) bool {
	if !system.HasReadings() {
		return false
	}
	forward := system.Forward(func(e expr.Expr) expr.Expr { return e }, false)
	return len(forward.FreeLevels()) > 0 || system.Forward(fixAtStarts(system), false).CheckConditions() != nil
}

func fixAtStarts(system *form.System) func(expr.Expr) expr.Expr {
	e, _ := system.Expansion()
	return e.Fix(system.Starts(e))
}

// forwardOf returns what patches solve of a system, once its unknowns are replaced, and how that is marched. The many
// coefficients of a function are cheap only to a steady solve, so its boxes span time too, unless there is no space.
func forwardOf(system *form.System, replace func(expr.Expr) expr.Expr, anchored bool) (*form.System, form.March) {
	forward := system.Forward(replace, anchored)
	if len(forward.Networks) < len(system.Networks) && !system.Ordinary() || system.Modal != nil {
		return forward, form.March{}
	}
	return forward, marchOf(forward)
}

// unsuitedFit returns why patches cannot fit a system to its readings, or else whether it is [Anchored].
func unsuitedFit(system *form.System) (anchored bool, err error) {
	e, err := system.Expansion()
	if err != nil {
		return false, err
	}
	if !system.HasReadings() {
		return false, errors.New("it has unknowns, and no readings (a number that a condition fixes can be a field whose derivatives are all 0)")
	}
	if slices.ContainsFunc(e.Numbers, func(u expr.Expr) bool { return tensorWidths[u.Name()] != 0 }) {
		return false, errors.New("an unknown has the name of one of their tensors")
	}
	forward, equations := system.Forward(fixAtStarts(system), false), 0
	for _, r := range form.Residuals(forward.Sets) {
		if r.Role == form.Equation {
			equations++
		}
	}
	if equations < max(len(forward.Fields()), 1) {
		return false, errors.New("it has fewer equations than fields")
	}
	if anchored = Anchored(system); anchored && !newSpace(system, expr.Expr{}).newEquations(forward, forward.Sets, form.Set.Interior, forward.Fields()).linear {
		return false, errors.New("its equations are not linear, and lack conditions")
	}
	return anchored, nil
}

// readingsPiece returns the rows of a group's readings in a cell, or nil if it has none.
func (m *mesher) readingsPiece(index int, c *cell, v *surveyor) *piece {
	g, s := m.equations.groups[index], m.equations.space
	var rows []int
	var own sample
	for i := range g.readings.Len() {
		var place vector
		inside := true
		for a, axis := range s.axes {
			place[a] = g.readings[axis.Symbol][i]
			inside = inside && (place[a] >= c.box.low[a] || c.box.low[a] == axis.Low) && (place[a] < c.box.high[a] || c.box.high[a] == axis.High)
		}
		if inside && v.ownerOf(place) == c.material {
			rows = append(rows, i)
			own.add(place, 1)
		}
	}
	if rows == nil {
		return nil
	}
	p := &piece{group: index, places: own.places, roots: slices.Repeat([]float64{s.readingWeight / math.Sqrt(float64(g.readings.Len()))}, len(rows))}
	points := g.readings.Pick(rows)
	p.given, _ = expr.Evaluate(points, g.placeParts...) // the system has been checked on them
	p.tables, p.gains = m.basis.tables(c.frame, own.places, g.tables...), slices.Repeat([]float64{1}, len(g.tables))
	return p
}

// ofReadings returns some residuals with all but those of readings set to zero.
func (r *rows) ofReadings(residuals []float64) []float64 {
	return r.only(residuals, func(g *group) bool { return g.readings != nil })
}

// only is the same for the groups that pass a test.
func (r *rows) only(residuals []float64, passes func(*group) bool) []float64 {
	kept := make([]float64, len(residuals))
	for i, c := range r.mesh.cells {
		at := r.blocks[i].start
		for _, p := range c.pieces {
			g := r.mesh.equations.groups[p.group]
			n := len(g.weights) * len(p.places)
			if passes(g) {
				copy(kept[at:at+n], residuals[at:])
			}
			at += n
		}
	}
	return kept
}

// nearness is the weight of a projection's distance beside its residuals. With much less, fields would go far to shed a
// residual that finer boxes are about to remove.
const nearness = 0.1

// project returns the fields nearest to some others that meet linear equations with too few conditions. Each finer
// solve has more ways to follow the readings' noise, so a fresh fit would never stop moving.
func (s *Steady) project(m *mesh, start, sizes []float64) (*Solved, error) {
	r, err := s.setup.newRows(m, s.setup.scales(sizes))
	if err = cmp.Or(err, s.setup.Step()); err != nil {
		return nil, err
	}
	r.findSlopes(start, true)
	r.offset, r.ridge = r.ofReadings(r.Residuals(start)), nearness
	r.Factor(r.LeastDamping()) // it fails only if the context has ended
	return s.judge(r, floats.AddTo(m.zeros(), start, r.Step(r.Residuals(start))), 0)
}

// Varier solves a steady system again and again on the same boxes, with other values of its unknowns.
type Varier struct {
	setup     *Setup
	mesh      *mesh
	sizes     []float64
	tolerance float64

	// Of the last solve.
	rows      *rows
	values    []float64
	weights   []float64
	residuals []float64
	// good is the latest weights that [Varier.Nudge] has started from, which a fit has therefore kept.
	good []float64
}

// NewVarier returns one on a solution's boxes.
func (s *Steady) NewVarier(solved *Solved, tolerance float64) *Varier {
	space := *s.setup.space
	space.unknowns = s.setup.expansion.Symbols()
	forward := s.setup.whole.Forward(s.setup.expansion.Replace(space.unknowns), s.setup.anchored)
	m := newMesher(space.newEquations(forward, forward.Sets, form.Set.Interior, forward.Fields()), solved.Degree, 0, s.setup.Threads).mesh(solved.mesh.tree)
	return &Varier{setup: s.setup, mesh: m, sizes: solved.sizes, tolerance: tolerance, good: solved.weights}
}

// Solve returns the model at some values.
func (v *Varier) Solve(values []float64) (*Model, error) {
	r, err := v.setup.newRows(v.mesh, v.setup.scales(v.sizes))
	if err != nil {
		return nil, err
	}
	r.setUnknowns(values)
	r.findSlopes(v.good, true)
	weights, left := r.descend(v.good, v.sizes, v.tolerance)
	if v.rows = nil; v.setup.ctx.Err() != nil {
		return nil, v.setup.ctx.Err()
	} else if !(left < max(1e3*v.tolerance, 1e-7)) || r.factor == nil {
		return nil, ErrNewton
	}
	v.rows, v.values, v.weights, v.residuals = r, slices.Clone(values), weights, nil
	return v.model(weights, values), nil
}

// Nudge returns the model at values that are all but those of the last solve, by one step with its factor.
func (v *Varier) Nudge(values []float64) *Model {
	r := v.rows
	if v.good = v.weights; v.residuals == nil {
		r.setUnknowns(v.values)
		r.findSlopes(v.weights, false)
		v.residuals = r.Residuals(v.weights)
	}
	r.setUnknowns(values)
	change, first := r.Residuals(v.weights), 0.0
	floats.Sub(change, v.residuals)
	// A prior hides the last digits of a series' many slopes, so those are not pursued.
	allowed := map[bool]float64{false: 1e-3, true: 30}[len(v.setup.expansion.Series) > 0]
	step := descent.Conjugate(r, change, func(step []float64) float64 {
		size := v.mesh.norm(step, v.sizes)
		first = max(first, size)
		return size / (allowed*first + 1e-300)
	})
	return v.model(floats.AddTo(step, step, v.weights), values)
}

func (v *Varier) model(weights, values []float64) *Model {
	m := v.setup.newModel(v.mesh.basis, []snapshot{{atlas: v.mesh.atlas, weights: weights}})
	m.values = slices.Clone(values)
	return m
}
