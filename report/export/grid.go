package export

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
)

// About how many points a grid has. A table, a mesh and a picture that ask for the same one share its values.
const (
	finePoints   = 40_000 // a mesh or a map
	framePoints  = 20_000 // one of a series in time
	coarsePoints = 10_000 // errors.csv, or a slice of a solid
	curvePoints  = 200    // where each may cost a quadrature
)

// fixed is the values of some variables that are no axes of a grid. Any other is at the middle of its range.
type fixed map[expr.Expr]float64

func (f fixed) of(v variable) float64 {
	if x, ok := f[v.Symbol]; ok {
		return x
	}
	return (v.Low + v.High) / 2
}

func (f fixed) with(v variable, x float64) fixed {
	more := fixed{}
	maps.Copy(more, f)
	more[v.Symbol] = x
	return more
}

// lattice is evenly spaced points along some axes, the last of which varies fastest.
type lattice struct {
	axes   []variable
	counts []int
	at     fixed
	masked bool // whether the points outside the domain are left out
}

// grid is a lattice, and what has been worked out on it. Its columns are shared, and so never change.
type grid struct {
	lattice
	points         pinn.Points // with every variable
	inside         []bool
	holds          map[string][]bool       // by the fields that have a meaning there
	values, errors map[*quantity][]float64 // NaN where a quantity has no meaning; an error is nil if it is not known
}

// counts returns how many points each axis has, for about some total. Cells are about square in space, and each
// count is odd, so that the middle is a point.
func (s *sampler) counts(axes []variable, total float64) []int {
	detail := max(1000, 100*s.solution.Windows)
	if s.solution.Model == pinn.Patches {
		detail = max(detail, (max(20*s.solution.Boxes, 2*s.solution.Steps)+999)/1000*1000)
	}
	lengths, product := shownLengths(spaceOf(axes)), 1.0
	for _, length := range lengths {
		product *= length
	}
	counts, side := make([]int, len(axes)), math.Pow(total, 1/float64(len(axes)))
	for i := range axes {
		share := 1.0
		if i < len(lengths) { // space comes first
			share = lengths[i] / math.Pow(product, 1/float64(len(lengths)))
		}
		counts[i] = max(min(int(side*share+1e-6)/2*2, detail), 2) + 1
	}
	return counts
}

// countsFor is counts, with fewer points if some quantities would need too many quadratures.
func (s *sampler) countsFor(quantities []*quantity, axes []variable, total float64) []int {
	for {
		counts := s.counts(axes, total)
		if total < 1 || !slices.ContainsFunc(quantities, func(q *quantity) bool { return s.tooCostly(q, axes, counts) }) {
			return counts
		}
		total *= 0.9
	}
}

// tooCostly counts an integral's quadratures: one for each distinct value of what it varies with.
func (s *sampler) tooCostly(q *quantity, axes []variable, counts []int) bool {
	const mostAlongLines, mostOverAreas = 3000, 250 // one has some 100 points on a line, and up to 10,000 otherwise
	for _, varies := range q.integrals {
		quadratures := 1
		for i, v := range axes {
			if slices.Contains(varies, v.Symbol) {
				quadratures *= counts[i]
			}
		}
		if quadratures > mostAlongLines || quadratures > mostOverAreas && len(s.file.Variables)-len(varies) > 1 {
			return true
		}
	}
	return false
}

// gridOf returns one for some quantities, of about some total of points, without those outside the domain.
func (s *sampler) gridOf(quantities []*quantity, axes []variable, total float64, at fixed) *grid {
	return s.grid(lattice{axes, s.countsFor(quantities, axes, total), at, true})
}

func (s *sampler) grid(l lattice) *grid {
	var parts []pinn.Points
	key := fmt.Sprint(l.counts, l.masked)
	for i, v := range l.axes {
		parts, key = append(parts, pinn.Line(v.Symbol, v.Low, v.High, l.counts[i])), key+" "+v.Symbol.Name()
	}
	for _, v := range s.file.Variables {
		if !slices.Contains(l.axes, v) {
			parts, key = append(parts, pinn.Points{v.Symbol: {l.at.of(v)}}), key+fmt.Sprint(" ", l.at.of(v))
		}
	}
	if s.grids[key] == nil {
		g := &grid{lattice: l, points: pinn.Grid(parts...), holds: map[string][]bool{}, values: map[*quantity][]float64{}, errors: map[*quantity][]float64{}}
		if l.masked {
			g.inside = s.inside(g.points)
		} else {
			g.inside = slices.Repeat([]bool{true}, g.points.Len())
		}
		s.grids[key] = g
	}
	return s.grids[key]
}

// narrowed returns the lattice with only those of its axes and fixed values that are among some variables.
func (l lattice) narrowed(axes []variable) lattice {
	narrow := lattice{at: fixed{}}
	for _, v := range axes {
		if x, ok := l.at[v.Symbol]; ok {
			narrow.at[v.Symbol] = x
		}
	}
	for i, v := range l.axes {
		if slices.Contains(axes, v) {
			narrow.axes, narrow.counts = append(narrow.axes, v), append(narrow.counts, l.counts[i])
		}
	}
	return narrow
}

// widen repeats a column of a narrowed lattice along the axes that it lacks.
func (l lattice) widen(narrow lattice, column []float64) []float64 {
	if column == nil {
		return nil
	}
	sources := []int{0}
	for i, v := range l.axes {
		longer, own := make([]int, 0, len(sources)*l.counts[i]), slices.Contains(narrow.axes, v)
		for _, source := range sources {
			for k := range l.counts[i] {
				if own {
					longer = append(longer, source*l.counts[i]+k)
				} else {
					longer = append(longer, source)
				}
			}
		}
		sources = longer
	}
	return pick(column, sources)
}

func pick(column []float64, indices []int) []float64 {
	picked := make([]float64, len(indices))
	for i, index := range indices {
		picked[i] = column[index]
	}
	return picked
}

// moments returns n evenly spaced values of a variable, with both ends.
func moments(v variable, n int) []float64 { return pinn.Line(v.Symbol, v.Low, v.High, n)[v.Symbol] }
