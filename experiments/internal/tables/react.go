// Package tables defines the experiment behind each of the papers' tables.
package tables

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/experiments/internal/sweep"
	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/plots"
	"github.com/gopinn/gopinn/torch"
)

// The figures of the tables.
var (
	L2           = report.Figure{Heading: "L2", Key: "l2", Of: func(r report.Run) report.Number { return r.Result.L2 }}
	MSE          = report.Figure{Heading: "MSE", Key: "mse", Of: func(r report.Run) report.Number { return r.Result.MSE }}
	MAE          = report.Figure{Heading: "MAE", Key: "mae", Of: func(r report.Run) report.Number { return r.Result.MAE }}
	EVS          = report.Figure{Heading: "EVS", Key: "evs", Of: func(r report.Run) report.Number { return r.Result.EVS }}
	MaxError     = report.Figure{Heading: "max error", Of: func(r report.Run) report.Number { return r.Result.MaxError }}
	Estimate     = report.Figure{Heading: "estimate", Key: "estimate", Of: func(r report.Run) report.Number { return orNaN(r.Result.Estimate) }}
	PercentError = report.Figure{Heading: "% error", Key: "percent_error", Of: func(r report.Run) report.Number { return orNaN(r.Result.PercentError) }}
	Seconds      = report.Figure{Heading: "seconds", Of: func(r report.Run) report.Number { return report.Number(r.Result.Seconds) }}
)

func orNaN(x *report.Number) report.Number {
	if x == nil {
		return report.Number(math.NaN())
	}
	return *x
}

// The REAct paper's experiments.
var (
	Forward = sweep.Experiment{
		Name: "forward", Summary: "Trains the forward problems of the REAct paper (Table II). With -out it also draws Figure 1.",
		Acts: "all", Alphas: "1", Figures: []report.Figure{L2, MSE, MAE, EVS, Seconds}, Pictures: shapes,
		Benchmarks: func(report.Setup) []problems.Benchmark { return problems.Forward() },
	}
	Approx = sweep.Experiment{
		Name: "approx", Summary: "Fits the functions of the REAct paper (Table III).",
		Acts: "all", Alphas: "1", Figures: Forward.Figures,
		Benchmarks: func(report.Setup) []problems.Benchmark { return problems.Approx() },
	}
	Inverse = inverse("inverse", "Estimates a coefficient from noisy readings, as in the REAct paper (Table IV).",
		"all", problems.Inverse, map[string][]float64{"heat": {0.1}, "wave": {0.1}})
	Noise = inverse("noise", "Estimates a coefficient under ever more noise, as in the REAct paper (Table V).",
		noiseActs, problems.Noise, map[string][]float64{"heat": {0.1, 0.5, 1, 5}, "wave": {0.1, 0.5, 1, 3}})
)

const (
	redraw, fixed = "redraw", "fixed"
	noiseActs     = "stan,abu,react" // those of Table V
)

func inverse(name, summary, acts string, benchmarks func(problems.Readings) []problems.Benchmark, levels map[string][]float64) sweep.Experiment {
	return sweep.Experiment{
		Name: name, Summary: summary, Acts: acts, Alphas: "1", Figures: []report.Figure{Estimate, PercentError, L2, Seconds},
		Benchmarks: func(s report.Setup) []problems.Benchmark {
			return benchmarks(problems.Readings{Noise: s.Noise, Fixed: s.NoiseMode == fixed, Seed: s.Seed})
		},
		// Table V's first row for the wave is Table IV's, from the same starting weights.
		Twin: func(s report.Setup) string {
			if s.Problem != "wave" || s.Noise != 0.1 || !slices.Contains(strings.Split(noiseActs, ","), s.Act) {
				return ""
			}
			return map[string]string{"inverse": "noise", "noise": "inverse"}[name]
		},
		Flags: func(flags *cli.Flags) func(*[]report.Setup) {
			given := cli.Numbers(flags, "noise", "", "the standard deviation of the readings' noise; the paper's by default", 0, 1e6)
			modes := cli.Choices(flags, "noise-mode", redraw, redraw, fixed)
			return func(setups *[]report.Setup) {
				var all []report.Setup
				for _, s := range *setups {
					one := []report.Setup{s}
					noises := *given
					if noises == nil {
						noises = levels[s.Problem]
					}
					cli.Vary(&one, noises, func(s *report.Setup, noise float64) { s.Noise = noise })
					all = append(all, one...)
				}
				if *setups = all; all[0].Recipe != "" && !flags.Changed("noise-mode") {
					*modes = []string{fixed}
				}
				cli.Vary(setups, *modes, func(s *report.Setup, mode string) { s.NoiseMode = mode })
			}
		},
		Notes: func([]report.Row) []string {
			return []string{"The paper's runs draw new noise at every step, so it averages away: that is -noise-mode redraw. " +
				"With -noise-mode fixed there is one set of readings, as in a real experiment."}
		},
	}
}

// shapes draws the paper's Figure 1. Each panel varies one of REAct's parameters about those of tanh.
func shapes([]report.Row) (map[string][]byte, error) {
	var panels []plots.Panel
	err := torch.Try(func() error {
		zs := floats.Span(make([]float64, 201), -3, 3)
		for i, values := range [][]float64{{-2.3, -2, -1.5, -1, 0.2}, {-2, -1, 0, 0.5, 1}, {-4, -3, -2, -1.8, -1.6}, {-1, -0.5, 0, 1, 2}} {
			var curves []plots.Curve
			name := "abcd"[i : i+1]
			for _, value := range values {
				module, err := models.REAct.Starting(slices.Replace([]float64{-2, 0, -2, 0}, i, i+1, value)...).Module(len(zs), torch.Options{})
				if err != nil {
					return err
				}
				curves = append(curves, plots.Curve{Name: fmt.Sprint(name, " = ", value), X: zs, Y: module.Forward(torch.FromSlice(torch.Options{}, zs)).Values()})
			}
			panels = append(panels, plots.Curves(plots.Labels{Title: "REAct as " + name + " varies", X: "z"}, false, curves...))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	picture, err := plots.Figure(panels...)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{"react-shapes.png": picture}, nil
}
