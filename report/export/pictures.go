package export

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report/folder"
	"github.com/gopinn/gopinn/report/plots"
)

// pictures draws one of each field, against its first two variables. A third has three panels. Then come the
// last of those panels' estimated error, and its true one if there is an exact solution.
func (s sampler) pictures(out *folder.Folder) error {
	for i, field := range s.file.Fields {
		axes := slices.DeleteFunc(ordered(s.file), func(v problemfile.Variable) bool { return field.Of != nil && !slices.Contains(field.Of, v.Symbol) })
		cuts, name := []pinn.Points{nil}, field.Symbol.Name()
		if len(axes) > 2 {
			last := max(slices.IndexFunc(axes, func(v problemfile.Variable) bool { return v.Time }), 2)
			if cuts = moments(axes[last], 3); axes[last].Space {
				cuts = moments(axes[last], 5)[1:4]
			}
			axes = axes[:2]
		}
		var panels []plots.Panel
		for j, at := range cuts {
			g, err := s.grid(axes, 40_000, at)
			if err != nil {
				return err
			}
			title := name
			for v, value := range at {
				title += fmt.Sprintf(" at %v = %.4g", v, value[0])
			}
			if panels = append(panels, g.panel(title, name, g.values[i])); j < len(cuts)-1 {
				continue
			}
			doubts, err := s.doubts(g)
			if err != nil {
				return err
			}
			if estimated, band := doubts[i].values, doubts[i].band; estimated != nil && band && len(axes) == 1 {
				panels[len(panels)-1] = g.banded(title, name, g.values[i], estimated)
			} else if estimated != nil {
				panels = append(panels, g.panel(map[bool]string{true: "standard error of ", false: "estimated error in "}[band]+title, "error", estimated))
			}
			if errs := s.exact(g, i); errs != nil {
				for k, x := range errs {
					errs[k] = math.Abs(g.values[i][k] - x)
				}
				panels = append(panels, g.panel("error in "+title, "error", errs))
			}
		}
		if err := draw(out, plotName(field), panels...); err != nil {
			return err
		}
	}
	return nil
}

func draw(f *folder.Folder, name string, panels ...plots.Panel) error {
	picture, err := plots.Figure(panels...)
	if err != nil {
		return err
	}
	return f.Write(name, picture)
}

func (g *grid) panel(title, name string, values []float64) plots.Panel {
	labels, xs := plots.Labels{Title: title, X: g.axes[0].Symbol.Name()}, g.points[g.axes[0].Symbol]
	if len(g.axes) == 1 {
		return plots.Curves(labels, false, plots.Curve{Name: name, X: xs, Y: values})
	}
	labels.Y = g.axes[1].Symbol.Name()
	low, high := plots.Range(values)
	return plots.Map(labels, xs, g.points[g.axes[1].Symbol], values, low, high)
}

// banded returns a curve with two standard errors on each side, which is a band of about 95%.
func (g *grid) banded(title, name string, values, stdErrs []float64) plots.Panel {
	xs := g.points[g.axes[0].Symbol]
	edge := func(name string, k float64) plots.Curve {
		return plots.Curve{Name: name, X: xs, Y: floats.AddScaledTo(make([]float64, len(xs)), values, k, stdErrs)}
	}
	return plots.Curves(plots.Labels{Title: title, X: g.axes[0].Symbol.Name()}, false, edge(name, 0), edge("+ 2 standard errors", 2), edge("- 2 standard errors", -2))
}

// DrawPoints shows each region's, against the first variable and each of the next two. With one variable,
// each region has a row.
func DrawPoints(file *problemfile.File, inspection *pinn.Inspection) ([]byte, error) {
	const most = 5000 // of a region
	axes := ordered(file)
	var panels []plots.Panel
	for other := 1; other == 1 || other < min(len(axes), 3); other++ {
		labels := plots.Labels{X: axes[0].Symbol.Name()}
		var sets []plots.Curve
		drawn := map[string]bool{}
		for _, t := range inspection.Terms {
			where, n := file.Terms[t.Term].Where, min(t.Points.Len(), most)
			if drawn[where] {
				continue
			}
			drawn[where] = where != "readings"
			ys := slices.Repeat([]float64{float64(len(sets))}, n)
			if len(axes) > 1 {
				labels.Y, ys = axes[other].Symbol.Name(), t.Points[axes[other].Symbol][:n]
			}
			sets = append(sets, plots.Curve{Name: fmt.Sprintf("%.24s", where), X: t.Points[axes[0].Symbol][:n], Y: ys, Dots: true})
		}
		panels = append(panels, plots.Curves(labels, false, sets...))
	}
	return plots.Figure(panels...)
}
