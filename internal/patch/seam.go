package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/sparse"
)

// seam is the joints between two materials. They are formulas, of which some are the equations' fluxes, and their rows
// are the parts of each one's jump along orthonormal polynomials, as a link's are.
type seam struct {
	sides      [2]*piece
	projection sparse.Matrix
}

// seamJoint is one of the formulas that a seam may hold.
type seamJoint struct {
	joint        // a field's derivative across the seam, unless it is a flux
	group    int // of a flux's equation, or -1
	replaces []joint
}

// addSeams gives some equations the group that seams are made of. The formulas are those that fill each group.
func (e *equations) addSeams(sets []form.Set, fields []expr.Expr) {
	var equations, joined []expr.Expr
	var groups []int
	for i, set := range sets {
		if e.groups[i].interior {
			equations, groups = append(equations, formulas(set)...), append(groups, slices.Repeat([]int{i}, len(set.Residuals))...)
		}
	}
	top := e.space.materials.Orders(equations...)
	for i, field := range fields {
		for order, across := 0, field; order < top[field]; order++ {
			joined, e.seamJoints = append(joined, across), append(e.seamJoints, seamJoint{joint{i, order}, -1, nil})
			var parts []expr.Expr
			for _, v := range e.space.axes[:e.space.spatial] {
				parts = append(parts, v.Normal().Mul(across.D(v.Symbol)))
			}
			across = expr.Expand(expr.Sum(parts...))
		}
	}
	for _, flux := range e.space.materials.Fluxes(equations) {
		j := seamJoint{group: groups[flux.Equation]}
		for field, order := range flux.Replaces {
			j.replaces = append(j.replaces, joint{slices.Index(fields, field), order})
		}
		joined, e.seamJoints = append(joined, flux.Formula), append(e.seamJoints, j)
	}
	e.seam = len(e.groups)
	e.groups = append(e.groups, e.newGroup(joined, fields))
}

// newSeam returns the link between cells of two materials, or nil if they do not touch or have nothing to agree on. The
// fields of its joints are their places among the seams' formulas.
func (m *mesher) newSeam(axis int, lower, upper *cell) *link {
	e, l, replaced := m.equations, &link{axis: axis, seam: &seam{}}, []joint(nil)
	for i, j := range slices.Backward(e.seamJoints) {
		flux := j.group >= 0 && lower.holds(j.group) && upper.holds(j.group)
		if flux || j.group < 0 && shareField(lower, upper, j.field) && !slices.Contains(replaced, j.joint) && (axis == within || j.order < e.orders[j.field][axis]) {
			l.joints, replaced = append(l.joints, joint{field: i}), append(replaced, j.replaces...)
		}
	}
	v, across := e.space.newSurveyor(lower.box, m.time), e.space.allAxes()
	var face sample
	if v.material = lower.material; axis == within {
		var low, high vector
		for a := range across {
			low[a] = max(lower.frame.Centre[a]-lower.frame.Half[a], upper.frame.Centre[a]-upper.frame.Half[a])
			high[a] = min(lower.frame.Centre[a]+lower.frame.Half[a], upper.frame.Centre[a]+upper.frame.Half[a])
		}
		if v.thorough = len(across) == 2; v.thorough {
			low, high = lower.box.low, lower.box.high
		}
		rim := v.rim(low, high, across, m.rimRule(false))
		face = rim.pick(func(i int) bool {
			return !rim.edges[i].onFace && rim.edges[i].beyond == upper.material && rim.weights[i] > 0
		})
	} else {
		face, across = m.face(axis, lower, upper), without(across, axis)
		for _, place := range face.places {
			face.edges = append(face.edges, edge{across: v.across(place, axis, 1)})
			face.edges[len(face.edges)-1].normal[axis] = 1
		}
	}
	if face.places == nil || l.joints == nil {
		return nil
	}
	l.seam.projection, l.seam.sides[0] = m.faceModes(face, across), m.newPiece(e.seam, lower, v, face, false)
	face.places = nil
	for _, edge := range face.edges {
		face.places = append(face.places, edge.across)
	}
	l.seam.sides[1] = m.newPiece(e.seam, upper, e.space.newSurveyor(upper.box, m.time), face, false)
	return l
}

// seamJumps sets a seam's residuals.
func (r *rows) seamJumps(w *worker, z []float64, l int, to []float64) {
	link, e := r.mesh.links[l], r.mesh.equations
	modes, values := link.modes(), columns(len(e.seamJoints), link.seam.projection.Rows)
	for side, cell := range r.mesh.ends[l].Blocks {
		w.values[e.seam].EvalColumns(values, r.inputs(w, z, cell, link.seam.sides[side]))
		for j, joint := range link.joints {
			addTransposed(to[j*modes:][:modes], float64(1-2*side)*r.joints[l][j], link.seam.projection, values[joint.field])
		}
	}
	for j := range link.joints {
		r.countModes(l, to[j*modes:][:modes])
	}
}

