package table

import "slices"

// cubicOn returns cubics through values at a mesh's points, with continuous slopes. They reproduce any quadratic.
//
// A Bezier coefficient is the cubic's blossom at three corners of its part. Where two of those are corners a and b of
// the cell, the data give it: see [hermite.blossom]. Slopes are continuous between parts if it is affine in the rest.
// So with r the innermost of the three, blossom(p, q, r) is the sum of p[a] q[b] blossom(a, b, r) over a and b.
func cubicOn(m *mesh, values []float64) *bezier {
	b, gradients, n := newBezier(newSplit(m), 3), fitGradients(m, values), m.dimensions+1
	threes := cornersOfCoefficients(n)
	for c := range int32(len(m.cells)) {
		h := hermite{corners: m.corners(c)}
		base := values[m.cells[c].corners[0]] // differences from it lose fewer digits
		for i, corner := range m.cells[c].corners[:n] {
			h.values[i], h.gradients[i] = values[corner]-base, gradients[corner]
		}
		blossoms := h.atCorners(n)
		for part := range b.parts {
			corners, coefficients := b.partWeights(c, part), b.ofPart(c, part)
			for i := range coefficients {
				coefficients[i] = base + blossoms.at(&corners[threes[i][0]], &corners[threes[i][1]], &corners[threes[i][2]])
			}
		}
	}
	return b
}

// cornersOfCoefficients returns the three, in rising order, at which each coefficient of a cubic is its blossom.
func cornersOfCoefficients(corners int) (threes [][]int) {
	for _, power := range powers[corners][3] {
		var three []int
		for k, times := range power {
			three = append(three, slices.Repeat([]int{k}, times)...)
		}
		threes = append(threes, three)
	}
	return threes
}

// trilinear is a function of three points, given by its values at a cell's corners.
type trilinear [4][4]weights

func (t *trilinear) at(p, q, r *weights) (sum float64) {
	for a := range p {
		for b := 0; b < len(q) && p[a] != 0; b++ {
			line := &t[a][b]
			sum += p[a] * q[b] * (r[0]*line[0] + r[1]*line[1] + r[2]*line[2] + r[3]*line[3])
		}
	}
	return sum
}

// hermite is the value and the gradient at each corner of a cell.
type hermite struct {
	corners, gradients simplex
	values             [4]float64
}

func (h *hermite) atCorners(n int) (t trilinear) {
	for a := range n {
		for b := range a + 1 {
			for c := range n {
				t[a][b][c] = h.blossom(a, b, h.corners[c])
			}
			t[b][a] = t[a][b]
		}
	}
	return t
}

// blossom returns that at two corners and any point. At one corner twice, it is the tangent plane a third of the way
// to the point. At the ends of an edge, it is such that the slope across the edge varies linearly along it.
func (h *hermite) blossom(a, b int, r vec) float64 {
	from := r.sub(h.corners[a])
	if a == b {
		return h.values[a] + h.gradients[a].dot(from)/3
	}
	edge := h.corners[b].sub(h.corners[a])
	along := from.dot(edge) / edge.square()
	across := from.sub(edge.scale(along))
	return (1-along)*h.blossom(a, a, h.corners[b]) + along*h.blossom(b, b, h.corners[a]) + h.gradients[a].add(h.gradients[b]).dot(across)/6
}
