package strategy

import (
	"fmt"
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
			checks = append(checks, check{error: change})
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
			if next, ok := nextPass(first, axes, 2, room, 0); !ok || next.Tolerance > 0.3*first.Tolerance || axes > 0 && next.Degree <= first.Degree {
				t.Errorf("with %d axes and room for %v, %+v follows %+v", axes, room, next, first)
			}
		}
		if _, ok := nextPass(first, axes, 2, 1, 0); ok {
			t.Errorf("with %d axes, a richer pass is begun with no time for it", axes)
		}
	}
}

// Errors that fall by some ratio leave ratio / (1 - ratio) of their last change, and two solves that agree prove nothing
// if the residual has not fallen.
func TestShares(t *testing.T) {
	for _, c := range []struct{ got, low, high float64 }{
		{steadyShare(1e-3, 1e-5, 1e-3), 0.009, 0.011}, {steadyShare(1e-3, 1e-3, 1e-3), 20, 30}, {steadyShare(1e-13, 1e-13, 1e-13), 0.5, 1},
		{steadyShare(1, 1e-9, 2), 0.75, 2},
		{marchShare(0.1, 1e-4, 1e-3), 0.11, 0.112}, {marchShare(0.05, 1e-4, 1e-4), 1, 3}, {marchShare(0.05, 0.9, 0), 2, 4},
	} {
		if !(c.got >= c.low && c.got <= c.high) {
			t.Errorf("%+v", c)
		}
	}
}

func TestAFitsStages(t *testing.T) {
	for _, c := range []struct {
		last stage
		want float64 // or 0 if it is done
	}{
		{stage{1e-3, 1e-4, 2, 0.1, true}, 1e-3},
		{stage{1e-3, 1e-4, 1e-3, 0.1, false}, 1e-5},
		{stage{1e-5, 3e-6, 1e-3, 0.1, false}, 0},
		{stage{1e-5, 3e-6, 1e-3, 1e-6, false}, 1e-7},
		{stage{1e-7, 5e-9, 1e-7, 1e-9, false}, 0},
	} {
		if got, done := nextStage(c.last, 1e-5); done != (c.want == 0) || math.Abs(got-c.want) > 1e-12 {
			t.Errorf("after %+v got %v", c.last, got)
		}
	}
}

func TestWitnesses(t *testing.T) {
	for want, falls := range map[string][]float64{"[2 1]": {0.01, 0.1, 0.3, 0.9}, "[0]": {0.6, 0.9}, "[]": {0.99}} {
		if got := fmt.Sprint(witnesses(falls)); got != want {
			t.Errorf("for %v got %s", falls, got)
		}
	}
}
