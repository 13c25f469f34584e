package form

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/region"
)

// refuseJumps finds the terms that differentiate across a jump. The derivative there is a spike that no point
// would land on, so a solver would meet another equation: D(k*T_x, x) would not carry the flux across.
// A corner is allowed under one derivative, and so is a switch between pieces that meet.
func (l *lowering) refuseJumps() {
	for _, set := range l.Sets {
		r := set.Residuals[0]
		if r.Role == Reading || !r.Lowered.Contains(expr.Expr.IsSwitch) {
			continue
		}
		where := set.Region
		if where == nil {
			where, _ = l.Domain.Region() // the domain of a term that has none is as good as any
		}
		for _, part := range expr.Sort(r.Lowered) {
			if part.Op() != expr.OpD || where == nil || !part.Contains(expr.Expr.IsSwitch) {
				continue
			}
			operand, by := expr.Expand(part.Args()[0]), part.Args()[1]
			if place := newJumpSearch(l.Domain, where, operand).across(by); place != nil {
				l.faults.add(r.Term, "it takes a derivative by %v of something that jumps, as at %s, which cannot be solved as it stands: "+
					"give each side a field of its own and join them by value and flux, or smooth the jump with tanh", by, l.Place(place, 0))
				break
			}
		}
	}
}

// jumpSearch looks for a jump in a formula. Its states give each symbol a value: the variables first, and then
// fields, their derivatives and unknowns, which may be anything.
type jumpSearch struct {
	domain  *region.Domain
	passes  func(point []float64) bool
	formula expr.Expr
	symbols []expr.Expr
	lengths []float64 // over which each variable can move; 0 if the region pins it
	starts  [][]float64
}

// Of the starts, some are drawn, and the rest are the latest places where a switch was crossed. Those lead
// into a small patch that only several switches together mark out.
const drawnStarts, mostStarts = 16, 64

func newJumpSearch(domain *region.Domain, where *region.Region, formula expr.Expr) *jumpSearch {
	s := &jumpSearch{domain: domain, passes: where.Passes(), formula: formula, symbols: region.Symbols(domain.Variables)}
	for i, v := range domain.Variables {
		s.lengths = append(s.lengths, v.Length())
		if _, pinned := where.Pinned(i); pinned {
			s.lengths[i] = 0
		}
	}
	for _, symbol := range expr.Symbols(formula) {
		if domain.Index(symbol) < 0 {
			s.symbols = append(s.symbols, symbol)
		}
	}
	random := rand.New(rand.NewPCG(0, 0))
	points := where.Draw(drawnStarts, random)
	for i := range drawnStarts {
		state := make([]float64, len(s.symbols))
		for j, symbol := range s.symbols {
			if state[j] = 0.5 + random.Float64(); points[symbol] != nil {
				state[j] = points[symbol][i%points.Len()]
			}
		}
		s.starts = append(s.starts, state)
	}
	return s
}

// across returns a place where the formula jumps as a variable changes, or nil.
func (s *jumpSearch) across(variable expr.Expr) expr.Points {
	value, size := s.function(s.formula), 0.0
	for _, start := range s.starts {
		if x := math.Abs(value(start)[0]); finite.All(x) {
			size += x / drawnStarts
		}
	}
	switches := slices.DeleteFunc(expr.SortUntil(expr.Expr.IsSymbol, s.formula), func(e expr.Expr) bool { return !e.IsSwitch() })
	for _, e := range slices.Concat(switches, switches) {
		test := e.Args()[0]
		matters := !expr.Expand(test.D(variable)).IsZero()
		slopes := s.function(append([]expr.Expr{test}, expr.Gradient(test, s.symbols)...)...)
		for _, start := range slices.Clone(s.starts) {
			level := 0.0
			if e.Op() == expr.OpFloor {
				level = math.Round(slopes(start)[0])
			}
			beside := s.cross(slopes, level, start)
			if beside == nil || !s.inside(beside(1e-7)) || !s.inside(beside(-1e-7)) {
				continue
			}
			s.remember(beside(1e-10), beside(-1e-10))
			// A jump is the same from near and from further off. A slope, however steep, is not.
			above, below := value(beside(1e-10))[0], value(beside(-1e-10))[0]
			further := value(beside(1e-7))[0]
			further -= value(beside(-1e-7))[0]
			if ratio := (above - below) / further; matters && ratio > 0.5 && ratio < 2 && math.Abs(above-below) > 1e-6*max(size, math.Abs(above)) {
				return s.points(beside(0))
			}
		}
	}
	return nil
}

// cross moves from a start to where a test has some level, by Newton's method. It returns a function that
// gives the state at some distance to either side, in lengths of the variables, or nil if it finds no such place.
func (s *jumpSearch) cross(slopes func([]float64) []float64, level float64, start []float64) func(distance float64) []float64 {
	state, direction := slices.Clone(start), make([]float64, len(start))
	for range 60 {
		values, norm := slopes(state), 0.0
		for i := range state {
			length := max(math.Abs(state[i]), 1)
			if i < len(s.lengths) {
				length = s.lengths[i]
			}
			direction[i], norm = values[1+i]*length*length, math.Hypot(norm, values[1+i]*length)
		}
		distance := (level - values[0]) / norm
		if !finite.All(distance) {
			return nil
		}
		beside := func(distance float64) []float64 {
			moved := slices.Clone(state)
			for i := range moved {
				moved[i] += distance * direction[i] / norm
			}
			return moved
		}
		if math.Abs(distance) < 1e-12 {
			return beside
		}
		state = beside(distance)
	}
	return nil
}

func (s *jumpSearch) function(outputs ...expr.Expr) func(state []float64) []float64 {
	f, _ := expr.Compile(s.symbols, outputs) // these are all their symbols
	return func(state []float64) []float64 {
		values := make([]float64, len(outputs))
		f.Eval(values, state)
		return values
	}
}

func (s *jumpSearch) inside(state []float64) bool {
	point := state[:len(s.lengths)]
	return s.domain.Contains(point) && s.passes(point)
}

func (s *jumpSearch) remember(states ...[]float64) {
	s.starts = append(s.starts, states...)
	s.starts = slices.Delete(s.starts, drawnStarts, max(drawnStarts, drawnStarts+len(s.starts)-mostStarts))
}

func (s *jumpSearch) points(state []float64) expr.Points {
	points := expr.Points{}
	for i := range s.lengths {
		points[s.symbols[i]] = state[i : i+1]
	}
	return points
}
