package problemfile

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/sheet"
	"github.com/gopinn/gopinn/internal/suggest"
	"github.com/gopinn/gopinn/pinn"
)

func (r *reader) readData(list node) {
	for _, n := range r.items(list) {
		r.entries(n, "file", "sigma", "weight")
		file := r.get(n, "file")
		if file.value == nil {
			r.fault(n, `[[data]] needs file = "readings.csv"`)
		} else if name, ok := r.text(file); ok {
			r.ok(file, r.readReadings(n, name))
		}
	}
	if estimates := len(r.Unknowns) > 0 || r.Fields[len(r.Fields)-1].Of != nil; estimates && !r.modal && list.value == nil {
		r.Warnings = append(r.Warnings, "there are unknowns but no [[data]], so only the conditions can determine them")
	}
}

func (r *reader) readReadings(entry node, name string) error {
	file, err := r.openNamed(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	path := file.Name()
	var names []string
	for _, v := range r.Variables {
		names = append(names, v.Symbol.Name())
	}
	table, err := sheet.Open(path, file, names, r.Headings())
	if err != nil {
		return err
	}
	headings, measured, err := r.measured(table, path)
	if err != nil {
		return err
	}
	columns, lines, err := table.Read(slices.Concat(names, headings), MaxReadings+1)
	if err != nil {
		return err
	}
	if len(lines) > MaxReadings {
		return table.Fault(lines[MaxReadings], "a data file has at most %d rows: thin it out", MaxReadings)
	}
	sigmas := r.sigmas(r.get(entry, "sigma"), headings)
	weight, _ := r.number(r.get(entry, "weight"), 1)
	reading, terms := expr.Var("the reading"), len(r.Terms)
	for i, heading := range headings {
		points, err := r.pointsOf(table, columns[:len(names)], columns[len(names)+i], lines, reading)
		if err != nil {
			return err
		}
		if points.Len() > 0 {
			term := r.Problem.Equate(oneLine(heading+" in "+name), measured[i], reading).On(points).Measured(sigmas[i]).Weight(weight)
			r.Terms[term] = Place{r.get(entry, "file").line, "readings"}
			places := maps.Clone(points)
			delete(places, reading)
			r.Readings = append(r.Readings, Readings{heading, measured[i], places, points[reading], sigmas[i]})
		}
	}
	if len(r.Terms) == terms {
		return table.Fault(table.HeaderLine, "there are no readings under this header")
	}
	return nil
}

// Headings returns the names that a column may have besides the variables': those that the file declares,
// and the fields' first and second derivatives.
func (f *File) Headings() []string {
	headings, variables := f.scope.namesOf(field, unknown, definition), f.scope.namesOf(variable)
	for _, name := range f.scope.namesOf(field) {
		for _, first := range variables {
			headings = append(headings, name+"_"+first, name+"_"+first+first)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(headings)))
}

// measured returns the columns that hold readings, and what each is of. The others get a warning.
func (r *reader) measured(table *sheet.Reader, path string) (headings []string, measured []expr.Expr, err error) {
	advice := "name one after a field, a derivative or a definition"
	for _, heading := range table.Header {
		if heading == "" || r.isVariable(expr.Var(heading)) {
			continue
		}
		var e expr.Expr
		err := errListed
		if expr.IsName(heading) {
			e, err = r.value(heading)
		}
		if err == nil && e.Contains(func(part expr.Expr) bool { return part.IsSymbol() && !r.isVariable(part) }) {
			headings, measured = append(headings, heading), append(measured, e)
			continue
		}
		warning := fmt.Sprintf("%s:%d: column %.40q names nothing to solve for, and is left out", path, table.HeaderLine, heading)
		if closest := suggest.Closest(heading, r.namesOf(field, unknown, definition)); closest != "" {
			advice = fmt.Sprintf("for %.40q, did you mean %s?", heading, closest)
			warning += ": did you mean " + closest + "?"
		}
		r.Warnings = append(r.Warnings, warning)
	}
	if headings == nil {
		return nil, nil, table.Fault(table.HeaderLine, "no column holds readings of a field: %s", advice)
	}
	return headings, measured, nil
}

// sigmas returns that of each column. There is one for all, or a table by column.
func (r *reader) sigmas(n node, headings []string) (sigmas []float64) {
	_, table := n.value.(map[string]any)
	if table {
		r.entries(n, headings...)
	}
	for _, heading := range headings {
		at := n
		if table {
			at = r.get(n, heading)
		}
		sigma, ok := r.number(at, 0)
		if ok && at.value != nil && sigma <= 0 {
			r.fault(at, "sigma is a standard deviation above 0: leave it out if it is not known")
		}
		sigmas = append(sigmas, sigma)
	}
	return sigmas
}

// pointsOf returns the rows that have a reading.
func (r *reader) pointsOf(table *sheet.Reader, places [][]float64, readings []float64, lines []int, reading expr.Expr) (pinn.Points, error) {
	points := pinn.Points{}
	for row, value := range readings {
		if math.IsNaN(value) {
			continue
		}
		points[reading] = append(points[reading], value)
		for i, v := range r.Variables {
			// A file's numbers are often rounded.
			x, slack := places[i][row], 1e-3*(v.High-v.Low)
			if math.IsNaN(x) {
				return nil, table.Fault(lines[row], "this reading has no %v: fill that in, or remove the row", v.Symbol)
			}
			if x < v.Low-slack || x > v.High+slack {
				return nil, table.Fault(lines[row], "%v = %v is outside its range, %v to %v: check the units, or widen the range", v.Symbol, x, v.Low, v.High)
			}
			points[v.Symbol] = append(points[v.Symbol], x)
		}
	}
	for _, v := range append(slices.Clone(r.Variables), Variable{Symbol: reading}) {
		_ = binary.Write(r.digest, binary.LittleEndian, points[v.Symbol]) // a hash does not fail
	}
	return points, nil
}
