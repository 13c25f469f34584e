package mesh

import "slices"

// block is elements of one kind, that are in the same groups.
type block struct {
	kind   *kind
	tags   []int   // of its groups
	nodes  []int32 // kind.nodes for each element
	places []int32 // of each element in the file
}

func (b *block) element(i int) []int32 { return b.nodes[i*b.kind.nodes:][:b.kind.nodes] }

// kind is a type of element.
type kind struct {
	dimensions, corners, nodes int
	sides                      []face
	whole                      face // of a line, a triangle or a quadrangle
}

// face is a line, a triangle or a quadrangle, as indices among an element's nodes.
type face struct {
	corners []int
	middles []int // middles[i] follows corners[i]; a first-order element has none
	centre  int   // or 0 if it has no node there
}

// family is the elements of every order that have one shape. A second-order element lists its corners, the middles of
// its edges, and then perhaps the centres of its quadrangles, each in the order given here.
type family struct {
	dimensions, corners int
	edges, faces        [][]int
}

var (
	point      = family{0, 1, nil, nil}
	line       = family{1, 2, [][]int{{0, 1}}, nil}
	triangle   = family{2, 3, [][]int{{0, 1}, {1, 2}, {2, 0}}, [][]int{{0, 1, 2}}}
	quadrangle = family{2, 4, [][]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}}, [][]int{{0, 1, 2, 3}}}

	tetrahedron = family{3, 4,
		[][]int{{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}},
		[][]int{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}}
	hexahedron = family{3, 8,
		[][]int{{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}},
		[][]int{{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}}
	prism = family{3, 6,
		[][]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5}},
		[][]int{{0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}, {0, 2, 1}, {3, 4, 5}}}
	pyramid = family{3, 5,
		[][]int{{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 4}, {2, 3}, {2, 4}, {3, 4}},
		[][]int{{0, 3, 2, 1}, {0, 1, 4}, {3, 0, 4}, {1, 2, 4}, {2, 3, 4}}}
)

// kinds are by Gmsh's numbers for them.
var kinds = map[int]*kind{
	15: point.with(1),
	1:  line.with(2), 8: line.with(3),
	2: triangle.with(3), 9: triangle.with(6),
	3: quadrangle.with(4), 16: quadrangle.with(8), 10: quadrangle.with(9),
	4: tetrahedron.with(4), 11: tetrahedron.with(10),
	5: hexahedron.with(8), 17: hexahedron.with(20), 12: hexahedron.with(27),
	6: prism.with(6), 18: prism.with(15), 13: prism.with(18),
	7: pyramid.with(5), 19: pyramid.with(13), 14: pyramid.with(14),
}

// with returns the family's kind that has some number of nodes.
func (f family) with(nodes int) *kind {
	var edges, faces []face
	for _, corners := range f.edges {
		edges = append(edges, f.face(corners, nodes))
	}
	for i, corners := range f.faces {
		faces = append(faces, f.face(corners, nodes))
		if centre := f.corners + len(f.edges) + i; len(corners) == 4 && centre < nodes {
			faces[i].centre = centre
		}
	}
	k := &kind{dimensions: f.dimensions, corners: f.corners, nodes: nodes}
	switch f.dimensions {
	case 1:
		k.whole = edges[0]
	case 2:
		k.whole, k.sides = faces[0], edges
	case 3:
		k.sides = faces
	}
	return k
}

func (f family) face(corners []int, nodes int) face {
	made := face{corners: corners}
	for i := 0; i < len(corners) && nodes > f.corners; i++ {
		from, to := corners[i], corners[(i+1)%len(corners)]
		edge := slices.IndexFunc(f.edges, func(ends []int) bool { return slices.Contains(ends, from) && slices.Contains(ends, to) })
		made.middles = append(made.middles, f.corners+edge)
	}
	return made
}

// split calls add with each flat piece of an element's face. A segment repeats its second node. The pieces do not
// depend on the corner that the face starts at, so a cell's side and a group's element agree.
func (f *face) split(element []int32, add func(a, b, c int32)) {
	n := len(f.corners)
	var corners, middles [4]int32
	for i := range n {
		corners[i] = element[f.corners[i]]
	}
	for i, middle := range f.middles {
		middles[i] = element[middle]
	}
	switch {
	case f.middles == nil:
		splitPolygon(corners[:n], add)
	case n == 2:
		add(corners[0], middles[0], middles[0])
		add(middles[0], corners[1], corners[1])
	default:
		for i := range n {
			before := middles[(i+n-1)%n]
			if add(before, corners[i], middles[i]); f.centre > 0 {
				add(before, middles[i], element[f.centre])
			}
		}
		if f.centre == 0 {
			splitPolygon(middles[:n], add)
		}
	}
}

func splitPolygon(c []int32, add func(a, b, c int32)) {
	switch {
	case len(c) < 4:
		add(c[0], c[1], c[len(c)-1])
	case min(c[0], c[2]) < min(c[1], c[3]):
		add(c[0], c[1], c[2])
		add(c[0], c[2], c[3])
	default:
		add(c[1], c[2], c[3])
		add(c[1], c[3], c[0])
	}
}
