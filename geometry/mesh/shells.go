package mesh

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/geometry"
)

// sheetOf returns a shape that has the facets of a group, and no inside.
func (m *Mesh) sheetOf(blocks []*block, name string) (*geometry.Shape, error) {
	facets := m.facetsOf(blocks)
	if err := m.checkCount(facets, blocks); err != nil {
		return nil, err
	}
	facets = m.distinct(facets)
	for i := range facets {
		facets[i].label = name
	}
	return m.newSkin(facets).shape(m.ridgesOf(facets))
}

// enclosedBy returns the solid inside the facets of some blocks. Which way each faces does not matter.
func (m *Mesh) enclosedBy(blocks []*block) (*geometry.Shape, error) {
	all := m.facetsOf(blocks)
	if err := m.checkCount(all, blocks); err != nil {
		return nil, err
	}
	facets := m.distinct(all)
	r := m.ridgesOf(facets)
	err := m.checkClosed(facets, r)
	if err != nil && len(facets) < len(all) {
		// Two solids that touch each need their copy of the face between them.
		facets, r = all, m.ridgesOf(all)
		if m.checkClosed(facets, r) == nil {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	shells := m.findShells(facets, r)
	s := m.newSkin(facets)
	s.weighShells(shells)
	return s.shape(r)
}

// checkClosed returns an error at the first facet with a ridge that an odd number share.
func (m *Mesh) checkClosed(facets []facet, r *ridges) error {
	open := slices.DeleteFunc(slices.Clone(r.others), func(alike []int32) bool { return len(alike)%2 == 0 })
	if len(open) == 0 {
		return nil
	}
	first := slices.MinFunc(open, func(a, b []int32) int { return cmp.Compare(a[0], b[0]) })
	f, corner := facets[int(first[0])/m.dimensions], int(first[0])%m.dimensions
	pieces, where := "facet", "the edge from "+m.nodes[f.nodes[corner]].format(3)+" to "+m.nodes[f.nodes[(corner+1)%3]].format(3)
	if m.dimensions == 2 {
		pieces, where = "line", "the point "+m.nodes[f.nodes[corner]].format(2)
	}
	cause, advice := fmt.Sprintf("only one %s has %s", pieces, where), "fill the gap"
	if len(first) > 1 {
		cause, advice = fmt.Sprintf("%d %ss meet at %s", len(first), pieces, where), "leave out inner walls"
	}
	if !m.stl {
		advice += ", or mesh the inside; " + saveTheInside
	}
	if len(open) > 1 {
		cause += fmt.Sprintf(", the first of %d such places", len(open))
	}
	return m.fault(f.place, "the mesh is not closed: %s: %s", cause, advice)
}

// findShells splits closed facets into the least sets that are each closed, and returns how many there are.
func (m *Mesh) findShells(facets []facet, r *ridges) int {
	joined, d := newPartition(len(facets)), int32(m.dimensions)
	for _, pair := range r.pairs {
		joined.join(pair[0]/d, pair[1]/d)
	}
	// Where four or more meet, a set that has an even number of them only touches the others.
	for _, alike := range r.others {
		sets := make([]int32, len(alike))
		for i, ridge := range alike {
			sets[i] = joined.find(ridge / d)
		}
		slices.Sort(sets)
		var odd []int32
		for _, set := range sets {
			if n := len(odd); n > 0 && odd[n-1] == set {
				odd = odd[:n-1]
			} else {
				odd = append(odd, set)
			}
		}
		for _, set := range odd {
			joined.join(odd[0], set)
		}
	}
	shell, count := joined.numbered()
	for i := range facets {
		facets[i].shell = shell[i]
	}
	return count
}

// shell is a closed surface.
type shell struct {
	facets []int32
	bounds box
	single bool    // whether any of its facets is in the file only once
	within []int32 // the shells that hold all of it
}

// weighShells makes a shell that lies wholly in a solid a cavity, and any other a solid, so that those which overlap
// are united. One that an STL file has twice is a cavity and the insert that fills it.
func (s *skin) weighShells(count int) {
	if s.weights = slices.Repeat([]int{1}, count); count == 1 {
		return
	}
	shells, order := slices.Repeat([]shell{{bounds: emptyBox}}, count), newPartition(count)
	for i, f := range s.facets {
		h := &shells[f.shell]
		h.facets, h.single = append(h.facets, int32(i)), h.single || !f.doubled
		for _, node := range f.nodes {
			h.bounds.add(&s.nodes[node])
		}
	}
	for i := range shells {
		shells[i].within = s.holders(shells, int32(i))
	}
	slices.SortStableFunc(order, func(a, b int32) int { return len(shells[a].within) - len(shells[b].within) })
	for _, i := range order {
		around, filled := 0, false
		for _, outer := range shells[i].within {
			around += s.weights[outer]
			filled = filled || s.stl && shells[outer].single && !shells[i].single
		}
		if around > 0 && !filled {
			s.weights[i] = -around
		}
	}
}

// holders returns the shells that hold one. It tries both sides of a sample of its facets, next to their corners.
func (s *skin) holders(shells []shell, inner int32) (holders []int32) {
	const samples = 1000
	h, first := &shells[inner], true
	for i := 0; i < len(h.facets) && (first || len(holders) > 0); i += 1 + len(h.facets)/samples {
		f := &s.facets[h.facets[i]]
		if f.area == 0 {
			continue
		}
		corner := s.nodes[f.nodes[i%s.dimensions]]
		near := corner.plus(1e-2, s.centre(f).minus(corner))
		for _, side := range []float64{-1, 1} {
			around := s.shellsAround(near.plus(side*s.rounding, f.normal), nil)
			if first {
				holders, first = slices.Clone(around), false
			}
			holders = slices.DeleteFunc(holders, func(outer int32) bool {
				return outer == inner || !slices.Contains(around, outer) || !shells[outer].bounds.holds(&h.bounds)
			})
		}
	}
	return holders
}
