package mesh

import (
	"math"
	"path/filepath"
	"slices"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/gopinn/gopinn/geometry"
)

// patch is the facets of one Surface.
type patch struct {
	*skin
	members []int32
	areas   []float64 // added up
	bounds  box
	reach   float64 // the squared distance within which near is exact
	ownTree func() *tree
}

func (s *skin) surface(members []int32) geometry.Surface {
	p := &patch{skin: s, members: members, areas: make([]float64, len(members)), bounds: emptyBox}
	area := 0.0
	for i, f := range members {
		area += s.facets[f].area
		p.areas[i] = area
		s.enclose(&p.bounds, f)
	}
	p.reach = math.Pow(1e-3*s.tree.branches[0].size(), 2)
	p.ownTree = sync.OnceValue(func() *tree {
		if len(members) == len(s.facets) {
			return s.tree
		}
		return s.newTree(members)
	})
	return geometry.Surface{Name: p.title(), Area: area, Point: p.point, Near: p.near, Faceted: true}
}

// title returns the name of the patch's group, or else says where it is.
func (p *patch) title() string {
	middle := &p.facets[p.members[len(p.members)/2]]
	switch {
	case slices.ContainsFunc(p.members, func(f int32) bool { return p.facets[f].label != middle.label }):
		return filepath.Base(p.name)
	case middle.label != "":
		return middle.label
	}
	return filepath.Base(p.name) + " near " + p.centre(middle).format(p.dimensions)
}

// point picks a facet by the first number, and uses what is left of that number again within the facet.
func (p *patch) point(point, from []float64) {
	target := from[0] * p.areas[len(p.areas)-1]
	i, _ := slices.BinarySearch(p.areas[:len(p.areas)-1], target)
	f := &p.facets[p.members[i]]
	share := min(max(1-(p.areas[i]-target)/f.area, 0), 1)
	a, b, c := p.corners(f)
	if p.dimensions == 3 {
		b, share = r3.Add(b, r3.Scale(from[1], r3.Sub(c, b))), math.Sqrt(share)
	}
	at := r3.Add(a, r3.Scale(share, r3.Sub(b, a)))
	copy(point, []float64{at.X, at.Y, at.Z}[:p.dimensions])
}

// nearest is the best so far in a search.
type nearest struct {
	to      vector
	facet   int32
	squared float64
}

func (p *patch) near(normal, point []float64) float64 {
	best := nearest{to: vectorOf(point[:p.dimensions]), facet: p.members[0]}
	if best.squared = p.bounds.squaredDistance(&best.to); best.squared <= p.reach {
		best.squared = math.Inf(1)
		p.approach(p.ownTree(), 0, &best)
	}
	copy(normal, p.facets[best.facet].normal[:p.dimensions])
	return math.Sqrt(best.squared)
}

// approach searches a branch, and its nearer half first. Beyond the reach it skips what cannot halve the distance, or
// the middle of a ball would have to try every facet.
func (p *patch) approach(t *tree, at int32, best *nearest) {
	b := &t.branches[at]
	for _, facet := range t.order[b.start:b.end] {
		if squared := p.squaredDistance(&p.facets[facet], best.to.vec(), best.squared); squared < best.squared {
			best.facet, best.squared = facet, squared
		}
	}
	if b.end > b.start {
		return
	}
	halves := [2]int32{at + 1, t.branches[at+1].next}
	least := [2]float64{t.branches[halves[0]].squaredDistance(&best.to), t.branches[halves[1]].squaredDistance(&best.to)}
	if least[1] < least[0] {
		halves[0], halves[1], least[0], least[1] = halves[1], halves[0], least[1], least[0]
	}
	for i, half := range halves {
		if found := best.squared <= p.slack*p.slack; !found && least[i] < best.squared && (least[i] <= p.reach || 4*least[i] < best.squared) {
			p.approach(t, half, best)
		}
	}
}

// squaredDistance returns that from a point to a facet, or less if even its plane is beyond some limit.
func (s *skin) squaredDistance(f *facet, p r3.Vec, limit float64) float64 {
	a, b, c := s.corners(f)
	normal := f.normal.vec()
	height := r3.Dot(r3.Sub(p, a), normal)
	if height*height >= limit {
		return height * height
	}
	if s.dimensions == 2 {
		return squaredDistanceToSegment(a, b, p)
	}
	least := math.Inf(1)
	for range 3 {
		if beyondEdge := r3.Dot(r3.Cross(r3.Sub(b, a), r3.Sub(p, a)), normal) < 0; beyondEdge {
			least = min(least, squaredDistanceToSegment(a, b, p))
		}
		a, b, c = b, c, a
	}
	if math.IsInf(least, 1) {
		return height * height
	}
	return least
}

func squaredDistanceToSegment(a, b, p r3.Vec) float64 {
	along, offset := r3.Sub(b, a), r3.Sub(p, a)
	return r3.Norm2(r3.Sub(offset, r3.Scale(min(max(r3.Dot(offset, along)/r3.Norm2(along), 0), 1), along)))
}
