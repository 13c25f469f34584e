package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

// sampler works out quantities on grids, each at most once. Where the solution fails it gives NaN, and keeps the
// first error, so that the other files are still written.
type sampler struct {
	file       *problemfile.File
	solution   *pinn.Solution
	quantities []*quantity
	everywhere map[expr.Expr]bool // the fields with an equation that holds throughout the domain
	reached    int                // the last frame of time that pictures may show
	grids      map[string]*grid
	err        error
}

func newSampler(file *problemfile.File, solution *pinn.Solution) *sampler {
	s := &sampler{file: file, solution: solution, quantities: quantitiesOf(file), everywhere: map[expr.Expr]bool{}, reached: frameCount - 1, grids: map[string]*grid{}}
	for term := range file.Terms {
		if residual, everywhere := term.Formula(); everywhere {
			for _, field := range fieldsIn(residual) {
				s.everywhere[field] = true
			}
		}
	}
	return s
}

// findReach ends the pictures' times where an unfinished solve did, since they would be blank after that.
func (s *sampler) findReach() {
	if time, ok := timeOf(s.file.Variables); ok {
		values := s.eval(s.quantities[0].formula, s.grid(lattice{axes: []variable{time}, counts: []int{frameCount}}).points)
		if first := slices.IndexFunc(values, math.IsNaN); first > 0 {
			s.reached = first - 1
		}
	}
}

// afford returns a grid's usual number of points, or fewer if there are so many quantities that files would be huge.
func (s *sampler) afford(points float64) float64 {
	const many = 8
	return points * min(1, many/float64(len(s.quantities)))
}

func (s *sampler) ok(err error) bool {
	s.err = cmp.Or(s.err, err)
	return err == nil
}

