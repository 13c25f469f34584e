package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/report"
)

// Sweep is the runs that a command line asks for, and what to do with them.
type Sweep struct {
	Experiment
	rows    []report.Row // with a place for each run
	store   report.Store // or ""
	shard   shard
	threads int
	formats []report.Format
	json    bool
	only    bool // reports, and trains nothing

	diverged bool // one of this command's own runs has
}

// maxRuns turns a slip in a list into a message.
const maxRuns = 100_000

// Parse returns a row of runs for each combination of the lists on a command line.
func (e Experiment) Parse(flags *cli.Flags) (*Sweep, error) {
	const theirs = "; the paper's by default"
	s := &Sweep{Experiment: e}
	chosen := cli.Choices(flags, "problem", "all", e.Benchmarks(report.Setup{})...)
	recipe := cli.Choice(flags, "recipe", paper, paper, best)
	budget := cli.Duration(flags, "time", "training ends by then; the best recipe has a minute, unless -iters is given")
	acts := cli.Choices(flags, "act", e.Acts, setting.Names(models.Activations()...)...)
	own := func(*[]report.Setup) {}
	if e.Flags != nil {
		own = e.Flags(flags)
	}
	alphas := cli.Numbers(flags, "alpha", e.Alphas, "the loss is alpha * mean + (1 - alpha) * std of the squared residuals", 0, 1.0)
	iters := cli.Number(flags, "iters", "", "steps to take, or 0 to score the starting weights"+theirs, 0, 1_000_000_000)
	firstSeeds := cli.Numbers(flags, "seed", "0", "of the starting weights and random points; 0 gives the REAct authors' weights", 0, uint64(math.MaxInt64))
	seeds := cli.Number(flags, "seeds", "1", "how many seeds to run from -seed on, for a median and a range", 1, 1000)
	optimizers := cli.Choices(flags, "optimizer", "", setting.Optimizers()...)
	rates := cli.Numbers(flags, "lr", "", "the learning rate"+theirs, 1e-30, 1e30)
	hidden := cli.Numbers(flags, "hidden", "", "the width of each hidden layer"+theirs, 1, models.MaxParameters)
	dtype := cli.Choices(flags, "dtype", "float32", setting.Names(dtypes...)...)
	device := cli.Choices(flags, "device", "auto", setting.Names(devices...)...)
	engine := cli.Choices(flags, "engine", "fused", setting.Names(engines...)...)
	threads := cli.Number(flags, "threads", "0", "0 is one for each core", 0, pinn.MaxThreads)
	out := flags.String("out", "", "a `folder` to keep each finished run in; runs found there are not done again")
	share := flags.String("shard", "", "do share `i/n` of the runs; by default, this task's share of a Slurm array or an Indexed Job")
	flags.BoolVar(&s.only, "report", false, "train nothing, and report on the runs under -out")
	formats := cli.Choices(flags, "format", "text", report.Text, report.Markdown, report.CSV, report.LaTeX)
	flags.BoolVar(&s.json, "json", false, "print a line of JSON for each run, in place of the table")
	if err := flags.Parse(); err != nil {
		return nil, err
	}
	s.store, s.threads, s.formats = report.Store(*out), *threads, *formats

	// The best recipe is one run for each problem, unless the command line asks for more.
	for name, value := range map[string]string{"act": models.REAct.String(), "alpha": "1", "dtype": "float64"} {
		if *recipe == best && !flags.Changed(name) {
			_ = flags.Lookup(name).Value.Set(value) // each is valid
		}
	}
	if *recipe == best && !flags.Changed("iters") {
		*budget = cmp.Or(*budget, time.Minute)
	}

	var setups []report.Setup
	for _, b := range *chosen {
		setup := report.Setup{Experiment: e.Name, Problem: b.Name, Hidden: b.Paper.Hidden, Optimizer: b.Paper.Optimizer.String(), Rate: b.Paper.Rate, Iters: b.Paper.Steps}
		if *recipe == best {
			setup = report.Setup{Experiment: e.Name, Problem: b.Name, Recipe: best, Optimizer: pinn.AnyMethod.String(), Iters: -1}
		}
		if setup.Budget = budget.Seconds(); *hidden != nil {
			setup.Hidden = *hidden
		}
		if flags.Changed("iters") {
			setup.Iters = *iters
		}
		setups = append(setups, setup)
	}
	count := float64(*seeds)
	for _, n := range []int{len(setups), len(*acts), len(*alphas), len(*firstSeeds), len(*optimizers), len(*rates), len(*dtype), len(*device), len(*engine)} {
		count *= float64(max(n, 1))
	}
	if count > maxRuns {
		return nil, cli.Usage(fmt.Errorf("the lists make %.0f runs; the most is %d", count, maxRuns))
	}
	cli.Vary(&setups, *acts, func(s *report.Setup, v string) { s.Act = v })
	cli.Vary(&setups, *alphas, func(s *report.Setup, v float64) { s.Alpha = math.Abs(v) }) // not -0
	own(&setups)
	cli.Vary(&setups, *firstSeeds, func(s *report.Setup, v uint64) { s.Seed = v })
	cli.Vary(&setups, *optimizers, func(s *report.Setup, v string) { s.Optimizer = v })
	cli.Vary(&setups, *rates, func(s *report.Setup, v float64) { s.Rate = v })
	cli.Vary(&setups, *dtype, func(s *report.Setup, v string) { s.DType = v })
	cli.Vary(&setups, *device, func(s *report.Setup, v string) { s.Device = v })
	cli.Vary(&setups, *engine, func(s *report.Setup, v string) { s.Engine = v })
	for _, setup := range setups {
		s.rows = append(s.rows, report.Row{Setup: setup, Runs: make([]*report.Run, *seeds)})
	}
	return s, cli.Usage(s.check(*share, *chosen))
}

// check finds what would stop any of the runs, before the first begins.
func (s *Sweep) check(share string, benchmarks []problems.Benchmark) (err error) {
	if s.only {
		if s.store == "" || share != "" {
			return errors.New("-report needs -out, and takes no -shard")
		}
		_, err := os.Stat(string(s.store))
		return err
	}
	if s.shard, err = findShard(share); err != nil {
		return err
	}
	for _, row := range s.rows {
		i := slices.IndexFunc(benchmarks, func(b problems.Benchmark) bool { return b.Name == row.Setup.Problem })
		if row.Setup.Recipe == best && row.Setup.NoiseMode == "redraw" {
			return errors.New("the best recipe fits one set of readings: give -noise-mode fixed")
		}
		made, err := settings(benchmarks[i], row.Setup)
		if err = cmp.Or(err, made.Check()); err != nil {
			return err
		}
	}
	if s.store != "" {
		if err := s.store.Prepare(); err != nil {
			return fmt.Errorf("-out needs a folder that can be written: %w", err)
		}
	}
	return nil
}
