package mesh

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Placement says how a mesh lies in a problem.
type Placement struct {
	// Scale multiplies the coordinates: 0.001 turns millimetres into metres. At 0 they stay as they are. At 1 they do
	// too, and the mesh's size is taken on trust.
	Scale float64
	// Low and High are the ends of the variables of space. Without them the mesh is only scaled.
	Low, High []float64
	// Domain says that the domain lies within the mesh, which then cannot be much smaller than the variables' box.
	Domain bool
}

// Place returns a scaled copy of the mesh, in which each coordinate that is within rounding of a variable's end is
// exactly that. It refuses a mesh that has other dimensions than the variables, or seems to be in other units.
func (m *Mesh) Place(p Placement) (*Mesh, error) {
	scale := cmp.Or(p.Scale, 1)
	if size := scale * m.bounds.size(); !(size > 1/largest && scale*m.bounds.magnitude() <= largest) {
		return nil, fmt.Errorf("the scale of %s must be a number above 0 that leaves it a size, such as 0.001 for millimetres, not %v", m.name, scale)
	}
	if len(p.Low) != len(p.High) {
		return nil, fmt.Errorf("the variables have %d low ends and %d high ones", len(p.Low), len(p.High))
	}
	if len(p.Low) > 0 && len(p.Low) != m.dimensions {
		return nil, m.wrongDimensions(len(p.Low))
	}
	placed := *m
	placed.nodes, placed.rounding = slices.Clone(m.nodes), m.rounding*scale
	placed.scale(scale)
	for axis := range p.Low {
		placed.snap(axis, p.Low[axis])
		placed.snap(axis, p.High[axis])
	}
	placed.bounds = boxAbout(placed.nodes)
	if len(p.Low) > 0 {
		if err := placed.checkUnits(p); err != nil {
			return nil, err
		}
	}
	return &placed, nil
}

func (m *Mesh) wrongDimensions(space int) error {
	advice := "give it x, y and z, or draw the mesh at one z"
	if m.dimensions == 2 {
		advice = "a flat mesh needs x and y"
	}
	if m.dimensions == 2 && space == 3 && !m.stl {
		advice += "; " + saveTheInside
	}
	return fmt.Errorf("%s is a mesh in %d dimensions, and the problem has %d of space: %s", m.name, m.dimensions, space, advice)
}

// scale divides where it can, since 9/1000 rounds to 0.009 and 9*0.001 does not.
func (m *Mesh) scale(factor float64) {
	divisor := math.Round(1 / factor)
	for i, node := range m.nodes {
		if 1/divisor == factor {
			m.nodes[i] = node.over(divisor)
		} else {
			m.nodes[i] = vector{}.plus(factor, node)
		}
	}
}

func (m *Mesh) snap(axis int, end float64) {
	tolerance := m.rounding
	if m.stl && !m.binary {
		tolerance *= 4 // text often has only seven digits
	}
	for i := range m.nodes {
		if math.Abs(m.nodes[i][axis]-end) <= tolerance {
			m.nodes[i][axis] = end
		}
	}
}
