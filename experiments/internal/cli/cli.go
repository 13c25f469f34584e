// Package cli gives the experiments one way to read flags, report faults and exit.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
)

// Exit statuses.
const (
	failed      = 1
	misused     = 2
	interrupted = 130
)

// UsageError is a fault in the command line.
type UsageError struct{ error }

// Usage marks err, if it is not nil, as a fault in the command line.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// ErrReported fails a command that has already said why.
var ErrReported = errors.New("failed")

// Main runs a command and exits. The first Ctrl-C or SIGTERM ends its context, and a second ends
// the process at once.
func Main(name, summary string, command func(context.Context, *Flags) error) {
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restore)

	flags := &Flags{pflag.NewFlagSet(name, pflag.ContinueOnError)}
	flags.SortFlags = false
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ToLower(name))
	})
	flags.Usage = func() {
		fmt.Printf("%s\n\nFlags, with one dash or two. A list has commas between its items.\n%s", summary, flags.FlagUsages())
	}

	err, status := command(ctx, flags), failed
	switch {
	case err == nil || errors.Is(err, pflag.ErrHelp):
		return
	case ctx.Err() != nil:
		err, status = errors.New("interrupted"), interrupted
	case errors.As(err, new(UsageError)):
		status = misused
	}
	if !errors.Is(err, ErrReported) {
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	os.Exit(status)
}

// Flags is a set of flags, each of which takes one dash or two.
type Flags struct{ *pflag.FlagSet }

// Parse reads the process's arguments.
func (f *Flags) Parse() error {
	// pflag would take -problem for a run of short flags.
	args := slices.Clone(os.Args[1:])
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := f.Lookup(name)
		switch {
		case !strings.HasPrefix(args[i], "-"):
			return Usage(fmt.Errorf("%q follows no flag that takes a value; the flags are %s", args[i], f.names()))
		case name == "h" || strings.EqualFold(name, "help"):
			f.Usage()
			return pflag.ErrHelp
		case flag == nil:
			return Usage(fmt.Errorf("there is no flag %q; the flags are %s", args[i], f.names()))
		}
		args[i] = "--" + strings.TrimLeft(args[i], "-")
		if !joined && flag.NoOptDefVal == "" {
			if i++; i == len(args) {
				return Usage(fmt.Errorf("-%s needs a value: %s", flag.Name, flag.Usage))
			}
		}
	}
	return Usage(f.FlagSet.Parse(args))
}

func (f *Flags) names() string {
	var names []string
	f.VisitAll(func(flag *pflag.Flag) { names = append(names, "-"+flag.Name) })
	return strings.Join(names, ", ")
}
