package patch

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/region"
	"github.com/gopinn/gopinn/internal/sparse"
)

// link is the joints across a face: for each field, its value and its normal derivatives below the equations' order.
// Their rows are the jump's parts along orthonormal polynomials on the face, of which the first is its mean.
type link struct {
	axis   int
	joints []joint
	tables [2][]sparse.Matrix // for the lower cell and the upper, by order
	seam   *seam              // in place of those, between two materials
}

type joint struct{ field, order int }

// linkKey is a face, by the cells below it and above it. Its axis is [within] if they share a box.
type linkKey struct {
	cells [2]*cell
	axis  int
}

const within = MaxAxes

func (l *link) modes() int {
	if l.seam != nil {
		return l.seam.projection.Cols
	}
	return l.tables[0][0].Rows
}

// faces visits the leaves above one, round a periodic axis too.
func (s *space) faces(tree, b *box, visit func(above *box, axis int)) {
	for axis, v := range s.axes {
		at := b.high[axis]
		if at == v.High && v.Kind == region.Periodic {
			at = v.Low
		}
		tree.leaves(func(other *box) bool {
			for _, a := range without(s.allAxes(), axis) {
				if other.low[a] >= b.high[a] || other.high[a] <= b.low[a] {
					return false
				}
			}
			return other.low[axis] <= at && at < other.high[axis]
		}, func(other *box) { visit(other, axis) })
	}
}

// newLink returns the one between two cells, or nil if they have nothing to agree on.
func (m *mesher) newLink(axis int, lower, upper *cell) *link {
	if lower.material != upper.material {
		return m.newSeam(axis, lower, upper)
	}
	e, l, highest := m.equations, &link{axis: axis}, 0
	for field, order := range e.orders {
		for k := 0; k < order[axis] && shareField(lower, upper, field); k++ {
			l.joints, highest = append(l.joints, joint{field, k}), max(highest, k)
		}
	}
	if l.joints == nil {
		return nil
	}
	face, across := m.face(axis, lower, upper), without(e.space.allAxes(), axis)
	if face.places == nil {
		return nil
	}
	projection := m.faceModes(face, across)
	for side, c := range []*cell{lower, upper} {
		derivatives := make([]orders, highest+1)
		for k := range derivatives {
			derivatives[k][axis] = k
		}
		for i := range face.places {
			face.places[i][axis] = [2]float64{lower.box.high[axis], upper.box.low[axis]}[side]
		}
		for _, table := range m.basis.tables(c.frame, face.places, derivatives...) {
			projected := sparse.NewMatrix(projection.Cols, table.Cols)
			sparse.AddProduct(projected, float64(1-2*side), projection, table)
			l.tables[side] = append(l.tables[side], projected)
		}
	}
	return l
}

// shareField reports whether two cells must agree on one.
func shareField(a, b *cell, field int) bool {
	return a.uses[field] && b.uses[field] && (a.solves[field] || b.solves[field])
}

// face returns places on the part of a face that has each cell's material on its side.
func (m *mesher) face(axis int, lower, upper *cell) sample {
	s, overlap := m.equations.space, &box{low: lower.box.low, high: lower.box.high}
	across := without(s.allAxes(), axis)
	for _, a := range across {
		for _, c := range []*cell{lower, upper} {
			overlap.low[a], overlap.high[a] = max(overlap.low[a], c.frame.Centre[a]-c.frame.Half[a]), min(overlap.high[a], c.frame.Centre[a]+c.frame.Half[a])
		}
		if overlap.width(a) < 1e-6*min(lower.frame.Half[a], upper.frame.Half[a]) {
			return sample{}
		}
	}
	low, r := overlap.low, gauss(m.basis.degree+1)
	if low[axis] = overlap.high[axis]; lower.full && upper.full {
		return tensor(low, overlap.high, across, r)
	}
	v := s.newSurveyor(overlap, m.time)
	v.material = lower.material
	beyond := s.newSurveyor(overlap, m.time)
	touches := func(place vector) bool {
		place[axis] = low[axis]
		return axis >= s.spatial || beyond.materialAt(beyond.across(place, axis, 1)) == upper.material
	}
	if s.label == nil {
		return v.fill(low, overlap.high, across, r).filter(touches)
	}
	// The material beyond may change along the face, so lines must end where it does.
	inDomain := v.test
	v.test = func(point []float64) bool {
		var place vector
		for a, i := range s.indices {
			place[a] = point[i]
		}
		return inDomain(point) && touches(place)
	}
	// Where an edge crosses the face aslant, the two sides differ for a few margins. That is no face.
	face, least := v.fill(low, overlap.high, across, r), 1e-6
	for _, a := range across {
		least *= min(lower.box.width(a), upper.box.width(a))
	}
	if floats.Sum(face.weights) < least {
		return sample{}
	}
	return face
}

// faceModes returns a matrix whose transpose takes values on a face to their parts along orthonormal polynomials.
func (m *mesher) faceModes(face sample, across []int) sparse.Matrix {
	flat, low, high := make([]vector, len(face.places)), vector{math.Inf(1), math.Inf(1), math.Inf(1)}, vector{math.Inf(-1), math.Inf(-1), math.Inf(-1)}
	for i, place := range face.places {
		for j, a := range across {
			flat[i][j], low[j], high[j] = place[a], min(low[j], place[a]), max(high[j], place[a]+1e-15*math.Abs(place[a])+1e-300)
		}
	}
	shares, table := roots(face.weights), newBasis(len(across), m.basis.degree).tables(frameOf(low, high), flat, orders{})[0]
	var modes [][]float64
	for j := range table.Cols {
		mode := make([]float64, table.Rows)
		for i, root := range shares {
			mode[i] = root * sparse.Row(table, i)[j]
		}
		// On a curved face the polynomials are all but dependent, and one sweep would not make them orthogonal.
		for range 1 + len(across)/m.basis.axes {
			for _, earlier := range modes {
				floats.AddScaled(mode, -floats.Dot(earlier, mode), earlier)
			}
		}
		if norm := floats.Norm(mode, 2); norm > 1e-6 {
			floats.Scale(1/norm, mode)
			modes = append(modes, mode)
		}
	}
	projection := sparse.NewMatrix(table.Rows, len(modes))
	for i, root := range shares {
		for j, mode := range modes {
			sparse.Row(projection, i)[j] = root * mode[i]
		}
	}
	return projection
}
