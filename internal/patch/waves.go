package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ripples reports whether the equations are those of waves. Those do not damp the ripples that the boxes' own error sets
// off, which give a step's error a part that hardly falls with its length. Shorter steps would not help.
func (m *marcher) ripples() bool { return m.setup.Axes() > 0 && slices.Max(m.equations.rates) > 1 }

// relax moves the fields of a wave as little as it takes to meet the joints and the conditions on new boxes. Those act as
// stiff springs, and any stretch that was left in them would turn into ripples that last.
func (m *marcher) relax() {
	if !m.ripples() {
		return
	}
	r, z := m.rows, m.rows.mesh.zeros()
	r.bases, r.step, r.rigid = slices.Clone(m.state), 1e-9*m.setup.march.Length(), true
	r.setTime(m.time)
	r.findSlopes(z, true)
	r.Factor(r.LeastDamping()) // it fails only if the context has ended
	for range 3 {
		residuals := r.Residuals(z)
		floats.Sub(residuals, r.only(residuals, func(g *group) bool { return g.interior }))
		r.bases[0] = floats.AddTo(r.mesh.zeros(), r.bases[0], r.Step(residuals))
	}
	m.state, r.rigid = slices.Replace(slices.Clone(m.state), 0, 1, r.bases[0]), false
}

// calm takes a little from the terms of highest degree in a wave's velocity, after each step. Least squares lets ripples as
// small as a box grow slowly, and over many periods they would swamp the wave. The low degrees that carry it lose next to nothing.
// A cut box is left alone, since its terms mean little by themselves.
func (m *marcher) calm() {
	const strength, sharpness = 0.3, 36
	if !m.ripples() {
		return
	}
	mesh := m.rows.mesh
	kept := make([]float64, len(mesh.basis.degrees))
	for i, d := range mesh.basis.degrees {
		kept[i] = 1 - strength*math.Pow(float64(d[0]+d[1]+d[2])/float64(mesh.basis.degree), sharpness)
	}
	for c, cell := range mesh.cells {
		for field, rate := range m.equations.rates {
			if rate > 1 && cell.full {
				floats.Mul(mesh.of(m.state[rate-1], c, field), kept)
			}
		}
	}
}
