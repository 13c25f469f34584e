package table

import (
	"math"
	"slices"
)

// peel removes slivers from the hull. Rows along a slanting edge are rounded a little to either side of it, so the
// hull joins a few of them, far apart, and skips the rest. On the edge itself, where boundary conditions are set, the
// table would then have values from far away.
func (m *mesh) peel() {
	uses, gone := make([]int, len(m.points)), make([]bool, len(m.cells))
	depths := map[int32]float64{} // of the slivers removed above a cell
	var exposed []int32
	for c := range m.cells {
		for _, corner := range m.cells[c].corners[:m.dimensions+1] {
			uses[corner]++
		}
		if slices.Contains(m.cells[c].neighbours[:m.dimensions+1], none) {
			exposed = append(exposed, int32(c))
		}
	}
	for i := 0; i < len(exposed); i++ {
		c := exposed[i]
		corners := m.cells[c].corners[:m.dimensions+1]
		if gone[c] || !m.isSliver(c, gone) || slices.ContainsFunc(corners, func(corner int32) bool { return uses[corner] == 1 }) {
			continue
		}
		s := m.corners(c)
		volume, areas := s.measures(len(corners))
		depth := depths[c] + 2*volume/slices.Max(areas[:])
		gone[c], m.dent = true, max(m.dent, depth)
		for face, corner := range corners {
			uses[corner]--
			if next := m.cells[c].neighbours[face]; next != none {
				exposed, depths[next] = append(exposed, next), max(depths[next], depth)
			}
		}
	}
	m.cells = compact(m.cells, func(c int32) bool { return !gone[c] })
}

// isSliver reports whether a cell is flat, with one whole side open. A cell that is thin because it has a short edge,
// as in the layers of a mesh at a wall, is none.
func (m *mesh) isSliver(c int32, gone []bool) bool {
	const (
		flat  = 1e-3 // its height over its longest edge
		short = 10   // an edge's length over its height
	)
	s, n := m.corners(c), m.dimensions+1
	shortest, longest := math.Inf(1), 0.0
	for i := range n {
		s[i] = m.even(s[i])
		for j := range i {
			edge := s[i].sub(s[j]).length()
			shortest, longest = min(shortest, edge), max(longest, edge)
		}
	}
	volume, areas := s.measures(n)
	height, open, covered := volume/slices.Max(areas[:]), 0.0, 0.0
	for face, next := range m.cells[c].neighbours[:n] {
		if next == none || gone[next] {
			open += areas[face]
		} else {
			covered += areas[face]
		}
	}
	return height < flat*longest && shortest > short*height && open > 0.99*covered
}
