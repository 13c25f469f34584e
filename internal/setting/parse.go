// Package setting reads settings from text, whether that is a flag's value or an entry of a problem file.
package setting

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Parser reads one kind of value. Its error says what is valid.
type Parser[T any] func(text string) (T, error)

// Items returns those of a list with commas between them, in lower case.
func Items(list string) []string {
	items := strings.Split(strings.ToLower(list), ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

// Names returns each option as it is printed.
func Names[T any](options ...T) (names []string) {
	for _, o := range options {
		names = append(names, fmt.Sprint(o))
	}
	return names
}

// Named returns the option with a name, which must be among them.
func Named[T any](name string, options ...T) T { return options[slices.Index(Names(options...), name)] }

// Choice reads the name of one of some options, in any case.
func Choice[T any](options ...T) Parser[T] {
	return func(text string) (chosen T, err error) {
		if text = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(Names(options...), text) {
			return chosen, fmt.Errorf("choose one of %s", strings.Join(Names(options...), ", "))
		}
		return Named(text, options...), nil
	}
}

// List reads several values.
func List[T any](parse Parser[T]) Parser[[]T] {
	return func(list string) (values []T, err error) {
		for _, item := range Items(list) {
			value, err := parse(item)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
		return values, nil
	}
}

// Duration reads a time. A bare number is seconds.
func Duration(text string) (time.Duration, error) {
	if text = strings.ReplaceAll(text, " ", ""); strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return d, nil
	}
	return 0, errors.New("give a time above 0, such as 60s, 5m or 2h")
}

// Number reads one from low to high.
func Number[T int | uint64 | float64](low, high T) Parser[T] {
	return func(text string) (x T, err error) {
		kind, text := "whole number", strings.TrimSpace(text)
		switch p := any(&x).(type) {
		case *int:
			*p, err = strconv.Atoi(text)
		case *uint64:
			*p, err = strconv.ParseUint(text, 10, 64)
		case *float64:
			kind = "number"
			*p, err = strconv.ParseFloat(text, 64)
		}
		if err == nil && x >= low && x <= high {
			return x, nil
		}
		return x, fmt.Errorf("give a %s from %v to %v", kind, low, high)
	}
}
