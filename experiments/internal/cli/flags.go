package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Flags is a set of flags, each of which takes one dash or two.
type Flags struct {
	*pflag.FlagSet
	args []string
}

// NewFlags returns a set with no flags yet, for some arguments. The summary starts its help.
func NewFlags(summary string, args []string) *Flags {
	f := &Flags{pflag.NewFlagSet("", pflag.ContinueOnError), args}
	f.SortFlags = false
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ToLower(name))
	})
	f.Usage = func() {
		fmt.Printf("%s\n\nFlags, with one dash or two. A list has commas between its items.\n%s", summary, f.FlagUsages())
	}
	return f
}

// Parse reads the arguments.
func (f *Flags) Parse() error {
	// pflag would take -problem for a run of short flags.
	args := slices.Clone(f.args)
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
