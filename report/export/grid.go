package export

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

// grid is the fields on evenly spaced points.
type grid struct {
	axes   []problemfile.Variable
	counts []int
	points pinn.Points // with every variable
	inside []bool
	values [][]float64 // of each field; NaN where it has no meaning
}

// doubt is how far off a field may be, at each point of a grid.
type doubt struct {
	values []float64 // or nil if that was not worked out
	band   bool      // they are an unknown function's standard errors, and no estimate of the solver's error
}

// doubts returns each field's.
func (s sampler) doubts(g *grid) ([]doubt, error) {
	symbols := s.file.FieldSymbols()
	banded := func(field expr.Expr) bool { return math.IsNaN(s.solution.FieldError(field)) }
	errs, err := s.solution.ErrorMap(g.points, slices.DeleteFunc(slices.Clone(symbols), banded)...)
	all := make([]doubt, len(symbols))
	for i := 0; i < len(symbols) && err == nil; i++ {
		d := &all[i]
		if d.band = banded(symbols[i]); d.band {
			d.values, err = s.solution.Band(symbols[i], g.points)
		} else if errs != nil {
			d.values, errs = errs[0], errs[1:]
		}
		for j := range d.values {
			d.values[j] += 0 * g.values[i][j] // NaN where the field is
		}
	}
	return all, err
}

// errors returns the doubts that there are, with names for them.
func (s sampler) errors(g *grid) (names []string, columns [][]float64, err error) {
	doubts, err := s.doubts(g)
	for i, d := range doubts {
		if d.values != nil {
			names, columns = append(names, s.file.Fields[i].Symbol.Name()+map[bool]string{false: ".error", true: ".stderr"}[d.band]), append(columns, d.values)
		}
	}
	return names, columns, err
}

// sampler makes grids of a solution.
type sampler struct {
	file     *problemfile.File
	solution *pinn.Solution
}

// ordered returns the variables of space, and then time, and then the parameters.
func ordered(file *problemfile.File) []problemfile.Variable {
	rank := func(v problemfile.Variable) int { return slices.Index([]bool{v.Space, v.Time, true}, true) }
	return slices.SortedStableFunc(slices.Values(file.Variables), func(a, b problemfile.Variable) int { return rank(a) - rank(b) })
}

// grid returns one along some axes, of at most about that many points. Any other variable has the value
// given, or else the middle of its range.
func (s sampler) grid(axes []problemfile.Variable, total float64, at pinn.Points) (g *grid, err error) {
	detail := max(1000, 100*s.solution.Windows)
	if s.solution.Model == pinn.Patches {
		detail = max(detail, (max(20*s.solution.Boxes, 2*s.solution.Steps)+999)/1000*1000)
	}
	side := min(int(math.Pow(total, 1/float64(len(axes))))/2*2, detail) + 1
	g = &grid{axes: axes, counts: slices.Repeat([]int{max(side, 2)}, len(axes))}
	var parts []pinn.Points
	for i, v := range axes {
		parts = append(parts, pinn.Line(v.Symbol, v.Low, v.High, g.counts[i]))
	}
	for _, v := range s.file.Variables {
		if at[v.Symbol] != nil {
			parts = append(parts, pinn.Points{v.Symbol: at[v.Symbol]})
		} else if !slices.Contains(axes, v) {
			parts = append(parts, pinn.Points{v.Symbol: {(v.Low + v.High) / 2}})
		}
	}
	g.points = pinn.Grid(parts...)
	if g.inside, err = s.file.Problem.Inside(g.points); err != nil {
		return nil, err
	}
	if g.values, err = s.solution.EvalAll(g.points, s.file.FieldSymbols()...); err != nil {
		return nil, err
	}
	for i, field := range s.file.Fields {
		holds, err := s.file.Problem.Inside(g.points, field.Symbol)
		if err != nil {
			return nil, err
		}
		for j := range holds {
			if !holds[j] {
				g.values[i][j] = math.NaN()
			}
		}
	}
	return g, nil
}

// exact returns a field's exact solution on a grid, or nil if it has none.
func (s sampler) exact(g *grid, field int) []float64 {
	formula, ok := s.file.Exact[s.file.Fields[field].Symbol]
	if !ok {
		return nil
	}
	values, _ := expr.Evaluate(g.points, formula) // it is of the variables alone
	return values[0]
}
