package patch

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// shift is a level below all the modes. The map that solves the equations there, with a field as their source, has the
// lowest modes as its largest.
type shift struct {
	level float64
	gap   float64 // about how far the modes are from it
	// side is 1, or -1 if the levels fall without end so that the highest come first, or 0 if that is yet to be seen.
	side float64
}

// firstShift returns one from the equations' coefficients at a mesh's places. No level lies below the least of the
// potential, but for what a condition that feeds a field at the boundary adds.
func (s *Steady) firstShift(m *mesh) shift {
	points := expr.Points{}
	for _, c := range m.cells {
		for _, place := range c.places {
			for a, v := range s.setup.space.axes {
				points[v.Symbol] = append(points[v.Symbol], place[a])
			}
		}
	}
	system, level := s.setup.system, s.setup.whole.Modal.Level
	low, high, rise, feed, gaps := math.Inf(1), math.Inf(-1), 0.0, 0.0, []float64(nil)
	for _, set := range system.Sets {
		for _, r := range set.Residuals {
			residual := expr.Expand(r.Lowered)
			if !set.Interior() {
				feed = max(feed, feeding(system, residual, set.Region))
				continue
			}
			mass := expr.Diff(residual, level).Neg()
			if mass.IsZero() {
				continue
			}
			field := form.FieldOf(form.Derivatives(mass)[0])
			stiffness := expr.Substitute(map[expr.Expr]expr.Expr{level: expr.Const(0)})(residual)
			levelAt := func(radians float64) expr.Expr {
				return onWave(system, stiffness, field, radians).Div(onWave(system, mass, field, radians))
			}
			var parts []expr.Expr
			for _, symbol := range slices.DeleteFunc(form.Derivatives(stiffness), func(e expr.Expr) bool { return e == field }) {
				parts = append(parts, expr.Diff(stiffness, symbol).Scale(waveGain(system, symbol, 1)).Abs())
			}
			values, _ := expr.Evaluate(points, levelAt(1e-2), levelAt(1e3).Sub(levelAt(1)), expr.Sum(parts...).Div(onWave(system, mass, field, 1).Abs())) // the terms are linear
			for i, potential := range values[0] {
				if finite.All(potential, values[1][i], values[2][i]) {
					low, high, rise, gaps = min(low, potential), max(high, potential), rise+float64(cmp.Compare(values[1][i], 0)), append(gaps, values[2][i])
				}
			}
		}
	}
	if gaps == nil {
		return shift{gap: 1}
	}
	slices.Sort(gaps)
	gap := cmp.Or(gaps[len(gaps)/2], 1) * (0.37 + 4*feed*feed)
	if rise < 0 {
		return shift{high + gap, gap, -1}
	}
	return shift{low - gap, gap, min(rise, 1)}
}

// waveGain returns the size of a derivative of a wave with that many radians across each variable's range.
func waveGain(system *form.System, symbol expr.Expr, radians float64) float64 {
	gain := 1.0
	for _, v := range system.Domain.Variables {
		gain *= math.Pow(radians/v.Length(), float64(form.OrderIn(symbol, v.Symbol)))
	}
	return gain
}

// onWave returns what a linear formula multiplies such a wave in one field by, at a crest.
func onWave(system *form.System, formula, field expr.Expr, radians float64) expr.Expr {
	sum := expr.Const(0)
	for _, symbol := range form.Derivatives(formula) {
		if order := expr.Order(symbol); form.FieldOf(symbol) == field && order%2 == 0 {
			sum = sum.Add(expr.Diff(formula, symbol).Scale(waveGain(system, symbol, radians) * float64(1-order%4)))
		}
	}
	return sum
}

// feeding returns how many times the field may fall by e across the domain, where a condition such as u_n = k u makes
// it grow towards the boundary.
func feeding(system *form.System, condition expr.Expr, where *region.Region) (most float64) {
	where, err := where.WithNormals()
	if err != nil {
		return 0
	}
	points := where.Draw(64, rand.New(rand.NewPCG(0, 0)))
	for _, field := range system.Fields() {
		outward := expr.Const(0)
		for _, v := range system.Domain.Space() {
			outward = outward.Add(expr.Diff(condition, field.D(v.Symbol)).Mul(v.Normal()).Scale(1 / v.Length()))
		}
		values, err := expr.Evaluate(points, expr.Diff(condition, field).Neg().Div(outward))
		for i := 0; err == nil && i < points.Len(); i++ {
			if finite.All(values[0][i]) {
				most = max(most, values[0][i])
			}
		}
	}
	return most
}

// next returns a better shift, given the levels that this one has shown, and whether it is worth another factor. It
// comes up from below by steps, so that it leaves no mode far behind.
func (s shift) next(levels []float64) (_ shift, moved bool) {
	if s.side == 0 {
		above := len(slices.DeleteFunc(slices.Clone(levels), func(level float64) bool { return level < s.level }))
		s.side = math.Copysign(1, float64(2*above-len(levels)))
	}
	first, last := slices.Min(levels), slices.Max(levels)
	if s.side < 0 {
		first, last = last, first
	}
	distance, spread := s.side*(first-s.level), math.Abs(last-first)
	switch s.gap = max(spread, distance); {
	case distance < 1e-3*spread:
		s.level = first - s.side*spread/10
	case distance > spread && spread > 1e-9*distance:
		s.level += 0.7 * s.side * distance
	default:
		return s, false
	}
	return s, true
}
