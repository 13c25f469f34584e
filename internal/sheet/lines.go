package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's text: UTF-8, or what its byte-order mark says.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

const longestRow = 1 << 20 // bytes

var errLong = errors.New("a row is longer than 1 MiB, or a quote is never closed")

// lines reads a text line by line, and can be set back to lines that it has given.
type lines struct {
	scanner *bufio.Scanner
	again   []string
	number  int // of the line last given
}

func newLines(file io.Reader) *lines {
	scanner := bufio.NewScanner(Text(file))
	scanner.Buffer(make([]byte, 1<<16), longestRow)
	scanner.Split(splitLines)
	return &lines{scanner: scanner}
}

// splitLines is [bufio.ScanLines], with a bare carriage return as a line's end too.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 || data[end] == '\n' || end+1 == len(data) || data[end+1] == '\n' {
		return bufio.ScanLines(data, atEOF)
	}
	return end + 1, data[:end], nil
}

// next returns a line, or io.EOF.
func (l *lines) next() (line string, err error) {
	l.number++
	switch {
	case len(l.again) > 0:
		line, l.again = l.again[0], l.again[1:]
		return line, nil
	case l.scanner.Scan():
		return l.scanner.Text(), nil
	case errors.Is(l.scanner.Err(), bufio.ErrTooLong):
		return "", errLong
	case l.scanner.Err() != nil:
		return "", l.scanner.Err()
	}
	return "", io.EOF
}

// split returns a row's cells, without the white space around them. It may reuse the room of another's.
func split(room []string, row string, delimiter rune) (cells []string, err error) {
	switch {
	case strings.Contains(row, `"`):
		quoted := csv.NewReader(strings.NewReader(strings.TrimRight(row, " ")))
		quoted.Comma, quoted.TrimLeadingSpace = delimiter, delimiter != '\t'
		if cells, err = quoted.Read(); err != nil {
			return nil, errors.Unwrap(err)
		}
	case delimiter == ' ':
		return strings.Fields(row), nil
	default:
		cells = room[:0]
		for cell := range strings.SplitSeq(row, string(delimiter)) {
			cells = append(cells, cell)
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, nil
}
