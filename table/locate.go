package table

import "math"

// findStarts walks to the middle of each box of the coarse grid, from that of the box before it.
func (m *mesh) findStarts() {
	m.side = int(math.Pow(float64(len(m.points)), 1/float64(m.dimensions)))
	m.starts = make([]int32, m.bucket(&m.extent)+1)
	for i := range m.starts {
		var middle vec
		before := i
		for axis, rest, stride := m.dimensions-1, i, 1; axis >= 0; axis, rest, stride = axis-1, rest/m.side, stride*m.side {
			middle[axis] = (float64(rest%m.side) + 0.5) / float64(m.side) * m.extent[axis]
			if before == i && rest%m.side > 0 {
				before -= stride
			}
		}
		m.starts[i], _, _ = m.walk(m.starts[before], &middle)
	}
}

func (m *mesh) bucket(p *vec) (index int) {
	for axis := range m.dimensions {
		index = index*m.side + min(max(int(p[axis]/m.extent[axis]*float64(m.side)), 0), m.side-1)
	}
	return index
}

// locate returns the cell that holds a place, or else the nearest, and the weights of its nearest point.
func (m *mesh) locate(p vec) (int32, weights) {
	c, w, arrived := m.walk(m.starts[m.bucket(&p)], &p)
	if !arrived {
		c = m.nearest(&p, c)
		w, _ = m.corners(c).closest(m.dimensions+1, &p)
	}
	return c, w
}

// walk goes from cell to cell towards a place. It stops short at the hull, or if rounding has sent it in a circle.
func (m *mesh) walk(c int32, p *vec) (_ int32, w weights, arrived bool) {
	const steps = 1000
	for range steps {
		worst := 0
		w = m.weigh(c, p)
		for i := range m.dimensions + 1 {
			if w[i] < w[worst] {
				worst = i
			}
		}
		if arrived = w[worst] >= -16*epsilon && !m.flat[c]; arrived || m.cells[c].neighbours[worst] == none {
			break
		}
		c = m.cells[c].neighbours[worst]
	}
	return c, w, arrived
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
		if around := s.box(m.dimensions + 1); m.flat[c] || around.gap(p, p) >= least {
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
