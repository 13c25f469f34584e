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
		if err := r.checkRange(e, arg, samples[arg]); err != nil {
			return err
		}
	}
	_ = made
	return nil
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

// checkRange compares the rows of one argument with its range: a variable's own, or else that of its samples.
func (r *reader) checkRange(e *tableEntry, arg int, samples []float64) error {
	a := e.args[arg]
	needed := a.Reach
	if needed == (expr.Interval{}) {
		samples = slices.DeleteFunc(slices.Clone(samples), math.IsNaN)
		if len(samples) == 0 {
			return nil
		}
		needed = expr.Interval{Low: slices.Min(samples), High: slices.Max(samples)}
	}
	low, high, length := slices.Min(a.Values), slices.Max(a.Values), needed.High-needed.Low
	ranges := fmt.Sprintf("%s has rows from %s = %.6g to %.6g, but %[2]s runs from %.6[5]g to %.6[6]g", e.key, a.Name, low, high, needed.Low, needed.High)
	slack := table.Slack * min(length, 2*(high-low))
	if length == 0 {
		ranges = fmt.Sprintf("%s has rows from %s = %.6g to %.6g, but %[2]s is %.6[5]g", e.key, a.Name, low, high, needed.Low)
		slack = table.Slack * (high - low)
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
