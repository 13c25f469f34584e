package table_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/table"
)

func scatter(n int, seed uint64) (points []point) {
	random := rand.New(rand.NewPCG(seed, 5))
	for range n {
		points = append(points, point{random.Float64(), random.Float64(), random.Float64()})
	}
	return points
}

// layouts returns rows that cover the unit square or cube, among them those that are hard to triangulate.
func layouts(dimensions int) map[string][]point {
	repeat := func(levels []float64) []point { return grid([][]float64{levels, levels, levels}[:dimensions]...) }
	corners, full := repeat(evenly(2)), repeat(evenly(map[int]int{2: 15, 3: 7}[dimensions]))
	var holed, clustered []point
	for i, p := range full {
		if i%9 != 0 || p[0] == 0 || p[0] == 1 {
			holed = append(holed, p)
		}
	}
	for _, p := range scatter(200, 2) {
		clustered = append(clustered, point{p[0] * p[0] * p[0], p[1] * p[1] * p[1], p[2]})
	}
	return map[string][]point{"random": append(scatter(300, 1), corners...), "grid with holes": holed, "clustered": append(clustered, corners...)}
}

func eachLayout(t *testing.T, test func(t *testing.T, dimensions int, points []point)) {
	for dimensions, in := range map[int]string{2: " in a plane", 3: " in space"} {
		for name, points := range layouts(dimensions) {
			t.Run(name+in, func(t *testing.T) { test(t, dimensions, points) })
		}
	}
}

// The numbers are those of SciPy's LinearNDInterpolator and NearestNDInterpolator.
func TestScatteredRowsAgreeWithSciPy(t *testing.T) {
	var points []point
	for i := 1; i <= 60; i++ {
		points = append(points, point{float64(i*i*37%101) / 101, float64(i*i*i*11%103) / 103, float64(i*i*i*i*7%107) / 107})
	}
	for _, c := range []struct {
		how        table.Interpolation
		dimensions int
		want       []float64
	}{
		{table.Linear, 2, []float64{0.9789663405586617, 0.9006928086950863, 0.9851632561778388}},
		{table.Linear, 3, []float64{1.4527287602489052, 1.3911437363579902, 1.4958089122583027}},
		{table.Nearest, 2, []float64{0.9634320817786102, 0.9759323815081729, 0.9999804765855406}},
		{table.Nearest, 3, []float64{1.5836859793269433, 1.5836859793269433, 1.4375354168699919}},
	} {
		k := tabulate(t, c.how, c.dimensions, points, wavy)
		for i, p := range []point{{0.4, 0.5, 0.5}, {0.62, 0.3, 0.45}, {0.25, 0.7, 0.6}} {
			expect(t, k, p, c.want[i], 1e-13)
		}
	}
}

func TestScatteredRowsAreMetAndPolynomialsKept(t *testing.T) {
	eachLayout(t, func(t *testing.T, dimensions int, points []point) {
		plane := func(p point) float64 { return 2*p[0] - 3*p[1] + p[2] }
		bowl := func(p point) float64 { return plane(p) + p[0]*p[1] + 2*p[1]*p[1] - p[0]*p[2] }
		linear, cubic := tabulate(t, table.Linear, dimensions, points, plane), tabulate(t, table.Cubic, dimensions, points, bowl)
		for _, p := range scatter(200, 3) {
			clear(p[dimensions:])
			if linear.Outside(p[0], p[1], p[2]) > 1e-12 {
				continue // in a sliver that was peeled off
			}
			expect(t, linear, p, plane(p), 1e-12)
			expect(t, linear.Slope(1), p, -3, 1e-9)
			expect(t, cubic, p, bowl(p), 1e-6)
			expect(t, cubic.Slope(1), p, -3+p[0]+4*p[1], 1e-4)
		}
		for _, how := range interpolations {
			k := tabulate(t, how, dimensions, points, wavy)
			for _, p := range points {
				clear(p[dimensions:])
				expect(t, k, p, wavy(p), 1e-11)
			}
		}
	})
}

