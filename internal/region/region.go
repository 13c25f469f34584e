package region

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
)

// Part narrows a region in one way. Parts that are alike compare equal.
type Part struct {
	Boundary bool
	Shape    *geometry.Shape // with Boundary, keeps only what lies on this
	// Inner asks first for the part of the Shape's surface that is inside the domain. Without it, that part is taken
	// only if none is on the boundary.
	Inner bool

	Pinned expr.Expr // a variable that has Value
	Value  float64

	Test   expr.Expr // of the variables; it is positive
	OrZero bool

	Except *Region // whose points are left out
}

// Region is the points of a domain that lie in all of some parts.
type Region struct {
	domain   *Domain
	parts    []Part
	ranges   []Variable // narrowed; a pinned one has no width
	tests    []Part
	boundary bool
	inner    bool // it is on a surface inside the domain, and not on the boundary after all
	named    []*geometry.Shape
	surfaces []geometry.Surface // to draw from, or to find normals on
	shares   []float64          // of the surfaces, added up
	way      way
}

// way is how points are found.
type way int

const (
	filling  way = iota // anywhere in the ranges; on the boundary, only where a plane lies in it
	covering            // on the surfaces
	crossing            // where a plane cuts the boundary
)

// ErrEmpty is the fault of a region with no points.
var ErrEmpty = errors.New("selects no points")

// Region returns the points in all the parts.
func (d *Domain) Region(parts ...Part) (*Region, error) {
	r := &Region{domain: d, parts: parts, ranges: slices.Clone(d.Variables), surfaces: d.surfaces()}
	for _, part := range parts {
		if err := r.narrow(part); err != nil {
			return nil, err
		}
	}
	if len(r.named) > 0 {
		r.surfaces = r.named[0].Surfaces
	}
	ways := []way{filling}
	if cut := slices.ContainsFunc(r.ranges, func(v Variable) bool { return v.Spatial() && v.Low == v.High }); r.boundary && cut {
		ways = append(ways, crossing)
	} else if r.boundary {
		ways = []way{covering}
		r.shareSurfaces()
	}
	if r.boundary && len(r.surfaces) == 0 {
		return nil, fmt.Errorf("it %w: only space that is not periodic has a boundary", ErrEmpty)
	}
	sides := []bool{false}
	if len(r.named) > 0 && !slices.Contains(parts, Part{Boundary: true}) {
		first := slices.ContainsFunc(parts, func(p Part) bool { return p.Inner })
		sides = []bool{first, !first}
	}
	for _, r.inner = range sides {
		for _, r.way = range ways {
			// Drawing gives up at a quarter of this rate, so a region that passes can always be drawn from.
			if points := r.draw(8, 8*rarest/4, rand.New(rand.NewPCG(0, 0))); points.Len() == 8 {
				return r, nil
			}
		}
	}
	if len(sides) > 1 {
		return nil, fmt.Errorf("it %w: no point of the shape's surface is in the domain or on its boundary", ErrEmpty)
	}
	if r.boundary {
		return nil, fmt.Errorf("it %w: no point of it is on the boundary", ErrEmpty)
	}
	return nil, fmt.Errorf("it %w of the domain, or too small a part to find", ErrEmpty)
}

func (r *Region) narrow(part Part) error {
	switch {
	case part.Except != nil:
	case part.Boundary:
		if r.boundary = true; part.Shape != nil {
			r.named = append(r.named, part.Shape)
			return r.domain.fits(part.Shape)
		}
	case part.Test != expr.Expr{}:
		return r.addTest(part)
	default:
		i := r.domain.Index(part.Pinned)
		if i < 0 {
			return errors.New("pinn.At needs a variable of the problem")
		}
		v, value := &r.ranges[i], part.Value
		// 0.1 * 3 is the end of a range to 0.3.
		for _, end := range []float64{v.Low, v.High} {
			if math.Abs(value-end) <= 1e-12*(r.domain.Variables[i].High-r.domain.Variables[i].Low) {
				value = end
			}
		}
		if inside := value >= v.Low && value <= v.High; !inside {
			return fmt.Errorf("%v = %v %w: there %[1]v is from %[4]v to %v", v.Symbol, value, ErrEmpty, v.Low, v.High)
		}
		v.Low, v.High = value, value
	}
	return nil
}

