package table

import "math"

// simplex is the corners of a point, a segment, a triangle or a tetrahedron. Its methods are told how many there are.
type simplex [4]vec

// weights are barycentric coordinates: a share for each corner.
type weights = [4]float64

func (s *simplex) at(w *weights) (p vec) {
	for axis := range p {
		p[axis] = w[0]*s[0][axis] + w[1]*s[1][axis] + w[2]*s[2][axis] + w[3]*s[3][axis]
	}
	return p
}

// edges returns the three from the first corner. A triangle's third is the plane's unit normal.
func (s *simplex) edges(dimensions int) simplex {
	if dimensions == 2 {
		return simplex{s[1].sub(s[0]), s[2].sub(s[0]), {0, 0, 1}}
	}
	return simplex{s[1].sub(s[0]), s[2].sub(s[0]), s[3].sub(s[0])}
}

// gradients returns that of each corner's weight, and false if the simplex is flat.
func (s *simplex) gradients(corners int) (g simplex, ok bool) {
	a, b, c := s[1].sub(s[0]), s[2].sub(s[0]), s[3].sub(s[0])
	switch corners {
	case 2:
		g[1] = a
	case 3:
		normal := a.cross(b)
		g[1], g[2] = b.cross(normal), normal.cross(a)
	default:
		g[1], g[2], g[3] = b.cross(c), c.cross(a), a.cross(b)
	}
	inverse := 1 / g[1].dot(a)
	if math.IsInf(inverse, 0) {
		return simplex{}, false
	}
	for i := 1; i < corners; i++ {
		g[i] = g[i].scale(inverse)
		g[0] = g[0].sub(g[i])
	}
	return g, true
}

// weigh returns the weights of a point's projection on the simplex's line, plane or space. Those of a flat one are all
// negative, so that no point counts as inside it.
func (s *simplex) weigh(corners int, p *vec) weights {
	g, ok := s.gradients(corners)
	if !ok {
		return weights{-1, -1, -1, -1}
	}
	from := p.sub(s[0])
	u, v, w := g[1].dot(from), g[2].dot(from), g[3].dot(from)
	return weights{1 - u - v - w, u, v, w}
}

// face returns the one opposite a corner: the last corner takes that one's place.
func (s *simplex) face(corners, opposite int) simplex {
	face := *s
	face[opposite] = s[corners-1]
	return face
}

// closest returns the weights of the simplex's point that is closest to another, and the square of their distance.
// It takes a copy, since the compiler would put a face that it passes to itself on the heap.
func (s simplex) closest(corners int, p *vec) (best weights, least float64) {
	if corners == 1 {
		return weights{1}, s[0].sub(*p).square()
	}
	projected, least := s.weigh(corners, p), math.Inf(1)
	for i, share := range projected[:corners] {
		if share >= 0 {
			continue
		}
		face := s.face(corners, i)
		if w, square := face.closest(corners-1, p); square < least {
			w[corners-1], w[i] = w[i], 0
			best, least = w, square
		}
	}
	if math.IsInf(least, 1) {
		return projected, s.at(&projected).sub(*p).square()
	}
	return best, least
}

// measures returns a triangle's or a tetrahedron's volume, and the area of each face, all times the same factor but
// for the dimension. So volume / areas[i] is the height over face i.
func (s *simplex) measures(corners int) (volume float64, areas weights) {
	for i := range corners {
		face := s.face(corners, i)
		if edge := face[1].sub(face[0]); corners == 3 {
			areas[i] = edge.length()
		} else {
			areas[i] = edge.cross(face[2].sub(face[0])).length()
		}
	}
	normal := s[1].sub(s[0]).cross(s[2].sub(s[0]))
	if corners == 3 {
		return normal.length(), areas
	}
	return math.Abs(normal.dot(s[3].sub(s[0]))), areas
}

func (s *simplex) box(corners int) box {
	b := box{s[0], s[0]}
	for i := 1; i < corners; i++ {
		b.include(&s[i])
	}
	return b
}
