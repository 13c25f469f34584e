package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gopinn/gopinn/internal/setting"
)

// value is a [pflag.Value] made of a function.
type value struct {
	set        func(string) error
	kind, text string
}

func (v *value) Type() string   { return v.kind }
func (v *value) String() string { return v.text }

func (v *value) Set(text string) error {
	v.text = strings.Join(setting.Items(text), ",")
	return v.set(text)
}

// define adds a flag. With no initial value, the result stays zero unless the flag is given.
func define[T any](f *Flags, name, kind, initial, help string, parse setting.Parser[T]) *T {
	result := new(T)
	set := func(text string) (err error) {
		*result, err = parse(text)
		return err
	}
	if err := set(initial); err != nil && initial != "" {
		panic(err)
	}
	f.Var(&value{set, kind, initial}, name, help)
	return result
}

// Options defines a flag for each option of a solve that has one of some roles, and returns those that are given.
func (f *Flags) Options(roles ...setting.Role) setting.Given {
	given := setting.Given{}
	for _, o := range setting.Options {
		if slices.Contains(roles, o.Role) {
			flag := f.VarPF(&value{func(text string) error { return given.Set(o.Name, text) }, o.Kind, o.Default}, o.Name, "", o.Help)
			flag.NoOptDefVal = map[string]string{"bool": "true"}[o.Kind]
		}
	}
	return given
}

// Choices defines a flag that names some of the options, in any case, or "all".
func Choices[T any](f *Flags, name, initial string, options ...T) *[]T {
	all := strings.Join(setting.Names(options...), ", ")
	return define(f, name, "list", initial, all+", or all", func(list string) ([]T, error) {
		items := setting.Items(list)
		for i, item := range items {
			items[i] = cmp.Or(map[string]string{"all": all}[item], item)
		}
		if chosen, err := setting.List(setting.Choice(options...))(strings.Join(items, ",")); err == nil {
			return chosen, nil
		}
		return nil, fmt.Errorf("choose from %s, or all", all)
	})
}

// Choice defines a flag that names one of the options, in any case.
func Choice[T any](f *Flags, name, initial string, options ...T) *T {
	return define(f, name, "name", initial, strings.Join(setting.Names(options...), ", "), setting.Choice(options...))
}

// Duration defines a flag that is a time. A bare number is seconds.
func Duration(f *Flags, name, help string) *time.Duration {
	return define(f, name, "duration", "", help, setting.Duration)
}

// Numbers defines a flag that is a list of numbers from low to high.
func Numbers[T int | uint64 | float64](f *Flags, name, initial, help string, low, high T) *[]T {
	return define(f, name, "list", initial, help, setting.List(setting.Number(low, high)))
}

// Number defines a flag that is one number from low to high.
func Number[T int | float64](f *Flags, name, initial, help string, low, high T) *T {
	return define(f, name, "number", initial, help, setting.Number(low, high))
}

// Vary replaces each run by one for each of a flag's values, if it has any.
func Vary[R, T any](runs *[]R, values []T, set func(*R, T)) {
	if len(values) == 0 {
		return
	}
	var varied []R
	for _, r := range *runs {
		for _, value := range values {
			set(&r, value)
			varied = append(varied, r)
		}
	}
	*runs = varied
}
