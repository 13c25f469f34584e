// Package formtest states small problems for the tests of the packages that solve them.
package formtest

import (
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// Parse reads a formula in which u, v and w are fields, and every other name is a variable.
func Parse(t rapid.TB, text string) expr.Expr {
	t.Helper()
	e, err := expr.Parse(text, func(name string) (expr.Expr, error) {
		name, by, _ := strings.Cut(name, "_")
		if name != "u" && name != "v" && name != "w" {
			return expr.Var(name), nil
		}
		e := expr.Field(name)
		for _, v := range by {
			e = e.D(expr.Var(string(v)))
		}
		return e, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// Problem returns one of some fields and variables, named by a letter each. The variables run from 0 to 1, and t is
// time. A term is a residual, with "@boundary" or "@x=0" after it if it holds only there.
func Problem(t rapid.TB, fields, variables string, terms ...string) *form.Problem {
	t.Helper()
	p := &form.Problem{Groups: []form.Group{{}}}
	for _, name := range fields {
		p.Groups[0].Fields = append(p.Groups[0].Fields, expr.Field(string(name)))
	}
	for _, name := range variables {
		p.Variables = append(p.Variables, region.Variable{Symbol: expr.Var(string(name)), High: 1, Kind: map[rune]region.Kind{'t': region.Time}[name]})
	}
	for i, text := range terms {
		formula, where, _ := strings.Cut(text, "@")
		term := &form.Term{ID: i, Name: text, Formula: Parse(t, formula), Weight: 1}
		if name, value, pinned := strings.Cut(where, "="); pinned {
			x, _ := strconv.ParseFloat(value, 64)
			term.Parts = []region.Part{{Pinned: expr.Var(name), Value: x}}
		} else if where != "" {
			term.Parts = []region.Part{{Boundary: true}}
		}
		p.Terms = append(p.Terms, term)
	}
	return p
}

// Lower fails a test on a fault.
func Lower(t rapid.TB, p *form.Problem) *form.System {
	t.Helper()
	system, faults := p.Lower()
	if faults != nil {
		t.Fatal(faults)
	}
	return system
}