func nans(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// inside is [pinn.Problem.Inside].
func (s *sampler) inside(points pinn.Points, fields ...expr.Expr) []bool {
	if inside, err := s.file.Problem.Inside(points, fields...); s.ok(err) {
		return inside
	}
	return make([]bool, points.Len())
}

// confined returns those of a formula's fields that may have no meaning in a part of the domain.
func (s *sampler) confined(formula expr.Expr) []expr.Expr {
	return slices.DeleteFunc(fieldsIn(formula), func(field expr.Expr) bool { return s.everywhere[field] })
}

// holds returns at which of a grid's points some fields all have a meaning.
func (s *sampler) holds(g *grid, fields []expr.Expr) []bool {
	if !g.masked || len(fields) == 0 {
		return g.inside
	}
	key := fmt.Sprint(fields)
	if g.holds[key] == nil {
		g.holds[key] = s.inside(g.points, fields...)
	}
	return g.holds[key]
}

// eval returns one formula's values.
func (s *sampler) eval(formula expr.Expr, points pinn.Points) []float64 {
	if values, err := s.solution.Eval(formula, points); s.ok(err) {
		return values
	}
	return nans(points.Len())
}

// values returns a column for each quantity.
func (s *sampler) values(g *grid, quantities ...*quantity) [][]float64 {
	return s.columns(g, quantities, func(g *grid) map[*quantity][]float64 { return g.values }, s.evalAll)
}

// errors returns each quantity's estimated error, or an unknown function's standard error, or nil if it has neither.
func (s *sampler) errors(g *grid, quantities ...*quantity) [][]float64 {
	return s.columns(g, quantities, func(g *grid) map[*quantity][]float64 { return g.errors }, s.errorAll)
}

// columns returns what is kept of some quantities on a grid, and works out what is not, in one pass through the model.
// A quantity that does not vary with every variable is worked out on its own axes alone, and once for all frames.
func (s *sampler) columns(g *grid, quantities []*quantity, kept func(*grid) map[*quantity][]float64, work func(pinn.Points, []*quantity) [][]float64) (columns [][]float64) {
	var lacking []*quantity
	for _, q := range quantities {
		if _, has := kept(g)[q]; has {
			continue
		}
		if narrow := g.narrowed(q.axes); len(narrow.axes) < len(g.axes) || len(narrow.at) < len(g.at) {
			narrow.masked = g.masked && s.fillsSpace(q.axes) && len(s.confined(q.formula)) == 0
			kept(g)[q] = s.blank(g, q, g.widen(narrow, s.columns(s.grid(narrow), []*quantity{q}, kept, work)[0]))
		} else {
			lacking = append(lacking, q)
		}
	}
	if lacking != nil {
		for i, column := range g.onInside(func(points pinn.Points) [][]float64 { return work(points, lacking) }) {
			kept(g)[lacking[i]] = s.blank(g, lacking[i], column)
		}
	}
	for _, q := range quantities {
		columns = append(columns, kept(g)[q])
	}
	return columns
}

// onInside works out some columns at the grid's points in the domain, and gives the others NaN.
func (g *grid) onInside(work func(pinn.Points) [][]float64) [][]float64 {
	if !slices.Contains(g.inside, false) || !slices.Contains(g.inside, true) {
		return work(g.points)
	}
	var indices []int
	for i, inside := range g.inside {
		if inside {
			indices = append(indices, i)
		}
	}
	columns := work(g.points.Pick(indices))
	for k, column := range columns {
		if column != nil {
			columns[k] = nans(len(g.inside))
			for i, x := range column {
				columns[k][indices[i]] = x
			}
		}
	}
	return columns
}

// blank puts NaN in a quantity's column wherever it has no meaning.
func (s *sampler) blank(g *grid, q *quantity, column []float64) []float64 {
	holds := s.holds(g, s.confined(q.formula))
	for i := range column {
		if !holds[i] {
			column[i] = math.NaN()
		}
	}
	return column
}

func (s *sampler) evalAll(points pinn.Points, quantities []*quantity) [][]float64 {
	var formulas []expr.Expr
	for _, q := range quantities {
		formulas = append(formulas, q.formula)
	}
	columns, err := s.solution.EvalAll(points, formulas...)
	if err != nil { // one formula's fault should not cost the others their values
		columns = nil
		for _, formula := range formulas {
			columns = append(columns, s.eval(formula, points))
		}
	}
	return columns
}

func (s *sampler) errorAll(points pinn.Points, quantities []*quantity) [][]float64 {
	columns := make([][]float64, len(quantities))
	var formulas []expr.Expr
	var places []int
	for i, q := range quantities {
		if q.kind != unknownFunction {
			formulas, places = append(formulas, q.formula), append(places, i)
		} else if band, err := s.solution.Band(q.formula, points); s.ok(err) {
			columns[i] = band
		}
	}
	if errs, err := s.solution.ErrorMap(points, formulas...); s.ok(err) {
		for i, column := range errs {
			columns[places[i]] = column
		}
	}
	return columns
}

// exact returns a quantity's exact solution on a grid, or nil if it has none.
func (s *sampler) exact(g *grid, q *quantity) []float64 {
	formula, ok := s.file.Exact[q.formula]
	if !ok {
		return nil
	}
	values, err := expr.Evaluate(g.points, formula)
	if !s.ok(err) {
		return nil
	}
	return values[0]
}

// trueError returns a quantity's distance from its exact solution, or nil if it has none.
func (s *sampler) trueError(g *grid, q *quantity) []float64 {
	errs, values := s.exact(g, q), s.values(g, q)[0]
	for i, x := range errs {
		errs[i] = math.Abs(values[i] - x)
	}
	return errs
}

// named is columns with their headings.
type named struct {
	names   []string
	columns [][]float64
}

func (n named) and(more named) named {
	return named{slices.Concat(n.names, more.names), slices.Concat(n.columns, more.columns)}
}

func (s *sampler) namedValues(g *grid, quantities []*quantity) named {
	n := named{columns: s.values(g, quantities...)}
	for _, q := range quantities {
		n.names = append(n.names, q.name)
	}
	return n
}

// namedErrors has only those that are known.
func (s *sampler) namedErrors(g *grid, quantities []*quantity) (n named) {
	for i, column := range s.errors(g, quantities...) {
		if column != nil {
			n.names, n.columns = append(n.names, quantities[i].errorName()), append(n.columns, column)
		}
	}
	return n
}
