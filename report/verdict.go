package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/pinn"
)

// WriteSummary writes the result of a problem file to be read: its verdict, and then its tables.
func (r Result) WriteSummary(w io.Writer) error {
	if _, err := fmt.Fprintf(w, "%s\n\n", r.verdict()); err != nil {
		return err
	}
	for _, cells := range [][][]string{r.fieldCells(), r.unknownCells(), r.outputCells(), r.termCells()} {
		if len(cells) > 1 {
			if err := WriteCells(w, cells); err != nil {
				return err
			}
		}
	}
	_, err := fmt.Fprintf(w, "%s%s\nThe results are in %s\n", r.Fit.lines(), r.work(), r.Out)
	return err
}

func (r Result) verdict() string {
	seconds := fmt.Sprintf("%.1f s", r.Seconds)
	if r.Seconds < 0.95 {
		seconds = fmt.Sprintf("%.2f s", max(r.Seconds, 0.01))
	}
	switch {
	case r.Solved != nil && *r.Solved:
		return fmt.Sprintf("Solved in %s, to about %s.", seconds, estimate.Round(float64(*r.ErrorEstimate)))
	case r.Reasons == nil:
		return fmt.Sprintf("Not solved after %s (%s).", seconds, r.Status)
	}
	return fmt.Sprintf("Not solved after %s:\n- %s", seconds, strings.Join(r.Reasons, "\n- "))
}

func (r Result) fieldCells() [][]string {
	cells := [][]string{{"field", "estimated error over spread"}}
	scored := slices.ContainsFunc(slices.Collect(maps.Values(r.Fields)), func(f Metrics) bool { return f.OverSpread != nil })
	if scored {
		cells[0] = append(cells[0], "against [exact]", "relative L2", "max error")
	}
	for _, name := range inOrder(r.Fields) {
		f, overSpread := r.Fields[name], "-"
		row := []string{name, f.ErrorEstimate.Short()}
		if f.OverSpread != nil {
			overSpread = f.OverSpread.Short()
		}
		if scored {
			row = append(row, overSpread, f.L2.Short(), f.MaxError.Short())
		}
		cells = append(cells, row)
	}
	return cells
}

func (r Result) unknownCells() [][]string {
	cells := [][]string{{"unknown", "value", "standard error"}}
	for _, name := range inOrder(r.Unknowns) {
		e, stderr := r.Unknowns[name], "-"
		switch {
		case e.Error != nil:
			cells[0], stderr = []string{"mode", "value", "estimated error"}, e.Error.Short()
		case e.Determined != nil && !*e.Determined:
			stderr = "not determined"
		case finite.All(float64(e.StdErr)):
			stderr = fmt.Sprintf("%.2e", float64(e.StdErr))
		}
		cells = append(cells, []string{name, fmt.Sprintf("%.8g", e.Value), stderr})
	}
	return cells
}

func (r Result) outputCells() [][]string {
	cells := [][]string{{"output", "value", "estimated error"}}
	if r.Fit != nil {
		cells[0] = []string{"output", "value", "solver's error", "standard error"}
	}
	for _, name := range inOrder(r.Outputs) {
		o := r.Outputs[name]
		row := []string{name, fmt.Sprintf("%.8g", o.Value), o.Error.Short(), "not known"}
		unit := ""
		if math.IsNaN(float64(o.Value)) {
			row[1], unit = "it varies", " of its spread"
		}
		if row[2] += unit; finite.All(float64(o.StdErr)) {
			row[3] = o.StdErr.Short() + unit
		}
		cells = append(cells, row[:len(cells[0])])
	}
	return cells
}

// inOrder returns some names sorted, with E9 before E10.
func inOrder[T any](named map[string]T) []string {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	return slices.SortedFunc(maps.Keys(named), func(a, b string) int {
		return cmp.Or(strings.Compare(stem(a), stem(b)), len(a)-len(b), strings.Compare(a, b))
	})
}

func (r Result) termCells() [][]string {
	cells := [][]string{{"term", "RMS residual on fresh points", "misfit"}}
	for _, t := range r.Terms {
		cells = append(cells, []string{t.Name, t.Residual.Short(), t.Misfit.Short()})
	}
	return cells
}

func (f *Fit) lines() (text string) {
	if f == nil {
		return ""
	}
	if finite.All(float64(f.ChiSquare)) {
		text = fmt.Sprintf("Chi-square is %.5g, for %.0f degrees of freedom.\n", f.ChiSquare, f.Freedom)
	}
	for _, c := range f.Correlated {
		text += fmt.Sprintf("%s and %s have a correlation of %.4f: the readings fix a mixture of them better than either.\n", c.Unknowns[0], c.Unknowns[1], c.Value)
	}
	return text
}

var whyStopped = map[string]string{
	pinn.Stalled.String():    ": further work has stopped helping",
	pinn.OutOfTime.String():  ": more --time may gain more digits",
	pinn.OutOfSteps.String(): ": more --iters may gain more digits",
}

// work says what was done, and why it ended.
func (r Result) work() string {
	line := fmt.Sprintf("Stopped after %d steps of %s", r.Iters, r.Optimizer)
	if r.Boxes > 0 {
		line = fmt.Sprintf("Stopped on %d patches", r.Boxes)
	} else if r.Windows > 1 {
		line += fmt.Sprintf(", in %d windows", r.Windows)
	}
	if r.Stop != "" {
		line += fmt.Sprintf(" (%s)%s", r.Stop, whyStopped[r.Stop])
	}
	return line + "."
}
