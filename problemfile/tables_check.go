package problemfile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/table"
)

// checkTable returns an error if a table would give the problem values that its rows do not support.
func (r *reader) checkTable(e *tableEntry, made *table.Table) error {
	samples := r.sampleArguments(e)
	for arg := range e.args {
		if err := r.checkRange(e, arg, samples[arg], made.OnGrid()); err != nil {
			return err
		}
	}
	r.warnOfHoles(e, made)
	r.warnOfDip(e, made)
	if made.OnGrid() || slices.ContainsFunc(samples, func(s []float64) bool { return s == nil }) {
		return nil
	}
	return r.checkHull(e, made, samples)
}

// checkHull finds the point of the domain that is furthest outside scattered rows.
func (r *reader) checkHull(e *tableEntry, made *table.Table, samples [][]float64) error {
	var worst [3]float64
	furthest := 0.0
	for i := range samples[0] {
		var p [3]float64
		for arg := range samples {
			p[arg] = samples[arg][i]
		}
		if far := made.Outside(p[0], p[1], p[2]); far > furthest {
			worst, furthest = p, far
		}
	}
	gap := fmt.Sprintf("the rows of %s do not surround the whole domain: %s lies outside them, by %.2g%% of their extent", e.key, made.Place(worst), 100*furthest)
	if furthest > table.ScatteredSlack {
		return fmt.Errorf(`%s: add rows along the edge, or take interpolate = "nearest"`, gap)
	}
	if furthest > table.Slack {
		r.warnOfTable(e, "%s, and takes the value at their edge", gap)
	}
	return nil
}

// warnOfHoles points out rows that were likely meant for a grid.
func (r *reader) warnOfHoles(e *tableEntry, made *table.Table) {
	if missing, first := made.Missing(); missing > 0 && missing <= len(e.values)/3 {
		r.warnOfTable(e, "%s lacks %d of the rows of a full grid, the first at %s. So its rows count as scattered, and the solution may be slower and less exact: fill them in",
			e.key, missing, made.Place(first))
	}
}

// warnOfDip points out a cubic that goes well below 0 where no row does. The table refuses that if no row is 0 either.
func (r *reader) warnOfDip(e *tableEntry, made *table.Table) {
	const slight = 1e-3 // of the largest value
	if e.how != table.Cubic || slices.Min(e.values) < 0 {
		return
	}
	var reach [3]expr.Interval
	for arg, a := range e.args {
		reach[arg] = a.Reach
	}
	if p, found := made.Below(-slight*slices.Max(e.values), reach); found {
		r.warnOfTable(e, "no row of %s is negative, but the cubic through them is %.3g at %s: take linear if that matters", e.key, made.At(p[0], p[1], p[2]), made.Place(p))
	}
}

func (r *reader) warnOfTable(e *tableEntry, format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: %s", r.Path, e.line, fmt.Sprintf(format, args...)))
}

// sampleArguments returns each one's values at points of the domain, or nil if it rests on more than the variables.
func (r *reader) sampleArguments(e *tableEntry) [][]float64 {
	points, samples := r.pointsToCover(), make([][]float64, len(e.of))
	for arg, of := range e.of {
		if values, err := expr.Evaluate(points, of); err == nil {
			samples[arg] = values[0]
		}
	}
	return samples
}

// pointsToCover returns points of the domain. Many lie on the faces, edges and corners of its box, and on its middle
// planes, where formulas tend to have their extremes. There are none while the domain is not yet known.
func (r *reader) pointsToCover() pinn.Points {
	const count = 8000
	random, points := rand.New(rand.NewPCG(1, 2)), pinn.Points{}
	for _, v := range r.Variables {
		for range count {
			share := [...]float64{0, 0.5, 1, random.Float64()}[min(random.IntN(8), 3)]
			points[v.Symbol] = append(points[v.Symbol], v.Low*(1-share)+v.High*share)
		}
	}
	if len(r.Fields) == 0 {
		return nil
	}
	inside, err := r.Problem.Inside(points)
	if err != nil || !slices.Contains(inside, true) {
		return nil // a fault of the domain is listed by itself
	}
	for symbol, column := range points {
		points[symbol] = nil
		for i, x := range column {
			if inside[i] {
				points[symbol] = append(points[symbol], x)
			}
		}
	}
	return points
}

// checkRange compares the rows of one argument with its range: a variable's own, or else that of its samples. Scattered
// rows need only cover the domain, since they often come from a mesh of it.
func (r *reader) checkRange(e *tableEntry, arg int, samples []float64, onGrid bool) error {
	a, share := e.args[arg], table.Slack
	needed := a.Reach
	if !onGrid {
		share = table.ScatteredSlack
	}
	samples = slices.DeleteFunc(slices.Clone(samples), math.IsNaN)
	if len(samples) > 0 && (needed == expr.Interval{} || !onGrid) {
		needed = expr.Interval{Low: slices.Min(samples), High: slices.Max(samples)}
	} else if needed == (expr.Interval{}) {
		return nil
	}
	low, high, length := slices.Min(a.Values), slices.Max(a.Values), needed.High-needed.Low
	ranges := fmt.Sprintf("%s has rows from %s = %.6g to %.6g, but %[2]s runs from %.6[5]g to %.6[6]g", e.key, a.Name, low, high, needed.Low, needed.High)
	slack := share * min(length, 2*(high-low))
	if length == 0 {
		ranges = fmt.Sprintf("%s has rows from %s = %.6g to %.6g, but %[2]s is %.6[5]g", e.key, a.Name, low, high, needed.Low)
		slack = share * (high - low)
	}
	const otherUnits = 50 // a ratio of lengths, below that of minutes to seconds
	switch {
	case e.how != table.Nearest && (needed.Low < low-slack || needed.High > high+slack):
		return fmt.Errorf("%s: check the units, add rows, or narrow the range", ranges)
	case e.how != table.Nearest || length == 0:
	case needed.Low > high+slack || needed.High < low-slack:
		return fmt.Errorf("%s, so none is in range: check the units", ranges)
	case high > low && (high-low > otherUnits*length || length > otherUnits*(high-low)):
		r.warnOfTable(e, "%s: check the units", ranges)
	}
	return nil
}
