package export

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report/plots"
)

// cut is a plane through some quantities' axes, and a grid on it.
type cut struct {
	plane
	*grid
	withErrors bool
	outlines   map[string]*plots.Outline // by the fields that confine it
}

// cutsOf returns those that show some quantities. A solid has a slice across each axis, at the last time. Otherwise
// the first two axes are the plane, and the third has three values.
func (s *sampler) cutsOf(quantities []*quantity) (cuts []*cut) {
	axes := quantities[0].axes
	add := func(p plane, total float64, at fixed, withErrors bool) {
		cuts = append(cuts, &cut{p, s.ownGrid(quantities, p.axes(), total, at), withErrors, map[string]*plots.Outline{}})
	}
	time, timed := timeOf(axes)
	switch space := spaceOf(axes); {
	case len(axes) == 2:
		add(planeOf(axes[0], axes[1]), s.meshPoints(), nil, true)
	case len(space) > 2:
		var at fixed
		if timed {
			at = at.with(time, moments(time, frameCount)[s.reached])
		}
		for i, p := range planesOf(space[:3], sliceSide, [2]int{0, 1}, [2]int{0, 2}, [2]int{1, 2}) {
			add(p, s.afford(coarsePoints), at.with(space[2-i], s.slicePlace(space[:3], 2-i)), true)
		}
	default:
		third, last := axes[2], frameCount-1 // time comes straight after space
		if third.Time {
			last = s.reached
		}
		frames := moments(third, frameCount) // so that the meshes' values serve
		for _, i := range slices.Compact([]int{0, last / 2, last}) {
			add(planeOf(axes[0], axes[1]), s.meshPoints(), fixed{third.Symbol: frames[i]}, i == last)
		}
	}
	return cuts
}

// slicePlace returns where to cut across one axis of a solid: as near its middle as has a fair part of the domain.
func (s *sampler) slicePlace(space []variable, across int) float64 {
	const side, fair = 21, 1.0 / 3
	g, v := s.grid(lattice{space, []int{side, side, side}, nil, true}), space[across]
	places, areas := moments(v, side), make([]int, side)
	for i, x := range g.points[v.Symbol] {
		if g.inside[i] {
			areas[slices.Index(places, x)]++
		}
	}
	// A slice that grazes a face would be inside or outside by rounding, so its neighbours count too, if any can.
	deep := make([]int, side)
	for i := 1; i < side-1; i++ {
		deep[i] = slices.Min(areas[i-1 : i+2])
	}
	if slices.Max(deep) > 0 {
		areas = deep
	}
	for step := range side/2 + 1 {
		for _, i := range []int{side/2 - step, side/2 + step} {
			if float64(areas[i]) >= fair*float64(slices.Max(areas)) {
				return places[i]
			}
		}
	}
	return places[side/2]
}

// drawMaps draws quantities of two or more variables. A quantity's cuts share one scale, and its errors another.
func (e *exporter) drawMaps(quantities []*quantity) {
	cuts := e.cutsOf(quantities)
	for _, c := range cuts {
		e.values(c.grid, quantities...) // all in one pass, to be looked up below
		if c.withErrors {
			e.errors(c.grid, quantities...)
		}
	}
	for _, q := range quantities {
		var values, estimated, exact []plots.Map
		for _, c := range cuts {
			title := q.name + placeOf(c.grid, q)
			m := e.mapOf(c, q.formula, title, e.withPeaks(c.grid, q))
			m.Marks = e.marksOf(c, q)
			if values = append(values, m); !c.withErrors {
				continue
			}
			if errs := e.errors(c.grid, q)[0]; errs != nil {
				what := e.estimateName() + " error in "
				if q.kind == unknownFunction {
					what = "standard error of "
				}
				estimated = append(estimated, e.mapOf(c, q.formula, what+title, errs))
			}
			if errs := e.trueError(c.grid, q); errs != nil {
				exact = append(exact, e.mapOf(c, q.formula, "true error in "+title, errs))
			}
		}
		shown, errs := panelsOf(values, plots.Linear), panelsOf(append(estimated, exact...), plots.Logarithmic)
		switch c := cuts[0]; {
		case len(spaceOf(q.axes)) > 2: // each slice has its error under it
			e.draw(q.picture, shown, errs)
		case len(cuts) > 1 || c.y.Space:
			e.draw(q.picture, append(shown, errs...))
		default:
			e.draw(q.picture, slices.Concat(shown, []plots.Panel{profiles(c, q.name, e.values(c.grid, q)[0])}, errs))
		}
	}
}

// panelsOf gives some maps one scale.
func panelsOf(maps []plots.Map, scaleOf func(...plots.Raster) plots.Scale) (panels []plots.Panel) {
	var rasters []plots.Raster
	for _, m := range maps {
		rasters = append(rasters, m.Raster)
	}
	scale := scaleOf(rasters...)
	for _, m := range maps {
		m.Scale = scale
		panels = append(panels, m.Panel())
	}
	return panels
}

// mapOf returns a column as a map, outlined where a formula has a meaning.
func (s *sampler) mapOf(c *cut, formula expr.Expr, title string, column []float64) plots.Map {
	m := plots.Map{Labels: c.labels(title), Raster: c.raster(column), Size: c.size}
	if !c.masked {
		return m
	}
	fields := s.confined(formula)
	key := fmt.Sprint(fields)
	if _, traced := c.outlines[key]; !traced {
		c.outlines[key] = s.outline(c, fields)
	}
	m.Outline = c.outlines[key]
	return m
}

// outline is nil if the fields fill the cut.
func (s *sampler) outline(c *cut, fields []expr.Expr) *plots.Outline {
	holds := s.holds(c.grid, fields)
	if !slices.Contains(holds, false) {
		return nil
	}
	gaps := make([]float64, len(holds))
	for i := range gaps {
		if !holds[i] {
			gaps[i] = math.NaN()
		}
	}
	return plots.Trace(c.raster(gaps), c.size, func(xs, ys []float64) []bool {
		return s.inside(s.onPlane(c.grid, xs, ys), fields...)
	})
}

// onPlane returns any points in the plane of a grid of two axes.
func (s *sampler) onPlane(g *grid, xs, ys []float64) pinn.Points {
	points := pinn.Points{g.axes[0].Symbol: xs, g.axes[1].Symbol: ys}
	for _, v := range s.file.Variables {
		if points[v.Symbol] == nil {
			points[v.Symbol] = slices.Repeat([]float64{g.at.of(v)}, len(xs))
		}
	}
	return points
}

// profiles returns a map's rows at five values of time or of a parameter, since numbers are easier read from curves.
func profiles(c *cut, name string, column []float64) plots.Panel {
	const count = 5
	var curves []plots.Curve
	for k := range count {
		row := (k*(c.counts[1]-1) + count/2) / (count - 1)
		var indices []int
		for i := row; i < len(column); i += c.counts[1] {
			indices = append(indices, i)
		}
		curves = append(curves, plots.Curve{Name: valueOf(c.y, c.points[c.y.Symbol][row]), X: pick(c.points[c.x.Symbol], indices), Y: pick(column, indices)})
	}
	return plots.Curves(plots.Labels{Title: name, X: c.x.Symbol.Name()}, false, curves...)
}
