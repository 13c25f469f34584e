package table

import "math"

// split is a mesh with each cell in parts, so that cubics on them can meet with continuous slopes. A triangle has
// Clough and Tocher's three: each joins an edge to the centre. A tetrahedron has Worsey and Farin's twelve: each joins
// an edge to a point on one of its two faces, and to the centre. For linear interpolation a cell is its only part.
type split struct {
	*mesh
	parts   int
	centres []weights    // of each cell's inscribed sphere
	onFaces [][4]weights // of each tetrahedron
}

func newSplit(m *mesh) *split {
	s := &split{mesh: m, parts: 3, centres: make([]weights, len(m.cells))}
	places, radii := make([]vec, len(m.cells)), make([]float64, len(m.cells))
	for c := range int32(len(m.cells)) {
		corners := m.corners(c)
		volume, areas := corners.measures(m.dimensions + 1)
		s.centres[c] = normalized(areas, m.dimensions+1)
		places[c], radii[c] = corners.at(&s.centres[c]), volume/(areas[0]+areas[1]+areas[2]+areas[3])+math.SmallestNonzeroFloat64
	}
	if m.dimensions == 2 {
		return s
	}
	// Slopes meet across a face only if its point is in line with both centres. With incentres, it is inside the face.
	s.parts, s.onFaces = 12, make([][4]weights, len(m.cells))
	for c := range int32(len(m.cells)) {
		corners := m.corners(c)
		for face, next := range m.cells[c].neighbours {
			w := weights{1, 1, 1}
			if next != none {
				crossing := places[c].add(places[next].sub(places[c]).scale(radii[c] / (radii[c] + radii[next])))
				triangle := corners.face(4, face)
				w, _ = triangle.closest(3, &crossing)
			}
			w = normalized(w, 3)
			w[3], w[face] = w[face], 0
			s.onFaces[c][face] = w
		}
	}
	return s
}

// normalized returns n shares in proportion to some others, but none of them 0.
func normalized(shares weights, n int) (w weights) {
	sum := 0.0
	for i := range n {
		w[i] = max(shares[i], 1e-100)
		sum += w[i]
	}
	for i := range n {
		w[i] /= sum
	}
	return w
}

// partWeights returns each corner of a part as weights in its cell: the ends of the edge, any point on a face, and
// then the centre. Triangle i lacks corner i. Tetrahedron 3i + j lacks corner i, and the j-th of the others.
func (s *split) partWeights(c int32, part int) (corners [4]weights) {
	first, second := part, -1
	if s.dimensions == 3 {
		if first, second = part/3, part%3; second >= first {
			second++
		}
		corners[2] = s.onFaces[c][first]
	}
	end := 0
	for i := range s.dimensions + 1 {
		if i != first && i != second {
			corners[end][i], end = 1, end+1
		}
	}
	corners[s.dimensions] = s.centres[c]
	return corners
}

func (s *split) part(c int32, part int) (corners simplex) {
	whole := s.corners(c)
	if s.parts == 1 {
		return whole
	}
	for i, w := range s.partWeights(c, part) {
		corners[i] = whole.at(&w)
	}
	return corners
}

// enter returns the part that holds a point of a cell, and turns its weights in the cell into those in the part.
func (s *split) enter(c int32, w *weights) (part int) {
	if s.parts == 1 {
		return 0
	}
	var inPart weights
	first, share := takeOut(w, &s.centres[c])
	inPart[s.dimensions] = share
	second := -1
	if part = first; s.dimensions == 3 {
		second, inPart[2] = takeOut(w, &s.onFaces[c][first])
		if part = 3*first + second; second > first {
			part--
		}
	}
	end := 0
	for i := range s.dimensions + 1 {
		if i != first && i != second {
			inPart[end], end = w[i], end+1
		}
	}
	*w = inPart
	return part
}

// takeOut subtracts as much of a point from some weights as leaves none negative, and returns the one that is used up.
func takeOut(w, point *weights) (spent int, share float64) {
	share = math.Inf(1)
	for i, part := range point {
		if part > 0 && max(w[i], 0) < share*part {
			spent, share = i, max(w[i], 0)/part
		}
	}
	for i, part := range point {
		w[i] -= share * part
	}
	return spent, share
}
