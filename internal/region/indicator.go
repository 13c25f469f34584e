package region

import (
	"hash/crc32"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
)

// Indicator is 1 in a shape of up to three dimensions and on its surface, and 0 elsewhere. It is an [expr.Function].
type Indicator struct {
	Shape *geometry.Shape
	Name  string
	// Slack is how far outside a point may be by rounding alone.
	Slack float64
}

func (in Indicator) String() string { return "inside(" + in.Name + ")" }

// Digest implements [expr.Function].
func (in Indicator) Digest() uint64 { return uint64(crc32.ChecksumIEEE([]byte(in.Name))) }

// At implements [expr.Function].
func (in Indicator) At(a, b, c float64) float64 {
	n := in.Shape.Dimensions
	place := make([]float64, n)
	for corner := 0; corner == 0 || corner < 1<<n && in.Slack > 0; corner++ {
		for i, x := range []float64{a, b, c}[:n] {
			place[i] = x + in.Slack*float64(corner>>i&1*2-1)*(1+float64(i)/7)
		}
		if in.Shape.Contains(place) {
			return 1
		}
	}
	return 0
}

// Bounds implements [expr.Function]. They are exact only at a point.
func (in Indicator) Bounds(args [3]expr.Interval) expr.Interval {
	if slices.ContainsFunc(args[:], func(i expr.Interval) bool { return i.Low != i.High }) {
		return expr.Interval{Low: 0, High: 1}
	}
	x := in.At(args[0].Low, args[1].Low, args[2].Low)
	return expr.Interval{Low: x, High: x}
}

// Slope implements [expr.Function].
func (Indicator) Slope(int) expr.Function { return nil }

// Smoothness implements [expr.Function].
func (Indicator) Smoothness() int { return -1 }

// Knots implements [expr.Function].
func (Indicator) Knots(int) []float64 { return nil }

// Span implements [expr.Function].
func (Indicator) Span(int) expr.Interval { return expr.Interval{Low: math.Inf(-1), High: math.Inf(1)} }
