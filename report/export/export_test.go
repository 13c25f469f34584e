package export_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/png"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/export"
	"github.com/gopinn/gopinn/report/folder"
	"github.com/gopinn/gopinn/report/plots"
)

func TestMain(m *testing.M) { enginetest.Main(m, 1) }

func ExampleNames() {
	file, err := problemfile.Load("../../examples/kovasznay-flow.toml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(export.Names(file))
	// Output: [fields.csv errors.csv fields.vtk loss.png plot-u.png plot-v.png plot-p.png streamlines.png]
}

func TestRowsKeepEveryDigitAndFormulasStayText(t *testing.T) {
	var b strings.Builder
	if err := export.WriteHeader(&b, []string{"x", "-k *\nu_x", "max(u, 0)", "=A1"}); err != nil {
		t.Fatal(err)
	}
	b.Write(export.AppendRows(nil, [][]float64{{1, 2, 3}, {1.0 / 3, 0, 1e-300}, {math.NaN(), 0, -5}}, []bool{true, false, true}))
	if want := "x,(-k * u_x),\"max(u, 0)\",(=A1)\n1,0.3333333333333333,nan\n3,1e-300,-5\n"; b.String() != want {
		t.Errorf("got %q", &b)
	}
}

// load reads a problem, with any readings in r.csv beside it.
func load(t *testing.T, problem, readings string) *problemfile.File {
	t.Helper()
	dir := t.TempDir()
	enginetest.Must(t, os.WriteFile(filepath.Join(dir, "p.toml"), []byte(problem), 0o600))
	enginetest.Must(t, os.WriteFile(filepath.Join(dir, "r.csv"), []byte(readings), 0o600))
	file, err := problemfile.Load(filepath.Join(dir, "p.toml"))
	enginetest.Must(t, err)
	return file
}

// results is a folder of them.
type results struct {
	*testing.T
	path string
}

// exported solves a problem, and checks that the files are those that Names lists.
func exported(t *testing.T, file *problemfile.File) results {
	t.Helper()
	settings := pinn.Settings{Accuracy: 1e-2}
	solution, err := pinn.Train(t.Context(), file.Problem, settings)
	enginetest.Must(t, err)
	out, err := folder.Open(t.TempDir())
	enginetest.Must(t, err)
	defer out.Close()
	enginetest.Must(t, export.Write(out, file, solution, plots.Curve{}, report.Summarise(file, settings, solution, nil)))
	if names := slices.Sorted(slices.Values(export.Names(file))); !slices.Equal(names, out.Results()) {
		t.Errorf("it names %v, and writes %v", names, out.Results())
	}
	return results{t, out.Path}
}

func (r results) read(name string) []byte {
	content, err := os.ReadFile(filepath.Join(r.path, name))
	enginetest.Must(r.T, err)
	return content
}

func (r results) picture(name string) image.Image {
	picture, err := png.Decode(bytes.NewReader(r.read(name)))
	enginetest.Must(r.T, err)
	return picture
}

// rows returns a table's, which must have some header.
func (r results) rows(name, header string) (rows [][]float64) {
	r.Helper()
	cells, err := csv.NewReader(bytes.NewReader(r.read(name))).ReadAll()
	enginetest.Must(r.T, err)
	if got := strings.Join(cells[0], ","); got != header {
		r.Fatalf("%s has the header %s", name, got)
	}
	for _, line := range cells[1:] {
		row := make([]float64, len(line))
		for i, cell := range line {
			row[i], err = strconv.ParseFloat(cell, 64)
			enginetest.Must(r.T, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// patch returns the bounds and the area of the white about a pixel.
func patch(picture image.Image, start image.Point) (bounds image.Rectangle, area int) {
	seen := map[image.Point]bool{}
	for queue := []image.Point{start}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if r, g, b, _ := picture.At(p.X, p.Y).RGBA(); seen[p] || min(r, g, b) < 0xc000 {
			continue
		}
		seen[p], bounds = true, bounds.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
		queue = append(queue, image.Pt(p.X+1, p.Y), image.Pt(p.X-1, p.Y), image.Pt(p.X, p.Y+1), image.Pt(p.X, p.Y-1))
	}
	return bounds, len(seen)
}

func TestAHoleInAChannelIsRound(t *testing.T) {
	r := exported(t, load(t, `fields = ["u"]
equations = ["u_xx + u_yy = 0", "u = x where boundary"]
domain = "box - disc(0.2, 0.2, 0.05)"
[variables]
x = [0, 2.2]
y = [0, 0.41]`, ""))
	bounds, area := patch(r.picture("plot-u.png"), image.Pt(78+76, 34+80))
	if round := float64(area) / (math.Pi / 4 * float64(bounds.Dx()*bounds.Dy())); bounds.Dx() < 30 || math.Abs(float64(bounds.Dx()-bounds.Dy())) > 1 || math.Abs(round-1) > 0.06 {
		t.Errorf("the hole is %v, and has %v of an ellipse's area", bounds, round)
	}
	rows := r.rows("fields.csv", "x,y,u")
	dx, dy := rows[slices.IndexFunc(rows, func(row []float64) bool { return row[0] > 0 })][0], rows[1][1]
	if math.Abs(dx/dy-1) > 0.05 {
		t.Errorf("a cell is %v by %v", dx, dy)
	}
	for _, row := range rows {
		if math.Hypot(row[0]-0.2, row[1]-0.2) < 0.0499 || !(math.Abs(row[2]-row[0]) < 1e-3) {
			t.Fatalf("there is a row %v", row)
		}
	}
}

func addOutput(t *testing.T, file *problemfile.File, name, text string, of ...string) {
	formula, err := file.Formula(text)
	enginetest.Must(t, err)
	output := problemfile.Output{Name: name, Formula: formula}
	for _, name := range of {
		output.Of = append(output.Of, expr.Var(name))
	}
	file.Outputs = append(file.Outputs, output)
}

func TestOutputsGoWithTheFieldsOrInATableOfTheirOwn(t *testing.T) {
	file := load(t, `fields = ["u"]
equations = ["u_t = u_xx", "u = x^2 + 2*t where boundary", "u = x^2 where t = 0"]
[variables]
t = [0, 1]
x = [0, 1]`, "")
	addOutput(t, file, "heat flux", "-u_x", "x", "t")
	addOutput(t, file, "../heat/flux", "3*x", "x")
	addOutput(t, file, "clock", "t^2", "t")
	addOutput(t, file, "number", "7")
	r := exported(t, file)
	for _, row := range r.rows("fields.csv", "t,x,u,heat flux,../heat/flux") {
		if x := row[1]; !(math.Abs(row[3]+2*x) < 1e-3 && row[4] == 3*x) {
			t.Fatalf("there is a row %v", row)
		}
	}
	r.rows("errors.csv", "t,x,u.error,heat flux.error,../heat/flux.error")
	if rows := r.rows("outputs.csv", "t,clock,clock.error"); !slices.Equal(rows[len(rows)/2][:2], []float64{0.5, 0.25}) {
		t.Errorf("the middle row is %v", rows[len(rows)/2])
	}
	if mesh := r.read("fields.vtk"); !bytes.Contains(mesh, []byte("\nheat%20flux.error 1 ")) || bytes.Contains(mesh, []byte("clock")) {
		t.Error("fields.vtk has other arrays")
	}
	r.picture("plot-heat_flux.png")
	r.picture("plot-___heat_flux.png")
}

func TestAnIntegralOverSpaceHasItsOwnTimes(t *testing.T) {
	r := exported(t, load(t, `fields = ["u"]
equations = ["u_t = u_xx", "u = x^2 + 2*t where boundary", "u = x^2 where t = 0"]
[variables]
x = [0, 1]
t = [0, 1]
[outputs]
heat = "integral(u)"
dose = "integral(u, t)"`, ""))
	rows := r.rows("outputs.csv", "t,heat,heat.error")
	if last := rows[len(rows)-1]; len(rows) != 201 || !(math.Abs(last[1]-7.0/3) < 1e-3) {
		t.Errorf("there are %d rows, and the last is %v", len(rows), last)
	}
	for _, row := range r.rows("fields.csv", "x,t,u,dose") {
		if !(math.Abs(row[3]-row[0]*row[0]-1) < 1e-3) {
			t.Fatalf("there is a row %v", row)
		}
	}
}

func TestEachModeIsAField(t *testing.T) {
	r := exported(t, load(t, `fields = ["w"]
equations = ["-w_xx = E*w", "w = 0 where boundary"]
[variables]
x = [0, 1]
[unknowns]
E = { modes = 2 }`, ""))
	if row := r.rows("fields.csv", "x,w1,w2")[250]; !(math.Abs(math.Abs(row[2])-math.Sqrt2) < 1e-2) {
		t.Errorf("there is a row %v", row)
	}
}

func TestAnOutputHasNoMeaningWhereItsFieldHasNone(t *testing.T) {
	file := load(t, `fields = ["a", "b"]
equations = ["a_xx = 0 where x < 1", "b_xx = 0 where x > 1", "a = 0 where x = 0", "a = b where x = 1", "a_x = b_x where x = 1", "b = 2 where x = 2"]
[variables]
x = [0, 2]`, "")
	addOutput(t, file, "slope", "a_x", "x")
	for _, row := range exported(t, file).rows("fields.csv", "x,a,b,slope") {
		if x := row[0]; math.IsNaN(row[1]) != (x > 1) || math.IsNaN(row[2]) != (x < 1) || math.IsNaN(row[3]) != (x > 1) {
			t.Fatalf("there is a row %v", row)
		}
	}
}

func TestAFitHasItsPictureAndItsBand(t *testing.T) {
	readings := "x,u\n"
	for i := range 20 {
		x := float64(i) / 19
		readings += fmt.Sprintln(x, ",", x*x+0.01*math.Sin(float64(i*i)))
	}
	r := exported(t, load(t, `fields = ["u"]
equations = ["u_xx = a", "u = x where boundary"]
[variables]
x = [0, 1]
[unknowns]
a = { of = ["x"], start = 1 }
[[data]]
file = "r.csv"
sigma = 0.01`, readings))
	r.picture("fit.png")
	if rows := r.rows("errors.csv", "x,u.error,a.stderr"); !(rows[0][2] > 0) {
		t.Errorf("the first row is %v", rows[0])
	}
}

func TestOnlyFlowsHaveStreamlines(t *testing.T) {
	for equations, want := range map[string]bool{
		`"a_x + b_y = 0"`:                          true,
		`"b_x = x - a_y"`:                          true,
		`"c_t + D(c*a, x) + D(c*b, y) = 0"`:        true,
		`"D(x*a, x)/x + b_y = 0"`:                  true, // about an axis
		`"a_x + a/x + b_y = 0"`:                    true,
		`"a_x - b_y = c_t"`:                        false, // a curl
		`"c_t + a*c_x + b*c_y = 0"`:                false,
		`"3*a_xx + a_yy + 2*b_xy = 0"`:             false, // displacements
		`"c = 2*(a_x + b_y)"`:                      false,
		`"3*a_x + b_y = 0 where x = 2"`:            false,
		`"a_x + c_y = 0", "c_x + b_y = 0"`:         false, // stresses
		`"a*a_x + b*a_y = 0", "a*b_x + b*b_y = 0"`: false,
	} {
		file := load(t, `fields = ["a", "b", "c"]
equations = [`+equations+`, "a + b + c = 0 where t = 0"]
[variables]
x = [1, 2]
y = [0, 1]
t = [0, 1]`, "")
		if got := slices.Contains(export.Names(file), "streamlines.png"); got != want {
			t.Errorf("%s: got %v", equations, got)
		}
	}
}
