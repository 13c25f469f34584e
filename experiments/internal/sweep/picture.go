package sweep

import (
	"fmt"
	"math"
	"strings"

	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/plots"
)

// picture draws an output's reference, its values and their error.
func picture(b problems.Benchmark, scorer *problems.Scorer, output int, values []float64) ([]byte, error) {
	name, reference, errs := b.Outputs[output].Name, scorer.References[output], make([]float64, len(values))
	for i := range errs {
		errs[i] = math.Abs(values[i] - reference[i])
	}
	xs, labels := scorer.Points[b.Axes[0]], func(title string) plots.Labels {
		l := plots.Labels{Title: title, X: b.Axes[0].Name()}
		if len(b.Axes) > 1 {
			l.Y = b.Axes[1].Name()
		}
		return l
	}
	if len(b.Axes) == 1 {
		return plots.Figure(
			plots.Curves(labels(name), false, plots.Curve{Name: "reference", X: xs, Y: reference}, plots.Curve{Name: "PINN", X: xs, Y: values, Dashed: true}),
			plots.Curves(labels("absolute error"), false, plots.Curve{Name: "PINN", X: xs, Y: errs}))
	}
	ys := scorer.Points[b.Axes[1]]
	scale := plots.Between(plots.Range(reference))
	panel := func(title string, values []float64, scale plots.Scale) plots.Panel {
		return plots.Map{Labels: labels(title), Raster: plots.Gridded(xs, ys, values), Scale: scale}.Panel()
	}
	return plots.Figure(
		panel(name+", reference", reference, scale),
		panel(name+", PINN", values, scale),
		panel("absolute error", errs, plots.Between(plots.Span{High: plots.Range(errs).High})))
}

// timelines draws the error against the time for each row of the best recipe, with a line for each seed.
func timelines(rows []report.Row) (map[string][]byte, error) {
	pictures := map[string][]byte{}
	for _, row := range rows {
		var curves []plots.Curve
		for _, run := range row.Runs {
			if run == nil {
				continue
			}
			curve := plots.Curve{Name: fmt.Sprint("seed ", run.Setup.Seed)}
			for i, seconds := range run.History.Seconds {
				curve.X, curve.Y = append(curve.X, float64(seconds)), append(curve.Y, float64(run.History.L2[i]))
			}
			curves = append(curves, curve)
		}
		if curves == nil {
			continue
		}
		title := row.Setup.Experiment + " " + label(row.Setup)
		picture, err := plots.Figure(plots.Curves(plots.Labels{Title: title, X: "seconds", Y: "relative L2 error"}, true, curves...))
		if err != nil {
			return nil, err
		}
		pictures[strings.ReplaceAll(title, " ", "-")+"-best.png"] = picture
	}
	return pictures, nil
}
