package table

import (
	"math"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/expr"
)

// powers lists those of the corners' weights in each Bernstein polynomial, by the number of corners and the degree.
// raised[corners][degree][i][k] is the place, in the list of the next degree, of powers i with one more of corner k.
var powers, raised = bernstein()

const mostCoefficients = 20 // of a cubic on a tetrahedron

func bernstein() (powers, raised [5][4][][4]int) {
	for corners := 3; corners <= 4; corners++ {
		lists := &powers[corners]
		lists[0] = [][4]int{{}}
		for degree := range 3 {
			for _, lower := range lists[degree] {
				var places [4]int
				for k := range corners {
					higher := lower
					if higher[k]++; !slices.Contains(lists[degree+1], higher) {
						lists[degree+1] = append(lists[degree+1], higher)
					}
					places[k] = slices.Index(lists[degree+1], higher)
				}
				raised[corners][degree] = append(raised[corners][degree], places)
			}
		}
	}
	return powers, raised
}

// bezier is a polynomial in Bernstein's form on each part of each cell of a mesh. Outside the mesh it has the value
// at the nearest point of that, and so has each of its derivatives.
type bezier struct {
	*split
	degree       int
	size         int       // coefficients of one part
	coefficients []float64 // by cell and part
	ranges       func() []expr.Interval
}

func newBezier(s *split, degree int) *bezier {
	b := &bezier{split: s, degree: degree, size: len(powers[s.dimensions+1][degree])}
	b.coefficients = make([]float64, len(s.cells)*s.parts*b.size)
	b.ranges = sync.OnceValue(func() []expr.Interval {
		return s.tree.ranges(func(c int32) expr.Interval {
			if s.flat[c] {
				return nothing
			}
			return include(nothing, b.ofCell(c)...)
		})
	})
	return b
}

func linearOn(m *mesh, values []float64) *bezier {
	b := newBezier(&split{mesh: m, parts: 1}, 1)
	for c := range int32(len(m.cells)) {
		for i, corner := range m.cells[c].corners[:m.dimensions+1] {
			b.ofCell(c)[i] = values[corner]
		}
	}
	return b
}

func (b *bezier) ofCell(c int32) []float64 {
	return b.coefficients[int(c)*b.parts*b.size:][:b.parts*b.size]
}

func (b *bezier) ofPart(c int32, part int) []float64 { return b.ofCell(c)[part*b.size:][:b.size] }

// reduce is a step of de Casteljau's algorithm, down to some degree. The slices may be the same.
func (b *bezier) reduce(to, from []float64, degree int, w *weights) {
	for i, places := range raised[b.dimensions+1][degree] {
		to[i] = w[0]*from[places[0]] + w[1]*from[places[1]] + w[2]*from[places[2]] + w[3]*from[places[3]]
	}
}

func (b *bezier) value(coefficients []float64, w *weights) float64 {
	var room [mostCoefficients / 2]float64
	for degree := b.degree - 1; degree >= 0; degree-- {
		b.reduce(room[:], coefficients, degree, w)
		coefficients = room[:]
	}
	return coefficients[0]
}

func (b *bezier) at(p vec) float64 {
	c, w := b.locate(b.frame.of(p))
	part := b.enter(c, &w)
	return b.value(b.ofPart(c, part), &w)
}

// differentiate writes the coefficients of a part's derivative along an axis of the frame, given the gradients of its
// weights. One that is only rounding becomes 0, or else a thin cell would make much of it.
func (b *bezier) differentiate(to, from []float64, gradients *simplex, axis int) {
	for i, places := range raised[b.dimensions+1][b.degree-1] {
		sum, size := 0.0, 0.0
		for k, place := range places {
			term := gradients[k][axis] * from[place]
			sum, size = sum+term, size+math.Abs(term)
		}
		if to[i] = float64(b.degree) * sum; math.Abs(sum) <= 8*epsilon*size {
			to[i] = 0
		}
	}
}

func (b *bezier) slope(arg int) pieces {
	if b.degree == 0 {
		return nil
	}
	lower := newBezier(b.split, b.degree-1)
	for c := range int32(len(b.cells)) {
		for part := range b.parts {
			s := b.part(c, part)
			gradients, _ := s.gradients(b.dimensions + 1)
			b.differentiate(lower.ofPart(c, part), b.ofPart(c, part), &gradients, arg)
		}
	}
	for i := range lower.coefficients {
		lower.coefficients[i] *= b.frame.scale[arg]
	}
	if !slices.ContainsFunc(lower.coefficients, func(c float64) bool { return c != 0 }) {
		return nil
	}
	return lower
}

// steepest returns a bound on the length of a part's gradient.
func (b *bezier) steepest(s *simplex, coefficients []float64) float64 {
	if b.degree == 0 {
		return 0
	}
	var most vec
	gradients, _ := s.gradients(b.dimensions + 1)
	for axis := range b.dimensions {
		var slopes [mostCoefficients / 2]float64
		b.differentiate(slopes[:], coefficients, &gradients, axis)
		values := include(nothing, slopes[:]...)
		most[axis] = max(-values.Low, values.High)
	}
	return most.length()
}

// bounds rests on this: the points of a convex part that are nearest to two places are no further apart than those.
// So a part's values for the box are within its steepest slope, times the box's radius, of that for the box's centre.
func (b *bezier) bounds(around box) expr.Interval {
	const sliver = 1e-9 // thicker than any flat cell
	around = b.frame.ofBox(around)
	centre, radius, furthest := around.centre(), around.radius(), 0.0
	for which := range 1 << b.dimensions {
		furthest = max(furthest, b.distance(around.corner(which)))
	}
	// The distance from a convex hull is greatest at a corner.
	reach := min(furthest+b.dent, b.distance(centre)+radius) + sliver
	search := survey{tree: b.tree, box: around, reach: reach, ranges: b.ranges()}
	search.widen = func(values expr.Interval, c int32) expr.Interval {
		whole := b.corners(c)
		if cellBox := whole.box(b.dimensions + 1); b.flat[c] || cellBox.gap(&around.low, &around.high) > reach*reach {
			return values
		}
		for part := range b.parts {
			coefficients := b.ofPart(c, part)
			most := include(nothing, coefficients...)
			if within(most, values) {
				continue
			}
			s := b.part(c, part)
			if w, square := s.closest(b.dimensions+1, &centre); math.Sqrt(square) <= reach+radius {
				middle, change := b.value(coefficients, &w), radius*b.steepest(&s, coefficients)
				values = union(values, narrow(most, expr.Interval{Low: middle - change, High: middle + change}))
			}
		}
		return values
	}
	c, w := b.locate(centre)
	part := b.enter(c, &w)
	return search.gather(b.tree.root(), include(nothing, b.value(b.ofPart(c, part), &w)))
}
