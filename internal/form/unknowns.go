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

// Series stands for an unknown function: a sum of products of Legendre polynomials, up to some total degree.
// One of its variables may be a field, which nothing keeps within its range.
type Series struct {
	Field     expr.Expr
	Variables []region.Variable
	Degree    int
}

// seriesDegrees is by the number of a function's variables. Each gives under a hundred coefficients.
var seriesDegrees = []int{1: 40, 2: 12, 3: 6}

// Degrees returns each term's, along each variable. The first term is the constant.
func (s Series) Degrees() [][]int {
	all := [][]int{nil}
	for range s.Variables {
		var longer [][]int
		for _, degrees := range all {
			left := s.Degree
			for _, d := range degrees {
				left -= d
			}
			for d := 0; d <= left; d++ {
				longer = append(longer, append(slices.Clip(degrees), d))
			}
		}
		all = longer
	}
	return all
}

// Terms returns the products. Each has a mean square of 1 over the variables' ranges.
func (s Series) Terms() (terms []expr.Expr) {
	var polynomials [][]expr.Expr
	for _, v := range s.Variables {
		x := v.Symbol.Shift(-(v.Low + v.High) / 2).Scale(2 / v.Length())
		if v.Symbol.Op() == expr.OpField {
			x = x.Tanh() // so that the function levels off
		}
		p := []expr.Expr{expr.Const(1), x}
		for n := 1.0; int(n) < s.Degree; n++ {
			p = append(p, x.Mul(p[int(n)]).Scale((2*n+1)/(n+1)).Sub(p[int(n)-1].Scale(n/(n+1))))
		}
		polynomials = append(polynomials, p)
	}
	for _, degrees := range s.Degrees() {
		term := expr.Const(1)
		for i, d := range degrees {
			term = term.Mul(polynomials[i][d].Scale(math.Sqrt(float64(2*d + 1))))
		}
		terms = append(terms, term)
	}
	return terms
}

// OnRanges returns the same series with a plain variable in place of each field. Its terms are orthonormal on its ranges.
func (s Series) OnRanges() Series {
	s.Variables = slices.Clone(s.Variables)
	for i, v := range s.Variables {
		s.Variables[i].Symbol = expr.Var(v.Symbol.Name())
	}
	return s
}

// lawDegrees is seriesDegrees for a function of a field. That is a law of a material, which is seldom wavy.
var lawDegrees = []int{1: 14, 2: 8, 3: 5}

// rangeOf returns about that of a field's values: from those that terms give it outright, as readings and conditions do.
// With no such terms it is -1 to 1, as it is for a saved model until that gives its own.
func (s *System) rangeOf(field expr.Expr) (v region.Variable, ok bool) {
	v = region.Variable{Symbol: field, Low: math.Inf(1), High: math.Inf(-1)}
	for _, set := range s.Sets {
		for _, r := range set.Residuals {
			slope, straight := expr.Diff(r.Lowered, field).Number()
			if !straight || !slices.Equal(Derivatives(r.Lowered), []expr.Expr{field}) {
				continue
			}
			points := set.Points
			if set.Region != nil {
				points = set.Region.Draw(200, rand.New(rand.NewPCG(0, 0)))
			}
			values, err := expr.Evaluate(points, expr.Substitute(map[expr.Expr]expr.Expr{field: expr.Const(0)})(r.Lowered).Scale(-1/slope))
			if err == nil && finite.All(values[0]...) {
				v.Low, v.High = min(v.Low, slices.Min(values[0])), max(v.High, slices.Max(values[0]))
			}
		}
	}
	if v.Low < v.High {
		return v, true
	}
	return region.Variable{Symbol: field, Low: -1, High: 1}, s.Sets == nil
}

// Expansion lays out all of a system's unknowns as one vector: its numbers, and then each function's coefficients.
type Expansion struct {
	Numbers []expr.Expr
	Series  []Series
}

// Expansion returns the system's, or the reason that a function can have no series.
func (s *System) Expansion() (e Expansion, err error) {
	for _, u := range s.Unknowns {
		e.Numbers = append(e.Numbers, u.Symbol)
	}
	for _, n := range s.Networks {
		if n.Guess == nil {
			continue
		}
		if len(n.Inputs) >= len(seriesDegrees) || slices.ContainsFunc(n.Inputs, func(input expr.Expr) bool { return s.Domain.Index(input) < 0 && !s.Stated.solves(input) }) {
			return e, fmt.Errorf("%v is of a periodic variable, of a formula, or of more than three variables", n.Fields[0])
		}
		series := Series{Field: n.Fields[0], Degree: seriesDegrees[len(n.Inputs)]}
		for _, input := range n.Inputs {
			if i := s.Domain.Index(input); i >= 0 {
				series.Variables = append(series.Variables, s.Domain.Variables[i])
				continue
			}
			v, ok := s.rangeOf(input)
			if _, shaped := s.Stated.Trials[input]; !ok || shaped {
				return e, fmt.Errorf("%v is of %v, which must have no trial form, and readings or conditions that give its values outright", n.Fields[0], input)
			}
			series.Variables, series.Degree = append(series.Variables, v), lawDegrees[len(n.Inputs)]
		}
		e.Series = append(e.Series, series)
	}
	return e, nil
}

