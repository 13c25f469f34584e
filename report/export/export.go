// Package export writes a solution's fields and outputs as tables, meshes and plots. docs/results.md describes the files.
package export

import (
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/folder"
	"github.com/gopinn/gopinn/report/plots"
)

// The files whose names do not depend on the problem.
const (
	fieldsFile, errorsFile, outputsFile = "fields.csv", "errors.csv", "outputs.csv"
	meshFile, seriesFile                = "fields.vtk", "frames.vtk.series"
	lossFile, fitFile, flowFile         = "loss.png", "fit.png", "streamlines.png"
)

// Names returns those of all the files that [Write] may write for a problem.
func Names(file *problemfile.File) []string {
	names, quantities := []string{fieldsFile, errorsFile, meshFile, lossFile}, quantitiesOf(file)
	for _, q := range quantities {
		names = append(names, q.picture)
	}
	if _, frames := meshAxes(file); len(frames) > 1 {
		for i := range frames {
			names = append(names, frameName(i))
		}
		names = append(names, seriesFile)
	}
	if _, others := splitByTable(quantities); others != nil {
		names = append(names, outputsFile)
	}
	if len(file.Readings) > 0 {
		names = append(names, fitFile)
	}
	if velocities(file) != nil {
		names = append(names, flowFile)
	}
	return names
}

// exporter writes one solution's files. One goroutine asks the solution for values, which is parallel in itself and
// lets grids be shared without locks. Others turn those values into files meanwhile.
type exporter struct {
	*sampler
	out     *folder.Folder
	writers errgroup.Group
}

// Write scores the solution into a result, and writes its fields, outputs and plots. It goes on past a file that fails.
func Write(out *folder.Folder, file *problemfile.File, solution *pinn.Solution, history plots.Curve, result *report.Result) error {
	e := &exporter{sampler: newSampler(file, solution), out: out}
	e.writers.SetLimit(runtime.GOMAXPROCS(0) + 1) // one more, for whichever is waiting on the disk
	e.draw(lossFile, []plots.Panel{plots.Curves(plots.Labels{Title: "scaled loss", X: "step"}, true, history)})
	e.tables(result)
	e.meshes()
	e.findReach()
	e.pictures()
	e.fits()
	e.flows()
	return errors.Join(e.writers.Wait(), e.err)
}

// write makes a file's content in the background, so the function may not use the sampler.
func (e *exporter) write(name string, content func() []byte) {
	e.writers.Go(func() error { return e.out.Write(name, content()) })
}

// draw writes a picture, with each group of panels on a new row.
func (e *exporter) draw(name string, rows ...[]plots.Panel) {
	e.writers.Go(func() error {
		picture, err := plots.Rows(rows...)
		if err != nil {
			return err
		}
		return e.out.Write(name, picture)
	})
}
