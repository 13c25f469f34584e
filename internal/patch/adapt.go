package patch

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
)

// tailAllowance is how many times the tolerance a cell's two highest degrees may come to. Its error is far less.
const tailAllowance = 10

// residualAllowance is the same for its residuals.
const residualAllowance = 10

// roughness returns each cell's error by axis, over its even share of the mean square that is allowed. The tails show
// what a cell cannot represent, and the squares of its residuals what it gets wrong besides.
func (r *rows) roughness(weights, squares []float64, tolerance float64) []vector {
	m, sizes := r.mesh, r.sizes
	all := make([]vector, len(m.cells))
	for i, c := range m.cells {
		all[i] = m.tails(weights, sizes, i)
		share := c.volume / m.volume
		gain := share/(tailAllowance*tailAllowance) + (share+r.blocks[i].coupling*r.blocks[i].coupling*math.Sqrt(share))*squares[i]/(residualAllowance*residualAllowance)/(floats.Sum(all[i][:])+1e-100)
		floats.Scale(gain*float64(len(m.cells))/(tolerance*tolerance), all[i][:])
	}
	return all
}

// refined returns the tree with the cells halved that are rougher than some limit, and how rough the worst of those is.
func (m *mesh) refined(roughness []vector, limit float64) (tree *box, worst float64) {
	halved := map[*box]*box{}
	for i, tails := range roughness {
		if sum := floats.Sum(tails[:]); sum > limit {
			if axes := m.roughAxes(tails, i); len(axes) > 0 {
				halved[m.cells[i].box], worst = m.cells[i].box.halve(axes, false, same), max(worst, sum)
			}
		}
	}
	return m.tree.rebuild(func(b *box) *box { return cmp.Or(halved[b], b) }), worst
}

// coarsened returns a tree with those pairs of the mesh's cells merged that would still be smooth, and how many.
func (m *mesh) coarsened(tree *box, roughness []vector) (_ *box, merged int) {
	tree = tree.rebuild(func(b *box) *box {
		if b.halves == nil || b.fixed {
			return b
		}
		sum := 0.0
		for _, half := range b.halves {
			if len(m.indices[half]) != 1 || m.cells[m.indices[half][0]].material != m.cells[m.indices[b.halves[0]][0]].material {
				return b
			}
			i := m.indices[half][0]
			// The highest degree but one grows by 2 to its power.
			sum += floats.Sum(roughness[i][:]) + roughness[i][b.axis]*math.Pow(4, float64(m.basis.degree-1))
		}
		if sum > 0.1 {
			return b
		}
		merged++
		return &box{low: b.low, high: b.high}
	})
	return tree, merged
}

// adapt returns the boxes for the next step, and whether the last must be taken again on them. New boxes need a new
// factor, so once one cell is too rough, those that nearly are go with it.
func (m *marcher) adapt(weights []float64, tolerance float64) (tree *box, again bool) {
	mesh := m.rows.mesh
	if m.setup.Axes() == 0 {
		return mesh.tree, false
	}
	roughness, total := m.rows.roughness(weights, m.stepper.squares, tolerance), 0.0
	for _, tails := range roughness {
		total += floats.Sum(tails[:]) / float64(len(roughness))
	}
	tree, worst := mesh.refined(roughness, 0.5)
	if total < 0.5 && worst < 20 {
		tree, worst = mesh.tree, 0
	}
	if worst > 0 && total > 10 {
		return tree, true
	}
	if coarser, merged := mesh.coarsened(tree, roughness); worst > 0 || merged > len(mesh.cells)/8 {
		return coarser, false
	}
	return tree, false
}

// watchSources halves the boxes in which a moving source would hide during the next step.
func (m *marcher) watchSources(step float64) error {
	s := m.setup
	moving := clues{given: slices.DeleteFunc(slices.Clone(s.clues.given), func(c clue) bool { return !c.moves })}
	if len(moving.given) == 0 {
		return nil
	}
	budget, middle := mostFirst, m.time+step/2
	return m.remeshIf(m.rows.mesh.tree.rebuild(onLeaves(func(b *box) *box {
		return s.space.follow(moving, b, expr.Interval{Low: middle, High: middle}, false, &budget)
	})))
}

func (m *marcher) remeshIf(tree *box) error {
	if m.tally.bytes > m.setup.Memory/4 {
		return ErrTooLarge
	}
	if tree == m.rows.mesh.tree {
		return nil
	}
	return m.remesh(tree)
}

func (m *marcher) remesh(tree *box) (err error) {
	mesh := m.mesher.mesh(tree)
	m.state = mesh.transfer(m.rows.mesh, m.state...)
	rows, err := m.setup.newRows(mesh, m.sizes)
	if err == nil {
		m.rows = rows
		m.relax()
	}
	return err
}
