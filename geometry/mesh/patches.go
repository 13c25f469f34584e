package mesh

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// MaxSurfaces is the most that a mesh's shape has. The smallest patches beyond it share one.
const MaxSurfaces = 250

// sharp is the cosine of the angle between two facets at which one patch ends and another starts.
var sharp = math.Cos(25 * math.Pi / 180)

// joint is two facets that meet smoothly.
type joint [2]int32

// patches splits the facets at sharp edges, at the borders of groups, and around planes that are faces of their own.
// Each patch is in the tree's order, so that facets which are near in it are near in space.
func (s *skin) patches(r *ridges) [][]int32 {
	joined, smooth := newPartition(len(s.facets)), newPartition(len(s.facets))
	var bends []joint
	for _, pair := range r.pairs {
		j, cosine := s.angleAt(pair)
		if a, b := &s.facets[j[0]], &s.facets[j[1]]; cosine < sharp || a.label != b.label {
			continue
		} else if s.coplanar(a, b) {
			joined.join(j[0], j[1])
		} else {
			bends = append(bends, j)
		}
		smooth.join(j[0], j[1])
	}
	isFace := s.faces(joined, smooth, bends)
	for _, j := range bends {
		if !isFace[j[0]] && !isFace[j[1]] {
			joined.join(j[0], j[1])
		}
	}
	return s.largest(joined)
}

// angleAt returns the facets at a ridge, and the cosine of the angle by which one turns from the other.
func (s *skin) angleAt(pair [2]int32) (j joint, cosine float64) {
	var forward [2]bool
	for i, ridge := range pair {
		corner := int(ridge) % s.dimensions
		j[i], forward[i] = ridge/int32(s.dimensions), corner == 0
		if nodes := &s.facets[j[i]].nodes; s.dimensions == 3 {
			forward[i] = nodes[corner] < nodes[(corner+1)%3]
		}
	}
	// Facets that face the same way run along their ridge in opposite directions.
	if cosine = r3.Dot(s.facets[j[0]].normal.vec(), s.facets[j[1]].normal.vec()); forward[0] == forward[1] {
		return j, -cosine
	}
	return j, cosine
}

func (f *facet) isSquareToAnAxis() bool {
	return slices.ContainsFunc(f.normal[:], func(x float64) bool { return math.Abs(x) == 1 })
}

// coplanar reports whether the file's rounding could explain the angle between two facets.
func (s *skin) coplanar(a, b *facet) bool {
	const most = 1e-3
	sine := math.Sqrt(r3.Norm2(r3.Cross(a.normal.vec(), b.normal.vec())))
	if sine == 0 || sine > most || a.isSquareToAnAxis() || b.isSquareToAnAxis() {
		return sine == 0
	}
	return sine < 2*s.rounding/min(a.width, b.width)
}

// faces reports for each facet whether its plane is a face of the part, and not one of the many that stand for a
// curved surface. A face is a large share of the whole, or is sizeable and stands out: it is much larger than the
// planes that it blends into, or those are too few to make a curve. One that is square to an axis counts at a smaller
// size, since a solver can cut along it.
func (s *skin) faces(planes, smooth partition, bends []joint) []bool {
	const largeShare, leastShare, leastSquareShare, muchLarger, tooFew = 0.08, 1e-2, 1e-3, 3, 3
	type plane struct{ area, bends, beyond float64 }
	of, count := planes.numbered()
	all, total, planesIn := make([]plane, count), 0.0, make([]int32, len(s.facets))
	for i := range s.facets {
		all[of[i]].area += s.facets[i].area
		total += s.facets[i].area
		if planes.find(int32(i)) == int32(i) {
			planesIn[smooth.find(int32(i))]++
		}
	}
	for _, j := range bends {
		for side, facet := range j {
			all[of[facet]].bends++
			all[of[facet]].beyond += all[of[j[1-side]]].area
		}
	}
	isFace := make([]bool, len(s.facets))
	for i := range isFace {
		p := all[of[i]]
		standsOut := p.area*p.bends > muchLarger*p.beyond || planesIn[smooth.find(int32(i))] <= tooFew
		sizeable := p.area > leastShare*total || p.area > leastSquareShare*total && s.facets[i].isSquareToAnAxis()
		isFace[i] = p.area > largeShare*total || sizeable && standsOut
	}
	return isFace
}

// largest returns the facets of each set, by falling area. The sets beyond MaxSurfaces make up the last, and slivers
// are left out.
func (s *skin) largest(sets partition) [][]int32 {
	of, count := sets.numbered()
	areas, order, rank := make([]float64, count), newPartition(count), make([]int, count)
	for i := range s.facets {
		areas[of[i]] += s.facets[i].area
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(areas[b], areas[a]), cmp.Compare(a, b)) })
	for i, set := range order {
		rank[set] = min(i, MaxSurfaces-1)
	}
	patches := make([][]int32, MaxSurfaces)
	for _, i := range s.tree.order {
		if f := &s.facets[i]; f.area > 0 && !s.isSliver(f) {
			patches[rank[of[i]]] = append(patches[rank[of[i]]], i)
		}
	}
	return slices.DeleteFunc(patches, func(facets []int32) bool { return facets == nil })
}

// isSliver reports whether only the file's rounding gives a triangle its width, and so its normal.
func (s *skin) isSliver(f *facet) bool {
	return s.dimensions == 3 && f.width < s.rounding/4 && !f.isSquareToAnAxis()
}
