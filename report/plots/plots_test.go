package plots_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/report/plots"
)

func Example() {
	decay := plots.Curve{X: []float64{0, 1, 2}, Y: []float64{1, 0.1, 0.03}}
	content, err := plots.Figure(plots.Curves(plots.Labels{X: "step"}, true, decay))
	if err != nil {
		log.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(content))
	fmt.Println(picture.Bounds(), err)
	// Output: (0,0)-(480,384) <nil>
}

func drawn(t *testing.T, panels ...plots.Panel) image.Image {
	t.Helper()
	content, err := plots.Figure(panels...)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// sampled returns a function on the unit square, at n by n points.
func sampled(n int, f func(x, y float64) float64) plots.Raster {
	r := plots.Raster{X: plots.Span{High: 1}, Y: plots.Span{High: 1}, Columns: n, Rows: n}
	for i := range n * n {
		r.Values = append(r.Values, f(float64(i/n)/float64(n-1), float64(i%n)/float64(n-1)))
	}
	return r
}

func count(picture image.Image, match func(color.RGBA) bool) (n int) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if match(color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)) {
				n++
			}
		}
	}
	return n
}

func TestMapPutsEachValueInItsCorner(t *testing.T) {
	raster := plots.Gridded([]float64{1, 0, 0, 1}, []float64{1, 1, 0, 0}, []float64{-1, 1, 0, 0})
	picture := drawn(t, plots.Map{Raster: raster}.Panel())
	for want, at := range map[int][2]int{+1: {85, 40}, -1: {450, 40}, 0: {85, 328}} { // red, blue and grey
		if r, _, b, _ := picture.At(at[0], at[1]).RGBA(); (int(r)-int(b))/20_000 != want {
			t.Errorf("at %v red is %d and blue %d", at, r, b)
		}
	}
}

func TestOutlineIsFinerThanTheRaster(t *testing.T) {
	const radius, side = 0.3, 300
	inside := func(x, y float64) bool { return math.Hypot(x-0.5, y-0.5) < radius }
	m := plots.Map{Size: image.Pt(side, side), Scale: plots.Between(plots.Span{High: 1})}
	m.Raster = sampled(16, func(x, y float64) float64 { return map[bool]float64{false: math.NaN()}[inside(x, y)] })
	m.Outline = plots.Trace(m.Raster, m.Size, func(xs, ys []float64) (is []bool) {
		for i := range xs {
			is = append(is, inside(xs[i], ys[i]))
		}
		return is
	})
	picture := drawn(t, m.Panel())
	for y := 2; y < side-2; y++ {
		for x := 2; x < side-2; x++ {
			_, green, _, _ := picture.At(78+x, 34+y).RGBA()
			if beyond := math.Hypot(float64(x)+0.5-side/2, float64(y)+0.5-side/2) - radius*side; math.Abs(beyond) > 1.5 && beyond > 0 != (green == 0xffff) {
				t.Fatalf("%.1f pixels beyond the circle, green is %d", beyond, green)
			}
		}
	}
}

func TestWideMapsAreStacked(t *testing.T) {
	m := plots.Map{Raster: sampled(2, math.Hypot), Size: image.Pt(900, 100)}
	if one, two := drawn(t, m.Panel()).Bounds(), drawn(t, m.Panel(), m.Panel()).Bounds(); two.Dx() != one.Dx() || two.Dy() < 2*one.Dy()-1 {
		t.Errorf("one is %v, and two are %v", one, two)
	}
}

func TestOnlyASingularityIsClipped(t *testing.T) {
	for name, c := range map[string]struct {
		f         func(x, y float64) float64
		low, high float64 // bounds on the top of the scale
	}{
		"a singular corner":        {func(x, y float64) float64 { return 1 / math.Hypot(x, y+1e-4) }, 2, 12},
		"a narrow peak inside":     {func(x, y float64) float64 { return 1 / (math.Hypot(x-0.3, y-0.6) + 1e-4) }, 9999, 10001},
		"a bump on the edge":       {func(x, y float64) float64 { return math.Exp(-(x*x + (y-0.5)*(y-0.5)) / 4e-4) }, 1, 1},
		"a boundary layer":         {func(x, _ float64) float64 { return math.Exp(-1000 * x) }, 1, 1},
		"a peak beside a corner's": {func(x, y float64) float64 { return 1/math.Hypot(x, y+1e-4) + 0.05/(math.Hypot(x-0.5, y-0.5)+1e-3) }, 51, 52},
	} {
		if top := plots.Linear(sampled(201, c.f)).High; top < c.low || top > c.high {
			t.Errorf("%s: the scale ends at %v", name, top)
		}
		if bottom := plots.Linear(sampled(201, func(x, y float64) float64 { return -c.f(x, y) })).Low; -bottom < c.low || -bottom > c.high {
			t.Errorf("%s, upside down: the scale starts at %v", name, bottom)
		}
	}
}

