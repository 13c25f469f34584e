package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
)

// checkSign refuses a cubic that swings below 0 between positive values. Those are often a conductivity or a density,
// and a negative one makes a problem ill-posed. Values that die away to nothing, as a source's do, are let pass.
func (t *Table) checkSign(values []float64, args []Argument) error {
	const nothing = 1e-9 // of the largest value
	if slices.Min(values) <= nothing*slices.Max(values) {
		return nil
	}
	var reach [3]expr.Interval
	for arg, a := range args {
		reach[arg] = a.Reach
	}
	p, found := t.Below(0, reach)
	if !found {
		return nil
	}
	return fmt.Errorf("every value is above 0, but the cubic through them swings to %.3g at %s: take linear, add rows where it is steep, or tabulate the logarithm", t.At(p[0], p[1], p[2]), t.Place(p))
}

// Place returns some values of the arguments in words, as in "x = 1, y = 2".
func (t *Table) Place(p [3]float64) string {
	var parts []string
	for arg, name := range t.args {
		parts = append(parts, fmt.Sprintf("%s = %.6g", name, p[arg]))
	}
	return strings.Join(parts, ", ")
}

// Below looks for a place where the table is below a level, by halving the box whose bound is lowest. An argument
// whose interval is zero takes its whole span. It gives up after 2,000 halvings, so it may miss a shallow dip.
func (t *Table) Below(level float64, within [3]expr.Interval) (place [3]float64, found bool) {
	type candidate struct {
		box
		bound float64
		depth int
	}
	whole := t.span
	for arg := range t.args {
		if within[arg] != (expr.Interval{}) {
			side := narrow(expr.Interval{Low: whole.low[arg], High: whole.high[arg]}, within[arg])
			whole.low[arg], whole.high[arg] = side.Low, side.High
		}
	}
	open := []candidate{{box: whole}} // with the lowest bound last
	for tries := 0; tries < 2000 && len(open) > 0; tries++ {
		c := open[len(open)-1]
		open = open[:len(open)-1]
		centre, arg := c.centre(), c.depth%len(t.args)
		if t.pieces.at(centre) < level {
			return centre, true
		}
		lower, upper := c.box, c.box
		lower.high[arg], upper.low[arg] = centre[arg], centre[arg]
		for _, half := range []box{lower, upper} {
			if bound := t.pieces.bounds(half).Low; bound < level {
				at := len(open)
				for at > 0 && open[at-1].bound < bound {
					at--
				}
				open = slices.Insert(open, at, candidate{half, bound, c.depth + 1})
			}
		}
	}
	return place, false
}
