package patch

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/region"
)

// Integrator is any model, with the integrals in its formulas worked out by quadrature on boxes.
type Integrator struct {
	model.Model
	system  *form.System
	threads int
	plain   func(expr.Points, []expr.Expr) ([][]float64, error)
	boxes   func(*space) *box // that the model is smooth in
	rules   sync.Map          // by integral
	leader  *Integrator       // whose rules it takes, or nil
}

// NewIntegrator is for a model that is smooth everywhere.
func NewIntegrator(system *form.System, m model.Model, threads int) *Integrator {
	return &Integrator{Model: m, system: system, threads: threads, plain: m.Eval, boxes: (*space).whole}
}

// Eval implements [model.Model].
func (in *Integrator) Eval(points expr.Points, formulas []expr.Expr) ([][]float64, error) {
	integrals := form.Integrals(formulas...)
	if integrals == nil {
		return in.plain(points, formulas)
	}
	points, formulas = maps.Clone(points), slices.Clone(formulas)
	columns := map[expr.Expr]expr.Expr{}
	for i, integral := range integrals {
		values, err := in.integrate(integral, points)
		if err != nil {
			return nil, err
		}
		columns[integral] = expr.Var(fmt.Sprint("the value of integral ", i))
		points[columns[integral]] = values
	}
	for i, formula := range formulas {
		formulas[i] = expr.Substitute(columns)(expr.Expand(formula))
	}
	return in.plain(points, formulas)
}

// Lend implements [estimate.Integrator].
func (in *Integrator) Lend(other model.Model) model.Model {
	if patches, is := other.(*Model); is {
		return &Integrator{Model: other, system: in.system, plain: patches.eval, leader: in}
	}
	return &Integrator{Model: other, system: in.system, plain: other.Eval, leader: in}
}

// RuleError implements [estimate.Integrator].
func (in *Integrator) RuleError(integral expr.Expr) float64 {
	c, err := in.rule(integral, nil)
	if err != nil {
		return math.NaN()
	}
	return c.error
}

// integrate returns an integral at some points. It is worked out once for each value of what it varies with.
func (in *Integrator) integrate(integral expr.Expr, points expr.Points) ([]float64, error) {
	const batch = 1 << 17 // points
	integrand, extent := form.Integral(integral)
	free := in.system.Varies(integral)
	// A rule that is fitted to an edge or a jump serves only while that stays where it is.
	moves := slices.ContainsFunc(free, extent.Moves) || len(free) > 0 && expr.Expand(integrand).Contains(func(e expr.Expr) bool {
		return e.Op() == expr.OpIfPositive && !form.IsCorner(e) && slices.ContainsFunc(in.system.Varies(e.Args()[0]), extent.Binds) &&
			slices.ContainsFunc(in.system.Varies(e.Args()[0]), func(v expr.Expr) bool { return slices.Contains(free, v) })
	})
	firsts, firstOf := distinct(points, free)
	values := make([]float64, points.Len())
	for len(firsts) > 0 {
		var at expr.Points
		if moves {
			at = points.Pick(firsts[:1])
		}
		c, err := in.rule(integral, at)
		if err != nil {
			return nil, err
		}
		n, taken := len(c.weights), firsts[:1]
		if !moves {
			taken = firsts[:min(len(firsts), 1+batch/max(n, 1))]
		}
		if firsts = firsts[len(taken):]; n == 0 {
			values[taken[0]] = map[bool]float64{true: math.NaN()}[extent.Mean || !moves]
			continue
		}
		all := expr.Points{}
		for _, first := range taken {
			for v, column := range c.points {
				if slices.Contains(free, v) {
					column = slices.Repeat(points[v][first:first+1], n)
				}
				all[v] = append(all[v], column...)
			}
		}
		found, err := in.Eval(all, []expr.Expr{integrand})
		if err != nil {
			return nil, err
		}
		for i, first := range taken {
			values[first] = floats.Dot(c.weights, found[0][i*n:][:n])
		}
	}
	for i, first := range firstOf {
		values[i] = values[first]
	}
	return values, nil
}

// distinct returns the first of some points with each value of some variables, and which of those each point is like.
func distinct(points expr.Points, variables []expr.Expr) (firsts, firstOf []int) {
	seen, key := map[string]int{}, []byte(nil)
	for i := range points.Len() {
		key = key[:0]
		for _, v := range variables {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(points[v][i]))
		}
		if _, known := seen[string(key)]; !known {
			seen[string(key)], firsts = i, append(firsts, i)
		}
		firstOf = append(firstOf, seen[string(key)])
	}
	return firsts, firstOf
}

