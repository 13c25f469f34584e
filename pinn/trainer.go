package pinn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/engine"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// Trainer is a training in progress, for a loop of one's own. It is not safe for concurrent use.
type Trainer struct {
	plan      *plan.Plan
	engine    plan.Engine
	optimizer *optim.Optimizer
	changing  []redrawn
	solution  Solution
}

// Start checks a problem, draws the starting weights and compiles the kernel, for the recipe [Plain].
// The loop decides when to stop, whatever Steps says.
func Start(p *Problem, s Settings) (*Trainer, error) {
	if s.Time != 0 || s.Progress != nil || s.Observe != nil {
		return nil, errors.New("a loop of one's own takes no Time, Progress or Observe: those are for Train")
	}
	return start(context.Background(), p, s)
}

func start(ctx context.Context, p *Problem, s Settings) (*Trainer, error) {
	if s.Recipe = cmp.Or(s.Recipe, Plain); s.Recipe == Best {
		return nil, errors.New("a loop of one's own follows the plain recipe")
	}
	system, err := p.lower()
	if err := errors.Join(err, s.Check()); err != nil {
		return nil, err
	}
	s = s.withDefaults()
	t, machine, random := &Trainer{plan: &plan.Plan{Loss: s.Loss, Threads: s.Threads, Wants: plan.Gradients, Rule: s.Optimizer}}, s.machine(), torch.NewGenerator(s.Seed)
	if t.plan.Batches, t.changing, err = p.batches(system, s.Grid); err != nil {
		return nil, err
	}
	opener := engine.NewOpener(machine.Options.Device == torch.CUDA, machine.Autograd)
	err = network.Scoped(func() {
		t.plan.Model = network.Build(system, machine.Options, func(_ int, c models.Config) (models.Module, error) {
			c.Hidden, c.Activation, c.Random = s.Hidden, s.Activation, random
			return s.Network(c)
		})
		t.optimizer, t.engine = optim.New(s.Optimizer, s.Rate, t.plan.Model.Weights), torch.Must(opener.Open(ctx, t.plan))
	})
	if err != nil {
		return nil, err
	}
	var notes []string
	machine.Autograd, notes = opener.State()
	t.solution = *newSolution(system, network.NewModel(machine, t.plan.Model), s.Device, machine.Autograd)
	t.solution.Notes = notes
	return t, nil
}

// Steps returns how many steps have been taken.
func (t *Trainer) Steps() int { return t.optimizer.Steps }

var errClosed = errors.New("the trainer is closed")

// Step takes n steps, and returns the total loss from before the last of them. It stops early at a
// loss that is not finite, with a [*DivergedError].
func (t *Trainer) Step(n int) (loss float64, err error) {
	if t.engine == nil {
		return 0, errClosed
	}
	if n < 1 {
		return 0, fmt.Errorf("cannot take %d steps", n)
	}
	start := time.Now()
	defer func() { t.solution.Elapsed += time.Since(start) }()
	longest := 1 << 16 // bounds the memory for the optimizer's schedule
	if t.changing != nil {
		longest = 1
	}
	for ; n > 0 && err == nil; n -= longest {
		err = network.Scoped(func() {
			for _, r := range t.changing {
				torch.Check(t.engine.SetPoints(r.batch, torch.Must(r.draw(t.Steps()))))
			}
			var diverged error
			loss, diverged = t.total(torch.Must(t.engine.Train(t.optimizer, min(n, longest))))
			torch.Check(diverged)
		})
	}
	return loss, err
}

// total returns the weighted sum of the terms' losses, and an error for the first that is not finite.
func (t *Trainer) total(losses []float64) (total float64, err error) {
	for i, term := range slices.Backward(t.plan.Terms()) {
		total += term.Weight * losses[i]
		if !finite.All(losses[i]) {
			err = &DivergedError{t.Steps(), term.Name, losses[i]}
		}
	}
	return total, err
}

// Solution returns the solution with its losses at the present weights, and a [*DivergedError] as
// well if one is not finite. It shares those weights, so further steps change what it evaluates.
func (t *Trainer) Solution() (*Solution, error) {
	if t.engine == nil {
		return nil, errClosed
	}
	var losses []float64
	err := network.Scoped(func() {
		var err error
		losses, _, err = t.engine.Gradient(t.optimizer.Weights)
		torch.Check(err)
	})
	s := t.solution
	if s.Steps = t.Steps(); err != nil {
		s.Status, s.Loss = Failed, math.NaN()
		return &s, err
	}
	for i, term := range t.plan.Terms() {
		s.Terms = append(s.Terms, TermLoss{Name: term.Name, Loss: losses[i]})
	}
	if s.Loss, err = t.total(losses); err != nil {
		s.Status = Diverged
	}
	return &s, err
}

// Close frees the trainer's memory. Its solutions stay valid.
func (t *Trainer) Close() {
	if t.engine != nil {
		t.engine.Close()
		t.optimizer.Moments.Free()
		t.engine = nil
	}
}
