package export

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/report/plots"
)

// drawLines draws quantities of one variable, with any readings of them.
func (e *exporter) drawLines(quantities []*quantity) {
	along := quantities[0].axes[0]
	g := e.ownGrid(quantities, quantities[0].axes, finePoints, nil)
	values, errs := e.values(g, quantities...), e.errors(g, quantities...)
	for i, q := range quantities {
		l := line{q, along.Symbol.Name(), e.estimateName(), g.points[along.Symbol], values[i], errs[i], e.exact(g, q)}
		var dots []plots.Curve
		for _, r := range e.readingsOf(q) {
			dots = append(dots, dotsOf("readings", r.Points[along.Symbol], r.Values, r.Sigma))
		}
		e.draw(q.picture, l.panels(dots))
	}
}

// drawLaws draws unknown functions of one field against that field, over the values that it takes.
func (e *exporter) drawLaws(laws []*quantity) {
	axes := laws[0].axes
	g := e.gridOf(laws, axes[:min(len(axes), mostTableAxes)], e.afford(coarsePoints), nil)
	arguments := e.eval(laws[0].argument, g.points)
	values, errs := e.values(g, laws...), e.errors(g, laws...)
	holds := e.inside(g.points, laws[0].argument)
	for k, q := range laws {
		var order []int
		for i, x := range arguments {
			if holds[i] && !math.IsNaN(x+values[k][i]) {
				order = append(order, i)
			}
		}
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(arguments[i], arguments[j]) })
		sorted := func(column []float64) []float64 {
			if column == nil {
				return nil
			}
			return pick(column, order)
		}
		e.draw(q.picture, line{q, q.argument.Name(), e.estimateName(), sorted(arguments), sorted(values[k]), sorted(errs[k]), sorted(e.exact(g, q))}.panels(nil))
	}
}

// line is a quantity against one thing. Its errors and its exact values may be nil.
type line struct {
	*quantity
	against, estimate         string // the names of that thing, and of the errors
	xs, values, errors, exact []float64
}

// panels returns the curve, and then its errors. An unknown function has two standard errors on each side, about 95%.
func (l line) panels(dots []plots.Curve) []plots.Panel {
	curves := []plots.Curve{{X: l.xs, Y: l.values}}
	var errs []plots.Curve
	if l.errors != nil && l.kind == unknownFunction {
		curves[0].Name, curves[0].Spread = "fitted ± 2 standard errors", floats.ScaleTo(make([]float64, len(l.xs)), 2, l.errors)
	} else if l.errors != nil {
		errs = append(errs, plots.Curve{Name: l.estimate, X: l.xs, Y: slices.Clone(l.errors)})
	}
	if l.exact != nil {
		misses := make([]float64, len(l.xs))
		for i, x := range l.exact {
			misses[i] = math.Abs(l.values[i] - x)
		}
		errs = append(errs, plots.Curve{Name: "true", X: l.xs, Y: misses})
		if l.kind == unknownFunction {
			curves = append(curves, plots.Curve{Name: "exact", X: l.xs, Y: l.exact, Dashed: true})
		}
	}
	panels := []plots.Panel{plots.Curves(plots.Labels{Title: l.name, X: l.against}, false, append(curves, dots...)...)}
	if errs == nil {
		return panels
	}
	// An error passes through 0 again and again, and those dips would take up most of a logarithmic axis.
	for _, curve := range errs {
		floor := 1e-4 * plots.Range(curve.Y).High
		for i, y := range curve.Y {
			curve.Y[i] = max(y, floor)
		}
	}
	return append(panels, plots.Curves(plots.Labels{Title: "error in " + l.name, X: l.against}, true, errs...))
}