// rule returns one for an integral at one point, or if that is nil, one that serves at all.
func (in *Integrator) rule(integral expr.Expr, at expr.Points) (c *cubature, err error) {
	if in.leader != nil {
		return in.leader.rule(integral, at)
	}
	if known, ok := in.rules.Load(integral); ok && at == nil {
		return known.(*cubature), nil
	}
	integrand, extent := form.Integral(integral)
	t := &tiling{threads: in.threads, integrand: func(points expr.Points) ([]float64, error) {
		values, err := in.Eval(points, []expr.Expr{integrand})
		return append(values, nil)[0], err
	}}
	if t.region, err = in.system.RegionOf(integral); err != nil {
		return nil, err
	}
	budget, tolerance, shares := 300_000, 1e-10, []float64{0.5}
	if len(in.system.Varies(integral)) > 0 {
		if budget, tolerance = 10_000, 1e-8; at == nil {
			shares = []float64{0.5, 0.03, 1}
		}
	}
	if len(extent.Over) == MaxAxes {
		budget, tolerance = budget/3, 1e-7 // two roots hide in a curved face's rule
	}
	if form.Integrals(integrand) != nil {
		budget, tolerance = 500, 1e-7 // each point is a quadrature of its own
	}
	for _, share := range shares {
		t.trials = append(t.trials, trialPoint(in.system.Domain, t.region, at, share))
	}
	switches := t.findSpace(in.system, integral)
	if len(extent.Over) > MaxAxes {
		c, err = t.scatter(budget)
	} else {
		c, err = t.cubature(in.firstBoxes(t, switches), budget, tolerance)
	}
	if err != nil {
		return nil, err
	}
	if measure := floats.Sum(c.weights); extent.Mean || len(extent.Over) <= MaxAxes && t.space.isPoint(t.region) {
		floats.Scale(1/measure, c.weights)
		c.error /= measure
	}
	if at == nil {
		in.rules.Store(integral, c)
	}
	return c, nil
}

// trialPoint returns one with the values that a region pins, then any that are given, and else some share of each range.
func trialPoint(domain *region.Domain, r *region.Region, given expr.Points, share float64) (point []float64) {
	for i, v := range domain.Variables {
		value, pinned := r.Pinned(i)
		if !pinned && given[v.Symbol] != nil {
			value = given[v.Symbol][0]
		} else if !pinned {
			value = v.Low + share*v.Length()
		}
		point = append(point, value)
	}
	return point
}

// findSpace sets the tiling's, and returns the formulas that say where to cut it, with the other variables as they are in
// the first trial.
func (t *tiling) findSpace(system *form.System, integral expr.Expr) (switches []expr.Expr) {
	integrand, extent := form.Integral(integral)
	given, parts := map[expr.Expr]expr.Expr{}, []region.Part(nil)
	for i, v := range system.Domain.Variables {
		if _, pinned := t.region.Pinned(i); pinned || !slices.Contains(extent.Over, v.Symbol) {
			given[v.Symbol] = expr.Const(t.trials[0][i])
		}
	}
	fix := expr.Substitute(given)
	switches = []expr.Expr{fix(withoutFields(integrand))}
	for _, test := range t.region.Tests() {
		parts, switches = append(parts, region.Part{Test: fix(test)}), append(switches, fix(test).Step())
	}
	materials := system.Materials.Within(parts, switches[0])
	if shape := t.region.Inner(); shape != nil {
		materials = materials.Around(shape)
	}
	t.space = spaceOver(system.Domain, materials, func(v expr.Expr) bool { return slices.Contains(extent.Over, v) })
	if materials.Label != (expr.Expr{}) {
		switches = append(switches, fix(materials.Label))
	}
	return switches
}

// withoutFields returns an integrand with a plain symbol for each of its fields, derivatives and integrals, which is
// enough to tell where it switches.
func withoutFields(integrand expr.Expr) expr.Expr {
	return expr.Memo(func(e expr.Expr, strip func(expr.Expr) expr.Expr) expr.Expr {
		if e.IsSymbol() && e.Op() != expr.OpVar {
			return expr.Field(e.String())
		}
		return e.MapArgs(strip)
	})(expr.Expand(integrand))
}

// firstBoxes returns the model's, cut further as the shapes and some formulas ask.
func (in *Integrator) firstBoxes(t *tiling, formulas []expr.Expr) *box {
	if t.space.isPoint(t.region) {
		return t.space.whole()
	}
	var set form.Set
	set.Region, _ = in.system.Domain.Region() // the integral has points in it
	for _, formula := range formulas {
		set.Residuals = append(set.Residuals, form.Residual{Lowered: formula})
	}
	c := findClues(&form.System{Domain: in.system.Domain, Materials: t.space.materials, Sets: []form.Set{set}})
	return t.space.firstBoxes(in.boxes(t.space), c, expr.Interval{})
}

// boxesIn returns a tree on some other axes, with the cuts of the model's last boxes, or at its snapshots.
func (m *Model) boxesIn(s *space) *box {
	if m.space.time >= 0 && slices.Equal(s.indices, []int{m.space.time}) {
		var cut func(b *box, within []snapshot) *box
		cut = func(b *box, within []snapshot) *box {
			within = slices.DeleteFunc(slices.Clone(within), func(s snapshot) bool { return s.time <= b.low[0] || s.time >= b.high[0] })
			if len(within) < stencil/2 {
				return b
			}
			return b.cut(0, within[len(within)/2].time, true, func(half *box) *box { return cut(half, within) })
		}
		return cut(s.whole(), m.snapshots)
	}
	var axes []int
	for _, v := range m.space.axes {
		axes = append(axes, slices.Index(s.axes, v))
	}
	last := m.snapshots[len(m.snapshots)-1].atlas
	return last.grow(s.whole(), last.root, axes)
}
