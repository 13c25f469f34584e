package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/internal/suggest"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/torch"
)

// machineFlags defines those that say where to compute. What it returns applies them.
func machineFlags(flags *cli.Flags) func(*pinn.Settings) {
	device := cli.Choice(flags, "device", "auto", pinn.Auto, pinn.CPU, pinn.CUDA)
	engine := cli.Choice(flags, "engine", "fused", pinn.Fused, pinn.Autograd)
	threads := cli.Number(flags, "threads", "0", "0 is one for each core", 0, pinn.MaxThreads)
	return func(s *pinn.Settings) { s.Device, s.Engine, s.Threads = *device, *engine, *threads }
}

// job is a problem file, and the flags that check and solve share.
type job struct {
	flags               *cli.Flags
	file                *problemfile.File
	settings            func() pinn.Settings
	out                 string
	json, resume, force bool
	stepsKept           int // by the model that a resumed run finds
}

// newJob reads the command line, the file, and then the file's [train] for what the command line leaves open.
func newJob(flags *cli.Flags) (*job, error) {
	j := &job{flags: flags}
	flags.StringVar(&j.out, "out", "", "the `folder` to write to; by default a new one under runs")
	budget := cli.Duration(flags, "time", "training ends by then with its best weights; a minute, unless -iters is given")
	iters := cli.Number(flags, "iters", "", "the most steps to take", 0, 1_000_000_000)
	tolerance := cli.Number(flags, "tolerance", "1e-10", "training ends once the residuals, relative to their terms, are this small", 1e-16, 0.5)
	flags.BoolVar(&j.resume, "resume", false, "go on from the checkpoint under -out")
	flags.BoolVar(&j.force, "force", false, "replace the results under -out")
	flags.BoolVar(&j.json, "json", false, "print one object of JSON, in place of the tables")
	act := cli.Choice(flags, "act", "react", models.Activations()...)
	hidden := cli.Numbers(flags, "hidden", "", "the width of each hidden layer; by default they grow as needed", 1, models.MaxParameters)
	optimizer := cli.Choice(flags, "optimizer", "auto", cli.Optimizers()...)
	rate := cli.Number(flags, "lr", "", "the learning rate of adam or rmsprop", 1e-30, 1e30)
	alpha := cli.Number(flags, "alpha", "1", "the loss is alpha * mean + (1 - alpha) * std of the squared residuals", 0, 1.0)
	seed := cli.Number(flags, "seed", "0", "of the starting weights and the points", 0, math.MaxInt64)
	dtype := cli.Choice(flags, "dtype", "float64", torch.Float32, torch.Float64)
	machine := machineFlags(flags)
	j.settings = func() pinn.Settings {
		s := pinn.Settings{
			Recipe: pinn.Best, Time: *budget, Steps: *iters, Activation: *act, Hidden: *hidden, Rate: *rate,
			Seed: uint64(*seed), DType: *dtype, ForceDType: true,
		}
		if flags.Changed("iters") && *iters == 0 {
			s.Steps = pinn.NoSteps
		}
		if flags.Changed("tolerance") {
			s.Tolerance = *tolerance
		}
		s.Loss, _ = loss.MeanStd(*alpha) // the flag has its range
		cli.SetOptimizer(&s, *optimizer)
		machine(&s)
		return s
	}

	operands, err := flags.ParseWithOperands()
	if err != nil {
		return nil, err
	}
	if len(operands) != 1 {
		return nil, cli.Usage(fmt.Errorf("give one problem file, not %d", len(operands)))
	}
	if j.file, err = problemfile.Load(operands[0]); err == nil {
		err = j.applyTrain()
	}
	if err != nil {
		return nil, faulty(err)
	}
	return j, nil
}

func (j *job) applyTrain() error {
	var names, given []string
	j.flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	j.flags.Visit(func(f *pflag.Flag) { given = append(given, f.Name) })
	var faults []error
	for _, s := range j.file.Train {
		var err error
		if flag := j.flags.Lookup(s.Name); flag == nil {
			err = fmt.Errorf("unknown key %.40q: %s", s.Name, suggest.Instead(s.Name, names, "[train] takes the flags of gopinn solve --help"))
		} else if !slices.Contains(given, flag.Name) {
			err = j.flags.Set(s.Name, s.Value)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s:%d: %w", j.file.Path, s.Line, err))
		}
	}
	return errors.Join(faults...)
}
