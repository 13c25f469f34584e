package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

func TestMain(m *testing.M) { enginetest.Main(m, 1) }

func train(t *testing.T, path string) (*problemfile.File, *pinn.Solution) {
	t.Helper()
	file, err := problemfile.Load(path)
	enginetest.Must(t, err)
	s, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Model: pinn.Patches, Time: 24 * time.Hour})
	enginetest.Must(t, err)
	return file, s
}

// fit solves a problem whose readings are n rows under a header.
func fit(t *testing.T, text, header string, n int, row func(i float64) []float64) (*problemfile.File, *pinn.Solution) {
	t.Helper()
	var readings strings.Builder
	fmt.Fprintln(&readings, header)
	for i := range n {
		fmt.Fprintln(&readings, strings.Trim(fmt.Sprint(row(float64(i))), "[]"))
	}
	folder := t.TempDir()
	enginetest.Must(t, os.WriteFile(filepath.Join(folder, "readings.csv"), []byte(readings.String()), 0o600))
	enginetest.Must(t, os.WriteFile(filepath.Join(folder, "fit.toml"), []byte(text), 0o600))
	return train(t, filepath.Join(folder, "fit.toml"))
}

func noise(seed uint64) func() float64 { return rand.New(rand.NewPCG(seed, 1)).NormFloat64 }

