package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/geometry"
)

// mark is a point of a shape's surface.
type mark struct {
	place, normal vector
	size          float64 // of its surface
	flat          int     // the axis to which its surface is square, or -1
	echo          bool    // it only carries a flat face's plane on past its edge
}

// fitShapes cuts a tree's leaves until the boundary is simple in each, and then the edges of the materials' shapes.
func (s *space) fitShapes(tree *box) *box {
	if s.spatial != len(s.domain.Space()) || s.spatial == 0 {
		return tree
	}
	fit := func(marks []mark) {
		var enter func(b *box, marks []mark) *box
		enter = func(b *box, marks []mark) *box {
			if marks = s.marksIn(b, marks); b.halves == nil {
				return s.fitShape(b, marks)
			}
			return &box{b.low, b.high, []*box{enter(b.halves[0], marks), enter(b.halves[1], marks)}, b.axis, b.fixed}
		}
		tree = enter(tree, marks)
	}
	if shape := s.domain.Shape(); shape != nil {
		fit(s.outline(shape, s.domain.Bounds))
	}
	for _, shape := range s.materials.Shapes {
		fit(s.outline(shape, func(place, normal []float64) bool { return s.domain.Parts(shape, place, normal) }))
	}
	return tree
}

// outline returns marks all over the part of a shape's surfaces that passes a test, which also turns normals outward.
func (s *space) outline(shape *geometry.Shape, counts func(place, normal []float64) bool) (marks []mark) {
	n := map[int]int{1: 1, 2: max(4, min(64, 4000/len(shape.Surfaces))), 3: 16}[s.spatial]
	evenly := rule{floats.Span(make([]float64, n+1), 0.5/float64(n), 1+0.5/float64(n))[:n], make([]float64, n)}
	parameters := tensor(vector{}, vector{1, 1}, []int{0, 1}[:s.spatial-1], evenly).places
	for _, surface := range shape.Surfaces {
		marks = append(marks, s.marksOn(surface, parameters, counts)...)
	}
	return marks
}

func (s *space) marksOn(surface geometry.Surface, parameters []vector, counts func(place, normal []float64) bool) (marks []mark) {
	flat, size := -1, math.Pow(surface.Area, 1/float64(max(s.spatial-1, 1)))
	for i, from := range parameters {
		m := mark{size: size}
		place, normal := m.place[:s.spatial], m.normal[:s.spatial]
		surface.Point(place, from[:s.spatial-1])
		surface.Near(normal, place)
		if square := slices.IndexFunc(normal, func(x float64) bool { return math.Abs(x) == 1 }); i == 0 || square != flat {
			flat = map[bool]int{true: square, false: -1}[i == 0]
		}
		if counts(place, normal) {
			marks = append(marks, m)
		}
	}
	for i := range marks {
		marks[i].flat = flat
	}
	return marks
}

// marksIn returns those that are well inside a box.
func (s *space) marksIn(b *box, marks []mark) []mark {
	return slices.DeleteFunc(slices.Clone(marks), func(m mark) bool {
		for a := range s.spatial {
			if slack := narrowest * s.axes[a].Length(); m.place[a] < b.low[a]+slack || m.place[a] > b.high[a]-slack {
				return true
			}
		}
		return false
	})
}

// fitShape cuts a box until the surface in each part is simple: along the faces that are square to an axis, and
// then in halves while it turns through more than a right angle.
func (s *space) fitShape(b *box, marks []mark) *box {
	marks = s.marksIn(b, marks)
	further := func(part *box) *box { return s.fitShape(part, marks) }
	turns, smallest, widest := false, math.Inf(1), 0.0
	for _, m := range marks {
		if m.flat >= 0 && m.size > b.width(m.flat)/16 {
			marks = append(marks, echoes(marks, m.flat, m.place[m.flat])...)
			return b.cut(m.flat, m.place[m.flat], true, further)
		}
	}
	marks = slices.DeleteFunc(marks, func(m mark) bool { return m.echo })
	for _, m := range marks {
		smallest = min(smallest, m.size)
	}
	for i, m := range marks {
		for j := i; j < len(marks) && !turns; j += 1 + len(marks)/64 {
			turns = floats.Dot(m.normal[:], marks[j].normal[:]) < 0.3-0.35*float64(s.spatial-2)
		}
	}
	for a := range s.spatial {
		widest = max(widest, b.width(a))
	}
	axes := slices.DeleteFunc(slices.Clone(s.allAxes()[:s.spatial]), func(a int) bool { return b.width(a) < 0.7*widest || !s.canHalve(b, a) })
	if !turns || widest < smallest/8 || len(axes) == 0 {
		return b
	}
	return b.halve(axes, true, further)
}

// echoes returns the mirror images in a plane of the flat faces' marks that are near it. An edge where two such faces
// meet then lies on the edges of boxes, and not across one's face, where no polynomial could follow it.
func echoes(marks []mark, axis int, at float64) (images []mark) {
	for _, m := range marks {
		if m.flat >= 0 && m.flat != axis && !m.echo && math.Abs(m.place[axis]-at) < m.size/8 {
			m.place[axis], m.echo = at+(at-m.place[axis])/100, true
			images = append(images, m)
		}
	}
	return images
}