// A jump in a value or a slope, or a wrong derivative, would part a function's rise from the integral of its slope.
func TestScatteredCubicsAreSmooth(t *testing.T) {
	for dimensions := 2; dimensions <= 3; dimensions++ {
		k := tabulate(t, table.Cubic, dimensions, layouts(dimensions)["random"], wavy)
		for _, f := range []expr.Function{k, k.Slope(1)} {
			const steps = 200_000
			integral, rate := 0.0, f.Slope(0)
			for i := range steps {
				integral += rate.At(0.2+0.6*(float64(i)+0.5)/steps, 0.45, 0.55) * 0.6 / steps
			}
			expect(t, f, point{0.8, 0.45, 0.55}, f.At(0.2, 0.45, 0.55)+integral, 1e-4)
		}
		p := point{0.5, 0.4, 0.6}
		clear(p[dimensions:])
		if expect(t, k, p, wavy(p), 3e-3); k.Smoothness() != 1 || k.Knots(0) != nil || slope(k, 0, 1, 0, 1) != nil {
			t.Errorf("its smoothness is %d, and its knots %v", k.Smoothness(), k.Knots(0))
		}
	}
}

func TestBoundsOnScatteredRowsHoldAndCloseIn(t *testing.T) {
	test := func(t *testing.T, dimensions int, points []point) {
		for _, how := range interpolations {
			for _, f := range family(tabulate(t, how, dimensions, points, wavy)) {
				checkBounds(t, f, 25)
			}
		}
	}
	eachLayout(t, test)
	test(t, 2, scatter(30, 4)) // with much of the square outside the hull
	test(t, 3, scatter(30, 4))
}

func TestOutsideTheHullItHasTheNearestValueOnIt(t *testing.T) {
	k := tabulate(t, table.Linear, 2, []point{{0, 0}, {2, 0}, {0, 2}}, func(p point) float64 { return p[0] })
	expect(t, k, point{1.6, 0.6}, 1.5, 1e-14)
	if far, inside := k.Outside(1.6, 0.6, 0), k.Outside(0.5, 0.5, 0); math.Abs(far-0.05*math.Sqrt2) > 1e-14 || inside > 1e-14 {
		t.Errorf("the distances are %v and %v", far, inside)
	}
}

func TestRoundedRowsOnASlantingEdgeAllCount(t *testing.T) {
	for dimensions := 2; dimensions <= 3; dimensions++ {
		turn := func(p point) point {
			return point{p[0]*math.Cos(0.5) - p[1]*math.Sin(0.5), p[0]*math.Sin(0.5) + p[1]*math.Cos(0.5), p[2]}
		}
		points := grid([][]float64{evenly(13), evenly(13), evenly(13)}[:dimensions]...)
		for i, p := range points {
			for arg, x := range turn(p) {
				points[i][arg] = math.Round(1e5*x) / 1e5
			}
		}
		f := func(p point) float64 { return math.Sin(4*p[0]) + p[2]*p[2] }
		k := tabulate(t, table.Linear, dimensions, points, f)
		for _, p := range scatter(200, 6) {
			clear(p[dimensions:])
			p = turn(point{p[0], -1e-4, p[2]})
			expect(t, k, p, f(p), 0.02)
		}
	}
}

func TestATurnedGridInSpaceMeetsItsRows(t *testing.T) {
	points := grid(evenly(8), evenly(8), evenly(8))
	for i, p := range points {
		x, y := 0.8*p[0]-0.6*p[1], 0.6*p[0]+0.8*p[1]
		points[i] = point{x, 0.96*y - 0.28*p[2], 0.28*y + 0.96*p[2]}
	}
	for _, how := range interpolations {
		k := tabulate(t, how, 3, points, wavy)
		for _, p := range points {
			expect(t, k, p, wavy(p), 1e-9)
		}
	}
}

func TestLengthsKeepTheirUnitAndOtherArgumentsDoNot(t *testing.T) {
	for length, want := range map[bool]float64{true: 1, false: 2} {
		k, err := table.New("k", table.Nearest, []float64{1, 2},
			table.Argument{Values: []float64{0, 10}, Length: length}, table.Argument{Values: []float64{0, 1}, Length: length})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, k, point{4, 1}, want, 0)
		expect(t, k, point{-1, 100}, 2, 0) // beyond the rows too
	}
}

func TestScatteredRefusals(t *testing.T) {
	var slanting, flat []point
	for _, p := range scatter(20, 7) {
		slanting, flat = append(slanting, point{p[0], 0.3 * p[0]}), append(flat, point{p[0], p[1], p[0] - p[1]})
	}
	for want, c := range map[string]struct {
		dimensions int
		points     []point
	}{"on one line": {2, slanting}, "in one plane": {3, flat}, "at most 20000 scattered rows": {3, scatter(20_001, 8)}} {
		values, args := columns(c.dimensions, c.points, wavy)
		if _, err := table.New("k", table.Cubic, values, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
