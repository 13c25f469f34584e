package strategy

import (
	"context"
	"runtime"
	"time"
)

// grace is how long work may go on after its time is up, or its context has ended.
const grace = time.Second

// watch runs work on a thread of its own, and returns its error. Some of the work cannot be broken off: lowering
// a large problem, or one factorisation. So if it outlasts ctx or the deadline by the grace, watch gives up on it,
// and returns false. The work's context has ended by then, and it stops when it next looks.
//
// The work gets a function that runs another on the caller's goroutine, unless watch has given up.
func watch(ctx context.Context, deadline time.Time, work func(ctx context.Context, call func(func())) error) (finished bool, err error) {
	working, abandon := context.WithCancel(ctx)
	defer abandon()
	calls, returned, gone, done := make(chan func()), make(chan struct{}), make(chan struct{}), make(chan error, 1)
	defer close(gone)
	go func() {
		// libtorch keeps a team of threads for each thread that calls it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		done <- work(working, func(f func()) {
			select {
			case calls <- f:
				<-returned
			case <-gone:
			}
		})
	}()
	var late, interrupted <-chan time.Time
	if !deadline.IsZero() {
		late = time.After(time.Until(deadline) + grace)
	}
	for ended := ctx.Done(); ; {
		select {
		case f := <-calls:
			func() {
				defer func() { returned <- struct{}{} }()
				f()
			}()
		case err := <-done:
			return true, err
		case <-ended:
			ended, interrupted = nil, time.After(grace)
		case <-late:
			return false, nil
		case <-interrupted:
			return false, nil
		}
	}
}
