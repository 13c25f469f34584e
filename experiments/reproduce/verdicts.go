package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/experiments/internal/tables"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report"
)

// figures are those that the template can name.
var figures = func() map[string]report.Figure {
	all := []report.Figure{
		tables.L2, tables.MSE, tables.MAE, tables.EVS, tables.MaxError, tables.Estimate, tables.PercentError, lateError,
		lateEstimate("least in last fifth", slices.Min), lateEstimate("most in last fifth", slices.Max), lateEstimate("median in last fifth", report.Median),
	}
	for _, field := range []string{"ux", "uy", "speed", "p"} {
		all = append(all,
			report.Figure{Heading: field + " L2", Of: func(r report.Run) report.Number { return r.Result.Fields[field].L2 }},
			report.Figure{Heading: field + " max error", Of: func(r report.Run) report.Number { return r.Result.Fields[field].MaxError }})
	}
	byName := map[string]report.Figure{}
	for _, f := range all {
		byName[f.Heading] = f
	}
	return byName
}()

// lateError is the median of u's RMS error over the last tenth of a run. Unlike the final error, it
// does not hang on where the last step of a fixed-rate optimizer happened to land.
var lateError = report.Figure{Heading: "late RMS error", Of: func(r report.Run) report.Number {
	var late []float64
	for history := r.History.Errors["u"]; len(late) < len(history)/10; {
		late = append(late, float64(history[len(history)-1-len(late)]))
	}
	return report.Number(report.Median(late))
}}

// lateEstimate is some statistic of the estimates over the last fifth of a run.
func lateEstimate(heading string, of func([]float64) float64) report.Figure {
	return report.Figure{Heading: heading, Of: func(r report.Run) report.Number {
		var late []float64
		for _, x := range r.History.Estimate[len(r.History.Estimate)*4/5:] {
			late = append(late, float64(x))
		}
		return report.Number(of(late))
	}}
}

// bySeed returns, for each seed, the least value of a figure over the rows that were run. A run that
// diverged counts as infinite. It also returns how many rows that was.
func (r runs) bySeed(figure string) (values []float64, rows int) {
	for _, row := range r.table.Rows {
		if slices.Contains(row.Runs, nil) {
			continue
		}
		if rows++; values == nil {
			values = slices.Repeat([]float64{math.Inf(1)}, len(row.Runs))
		}
		for i, run := range row.Runs {
			if run.Result.Status != pinn.Diverged.String() {
				values[i] = min(values[i], float64(figures[figure].Of(*run)))
			}
		}
	}
	return values, rows
}

// verdict returns two cells of a table: whether a claim holds for each seed, and the evidence.
func verdict(values []float64, holds func(float64) bool, format string) string {
	if len(values) == 0 {
		return "not run |"
	}
	count := len(slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !holds(x) }))
	word, evidence := "holds for some seeds", fmt.Sprintf("%.3g", report.Median(values))
	switch count {
	case 0:
		word = "does not hold"
	case len(values):
		word = "holds"
	}
	if len(values) == 1 {
		return fmt.Sprintf("%s | "+format+", one seed", word, evidence)
	}
	evidence += fmt.Sprintf(" (%.3g to %.3g)", slices.Min(values), slices.Max(values))
	return fmt.Sprintf("%s | "+format+", %d of %d seeds", word, evidence, count, len(values))
}

// Beats judges the claim that a figure of one command is lower, by a factor or more, than the best of another's.
func (p page) Beats(figure string, factor float64, command, others string) (string, error) {
	ours, err := p.Sweep(command)
	if err != nil {
		return "", err
	}
	theirs, err := p.Sweep(others)
	if err != nil {
		return "", err
	}
	mine, _ := ours.bySeed(figure)
	best, rows := theirs.bySeed(figure)
	var ratios []float64
	for i := range min(len(mine), len(best)) {
		ratios = append(ratios, best[i]/mine[i])
	}
	cells := verdict(ratios, func(ratio float64) bool { return ratio > factor }, "ratio %s")
	if all := len(theirs.table.Rows); rows < all && len(ratios) > 0 {
		cells = strings.Replace(cells, "holds |", "holds where run |", 1) + fmt.Sprintf(", against %d of the %d others", rows, all)
	}
	return cells, nil
}

// Lowest returns two cells of a table: on which of some problems REAct has the lowest figure of a command's
// activations, and on which another has.
func (p page) Lowest(figure, command string, problems ...string) (string, error) {
	var won, lost []string
	for _, problem := range problems {
		r, err := p.Sweep(command + " -problem " + problem)
		if err != nil {
			return "", err
		}
		value := func(row report.Row) float64 { return cmp.Or(append(row.Values(figures[figure]), math.Inf(1))...) }
		switch best := slices.MinFunc(r.table.Rows, func(a, b report.Row) int { return cmp.Compare(value(a), value(b)) }); {
		case slices.ContainsFunc(r.table.Rows, func(row report.Row) bool { return slices.Contains(row.Runs, nil) }):
			lost = append(lost, problem+" (not run)")
		case best.Setup.Act == "react":
			won = append(won, problem)
		default:
			lost = append(lost, problem+" ("+best.Setup.Act+")")
		}
	}
	return strings.Join(won, ", ") + " | " + strings.Join(lost, ", "), nil
}

// Under judges the claim that a figure of a command is under a limit.
func (p page) Under(figure string, limit float64, command string) (string, error) {
	r, err := p.Sweep(command)
	values, _ := r.bySeed(figure)
	return verdict(values, func(x float64) bool { return x < limit }, "%s"), err
}
