// Package region draws points from parts of a problem's domain.
package region

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
)

// Kind is the part that a variable plays.
type Kind int

// The kinds. Space and Periodic are the axes of a shape, and only the ends of Space are a boundary.
const (
	Space Kind = iota
	Periodic
	Time
	Parameter
)

// Variable is an input of a problem.
type Variable struct {
	Symbol    expr.Expr
	Low, High float64
	Kind      Kind
}

// Symbols returns each variable's.
func Symbols(variables []Variable) (symbols []expr.Expr) {
	for _, v := range variables {
		symbols = append(symbols, v.Symbol)
	}
	return symbols
}

// Length returns that of v's range.
func (v Variable) Length() float64 { return v.High - v.Low }

// Spatial reports whether v is an axis of the shapes.
func (v Variable) Spatial() bool { return v.Kind <= Periodic }

// Logarithmic reports whether v is a parameter that is better measured by its ratios.
func (v Variable) Logarithmic() bool { return v.Kind == Parameter && v.Low > 0 && v.High > 5*v.Low }

// Normal returns the symbol for the outward normal's component along v.
func (v Variable) Normal() expr.Expr { return expr.Var("normal " + v.Symbol.Name()) }

// Domain is the box of some variables, or as much of a shape as lies in it.
type Domain struct {
	Variables []Variable
	axes      []int // which variables are spatial
	box       *geometry.Shape
	shape     *geometry.Shape // or nil
	hair      float64         // a distance too small to matter, but well above rounding
}

// NewDomain returns a domain. The shape may be nil.
func NewDomain(variables []Variable, shape *geometry.Shape) (d *Domain, err error) {
	d = &Domain{Variables: variables, shape: shape, hair: math.Inf(1)}
	var low, high []float64
	rounding := 0.0
	for i, v := range variables {
		if v.Spatial() {
			d.axes, low, high = append(d.axes, i), append(low, v.Low), append(high, v.High)
			d.hair, rounding = min(d.hair, 1e-8*(v.High-v.Low)), max(rounding, 1e-14*v.High, -1e-14*v.Low)
		}
	}
	if d.hair = max(d.hair, rounding); len(low) > 0 {
		d.box, err = geometry.Box(low, high)
	}
	for i := 0; err == nil && i < len(d.axes); i++ {
		v := variables[d.axes[i]]
		d.box.Surfaces[2*i].Name, d.box.Surfaces[2*i+1].Name = fmt.Sprintf("%v = %.6g", v.Symbol, v.Low), fmt.Sprintf("%v = %.6g", v.Symbol, v.High)
	}
	if shape != nil && err == nil {
		err = d.fits(shape)
	}
	return d, err
}

func (d *Domain) fits(shape *geometry.Shape) error {
	if shape.Dimensions != len(d.axes) {
		return fmt.Errorf("the shape has %d dimensions, but the problem has %d of space", shape.Dimensions, len(d.axes))
	}
	return nil
}

// Index returns which variable a symbol is, or -1.
func (d *Domain) Index(symbol expr.Expr) int {
	return slices.IndexFunc(d.Variables, func(v Variable) bool { return v.Symbol == symbol })
}

// Point returns one of some points, as a value for each variable.
func (d *Domain) Point(points expr.Points, i int) []float64 {
	point := make([]float64, len(d.Variables))
	for j, v := range d.Variables {
		point[j] = points[v.Symbol][i]
	}
	return point
}

// Place returns a point's coordinates in space, in some room that it may reuse.
func (d *Domain) Place(room, point []float64) []float64 {
	room = room[:0]
	for _, axis := range d.axes {
		room = append(room, point[axis])
	}
	return room
}

// Space returns the variables of that.
func (d *Domain) Space() []Variable {
	return slices.DeleteFunc(slices.Clone(d.Variables), func(v Variable) bool { return !v.Spatial() })
}

