package scale

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
)

// guesser works out each field's level and size from the terms alone, before there is a solution.
type guesser struct {
	survey          *Survey
	random          func() *rand.Rand     // a new source of the same numbers
	offsets, scales map[expr.Expr]float64 // of the fields that are settled so far
}

// Guess returns each field's offset, and the size of each field and then of each unknown.
func (s *Survey) Guess(random func() *rand.Rand) (offsets, scales []float64) {
	g := guesser{s, random, map[expr.Expr]float64{}, map[expr.Expr]float64{}}
	for _, n := range s.system.Networks {
		if n.Guess != nil {
			g.offsets[n.Fields[0]], g.scales[n.Fields[0]] = n.Guess.Start, cmp.Or(unit(*n.Guess), 1)
		}
	}
	fields := s.system.Fields()
	settle(fields, g.offsets, g.offset, func(expr.Expr) float64 { return 0 })
	settle(fields, g.scales, g.scale, func(field expr.Expr) float64 { return cmp.Or(math.Abs(g.offsets[field]), 1) })
	for _, field := range fields {
		offsets, scales = append(offsets, g.offsets[field]), append(scales, g.scales[field])
	}
	for _, u := range s.system.Unknowns {
		scales = append(scales, cmp.Or(unit(u.Guess), g.unknown(u.Symbol), 1))
	}
	return offsets, scales
}

func unit(g form.Guess) float64 {
	if g.Free {
		return 1
	}
	return math.Abs(g.Start)
}

// settle gives each field a value: first by the strongest kind of evidence, and then by what that lets follow.
func settle(fields []expr.Expr, known map[expr.Expr]float64, find func(field expr.Expr, evidence int) (float64, bool), otherwise func(expr.Expr) float64) {
	const kinds = 4
	for evidence := 0; len(known) < len(fields); evidence++ {
		for _, field := range fields {
			if _, ok := known[field]; ok {
				continue
			}
			if evidence == kinds {
				known[field], evidence = otherwise(field), -1
				break
			}
			if x, ok := find(field, evidence); ok {
				known[field], evidence = x, -1
				break
			}
		}
	}
}

// flat returns a probe's symbols where each field is its offset, and each unknown its start.
func (g guesser) flat(p probe) expr.Points {
	values := expr.Points{}
	for _, symbol := range p.symbols {
		values[symbol] = p.constant(g.offsets[symbol])
	}
	for _, u := range g.survey.system.Unknowns {
		values[u.Symbol] = p.constant(u.Start)
	}
	return values
}

// typical is flat with each settled field, and its derivatives, off by about their size.
func (g guesser) typical(p probe) expr.Points {
	values, random := g.flat(p), g.random()
	for _, symbol := range p.symbols {
		size := g.scales[form.FieldOf(symbol)] * g.survey.rate(symbol)
		for i := range values[symbol] {
			values[symbol][i] += size * (2*random.Float64() - 1)
		}
	}
	return values
}

// offset returns the constant that best meets the terms in which all other fields have theirs. The
// evidence is values and readings, then other conditions, and then equations.
func (g guesser) offset(field expr.Expr, evidence int) (float64, bool) {
	var levels []float64
	for _, p := range g.survey.probes {
		open := slices.ContainsFunc(p.symbols, func(symbol expr.Expr) bool {
			_, settled := g.offsets[symbol]
			return symbol.Op() == expr.OpField && symbol != field && !settled
		})
		if open || !slices.Contains(p.symbols, field) || evidence < 2 && p.role == form.Equation || evidence < 1 && len(p.symbols) > 1 {
			continue
		}
		// Gauss-Newton, on one number.
		values, level, step := g.flat(p), 0.0, math.NaN()
		for range 50 {
			values[field] = p.constant(level)
			slope := expr.Diff(p.residual, field)
			sums := p.at(values, p.residual.Mul(slope), slope.Mul(slope))
			if step = mean(sums[0]) / mean(sums[1]); math.IsNaN(step) && level == 0 {
				step = -1 // a logarithm, perhaps
			}
			if level -= step; math.Abs(step) <= 1e-9*math.Abs(level) || math.IsNaN(step) {
				break
			}
		}
		if math.Abs(step) <= 1e-9*math.Abs(level) {
			levels = append(levels, level)
		}
	}
	return mean(levels), len(levels) > 0
}

// scale returns how far a field must vary to balance what drives it: first the forcing of terms that
// have no other open field, then the settled fields that share a condition with it, and then an equation.
func (g guesser) scale(field expr.Expr, evidence int) (float64, bool) {
	var sizes []float64
	for _, p := range g.survey.probes {
		if !p.uses(field) {
			continue
		}
		forcing, open := deviation(p.at(g.flat(p), p.residual)[0], 0), false
		var own, others, rounding float64
		for i, slope := range p.slopes(g.typical(p), p.symbols) {
			symbol := p.symbols[i]
			_, settled := g.scales[form.FieldOf(symbol)]
			rounding += 1e-13 * magnitude(slope) * math.Abs(g.offsets[symbol])
			if form.FieldOf(symbol) == field {
				own += magnitude(slope) * g.forcedRate(p, symbol, forcing)
			} else {
				others, open = others+magnitude(slope)*g.survey.rate(symbol)*g.scales[form.FieldOf(symbol)], open || !settled && magnitude(slope) > 0
			}
		}
		if forcing <= rounding {
			forcing = 0
		}
		if evidence > 0 {
			forcing = max(forcing, others)
		}
		if forcing > 0 && own > 0 && (evidence == 3 || !open) && (evidence != 1 || p.role != form.Equation) {
			sizes = append(sizes, forcing/own)
		}
	}
	if len(sizes) == 0 {
		return 0, false
	}
	if evidence < 2 {
		return slices.Max(sizes), true
	}
	// One equation drives the field. In the others it may matter little, so they only bound it.
	return slices.Min(sizes), true
}

// forcedRate is [Survey.rate] for a field that varies as fast as a term's forcing does.
func (g guesser) forcedRate(p probe, symbol expr.Expr, forcing float64) float64 {
	field, by := symbol.Derivative()
	rate := 1.0
	for _, v := range by {
		fastest := g.survey.rate(field.D(v))
		if forcing > 0 {
			fastest = max(fastest, magnitude(p.at(g.flat(p), expr.Diff(p.residual, v))[0])/forcing)
		}
		rate *= fastest
	}
	return rate
}

// unknown returns the size at which an unknown that starts at 0 begins to matter, or 0.
func (g guesser) unknown(symbol expr.Expr) float64 {
	var sizes []float64
	for _, p := range g.survey.probes {
		values := g.typical(p)
		sizes = append(sizes, deviation(p.at(values, p.residual)[0], 0)/magnitude(p.slopes(values, []expr.Expr{symbol})[0]))
	}
	if sizes = slices.DeleteFunc(sizes, func(x float64) bool { return !(x > 0) || math.IsInf(x, 0) }); len(sizes) == 0 {
		return 0
	}
	return math.Exp(average(sizes, math.Log))
}
