package pinn

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/plan"
)

// DivergedError says which term's loss stopped being a finite number, and when.
type DivergedError struct {
	Step int // how many steps had been taken
	Term string
	Loss float64
}

func (e *DivergedError) Error() string {
	remedy := "try a lower learning rate"
	if e.Step == 0 {
		remedy = "its formula is not finite at the starting weights, at one of its points or more"
	}
	return fmt.Sprintf("the loss of %q is %v at step %d: %s", e.Term, e.Loss, e.Step, remedy)
}

// Train trains networks on a problem. If ctx ends first, or the loss diverges, it returns the
// solution so far together with the context's error or a [*DivergedError].
func Train(ctx context.Context, p *Problem, s Settings) (*Solution, error) {
	// libtorch keeps a team of threads for each thread that calls it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s = s.withDefaults()
	t, err := Start(p, s)
	if err != nil {
		return nil, err
	}
	defer t.Close()

	// Steps go to the engine in runs of about this long, so that it seldom waits for Go.
	const interval = 100 * time.Millisecond
	for run := 1; t.Steps() < s.Steps && ctx.Err() == nil; {
		start := time.Now()
		loss, err := t.Step(min(run, s.Steps-t.Steps()))
		if diverged := new(DivergedError); errors.As(err, &diverged) {
			break // and Solution finds it again
		} else if err != nil {
			return nil, err
		}
		run = min(max(int(float64(run)*float64(interval)/float64(time.Since(start)+1)), 1), 4*run)
		if s.Progress != nil {
			s.Progress(Progress{t.Steps(), s.Steps, loss})
		}
	}
	solution, err := t.Solution()
	if err == nil && t.Steps() < s.Steps {
		solution.Status, err = Interrupted, context.Cause(ctx)
	}
	return solution, err
}

// Trainer is a training in progress, for a loop of one's own. It is not safe for concurrent use.
type Trainer struct {
	plan     *plan.Plan
	engine   plan.Engine
	solution Solution
}

// Start checks a problem, draws the starting weights and compiles the kernel.
func Start(p *Problem, s Settings) (*Trainer, error) {
	s = s.withDefaults()
	t := &Trainer{solution: Solution{Engine: s.Engine, threads: s.Threads}}
	t.solution.Device, _ = s.Device.resolve()
	err := scoped(func() (err error) {
		if t.plan, err = p.plan(s); err != nil {
			return err
		}
		t.solution.model = t.plan.Model
		t.engine, err = t.solution.open(t.plan, openFused)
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
	const longestRun = 1 << 16 // bounds the memory for the optimizer's schedule
	for ; n > 0 && err == nil; n -= longestRun {
		err = scoped(func() error {
			losses, err := t.engine.Train(min(n, longestRun))
			if err == nil {
				loss, err = t.total(losses)
			}
			return err
		})
	}
	return loss, err
}

// total returns the weighted sum of the terms' losses, and an error for the first that is not finite.
func (t *Trainer) total(losses []float64) (total float64, err error) {
	for i, term := range slices.Backward(t.plan.Terms()) {
		total += term.Weight * losses[i]
		if !plan.Finite(losses[i]) {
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
	if err != nil {
		return nil, err
	}
	s := t.solution
	s.Steps = t.Steps()
	for i, term := range t.plan.Terms() {
		s.Terms = append(s.Terms, TermLoss{term.Name, losses[i]})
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
