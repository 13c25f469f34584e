// Package engine opens the fastest engine that can run a plan.
package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/fused"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
)

// compiled is an engine that can tell which kernel it runs.
type compiled interface {
	plan.Engine
	Identity() [sha256.Size]byte
}

// Opener opens fused engines until one cannot run, and autograd's from then on. It is safe for concurrent use.
type Opener struct {
	onGPU   bool
	compile func(context.Context, *plan.Plan) (compiled, error)

	mutex    sync.Mutex
	autograd bool
	notes    []string
}

// NewOpener returns one for plans on the CPU or on a GPU, which may use autograd from the start.
func NewOpener(onGPU, autograd bool) *Opener {
	return &Opener{onGPU: onGPU, autograd: autograd, compile: func(ctx context.Context, p *plan.Plan) (compiled, error) { return fused.New(ctx, p) }}
}

// State reports whether autograd runs, with a note of why if that was not asked for.
func (o *Opener) State() (autograd bool, notes []string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.autograd, slices.Clone(o.notes)
}

// Open returns an engine for a plan. Call it inside a scope.
func (o *Opener) Open(ctx context.Context, p *plan.Plan) (plan.Engine, error) {
	if slow, _ := o.State(); slow {
		return autograd.New(p), nil
	}
	engine, err := o.compile(ctx, p)
	if err == nil && o.onGPU {
		err = o.prove(ctx, p, engine)
	}
	if errors.Is(err, kernel.ErrOpaque) || errors.Is(err, kernel.ErrCall) || errors.Is(err, kernel.ErrNoCompiler) || errors.Is(err, errDisagrees) {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.autograd, o.notes = true, []string{fmt.Sprintf("the slower autograd engine ran, because %v", err)}
		return autograd.New(p), nil
	}
	return engine, err
}
