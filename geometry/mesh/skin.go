package mesh

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/gopinn/gopinn/geometry"
)

// skin is the facets of one shape, ready for lines to be cast through them.
type skin struct {
	source
	dimensions int
	nodes      []vector
	rounding   float64 // of the file
	slack      float64 // of the arithmetic here
	facets     []facet
	tree       *tree
	// weights has a number for each shell, or is nil if there is no inside. A point is inside if those of the shells
	// around it add up to more than 0.
	weights []int
}

func (m *Mesh) newSkin(facets []facet) *skin {
	s := &skin{source: m.source, dimensions: m.dimensions, nodes: m.nodes, rounding: m.rounding, slack: 2e-15 * m.bounds.magnitude(), facets: facets}
	for i := range facets {
		s.measure(&facets[i])
	}
	s.tree = s.newTree(newPartition(len(facets)))
	return s
}

// measure sets a facet's area, width and normal. If its nodes share a coordinate, the normal is exactly along that axis.
func (s *skin) measure(f *facet) {
	a, b, c := s.corners(f)
	along := r3.Sub(b, a)
	normal, base, share := r3.Vec{X: along.Y, Y: -along.X}, 1.0, 1.0
	if s.dimensions == 3 {
		normal, share = r3.Cross(along, r3.Sub(c, a)), 0.5
		base = math.Sqrt(max(r3.Norm2(along), r3.Norm2(r3.Sub(c, b)), r3.Norm2(r3.Sub(a, c))))
	}
	if length := math.Sqrt(r3.Norm2(normal)); length > s.slack*base/2 {
		f.normal, f.area, f.width = vector{normal.X / length, normal.Y / length, normal.Z / length}, share*length, length/base
	}
}

func (s *skin) corners(f *facet) (a, b, c r3.Vec) {
	return s.nodes[f.nodes[0]].vec(), s.nodes[f.nodes[1]].vec(), s.nodes[f.nodes[2]].vec()
}

func (s *skin) centre(f *facet) (sum vector) {
	for _, node := range f.nodes[:s.dimensions] {
		sum = sum.plus(1, s.nodes[node])
	}
	return sum.over(float64(s.dimensions))
}

func (s *skin) shape(r *ridges) (*geometry.Shape, error) {
	shape := &geometry.Shape{Dimensions: s.dimensions, Contains: s.contains, Crossings: s.crossings}
	for _, facets := range s.patches(r) {
		shape.Surfaces = append(shape.Surfaces, s.surface(facets))
	}
	if len(shape.Surfaces) == 0 {
		return nil, s.fault(s.facets[0].place, "its elements have no size")
	}
	return shape, nil
}
