package tables

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/experiments/internal/sweep"
	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/plots"
)

var forms = []problems.Form{problems.Hard, problems.Unit, problems.Fading, problems.Soft}

// Variance is the experiment of the paper on the variance-based loss.
var Variance = sweep.Experiment{
	Name: "variance", Summary: "Trains with alpha * mean + (1 - alpha) * std of the squared residuals, for each alpha. With -out it also draws the errors.",
	Acts: "tanh", Alphas: "0,0.2,0.4,0.6,0.8,1", Figures: []report.Figure{L2, MaxError, Seconds}, FollowErrors: 2, Pictures: histories,
	Benchmarks: func(s report.Setup) []problems.Benchmark {
		return problems.Variance(problems.Variant{Seed: s.Seed, Form: setting.Named(cmp.Or(s.Form, problems.Hard.String()), forms...), GPINN: s.GPINN, Resampled: s.Recipe != ""})
	},
	Flags: varianceFlags,
	Notes: func(rows []report.Row) (notes []string) {
		for _, row := range rows {
			if note := findings[row.Setup.Problem]; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		return notes
	},
}

// findings are what the paper says of each problem. It has plots, but no table.
var findings = map[string]string{
	"poisson":       "In the paper, Poisson is best at alpha 0.8, by a little.",
	"burgers":       "In the paper, Burgers is best at alpha 0.8, with half the max error of alpha 1.",
	"elasticity":    "In the paper, elasticity's ux (shown) is best at alpha 0.6, with 1/30 of the max error of alpha 1.",
	"navier-stokes": "In the paper, Navier-Stokes' speed (shown) is best at alpha 0.8, with under 1/3 of the max error of alpha 1.",
}

func varianceFlags(flags *cli.Flags) func(*[]report.Setup) {
	chosen := cli.Choices(flags, "form", "hard", setting.Names(forms...)...)
	gpinn := flags.Bool("gpinn", false, "add the residuals' derivatives as terms: to the runs of -alpha if that is given, and else as one more run at alpha 1")
	return func(setups *[]report.Setup) {
		var all []report.Setup
		for _, s := range *setups {
			variants := []report.Setup{s}
			if s.Problem == "poisson" || s.Problem == "burgers" { // the others have one form
				cli.Vary(&variants, *chosen, func(s *report.Setup, form string) { s.Form = form })
			}
			switch {
			case *gpinn && flags.Changed("alpha"):
				cli.Vary(&variants, []bool{true}, setGPINN)
			case *gpinn && s.Alpha == 1:
				cli.Vary(&variants, []bool{false, true}, setGPINN)
			}
			all = append(all, variants...)
		}
		*setups = all
	}
}

func setGPINN(s *report.Setup, on bool) { s.GPINN = on }

// histories draws error against step for each problem, with a line for each row: its seeds' median.
func histories(rows []report.Row) (map[string][]byte, error) {
	curves := map[string]map[string][]plots.Curve{} // by picture and field
	for _, row := range rows {
		name, picture := fmt.Sprint("alpha ", row.Setup.Alpha), row.Setup.Problem
		if row.Setup.GPINN {
			name = fmt.Sprint("gPINN ", row.Setup.Alpha)
		}
		if row.Setup.Form != "" {
			picture += "-" + row.Setup.Form
		}
		if row.Setup.Act != "tanh" {
			picture += "-" + row.Setup.Act
		}
		runs := slices.DeleteFunc(slices.Clone(row.Runs), func(r *report.Run) bool { return r == nil })
		if len(runs) == 0 {
			continue
		}
		longest := slices.MaxFunc(runs, func(a, b *report.Run) int { return len(a.History.Steps) - len(b.History.Steps) }).History
		for field := range longest.Errors {
			if curves[picture] == nil {
				curves[picture] = map[string][]plots.Curve{}
			}
			curves[picture][field] = append(curves[picture][field], medianCurve(name, field, longest.Steps, runs))
		}
	}
	pictures := map[string][]byte{}
	for name, fields := range curves {
		var panels []plots.Panel
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			panels = append(panels, plots.Curves(plots.Labels{Title: name, X: "step", Y: "RMS error in " + field}, true, fields[field]...))
		}
		picture, err := plots.Figure(panels...)
		if err != nil {
			return nil, err
		}
		pictures[name+"-errors.png"] = picture
	}
	return pictures, nil
}

func medianCurve(name, field string, steps []int, runs []*report.Run) plots.Curve {
	curve := plots.Curve{Name: name}
	for i, step := range steps {
		var errs []float64
		for _, run := range runs {
			if history := run.History.Errors[field]; i < len(history) {
				errs = append(errs, float64(history[i]))
			}
		}
		curve.X, curve.Y = append(curve.X, float64(step)), append(curve.Y, report.Median(errs))
	}
	return curve
}
