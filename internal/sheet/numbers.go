package sheet

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// numbers reads the cells of one file, which all have the same decimal mark.
type numbers struct {
	delimiter rune
	mark      byte
	first     string // cell with that mark
	line      int    // of that cell
	certain   bool   // that the mark does not group thousands
}

// The ways that programs write a missing value.
var missing = []string{"", "nan", "na", "n/a", "#n/a", "null"}

func (n *numbers) read(cell string, line int) (float64, error) {
	cell = strings.ReplaceAll(cell, "−", "-")
	text := cell
	if at := strings.IndexAny(cell, ".,"); at >= 0 {
		if strings.ContainsAny(cell[at+1:], ".,") {
			return 0, fmt.Errorf("%.30q is no plain number: leave out thousands separators", cell)
		}
		if n.mark == 0 {
			n.mark, n.first, n.line = cell[at], cell, line
		}
		if cell[at] != n.mark {
			return 0, fmt.Errorf("%.30q has another decimal mark than %.30q on line %d: use one, and no thousands separators", cell, n.first, n.line)
		}
		whole := strings.TrimLeft(cell[:at], "+-")
		n.certain = n.certain || len(cell)-at != 4 || len(whole) == 0 || len(whole) > 3 || whole[0] == '0' || strings.ContainsAny(cell, "eE")
		if n.mark == ',' {
			text = cell[:at] + "." + cell[at+1:]
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	if err == nil && !math.IsInf(x, 0) || slices.Contains(missing, strings.ToLower(cell)) {
		if err != nil {
			x = math.NaN()
		}
		return x, nil
	}
	return 0, fmt.Errorf("%.30q is not a finite number: write it like -1.5e-3, with no unit", cell)
}

// doubt returns an error if every mark so far could group thousands. A point is taken for decimal
// unless semicolons hint at a country where it is not.
func (n *numbers) doubt() (line int, err error) {
	if n.certain || n.mark == 0 || n.mark == '.' && n.delimiter != ';' {
		return 0, nil
	}
	return n.line, fmt.Errorf("%q could have decimals or thousands, and no other cell tells which: save the file with commas between cells, and decimal points", n.first)
}