// addTest also narrows a range if the test is linear in one variable, so that a thin slice is quick to draw from.
func (r *Region) addTest(part Part) error {
	for _, symbol := range expr.Symbols(part.Test) {
		if r.domain.Index(symbol) < 0 {
			return fmt.Errorf("an inequality may use only the variables, not %v", symbol)
		}
	}
	r.tests = append(r.tests, part)
	variable, slope, linear := linearIn(part.Test)
	if !linear {
		return nil
	}
	atZero, _ := expr.Substitute(map[expr.Expr]expr.Expr{variable: expr.Const(0)})(part.Test).Number()
	v, low, high := &r.ranges[r.domain.Index(variable)], math.Inf(-1), -atZero/slope
	if slope > 0 {
		low, high = high, math.Inf(1)
	}
	if low > v.High || high < v.Low {
		return fmt.Errorf("the inequality %w: there %v is from %v to %v", ErrEmpty, v.Symbol, v.Low, v.High)
	}
	v.Low, v.High = max(v.Low, low), min(v.High, high)
	return nil
}

// linearIn returns the one variable that a test is a straight line in, and its slope.
func linearIn(test expr.Expr) (variable expr.Expr, slope float64, ok bool) {
	symbols := expr.Symbols(test)
	if len(symbols) != 1 || test.Contains(func(e expr.Expr) bool { return e.Op() > expr.OpMul }) {
		return variable, 0, false
	}
	slope, ok = expr.Diff(test, symbols[0]).Number()
	return symbols[0], slope, ok && slope != 0
}

// shareSurfaces deals out half the points by area and half equally, so that a small hole has enough.
func (r *Region) shareSurfaces() {
	area, sum := 0.0, 0.0
	for _, s := range r.surfaces {
		area += s.Area
	}
	for _, s := range r.surfaces {
		sum += (s.Area/area + 1/float64(len(r.surfaces))) / 2
		r.shares = append(r.shares, sum)
	}
}

// Between returns the part of the region where a variable is from low to high.
func (r *Region) Between(variable expr.Expr, low, high float64) (*Region, error) {
	return r.domain.Region(slices.Concat(r.parts, []Part{{Test: variable.Shift(-low), OrZero: true}, {Test: variable.Neg().Shift(high), OrZero: true}})...)
}

// Dimensions returns the number of directions in which the region extends.
func (r *Region) Dimensions() (n int) {
	for _, v := range r.ranges {
		if v.Low < v.High {
			n++
		}
	}
	if r.way != filling {
		n--
	}
	return n
}

// Interior reports whether the region extends in every direction that the domain does.
func (r *Region) Interior() bool { return r.Dimensions() == len(r.ranges) }

// Sides returns about how many separate faces the region has.
func (r *Region) Sides() int { return max(len(r.shares), 1) }

// Boxy reports whether the region is made of whole faces, or planes, of the variables' box.
func (r *Region) Boxy() bool {
	return r.domain.shape == nil && r.tests == nil && r.named == nil && !slices.ContainsFunc(r.parts, func(p Part) bool { return p.Except != nil })
}

// Inner returns the shape on whose surface the region lies inside the domain, or nil. Normals there point out of that shape.
func (r *Region) Inner() *geometry.Shape {
	if !r.inner {
		return nil
	}
	return r.named[0]
}

// OnBoundary reports whether the region was asked to lie on the boundary, or on a shape's surface.
func (r *Region) OnBoundary() bool { return r.boundary }

// Pinned returns a variable's value, and whether it has only that one.
func (r *Region) Pinned(variable int) (float64, bool) {
	return r.ranges[variable].Low, r.ranges[variable].Low == r.ranges[variable].High
}
