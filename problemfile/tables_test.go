package problemfile_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/problemfile"
)

// tabled has a table k on line 13, whose keys stand in for KEYS.
const tabled = `fields = ["T"]
equations = ["T_t = k*(T_xx + T_yy)", "T = 0 where boundary", "T = x where t = 0"]
domain = "box"
[variables]
x = [-1, 1]
y = [-1, 1]
t = [0, 3600]
[define]
r = "hypot(x, y)"
hour = "t/3600"
load = 5
[tables]
k = { file = "k.csv", KEYS }
`

func loadTable(t *testing.T, keys, rows string, replacements ...string) (*problemfile.File, error) {
	t.Chdir(t.TempDir())
	text := strings.NewReplacer(append(replacements, "KEYS", keys)...).Replace(tabled)
	enginetest.Must(t, os.WriteFile("p.toml", []byte(text), 0o600))
	enginetest.Must(t, os.WriteFile("k.csv", []byte(rows), 0o600))
	return problemfile.Load("p.toml")
}

// ring returns rows at the origin and at n places on the unit circle, with k = 2 + x.
func ring(n int) string {
	rows := "x,y,k\n0,0,2\n"
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.3) / float64(n))
		rows += fmt.Sprintf("%.6f,%.6f,%.6f\n", cos, sin, 2+cos)
	}
	return rows
}

var onADisc = []string{`"box"`, `"disc(0, 0, 1)"`}

func TestTablesGiveTheirValuesWithAndWithoutTheirFiles(t *testing.T) {
	for name, c := range map[string]struct {
		keys, rows   string
		want         float64 // at x = 0.5, y = 0, t = 900 and T = 300
		replacements []string
	}{
		"a variable":     {`of = "x"`, "x,k\n1,3\n-1,1\n1,3\n", 2.5, nil},
		"a field":        {`of = ["T"], column = "heat conductivity"`, "t;T (K);heat conductivity\n0;200;1,5\n1;600;3,5\n", 2, nil},
		"a definition":   {`of = ["hour"], interpolate = "cubic"`, "hour,k\n0,1\n0.5,1.125\n0.6,1.216\n1,2\n", 1 + 1.0/64, nil},
		"a number":       {`of = ["load"]`, "load,k\n0,1\n10,2\n", 1.5, nil},
		"a grid":         {`of = ["y", "x"]`, "x,y,k\n-1,-1,1\n1,1,9\n1,-1,3\n-1,1,3\n", 5, nil},
		"rounded ends":   {`of = "t"`, "t,k\n1,1\n3599,3599\n", 900, nil},
		"nearest":        {`of = ["x", "y"], interpolate = "nearest"`, "x,y,k\n0.4,0.1,7\n0.1,0,8\n0.5,0.3,9\n", 7, nil},
		"a shorter list": {`of = "x"`, "x,k,y,c\n-1,1,0,0\n1,3,1,1\n,,2,2\n", 2.5, nil},
		"a disc":         {`of = ["x", "y"]`, ring(100), 2.5, onADisc},
		"its radius":     {`of = "r"`, "r,k\n0,1\n1,3\n", 2, onADisc},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := loadTable(t, c.keys, c.rows, c.replacements...)
			enginetest.Must(t, err)
			if all := strings.Join(file.Warnings, "\n"); strings.Count(all, "never used") != len(file.Warnings) {
				t.Error(all)
			}
			enginetest.Must(t, os.Remove("k.csv"))
			saved, err := file.Declarations()
			enginetest.Must(t, err)
			for _, f := range []*problemfile.File{file, saved} {
				k, err := f.Formula("k")
				enginetest.Must(t, err)
				got, err := expr.Evaluate(expr.Points{expr.Var("x"): {0.5}, expr.Var("y"): {0}, expr.Var("t"): {900}, expr.Field("T"): {300}}, k)
				enginetest.Must(t, err)
				enginetest.Near(t, "k", got[0], []float64{c.want}, 1e-9)
			}
		})
	}
}

