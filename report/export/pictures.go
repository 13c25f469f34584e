package export

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report/folder"
	"github.com/gopinn/gopinn/report/plots"
)

// pictures draws one of each field, against its first two variables. A third has three panels. With an
// exact solution, the last panel is the error of the one before.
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
