package export

import (
	"fmt"

	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report"
)

const frameCount = 11

func frameName(i int) string { return fmt.Sprintf("frame-%02d.vtk", i) }

// meshAxes returns the axes of fields.vtk, and the moments of its frames. In two or three dimensions of space it
// is the end of time, and frames lead up to it. In fewer, time and the parameters are axes too.
func meshAxes(file *problemfile.File) (axes []variable, frames []fixed) {
	axes, frames = ordered(file), []fixed{nil}
	if space := spaceOf(axes); len(space) > 1 {
		if time, ok := timeOf(axes); ok {
			frames = nil
			for _, t := range moments(time, frameCount) {
				frames = append(frames, fixed{time.Symbol: t})
			}
		}
		axes = space
	}
	return axes[:min(len(axes), 3)], frames
}

// meshPoints returns about how many a mesh has, and so a map that is to share its values.
func (s *sampler) meshPoints() float64 {
	if _, frames := meshAxes(s.file); len(frames) > 1 {
		return s.afford(framePoints)
	}
	return s.afford(finePoints)
}

// meshes writes fields.vtk, which has the errors too, and any frames with the list that gives ParaView their times.
func (e *exporter) meshes() {
	quantities, _ := splitByTable(e.quantities)
	axes, frames := meshAxes(e.file)
	if time, _ := timeOf(e.file.Variables); len(frames) > 1 {
		var series report.Series
		for i, at := range frames {
			g := e.gridOf(quantities, axes, e.meshPoints(), at)
			e.mesh(frameName(i), g, e.namedValues(g, quantities))
			series = append(series, report.Frame{Name: frameName(i), Time: at.of(time)})
		}
		e.write(seriesFile, series.JSON)
	}
	g := e.gridOf(quantities, axes, e.meshPoints(), frames[len(frames)-1])
	e.mesh(meshFile, g, e.namedValues(g, quantities).and(e.namedErrors(g, quantities)))
}

func (e *exporter) mesh(name string, g *grid, arrays named) {
	mesh := report.Mesh{Counts: g.counts, Inside: g.inside, Names: arrays.names, Values: arrays.columns}
	for _, v := range g.axes {
		mesh.Places = append(mesh.Places, g.points[v.Symbol])
	}
	e.write(name, mesh.VTK)
}
