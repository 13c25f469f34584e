package strategy

import (
	"math"
	"testing"
)

func TestRefinementEnds(t *testing.T) {
	for _, c := range []struct {
		changes []float64
		want    Stop
	}{
		{[]float64{0.1, 1e-2}, 0},
		{[]float64{0.1, 9e-5}, Converged},
		{[]float64{0.1, 0.2, 0.1, 0.1}, 0},
		{[]float64{9, 2.2, 2.21, 2.2}, Stalled},
		{[]float64{0.1, 0.09, 0.2, 0.07, 0.06}, Stalled},
		{[]float64{0.1, 0.09, 0.04, 0.07, 0.06}, 0},
	} {
		var checks []check
		for _, change := range c.changes {
			checks = append(checks, check{change: change})
		}
		if got := judgeChecks(checks, 1e-4); got != c.want {
			t.Errorf("after %v got %v, want %v", c.changes, got, c.want)
		}
	}
}

// The change between two passes stands for the first one's error only if the second is much the better.
func TestEachPassIsRicher(t *testing.T) {
	for axes := range 4 {
		first := firstPass(axes, 2)
		for _, room := range []float64{5, 100, math.Inf(1)} {
			if next, ok := nextPass(first, axes, 2, room); !ok || next.Tolerance > 0.3*first.Tolerance || axes > 0 && next.Degree <= first.Degree {
				t.Errorf("with %d axes and room for %v, %+v follows %+v", axes, room, next, first)
			}
		}
		if _, ok := nextPass(first, axes, 2, 1); ok {
			t.Errorf("with %d axes, a richer pass is begun with no time for it", axes)
		}
	}
}
