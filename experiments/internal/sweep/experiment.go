// Package sweep turns an experiment's flags into runs, carries those out, and reports on them.
package sweep

import (
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/torch"
)

// Experiment is one of the papers' tables.
type Experiment struct {
	Name, Summary string
	Acts, Alphas  string // the defaults of -act and -alpha
	// Benchmarks returns its problems, made for a setup's seed and own settings.
	Benchmarks func(report.Setup) []problems.Benchmark
	// Flags, if it is set, defines the experiment's own flags. What it returns applies them.
	Flags func(*cli.Flags) func(*[]report.Setup)
	// Twin, if it is set, names another experiment in which a setup is the very same run, or returns "".
	Twin func(report.Setup) string

	Figures []report.Figure
	Notes   func([]report.Row) []string // for under the table
	// FollowErrors has a run's history follow the error of that many of its outputs, and draws them.
	FollowErrors int
	// Pictures, if it is set, returns PNG images of a whole sweep, by file name.
	Pictures func([]report.Row) (map[string][]byte, error)
}

// The recipes. A setup leaves the paper's unnamed.
const paper, best = "paper", "best"

var (
	dtypes  = []torch.DType{torch.Float32, torch.Float64}
	devices = []pinn.Device{pinn.Auto, pinn.CPU, pinn.CUDA}
	engines = []pinn.Engine{pinn.Fused, pinn.Autograd}
)

func (e Experiment) benchmark(s report.Setup) problems.Benchmark {
	return setting.Named(s.Problem, e.Benchmarks(s)...)
}

func activation(s report.Setup) models.Activation {
	return setting.Named(s.Act, models.Activations()...)
}

// settings returns how to train a benchmark for a setup.
func settings(b problems.Benchmark, setup report.Setup) (s pinn.Settings, err error) {
	if s = b.Settings(activation(setup), setup.Seed); setup.Recipe == best {
		s = pinn.Settings{Recipe: pinn.Best, Activation: s.Activation, Seed: s.Seed, ForceDType: true}
		s.Tolerance = map[bool]float64{true: 1e-6, false: 1e-10}[setup.DType == torch.Float32.String()] // so that it uses all its time
	} else {
		s.Recipe = pinn.Plain
	}
	s.Hidden, s.Rate, s.Steps, s.Time = setup.Hidden, setup.Rate, max(setup.Iters, 0), time.Duration(setup.Budget*float64(time.Second))
	if setting.SetOptimizer(&s, setup.Optimizer); setup.Iters == 0 {
		s.Steps = pinn.NoSteps
	}
	s.DType, s.Device, s.Engine = setting.Named(setup.DType, dtypes...), setting.Named(setup.Device, devices...), setting.Named(setup.Engine, engines...)
	s.Loss, err = loss.MeanStd(setup.Alpha)
	return s, err
}

// asPaper reports whether a setup follows the recipe of the paper's figures.
func asPaper(s report.Setup, theirs pinn.Settings) bool {
	return s.Iters == theirs.Steps && slices.Equal(s.Hidden, theirs.Hidden) && s.Rate == theirs.Rate &&
		s.Optimizer == theirs.Optimizer.String() && s.Alpha == 1 && s.Recipe == "" && s.Budget == 0
}

func (e Experiment) String() string { return e.Name }
