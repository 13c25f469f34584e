package form

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/region"
)

// refuseJumps finds the terms that differentiate across a jump which no face between materials accounts for. The
// derivative there is a spike that no point would land on, so a solver would meet another equation.
// A corner is allowed under one derivative, and so is a switch between pieces that meet.
func (l *lowering) refuseJumps() {
	for _, set := range l.Sets {
		r := set.Residuals[0]
		if by, place := l.jumpIn(set, r, func(part, e expr.Expr) bool { return !l.bridged(r, part, e) }); place != "" {
			advice := `a jump must stay in one place, under one derivative of an equation: smooth it with tanh, or see "A moving boundary" in docs/rewrites.md`
			if !slices.Contains(l.Materials.space, by) {
				advice = "only a jump in space can be carried across: give the whole quantity a field of its own, or smooth the jump with tanh"
			}
			l.faults.add(r.Term, "it takes a derivative by %v of something that jumps, as at %s, and %s", by, place, advice)
		}
	}
}

// bridged reports whether the fluxes between materials account for a switch under a derivative.
func (s *System) bridged(r Residual, derivative, e expr.Expr) bool {
	m, nested := s.Materials, derivative.Args()[0].Contains(func(part expr.Expr) bool {
		of, by := s.Materials.inSpace(part)
		return len(by) > 0 && s.Materials.switches(of) != nil
	})
	return r.Role == Equation && m.fixed(e) && (len(m.space) == 1 || !nested) && slices.Contains(m.space, derivative.Args()[1])
}

// jump returns where an equation takes the derivative of a jump, in words, or "".
func (s *System) jump() string {
	for _, set := range s.Sets {
		for _, r := range set.Residuals {
			if _, place := s.jumpIn(set, r, func(_, _ expr.Expr) bool { return true }); place != "" {
				return fmt.Sprintf("%q takes the derivative of something that jumps, as at %s", r.Name, place)
			}
		}
	}
	return ""
}

// jumpIn looks for one at those of a residual's switches that count, under each of its derivatives.
func (s *System) jumpIn(set Set, r Residual, counts func(derivative, e expr.Expr) bool) (by expr.Expr, place string) {
	if r.Role == Reading || !r.Lowered.Contains(expr.Expr.IsSwitch) {
		return by, ""
	}
	where := set.Region
	if where == nil {
		where, _ = s.Domain.Region() // the domain of a term that has none is as good as any
	}
	for _, part := range expr.Sort(r.Lowered) {
		if part.Op() != expr.OpD || where == nil || !part.Contains(expr.Expr.IsSwitch) {
			continue
		}
		operand, by := expr.Expand(part.Args()[0]), part.Args()[1]
		if found := newJumpSearch(s.Domain, where, operand).across(by, func(e expr.Expr) bool { return counts(part, e) }); found != nil {
			return by, s.Place(found, 0)
		}
	}
	return by, ""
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

// across returns a place where the formula jumps as a variable changes, at a switch that counts, or nil.
func (s *jumpSearch) across(variable expr.Expr, counts func(expr.Expr) bool) expr.Points {
	value, size := s.function(s.formula), 0.0
	for _, start := range s.starts {
		if x := math.Abs(value(start)[0]); finite.All(x) {
			size += x / drawnStarts
		}
	}
	switches := slices.DeleteFunc(expr.SortUntil(expr.Expr.IsSymbol, s.formula), func(e expr.Expr) bool { return !e.IsSwitch() })
	for _, e := range slices.Concat(switches, switches) {
		test, matters := e.Args()[0], counts(e) && slices.ContainsFunc(e.Tests(), func(test expr.Expr) bool { return !expr.Expand(test.D(variable)).IsZero() })
		if f := e.Function(); f != nil && f.Smoothness() < 0 && matters {
			return s.points(s.starts[0]) // it says so itself
		} else if f != nil {
			continue
		}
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
