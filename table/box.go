package table

import (
	"math"

	"github.com/gopinn/gopinn/expr"
)

const epsilon = 0x1p-52

// vec is a place or a direction. With fewer than three arguments, the rest are 0.
type vec [3]float64

// box is the places between two corners.
type box struct{ low, high vec }

// nothing is the interval with no numbers in it.
var nothing = expr.Interval{Low: math.Inf(1), High: math.Inf(-1)}

func include(i expr.Interval, values ...float64) expr.Interval {
	for _, x := range values {
		if x < i.Low {
			i.Low = x
		}
		if x > i.High {
			i.High = x
		}
	}
	return i
}

func union(a, b expr.Interval) expr.Interval {
	return expr.Interval{Low: min(a.Low, b.Low), High: max(a.High, b.High)}
}

func within(inner, outer expr.Interval) bool {
	return inner.Low >= outer.Low && inner.High <= outer.High
}