func within(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// The values are SciPy's, on the equations' own solutions.
func TestFitsAreThoseOfLeastSquares(t *testing.T) {
	for name, want := range map[string]map[string][2]float64{
		"influenza":    {"beta": {1.6692261, 0.0257}, "gamma": {0.44345018, 0.0156}},
		"paper-ageing": {"A": {7.793918e8, 5.6056e6}},
	} {
		_, s := train(t, filepath.Join("..", "..", "experiments", "suite", "everyday", name+".toml"))
		for unknown, figures := range want {
			within(t, unknown, s.Estimate(expr.Var(unknown)), figures[0], 1e-4)
			within(t, unknown+"'s standard error", s.StdErr(expr.Var(unknown)), figures[1], 0.01)
		}
	}
}

func TestAStraightLineHasTheTextbookErrors(t *testing.T) {
	_, s := fit(t, `fields = ["u"]
equations = ["u_xx = 0", "u = a where x = 0", "u_x = -b where x = 3"]
variables = {x = [0, 3]}
unknowns = {a = {start = 0}, b = {start = -5, max = 0}}
data = [{file = "readings.csv", sigma = 0.1}]`, "x u", 4, func(x float64) []float64 { return []float64{x, 1 + 2*x + 0.05*[]float64{1, -1, -1, 1}[int(x)]} })
	a, b := expr.Var("a"), expr.Var("b")
	enginetest.Near(t, "the figures", []float64{s.Estimate(a), s.Estimate(b), s.StdErr(a), s.StdErr(b), s.Correlation(a, b), s.Fit.ChiSquare, s.Fit.Freedom},
		[]float64{1, -2, 0.1 * math.Sqrt(0.7), 0.1 / math.Sqrt(5), 1.5 / math.Sqrt(3.5), 1, 2}, 1e-4)
}

func TestOutputsCarryTheNoise(t *testing.T) {
	// The line's value at x has a variance of sigma^2 (1/4 + (x - 1.5)^2 / 5). Nothing reads c.
	_, s := fit(t, `fields = ["u", "v"]
equations = ["u_xx = 0", "u = a where x = 0", "u_x = b where x = 3", "v = c"]
variables = {x = [0, 3]}
unknowns = {a = {start = 0}, b = {start = 5, min = 0}, c = {start = 1}}
data = [{file = "readings.csv", sigma = 0.1}]
[outputs]
middle = "mean(u)"
beyond = "a + 10*b"
line = "2*u"
unread = "mean(v)"`, "x u", 4, func(x float64) []float64 { return []float64{x, 1 + 2*x + 0.05*[]float64{1, -1, -1, 1}[int(x)]} })
	within(t, "the mean's", s.Outputs[0].StdErr, 0.05, 1e-3)
	within(t, "that at 10", s.Outputs[1].StdErr, 0.1*math.Sqrt(0.25+8.5*8.5/5), 1e-3)
	within(t, "the line's", s.Outputs[2].StdErr, 0.1*math.Sqrt(0.25+0.75/5)/math.Sqrt(3), 0.05)
	if !(s.Outputs[3].StdErr > 1000) {
		t.Errorf("what no reading tells has a standard error of %v", s.Outputs[3].StdErr)
	}
}

const decay = `fields = ["u"]
equations = ["u_t = -k*u", "u = 2 where t = 0"]
variables = {t = [0, 1]}
unknowns = {k = {start = 1, min = 0}}
data = [{file = "readings.csv"}]`

func TestIntervalsCoverTheTruth(t *testing.T) {
	covered := 0
	for seed := range uint64(100) {
		draw := noise(seed)
		_, s := fit(t, decay+"\noutputs = {dose = \"integral(u, t)\"}", "t u", 40, func(i float64) []float64 { return []float64{i / 39, 2*math.Exp(-3*i/39) + 0.05*draw()} })
		k := expr.Var("k")
		rate := s.Estimate(k) // and the dose is 2 (1 - exp(-k)) / k
		within(t, "the dose's standard error", s.Outputs[0].StdErr, s.StdErr(k)*2*(1-(1+rate)*math.Exp(-rate))/(rate*rate), 1e-2)
		if math.Abs(s.Estimate(k)-3) < 1.96*s.StdErr(k) {
			covered++
		}
	}
	if t.Log(covered, "of 100"); covered < 88 || covered > 99 {
		t.Fail()
	}
}

func TestHardStarts(t *testing.T) {
	decaying := func(t float64) float64 { return 2 * math.Exp(-3*t) }
	for name, c := range map[string]struct {
		text     string
		readings int
		exact    func(t float64) float64
		want     float64
	}{
		"nine orders too large":       {strings.Replace(decay, "start = 1,", "start = 3e9,", 1), 50, decaying, 3},
		"too small, with no bound":    {strings.Replace(decay, "start = 1, min = 0", "start = 3e-9", 1), 50, decaying, 3},
		"a hundred thousand readings": {decay, 100_000, decaying, 3},
		"forty periods": {`fields = ["u"]
equations = ["u_tt = -k^2*u", "u = 1 where t = 0", "u_t = 0 where t = 0"]
variables = {t = [0, 1]}
unknowns = {k = {start = 170, min = 0}}
data = [{file = "readings.csv"}]`, 800, func(t float64) float64 { return math.Cos(250 * t) }, 250},
	} {
		t.Run(name, func(t *testing.T) {
			draw, n := noise(1), float64(c.readings)
			_, s := fit(t, c.text, "t u", c.readings, func(i float64) []float64 { return []float64{i / n, c.exact(i/n) + 0.02*draw()} })
			if k := expr.Var("k"); !(math.Abs(s.Estimate(k)-c.want) < 4*s.StdErr(k) && s.StdErr(k) < 0.01*c.want && s.ErrorEstimate < 1e-5) {
				t.Errorf("k is %v +- %v, with an error of %v", s.Estimate(k), s.StdErr(k), s.ErrorEstimate)
			}
		})
	}
}

func TestAProductOfUnknownsIsNotDetermined(t *testing.T) {
	draw, text := noise(2), strings.NewReplacer("-k*u", "-k*c*u", "unknowns = {", "unknowns = {c = {start = 1}, ").Replace(decay)
	_, s := fit(t, text+"\noutputs = {product = \"k*c\", ratio = \"k/c\"}", "t u", 20, func(i float64) []float64 { return []float64{i / 19, 2*math.Exp(-3*i/19) + 1e-3*draw()} })
	k, c := expr.Var("k"), expr.Var("c")
	if within(t, "the product", s.Estimate(k)*s.Estimate(c), 3, 0.01); !math.IsInf(s.StdErr(k), 0) || !math.IsInf(s.StdErr(c), 0) {
		t.Errorf("the standard errors are %v and %v", s.StdErr(k), s.StdErr(c))
	}
	// Least squares on 2 exp(-3 t) at these times has a standard error of 0.0012.
	if product, ratio := s.Outputs[0], s.Outputs[1]; !(product.StdErr > 6e-4 && product.StdErr < 4e-3 && ratio.StdErr > ratio.Value) {
		t.Errorf("got %+v", s.Outputs)
	}
}

func TestReadingsStandInForConditions(t *testing.T) {
	draw := noise(3)
	_, s := fit(t, strings.Replace(decay, `, "u = 2 where t = 0"`, "", 1)+"\noutputs = {life = \"1/k\", dose = \"integral(u, t)\"}", "t u", 200, func(i float64) []float64 {
		return []float64{i / 199, 2*math.Exp(-3*i/199) + 0.01*draw()}
	})
	// With the start free too, least squares on 2 exp(-3 t) has a standard error of 0.0054.
	within(t, "k", s.Estimate(expr.Var("k")), 3, 0.01)
	within(t, "its standard error", s.StdErr(expr.Var("k")), 0.0054, 0.15)
	if within(t, "that of 1/k", s.Outputs[0].StdErr, 0.0054/9, 0.15); !math.IsNaN(s.Outputs[1].StdErr) {
		t.Errorf("the dose's is %v, which leaves out the start's", s.Outputs[1].StdErr)
	}
}

func TestABandIsWideWhereTheReadingsSayNothing(t *testing.T) {
	draw := noise(4)
	file, s := fit(t, `fields = ["u"]
equations = ["u_x = f", "u = 0 where x = 0"]
variables = {x = [0, 2]}
unknowns = {f = {of = ["x"], start = 1}}
outputs = {near = "integral(f where x < 0.5)", far = "integral(f)"}
data = [{file = "readings.csv", sigma = 0.002}]`, "x u", 100, func(i float64) []float64 { return []float64{i / 99, i/99 + math.Sin(6*i/99)/6 + 0.002*draw()} })
	f, points := expr.Field("f"), pinn.Points{expr.Var("x"): {0.2, 0.5, 0.8, 1.5, 1.9}}
	got, err := s.Eval(f, points)
	enginetest.Must(t, err)
	band, err := s.Band(f, points)
	enginetest.Must(t, err)
	for i, x := range points[expr.Var("x")] {
		if want := 1 + math.Cos(6*x); math.Abs(got[i]-want) > 3*band[i] || (x < 1) != (band[i] < 0.02) || x > 1.8 && band[i] < 0.3 {
			t.Errorf("f(%v) is %v +- %v, and should be %v", x, got[i], band[i], want)
		}
	}
	for i, x := range []float64{0.5, 2} {
		if o := s.Outputs[i]; !(math.Abs(o.Value-x-math.Sin(6*x)/6) < 3*o.StdErr) || (x < 1) != (o.StdErr < 0.002) {
			t.Errorf("up to %v, got %+v", x, o)
		}
	}

	content, err := s.Save(nil)
	enginetest.Must(t, err)
	saved, err := pinn.Open(content)
	enginetest.Must(t, err)
	loaded, err := saved.Solution(file.Problem, pinn.Settings{})
	enginetest.Must(t, err)
	again, err := loaded.Eval(f, points)
	enginetest.Must(t, err)
	enginetest.Near(t, "the saved function", again, got, 0)
}

func TestAFitResumes(t *testing.T) {
	file, s := fit(t, decay, "t u", 9, func(i float64) []float64 { return []float64{i / 8, 2 * math.Exp(-3*i/8)} })
	content, err := s.Checkpoint(nil)
	enginetest.Must(t, err)
	saved, err := pinn.Open(content)
	enginetest.Must(t, err)
	resumed, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Resume: saved, Accuracy: 1e-9, Time: 24 * time.Hour})
	enginetest.Must(t, err)
	within(t, "k", resumed.Estimate(expr.Var("k")), 3, 1e-8)
}
