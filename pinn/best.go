package pinn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/internal/strategy"
	"github.com/gopinn/gopinn/torch"
)

// UnsolvedError says why the networks that training found cannot be trusted.
type UnsolvedError struct{ Reasons []string }

func (e *UnsolvedError) Error() string {
	return "the problem is not solved: " + strings.Join(e.Reasons, "; ")
}

// config returns the settings as the strategy takes them, with no engine.
func (s Settings) config() strategy.Config {
	plain := s.withDefaults()
	c := strategy.Config{
		Start: time.Now(), Hidden: s.Hidden, Method: strategy.Method(s.Method), Steps: s.Steps, Time: s.Time, Rule: s.Optimizer, Rate: plain.Rate,
		Activation: plain.Activation, Loss: s.Loss, Seed: s.Seed, Options: s.options(), Threads: plain.Threads,
		Memory: memory(), SlowRows: s.Engine == Autograd || !plain.Activation.Traceable(),
	}
	if !s.Optimizer.IsZero() {
		c.Method = strategy.FirstOrder
	}
	if s.Steps == 0 {
		c.Time = cmp.Or(s.Time, time.Minute)
	}
	if !s.ForceDType {
		c.Options.DType = torch.Float64
	}
	c.Tolerance = cmp.Or(s.Tolerance, map[torch.DType]float64{torch.Float32: 1e-6, torch.Float64: 1e-10}[c.Options.DType])
	return c
}

// memory returns the bytes that matrices may take: a quarter of the machine's or the container's.
func memory() int {
	total, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return int(total / 4)
}

func trainBest(ctx context.Context, p *Problem, s Settings) (solution *Solution, err error) {
	c := s.config()
	compiled, _, err := p.inspect(s)
	if err != nil {
		return nil, err
	}
	if s.Resume != nil {
		if c.Resume, err = s.Resume.state(); err != nil {
			return nil, err
		}
	}
	base := &Solution{Engine: s.Engine, threads: c.Threads, problem: p, recent: &recent{}}
	base.Device, _ = s.Device.resolve()
	c.Open = func(p *plan.Plan) (plan.Engine, error) { return base.open(p, openFused) }
	if base.Device == CPU && !c.SlowRows {
		if gram, err := cpu.Gram(ctx, cpu.Host(), c.Threads); err == nil { // without it, libtorch's product serves
			c.Gram = gram
		}
	}
	c.Progress = func(steps int, loss float64) {
		if s.Progress != nil {
			s.Progress(Progress{Step: steps, Steps: max(c.Steps, 0), Elapsed: time.Since(c.Start), Time: c.Time, Loss: loss})
		}
	}
	observed := 0
	c.Round = func(r *strategy.Result) error {
		if s.Observe == nil || r.Steps-observed < s.withDefaults().ObserveEvery {
			return nil
		}
		observed = r.Steps
		return s.Observe(base.with(r))
	}
	err = scoped(func() error {
		result, err := strategy.Run(ctx, compiled, c)
		if result != nil {
			solution = base.with(result)
		}
		return err
	})
	if notFinite, ok := errors.AsType[*strategy.NotFiniteError](err); ok {
		solution.Status = Diverged
		return solution, &DivergedError{Term: notFinite.Term, Loss: notFinite.Loss}
	}
	switch {
	case err != nil:
		return nil, err
	case solution.result.Stop == strategy.Interrupted:
		solution.Status = Interrupted
		return solution, context.Cause(ctx)
	}
	return solution, solution.verdict(checkSmooth(compiled, c.Activation))
}

// with returns the solution that a run has come to. It makes the networks when they are first needed.
func (s Solution) with(r *strategy.Result) *Solution {
	s.result, s.along, s.Notes = r, r.Along, slices.Concat(s.Notes, r.Notes)
	s.Stop, s.Steps, s.Elapsed, s.Loss, s.Method, s.Windows = Stop(r.Stop), r.Steps, r.Elapsed, r.Loss(), Method(r.Method), len(r.Windows)
	for id, t := range s.problem.terms {
		square, misfit := r.Term(id)
		s.Terms = append(s.Terms, TermLoss{t.name, square, misfit})
	}
	s.pieces = sync.OnceValues(func() (pieces []piece, err error) {
		err = scoped(func() error {
			for i, w := range r.Windows {
				model, err := r.Model(i)
				if err != nil {
					return err
				}
				pieces = append(pieces, piece{model, w.High})
			}
			return nil
		})
		slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.high, b.high) })
		return pieces, err
	})
	return &s
}

// verdict returns an [*UnsolvedError] unless the solution is sound. What may or may not be gets a note.
func (s *Solution) verdict(rough error) error {
	var reasons []string
	if rough != nil {
		reasons = append(reasons, rough.Error())
	}
	if low, high := s.result.Covered(); s.result.Short() {
		reasons = append(reasons, fmt.Sprintf("training has covered only %v from %.4g to %.4g", s.along, low, high))
	}
	if s.result.Collapsed {
		reasons = append(reasons, "the fields have collapsed to zero, which meets every term: add a condition that rules that out")
	}
	for i, t := range s.Terms {
		switch term := s.problem.terms[i]; {
		case term.weight == 0:
		case term.measured && term.sigma > 0 && t.Loss > 25*term.sigma*term.sigma:
			reasons = append(reasons, fmt.Sprintf("%q is off by %.2g times its sigma", t.Name, math.Sqrt(t.Loss)/term.sigma))
		case term.measured && term.sigma == 0 && t.Misfit > strategy.Unsolved:
			s.Notes = append(s.Notes, fmt.Sprintf("%q is off by %.2g on average: unless its noise is that large, the equations or the fit are wrong", t.Name, math.Sqrt(t.Loss)))
		case !term.measured && !(t.Misfit <= strategy.Unsolved):
			reasons = append(reasons, fmt.Sprintf("the residual of %q stays large, with a misfit of %.2g", t.Name, t.Misfit))
		}
	}
	if _, misfit := s.result.Term(-1); misfit > strategy.Unsolved {
		reasons = append(reasons, fmt.Sprintf("the windows do not join up, with a misfit of %.2g", misfit))
	}
	if reasons == nil {
		return nil
	}
	return &UnsolvedError{reasons}
}
