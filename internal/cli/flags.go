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

// Parse reads the arguments, which must all be flags.
func (f *Flags) Parse() error {
	operands, err := f.ParseWithOperands()
	if err == nil && len(operands) > 0 {
		return Usage(fmt.Errorf("%q follows no flag that takes a value; the flags are %s", operands[0], f.names()))
	}
	return err
}

// ParseWithOperands reads the arguments, and returns those that are no flags.
func (f *Flags) ParseWithOperands() ([]string, error) {
	// pflag would take -problem for a run of short flags.
	args := slices.Clone(f.args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := f.Lookup(name)
		switch {
		case !strings.HasPrefix(args[i], "-") || args[i] == "-":
			continue
		case name == "h" || strings.EqualFold(name, "help"):
			f.Usage()
			return nil, pflag.ErrHelp
		case strings.EqualFold(name, "version"):
			fmt.Println(version())
			return nil, pflag.ErrHelp
		case flag == nil:
			return nil, Usage(fmt.Errorf("there is no flag %q; the flags are %s", args[i], f.names()))
		}
		args[i] = "--" + strings.TrimLeft(args[i], "-")
		if !joined && flag.NoOptDefVal == "" {
			if i++; i == len(args) {
				return nil, Usage(fmt.Errorf("-%s needs a value: %s", flag.Name, flag.Usage))
			}
		}
	}
	err := f.FlagSet.Parse(args)
	return f.Args(), Usage(err)
}

func (f *Flags) names() string {
	var names []string
	f.VisitAll(func(flag *pflag.Flag) { names = append(names, "-"+flag.Name) })
	return strings.Join(append(names, "-version"), ", ")
}
