package mesh

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"
)

// vector is a point or a direction. In 2D its z is 0. It can be indexed by axis, but Go keeps no array in registers,
// so the arithmetic of facets is done on an r3.Vec.
type vector [3]float64

func vectorOf(coordinates []float64) (v vector) {
	copy(v[:], coordinates)
	return v
}

func (v vector) plus(share float64, w vector) vector {
	return vector{v[0] + share*w[0], v[1] + share*w[1], v[2] + share*w[2]}
}

func (v vector) minus(w vector) vector { return vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }
func (v vector) over(x float64) vector { return vector{v[0] / x, v[1] / x, v[2] / x} }

func (v *vector) vec() r3.Vec { return r3.Vec{X: v[0], Y: v[1], Z: v[2]} }

func (v vector) format(dimensions int) string {
	var parts []string
	for _, x := range v[:dimensions] {
		parts = append(parts, fmt.Sprintf("%.6g", x))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

type box struct{ low, high vector }

var emptyBox = box{vector{math.Inf(1), math.Inf(1), math.Inf(1)}, vector{math.Inf(-1), math.Inf(-1), math.Inf(-1)}}

func (b *box) add(v *vector) {
	for axis := range v {
		if v[axis] < b.low[axis] {
			b.low[axis] = v[axis]
		}
		if v[axis] > b.high[axis] {
			b.high[axis] = v[axis]
		}
	}
}

func boxAbout(points []vector) box {
	b := emptyBox
	for i := range points {
		b.add(&points[i])
	}
	return b
}

func (b *box) sides() vector { return b.high.minus(b.low) }

// size returns the longest side.
func (b *box) size() float64 {
	sides := b.sides()
	return max(sides[0], sides[1], sides[2])
}

// magnitude returns the largest coordinate, without its sign.
func (b *box) magnitude() float64 {
	return max(b.high[0], b.high[1], b.high[2], -b.low[0], -b.low[1], -b.low[2])
}

func (b *box) holds(other *box) bool {
	return b.squaredDistance(&other.low) == 0 && b.squaredDistance(&other.high) == 0
}

func (b *box) meets(other *box) bool {
	return b.low[0] <= other.high[0] && b.high[0] >= other.low[0] &&
		b.low[1] <= other.high[1] && b.high[1] >= other.low[1] &&
		b.low[2] <= other.high[2] && b.high[2] >= other.low[2]
}

func (b *box) squaredDistance(p *vector) (sum float64) {
	for axis := range p {
		if x := p[axis]; x < b.low[axis] {
			sum += (b.low[axis] - x) * (b.low[axis] - x)
		} else if x > b.high[axis] {
			sum += (x - b.high[axis]) * (x - b.high[axis])
		}
	}
	return sum
}

func (b *box) format(dimensions int) string {
	return "from " + b.low.format(dimensions) + " to " + b.high.format(dimensions)
}
