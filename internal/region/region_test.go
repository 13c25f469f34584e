package region

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	x, y, time = expr.Var("x"), expr.Var("y"), expr.Var("t")
	variables  = []Variable{{time, 0, 5, Time}, {x, -1, 1, Space}, {y, -1, 1, Space}}
	boundary   = Part{Boundary: true}
)

func at(v expr.Expr, value float64) Part { return Part{Pinned: v, Value: value} }

func TestPointsAndNormals(t *testing.T) {
	box, hole, notch := must(geometry.Rectangle(-1, -1, 1, 1)), must(geometry.Disc(-0.5, -0.5, 0.25)), must(geometry.Polygon(0, 0, 2, 0, 2, 2, 0, 2))
	d := must(NewDomain(variables, must(must(box.Minus(hole)).Minus(notch))))
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }
	for name, c := range map[string]struct {
		parts      []Part
		dimensions int
		holds      func(x, y, nx, ny float64) bool
	}{
		"interior": {nil, 3, func(x, y, _, _ float64) bool { return min(x, y) <= 0 && math.Hypot(x+0.5, y+0.5) >= 0.25 }},
		"hole":     {[]Part{{Boundary: true, Shape: hole}}, 2, func(x, y, nx, ny float64) bool { return near(nx, -4*(x+0.5)) && near(ny, -4*(y+0.5)) }},
		"notch": {[]Part{{Boundary: true, Shape: notch}}, 2, func(x, y, nx, ny float64) bool {
			return x == 0 && y <= 1 && nx == 1 || y == 0 && x <= 1 && ny == 1
		}},
		"box":             {[]Part{{Boundary: true, Shape: box}}, 2, func(x, y, nx, ny float64) bool { return nx*x+ny*y == 1 && min(x, y) <= 0 }},
		"part of a face":  {[]Part{at(x, 1)}, 2, func(x, y, _, _ float64) bool { return x == 1 && y <= 0 }},
		"plane on a wall": {[]Part{boundary, at(x, 0)}, 2, func(_, y, nx, _ float64) bool { return y >= 0 && nx == 1 }},
		"plane across": {[]Part{boundary, at(x, -0.5)}, 1, func(_, y, _, ny float64) bool {
			return near(ny, map[bool]float64{true: 1, false: -1}[y > 0 || near(y, -0.75)])
		}},
		"thin slice": {[]Part{{Test: y.Neg().Shift(-1 + 1e-6)}}, 3, func(_, y, _, _ float64) bool { return y < -1+1e-6 }},
	} {
		r := must(d.Region(c.parts...))
		points := r.Draw(500, rand.New(rand.NewPCG(1, 2)))
		if r.Dimensions() != c.dimensions || points.Len() != 500 || math.Abs(stat.Mean(points[time], nil)-2.5) > 0.25 {
			t.Errorf("%s: %d points in %d dimensions, at a mean time of %v", name, points.Len(), r.Dimensions(), stat.Mean(points[time], nil))
		}
		for i := range 500 {
			var nx, ny float64
			if r.OnBoundary() {
				nx, ny = points[variables[1].Normal()][i], points[variables[2].Normal()][i]
			}
			if !c.holds(points[x][i], points[y][i], nx, ny) {
				t.Fatalf("%s: (%v, %v) with normal (%v, %v)", name, points[x][i], points[y][i], nx, ny)
			}
		}
	}
	for _, parts := range [][]Part{{at(x, 0.5), at(y, 0.5)}, {at(x, 2)}, {{Test: x.Mul(x).Shift(-2)}}, {{Boundary: true}, {Boundary: true, Shape: must(geometry.Disc(-0.5, 0.5, 0.1))}}} {
		if _, err := d.Region(parts...); !errors.Is(err, ErrEmpty) {
			t.Errorf("%v: got %v", parts, err)
		}
	}
	if _, err := must(d.Region(at(x, 0))).WithNormals(); err == nil {
		t.Error("a plane that is half inside has normals")
	}
}

func TestEndsOfALine(t *testing.T) {
	d := must(NewDomain(variables[1:2], nil))
	for want, parts := range map[int][]Part{2: {boundary}, 1: {boundary, {Test: x.Shift(1)}}} {
		if points := must(d.Region(parts...)).Draw(100, nil); points.Len() != want || !slices.Equal(points[x], points[variables[1].Normal()]) {
			t.Errorf("got %v, want %d ends", points, want)
		}
	}
}

func TestAPeriodicFaceIsNoBoundary(t *testing.T) {
	d := must(NewDomain([]Variable{{x, -1, 1, Periodic}, {y, -1, 1, Space}}, must(geometry.Rectangle(-1, -1, 1, 1))))
	if points := must(d.Region(boundary)).Draw(200, rand.New(rand.NewPCG(1, 2))); slices.ContainsFunc(points[y], func(y float64) bool { return y*y != 1 }) {
		t.Errorf("got %v", points[y])
	}
}
