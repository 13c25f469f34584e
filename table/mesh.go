package table

import (
	"errors"
	"math"
)

// mesh is the Delaunay triangulation of scattered rows, ready to be searched.
type mesh struct {
	dimensions int
	frame      frame
	points     []vec
	extent     vec // of the points, which start at 0
	cells      []cell
	dent       float64 // how far inside the convex hull the cells may end
	tree       *tree

	side   int     // of a coarse grid over the points
	starts []int32 // a cell in or near each box of that grid, or none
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
	m.side = int(math.Pow(float64(len(points)), 1/float64(dimensions)))
	m.starts = make([]int32, m.bucket(&extent)+1)
	for i := range m.starts {
		m.starts[i] = none
	}
	for c := range int32(len(m.cells)) {
		s := m.corners(c)
		around := s.box(dimensions + 1)
		centre := around.centre()
		m.starts[m.bucket(&centre)] = c
	}
	for i := 1; i < len(m.starts); i++ {
		if m.starts[i] == none {
			m.starts[i] = m.starts[i-1]
		}
	}
	return m, nil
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

func (m *mesh) bucket(p *vec) (index int) {
	for axis := range m.dimensions {
		index = index*m.side + min(max(int(p[axis]/m.extent[axis]*float64(m.side)), 0), m.side-1)
	}
	return index
}

// locate returns the cell that holds a place, or else the nearest, and the weights of its nearest point. A short walk
// finds most. The tree serves where rows are crowded, and outside the hull.
func (m *mesh) locate(p vec) (int32, weights) {
	const steps = 24
	c := int32(0)
	for next, step := m.starts[m.bucket(&p)], 0; next != none && step < steps; step++ {
		c = next
		w, worst := m.weigh(c, &p), 0
		for i := range m.dimensions + 1 {
			if w[i] < w[worst] {
				worst = i
			}
		}
		if w[worst] >= -16*epsilon {
			return c, w
		}
		next = m.cells[c].neighbours[worst]
	}
	c = m.nearest(&p, c)
	s := m.corners(c)
	w, _ := s.closest(m.dimensions+1, &p)
	return c, w
}

// weigh is [simplex.weigh] for a cell, by Cramer's rule. Most of an evaluation is spent here, and Go keeps single
// numbers in registers but not arrays.
func (m *mesh) weigh(c int32, p *vec) weights {
	corners := &m.cells[c].corners
	o, a, b := &m.points[corners[0]], &m.points[corners[1]], &m.points[corners[2]]
	ax, ay, bx, by, x, y := a[0]-o[0], a[1]-o[1], b[0]-o[0], b[1]-o[1], p[0]-o[0], p[1]-o[1]
	ab, pb, ap := ax*by-ay*bx, x*by-y*bx, ax*y-ay*x
	whole, u, v, w := ab, pb, ap, 0.0
	if m.dimensions == 3 {
		d := &m.points[corners[3]]
		az, bz, z, dx, dy, dz := a[2]-o[2], b[2]-o[2], p[2]-o[2], d[0]-o[0], d[1]-o[1], d[2]-o[2]
		ad, bd, pd := ax*dy-ay*dx, bx*dy-by*dx, x*dy-y*dx
		whole, u, v, w = az*bd-bz*ad+dz*ab, z*bd-bz*pd+dz*pb, az*pd-z*ad+dz*ap, z*ab-az*pb-bz*ap
	}
	if whole <= 0 {
		return weights{-1, -1, -1, -1}
	}
	u, v, w = u/whole, v/whole, w/whole
	return weights{1 - u - v - w, u, v, w}
}

// nearest returns the cell closest to a place. A good guess saves looking at most others.
func (m *mesh) nearest(p *vec, guess int32) int32 {
	least := math.Inf(1)
	squareTo := func(c int32) float64 {
		s := m.corners(c)
		if around := s.box(m.dimensions + 1); around.gap(p, p) >= least {
			return least
		}
		_, square := s.closest(m.dimensions+1, p)
		if square < 16*epsilon*epsilon {
			square = 0 // which ends the search
		}
		least = min(least, square)
		return square
	}
	c, _ := m.tree.closer(m.tree.root(), p, squareTo, guess, squareTo(guess))
	return c
}

// distance returns that from a place to the nearest cell.
func (m *mesh) distance(p vec) float64 {
	c, w := m.locate(p)
	s := m.corners(c)
	return s.at(&w).sub(p).length()
}
