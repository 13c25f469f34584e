package region

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
)

// rarest is the most tries that a point may take, on average.
const rarest = 20_000

// Draw returns n points. They are evenly spread, and so is any run of them from the first. Points on the
// boundary have their outward normals. A region with no extent gives each of its few points once.
func (r *Region) Draw(n int, random *rand.Rand) expr.Points {
	if r.Dimensions() == 0 {
		return r.distinct(r.draw(64, 64*rarest, rand.New(rand.NewPCG(0, 0))))
	}
	points := r.draw(n, max(n, 64)*rarest, random)
	for v, column := range points {
		for i := 0; len(column) < n; i++ {
			column = append(column, column[i])
		}
		points[v] = column
	}
	return points
}

func (r *Region) distinct(points expr.Points) expr.Points {
	var kept []int
	for i := range points.Len() {
		if !slices.ContainsFunc(kept, func(j int) bool {
			return !slices.ContainsFunc(r.domain.Variables, func(v Variable) bool {
				return math.Abs(points[v.Symbol][i]-points[v.Symbol][j]) > 1e-6*(v.High-v.Low)
			})
		}) {
			kept = append(kept, i)
		}
	}
	return points.Pick(kept)
}

// WithNormals returns the same points with their normals, or an error if any is off the boundary.
func (r *Region) WithNormals() (*Region, error) {
	off := errors.New("a normal needs the boundary, and some of these points are inside the domain")
	if r.boundary {
		return r, nil
	}
	if r.Interior() {
		return nil, off
	}
	points, d := r.Draw(256, rand.New(rand.NewPCG(0, 0))), r.newDrawer(nil)
	for i := range points.Len() {
		for j, axis := range r.domain.axes {
			d.place[j] = points[r.ranges[axis].Symbol][i]
		}
		if !d.onBoundary() {
			return nil, off
		}
	}
	return r.domain.Region(append(slices.Clone(r.parts), Part{Boundary: true})...)
}

// drawer is the room that drawing needs.
type drawer struct {
	*Region
	random                       *rand.Rand
	point                        []float64 // each variable
	place, normal, other, middle []float64 // in space
}

func (r *Region) newDrawer(random *rand.Rand) *drawer {
	space := func() []float64 { return make([]float64, len(r.domain.axes)) }
	return &drawer{r, random, make([]float64, len(r.ranges)), space(), space(), space(), space()}
}

// draw returns up to n points. Its tries follow Roberts' recurrence, which fills a cube of any
// dimension evenly, from a random start.
func (r *Region) draw(n, tries int, random *rand.Rand) expr.Points {
	d, passes, excepted := r.newDrawer(random), r.Passes(), r.excepted()
	var free []int // spatial ones first
	for _, spatial := range []bool{true, false} {
		for i, v := range r.ranges {
			if d.point[i] = v.Low; v.Low < v.High && v.Spatial() == spatial {
				free = append(free, i)
			}
		}
	}
	count := len(free)
	if r.way == covering {
		// One number picks a surface and then serves on it.
		free = free[len(r.domain.axes):]
		count = len(free) + max(len(r.domain.axes)-1, 1)
	}
	ratio := 2.0
	for range 60 {
		ratio = math.Pow(1+ratio, 1/float64(count+1))
	}
	cube, strides, from := make([]float64, count), make([]float64, count), make([]float64, count)
	for i := range cube {
		cube[i], strides[i] = random.Float64(), math.Pow(ratio, -float64(i+1))
	}

	columns := make([][]float64, len(d.point)+len(d.normal))
	for ; tries > 0 && len(columns[0]) < n; tries-- {
		for i := range cube {
			if cube[i] += strides[i]; cube[i] >= 1 {
				cube[i]--
			}
		}
		for i, variable := range free {
			d.point[variable] = r.ranges[variable].at(cube[count-len(free)+i], r.domain.Variables[variable].Logarithmic())
		}
		copy(from, cube)
		if !d.settle(from) || !passes(d.point) || excepted(d.point) {
			continue
		}
		for i, x := range d.point {
			columns[i] = append(columns[i], x)
		}
		for i := 0; r.boundary && i < len(d.normal); i++ {
			columns[len(d.point)+i] = append(columns[len(d.point)+i], d.normal[i])
		}
	}
	return r.name(columns)
}