// Parts reports whether a point of a shape's surfaces has the domain on both sides, and the shape on only one, if it has
// an inside at all. It turns the normal out of the shape.
func (d *Domain) Parts(shape *geometry.Shape, place, normal []float64) bool {
	near := make([]float64, len(place))
	beside := func(hairs float64) []float64 { return floats.AddScaledTo(near, place, hairs*d.hair, normal) }
	if !d.inside(beside(1)) || !d.inside(beside(-1)) {
		return false
	}
	ahead, behind := shape.Contains(beside(1)), shape.Contains(beside(-1))
	if ahead {
		floats.Scale(-1, normal)
	}
	return ahead != behind || !ahead && d.hollow(shape)
}

// hollow reports whether a shape is only a surface, as a named edge of a mesh is.
func (d *Domain) hollow(shape *geometry.Shape) bool {
	place, normal, near := make([]float64, len(d.axes)), make([]float64, len(d.axes)), make([]float64, len(d.axes))
	return !slices.ContainsFunc(shape.Surfaces, func(s geometry.Surface) bool {
		s.Point(place, slices.Repeat([]float64{0.4}, len(place)))
		s.Near(normal, place)
		return shape.Contains(floats.AddScaledTo(near, place, d.hair, normal)) || shape.Contains(floats.AddScaledTo(near, place, -d.hair, normal))
	})
}

// surfaces returns all that may bound the domain.
func (d *Domain) surfaces() (all []geometry.Surface) {
	for i, axis := range d.axes {
		if d.Variables[axis].Kind == Space {
			all = append(all, d.box.Surfaces[2*i:][:2]...)
		}
	}
	if d.shape != nil {
		all = append(all, d.shape.Surfaces...)
	}
	return all
}

// inside reports whether a place in space is in the domain. It brings periodic coordinates into range.
func (d *Domain) inside(place []float64) bool {
	for i, axis := range d.axes {
		if v := d.Variables[axis]; v.Kind == Periodic && (place[i] < v.Low || place[i] > v.High) {
			place[i] -= math.Floor((place[i]-v.Low)/(v.High-v.Low)) * (v.High - v.Low)
		}
	}
	return d.box == nil || d.box.Contains(place) && (d.shape == nil || d.shape.Contains(place))
}

// touches is inside, with the boundary counted in whatever the rounding.
func (d *Domain) touches(place []float64) bool {
	// The corners of a tiny box about the place. Past three axes, some of them are enough.
	var room [3]float64
	near := append(room[:0], place...)
	found := d.shape == nil && d.inside(near)
	for corner := 0; corner < 1<<min(len(place), 3) && !found; corner++ {
		for i, x := range place {
			near[i] = x + d.hair*float64(corner>>min(i, 2)&1*2-1)*(1+float64(i)/7)
		}
		found = d.inside(near)
	}
	return found
}

// orient turns a surface's normal outward, and reports whether the surface bounds the domain there.
func (d *Domain) orient(normal, place []float64) bool {
	var room [3]float64
	near := append(room[:0], place...)
	ahead, behind := d.inside(floats.AddScaledTo(near, place, d.hair, normal)), d.inside(floats.AddScaledTo(near, place, -d.hair, normal))
	if ahead {
		floats.Scale(-1, normal)
	}
	return ahead != behind
}

// Contains reports whether a point, with a value for each variable, is in the domain or on its edge.
func (d *Domain) Contains(point []float64) bool {
	var room [3]float64
	place := room[:0]
	for i, v := range d.Variables {
		if slack := 1e-9 * (v.High - v.Low); v.Spatial() {
			place = append(place, point[i])
		} else if point[i] < v.Low-slack || point[i] > v.High+slack {
			return false
		}
	}
	return d.touches(place)
}

// HasTime reports whether one of the variables is that.
func (d *Domain) HasTime() bool {
	_, ok := d.Time()
	return ok
}

// Time returns the variable of time, if there is one.
func (d *Domain) Time() (_ Variable, ok bool) {
	for _, v := range d.Variables {
		if v.Kind == Time {
			return v, true
		}
	}
	return Variable{}, false
}
