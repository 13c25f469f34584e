package problemfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/sheet"
	"github.com/gopinn/gopinn/internal/suggest"
	"github.com/gopinn/gopinn/table"
)

// tableEntry is what [tables] says of one, and then its rows.
type tableEntry struct {
	node
	how    table.Interpolation
	column string
	of     []expr.Expr
	args   []table.Argument

	path   string
	values []float64
	lines  []int // of each row in its file
}

// table returns the expression for an entry of [tables].
func (r *reader) table(n node) (expr.Expr, bool) {
	e, ok := r.tableEntry(n)
	if !ok {
		return expr.Expr{}, false
	}
	content, path, ok := r.attach(n)
	if e.path = path; !ok || !r.ok(n, r.readRows(e, content)) {
		return expr.Expr{}, false
	}
	made, err := e.build()
	if !r.ok(n, err) || r.whole && !r.ok(n, r.checkTable(e, made)) {
		return expr.Expr{}, false
	}
	return made.Of(e.of...), true
}

func (r *reader) tableEntry(n node) (*tableEntry, bool) {
	if _, is := n.value.(map[string]any); !is {
		r.fault(n, `write a table as %s = { file = "name.csv", of = ["x"] }`, n.key)
		return nil, false
	}
	before := len(r.faults)
	r.entries(n, "file", "of", "column", "interpolate")
	e := &tableEntry{node: n, column: n.key, how: r.interpolation(r.get(n, "interpolate"))}
	if column := r.get(n, "column"); column.value != nil {
		var isText bool
		if e.column, isText = r.text(column); isText && e.column == "" {
			r.fault(column, "column needs the heading of the values of %s", n.key)
		}
	}
	of, ok := r.items(r.get(n, "of")), true
	if len(of) < 1 || len(of) > 3 {
		r.fault(n, `%s needs 1 to 3 columns that it is a function of, as in of = ["x"]`, n.key)
		return nil, false
	}
	for _, item := range of {
		ok = r.tableArgument(e, item) && ok
	}
	return e, ok && len(r.faults) == before
}

func (r *reader) interpolation(n node) table.Interpolation {
	if n.value == nil {
		return table.Linear
	}
	name, ok := r.text(n)
	var names []string
	for _, how := range []table.Interpolation{table.Linear, table.Cubic, table.Nearest} {
		if names = append(names, how.String()); name == how.String() {
			return how
		}
	}
	if ok {
		r.fault(n, "%.40q is no way to interpolate: %s", name, suggest.Instead(name, names, "choose from "+strings.Join(names, ", ")))
	}
	return table.Linear
}

// tableArgument adds the one that an item of "of" names.
func (r *reader) tableArgument(e *tableEntry, item node) bool {
	name, ok := r.text(item)
	switch {
	case !ok:
		return false
	case !expr.IsName(name):
		r.fault(item, `%.40q is not one name: write of = ["x", "y"], and give a formula a name under [define]`, name)
		return false
	case name == e.column || slices.ContainsFunc(e.args, func(a table.Argument) bool { return a.Name == name }):
		r.fault(item, "%s uses the column %s twice: its value and each name in of need their own", e.key, name)
		return false
	}
	value, err := r.value(name)
	arg := table.Argument{Name: name}
	for _, v := range r.Variables {
		if v.Symbol == value {
			arg.Length, arg.Reach = v.Space, expr.Interval{Low: v.Low, High: v.High}
		}
	}
	e.of, e.args = append(e.of, value), append(e.args, arg)
	return r.ok(item, err)
}

// readRows leaves out those with no value, since the tables that share a file may each have their own gaps.
func (r *reader) readRows(e *tableEntry, content []byte) error {
	var names []string
	for _, a := range e.args {
		names = append(names, a.Name)
	}
	names = append(names, e.column)
	// With the other names known, a column t is not taken for T.
	others := slices.DeleteFunc(r.namesOf(variable, field, unknown, definition, tabulated), func(name string) bool {
		return slices.Contains(names, name) || name == e.key
	})
	file, err := sheet.Open(e.path, bytes.NewReader(content), names, others)
	if err != nil {
		return err
	}
	columns, lines, err := file.Read(names, table.MaxRows+1)
	if err != nil {
		return err
	}
	if len(lines) > table.MaxRows {
		return file.Fault(lines[table.MaxRows], "a table has at most %d rows: thin it out", table.MaxRows)
	}
	var gaps []int
	for row, value := range columns[len(e.args)] {
		lacking := slices.IndexFunc(columns[:len(e.args)], func(column []float64) bool { return math.IsNaN(column[row]) })
		switch {
		case math.IsNaN(value) && lacking < 0:
			gaps = append(gaps, lines[row])
		case math.IsNaN(value):
		case lacking >= 0:
			return file.Fault(lines[row], "this row has a value of %s but no %s: fill that in, or remove the row", e.column, names[lacking])
		default:
			for i := range e.args {
				e.args[i].Values = append(e.args[i].Values, columns[i][row])
			}
			e.values, e.lines = append(e.values, value), append(e.lines, lines[row])
		}
	}
	if e.values == nil {
		return file.Fault(file.HeaderLine, "there are no values of %s under this header", e.column)
	}
	if gaps != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: this row has no %s, and is left out of that table (%d of %d rows are)", e.path, gaps[0], e.column, len(gaps), len(lines)))
	}
	return nil
}

func (e *tableEntry) build() (*table.Table, error) {
	made, err := table.New(e.key, e.how, e.values, e.args...)
	if conflict, ok := errors.AsType[*table.ConflictError](err); ok {
		first, second := conflict.First, conflict.Second
		var place []string
		for _, a := range e.args {
			place = append(place, fmt.Sprintf("%s = %v", a.Name, a.Values[first]))
		}
		return nil, &sheet.Error{File: e.path, Line: e.lines[second], Message: fmt.Sprintf(
			"at %s, %s is %v here and %v on line %d: remove one, or name in of the column that tells them apart",
			strings.Join(place, ", "), e.column, e.values[second], e.values[first], e.lines[first])}
	}
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w", e.key, e.path, err)
	}
	return made, nil
}
