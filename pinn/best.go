package pinn

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/patch"
	"github.com/gopinn/gopinn/internal/strategy"
	"github.com/gopinn/gopinn/torch"
)

// UnsolvedError says why what training found cannot be trusted.
type UnsolvedError struct{ Reasons []string }

func (e *UnsolvedError) Error() string {
	return "the problem is not solved: " + strings.Join(e.Reasons, "; ")
}

// setup returns how [Best] makes a system's networks.
func (s Settings) setup(system *form.System) network.Setup {
	if !s.ForceDType {
		s.DType = torch.Float64
	}
	return network.Setup{System: system, March: system.March(), Hidden: s.Hidden, Activation: s.withDefaults().Activation, Loss: s.Loss, Seed: s.Seed, Machine: s.machine()}
}

// usesPatches reports whether training starts on those. A limit on the steps counts as a network's setting.
func (s Settings) usesPatches(system *form.System) bool {
	if s.Resume != nil {
		return s.Resume.networks == nil
	}
	return s.Model == Patches || s.Model == AnyModel && s.networkSetting() == "" && s.Steps == 0 && patch.Unsuited(system.Weighted()) == nil
}

// config returns the settings as the strategy takes them.
func (s Settings) config(system *form.System, start time.Time) strategy.Config {
	plain, observed := s.withDefaults(), 0
	c := strategy.Config{
		Network: s.setup(system.Weighted()), Method: strategy.Method(s.Method), Rule: s.Optimizer, Rate: plain.Rate, Steps: s.Steps, Start: start, Time: s.Time,
	}
	if !s.Optimizer.IsZero() {
		c.Method = strategy.FirstOrder
	}
	if s.Steps == 0 {
		c.Time = cmp.Or(s.Time, time.Minute)
	}
	c.Patches, c.Networks, c.Accuracy = s.usesPatches(system), s.Model != Patches && system.NeedsPatches() == nil, cmp.Or(s.Accuracy, s.Tolerance, 1e-5)
	c.Exhaustive = s.Accuracy == 0 && (s.Tolerance != 0 || s.Steps != 0)
	c.Tolerance = cmp.Or(s.Tolerance, min(s.Accuracy/100, 1e-10), map[torch.DType]float64{torch.Float32: 1e-6, torch.Float64: 1e-10}[c.Network.Machine.Options.DType])
	c.Progress = func(steps int, loss float64) {
		if s.Progress != nil {
			s.Progress(Progress{Step: steps, Steps: max(c.Steps, 0), Elapsed: time.Since(start), Time: c.Time, Loss: loss})
		}
	}
	c.Round = func(r *strategy.Result) error {
		if s.Observe == nil || r.Steps-observed < plain.ObserveEvery && r.Boxes == 0 {
			return nil
		}
		observed = r.Steps
		return s.Observe(s.solution(system, r))
	}
	return c
}

func trainBest(ctx context.Context, p *Problem, s Settings) (*Solution, error) {
	start := time.Now()
	in, err := p.inspect(s)
	if err != nil {
		return nil, err
	}
	c := s.config(in.system, start)
	if s.Resume != nil {
		if c.Resume, c.ResumePatches, err = s.Resume.checkpoint(in.system, s); err != nil {
			return nil, err
		}
	}
	result, err := strategy.Run(ctx, c)
	if result == nil {
		return nil, err
	}
	solution := s.solution(in.system, result)
	if err == nil {
		err = solution.measureUnweighted(in)
	}
	var outputs []estimate.Output
	if err == nil {
		outputs, err = solution.measureOutputs()
	}
	switch notFinite, diverged := errors.AsType[*strategy.NotFiniteError](err); {
	case result.Stop == strategy.Interrupted:
		solution.Status = Interrupted
	case diverged && result.Steps == 0:
		solution.Status, err = Diverged, &DivergedError{Term: notFinite.Term, Loss: notFinite.Loss}
	case err != nil:
		solution.Status = Failed
	default:
		if rough := checkSmooth(in.system, c.Network.Activation); rough != nil {
			result.Evidence.Faults = append(result.Evidence.Faults, rough.Error())
		}
		verdict := estimate.Judge(estimate.Case{
			Evidence: result.Evidence, System: c.Network.System, Accuracy: s.Accuracy, Hurried: result.Stop.Hurried(),
			Outputs: outputs, Overrun: estimate.Overrun(c.Network.System, solution.evaluator),
			Lacking: c.Network.System.RecountConditions(solution.evaluator.Eval),
		})
		solution.Notes, solution.stdErrs = append(solution.Notes, verdict.Notes...), verdict.StdErrs
		if verdict.Reasons != nil {
			solution.Status, err = Unsolved, &UnsolvedError{verdict.Reasons}
		}
	}
	return solution, err
}

// solution returns the one that a run has come to.
func (s Settings) solution(system *form.System, r *strategy.Result) *Solution {
	made := newSolution(system, r.Model, s.Device, r.Autograd)
	made.Stop, made.Steps, made.Elapsed, made.Loss, made.Method = Stop(r.Stop), r.Steps, r.Elapsed, r.Loss, Method(r.Method)
	made.Boxes, made.evidence, made.Fit = r.Boxes, r.Evidence, newFit(r.Evidence)
	if worst := r.Evidence.Error.Worst(); finite.All(worst) {
		made.ErrorEstimate = worst
	}
	made.Windows, made.Notes, made.checkpoint = r.Windows, r.Notes, r.Checkpoint
	for _, t := range r.Evidence.Terms {
		made.Terms = append(made.Terms, TermLoss{t.Name, t.MeanSquare, t.Misfit})
	}
	return made
}

// measureUnweighted works out the losses of the terms of weight 0, which training has not seen.
func (s *Solution) measureUnweighted(in *Inspection) error {
	for _, t := range s.system.Stated.Terms {
		if t.Weight > 0 {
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

func (s *Solution) measureOutputs() ([]estimate.Output, error) {
	outputs, err := estimate.Outputs(s.system, s.evaluator, s.evidence.Error, s.evidence.Noise, true)
	for _, o := range outputs {
		s.Outputs = append(s.Outputs, Output{o.Name, o.Value, o.Error, o.StdErr})
	}
	return outputs, err
}
