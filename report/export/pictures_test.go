package export

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report/plots"
)

var x, y, time = expr.Var("x"), expr.Var("y"), expr.Var("t")

func loadText(t *testing.T, problem string) *problemfile.File {
	path := filepath.Join(t.TempDir(), "p.toml")
	enginetest.Must(t, os.WriteFile(path, []byte(problem), 0o600))
	file, err := problemfile.Load(path)
	enginetest.Must(t, err)
	return file
}

func TestOnlySlenderSpaceIsStretchedAndSaysSo(t *testing.T) {
	across := variable{Symbol: x, High: 1, Space: true}
	for up, want := range map[variable]string{
		{Symbol: y, High: 0.1, Space: true}:  "(900,90) u",
		{Symbol: y, High: 4, Space: true}:    "(140,558) u",
		{Symbol: y, High: 0.01, Space: true}: "(882,147) u (y stretched 16.7 times)",
		{Symbol: time, High: 99, Time: true}: "(380,300) u",
	} {
		if p := planeOf(across, up); fmt.Sprint(p.size, " ", p.labels("u").Title) != want {
			t.Errorf("got %v and %q, want %s", p.size, p.remark, want)
		}
	}
}

func TestSlicesGoThroughTheDomainAtOneScaleAndTheLastTime(t *testing.T) {
	file := loadText(t, `fields = ["u"]
equations = ["u_t = 0"]
domain = "cuboid(0, 0, 0, 4, 2, 0.27) + cuboid(0, 0, 0, 0.5, 2, 1)"
[variables]
x = [0, 4]
y = [0, 2]
z = [0, 1]
t = [0, 5]`)
	s := newSampler(file, &pinn.Solution{})
	var got []string
	for _, c := range s.cutsOf(s.quantities) {
		got = append(got, fmt.Sprint(c.size, placeOf(c.grid, s.quantities[0])))
	}
	if want := "[(453,226) at z = 0.2, t = 5 (453,113) at y = 1, t = 5 (226,113) at x = 0.2, t = 5]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestAPeakBetweenSamplesKeepsItsTop(t *testing.T) {
	file := loadText(t, `fields = ["u"]
equations = ["u_xx + u_yy = 0", "u = 1 + x where boundary"]
[variables]
x = [0, 1]
y = [0, 1]`)
	formula, err := file.Formula("1/(hypot(x - 0.3123, y - 0.6071) + 1e-3)")
	enginetest.Must(t, err)
	file.Outputs = []problemfile.Output{{Name: "peak", Formula: formula, Of: []expr.Expr{x, y}}}
	solution, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Accuracy: 1e-2})
	enginetest.Must(t, err)
	s := newSampler(file, solution)
	g := s.gridOf(nil, file.Variables, finePoints, nil)
	top := plots.Linear(g.raster(s.withPeaks(g, s.quantities[1]))).High
	if sampled := plots.Range(s.values(g, s.quantities[1])[0]).High; math.Abs(top-1000) > 10 || sampled > 300 {
		t.Errorf("the scale ends at %v, and the samples at %v", top, sampled)
	}
}

func TestOnlyIntegralsThatVaryAlongAGridMakeItCoarser(t *testing.T) {
	file := loadText(t, `fields = ["u"]
equations = ["u_t = 0"]
[variables]
x = [0, 1]
y = [0, 1]
t = [0, 1]
[outputs]
excess = "u - mean(u)"
dose = "integral(u, t)"`)
	s := newSampler(file, &pinn.Solution{})
	for _, q := range s.quantities {
		if counts := s.countsFor([]*quantity{q}, file.Variables[:2], finePoints); counts[0] < 100 != (q.name == "dose") {
			t.Errorf("%s has %v", q.name, counts)
		}
	}
}

func TestProbesAreFoundAlongTimeOrSpace(t *testing.T) {
	variables := []variable{{Symbol: x, Space: true}, {Symbol: time, Time: true}}
	many := pinn.Line(x, 0, 1, 50)[x]
	for want, points := range map[string]pinn.Points{
		"t 3": pinn.Grid(pinn.Line(time, 0, 1, 10), pinn.Line(x, 0, 1, 3)),
		"x 2": pinn.Grid(pinn.Line(time, 0, 1, 2), pinn.Line(x, 0, 1, 50)),
		"":    {x: many, time: many},
	} {
		got := ""
		if along, probes := probesOf(variables, points); probes != nil {
			got = fmt.Sprint(along.Symbol, " ", len(probes))
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
