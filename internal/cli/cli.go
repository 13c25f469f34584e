// Package cli gives every command one way to read flags, report faults and exit.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gopinn/gopinn/torch"
)

// Exit statuses.
const (
	failed      = 1
	misused     = 2
	crashed     = 70
	interrupted = 130
)

// UsageError is a fault in the command line, or in a file that it names.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usage marks err, if it is not nil, as a fault in the command line.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// ErrReported fails a command that has already said why.
var ErrReported = errors.New("failed")

// Main is [Run] with the process's arguments.
func Main(name, summary string, command func(context.Context, *Flags) error) {
	Run(name, NewFlags(summary, os.Args[1:]), command)
}

// Run runs a command, and exits if it fails. The first Ctrl-C or SIGTERM ends its context, and a second
// ends the process at once.
func Run(name string, flags *Flags, command func(context.Context, *Flags) error) {
	// Go's own status for a panic is 2, which here means that another try cannot help.
	debug.SetTraceback("crash")
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "%s: a fault in gopinn itself: %v\n\n%s", name, cause, debug.Stack())
			os.Exit(crashed)
		}
	}()
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restore)

	err, status := command(ctx, flags), failed
	switch {
	case err == nil || errors.Is(err, pflag.ErrHelp):
		return
	case ctx.Err() != nil:
		err, status = errors.New("interrupted"), interrupted
	case errors.Is(err, torch.ErrNoGPU): // the same command may work on another machine
	case errors.As(err, new(UsageError)):
		status = misused
	}
	if !errors.Is(err, ErrReported) {
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	os.Exit(status) //nolint:gocritic // what is deferred matters only after a panic
}
