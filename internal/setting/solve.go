package setting

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gopinn/gopinn/internal/suggest"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/torch"
)

// Solve is how to solve a problem file, and where the results go.
type Solve struct {
	pinn.Settings
	Out                 string
	JSON, Resume, Force bool
}

// Role is what a resumed run makes of an option.
type Role int

// The roles.
const (
	Local   Role = iota // it is for one run alone
	Machine             // so is this, and it says where to compute
	Limit               // a checkpoint has it, and it may change
	Fixed               // a checkpoint has it, and it may not
)

// Option is one thing that a user may set of a [Solve].
type Option struct {
	Name, Kind, Default, Help string
	Role                      Role
	apply                     func(s *Solve, text string) error
}

func option[T any](name, kind, initial, help string, role Role, parse Parser[T], set func(*Solve, T)) Option {
	return Option{name, kind, initial, help, role, func(s *Solve, text string) error {
		value, err := parse(text)
		if err == nil {
			set(s, value)
		}
		return err
	}}
}

func choice[T any](name, initial string, role Role, set func(*Solve, T), options ...T) Option {
	return option(name, "name", initial, strings.Join(Names(options...), ", "), role, Choice(options...), set)
}

// Options are all that there are.
var Options = []Option{
	option("out", "folder", "", "the folder to write to; by default a new one under runs", Local, func(text string) (string, error) { return text, nil }, func(s *Solve, path string) { s.Out = path }),
	option("time", "duration", "", "training ends by then with its best weights; a minute, unless -iters is given", Limit, Duration, func(s *Solve, d time.Duration) { s.Time = d }),
	option("iters", "number", "", "the most steps to take", Limit, Number(0, 1_000_000_000), func(s *Solve, n int) { s.Steps = cmp.Or(n, pinn.NoSteps) }),
	option("accuracy", "number", "", "the error to aim for, as L2 over a field's spread; 1e-5. If it is given, a larger estimate is not solved", Limit, Number(1e-15, 0.5), func(s *Solve, x float64) { s.Accuracy = x }),
	option("tolerance", "number", "", "in place of an accuracy: a network trains until the residuals, relative to their terms, are this small", Limit, Number(1e-16, 0.5), func(s *Solve, x float64) { s.Tolerance = x }),
	option("resume", "bool", "", "go on from the checkpoint under -out", Local, strconv.ParseBool, func(s *Solve, on bool) { s.Resume = on }),
	option("force", "bool", "", "replace the results under -out", Local, strconv.ParseBool, func(s *Solve, on bool) { s.Force = on }),
	option("json", "bool", "", "print one object of JSON, in place of the tables", Local, strconv.ParseBool, func(s *Solve, on bool) { s.JSON = on }),
	choice("model", "auto", Fixed, func(s *Solve, m pinn.Model) { s.Model = m }, pinn.AnyModel, pinn.Patches, pinn.Network),
	choice("act", "react", Fixed, func(s *Solve, a models.Activation) { s.Activation = a }, models.Activations()...),
	option("hidden", "list", "", "the width of each hidden layer; by default they grow as needed", Fixed, List(Number(1, models.MaxParameters)), func(s *Solve, widths []int) { s.Hidden = widths }),
	choice("optimizer", "auto", Fixed, func(s *Solve, name string) { SetOptimizer(&s.Settings, name) }, Optimizers()...),
	option("lr", "number", "", "the learning rate of adam or rmsprop", Fixed, Number(1e-30, 1e30), func(s *Solve, rate float64) { s.Rate = rate }),
	option("alpha", "number", "1", "the loss is alpha * mean + (1 - alpha) * std of the squared residuals", Fixed, Number(0, 1.0), func(s *Solve, alpha float64) { s.Loss, _ = loss.MeanStd(alpha) }),
	option("seed", "number", "0", "of the starting weights and the points", Fixed, Number[uint64](0, math.MaxInt64), func(s *Solve, seed uint64) { s.Seed = seed }),
	choice("dtype", "float64", Fixed, func(s *Solve, d torch.DType) { s.DType = d }, torch.Float32, torch.Float64),
	choice("device", "auto", Machine, func(s *Solve, d pinn.Device) { s.Device = d }, pinn.Auto, pinn.CPU, pinn.CUDA),
	choice("engine", "fused", Machine, func(s *Solve, e pinn.Engine) { s.Engine = e }, pinn.Fused, pinn.Autograd),
	option("threads", "number", "0", "0 is one for each core", Machine, Number(0, pinn.MaxThreads), func(s *Solve, n int) { s.Threads = n }),
}

// Given is the options that a user has set, by name. Only [Given.Set] adds to it, so every value is valid.
type Given map[string]string

// Set checks a value and keeps it.
func (g Given) Set(name, text string) error {
	var names []string
	for _, o := range Options {
		if names = append(names, o.Name); o.Name != strings.ToLower(name) {
			continue
		}
		if err := o.apply(&Solve{}, text); err != nil {
			return err
		}
		if g[o.Name] = text; o.Role != Local {
			g[o.Name] = strings.Join(Items(text), ",")
		}
		return nil
	}
	return fmt.Errorf("unknown key %.40q: %s", name, suggest.Instead(name, names, "[train] takes the flags of gopinn solve --help"))
}

// Solve returns what is given. The rest is left open, which has the effect of its default.
func (g Given) Solve() Solve {
	s := Solve{Settings: pinn.Settings{Recipe: pinn.Best, DType: torch.Float64, ForceDType: true}}
	for _, o := range Options {
		if text := g[o.Name]; text != "" {
			_ = o.apply(&s, text) // Set has checked it
		}
	}
	return s
}

// Kept returns what a checkpoint holds of it.
func (g Given) Kept() Given {
	kept := Given{}
	for _, o := range Options {
		if text, ok := g[o.Name]; ok && o.Role >= Limit {
			kept[o.Name] = text
		}
	}
	return kept
}

// Inherit fills in what a checkpoint has kept, and refuses a change to what is fixed. A new limit on the time or
// on the steps replaces both old ones.
func (g Given) Inherit(kept map[string]string) error {
	rivals := map[string]string{"time": "iters", "iters": "time", "accuracy": "tolerance", "tolerance": "accuracy"}
	given := maps.Clone(g)
	for _, o := range Options {
		now, was := g[o.Name], kept[o.Name]
		if before := cmp.Or(was, o.Default); o.Role == Fixed && now != "" && now != before && (o.Name != "model" || was != "") {
			return fmt.Errorf("the checkpoint was made with --%s %q, which cannot change to %q", o.Name, before, now)
		}
		if o.Role >= Limit && now == "" && was != "" && given[rivals[o.Name]] == "" {
			if err := g.Set(o.Name, was); err != nil {
				return fmt.Errorf("the checkpoint's --%s: %w", o.Name, err)
			}
		}
	}
	return nil
}

var methods = []pinn.Method{pinn.AnyMethod, pinn.LevenbergMarquardt, pinn.Broyden, pinn.LBFGS}

// Optimizers returns the names of the first-order rules, and then of the second-order methods.
func Optimizers() []string { return append(Names(optim.Rules()...), Names(methods...)...) }

// SetOptimizer chooses one of [Optimizers].
func SetOptimizer(s *pinn.Settings, name string) {
	if s.Optimizer, s.Method = (optim.Rule{}), pinn.AnyMethod; slices.Contains(Names(methods...), name) {
		s.Method = Named(name, methods...)
	} else {
		s.Optimizer = Named(name, optim.Rules()...)
	}
}
