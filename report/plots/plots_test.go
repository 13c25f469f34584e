package plots_test

import (
	"bytes"
	"fmt"
	"image/png"
	"log"
	"math"
	"testing"

	"github.com/gopinn/gopinn/report/plots"
)

func Example() {
	decay := plots.Curve{Name: "error", X: []float64{0, 1, 2}, Y: []float64{1, 0.1, 0.03}}
	content, err := plots.Figure(plots.Curves(plots.Labels{X: "step"}, true, decay))
	if err != nil {
		log.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(content))
	fmt.Println(picture.Bounds(), err)
	// Output: (0,0)-(420,330) <nil>
}

func TestMapPutsEachValueInItsCorner(t *testing.T) {
	content, err := plots.Figure(plots.Map(plots.Labels{}, []float64{1, 0, 0}, []float64{1, 1, 0}, []float64{-1, 5, math.NaN()}, -1, 1))
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	for want, at := range map[int][2]int{+1: {80, 40}, -1: {300, 40}, 0: {80, 260}} { // red, blue and grey
		if r, _, b, _ := picture.At(at[0], at[1]).RGBA(); (int(r)-int(b))/20_000 != want {
			t.Errorf("at %v red is %d and blue %d", at, r, b)
		}
	}
}

// A run that diverged leaves nothing that can be drawn.
func TestNothingToDrawIsNoFailure(t *testing.T) {
	nan := []float64{math.NaN(), math.Inf(1)}
	low, high := plots.Range(nan)
	for _, ys := range [][]float64{nan, {0, 0}, {1, 1}, {1e-300, 1e300}} {
		_, err := plots.Figure(plots.Curves(plots.Labels{}, true, plots.Curve{X: []float64{0, 1}, Y: ys}), plots.Map(plots.Labels{}, []float64{0, 1}, []float64{0, 1}, ys, low, high))
		if err != nil {
			t.Errorf("%v: %v", ys, err)
		}
	}
}
