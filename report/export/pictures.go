package export

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
)

// pictures draws each quantity. Those with the same axes share their grids, and each pass through the model.
func (e *exporter) pictures() {
	for left := slices.Clone(e.quantities); len(left) > 0; {
		first := left[0]
		alike := func(q *quantity) bool {
			return slices.Equal(q.axes, first.axes) && q.argument == first.argument && slices.EqualFunc(q.integrals, first.integrals, slices.Equal)
		}
		group := slices.DeleteFunc(slices.Clone(left), func(q *quantity) bool { return !alike(q) })
		left = slices.DeleteFunc(left, alike)
		switch {
		case first.argument != (expr.Expr{}):
			e.drawLaws(group)
		case len(first.axes) == 1:
			e.drawLines(group)
		default:
			e.drawMaps(group)
		}
	}
}

// ownGrid returns one for some quantities by themselves, along some of their axes. Where they do not vary with all of
// space, a point stands for a whole line or plane of the domain, and so none is left out.
func (s *sampler) ownGrid(quantities []*quantity, axes []variable, total float64, at fixed) *grid {
	if len(axes) == 1 && slices.ContainsFunc(quantities, func(q *quantity) bool {
		return slices.Contains(slices.Concat(q.integrals...), axes[0].Symbol)
	}) {
		total = curvePoints
	}
	return s.grid(lattice{axes, s.countsFor(quantities, axes, total), at, s.fillsSpace(quantities[0].axes)})
}

func (s *sampler) fillsSpace(axes []variable) bool {
	return len(spaceOf(axes)) == len(spaceOf(s.file.Variables))
}

// estimateName says what kind of error an estimate is of. In a fit it leaves out what the readings' noise does.
func (s *sampler) estimateName() string {
	if len(s.file.Readings) > 0 {
		return "solver's"
	}
	return "estimated"
}

// placeOf says where a grid lies among a quantity's other axes, as in " at t = 1", or is empty if there are none.
func placeOf(g *grid, q *quantity) string {
	var parts []string
	for _, v := range q.axes {
		if !slices.Contains(g.axes, v) {
			parts = append(parts, valueOf(v, g.at.of(v)))
		}
	}
	if parts == nil {
		return ""
	}
	return " at " + strings.Join(parts, ", ")
}

// valueOf has enough digits to tell the values in a variable's range apart.
func valueOf(v variable, x float64) string {
	digits := 4 + max(int(math.Log10(max(-v.Low, v.High)/(v.High-v.Low))), 0)
	if math.Abs(x) < 1e-12*(v.High-v.Low) {
		x = 0
	}
	if math.Abs(x) < 1e7 {
		digits = max(digits, int(math.Log10(max(math.Abs(x), 1)))+1) // 86400, and not 8.64e+04
	}
	return fmt.Sprintf("%v = %.*g", v.Symbol, digits, x)
}
