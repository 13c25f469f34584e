package export

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report/plots"
)

// velocities returns the pairs of fields that are flows in a plane: those whose divergence an equation conserves.
// The rows of a stress have such equations too, but they share a field, and the components of a flow do not.
func velocities(file *problemfile.File) (pairs [][2]expr.Expr) {
	space := spaceOf(file.Variables)
	if len(space) != 2 {
		return nil
	}
	var residuals []expr.Expr
	for term := range file.Terms {
		residual, _ := term.Formula()
		residuals = append(residuals, expr.Expand(residual))
	}
	found := map[[2]expr.Expr]bool{}
	uses := map[expr.Expr]int{}
	for _, residual := range residuals {
		for _, pair := range conserved(residual, space[0].Symbol, space[1].Symbol) {
			if !found[pair] {
				found[pair] = true
				uses[pair[0]]++
				uses[pair[1]]++
			}
		}
	}
	for _, u := range file.FieldSymbols() {
		for _, v := range file.FieldSymbols() {
			if found[[2]expr.Expr{u, v}] && uses[u] == 1 && uses[v] == 1 {
				pairs = append(pairs, [2]expr.Expr{u, v})
			}
		}
	}
	return pairs
}

// conserved returns the pairs (u, v) that a residual has as c (u_x + v_y) + r, where r has no field's own value but as
// a factor of u or v. That takes in h_t + (h u)_x + (h v)_y. It leaves out Hooke's law, which equates strains to a stress.
func conserved(residual, x, y expr.Expr) (pairs [][2]expr.Expr) {
	symbols := expr.Symbols(residual)
	by := func(variable expr.Expr) (fields []expr.Expr) {
		for _, symbol := range symbols {
			if field, variables := symbol.Derivative(); isField(field) && slices.Equal(variables, []expr.Expr{variable}) {
				fields = append(fields, field)
			}
		}
		return fields
	}
	for _, u := range by(x) {
		for _, v := range by(y) {
			factor := expr.Diff(residual, u.D(x))
			own := func(symbol expr.Expr) bool {
				field, _ := symbol.Derivative()
				return field == u || field == v
			}
			if u == v || factor.Contains(own) || !alike(factor, expr.Diff(residual, v.D(y))) {
				continue
			}
			still := map[expr.Expr]expr.Expr{u: expr.Const(0), v: expr.Const(0), u.D(x): expr.Const(0), v.D(y): expr.Const(0)}
			rest := expr.Symbols(expr.Substitute(still)(residual))
			if !slices.ContainsFunc(rest, isField) && !slices.ContainsFunc(rest, own) {
				pairs = append(pairs, [2]expr.Expr{u, v})
			}
		}
	}
	return pairs
}

// alike reports whether two formulas agree at a few arbitrary values of their symbols, as x/x and 1 do.
func alike(a, b expr.Expr) bool {
	if a == b {
		return true
	}
	points := expr.Points{}
	for i, symbol := range expr.Symbols(a, b) {
		points[symbol] = []float64{1 / (math.Phi + float64(i)), math.E + float64(i)}
	}
	values, err := expr.Evaluate(points, a.Div(b))
	return err == nil && !slices.ContainsFunc(values[0], func(ratio float64) bool { return !(math.Abs(ratio-1) < 1e-12) })
}

// flows draws each one's streamlines over its speed, at the last time.
func (e *exporter) flows() {
	var panels []plots.Panel
	for _, pair := range velocities(e.file) {
		var parts []*quantity
		for _, field := range pair {
			parts = append(parts, e.quantities[slices.Index(e.file.FieldSymbols(), field)])
		}
		space, frames := meshAxes(e.file)
		c := &cut{plane: planesOf(space, flowSide, [2]int{0, 1})[0], grid: e.gridOf(parts, space, e.meshPoints(), frames[min(e.reached, len(frames)-1)]), outlines: map[string]*plots.Outline{}}
		velocity := e.values(c.grid, parts...)
		speed := make([]float64, len(velocity[0]))
		for i := range speed {
			speed[i] = math.Hypot(velocity[0][i], velocity[1][i])
		}
		m := e.mapOf(c, pair[0].Mul(pair[1]), fmt.Sprintf("streamlines and speed of (%v, %v)%s", pair[0], pair[1], placeOf(c.grid, parts[0])), speed)
		m.Streamlines = plots.Streamlines(c.raster(velocity[0]), c.raster(velocity[1]), c.size)
		panels = append(panels, m.Panel())
	}
	if panels != nil {
		e.draw(flowFile, panels)
	}
}
