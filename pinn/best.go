package pinn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/fused"
	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/internal/strategy"
	"github.com/gopinn/gopinn/torch"
)

// config returns the settings as the strategy takes them, with no engine.
func (s Settings) config() strategy.Config {
	plain := s.withDefaults()
	c := strategy.Config{
		Start: time.Now(), Hidden: s.Hidden, Method: strategy.Method(s.Method), Steps: s.Steps, Time: s.Time, Rule: s.Optimizer, Rate: plain.Rate,
		Activation: plain.Activation, Loss: s.Loss, Seed: s.Seed, Options: s.options(), Threads: plain.Threads, Memory: memory(),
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
	if c.Options.Device == torch.CUDA {
		c.Float64Share = fused.Float64Share()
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

var errNoTime = errors.New("the time ran out before training could begin")

func trainBest(ctx context.Context, p *Problem, s Settings) (*Solution, error) {
	c := s.config()
	inspection, err := p.inspect(s)
	if err == nil && s.Resume != nil {
		c.Resume, err = s.Resume.state(inspection.system)
	}
	if err != nil {
		return nil, err
	}
	var deadline time.Time
	if c.Time != 0 {
		deadline = c.Start.Add(c.Time)
	}
	var latest *Solution // only this goroutine touches it
	finished, err := watch(ctx, deadline, func(ctx context.Context, call func(func())) error {
		return runBest(ctx, inspection, s, c, call, func(now *Solution) { latest = now })
	})
	notFinite, diverged := errors.AsType[*strategy.NotFiniteError](err)
	switch {
	case ctx.Err() != nil && (!finished || err != nil || latest.result.Stop == strategy.Interrupted):
		if latest != nil {
			latest.Status, latest.Stop = Interrupted, Stop(strategy.Interrupted)
		}
		return latest, context.Cause(ctx)
	case latest == nil:
		return nil, cmp.Or(err, errNoTime)
	case diverged && latest.Steps == 0:
		latest.Status = Diverged
		return latest, &DivergedError{Term: notFinite.Term, Loss: notFinite.Loss}
	case err != nil:
		latest.Status = Failed
		return latest, err
	case !finished:
		latest.Stop = OutOfTime
	}
	if err := latest.measureUnweighted(inspection); err != nil {
		latest.Status = Failed
		return latest, err
	}
	return latest, latest.verdict(checkSmooth(inspection.system, c.Activation))
}

// runBest runs the strategy, and publishes each solution that it comes to. It runs the user's functions, and
// publish, through call.
func runBest(ctx context.Context, in *Inspection, s Settings, c strategy.Config, call func(func()), publish func(*Solution)) error {
	base := newSolution(in.system, s)
	c.SlowRows = func() bool { return base.Engine == Autograd || !c.Activation.Traceable() }
	c.Open = func(p *plan.Plan) (plan.Engine, error) { return base.open(ctx, p, openFused) }
	if base.Device == CPU && !c.SlowRows() {
		if gram, err := cpu.Gram(ctx, cpu.Host(), c.Threads); err == nil { // without it, libtorch's product serves
			c.Gram = gram
		}
	}
	c.Progress = func(steps int, loss float64) {
		if s.Progress != nil {
			call(func() {
				s.Progress(Progress{Step: steps, Steps: max(c.Steps, 0), Elapsed: time.Since(c.Start), Time: c.Time, Loss: loss})
			})
		}
	}
	c.Begun = func(r *strategy.Result) { call(func() { publish(base.with(r)) }) }
	observed := 0
	c.Round = func(r *strategy.Result) (err error) {
		call(func() {
			if publish(base.with(r)); s.Observe != nil && r.Steps-observed >= s.withDefaults().ObserveEvery {
				observed, err = r.Steps, s.Observe(base.with(r))
			}
		})
		return err
	}
	return scoped(func() error {
		result, err := strategy.Run(ctx, in.system.Weighted(), c)
		if result != nil && (err == nil || result.Steps == 0) {
			c.Begun(result)
		}
		return err
	})
}

// with returns the solution that a run has come to. It makes the networks when they are first needed.
func (s Solution) with(r *strategy.Result) *Solution {
	s.result, s.along, s.Notes = r, r.Along, slices.Concat(s.Notes, r.Notes)
	s.from, s.to = r.Reached()
	s.Stop, s.Steps, s.Elapsed, s.Loss, s.Method, s.Windows = Stop(r.Stop), r.Steps, r.Elapsed, r.Loss(), Method(r.Method), len(r.Windows)
	for _, t := range s.system.Stated.Terms {
		square, misfit := r.Term(t.ID)
		if !r.Judged || t.Weight == 0 {
			square, misfit = math.NaN(), math.NaN()
		}
		s.Terms = append(s.Terms, TermLoss{t.Name, square, misfit})
	}
	if !r.Judged {
		s.Loss = math.NaN()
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

// measureUnweighted works out the losses of the terms of weight 0, which training has not seen.
func (s *Solution) measureUnweighted(in *Inspection) error {
	for _, t := range s.system.Stated.Terms {
		if t.Weight > 0 || !s.result.Judged {
			continue
		}
		residuals, err := s.Eval(t.Formula, in.Terms[t.ID].Points)
		if err != nil {
			return err
		}
		s.Terms[t.ID].Loss = floats.Dot(residuals, residuals) / float64(len(residuals))
	}
	return nil
}
