package table_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/table"
)

func Example() {
	k, err := table.New("k", table.Linear, []float64{54, 48, 36}, table.Argument{Name: "T", Values: []float64{300, 500, 800}})
	if err != nil {
		log.Fatal(err)
	}
	T := expr.Var("T")
	values, _ := expr.Evaluate(map[expr.Expr][]float64{T: {400, 900}}, k.Of(T), k.Of(T).D(T))
	fmt.Printf("%.4g %.4g\n", values[0], values[1])
	// Output: [51 36] [-0.03 0]
}

type point = [3]float64

func wavy(p point) float64 { return math.Sin(p[0]+2*p[1])*math.Exp(p[2]/2) + p[0]*p[2] }

// columns returns the values of a function at some points, and their first coordinates as arguments.
func columns(dimensions int, points []point, f func(point) float64) (values []float64, args []table.Argument) {
	for _, name := range []string{"x", "y", "z"}[:dimensions] {
		args = append(args, table.Argument{Name: name, Length: true})
	}
	for _, p := range points {
		clear(p[dimensions:])
		values = append(values, f(p))
		for i := range args {
			args[i].Values = append(args[i].Values, p[i])
		}
	}
	return values, args
}

func tabulate(t testing.TB, how table.Interpolation, dimensions int, points []point, f func(point) float64) *table.Table {
	t.Helper()
	values, args := columns(dimensions, points, f)
	made, err := table.New("k", how, values, args...)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func line(t *testing.T, how table.Interpolation, x, values []float64) *table.Table {
	return tabulate(t, how, 1, grid(x), func(p point) float64 { return values[slices.Index(x, p[0])] })
}

// grid returns the nodes of one, shuffled.
func grid(levels ...[]float64) (points []point) {
	levels = append(levels, []float64{0}, []float64{0})
	for _, x := range levels[0] {
		for _, y := range levels[1] {
			for _, z := range levels[2] {
				points = append(points, point{x, y, z})
			}
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	return points
}

// evenly returns n numbers from 0 to 1.
func evenly(n int) (levels []float64) {
	for i := range n {
		levels = append(levels, float64(i)/float64(n-1))
	}
	return levels
}

func slope(f expr.Function, args ...int) expr.Function {
	for _, arg := range args {
		f = f.Slope(arg)
	}
	return f
}

func expect(t *testing.T, f expr.Function, p point, want, tolerance float64) {
	t.Helper()
	if got := f.At(p[0], p[1], p[2]); !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%v at %v is %v, want %v", f, p, got, want)
	}
}

var uneven = []float64{0, 0.5, 1.2, 2, 3.5, 4}

// The numbers are those of SciPy's CubicSpline.
func TestCubicLineAgreesWithSciPy(t *testing.T) {
	k := line(t, table.Cubic, uneven, []float64{1, 3, 2, 5, 4, 4.5})
	for x, derivatives := range map[float64][]float64{
		0.1: {1.8684878537998664, 7.252263019092193, -27.345330956095392, 39.209382661020726},
		1.7: {3.7447569018832176, 4.734142963932843, -0.42472002451526514, -32.41941999108535},
		3.9: {4.238365500334298, 2.1447318178441415, 9.094628928014261, 10.129039447292168},
	} {
		var f expr.Function = k
		for order, want := range derivatives {
			if expect(t, f, point{x}, want, 1e-12); f.Smoothness() != 2-order {
				t.Errorf("%v has smoothness %d", f, f.Smoothness())
			}
			f = f.Slope(0)
		}
		if f != nil {
			t.Error("a cubic has a fourth derivative")
		}
	}
}

// The numbers are those of SciPy's RegularGridInterpolator, with a direct solver.
func TestGridAgreesWithSciPy(t *testing.T) {
	points := grid(uneven, []float64{-1, -0.3, 0, 0.4, 1}, []float64{0, 1, 1.5, 3})
	for how, want := range map[table.Interpolation][]float64{
		table.Linear:  {1.8550906924428263, 1.678434803838661},
		table.Nearest: {1.7649438731896383, 0.9974949866040544},
		table.Cubic:   {1.9010001380603598, 1.8130120292968037},
	} {
		k := tabulate(t, how, 3, points, wavy)
		expect(t, k, point{0.3, 0.1, 2}, want[0], 1e-13)
		expect(t, k, point{3.7, -0.9, 0.2}, want[1], 1e-13)
	}
	k := tabulate(t, table.Cubic, 3, points, wavy)
	expect(t, slope(k, 0), point{0.3, 0.1, 2}, 4.37269426844789, 1e-12)
	expect(t, slope(k, 1, 2, 1), point{0.3, 0.1, 2}, -2.4930876334645267, 1e-12)
	expect(t, slope(k, 2, 1, 0), point{0.3, 0.1, 2}, -1.3511194448556934, 1e-12)
	if a, b := slope(k, 0, 2, 1), slope(k, 2, 1, 0); a != b || a.String() != "k_xyz" || a.Digest() == k.Digest() {
		t.Errorf("%v and %v are not one function of its own", a, b)
	}
}

func TestCubicHasALowerDegreeAlongAShortAxis(t *testing.T) {
	f := func(p point) float64 { return p[0] * p[0] * p[0] * p[1] * p[1] * (1 + p[2]) }
	k := tabulate(t, table.Cubic, 3, grid(uneven, evenly(3), evenly(2)), f)
	expect(t, k, point{0.7, 0.8, 0.3}, f(point{0.7, 0.8, 0.3}), 1e-13)
}

func TestDerivativesThatVanishAreNil(t *testing.T) {
	points := grid(uneven, evenly(5))
	linear, ofX := tabulate(t, table.Linear, 2, points, wavy), tabulate(t, table.Cubic, 2, points, func(p point) float64 { return 2 + math.Sin(p[0]) })
	for i, f := range []expr.Function{tabulate(t, table.Nearest, 2, points, wavy).Slope(0), slope(linear, 0, 0), slope(linear, 1, 0, 1), linear.Slope(2), ofX.Slope(1)} {
		if f != nil {
			t.Errorf("%d: %v is not nil", i, f)
		}
	}
}

func TestKnotsAreWhereSomethingHappens(t *testing.T) {
	tenths := evenly(11)
	for i, c := range []struct {
		how  table.Interpolation
		f    func(point) float64
		want []float64
	}{
		{table.Linear, func(p point) float64 { return 300 + math.Abs(p[0]-0.3)*p[1] + max(p[0], 0.7) }, []float64{0.3, 0.7}},
		{table.Linear, func(p point) float64 { return 3*p[0] + p[1]*p[1] }, nil},
		{table.Nearest, func(p point) float64 { return math.Floor(2*p[0]) * p[1] }, []float64{0.45, 0.95}},
		{table.Cubic, func(p point) float64 { return 1 + math.Pow(max(p[0]-0.4, 0), 3) }, []float64{0.4}},
		{table.Cubic, wavy, tenths[2:9]},
	} {
		if got := tabulate(t, c.how, 2, grid(tenths, evenly(4)), c.f).Knots(0); !slices.Equal(got, c.want) {
			t.Errorf("%d: the knots are %v, want %v", i, got, c.want)
		}
	}
}

func TestBeyondTheSpanItHoldsTheEndValue(t *testing.T) {
	k := tabulate(t, table.Linear, 2, grid(evenly(3), evenly(3)), func(p point) float64 { return p[0] * (1 + p[1]) })
	expect(t, k, point{math.Inf(1), 0.5}, 1.5, 0)
	expect(t, k.Slope(0), point{1.01, 0.5}, 0, 0)
	expect(t, k.Slope(0), point{1 + 1e-15, 0.5}, 1.5, 0)
	expect(t, k.Slope(1), point{7, 0.5}, 1, 0)
	if !math.IsNaN(k.At(math.NaN(), 0, 0)) || k.Span(1) != (expr.Interval{Low: 0, High: 1}) {
		t.Errorf("at NaN it is %v, and its span is %v", k.At(math.NaN(), 0, 0), k.Span(1))
	}
	if single := line(t, table.Nearest, []float64{2}, []float64{5}); single.At(-9, 0, 0) != 5 || !math.IsInf(single.Span(0).Low, -1) {
		t.Error("nearest does not hold everywhere")
	}
}

func TestRoundedEndsAreCarriedOn(t *testing.T) {
	for _, how := range []table.Interpolation{table.Linear, table.Cubic} {
		for high, want := range map[float64]float64{math.Pi: math.Pi, 3.2: 3.141} {
			x := []float64{0, 1, 2, 3.141}
			k, err := table.New("k", how, x, table.Argument{Name: "x", Values: x, Reach: expr.Interval{High: high}})
			if err != nil || k.Span(0).High != want {
				t.Fatal(k.Span(0), err)
			}
			expect(t, k, point{high}, want, 1e-14)
			expect(t, k, point{2.5}, 2.5, 1e-14)
		}
	}
}

func TestAGridSurvivesRepeatsAndRounding(t *testing.T) {
	points := grid([]float64{0, 0.3, 1}, evenly(3))
	points = append(points, points[:4]...)
	points[slices.IndexFunc(points, func(p point) bool { return p[0] == 0.3 })][0] = 0.30000000000000004
	k := tabulate(t, table.Linear, 2, points, func(p point) float64 { return math.Round(10*p[0]*p[0]) * p[1] })
	if !slices.Equal(k.Knots(0), []float64{0.3}) {
		t.Errorf("the knots are %v", k.Knots(0))
	}
}

func TestRefusals(t *testing.T) {
	x := func(values ...float64) table.Argument { return table.Argument{Name: "x", Values: values} }
	for want, c := range map[string]struct {
		how  table.Interpolation
		rows int
		args []table.Argument
	}{
		"at least 2 different rows": {table.Linear, 2, []table.Argument{x(1, 1)}},
		"at least 4 different rows": {table.Cubic, 3, []table.Argument{x(1, 2, 3)}},
		"x is 5 in every row":       {table.Linear, 3, []table.Argument{x(1, 2, 3), x(5, 5, 5)}},
		"x is NaN":                  {table.Linear, 2, []table.Argument{x(1, math.NaN())}},
		"x has 1 rows":              {table.Linear, 2, []table.Argument{x(1)}},
		"1 to 3 arguments":          {table.Linear, 2, nil},
		"no rows":                   {table.Nearest, 0, []table.Argument{x()}},
		"at most 2000000 rows":      {table.Linear, table.MaxRows + 1, []table.Argument{x()}},
	} {
		if _, err := table.New("k", c.how, make([]float64, c.rows), c.args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := table.New("k", table.Linear, []float64{0, 1, 2, 3}, x(5, 7, 6, 7))
	if conflict, ok := errors.AsType[*table.ConflictError](err); !ok || *conflict != (table.ConflictError{First: 1, Second: 3}) {
		t.Errorf("got %v for two values at one place", err)
	}
}

func TestACubicMayNotTurnPositiveValuesNegative(t *testing.T) {
	x := table.Argument{Name: "x", Values: evenly(8)}
	_, err := table.New("k", table.Cubic, []float64{1, 1, 1, 1, 50, 50, 50, 50}, x)
	if err == nil || !strings.Contains(err.Error(), "swings to -") {
		t.Errorf("got %v", err)
	}
	if _, err := table.New("k", table.Cubic, []float64{9, 9, 9, 9, 50, 50, 50, 50}, x); err != nil {
		t.Error(err)
	}
	source := line(t, table.Cubic, x.Values, []float64{0, 0, 0, 0, 50, 50, 50, 50})
	if p, found := source.Below(-1, [3]expr.Interval{}); !found || source.At(p[0], 0, 0) >= -1 {
		t.Errorf("found %v at %v", found, p)
	}
}

func TestEvaluationAllocatesNothing(t *testing.T) {
	for _, points := range [][]point{grid(evenly(5), evenly(5), evenly(5)), scatter(50, 1)} {
		for _, how := range interpolations {
			k := tabulate(t, how, 3, points, wavy)
			if n := testing.AllocsPerRun(5, func() { k.At(0.5, 0.4, 0.3); k.At(1, 1, 1) }); n > 0 {
				t.Errorf("%v allocates %v times", how, n)
			}
		}
	}
}
