package form

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/region"
)

// located is a residual, and a test of whether its region has a point.
type located struct {
	Residual
	region  *region.Region
	covers  func(point []float64) bool
	symbols []expr.Expr // its fields and their derivatives
}

func (l located) uses(fields []expr.Expr) bool {
	return slices.ContainsFunc(l.symbols, func(symbol expr.Expr) bool { return slices.Contains(fields, FieldOf(symbol)) })
}

// coupled is some equations that hold in the same place, and must be solved together.
type coupled struct {
	first   *Term
	fields  []expr.Expr
	entries []entry
	slopes  *expr.Func // each entry's coefficient, of the variables and then of the open symbols
	open    []expr.Expr

	near, leeway []float64 // the open symbols' values in a solution, and how far off those may be; or nil
}

// couple splits the equations that hold in one place into groups that share no field.
func (s *System) couple(equations []located) (groups []*coupled) {
	var entries []entry
	fields, derivative := s.Fields(), map[[2]int][]expr.Expr{}
	for i, e := range equations {
		for _, symbol := range e.symbols {
			field, by := symbol.Derivative()
			made := entry{equation: i, field: slices.Index(fields, field)}
			for _, v := range by {
				made.by = append(made.by, s.Domain.Index(v))
			}
			key := [2]int{i, made.field}
			entries, derivative[key] = append(entries, made), append(derivative[key], symbol)
		}
	}
	for _, members := range connected(entries) {
		g := &coupled{first: equations[members[0].equation].Term, entries: members}
		var slopes []expr.Expr
		for _, e := range members {
			key := [2]int{e.equation, e.field}
			slopes = append(slopes, expr.Diff(expr.Expand(equations[e.equation].Lowered), derivative[key][0]))
			if derivative[key] = derivative[key][1:]; !slices.Contains(g.fields, fields[e.field]) {
				g.fields = append(g.fields, fields[e.field])
			}
		}
		open := slices.DeleteFunc(expr.Symbols(slopes...), func(e expr.Expr) bool { return s.Domain.Index(e) >= 0 })
		g.slopes, _ = expr.Compile(append(region.Symbols(s.Domain.Variables), open...), slopes) // these are all their symbols
		if g.open = open; !slices.ContainsFunc(g.fields, s.shaped) {
			groups = append(groups, g)
		}
	}
	return groups
}

// shaped reports whether a field may meet conditions that no formula shows: by the inputs of its network, or
// by a trial form that has the network's derivatives.
func (s *System) shaped(field expr.Expr) bool {
	trial, constrained := s.Stated.Trials[field]
	return constrained && expr.Order(Derivatives(trial)...) > 0 ||
		slices.ContainsFunc(s.Stated.Groups, func(g Group) bool { return len(g.Inputs) > 0 && slices.Contains(g.Fields, field) })
}

// needs returns the fewest conditions that the equations may need at a point, by some count on their symbol.
// Nonlinear equations are tried at fields of many signs and sizes, or near a solution, until the count is no more than enough.
// The second point is a little further in. Where a leading coefficient vanishes between the two, or any
// grows without bound, as on a polar axis, the equation itself may stand in for a condition, and the count is 0.
func (g *coupled) needs(point, further []float64, enough int, count func(symbol) int) (fewest int) {
	const guesses = 24
	random, tried := rand.New(rand.NewPCG(0, 0)), false
	here, there, open := make([]float64, len(g.entries)), make([]float64, len(g.entries)), make([]float64, len(g.open))
	first := make([]float64, len(g.entries)) // tells which coefficients no guess changes
	g.slopes.Eval(first, slices.Concat(further, slices.Repeat([]float64{1}, len(g.open))))
	for range guesses {
		for i := range open {
			if open[i] = math.Copysign(math.Pow(10, 4*random.Float64()-1), random.Float64()-0.5); g.near != nil {
				open[i] = g.near[i] + math.Copysign(g.leeway[i], open[i])
			}
		}
		g.slopes.Eval(here, slices.Concat(point, open))
		g.slopes.Eval(there, slices.Concat(further, open))
		usable, degenerate, entries := finite.All(there...), false, slices.Clone(g.entries)
		for i, e := range entries {
			ratio, leads := math.Abs(here[i]/there[i]), g.leads(e)
			// A guess far from the truth can make a coefficient absurd, as it does exp(-E/T).
			usable = usable && (!leads || math.Abs(there[i]) > 1e-40 && (math.Abs(there[i]) < 1e10 || there[i] == first[i]))
			degenerate = degenerate || !finite.All(here[i]) || ratio > 100 || leads && ratio < 0.01
			entries[i].coefficient = here[i]
		}
		if !usable {
			continue
		}
		sum := 0
		for _, block := range blocks(entries) {
			if !degenerate {
				sum += count(block)
			}
		}
		if !tried || sum < fewest {
			fewest, tried = sum, true
		}
		if fewest <= enough || len(g.open) == 0 {
			break
		}
	}
	return fewest
}

// leads reports whether an entry is one of the highest derivatives of its field in its equation.
func (g *coupled) leads(e entry) bool {
	return len(e.by) > 0 && !slices.ContainsFunc(g.entries, func(other entry) bool {
		return other.equation == e.equation && other.field == e.field && len(other.by) > len(e.by)
	})
}

// usual returns how many conditions a face most often needs: half the fields' orders in space.
func (g *coupled) usual(variables []region.Variable) int {
	orders, sum := map[int]int{}, 0
	for _, e := range g.entries {
		order := len(slices.DeleteFunc(slices.Clone(e.by), func(v int) bool { return !variables[v].Spatial() }))
		sum += max(order-orders[e.field], 0)
		orders[e.field] = max(order, orders[e.field])
	}
	if len(g.fields) == 1 || sum == 1 {
		sum++
	}
	return sum / 2
}
