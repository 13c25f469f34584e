package pinn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"time"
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

// Train trains networks on a problem. Once training has begun it returns the solution so far whatever
// the error: that of ctx, a [*DivergedError], one from [Settings.Observe] or a failure of the machine. If the
// recipe [Best] has not solved the problem, it returns its best attempt with an [*UnsolvedError].
func Train(ctx context.Context, p *Problem, s Settings) (*Solution, error) {
	// libtorch keeps a team of threads for each thread that calls it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if s.Recipe = s.recipe(p); s.Recipe == Best {
		return trainBest(ctx, p, s)
	}
	began := time.Now()
	t, err := start(ctx, p, s)
	if err != nil {
		return nil, err
	}
	defer t.Close()

	s = s.withDefaults()
	failure := t.run(ctx, s, began)
	solution, err := t.Solution()
	switch {
	case err != nil:
	case failure != nil:
		solution.Status, err = Failed, failure
	case s.Steps != 0 && t.Steps() >= s.Steps:
		solution.Stop = OutOfSteps
	case ctx.Err() != nil:
		solution.Status, err = Interrupted, context.Cause(ctx)
	default:
		solution.Stop = OutOfTime
	}
	return solution, err
}

// run takes steps until there are enough, or the time is up, or ctx ends.
func (t *Trainer) run(ctx context.Context, s Settings, began time.Time) error {
	// Steps go to the engine in runs of about this long, so that it seldom waits for Go.
	const interval = 100 * time.Millisecond
	for n, reported := 1, (time.Time{}); ; {
		limit := cmp.Or(s.Steps, math.MaxInt) - t.Steps()
		if s.Observe != nil {
			past := t.Steps() % s.ObserveEvery
			if limit = min(limit, s.ObserveEvery-past); past == 0 {
				if err := t.observe(s.Observe); err != nil {
					return err
				}
			}
		}
		if stop := limit <= 0 || ctx.Err() != nil || s.Time != 0 && time.Since(began)+interval > s.Time; stop {
			return nil
		}
		n = min(n, limit)
		start := time.Now()
		loss, err := t.Step(n)
		if err != nil {
			return err
		}
		n = min(max(int(float64(n)*float64(interval)/float64(time.Since(start)+1)), 1), 16*n)
		if s.Progress != nil && (time.Since(reported) > interval/2 || t.Steps() == s.Steps) {
			reported = time.Now()
			s.Progress(Progress{Step: t.Steps(), Steps: s.Steps, Elapsed: time.Since(began), Time: s.Time, Loss: loss})
		}
	}
}

func (t *Trainer) observe(observe func(*Solution) error) error {
	solution, err := t.Solution()
	if err != nil {
		return err
	}
	return observe(solution)
}
