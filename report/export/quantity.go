package export

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/problemfile"
)

type variable = problemfile.Variable

// kind says where a quantity comes from, and so how its error is known.
type kind int

const (
	solvedField     kind = iota
	unknownFunction      // it has a standard error, and no estimate of the solver's
	output
)

// quantity is a field, an unknown function, or an output that varies.
type quantity struct {
	kind
	name, picture string
	formula       expr.Expr
	axes          []variable    // that it varies with, as [ordered] has them
	argument      expr.Expr     // the one field that an unknown function is of, if it is such a law
	integrals     [][]expr.Expr // the variables that each of those in its formula varies with
}

func quantitiesOf(file *problemfile.File) (all []*quantity) {
	taken := map[string]bool{}
	add := func(k kind, name string, formula expr.Expr, of []expr.Expr) {
		q := &quantity{kind: k, name: name, picture: pictureName(name, taken), formula: formula, axes: ordered(file)}
		switch ofField := slices.ContainsFunc(of, isField); {
		case ofField && len(of) == 1:
			q.argument = of[0]
		case !ofField && len(of) > 0:
			q.axes = slices.DeleteFunc(q.axes, func(v variable) bool { return !slices.Contains(of, v.Symbol) })
		}
		for _, symbol := range expr.Symbols(formula) {
			if symbol.Op() == expr.OpIntegral {
				varies, _ := file.Problem.Varies(symbol) // a fault shows when it is evaluated
				q.integrals = append(q.integrals, varies)
			}
		}
		all = append(all, q)
	}
	for _, field := range file.Fields {
		add(map[bool]kind{true: unknownFunction}[field.Of != nil], field.Symbol.Name(), field.Symbol, field.Of)
	}
	for _, o := range file.Outputs {
		listed := slices.ContainsFunc(all, func(q *quantity) bool { return q.name == o.Name && q.formula == o.Formula })
		if len(o.Of) > 0 && !listed {
			add(output, o.Name, o.Formula, o.Of)
		}
	}
	return all
}

// pictureName returns a file's name that is not taken, with nothing in it that a path or a shell would act on.
func pictureName(name string, taken map[string]bool) string {
	stem := fmt.Sprintf("plot-%.50s", strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || c == '-' {
			return c
		}
		return '_'
	}, name))
	file := stem + ".png"
	for n := 2; taken[file]; n++ {
		file = fmt.Sprintf("%s-%d.png", stem, n)
	}
	taken[file] = true
	return file
}

// errorName heads the column of its error.
func (q *quantity) errorName() string {
	if q.kind == unknownFunction {
		return q.name + ".stderr"
	}
	return q.name + ".error"
}

// splitByTable returns the quantities of fields.csv and the meshes, and the outputs that do not vary in space.
func splitByTable(all []*quantity) (withFields, others []*quantity) {
	for _, q := range all {
		if q.kind != output || spaceOf(q.axes) != nil {
			withFields = append(withFields, q)
		} else {
			others = append(others, q)
		}
	}
	return withFields, others
}

func isField(e expr.Expr) bool { return e.Op() == expr.OpField }

// fieldsIn returns those whose values a formula takes at its own point, and so not under an integral.
func fieldsIn(formula expr.Expr) []expr.Expr {
	parts := expr.SortUntil(func(e expr.Expr) bool { return e.Op() == expr.OpIntegral }, formula)
	return slices.DeleteFunc(parts, func(e expr.Expr) bool { return !isField(e) })
}

// ordered returns the variables of space, and then time, and then the parameters.
func ordered(file *problemfile.File) []variable {
	rank := func(v variable) int { return slices.Index([]bool{v.Space, v.Time, true}, true) }
	return slices.SortedStableFunc(slices.Values(file.Variables), func(a, b variable) int { return rank(a) - rank(b) })
}

func spaceOf(axes []variable) (space []variable) {
	for _, v := range axes {
		if v.Space {
			space = append(space, v)
		}
	}
	return space
}

func timeOf(axes []variable) (time variable, ok bool) {
	if i := slices.IndexFunc(axes, func(v variable) bool { return v.Time }); i >= 0 {
		return axes[i], true
	}
	return time, false
}
