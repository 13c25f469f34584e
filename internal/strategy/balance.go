package strategy

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
)

// gauge is the fields and their derivatives at the present weights, on the probes' points.
type gauge struct {
	*stage
	values []map[expr.Expr][]float64 // for each site
	scales map[expr.Expr]float64
}

// lower returns the derivatives that are one order below a symbol.
func lower(symbol expr.Expr) (below map[expr.Expr]expr.Expr) {
	field, by := symbol.Derivative()
	below = map[expr.Expr]expr.Expr{}
	for i, v := range by {
		below[v] = field.D(slices.Delete(slices.Clone(by), i, i+1)...)
	}
	return below
}

func (s *stage) newGauge(weights []float64) gauge {
	g := gauge{s, make([]map[expr.Expr][]float64, len(s.sites)), map[expr.Expr]float64{}}
	s.model.Weights.Copy(vector(weights))
	for site := range s.sites {
		var symbols []expr.Expr
		var last probe
		for _, p := range s.probes {
			if p.site != site {
				continue
			}
			for _, symbol := range p.symbols {
				symbols = append(symbols, form.FieldOf(symbol), symbol)
				for _, v := range s.problem.Domain.Variables {
					if below, ok := lower(symbol)[v.Symbol]; ok {
						symbols = append(symbols, below)
					}
				}
			}
			last = p
		}
		for _, u := range s.problem.Unknowns {
			symbols = append(symbols, u.Symbol)
		}
		g.values[site] = map[expr.Expr][]float64{}
		for i, values := range evaluate(s.model, last.points, symbols) {
			g.values[site][symbols[i]] = values
		}
	}
	return g
}

// balance measures the fields, and weighs each term by the size of its parts. A size that has not moved
// by a factor of 2 stays as it was, so that the loss settles down.
func (s *stage) balance(trained bool) {
	g, w := s.newGauge(s.window.Weights), s.window
	keep := func(old, measured float64) float64 {
		if !(measured > 0) || math.IsInf(measured, 0) || measured > old/2 && measured < 2*old {
			return cmp.Or(old, 1)
		}
		return measured
	}
	w.Scales = slices.Clone(w.Scales)
	fields := s.problem.Fields()
	for i, field := range fields {
		// A field may be small only because it has yet to grow. And one that is really 0 would shrink
		// without end, until its terms took over.
		least := w.Scales[i]
		if trained && w.misfit(false) < Unsolved {
			least = w.Guessed[i] / 100
		}
		if !s.estimated(field) {
			w.Scales[i] = keep(w.Scales[i], max(g.spread(field), least))
		}
		g.scales[field] = w.Scales[i]
	}
	for i, u := range s.problem.Unknowns {
		if at := len(fields) + i; !u.Free {
			w.Scales[at] = keep(w.Scales[at], max(math.Abs(g.values[0][u.Symbol][0]), w.Guessed[at]))
		}
	}
	for i, p := range s.probes {
		t := &w.Terms[i]
		size, reach := g.sizes(p)
		t.Size = keep(t.Size, size)
		t.Reach = cmp.Or(reach, t.Size)
	}
	s.weigh()
}

func (s *stage) estimated(field expr.Expr) bool {
	return slices.ContainsFunc(s.problem.Networks, func(n form.Network) bool { return n.Guess != nil && n.Fields[0] == field })
}

// spread returns a field's standard deviation.
func (g gauge) spread(field expr.Expr) float64 {
	var all []float64
	for _, values := range g.values {
		all = append(all, values[field]...)
	}
	return deviation(all, mean(all))
}

// typical returns the size of a field or a derivative. On a face that may be 0, so all sites count.
func (g gauge) typical(symbol expr.Expr) float64 {
	size := g.scales[form.FieldOf(symbol)] * g.rate(symbol)
	for _, values := range g.values {
		if symbol.Op() == expr.OpD {
			size = max(size, magnitude(values[symbol]))
		}
	}
	return size
}

// sizes returns a term's [TermState.Size] and [TermState.Reach].
//
// An equation's residual adds up across the domain. So its reach takes each derivative one order lower,
// and divides by the length: a fast wave can fade away on a residual that is small beside its parts.
func (g gauge) sizes(p probe) (size, reach float64) {
	slopes, order := p.slopes(g.values[p.site], p.symbols), 0
	for _, symbol := range p.symbols {
		order = max(order, form.OrderIn(symbol, g.march.variable))
	}
	for i, symbol := range p.symbols {
		if g.estimated(form.FieldOf(symbol)) && !p.Measured && len(p.symbols) > 1 {
			continue
		}
		slope, most := magnitude(slopes[i]), 0.0
		size += slope * g.typical(symbol)
		for v, below := range lower(symbol) {
			if order == 0 || v == g.march.variable && form.OrderIn(symbol, v) == order {
				most = max(most, g.typical(below)/(2*g.radius(form.FieldOf(symbol), v)))
			}
		}
		if reach += slope * most; order == 1 && symbol == form.FieldOf(symbol).D(g.march.variable) {
			reach += g.damping(p, slopes, i)
		}
	}
	if !p.equation {
		reach = size
	}
	return size, reach
}

// damping returns how much further a residual can reach because the equation forgets its errors, as
// diffusion does. The symbol at that index is a field's rate of change.
func (g gauge) damping(p probe, slopes [][]float64, change int) (sum float64) {
	field := form.FieldOf(p.symbols[change])
	for i, symbol := range p.symbols {
		if of, by := symbol.Derivative(); of == field && len(by)%2 == 0 && len(slices.Compact(slices.Clone(by))) <= 1 {
			sum += math.Pow(-1, float64(len(by)/2)) * mean(slopes[i]) * g.rate(symbol)
		}
	}
	forward := (g.window.Low+g.window.High)/2 - g.march.anchor
	return max(math.Copysign(1, mean(slopes[change])*forward)*sum, 0) * g.scales[field]
}

// weigh sets each term's weight. An equation's parts are larger than the field's error that they stand
// for, so a condition counts for a little less.
func (s *stage) weigh() {
	const condition = 0.3
	w := s.window
	// Readings share one condition's weight, as maximum likelihood would have them.
	precision := func(i int) float64 {
		sigma := cmp.Or(s.probes[i].Sigma, w.Terms[i].Size)
		return float64(s.sites[s.probes[i].site].Points.Len()) / (sigma * sigma)
	}
	total := 0.0
	for i, t := range w.Terms {
		if t.Measured {
			total += precision(i) * max(t.Size*t.Size, t.Square)
		}
	}
	before := losses(w.Terms)
	for i := range w.Terms {
		t := &w.Terms[i]
		switch old := t.Weight; {
		case t.Measured:
			if t.Weight = s.probes[i].Weight * condition * w.Trust * precision(i) / total; t.Weight > old/2 && t.Weight < 2*old {
				t.Weight = old
			}
		case t.Equation:
			t.Weight = s.probes[i].Weight / (t.Size * t.Size)
		default:
			t.Weight = s.probes[i].Weight * condition / (t.Size * t.Size)
		}
	}
	if after := losses(w.Terms); after != before {
		w.History = slices.Clone(w.History)
		for i := range w.History {
			w.History[i] = [2]float64{w.History[i][0] * after[0] / before[0], w.History[i][1] * after[1] / before[1]}
		}
	}
}
