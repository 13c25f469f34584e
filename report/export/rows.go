package export

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
)

// WriteHeader brackets a formula that starts with a sign, = or @, which a spreadsheet would work out.
func WriteHeader(w io.Writer, names []string) error {
	for i, name := range names {
		if names[i] = strings.Join(strings.Fields(name), " "); strings.IndexAny(names[i], "+-=@") == 0 {
			names[i] = "(" + names[i] + ")"
		}
	}
	return csv.NewWriter(w).WriteAll([][]string{names})
}

// AppendRows adds some columns as CSV, with every digit, and with nan where there is no value: ParaView would
// read an empty cell as 0. If wanted is not nil, it says which rows.
func AppendRows(text []byte, columns [][]float64, wanted []bool) []byte {
	for row := range columns[0] {
		if wanted != nil && !wanted[row] {
			continue
		}
		for _, column := range columns {
			if math.IsNaN(column[row]) {
				text = append(text, "nan"...)
			} else {
				text = strconv.AppendFloat(text, column[row], 'g', -1, 64)
			}
			text = append(text, ',')
		}
		text[len(text)-1] = '\n'
	}
	return text
}
