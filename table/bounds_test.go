package table_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/table"
)

var interpolations = []table.Interpolation{table.Linear, table.Cubic, table.Nearest}

// family returns a function with some of its derivatives.
func family(k expr.Function) []expr.Function {
	all := []expr.Function{k}
	for _, arg := range []int{0, 1, 0} {
		if next := k.Slope(arg); next != nil {
			k, all = next, append(all, next)
		}
	}
	return all
}

// checkBounds tries boxes of all sizes in and about the unit cube.
func checkBounds(t *testing.T, f expr.Function, trials int) {
	t.Helper()
	random := rand.New(rand.NewPCG(2, 3))
	anything := expr.Interval{Low: math.Inf(-1), High: math.Inf(1)}
	whole := f.Bounds([3]expr.Interval{anything, anything, anything})
	size := max(-whole.Low, whole.High)
	for trial := range trials {
		var box [3]expr.Interval
		width := []float64{0, 1e-12, 0.01, 0.1, 1}[trial%5]
		for arg := range box {
			low := 1.2*random.Float64() - 0.1 - width/2
			box[arg] = expr.Interval{Low: low, High: low + width*random.Float64()}
		}
		bounds := f.Bounds(box)
		if width == 0 && bounds.High != bounds.Low || width == 1e-12 && bounds.High-bounds.Low > 1e-6*size {
			t.Fatalf("%v is within %v on %v, which is too loose", f, bounds, box)
		}
		for range 30 {
			var p point
			for arg, side := range box {
				p[arg] = side.Low + (side.High-side.Low)*min(max(1.5*random.Float64()-0.25, 0), 1)
			}
			value := f.At(p[0], p[1], p[2])
			if slack := 1e-11 * size; !(value >= max(bounds.Low, whole.Low)-slack && value <= min(bounds.High, whole.High)+slack) {
				t.Fatalf("%v is %v at %v, outside %v or %v", f, value, p, bounds, whole)
			}
		}
	}
}

func TestBoundsOnGridsHoldAndCloseIn(t *testing.T) {
	for dimensions, points := range [][]point{grid(evenly(3000)), grid(evenly(150), evenly(90)), grid(evenly(20), evenly(9), evenly(14))} {
		for _, how := range interpolations {
			for _, f := range family(tabulate(t, how, dimensions+1, points, func(p point) float64 { return wavy(point{9 * p[0], 3 * p[1], p[2]}) })) {
				checkBounds(t, f, 150)
			}
		}
	}
}
