package table

import (
	"math"

	"github.com/gopinn/gopinn/expr"
)

// voronoi is the value at the nearest of some scattered points.
type voronoi struct {
	frame  frame
	points []vec
	values []float64
	tree   *tree
	ranges []expr.Interval
}

func newVoronoi(f frame, t *tree, points []vec, values []float64) *voronoi {
	v := &voronoi{frame: f, tree: t, points: points, values: values}
	v.ranges = v.tree.ranges(func(i int32) expr.Interval { return include(nothing, v.values[i]) })
	return v
}

func (v *voronoi) nearest(p vec) (int32, float64) {
	return v.tree.closer(v.tree.root(), &p, func(i int32) float64 {
		q := &v.points[i]
		x, y, z := q[0]-p[0], q[1]-p[1], q[2]-p[2]
		return x*x + y*y + z*z
	}, 0, math.Inf(1))
}

func (v *voronoi) at(p vec) float64 {
	i, _ := v.nearest(v.frame.of(p))
	return v.values[i]
}

func (v *voronoi) slope(int) pieces { return nil }

// bounds takes in each point that is nearer to some corner of the box than is the point nearest to its centre.
func (v *voronoi) bounds(b box) expr.Interval {
	b = v.frame.ofBox(b)
	centre, half := b.centre(), b.high.sub(b.low).scale(0.5)
	home, square := v.nearest(centre)
	s := survey{tree: v.tree, box: b, reach: (math.Sqrt(square) + b.radius()) * (1 + 8*epsilon), ranges: v.ranges}
	s.widen = func(values expr.Interval, i int32) expr.Interval {
		lead := v.points[i].sub(centre).square()*(1-16*epsilon) - square
		for axis, d := range v.points[i].sub(v.points[home]) {
			lead -= 2 * math.Abs(d) * half[axis]
		}
		if lead > 0 {
			return values
		}
		return include(values, v.values[i])
	}
	return s.gather(v.tree.root(), include(nothing, v.values[home]))
}
