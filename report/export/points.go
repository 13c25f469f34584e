package export

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report/plots"
)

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
		chart := plots.Chart{Labels: labels, Curves: sets}
		if len(axes) > 1 {
			p := planeOf(axes[0], axes[other])
			chart.Size, chart.Title = p.size, p.remark
		}
		panels = append(panels, chart.Panel())
	}
	return plots.Figure(panels...)
}
