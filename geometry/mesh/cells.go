package mesh

import (
	"slices"

	"github.com/gopinn/gopinn/geometry"
)

// cell is an element that has as many dimensions as the mesh.
type cell struct {
	block *block
	index int
}

func (c cell) nodes() []int32 { return c.block.element(c.index) }

// filledBy returns the solid that some cells make.
func (m *Mesh) filledBy(blocks []*block) (*geometry.Shape, error) {
	facets, bodies := m.outerSides(m.distinctCells(blocks))
	if err := m.checkCount(facets, blocks); err != nil {
		return nil, err
	}
	named := m.facetsOf(m.blocksOf(m.dimensions - 1))
	m.eachCopy(func(alike []int32) {
		if last := int(alike[len(alike)-1]); int(alike[0]) < len(facets) && last >= len(facets) {
			facets[alike[0]].label = named[last-len(facets)].label
		}
	}, facets, named)
	s := m.newSkin(facets)
	s.weights = slices.Repeat([]int{1}, bodies)
	return s.shape(m.ridgesOf(facets))
}

// distinctCells returns each once, though version 2.2 has a copy for each of its groups.
func (m *Mesh) distinctCells(blocks []*block) []cell {
	width := 0
	for _, b := range blocks {
		width = max(width, b.kind.corners)
	}
	cells, k := make([]cell, 0, elementsIn(blocks)), newKeys(width, elementsIn(blocks))
	for _, b := range blocks {
		for i := range b.places {
			cells = append(cells, cell{b, i})
			k.add(b.element(i)[:b.kind.corners]...)
		}
	}
	k.eachMatch(len(m.nodes), func(alike []int32) {
		for _, i := range alike[1:] {
			cells[i].block = nil
		}
	})
	return slices.DeleteFunc(cells, func(c cell) bool { return c.block == nil })
}

// outerSides returns the facets of the sides that no two cells share. Cells that are joined make one body, which is
// its facets' shell, so bodies that were meshed apart may touch or overlap.
func (m *Mesh) outerSides(cells []cell) (facets []facet, bodies int) {
	const mostSides = 6
	count, width := 0, 0
	for _, c := range cells {
		count, width = count+len(c.block.kind.sides), max(width, len(c.block.kind.sides[0].corners))
	}
	k, owners := newKeys(width, count), make([]int32, 0, count)
	for i, c := range cells {
		nodes := c.nodes()
		for j, side := range c.block.kind.sides {
			var corners [4]int32
			for n, corner := range side.corners {
				corners[n] = nodes[corner]
			}
			k.add(corners[:len(side.corners)]...)
			owners = append(owners, int32(i*mostSides+j))
		}
	}
	joined := newPartition(len(cells))
	k.eachMatch(len(m.nodes), func(alike []int32) {
		owner, side := owners[alike[0]]/mostSides, owners[alike[0]]%mostSides
		for _, other := range alike[1:] {
			joined.join(owner, owners[other]/mostSides)
		}
		if c := cells[owner]; len(alike)%2 == 1 {
			facets = m.appendFace(facets, &c.block.kind.sides[side], c.nodes(), facet{shell: owner, place: c.block.places[c.index]})
		}
	})
	body, bodies := joined.numbered()
	for i := range facets {
		facets[i].shell = body[facets[i].shell]
	}
	return facets, bodies
}
