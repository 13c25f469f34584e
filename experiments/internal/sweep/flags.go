// Package sweep turns the flags that the experiments share into runs, and carries those out.
package sweep

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/experiments/internal/cli"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/torch"
)

// run is one training to do.
type run struct {
	benchmark problems.Benchmark
	settings  pinn.Settings
	alpha     float64
}

type sweep struct {
	runs []run
	out  string
	json bool
}

// parse returns a run for each combination of the lists on the command line.
func parse(flags *cli.Flags, benchmarks []problems.Benchmark) (s sweep, err error) {
	const paper = "; the paper's by default"
	chosen := cli.Choices(flags, "problem", "all", benchmarks...)
	acts := cli.Choices(flags, "act", "all", models.Activations()...)
	iters := cli.Number(flags, "iters", "", "steps to take, or 0 to score the starting weights"+paper, 0, 1_000_000_000)
	seeds := cli.Numbers(flags, "seed", "0", "of the starting weights; 0 gives the authors' own", 0, uint64(math.MaxUint64))
	optimizers := cli.Choices(flags, "optimizer", "", optim.Rules()...)
	rates := cli.Numbers(flags, "lr", "", "the learning rate"+paper, 1e-30, 1e30)
	hidden := cli.Numbers(flags, "hidden", "", "the width of each hidden layer"+paper, 1, models.MaxParameters)
	alphas := cli.Numbers(flags, "alpha", "1", "the loss is alpha * mean + (1 - alpha) * std of the squared residuals", 0, 1.0)
	dtypes := cli.Choices(flags, "dtype", "float32", torch.Float32, torch.Float64)
	devices := cli.Choices(flags, "device", "auto", pinn.Auto, pinn.CPU, pinn.CUDA)
	engines := cli.Choices(flags, "engine", "fused", pinn.Fused, pinn.Autograd)
	threads := cli.Number(flags, "threads", "0", "0 is one for each core", 0, pinn.MaxThreads)
	flags.StringVar(&s.out, "out", "", "a `folder` to write each run's JSON to")
	flags.BoolVar(&s.json, "json", false, "print a line of JSON for each run, in place of the table")
	if err := flags.Parse(); err != nil {
		return s, err
	}

	for _, b := range *chosen {
		for _, act := range *acts {
			for _, seed := range *seeds {
				r := run{benchmark: b, settings: b.Settings(act, seed)}
				r.settings.Threads = *threads
				if *hidden != nil {
					r.settings.Hidden = *hidden
				}
				if flags.Changed("iters") {
					r.settings.Steps = cmp.Or(*iters, pinn.NoSteps)
				}
				s.runs = append(s.runs, r)
			}
		}
	}
	cli.Vary(&s.runs, *optimizers, func(r *run, rule optim.Rule) { r.settings.Optimizer = rule })
	cli.Vary(&s.runs, *rates, func(r *run, rate float64) { r.settings.Rate = rate })
	cli.Vary(&s.runs, *alphas, func(r *run, alpha float64) { r.alpha = alpha })
	cli.Vary(&s.runs, *dtypes, func(r *run, dtype torch.DType) { r.settings.DType = dtype })
	cli.Vary(&s.runs, *devices, func(r *run, device pinn.Device) { r.settings.Device = device })
	cli.Vary(&s.runs, *engines, func(r *run, engine pinn.Engine) { r.settings.Engine = engine })
	for i := range s.runs {
		r := &s.runs[i]
		r.settings.Loss, err = loss.MeanStd(r.alpha)
		if err = cmp.Or(err, r.settings.Check()); err != nil {
			return s, cli.Usage(err)
		}
	}
	return s, nil
}

// asPaper reports whether a run that took that many steps followed the paper's recipe.
func (r run) asPaper(steps int) bool {
	s, paper := r.settings, r.benchmark.Paper
	return steps == paper.Steps && slices.Equal(s.Hidden, paper.Hidden) && s.Rate == paper.Rate &&
		s.Optimizer.String() == paper.Optimizer.String() && s.Loss == paper.Loss
}
