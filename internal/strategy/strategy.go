// Package strategy solves a system with no help from its author. It decides, and the models carry out: every
// decision is a pure function of what has happened so far.
//
// Work goes in rounds. Each draws new points, takes some steps, and is judged on points that no step has
// seen. The clock matters only to a run with a time limit, so any other repeats, and resumes, bit for bit.
package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/patch"
	"github.com/gopinn/gopinn/optim"
)

// Config is what the user has chosen.
type Config struct {
	Network network.Setup
	// Patches and Networks say which models may be used. With both, networks take over if the patches fail early.
	Patches, Networks bool
	Accuracy          float64 // the estimate of the error at which work ends
	Exhaustive        bool    // a network goes on past that, to its Tolerance

	Method Method
	Rule   optim.Rule // and Rate, for FirstOrder
	Rate   float64

	Steps         int           // 0 is no limit, and negative is none
	Start         time.Time     // of Time
	Time          time.Duration // 0 is no limit
	Tolerance     float64
	Resume        []byte       // from [Result.Checkpoint]
	ResumePatches *patch.Model // the model that goes with that, if it is of patches

	// These run on the caller's goroutine. An error from Round ends the run.
	Progress func(steps int, loss float64)
	Round    func(*Result) error
}

// Stop is why work on a window, or a run, has ended.
type Stop int

// The reasons. The zero value is none.
const (
	Converged Stop = iota + 1
	Stalled
	OutOfSteps
	OutOfTime
	Interrupted
	Blocked // by the evidence's Obstacle
)

// Hurried reports whether the work was cut short, and would have gone on.
func (s Stop) Hurried() bool { return s == OutOfSteps || s == OutOfTime || s == Interrupted }

// Result is a run as it stands. Later rounds leave it alone.
type Result struct {
	Model    model.Model
	Evidence estimate.Evidence
	Stop     Stop
	Steps    int
	Windows  int
	Boxes    int
	Elapsed  time.Duration // without compiling, and without the caller's functions
	Loss     float64       // on points held out
	Method   Method
	Autograd bool
	Notes    []string
	// Checkpoint returns what resumes the run from the start of its last round, if that was cut short.
	Checkpoint func() ([]byte, error)

	// examine, if it is set, adds the evidence that is too dear to gather after every round.
	examine func(*estimate.Evidence)
}

// NotFiniteError names a term that is not finite at a window's starting weights.
type NotFiniteError struct {
	Term string
	Loss float64
}

func (e *NotFiniteError) Error() string { return fmt.Sprintf("%s is %v", e.Term, e.Loss) }

// Run solves until the system has converged or stalled, or the steps, the time or the context run out. With any
// error it returns the latest result too, if there is one.
func Run(ctx context.Context, c Config) (latest *Result, err error) {
	var deadline, published time.Time
	if c.Time != 0 {
		deadline = c.Start.Add(c.Time)
	}
	finished, err := watch(ctx, deadline, func(ctx context.Context, onCaller func(func())) error {
		return solve(ctx, c, observer{
			progress: func(steps int, loss float64) { onCaller(func() { c.Progress(steps, loss) }) },
			publish: func(r *Result, afterRound bool) (err error) {
				onCaller(func() {
					if latest = r; afterRound {
						err = c.Round(r)
					}
					published = time.Now()
				})
				return err
			},
		})
	})
	if latest == nil {
		return nil, cmp.Or(context.Cause(ctx), err, errors.New("the time ran out before training could begin"))
	}
	final := *latest
	if !finished {
		final.Elapsed += time.Since(published)
	}
	if ctx.Err() != nil && (!finished || err != nil || final.Stop == Interrupted) {
		final.Stop, err = Interrupted, context.Cause(ctx)
	} else if !finished {
		// The verdict on work that was given up must rest on as much as any other.
		if final.Stop = OutOfTime; final.examine != nil {
			final.examine(&final.Evidence)
		}
	}
	return &final, err
}

// solve picks the model.
func solve(ctx context.Context, c Config, o observer) error {
	if !c.Patches {
		return train(ctx, c, o)
	}
	err := solvePatches(ctx, c, o)
	if !c.Networks || !errors.Is(err, patch.ErrNewton) {
		return err
	}
	publish := o.publish
	o.publish = func(r *Result, afterRound bool) error {
		r.Notes = append(r.Notes, fmt.Sprintf("a network ran, because on patches %v", err))
		if r.Evidence.Error.Worst() > estimate.WorstError {
			r.Evidence.Obstacle = "Newton's method found no solution either, so there may be none: if there is one, it needs more time"
		}
		return publish(r, afterRound)
	}
	return train(ctx, c, o)
}

// observer is how a run tells of itself.
type observer struct {
	progress func(steps int, loss float64)
	publish  func(r *Result, afterRound bool) error
}

// clock keeps a run's time.
type clock struct {
	start   time.Time
	limit   time.Duration // or 0
	step    time.Duration // that one has taken lately
	opening time.Duration // the longest that compiling has taken
	aside   time.Duration // spent on compiling and on the caller
}

// allows reports whether some more time is within the limit.
func (c *clock) allows(more time.Duration) bool {
	return c.limit == 0 || time.Since(c.start)+more <= c.limit
}

// room returns how many times some work would fit in what is left of the limit.
func (c *clock) room(work time.Duration) float64 {
	if c.limit == 0 {
		return math.Inf(1)
	}
	return max(float64(c.limit-time.Since(c.start)), 0) / float64(work+1)
}

// setAside runs what does not count as training, and returns how long it took.
func (c *clock) setAside(work func()) time.Duration {
	took := timed(work)
	c.aside += took
	return took
}
