package problemfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// What users wish for and cannot have as they write it. Each message points to a worked rewrite.
var (
	errComplex  = errors.New(`complex numbers are beyond gopinn: give the real and the imaginary part a field each, as "Complex numbers" in docs/rewrites.md shows`)
	errMoving   = errors.New(`a boundary that moves, or is yet to be found, is beyond gopinn: map it to a fixed one, as "A moving boundary" in docs/rewrites.md shows`)
	errInfinite = errors.New(`an infinite range is beyond gopinn: cut it short or map it to a finite one, as "An infinite range" in docs/rewrites.md shows`)
)

// beyondUs returns the wish that an undeclared name stands for, or nil.
func beyondUs(name string) error {
	switch {
	case slices.Contains([]string{"i", "j", "I", "im"}, name):
		return fmt.Errorf("%s is not declared, and %w", name, errComplex)
	case infinite(name):
		return fmt.Errorf("%s is not declared, and %w", name, errInfinite)
	}
	return nil
}

// infinite reports whether a value of the document is some way to write that.
func infinite(value any) bool {
	return slices.Contains([]string{"inf", "infinity", "infty", "oo", "∞"}, strings.ToLower(strings.Trim(fmt.Sprint(value), "+- ")))
}

// imaginary matches a number such as 1j.
var imaginary = regexp.MustCompile(`\b[\d.]+[ij]\b`)