func (v Variable) at(share float64, logarithmic bool) float64 {
	if logarithmic {
		return v.Low * math.Pow(v.High/v.Low, share)
	}
	return v.Low + share*(v.High-v.Low)
}

func (r *Region) name(columns [][]float64) expr.Points {
	symbols := Symbols(r.ranges)
	for i := 0; r.boundary && i < len(r.domain.axes); i++ {
		symbols = append(symbols, r.ranges[r.domain.axes[i]].Normal())
	}
	points := expr.Points{}
	for i, symbol := range symbols {
		points[symbol] = columns[i]
	}
	return points
}

// settle finds the point's place in space, and reports whether that is in the region.
func (d *drawer) settle(from []float64) (ok bool) {
	for i, axis := range d.domain.axes {
		d.place[i] = d.point[axis]
	}
	switch {
	case d.way == covering:
		i, _ := slices.BinarySearch(d.shares[:len(d.shares)-1], from[0])
		before := 0.0
		if i > 0 {
			before = d.shares[i-1]
		}
		from[0] = min((from[0]-before)/(d.shares[i]-before), 1)
		d.surfaces[i].Point(d.place, from)
		d.surfaces[i].Near(d.normal, d.place)
		ok = d.orient() && d.onNamed()
	case d.way == crossing:
		ok = d.cross() && d.onBoundary()
	case d.boundary:
		ok = d.onBoundary()
	default:
		ok = d.domain.shape == nil || d.domain.touches(d.place)
	}
	for i, axis := range d.domain.axes {
		d.point[axis] = d.place[i]
	}
	return ok
}

// orient turns the normal outward, and reports whether the place is on the kind of surface that the region lies on.
func (d *drawer) orient() bool {
	if !d.inner {
		return d.domain.orient(d.normal, d.place)
	}
	return d.domain.Parts(d.named[0], d.place, d.normal)
}

// onBoundary reports whether the place is, and if so sets the normal.
func (d *drawer) onBoundary() bool {
	return slices.ContainsFunc(d.surfaces, func(s geometry.Surface) bool {
		return s.Near(d.normal, d.place) < d.domain.hair/2 && d.orient()
	}) && d.onNamed()
}

// onNamed reports whether the place is on each shape after the first, whose surfaces it was found on.
func (d *drawer) onNamed() bool { return d.onAll(d.named[min(1, len(d.named)):]) }

// onAll reports whether the place is on the surface of each of some shapes.
func (d *drawer) onAll(shapes []*geometry.Shape) bool {
	return !slices.ContainsFunc(shapes, func(shape *geometry.Shape) bool {
		return !slices.ContainsFunc(shape.Surfaces, func(s geometry.Surface) bool { return s.Near(d.other, d.place) < d.domain.hair/2 })
	})
}

// cross moves the place to the boundary, by bisection toward a random place in the same plane.
func (d *drawer) cross() bool {
	for i, axis := range d.domain.axes {
		d.other[i] = d.ranges[axis].at(3*d.random.Float64()-1, false)
	}
	inside := func(place []float64) bool {
		if d.inner {
			return d.named[0].Contains(place)
		}
		return d.domain.inside(append(d.middle[:0], place...))
	}
	if !inside(d.place) || inside(d.other) {
		return false
	}
	middle := slices.Clone(d.place)
	for range 60 {
		for i := range middle {
			middle[i] = (d.place[i] + d.other[i]) / 2
		}
		if inside(middle) {
			copy(d.place, middle)
		} else {
			copy(d.other, middle)
		}
	}
	return true
}