func TestFaultsOfTables(t *testing.T) {
	const line, step = "x,k\n-1,1\n1,2\n", "x,k\n-1,1\n-0.5,1\n0,1\n0.1,90\n1,90\n"
	for want, c := range map[string][]string{
		`p.toml:13: k needs 1 to 3 columns`:                                 {`column = "k"`, line},
		`p.toml:13: write a table as k = {`:                                 {"", line, `{ file = "k.csv", KEYS }`, `"k.csv"`},
		`p.toml:13: unknown key "colum": did you mean column?`:              {`of = "x", colum = "k"`, line},
		`p.toml:13: "cubik" is no way to interpolate: did you mean cubic?`:  {`of = "x", interpolate = "cubik"`, line},
		`p.toml:13: hours: did you mean hour?`:                              {`of = "hours"`, line},
		`p.toml:13: "x, y" is not one name`:                                 {`of = "x, y"`, line},
		`p.toml:13: k uses the column x twice`:                              {`of = ["x", "x"]`, line},
		`k is defined in a circle`:                                          {`of = "load"`, line, "load = 5", `load = "2*k"`},
		`p.toml:13: open gone.csv`:                                          {`of = "x"`, line, "k.csv", "gone.csv"},
		`k.csv:1: there is no column kappa: if "kapa" is that, rename it`:   {`of = "x", column = "kappa"`, "x,kapa\n-1,1\n1,2\n"},
		`k.csv:1: there is no column T`:                                     {`of = "T"`, "t,k\n0,1\n1,2\n"},
		`k.csv:1: there are no values of k`:                                 {`of = "x"`, "x,k\n-1,\n1,\n"},
		`k.csv:3: this row has a value of k but no x`:                       {`of = "x"`, "x,k\n-1,1\n,5\n1,2\n"},
		`k.csv:5: at x = 0, k is 4 here and 3 on line 3`:                    {`of = "x"`, "x,k\n-1,1\n0,3\n1,2\n0,4\n"},
		`p.toml:13: k in k.csv: cubic interpolation needs at least 4`:       {`of = "x", interpolate = "cubic"`, line},
		`p.toml:13: k in k.csv: every value is above 0, but the cubic`:      {`of = "x", interpolate = "cubic"`, step},
		`p.toml:13: k in k.csv: its rows all lie on one line`:               {`of = ["x", "y"]`, "x,y,k\n-1,-1,1\n0,0,1\n1,1,2\n"},
		`p.toml:13: k has rows from t = 0 to 60, but t runs from 0 to 3600`: {`of = "t"`, "t,k\n0,1\n60,2\n"},
		`k has rows from r = 0 to 1, but r runs from 0 to 1.41421`:          {`of = "r"`, "r,k\n0,1\n1,2\n"},
		`k has rows from load = 0 to 1, but load is 5`:                      {`of = "load"`, "load,k\n0,1\n1,2\n"},
		`p.toml:13: the rows of k do not surround the whole domain`:         {`of = ["x", "y"]`, ring(100)},
		`k has rows from x = 250 to 750, but x runs from -1 to 1, so none`:  {`of = "x", interpolate = "nearest"`, "x,k\n250,1\n750,2\n"},
		`p.toml:5: x must be a number, but it depends on y`:                 {`of = "y"`, "y,k\n-1,1\n1,2\n", "x = [-1, 1]", `x = [-1, "k"]`},
	} {
		if _, err := loadTable(t, c[0], c[1], c[2:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWarningsOfTables(t *testing.T) {
	for want, c := range map[string][]string{
		"k.csv:3: this row has no k, and is left out":                     {`of = "x"`, "x,k,c\n-1,1,1\n0,,1\n1,2,1\n"},
		"k lacks 1 of the rows of a full grid, the first at x = 0, y = 1": {`of = ["x", "y"]`, "x,y,k\n-1,-1,1\n0,-1,1\n1,-1,1\n-1,1,1\n1,1,2\n"},
		"no row of k is negative, but the cubic through them is -":        {`of = "x", interpolate = "cubic"`, "x,k\n-1,0\n-0.5,0\n0,0\n0.1,90\n1,90\n"},
		"but x runs from -1 to 1: check the units":                        {`of = "x", interpolate = "nearest"`, "x,k\n-500,1\n500,2\n"},
		"and takes the value at their edge":                               append([]string{`of = ["x", "y"]`, ring(16)}, onADisc...),
	} {
		file, err := loadTable(t, c[0], c[1], c[2:]...)
		enginetest.Must(t, err)
		if all := strings.Join(file.Warnings, "\n"); !strings.Contains(all, want) {
			t.Errorf("got %q, want %s", all, want)
		}
	}
}
