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

// narrow returns the part of a that is in b, or if there is none the nearest end of a.
func narrow(a, b expr.Interval) expr.Interval {
	return expr.Interval{Low: min(max(a.Low, b.Low), a.High), High: max(min(a.High, b.High), a.Low)}
}

func within(inner, outer expr.Interval) bool {
	return inner.Low >= outer.Low && inner.High <= outer.High
}

func (v vec) add(w vec) vec       { return vec{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }
func (v vec) sub(w vec) vec       { return vec{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }
func (v vec) mul(w vec) vec       { return vec{v[0] * w[0], v[1] * w[1], v[2] * w[2]} }
func (v vec) scale(k float64) vec { return vec{k * v[0], k * v[1], k * v[2]} }
func (v vec) dot(w vec) float64   { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }
func (v vec) square() float64     { return v.dot(v) }
func (v vec) length() float64     { return math.Sqrt(v.dot(v)) }

func (v vec) cross(w vec) vec {
	return vec{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// longest returns the axis of the largest component.
func (v vec) longest() (axis int) {
	for i, x := range v {
		if x > v[axis] {
			axis = i
		}
	}
	return axis
}

func (b *box) centre() vec { return b.low.add(b.high).scale(0.5) }

// radius returns the distance from the centre to a corner.
func (b *box) radius() float64 { return b.high.sub(b.low).length() / 2 }

func (b *box) include(p *vec) {
	for i, x := range p {
		if x < b.low[i] {
			b.low[i] = x
		}
		if x > b.high[i] {
			b.high[i] = x
		}
	}
}

// gap returns the square of the distance to the box between two other corners.
func (b *box) gap(low, high *vec) (square float64) {
	for i := range low {
		if d := b.low[i] - high[i]; d > 0 {
			square += d * d
		} else if d := low[i] - b.high[i]; d > 0 {
			square += d * d
		}
	}
	return square
}

// corner returns the one that is high along the axes whose bits are set in which.
func (b *box) corner(which int) vec {
	p := b.low
	for i := range p {
		if which>>i&1 == 1 {
			p[i] = b.high[i]
		}
	}
	return p
}
