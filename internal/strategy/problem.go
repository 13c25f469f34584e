// Package strategy trains a problem to many digits with no help from its author. It scales the problem,
// picks the networks, the points and the method, and splits a long time into windows.
//
// Work goes in rounds. Each draws new points, takes some steps, and is judged on points that no step has
// seen. The clock matters only to a run with a time limit, so any other repeats, and resumes, bit for bit.
package strategy

import (
	"time"

	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// Method is a way to descend.
type Method int

// The methods. Automatic picks among the next three.
const (
	Automatic Method = iota
	LevenbergMarquardt
	Broyden
	LBFGS
	FirstOrder
)

// Config is what the user has chosen. Zero values of the first four leave the choice open.
type Config struct {
	Hidden []int
	Method Method
	Steps  int // negative is none
	Time   time.Duration

	Start      time.Time  // of that time
	Rule       optim.Rule // and Rate, for FirstOrder
	Rate       float64
	Tolerance  float64
	Activation models.Activation
	Loss       loss.Loss
	Seed       uint64
	Options    torch.Options
	Threads    int
	Memory     int // bytes that matrices may take
	// SlowRows reports whether the engine is slow to give a Jacobian. It may become so when an engine is opened.
	SlowRows     func() bool
	Float64Share float64 // of an H100's speed, on a GPU

	Open     func(*plan.Plan) (plan.Engine, error)
	Gram     func(out torch.Tensor, sign float64, a torch.Tensor) // as in a [descent.Search]
	Resume   *State
	Progress func(steps int, loss float64)
	Round    func(*Result) error // called after each
	Begun    func(*Result)       // called once there are weights, before anything is compiled
}

// PlanTerm returns a residual as an engine takes it.
func PlanTerm(r form.Residual) plan.Term {
	return plan.Term{Name: r.Name, Residual: r.Lowered, Weight: r.Weight}
}

// must hands an error to the scope that a round runs in.
func must[T any](value T, err error) T {
	if err != nil {
		panic(&torch.Error{Message: err.Error()})
	}
	return value
}