// seamSlopes returns those of a seam's formulas, by side, entry and place.
func (r *rows) seamSlopes(w *worker, z []float64, l int) (slopes [2][][]float64) {
	e, seam := r.mesh.equations, r.mesh.links[l].seam
	for side, cell := range r.mesh.ends[l].Blocks {
		slopes[side] = columns(len(e.groups[e.seam].entries)+len(e.groups[e.seam].couplings), seam.projection.Rows)
		w.slopes[e.seam].EvalColumns(slopes[side], r.inputs(w, z, cell, seam.sides[side]))
	}
	return slopes
}

// weighMaterials weighs each by the root of how much better it conducts than the worst. What leaks in a good conductor
// must leave through a poor one, and shifts the level of a rod that floats in that by the leak times their ratio.
func (r *rows) weighMaterials(z []float64) {
	const heaviest = 1e3 // past that the factor would lose the level altogether
	m, sums, counts := r.mesh, map[float64]float64{}, map[float64]float64{}
	for l, link := range m.links {
		if link.seam == nil || m.equations.seamJoints[link.joints[0].field].group < 0 {
			continue
		}
		for side, size := range r.seamSizes(link.joints[0], r.seamSlopes(r.workers[0], z, l), func(orders) float64 { return 1 }) {
			if material := m.cells[m.ends[l].Blocks[side]].material; finite.All(math.Log(size)) {
				sums[material], counts[material] = sums[material]+math.Log(size), counts[material]+1
			}
		}
	}
	least := math.Inf(1)
	for material := range sums {
		least = min(least, sums[material]/counts[material])
	}
	for i, c := range m.cells {
		if counts[c.material] > 0 {
			ratio := math.Exp(sums[c.material]/counts[c.material] - least)
			r.blocks[i].weight, r.softness = min(math.Sqrt(ratio), heaviest), max(r.softness, ratio/100)
		}
	}
}

// seamSizes returns a joint's on each side, given that of each derivative over its field's.
func (r *rows) seamSizes(of joint, slopes [2][][]float64, steepest func(orders) float64) (sizes [2]float64) {
	g := r.mesh.equations.groups[r.mesh.equations.seam]
	for k, e := range g.entries {
		d := g.derivatives[e.derivative]
		for side := 0; side < 2 && e.residual == of.field; side++ {
			sizes[side] += r.sizes[d.field] * r.gain(d.rate) * steepest(d.by) * floats.Norm(slopes[side][k], 1) / float64(len(slopes[side][k]))
		}
	}
	return sizes
}

// findSeamSlopes works out a seam's rows of the Jacobian, on each side. With rescale, it first sets their scales.
func (r *rows) findSeamSlopes(w *worker, z []float64, l int, rescale bool) {
	m, link := r.mesh, r.mesh.links[l]
	g, modes, size, n := m.equations.groups[m.equations.seam], link.modes(), m.basis.size(), link.seam.projection.Rows
	slopes := r.seamSlopes(w, z, l)
	if rescale {
		r.rescaleSeam(l, slopes)
	}
	for side, p := range link.seam.sides {
		r.seams[l][side] = sparse.NewMatrix(m.ends[l].Rows, m.blockSize())
		for k, e := range g.entries {
			j, d := slices.Index(link.joints, joint{field: e.residual}), g.derivatives[e.derivative]
			if j < 0 {
				continue
			}
			weighted := sparse.NewMatrix(n, modes)
			for place, slope := range slopes[side][k] {
				if row := sparse.Row(weighted, place); finite.All(slope) {
					floats.ScaleTo(row, slope, sparse.Row(link.seam.projection, place))
					r.countModes(l, row)
				}
			}
			sparse.AddProduct(sparse.Part(r.seams[l][side], j*modes, d.field*size, modes, size), float64(1-2*side)*r.joints[l][j]*r.gain(d.rate), weighted, p.tables[g.tableOf[e.derivative]])
		}
	}
}

// rescaleSeam divides each joint by the geometric mean of its size on the two sides, which may be thousands of times apart.
func (r *rows) rescaleSeam(l int, slopes [2][][]float64) {
	m, link, ends := r.mesh, r.mesh.links[l], r.mesh.ends[l].Blocks
	for j, joint := range link.joints {
		sizes := r.seamSizes(joint, slopes, func(by orders) float64 {
			return max(m.cells[ends[0]].steepest(by, m.basis.axes), m.cells[ends[1]].steepest(by, m.basis.axes))
		})
		size := math.Sqrt(max(sizes[0], 1e-6*sizes[1])*max(sizes[1], 1e-6*sizes[0])) / min(r.blocks[ends[0]].weight, r.blocks[ends[1]].weight)
		if r.joints[l][j] = math.Sqrt(max(r.blocks[ends[0]].firmness, r.blocks[ends[1]].firmness)) / size; !finite.All(r.joints[l][j]) {
			r.joints[l][j] = 0
		}
	}
}
