package main

import (
	"slices"

	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/problems"
)

// experiments returns a workload for each problem of the papers: with REAct for the first paper,
// and for the second with the mean, with the std term, and as a gPINN.
func experiments() (all []workload) {
	add := func(b problems.Benchmark, a models.Activation, l loss.Loss, suffix string) {
		settings := b.Settings(a, 0)
		settings.Loss = l
		all = append(all, workload{b.Table + " " + b.Name + suffix, b.Problem, settings, b.Prepare})
	}
	for _, b := range slices.Concat(problems.Forward(), problems.Approx(), problems.Inverse(problems.Readings{Noise: 0.1})) {
		add(b, models.REAct, loss.Mean, "")
	}
	meanStd, _ := loss.MeanStd(0.8)
	for i, b := range problems.Variance(problems.Variant{}) {
		add(b, models.Tanh, loss.Mean, "")
		add(b, models.Tanh, meanStd, " std")
		if b.Name == "elasticity" {
			add(problems.Variance(problems.Variant{GPINN: true})[i], models.Tanh, loss.Mean, " gpinn")
		}
	}
	return all
}
