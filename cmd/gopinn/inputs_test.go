package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
)

// plate has the solution u = level + 3 x, on a mesh and with the values at its edge from a table.
const plate = `fields = ["u"]
equations = ["laplacian(u) = 0", "u = level + edge where boundary"]
domain = "part"
variables = {x = [0, 1], y = [0, 1]}
shapes = {part = {file = "part.stl"}}
tables = {edge = {file = "edge.csv", of = ["x"]}}
outputs = {area = "integral(1)", average = "mean(u)"}
[define]
level = 1
`

// triangle returns an STL file of the one under the line from (1, 0) to (0, top).
func triangle(top float64) string {
	return fmt.Sprintf("solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 %v 0\nendloop\nendfacet\nendsolid\n", top)
}

var plateFiles = map[string]string{"plate.toml": plate, "part.stl": triangle(1), "edge.csv": "x,edge\n0,0\n1,3\n"}

func folderWithPlate(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range plateFiles {
		write(t, name, text)
	}
}

// lastRow returns the numbers in that of a table.
func lastRow(t *testing.T, text string, comma rune) (numbers []float64) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = comma
	rows, err := reader.ReadAll()
	enginetest.Must(t, err)
	for _, cell := range rows[len(rows)-1] {
		x, err := strconv.ParseFloat(cell, 64)
		enginetest.Must(t, err)
		numbers = append(numbers, x)
	}
	return numbers
}

func TestAModelKeepsItsTableItsMeshAndWhatWasSet(t *testing.T) {
	folderWithPlate(t)
	const solve = "solve plate.toml --out a --accuracy 1e-3 "
	run(t, solve+"--set level=2*5", 0)
	model := read(t, "a/"+modelFile)

	const changed = "a data file, table, mesh or --set has changed"
	run(t, solve+"--resume --set level=11", 2, changed)
	for name, text := range map[string]string{"edge.csv": "x,edge\n0,0\n1,4\n", "part.stl": triangle(0.9)} {
		write(t, name, text)
		run(t, solve+"--resume --set level=2*5", 2, changed)
		write(t, name, plateFiles[name])
	}
	if read(t, "a/"+modelFile) != model {
		t.Error("the model has changed")
	}
	run(t, solve+"--resume --set level=2*5", 0)

	for name := range plateFiles {
		enginetest.Must(t, os.Remove(name))
	}
	write(t, "points.csv", "x,y\n0.9,0.9\n0.25,0.5\n")
	printed := run(t, "predict a points.csv --eval level --eval edge --eval area --eval average", 0, "1 of 2 points are outside")
	enginetest.Near(t, "the row", lastRow(t, printed, ','), []float64{0.25, 0.5, 10.75, 10, 0.75, 0.5, 11}, 1e-6)
}

func TestABadSetIsRefused(t *testing.T) {
	folderWithPlate(t)
	run(t, "solve plate.toml --out a --set level --set levels=2 --set area=2 --set level= --set level=0,5 --set level=1 --set level=2", 2,
		"write a name, = and a value", "did you mean level?", "only a name under [define] can be set",
		"--set level: the formula is empty", "write decimals with a point", "given twice")
	run(t, "solve plate.toml --out a --set level=high", 2, "high: it is not declared")
	if _, err := os.Stat("a"); err == nil {
		t.Error("the folder was made")
	}
}
