package scale

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
)

// Gauge is a solution's fields and their derivatives on a survey's points.
type Gauge struct {
	survey *Survey
	values []expr.Points // of each set
}

// Measure gauges the solution that a function evaluates.
func (s *Survey) Measure(evaluate func(points expr.Points, symbols []expr.Expr) [][]float64) Gauge {
	g, wanted := Gauge{survey: s}, make([][]expr.Expr, len(s.points))
	for _, p := range s.probes {
		for _, symbol := range p.symbols {
			wanted[p.set] = append(wanted[p.set], form.FieldOf(symbol), symbol)
			for _, v := range s.system.Domain.Variables {
				if below, ok := lowerBy(symbol)[v.Symbol]; ok {
					wanted[p.set] = append(wanted[p.set], below)
				}
			}
		}
	}
	for set, symbols := range wanted {
		for _, u := range s.system.Unknowns {
			symbols = append(symbols, u.Symbol)
		}
		g.values = append(g.values, expr.Points{})
		for i, values := range evaluate(s.points[set], symbols) {
			g.values[set][symbols[i]] = values
		}
	}
	return g
}

// lowerBy returns the derivatives that are one order below a symbol, by the variable that each lacks.
func lowerBy(symbol expr.Expr) map[expr.Expr]expr.Expr {
	field, by := symbol.Derivative()
	below := map[expr.Expr]expr.Expr{}
	for i, v := range by {
		below[v] = field.D(slices.Delete(slices.Clone(by), i, i+1)...)
	}
	return below
}

// Spread returns a field's standard deviation.
func (g Gauge) Spread(field expr.Expr) float64 {
	var all []float64
	for _, values := range g.values {
		all = append(all, values[field]...)
	}
	return deviation(all, mean(all))
}

// Magnitude returns a symbol's mean absolute value, on the set where that is largest.
func (g Gauge) Magnitude(symbol expr.Expr) (most float64) {
	for _, values := range g.values {
		most = max(most, magnitude(values[symbol]))
	}
	return most
}

// Size is how large a residual may be.
type Size struct {
	Parts    float64 // the sum of its parts' magnitudes
	Critical float64 // the residual that would make the error as large as the fields
}

// Marching is the variable that a solver marches along, and whether it goes towards higher values (1) or lower (-1).
type Marching struct {
	Variable  expr.Expr
	Direction float64
}

// Sizes returns that of each residual, given each field's.
//
// An equation's residual adds up across the domain. So its critical size takes each derivative one order lower,
// and divides by the length: a fast wave can fade away on a residual that is small beside its parts.
func (g Gauge) Sizes(fields map[expr.Expr]float64, m Marching) (sizes []Size) {
	// On a face a derivative may be 0, so all sets count.
	typical := func(symbol expr.Expr) float64 {
		size := fields[form.FieldOf(symbol)] * g.survey.rate(symbol)
		if symbol.Op() == expr.OpD {
			return max(size, g.Magnitude(symbol))
		}
		return size
	}
	for _, p := range g.survey.probes {
		slopes, order, size := p.slopes(g.values[p.set], p.symbols), 0, Size{}
		for _, symbol := range p.symbols {
			order = max(order, form.OrderIn(symbol, m.Variable))
		}
		for i, symbol := range p.symbols {
			field := form.FieldOf(symbol)
			if g.survey.system.Estimated(field) && p.role != form.Reading && len(p.symbols) > 1 {
				continue
			}
			slope, integrated := magnitude(slopes[i]), 0.0
			for v, below := range lowerBy(symbol) {
				if order == 0 || v == m.Variable && form.OrderIn(symbol, v) == order {
					integrated = max(integrated, typical(below)/(2*g.survey.radius(field, v)))
				}
			}
			size.Parts += slope * typical(symbol)
			size.Critical += slope * integrated
			if order == 1 && symbol == field.D(m.Variable) {
				size.Critical += max(math.Copysign(1, mean(slopes[i])*m.Direction)*g.dissipation(p, slopes, field), 0) * fields[field]
			}
		}
		if p.role != form.Equation {
			size.Critical = size.Parts
		}
		sizes = append(sizes, size)
	}
	return sizes
}

// dissipation returns the rate at which an equation's even derivatives wear down the slowest wave of a field. An
// equation that forgets its errors, as diffusion does, can bear a larger residual.
func (g Gauge) dissipation(p probe, slopes [][]float64, field expr.Expr) (sum float64) {
	for i, symbol := range p.symbols {
		if of, by := symbol.Derivative(); of == field && len(by)%2 == 0 && len(slices.Compact(by)) <= 1 {
			sum += math.Pow(-1, float64(len(by)/2)) * mean(slopes[i]) * g.survey.rate(symbol)
		}
	}
	return sum
}

// Sizes returns what each field's error is measured against, given its mean and its spread. A field that is flat
// would shrink without end, so it counts as a small share of its level, or of what the formulas suggest.
func Sizes(guessed, means, spreads []float64) []float64 {
	sizes, moved := make([]float64, len(spreads)), shareMoved(guessed, spreads)
	for i, spread := range spreads {
		if sizes[i] = max(spread, 1e-7*math.Abs(means[i]), 1e-4*guessed[i]*moved); !(sizes[i] > 0) {
			sizes[i] = guessed[i]
		}
	}
	return sizes
}

// Against is [Sizes] for a comparison with a poorer solve, whose fields have some other spreads. A tiny field that shrinks
// as the solve improves is zero, and all that there is of it is error. It counts as large as the formulas suggest.
func Against(guessed, means, spreads, poorer []float64) []float64 {
	sizes, moved := Sizes(guessed, means, spreads), shareMoved(guessed, spreads)
	for i, spread := range spreads {
		if usual := guessed[i] * moved; spread < 1e-3*usual && spread < poorer[i]/1.5 {
			sizes[i] = max(sizes[i], usual)
		}
	}
	return sizes
}

// shareMoved returns the most that any field varies, over what the formulas suggest, and at most 1.
func shareMoved(guessed, spreads []float64) (share float64) {
	for i, spread := range spreads {
		share = max(share, spread/guessed[i])
	}
	return min(share, 1)
}