func TestMapsShareAScale(t *testing.T) {
	early, late := sampled(9, func(x, _ float64) float64 { return 2 + x }), sampled(9, func(x, _ float64) float64 { return 5 + x })
	if got := plots.Linear(early, late).Span; got != (plots.Span{Low: 2, High: 6}) {
		t.Errorf("got %v", got)
	}
}

func TestErrorsAtASingularityLeaveColoursForTheRest(t *testing.T) {
	errs := sampled(101, func(x, _ float64) float64 { return 1e-8 * math.Pow(1000, x) })
	errs.Values[0], errs.Values[1] = 100, 0
	if s := plots.Logarithmic(errs); s.Low > 1e-7 || s.High < 1e-5 || s.High > 1e-2 {
		t.Errorf("got %v", s.Span)
	}
}

func TestStreamlinesOfARotationAreEvenlySpacedCircles(t *testing.T) {
	u, v := sampled(41, func(_, y float64) float64 { return 0.5 - y }), sampled(41, func(x, _ float64) float64 { return x - 0.5 })
	var radii []float64
	for _, line := range plots.Streamlines(u, v, image.Pt(300, 200)) { // a stretched map may not bend them
		radius, last := math.Hypot(line.X[0]-0.5, line.Y[0]-0.5), len(line.X)-1
		for i := range line.X {
			if r := math.Hypot(line.X[i]-0.5, line.Y[i]-0.5); math.Abs(r-radius) > 1e-3 {
				t.Fatalf("a line goes from a radius of %v to %v", radius, r)
			}
		}
		if turn := (line.X[0]-0.5)*(line.Y[1]-0.5) - (line.Y[0]-0.5)*(line.X[1]-0.5); turn <= 0 {
			t.Errorf("the line at %v runs against the flow", radius)
		}
		if line.X[0] == line.X[last] && line.Y[0] == line.Y[last] {
			radii = append(radii, radius)
		}
	}
	if len(radii) < 5 || len(radii) > 10 {
		t.Errorf("the closed lines are at %v", radii)
	}
}

func TestFluidAtRestHasNoStreamlines(t *testing.T) {
	for _, speed := range []float64{0, math.NaN(), math.Inf(1)} {
		r := sampled(5, func(_, _ float64) float64 { return speed })
		if lines := plots.Streamlines(r, r, image.Pt(100, 100)); lines != nil {
			t.Errorf("a speed of %v has %d", speed, len(lines))
		}
	}
}

func TestBandIsShaded(t *testing.T) {
	curve := plots.Curve{X: []float64{0, 1}, Y: []float64{0, 0}, Spread: []float64{0, 1}}
	shaded := count(drawn(t, plots.Curves(plots.Labels{}, false, curve)), func(c color.RGBA) bool { return c.R > 150 && int(c.B)-int(c.R) > 30 })
	if share := float64(shaded) / float64(plots.UsualSize.X*plots.UsualSize.Y); share < 0.42 || share > 0.5 {
		t.Errorf("a wedge covers %v of the frame", share)
	}
}

// A run that diverged leaves nothing that can be drawn.
func TestNothingToDrawIsNoFailure(t *testing.T) {
	text := `$\frac{ %s` + strings.Repeat("long ", 100)
	labels, xs := plots.Labels{Title: text, X: text, Y: text}, []float64{0, 1}
	for _, ys := range [][]float64{{math.NaN(), math.Inf(1)}, {0, 0}, {1, 1}, {1, 1 + 1e-15}, {1e-300, 1e300}, {-math.MaxFloat64, math.MaxFloat64}, {0, 5e-324}} {
		raster, curve := plots.Gridded(xs, xs, ys), plots.Curve{Name: text, X: xs, Y: ys, Spread: ys}
		picture := drawn(t, plots.Curves(labels, true, curve), plots.Curves(labels, false, curve), plots.Curves(labels, false),
			plots.Map{Raster: raster}.Panel(), plots.Map{Raster: raster, Scale: plots.Logarithmic(raster)}.Panel())
		if picture.Bounds().Dx() > 2000 {
			t.Errorf("%v: the picture is %v", ys, picture.Bounds())
		}
	}
}
