package table

import "errors"

// mesh is the Delaunay triangulation of scattered rows, ready to be searched.
type mesh struct {
	dimensions int
	frame      frame
	points     []vec
	extent     vec // of the points, which start at 0
	cells      []cell
	flat       []bool  // of each cell: that its weights would be mostly rounding, so its neighbours serve for it
	dent       float64 // how far inside the convex hull the cells may end
	tree       *tree

	side   int     // of a coarse grid over the points
	starts []int32 // a cell in or near each box of that grid
}

func newMesh(dimensions int, f frame, points []vec, extent vec) (*mesh, error) {
	for i := range points {
		points[i] = snap(points[i])
	}
	m := &mesh{dimensions: dimensions, frame: f, points: points, extent: extent}
	first, err := m.widestCell()
	if err != nil {
		return nil, err
	}
	if m.cells, err = triangulate(dimensions, points, first); err != nil {
		return nil, err
	}
	m.peel()
	m.tree = newTree(len(m.cells), func(c int32) box { s := m.corners(c); return s.box(dimensions + 1) })
	m.findFlat()
	m.findStarts()
	return m, nil
}

// findFlat marks the cells whose corners are in one plane but for rounding, as four nodes of a turned grid are.
func (m *mesh) findFlat() {
	m.flat = make([]bool, len(m.cells))
	for c := range m.flat {
		s := m.corners(int32(c))
		edges := s.edges(m.dimensions)
		volume, size := triple(&edges[0], &edges[1], &edges[2])
		m.flat[c] = volume < 1e-10*size
	}
}

// even returns a point with each axis stretched to the points' extent, which is how flatness is judged.
func (m *mesh) even(p vec) vec {
	for axis := range m.dimensions {
		p[axis] /= m.extent[axis]
	}
	return p
}

// widestCell takes for each corner the point that is furthest from the line or plane of those before.
func (m *mesh) widestCell() (corners [4]int32, err error) {
	const flat = 1e-6
	var directions []vec
	for corner := 1; corner <= m.dimensions; corner++ {
		var furthest vec
		for i, p := range m.points {
			away := m.even(p.sub(m.points[0]))
			for _, d := range directions {
				away = away.sub(d.scale(away.dot(d)))
			}
			if away.square() > furthest.square() {
				furthest, corners[corner] = away, int32(i)
			}
		}
		if furthest.length() < flat {
			return corners, errors.New("its rows all lie " + map[int]string{2: "on one line", 3: "in one plane"}[max(corner, 2)] + ": leave an argument out, add rows, or take nearest")
		}
		directions = append(directions, furthest.scale(1/furthest.length()))
	}
	return corners, nil
}

func (m *mesh) corners(c int32) (s simplex) {
	for i, corner := range m.cells[c].corners[:m.dimensions+1] {
		s[i] = m.points[corner]
	}
	return s
}
