package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

// Term is how one is met.
type Term struct {
	Name     string `json:"name"`
	Residual Number `json:"residual"` // root mean square
	Misfit   Number `json:"misfit"`
}

// Estimate is an unknown's.
type Estimate struct {
	Value      Number  `json:"value"`
	StdErr     Number  `json:"stderr"`
	Determined *bool   `json:"determined,omitempty"`
	Exact      *Number `json:"exact,omitempty"`
}

// Summarise returns the result of what [pinn.Train] has returned for a file. Its fields are yet to be scored.
func Summarise(file *problemfile.File, s pinn.Settings, solution *pinn.Solution, failure error) *Result {
	setup := Setup{
		Experiment: "solve", Problem: file.Name(), Act: cmp.Or(s.Activation.String(), models.REAct.String()), Seed: s.Seed, Hidden: s.Hidden, Rate: s.Rate, Alpha: s.Loss.Alpha(),
		Optimizer: solution.Method.String(), DType: s.DType.String(),
	}
	if !s.Optimizer.IsZero() {
		setup.Optimizer = s.Optimizer.String()
	}
	r, none := NewResult(setup, solution), Number(math.NaN())
	r.Metrics, r.Unknowns = Metrics{none, none, none, none, none, &none}, map[string]Estimate{}
	r.Solved, r.Windows, r.Notes = new(failure == nil), solution.Windows, solution.Notes
	if r.Model = solution.Model.String(); solution.Model == pinn.Patches {
		r.Act, r.Engine, r.Boxes, r.Change = "legendre", "none", solution.Boxes, new(Number(solution.Change))
	}
	if unsolved, ok := errors.AsType[*pinn.UnsolvedError](failure); ok {
		r.Reasons = unsolved.Reasons
	}
	for _, t := range solution.Terms {
		r.Terms = append(r.Terms, Term{t.Name, Number(math.Sqrt(t.Loss)), Number(t.Misfit)})
	}
	for _, u := range file.Unknowns {
		stderr := solution.StdErr(u)
		e := Estimate{Value: Number(solution.Estimate(u)), StdErr: Number(stderr)}
		if !math.IsNaN(stderr) {
			e.Determined = new(!math.IsInf(stderr, 0))
		}
		if math.IsInf(stderr, 0) {
			r.Notes = append(r.Notes, fmt.Sprintf("the data cannot determine %v: other values fit as well, so fix it or another unknown, or add readings", u))
		}
		if exact, ok := file.Exact[u]; ok {
			x, _ := exact.Number()
			e.Exact = new(Number(x))
		}
		r.Unknowns[u.Name()] = e
	}
	return &r
}

var whyStopped = map[string]string{
	pinn.Converged.String():  "the residuals are below the tolerance",
	pinn.Stalled.String():    "the residuals have stopped falling",
	pinn.OutOfTime.String():  "more --time may gain more digits",
	pinn.OutOfSteps.String(): "more --iters may gain more digits",
}

// WriteSummary writes the result of a problem file as tables to read.
func (r Result) WriteSummary(w io.Writer) error {
	terms := [][]string{{"term", "RMS residual on fresh points", "misfit"}}
	for _, t := range r.Terms {
		terms = append(terms, []string{t.Name, t.Residual.Short(), t.Misfit.Short()})
	}
	unknowns := [][]string{{"unknown", "value", "standard error"}}
	for _, name := range slices.Sorted(maps.Keys(r.Unknowns)) {
		e := r.Unknowns[name]
		stderr := e.StdErr.Short()
		if e.Determined != nil && !*e.Determined {
			stderr = "not determined"
		}
		unknowns = append(unknowns, []string{name, fmt.Sprintf("%.8g", e.Value), stderr})
	}
	fields := [][]string{{"against [exact]", "relative L2", "L2 over spread", "max error"}}
	for _, name := range slices.Sorted(maps.Keys(r.Fields)) {
		f := r.Fields[name]
		fields = append(fields, []string{name, f.L2.Short(), f.OverSpread.Short(), f.MaxError.Short()})
	}
	for _, cells := range [][][]string{terms, unknowns, fields} {
		if len(cells) > 1 {
			if err := WriteCells(w, cells); err != nil {
				return err
			}
		}
	}
	line := fmt.Sprintf("Stopped after %d steps of %s and %.1f s", r.Iters, r.Optimizer, r.Seconds)
	if r.Change != nil {
		line = fmt.Sprintf("Stopped after %.1f s, on %d patches, with a last change of %s", r.Seconds, r.Boxes, r.Change.Short())
	}
	if r.Windows > 1 {
		line += fmt.Sprintf(", in %d windows", r.Windows)
	}
	if r.Change != nil && (r.Stop == pinn.Converged.String() || r.Stop == pinn.Stalled.String()) {
		line += fmt.Sprintf(" (%s)", r.Stop)
	} else if why, ok := whyStopped[r.Stop]; ok {
		line += fmt.Sprintf(" (%s): %s", r.Stop, why)
	}
	_, err := fmt.Fprintf(w, "%s.\nThe results are in %s\n", line, r.Out)
	return err
}
