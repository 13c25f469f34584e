// Package export writes a solution's fields as tables, meshes and plots.
package export

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/folder"
	"github.com/gopinn/gopinn/report/plots"
)

const frameCount, seriesFile = 11, "frames.vtk.series"

func frameName(i int) string { return fmt.Sprintf("frame-%02d.vtk", i) }

func plotName(field problemfile.Field) string {
	return fmt.Sprintf("plot-%.50s.png", field.Symbol.Name())
}

// Names returns those of the files that [Write] writes for a problem.
func Names(file *problemfile.File) []string {
	names := []string{"fields.csv", "errors.csv", "fields.vtk", "loss.png"}
	for _, field := range file.Fields {
		names = append(names, plotName(field))
	}
	if _, frames := meshAxes(file); len(frames) > 1 {
		for i := range frames {
			names = append(names, frameName(i))
		}
		names = append(names, seriesFile)
	}
	return names
}

// Write scores the solution into a result, and writes its fields and plots.
func Write(out *folder.Folder, file *problemfile.File, solution *pinn.Solution, history plots.Curve, result *report.Result) error {
	s := sampler{file, solution}
	var drawing errgroup.Group
	drawing.Go(func() error {
		return errors.Join(s.pictures(out), draw(out, "loss.png", plots.Curves(plots.Labels{Title: "scaled loss", X: "step"}, true, history)))
	})
	axes := ordered(file)[:min(len(file.Variables), 5)]
	whole, err := s.grid(axes, 40_000*math.Pow(2, float64(len(axes)-2)), nil)
	if err == nil {
		s.score(whole, result)
		err = errors.Join(out.Write("fields.csv", s.csv(whole, setting.Names(file.FieldSymbols()...), whole.values)), s.errorTable(out, axes))
	}
	return errors.Join(err, s.meshes(out), drawing.Wait())
}

func (s sampler) score(g *grid, result *report.Result) {
	first := true
	for i, field := range s.file.Fields {
		var values, exact []float64
		for j, x := range s.exact(g, i) {
			if !math.IsNaN(x+g.values[i][j]) && !math.IsInf(x, 0) {
				values, exact = append(values, g.values[i][j]), append(exact, x)
			}
		}
		if exact == nil {
			continue
		}
		metrics := pinn.Score(values, exact)
		scored := report.NewMetrics(metrics)
		scored.OverSpread = new(report.Number(math.Sqrt(metrics.MSE) / stat.PopStdDev(exact, nil)))
		if first {
			scored.ErrorEstimate = result.ErrorEstimate
			result.Metrics, first = scored, false
		}
		scored.ErrorEstimate = result.Fields[field.Symbol.Name()].ErrorEstimate
		result.Fields[field.Symbol.Name()] = scored
	}
}

func (s sampler) errorTable(out *folder.Folder, axes []problemfile.Variable) error {
	g, err := s.grid(axes, 10_000, nil)
	if err != nil {
		return err
	}
	names, columns, err := s.errors(g)
	if names == nil {
		return err
	}
	return out.Write("errors.csv", s.csv(g, names, columns))
}

// csv returns a table of the variables, and then of some values.
func (s sampler) csv(g *grid, valueNames []string, values [][]float64) []byte {
	var names []string
	var columns [][]float64
	for _, v := range s.file.Variables {
		names, columns = append(names, v.Symbol.Name()), append(columns, g.points[v.Symbol])
	}
	var b bytes.Buffer
	_ = WriteHeader(&b, append(names, valueNames...)) // a buffer does not fail
	b.Write(AppendRows(nil, append(columns, values...), g.inside))
	return b.Bytes()
}

// meshAxes returns the axes of fields.vtk, and the moments of its frames. In two or three dimensions of space it
// is the end of time, and frames lead up to it. In fewer, time and the parameters are axes too.
func meshAxes(file *problemfile.File) (axes []problemfile.Variable, frames []pinn.Points) {
	axes, frames = ordered(file), []pinn.Points{nil}
	if space := slices.DeleteFunc(slices.Clone(axes), func(v problemfile.Variable) bool { return !v.Space }); len(space) > 1 {
		if i := slices.IndexFunc(axes, func(v problemfile.Variable) bool { return v.Time }); i >= 0 {
			frames = moments(axes[i], frameCount)
		}
		axes = space
	}
	return axes[:min(len(axes), 3)], frames
}

// meshes writes fields.vtk, and any frames with the list that gives ParaView their times.
func (s sampler) meshes(out *folder.Folder) error {
	axes, frames := meshAxes(s.file)
	var series report.Series
	for i, at := range frames {
		g, err := s.grid(axes, 40_000, at)
		if err != nil {
			return err
		}
		mesh := report.Mesh{Counts: g.counts, Inside: g.inside, Names: setting.Names(s.file.FieldSymbols()...), Values: g.values}
		for _, v := range axes {
			mesh.Places = append(mesh.Places, g.points[v.Symbol])
		}
		if len(frames) > 1 {
			err = out.Write(frameName(i), mesh.VTK())
			for _, time := range at {
				series = append(series, report.Frame{Name: frameName(i), Time: time[0]})
			}
		}
		if err == nil && i == len(frames)-1 {
			err = s.lastMesh(out, g, mesh)
		}
		if err != nil {
			return err
		}
	}
	if series == nil {
		return nil
	}
	return out.Write(seriesFile, series.JSON())
}

// lastMesh writes fields.vtk, which has the errors too.
func (s sampler) lastMesh(out *folder.Folder, g *grid, mesh report.Mesh) error {
	names, errs, err := s.errors(g)
	if err != nil {
		return err
	}
	mesh.Names, mesh.Values = slices.Concat(mesh.Names, names), slices.Concat(mesh.Values, errs)
	return out.Write("fields.vtk", mesh.VTK())
}

// moments returns n evenly spaced values of a variable, each by itself.
func moments(v problemfile.Variable, n int) (all []pinn.Points) {
	for _, x := range pinn.Line(v.Symbol, v.Low, v.High, n)[v.Symbol] {
		all = append(all, pinn.Points{v.Symbol: {x}})
	}
	return all
}
