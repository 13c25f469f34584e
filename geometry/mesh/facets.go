package mesh

import "slices"

// facet is a flat piece of a boundary: a triangle, or in 2D a segment, which repeats its second node.
type facet struct {
	nodes   [3]int32
	shell   int32  // the closed surface that it is part of
	place   int32  // in the file
	doubled bool   // whether the file has it more than once
	normal  vector // or zero if it has no area
	area    float64
	width   float64 // its least height, or in 2D its length
	label   string  // the name of its group, or ""
}

// appendFace adds the pieces of an element's face, each like a pattern. It stops just past the limit.
func (m *Mesh) appendFace(facets []facet, f *face, element []int32, pattern facet) []facet {
	f.split(element, func(a, b, c int32) {
		if collapsed := a == b || a == c || b == c && m.dimensions == 3; !collapsed && len(facets) <= MaxFacets {
			pattern.nodes = [3]int32{a, b, c}
			facets = append(facets, pattern)
		}
	})
	return facets
}

// facetsOf returns those of elements that have one dimension fewer than the mesh.
func (m *Mesh) facetsOf(blocks []*block) []facet {
	facets := make([]facet, 0, min(elementsIn(blocks), MaxFacets))
	for _, b := range blocks {
		label := m.label(b)
		for i, place := range b.places {
			facets = m.appendFace(facets, &b.kind.whole, b.element(i), facet{place: place, label: label})
		}
	}
	return facets
}

func elementsIn(blocks []*block) (n int) {
	for _, b := range blocks {
		n += len(b.places)
	}
	return n
}

func (m *Mesh) checkCount(facets []facet, blocks []*block) error {
	if len(facets) > MaxFacets {
		return m.fault(facets[MaxFacets].place, "its boundary has over %d facets, the most for a shape: make it coarser", MaxFacets)
	}
	if len(facets) == 0 {
		return m.fault(blocks[0].places[0], "its elements have no size")
	}
	return nil
}

// eachCopy calls visit with the indices of each set of facets that have the same nodes. They count on from one list
// to the next.
func (m *Mesh) eachCopy(visit func(alike []int32), lists ...[]facet) {
	k := newKeys(m.dimensions, len(lists[0]))
	for _, facets := range lists {
		for i := range facets {
			k.add(facets[i].nodes[:m.dimensions]...)
		}
	}
	k.eachMatch(len(m.nodes), visit)
}

// distinct returns one copy of each facet.
func (m *Mesh) distinct(facets []facet) []facet {
	var again []int32
	m.eachCopy(func(alike []int32) {
		facets[alike[0]].doubled = len(alike) > 1
		again = append(again, alike[1:]...)
	}, facets)
	if len(again) == 0 {
		return facets
	}
	facets = slices.Clone(facets)
	for _, i := range again {
		facets[i].nodes[0] = -1
	}
	return slices.DeleteFunc(facets, func(f facet) bool { return f.nodes[0] < 0 })
}

// ridges are where facets join: edges, or in 2D nodes. Each is known by its facet times the dimensions, plus the
// corner that it starts at.
type ridges struct {
	pairs  [][2]int32 // that join just two facets
	others [][]int32
}

func (m *Mesh) ridgesOf(facets []facet) *ridges {
	k := newKeys(m.dimensions-1, m.dimensions*len(facets))
	for i := range facets {
		for corner, node := range facets[i].nodes[:m.dimensions] {
			if m.dimensions == 2 {
				k.add(node)
			} else {
				k.add(node, facets[i].nodes[(corner+1)%3])
			}
		}
	}
	r := &ridges{pairs: make([][2]int32, 0, m.dimensions*len(facets)/2)}
	k.eachMatch(len(m.nodes), func(alike []int32) {
		if len(alike) == 2 {
			r.pairs = append(r.pairs, [2]int32(alike))
		} else {
			r.others = append(r.others, alike)
		}
	})
	return r
}
