package patch

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/form"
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

// relax moves the fields of a wave as little as it takes to meet the joints and the conditions on new boxes. Those act as
// stiff springs, and any stretch that was left in them would turn into ripples that nothing damps.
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

// initial returns the initial conditions as equations in space. Their fields are the system's, then those fields' first
// derivatives in time, and so on below some order.
func (s *Setup) initial(order int) *equations {
	var fields []expr.Expr
	rename := map[expr.Expr]expr.Expr{}
	for rate := range order + 1 {
		for _, field := range s.system.Fields() {
			fields = append(fields, expr.Field(fmt.Sprint(field.Name(), " rate ", rate)))
		}
	}
	var sets []form.Set
	for _, set := range s.system.Sets {
		if _, initial := set.Region.Pinned(s.march.Index); !initial {
			continue
		}
		set.Residuals = slices.Clone(set.Residuals)
		for i, r := range set.Residuals {
			symbols := form.Derivatives(r.Lowered)
			for _, integral := range form.Integrals(r.Lowered) {
				symbols = append(symbols, form.Derivatives(integral.Args()[0])...)
			}
			for _, symbol := range symbols {
				d := s.space.derivative(symbol, s.system.Fields())
				_, by := symbol.Derivative()
				rename[symbol] = fields[min(d.rate, order)*len(s.levels)+d.field].D(slices.DeleteFunc(by, func(v expr.Expr) bool { return v == s.march.Symbol })...)
			}
			set.Residuals[i].Lowered = expr.Substitute(rename)(expr.Expand(r.Lowered))
		}
		sets = append(sets, set)
	}
	return s.space.newEquations(s.system, sets, func(set form.Set) bool { return set.Region.Dimensions() == s.Axes() }, fields)
}

// begin fits the initial conditions, on boxes fine enough for them. Regions are tested at some time of the first stretch.
func (m *marcher) begin(time float64) (err error) {
	s, order, fields := m.setup, slices.Max(m.equations.rates), len(m.setup.levels)
	if m.sizes = slices.Clone(m.pass.Sizes); m.sizes == nil {
		m.sizes = slices.Clone(s.guessed)
	}
	var sizes []float64
	for rate := range order + 1 {
		sizes = append(sizes, floats.ScaleTo(make([]float64, fields), math.Pow(10/s.march.Length(), float64(rate)), m.sizes)...)
	}
	mesher, tree := newMesher(s.initial(order), m.pass.Degree, m.time, s.Threads), s.firstTree()
	for {
		mesh := mesher.mesh(tree)
		r, err := s.newRows(mesh, sizes)
		if err != nil {
			return err
		}
		iterations, newton := 0, descent.Newton{Size: func(step []float64) float64 { return mesh.norm(step, sizes) / (1e-3 * m.pass.Tolerance) }}
		search := &descent.Search{Squares: r, Weights: mesh.flat(s.levels), Next: func() bool { iterations++; return iterations <= mostIterations }}
		r.setTime(m.time)
		r.findSlopes(search.Weights, true)
		if newton.Descend(search); !(newton.Left < 1e3) {
			return cmp.Or(s.ctx.Err(), ErrNewton)
		}
		if tree, _ = mesh.refined(r.roughness(search.Weights, r.squares(r.Residuals(search.Weights)), m.pass.Tolerance), 1); tree != mesh.tree {
			continue
		}
		m.mesher = newMesher(m.equations, m.pass.Degree, time, s.Threads)
		moving := m.mesher.mesh(tree)
		m.state = columns(order+1, len(moving.cells)*moving.blockSize())
		for c := range moving.cells {
			for i := range order * fields {
				copy(moving.of(m.state[i/fields], c, i%fields), mesh.of(search.Weights, c, i))
			}
		}
		if m.rows, err = s.newRows(moving, m.sizes); err == nil {
			m.relax()
		}
		return err
	}
}
