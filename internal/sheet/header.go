package sheet

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/suggest"
)

// headerLines is how far down the header may be.
const headerLines = 100

// header is one way to read a line as the columns' names.
type header struct {
	names     []string
	line      int
	delimiter rune
	required  []int // the place of each required column that it has
	known     int   // how many of its names mean something
}

// Open finds the header: of the lines above the first row of numbers, the one that names all the required
// columns, and the most of the others. A heading may be in another case, and may have a unit in brackets.
func Open(name string, file io.Reader, required, others []string) (*Reader, error) {
	r, known := &Reader{name: name, lines: newLines(file)}, slices.Concat(required, others)
	best, seen := header{line: 1}, []string{}
	for len(seen) < headerLines {
		line, err := r.lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, r.Fault(r.lines.number, "%v", err)
		}
		seen = append(seen, line)
		if len(best.required) == len(required) && best.heads(line) {
			break
		}
		for _, delimiter := range ",;\t| " {
			h := header{names: headings(line, delimiter, known), line: len(seen), delimiter: delimiter}
			if h.count(required, known); h.betterThan(best) {
				best = h
			}
		}
	}
	if len(best.required) < len(required) {
		return nil, r.Fault(best.line, "%s", best.lacks(required))
	}
	r.Header, r.HeaderLine, r.required, r.numbers.delimiter = best.names, best.line, best.required, best.delimiter
	r.lines.again, r.lines.number = seen[best.line:], best.line
	return r, nil
}

func (h *header) count(required, known []string) {
	for _, name := range required {
		if place := slices.Index(h.names, name); place >= 0 {
			h.required = append(h.required, place)
		}
	}
	for _, name := range h.names {
		if slices.Contains(known, name) {
			h.known++
		}
	}
}

// betterThan prefers the later of two lines that name as much, since a title may have the names among its words.
func (h header) betterThan(old header) bool {
	switch {
	case len(h.required) != len(old.required):
		return len(h.required) > len(old.required)
	case h.known != old.known:
		return h.known > old.known
	case h.known > 0 && h.line > old.line:
		return true
	}
	return len(h.names) > len(old.names)
}

// heads reports whether a line is a row of numbers under the header.
func (h header) heads(line string) bool {
	cells, _ := split(nil, line, h.delimiter)
	return hasNumbers(cells, h.required)
}

func hasNumbers(cells []string, places []int) bool {
	return !slices.ContainsFunc(places, func(i int) bool { return i >= len(cells) || !number.MatchString(cells[i]) })
}

func (h header) lacks(required []string) string {
	column := required[slices.IndexFunc(required, func(name string) bool { return !slices.Contains(h.names, name) })]
	if closest := suggest.Closest(column, h.names); closest != "" && !slices.Contains(required, closest) {
		return fmt.Sprintf("there is no column %s: if %q is that, rename it", column, closest)
	}
	return fmt.Sprintf("there is no column %s: the header must name %s, and this line has %.80q", column, strings.Join(required, ", "), strings.Join(h.names, ","))
}

var (
	number   = regexp.MustCompile(`^[-+−]?[.,]?\d[\d.,]*([eE][-+−]?\d+)?$`)
	withUnit = regexp.MustCompile(`^([\pL\d_]+)[\s\p{Z}]*(\(.*\)|\[.*\])$`)
)

// headings returns those of a line that may be the header, each as the known name that it stands for, if
// any. NumPy writes a header after #, and COMSOL after %.
func headings(line string, delimiter rune, known []string) []string {
	if delimiter == ' ' && strings.ContainsAny(line, ",;\t") {
		return nil
	}
	cells, _ := split(nil, strings.TrimLeft(line, "#%"), delimiter)
	if delimiter == ' ' {
		cells = attachUnits(cells)
	}
	names := slices.Clone(cells)
	for i, cell := range cells {
		if match := withUnit.FindStringSubmatch(cell); match != nil {
			cell = match[1]
		}
		if !slices.Contains(known, cell) {
			alike := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !strings.EqualFold(name, cell) || slices.Contains(cells, name) })
			if len(alike) != 1 {
				continue
			}
			cell = alike[0]
		}
		// Beside u, "u (std)" is something else.
		if !slices.Contains(cells, cell) {
			names[i] = cell
		}
	}
	return names
}

// attachUnits joins what is in brackets to the word before it.
func attachUnits(words []string) (headings []string) {
	open := 0
	for _, word := range words {
		if last := len(headings) - 1; last >= 0 && (open > 0 || strings.IndexAny(word, "([") == 0) {
			headings[last] += " " + word
		} else {
			headings = append(headings, word)
		}
		open += strings.Count(word, "(") + strings.Count(word, "[") - strings.Count(word, ")") - strings.Count(word, "]")
	}
	return headings
}