// Span returns where a series' coefficients start in the vector, and where they end.
func (e Expansion) Span(series int) (start, end int) {
	end = len(e.Numbers)
	for _, s := range e.Series[:series+1] {
		start, end = end, end+len(s.Degrees())
	}
	return start, end
}

// Symbols returns one for each number of the vector.
func (e Expansion) Symbols() []expr.Expr {
	symbols := slices.Clone(e.Numbers)
	for _, s := range e.Series {
		for i := range s.Degrees() {
			symbols = append(symbols, expr.Var(fmt.Sprint("coefficient ", i, " of ", s.Field.Name())))
		}
	}
	return symbols
}

// Replace returns the function that puts a vector of expressions in place of the unknowns.
func (e Expansion) Replace(vector []expr.Expr) func(expr.Expr) expr.Expr {
	return expr.Memo(func(x expr.Expr, replace func(expr.Expr) expr.Expr) expr.Expr {
		if i := slices.Index(e.Numbers, x); i >= 0 {
			return vector[i]
		}
		i := slices.IndexFunc(e.Series, func(s Series) bool { return s.Field == x })
		if i < 0 {
			return x.MapArgs(replace)
		}
		start, _ := e.Span(i)
		terms := e.Series[i].Terms()
		for j, term := range terms {
			terms[j] = term.Mul(vector[start+j])
		}
		return expr.Sum(terms...)
	})
}

// Fix is [Expansion.Replace] for a vector of numbers.
func (e Expansion) Fix(values []float64) func(expr.Expr) expr.Expr {
	vector := make([]expr.Expr, len(values))
	for i, x := range values {
		vector[i] = expr.Const(x)
	}
	return e.Replace(vector)
}

// Solves reports whether a lowered formula has a field in it that is not an unknown function.
func (s *System) Solves(formula expr.Expr) bool {
	return formula.Contains(func(e expr.Expr) bool { return e.Op() == expr.OpField && !s.Estimated(e) })
}

// Forward returns the system that is left once a function has replaced the unknowns: its equations and conditions on
// the fields that are solved for, and its readings of those if they are wanted.
func (s *System) Forward(replace func(expr.Expr) expr.Expr, readings bool) *System {
	stated := *s.Stated
	stated.Starts = nil
	forward := &System{Stated: &stated, Domain: s.Domain, Materials: s.Materials}
	forward.Networks = slices.DeleteFunc(slices.Clone(s.Networks), func(n Network) bool { return n.Guess != nil })
	for _, set := range s.Sets {
		all := set.Residuals
		set.Residuals = nil
		for _, r := range all {
			if s.Solves(r.Lowered) && (readings || r.Role != Reading) {
				r.Lowered = replace(r.Lowered)
				set.Residuals = append(set.Residuals, r)
			}
		}
		if set.Residuals != nil {
			forward.Sets = append(forward.Sets, set)
		}
	}
	return forward
}

// Starts returns the vector of an expansion at the first guesses.
func (s *System) Starts(e Expansion) []float64 {
	values := make([]float64, len(e.Symbols()))
	for i, u := range s.Unknowns {
		values[i] = u.Start
	}
	for i, series := range e.Series {
		start, _ := e.Span(i)
		values[start] = s.Stated.Moved(series.Field).Start
	}
	return values
}

// HasReadings reports whether any term is of those.
func (s *System) HasReadings() bool {
	return slices.ContainsFunc(Residuals(s.Sets), func(r Residual) bool { return r.Role == Reading })
}

// FreeLevels returns the fields that are in the terms only through their derivatives, so that any constant may be added.
func (s *System) FreeLevels() []expr.Expr {
	var symbols []expr.Expr
	for _, r := range Residuals(s.Sets) {
		symbols = append(symbols, Derivatives(r.Lowered)...)
		for _, integral := range Integrals(r.Lowered) {
			symbols = append(symbols, Derivatives(integral.Args()[0])...)
		}
	}
	return slices.DeleteFunc(s.Fields(), func(field expr.Expr) bool {
		return slices.Contains(symbols, field) || !slices.ContainsFunc(symbols, func(e expr.Expr) bool { return FieldOf(e) == field })
	})
}

// Multiplier reports whether a field is like a pressure: one of several, and in the terms only by its slopes in space,
// where another field has second derivatives or a rate.
func (s *System) Multiplier(field expr.Expr) bool {
	inSpace := func(v expr.Expr) bool { return s.Domain.Variables[s.Domain.Index(v)].Spatial() }
	others := false
	for _, r := range Residuals(s.Sets) {
		for _, symbol := range Derivatives(r.Lowered) {
			own, by := symbol.Derivative()
			more := len(by) > 1 || len(by) == 1 && !inSpace(by[0])
			if more && own == field {
				return false
			}
			others = others || more
		}
	}
	return others && !s.Ordinary()
}
