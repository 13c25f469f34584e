package region

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
)

// Passes returns a function that reports whether a point passes the region's inequalities.
func (r *Region) Passes() func(point []float64) bool { return r.passes(0) }

// passes lets an inequality that is not linear fail by a share of its size, since a point on its edge is
// only as near as rounding allows.
func (r *Region) passes(share float64) func(point []float64) bool {
	var tests []expr.Expr
	for _, part := range r.tests {
		tests = append(tests, part.Test)
	}
	f, _ := expr.Compile(Symbols(r.ranges), tests) // addTest has checked their symbols
	values, slack, corner := make([]float64, len(tests)), make([]float64, len(tests)), make([]float64, len(r.ranges))
	for _, along := range []float64{0.1, 0.9} {
		for i, v := range r.domain.Variables {
			corner[i] = v.at(along, false)
		}
		f.Eval(values, corner)
		for i, test := range tests {
			if _, _, linear := linearIn(test); !linear && share*math.Abs(values[i]) > slack[i] {
				slack[i] = share * math.Abs(values[i])
			}
		}
	}
	return func(point []float64) bool {
		f.Eval(values, point)
		for i, value := range values {
			if passes := value > -slack[i] || value == 0 && r.tests[i].OrZero; !passes {
				return false
			}
		}
		return true
	}
}

// Covers returns a function that reports whether the region has a point of the domain. If the region lies on
// the boundary, it takes the point to be on the boundary too.
func (r *Region) Covers() func(point []float64) bool {
	passes, excepted, d := r.passes(1e-12), r.excepted(), r.newDrawer(nil)
	return func(point []float64) bool {
		for i, v := range r.ranges {
			if v.Low == v.High && math.Abs(point[i]-v.Low) > 1e-8*r.domain.Variables[i].Length() {
				return false
			}
		}
		d.place = r.domain.Place(d.place, point)
		return passes(point) && d.onAll(r.named) && (!r.inner || d.onBoundary()) && !excepted(point)
	}
}

// Normals returns a function that gives the outward normal at a point which the region covers. It lasts until the next call.
func (r *Region) Normals() func(point []float64) []float64 {
	d := r.newDrawer(nil)
	return func(point []float64) []float64 {
		d.place = r.domain.Place(d.place, point)
		d.onBoundary()
		return d.normal
	}
}

// excepted returns a function that reports whether a point is in a region that this one leaves out.
func (r *Region) excepted() func(point []float64) bool {
	var others []func([]float64) bool
	for _, part := range r.parts {
		if part.Except != nil {
			others = append(others, part.Except.Covers())
		}
	}
	return func(point []float64) bool {
		return slices.ContainsFunc(others, func(covers func([]float64) bool) bool { return covers(point) })
	}
}

// Face returns the name of the surface that a point of the boundary lies on, or "" if that has none.
func (d *Domain) Face(point []float64) string {
	place, normal := d.Place(nil, point), make([]float64, len(d.axes))
	surfaces := d.surfaces()
	if i := slices.IndexFunc(surfaces, func(s geometry.Surface) bool { return s.Near(normal, place) < d.hair/2 }); i >= 0 {
		return surfaces[i].Name
	}
	return ""
}

// Test returns a function that reports whether a point's place in space is in the domain. It is strict, so a point
// of the boundary may go either way.
func (d *Domain) Test() func(point []float64) bool {
	place := make([]float64, len(d.axes))
	return func(point []float64) bool { return d.inside(d.Place(place, point)) }
}

// Shape returns the domain's, or nil if it is the variables' whole box.
func (d *Domain) Shape() *geometry.Shape { return d.shape }

// Normal returns a unit normal, either way round, of the surface that is nearest to a place in space.
func (d *Domain) Normal(place []float64) []float64 {
	normal, nearest, least := make([]float64, len(place)), make([]float64, len(place)), math.Inf(1)
	for _, s := range d.surfaces() {
		if distance := s.Near(normal, place); distance < least {
			least, normal, nearest = distance, nearest, normal
		}
	}
	return nearest
}

// Bounds reports whether a surface's point, with its normal, is on the boundary.
func (d *Domain) Bounds(place, normal []float64) bool { return d.orient(normal, place) }

// Tests returns the formulas that are positive in the region.
func (r *Region) Tests() (tests []expr.Expr) {
	for _, part := range r.parts {
		if part.Except != nil {
			tests = append(tests, part.Except.Tests()...)
		} else if part.Test != (expr.Expr{}) {
			tests = append(tests, part.Test)
		}
	}
	return tests
}
