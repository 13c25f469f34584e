package export

import (
	"bytes"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report"
)

// mostTableAxes keeps a few points along each.
const mostTableAxes = 5

// tables writes the CSV files, and scores the fields on the first one's grid.
func (e *exporter) tables(result *report.Result) {
	withFields, others := splitByTable(e.quantities)
	axes := ordered(e.file)[:min(len(e.file.Variables), mostTableAxes)]
	whole := e.gridOf(withFields, axes, e.afford(finePoints)*math.Pow(2, float64(len(axes)-2)), nil)
	e.table(fieldsFile, whole, e.file.Variables, e.namedValues(whole, withFields))
	e.score(whole, result)

	coarse := e.gridOf(withFields, axes, e.afford(coarsePoints), nil)
	if errs := e.namedErrors(coarse, withFields); errs.names != nil {
		e.table(errorsFile, coarse, e.file.Variables, errs)
	}

	if others == nil {
		return
	}
	axes = slices.DeleteFunc(ordered(e.file), func(v variable) bool {
		return !slices.ContainsFunc(others, func(q *quantity) bool { return slices.Contains(q.axes, v) })
	})
	g := e.ownGrid(others, axes[:min(len(axes), mostTableAxes)], finePoints, nil)
	e.table(outputsFile, g, axes, e.namedValues(g, others).and(e.namedErrors(g, others)))
}

// table writes some variables at each point in the domain, and then some more columns.
func (e *exporter) table(name string, g *grid, variables []variable, more named) {
	var all named
	for _, v := range variables {
		all.names, all.columns = append(all.names, v.Symbol.Name()), append(all.columns, g.points[v.Symbol])
	}
	all = all.and(more)
	e.write(name, func() []byte {
		const usualCell = 20 // bytes
		b := bytes.NewBuffer(make([]byte, 0, usualCell*len(all.columns)*len(g.inside)))
		_ = WriteHeader(b, all.names) // a buffer does not fail
		return AppendRows(b.Bytes(), all.columns, g.inside)
	})
}

func (s *sampler) score(g *grid, result *report.Result) {
	first := true
	for _, q := range s.quantities[:len(s.file.Fields)] {
		var values, exact []float64
		all := s.values(g, q)[0]
		for j, x := range s.exact(g, q) {
			if !math.IsNaN(x+all[j]) && !math.IsInf(x, 0) {
				values, exact = append(values, all[j]), append(exact, x)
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
		scored.ErrorEstimate = result.Fields[q.name].ErrorEstimate
		result.Fields[q.name] = scored
	}
}
