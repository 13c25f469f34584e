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
