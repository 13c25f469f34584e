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

// errors returns each field's estimated error on a grid, and each unknown function's standard error, with their names.
// A field has none if that was not worked out.
func (s sampler) errors(g *grid) (names []string, columns [][]float64, err error) {
	for i := range s.file.Fields {
		name, column, err := s.errorOf(g, i)
		if err != nil {
			return nil, nil, err
		}
		if column != nil {
			names, columns = append(names, name), append(columns, column)
		}
	}
	return names, columns, nil
}

func (s sampler) errorOf(g *grid, field int) (name string, column []float64, err error) {
	symbol := s.file.Fields[field].Symbol
	name = symbol.Name() + ".stderr"
	if column, err = s.solution.Band(symbol, g.points); column == nil && err == nil && !math.IsNaN(s.solution.FieldError(symbol)) {
		var columns [][]float64
		if columns, err = s.solution.ErrorMap(g.points, symbol); columns != nil {
			name, column = symbol.Name()+".error", columns[0]
		}
	}
	for i := range column {
		column[i] += 0 * g.values[field][i] // NaN where the field is
	}
	return name, column, err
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
