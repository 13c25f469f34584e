package pinn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/plan"
)

// Trainer is a training in progress, for a loop of one's own. It is not safe for concurrent use.
type Trainer struct {
	plan     *plan.Plan
	engine   plan.Engine
	solution Solution
}

// Start checks a problem, draws the starting weights and compiles the kernel, for the recipe [Plain].
func Start(p *Problem, s Settings) (*Trainer, error) { return start(context.Background(), p, s) }

func start(ctx context.Context, p *Problem, s Settings) (*Trainer, error) {
	if s.Recipe = cmp.Or(s.Recipe, Plain); s.Recipe == Best {
		return nil, errors.New("a loop of one's own follows the plain recipe")
	}
	s = s.withDefaults()
	system, err := p.lower()
	if err := errors.Join(err, s.Check()); err != nil {
		return nil, err
	}
	t := &Trainer{solution: *newSolution(system, s)}
	err = scoped(func() (err error) {
		if t.plan, err = p.plan(system, s); err != nil {
			return err
		}
		t.solution.pieces = func() ([]piece, error) { return []piece{{model: t.plan.Model}}, nil }
		t.engine, err = t.solution.open(ctx, t.plan, openFused)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Steps returns how many steps have been taken.
func (t *Trainer) Steps() int { return t.plan.Optimizer.Steps }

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
	if slices.ContainsFunc(t.plan.Batches, func(b plan.Batch) bool { return b.Redraw != nil }) {
		longest = 1
	}
	for ; n > 0 && err == nil; n -= longest {
		err = scoped(func() error {
			if err := t.redraw(); err != nil {
				return err
			}
			losses, err := t.engine.Train(min(n, longest))
			if err == nil {
				loss, err = t.total(losses)
			}
			return err
		})
	}
	return loss, err
}

func (t *Trainer) redraw() (err error) {
	for i, b := range t.plan.Batches {
		if b.Redraw != nil && err == nil {
			err = cmp.Or(b.Redraw(t.Steps()), t.engine.Bind(i))
		}
	}
	return err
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
	err := scoped(func() (err error) {
		losses, _, err = t.engine.Gradient()
		return err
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
		t.plan.Optimizer.Moments.Free()
		t.engine = nil
	}
}
