// Package sheet reads columns of numbers from delimited text, as people and spreadsheets save it. What
// could mean two things is an error.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Error is a fault at a line of a file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Reader reads the rows under a header.
type Reader struct {
	Header     []string
	HeaderLine int

	name     string
	lines    *lines
	required []int // places in the header
	numbers  numbers
	cells    []string // of the last row
}

// Fault returns an error at a line of the file.
func (r *Reader) Fault(line int, format string, args ...any) error {
	return &Error{r.name, line, fmt.Sprintf(format, args...)}
}

// Read returns some columns of up to n more rows, with NaN for an empty cell, and each row's line.
// It leaves out blank rows, comments and a row of units, and at the end it returns none.
func (r *Reader) Read(names []string, n int) (columns [][]float64, lines []int, err error) {
	var places []int
	for _, name := range names {
		i := slices.Index(r.Header, name)
		if slices.Contains(r.Header[i+1:], name) {
			return nil, nil, r.Fault(r.HeaderLine, "two columns are named %s: rename or remove one", name)
		}
		places = append(places, i)
	}
	columns = make([][]float64, len(names))
	for len(lines) < n {
		first := r.cells == nil
		row, line, err := r.row(places)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && first && areUnits(row, places) {
			continue
		}
		if err == nil {
			row, err = r.align(row)
		}
		if err != nil {
			return nil, nil, r.Fault(line, "%v", err)
		}
		for i, place := range places {
			x := math.NaN()
			if place < len(row) {
				if x, err = r.numbers.read(row[place], line); err != nil {
					return nil, nil, r.Fault(line, "in column %s, %v", names[i], err)
				}
			}
			columns[i] = append(columns[i], x)
		}
		lines = append(lines, line)
	}
	if line, err := r.numbers.doubt(); err != nil {
		return nil, nil, r.Fault(line, "%v", err)
	}
	return columns, lines, nil
}

// row returns the next that is neither blank nor a comment, without any empty cells at its end.
func (r *Reader) row(places []int) (row []string, line int, err error) {
	for len(row) == 0 {
		text, err := r.lines.next()
		if line = r.lines.number; err != nil {
			return nil, line, err
		}
		if r.isComment(text, places) {
			continue
		}
		if row, err = r.quoted(text); err != nil {
			return nil, line, err
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
	}
	r.cells = row
	return row, line, nil
}

// quoted returns the cells of a row that starts with some text, and that goes on while a quote is open.
func (r *Reader) quoted(text string) ([]string, error) {
	cells, err := split(r.cells, text, r.numbers.delimiter)
	if !errors.Is(err, csv.ErrQuote) {
		return cells, err
	}
	whole := []byte(text)
	for quotes := strings.Count(text, `"`); quotes%2 == 1; quotes += strings.Count(text, `"`) {
		if text, err = r.lines.next(); err != nil {
			return nil, csv.ErrQuote
		}
		if whole = append(append(whole, '\n'), text...); len(whole) > longestRow {
			return nil, errLong
		}
	}
	return split(nil, string(whole), r.numbers.delimiter)
}

// spreadsheetError is what a spreadsheet writes in a cell that it could not work out, such as #DIV/0!.
var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)

// isComment reports whether a line is one. A row whose first cell is a label such as #3 is not.
func (r *Reader) isComment(line string, places []int) bool {
	line = strings.TrimLeft(line, " ")
	if line == "" || line[0] != '#' && line[0] != '%' || spreadsheetError.MatchString(line) {
		return false
	}
	cells, _ := split(nil, line, r.numbers.delimiter)
	labelled := !slices.Contains(places, 0) && !strings.HasPrefix(line[1:], " ") && hasNumbers(cells, r.required)
	return !labelled
}

// unit matches a cell that cannot be a slip in typing a number.
var unit = regexp.MustCompile(`^([\pL°%(\[].*|1/\pL.*|1|-|)$`)

// nearNumber matches what was meant for a number, though it starts with a letter.
var nearNumber = regexp.MustCompile(`(?i)^inf(inity)?$|\s[-+]?[\d.,]+$`)

// areUnits reports whether a row has units in the columns that are read, and no number in any.
func areUnits(row []string, places []int) bool {
	if slices.ContainsFunc(row, func(cell string) bool { return cell != "1" && number.MatchString(cell) || nearNumber.MatchString(cell) }) {
		return false
	}
	worded := false
	for _, place := range places {
		if place >= len(row) {
			continue
		}
		cell := row[place]
		if !unit.MatchString(cell) {
			return false
		}
		worded = worded || place == places[0] && cell != "1" && !slices.Contains(missing, strings.ToLower(cell))
	}
	return worded
}

// align returns a row with each cell under its heading. People line columns up with as many tabs as it
// takes, so a number may stand under no name while a named column is empty.
func (r *Reader) align(row []string) ([]string, error) {
	named, filled, stray, lacking := 0, 0, false, false
	for i := range max(len(row), len(r.Header)) {
		hasName, hasCell := i < len(r.Header) && r.Header[i] != "", i < len(row) && row[i] != ""
		if hasName {
			named++
		}
		if hasCell {
			filled++
		}
		lacking = lacking || hasName && !hasCell
		// An index column has no name, and comes before all that have.
		stray = stray || hasCell && !hasName && named > 0 && number.MatchString(row[i])
	}
	switch delimiter := r.numbers.delimiter; {
	case delimiter == '\t' && lacking && filled == named && (stray || len(row) > len(r.Header)):
		cells, aligned := slices.DeleteFunc(row, func(cell string) bool { return cell == "" }), make([]string, len(r.Header))
		for i, name := range r.Header {
			if name != "" {
				aligned[i], cells = cells[0], cells[1:]
			}
		}
		return aligned, nil
	case len(row) > len(r.Header) || delimiter == ' ' && lacking:
		return nil, fmt.Errorf("this row has %d cells and the header %d: give each column a name and a cell, and put semicolons between numbers that have decimal commas", len(row), len(r.Header))
	case stray && lacking:
		return nil, errors.New("a number in this row stands under no heading, while a named column is empty: give each column a name, with one separator between cells")
	}
	return row, nil
}
