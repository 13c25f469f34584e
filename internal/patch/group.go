package patch

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// group is the residuals of one set, made ready to evaluate. Its functions take a column for each derivative, then
// for each part that depends on the place alone, and then for each that depends on the time and the
// unknowns alone, and last for each integral.
type group struct {
	region      *region.Region
	readings    expr.Points // or nil, if it has a region
	interior    bool
	weights     []float64 // of each residual
	derivatives []derivative
	tables      []orders // that those need
	tableOf     []int    // each derivative's

	ofPlace    *expr.Func  // of the axes, and then of the normal
	placeParts []expr.Expr // the formulas of that, which for readings have other columns too
	ofTime     *expr.Func  // of any time, and then of any unknowns
	times      int         // how many parts that gives
	values     *expr.Func
	slopes     *expr.Func
	entries    []entry // what each slope is of
	integrals  []int   // which of the equations' it has
	couplings  []entry // what each further slope is of, with an integral in place of a derivative

	linear   bool // no slope depends on a field
	constant bool // or on the time
}

type entry struct{ residual, derivative int }

// newGroup is for some formulas, which weigh 1 each.
func (e *equations) newGroup(formulas, fields []expr.Expr) *group {
	s, g := e.space, &group{weights: slices.Repeat([]float64{1}, len(formulas))}
	var residuals, slopes, placeParts, timeParts []expr.Expr
	for _, formula := range formulas {
		residuals = append(residuals, expr.Expand(formula))
	}
	inputs := slices.DeleteFunc(expr.Symbols(residuals...), func(e expr.Expr) bool { return e.Op() == expr.OpVar || e.Op() == expr.OpIntegral })
	for i, symbol := range inputs {
		d := s.derivative(symbol, fields)
		if !slices.Contains(g.tables, d.by) {
			g.tables = append(g.tables, d.by)
		}
		g.derivatives, g.tableOf = append(g.derivatives, d), append(g.tableOf, slices.Index(g.tables, d.by))
		for j, r := range residuals {
			if slope := expr.Diff(r, symbol); !slope.IsZero() {
				slopes, g.entries = append(slopes, slope), append(g.entries, entry{j, i})
			}
		}
	}

	integrals := form.Integrals(residuals...)
	for _, integral := range integrals {
		g.integrals = append(g.integrals, slices.Index(e.integrals, integral))
		for j, r := range residuals {
			if slope := expr.Diff(r, integral); !slope.IsZero() {
				slopes, g.couplings = append(slopes, slope), append(g.couplings, entry{j, slices.Index(e.integrals, integral)})
			}
		}
	}
	const onPlace, onTime, onField = 1, 2, 4
	depends := expr.Memo(func(e expr.Expr, depends func(expr.Expr) int) (on int) {
		switch {
		case e.IsSymbol() && e.Op() != expr.OpVar:
			return onField
		case e.IsSymbol() && (s.time >= 0 && s.domain.Index(e) == s.time || slices.Contains(s.unknowns, e)):
			return onTime
		case e.IsSymbol():
			return onPlace
		}
		for _, a := range e.Args() {
			on |= depends(a)
		}
		return on
	})
	all := 0
	for _, slope := range slopes {
		all |= depends(slope)
	}
	// A switch on a field has no slope.
	g.linear = all&onField == 0 && !slices.ContainsFunc(expr.Sort(residuals...), func(e expr.Expr) bool { return e.IsSwitch() && depends(expr.Sum(e.Tests()...))&onField != 0 })
	g.constant = g.linear && all&onTime == 0

	var placeSymbols, timeSymbols []expr.Expr
	lift := expr.Memo(func(e expr.Expr, lift func(expr.Expr) expr.Expr) expr.Expr {
		symbol := expr.Var(fmt.Sprint("part ", len(placeParts)+len(timeParts)))
		switch on := depends(e); {
		case on == onPlace:
			placeParts, placeSymbols = append(placeParts, e), append(placeSymbols, symbol)
		case on == onTime:
			timeParts, timeSymbols = append(timeParts, e), append(timeSymbols, symbol)
		case e.IsSymbol():
			return e
		default:
			return e.MapArgs(lift)
		}
		return symbol
	})
	for _, formulas := range [][]expr.Expr{residuals, slopes} {
		for i, e := range formulas {
			formulas[i] = lift(e)
		}
	}
	coordinates, time := region.Symbols(s.axes), []expr.Expr(nil)
	for _, v := range s.axes {
		coordinates = append(coordinates, v.Normal())
	}
	if s.time >= 0 {
		time = append(time, s.domain.Variables[s.time].Symbol)
	}
	inputs = slices.Concat(inputs, placeSymbols, timeSymbols, integrals)
	g.ofTime, g.values, g.slopes = compile(append(time, s.unknowns...), timeParts), compile(inputs, residuals), compile(inputs, slopes)
	g.placeParts, g.times = placeParts, len(timeParts)
	g.ofPlace, _ = expr.Compile(coordinates, placeParts) // those of readings have other columns too, and do not use this
	return g
}

// compile is for outputs whose symbols are all among the inputs.
func compile(inputs, outputs []expr.Expr) *expr.Func {
	f, err := expr.Compile(inputs, outputs)
	if err != nil {
		panic(err)
	}
	return f
}

// equations is a system on some axes: all that does not depend on the boxes.
type equations struct {
	space  *space
	fields int
	// groups has one for each stated set, then for each integrand, and last that of any seams.
	groups       []*group
	stated, seam int
	seamJoints   []seamJoint
	integrals    []expr.Expr
	orders       []orders // of each field along each axis, in the equations
	rates        []int    // and in time, in any residual

	linear, constant bool
}

// newEquations takes the sets for which a test is true to fill the axes.
func (s *space) newEquations(system *form.System, sets []form.Set, fills func(form.Set) bool, fields []expr.Expr) *equations {
	e := &equations{space: s, fields: len(fields), stated: len(sets), orders: make([]orders, len(fields)), rates: make([]int, len(fields)), linear: true, constant: true}
	for _, set := range sets {
		e.integrals = append(e.integrals, formulas(set)...)
	}
	e.integrals = form.Integrals(e.integrals...)
	for _, set := range sets {
		g := e.newGroup(formulas(set), fields)
		g.region, g.readings, g.interior = set.Region, set.Points, fills(set)
		for i, r := range set.Residuals {
			g.weights[i] = r.Weight
		}
		e.groups = append(e.groups, g)
	}
	for _, integral := range e.integrals {
		g := e.newGroup(integral.Args(), fields)
		g.region, _ = system.RegionOf(integral) // the system has been checked
		e.groups = append(e.groups, g)
	}
	for _, g := range e.groups {
		e.linear, e.constant = e.linear && g.linear, e.constant && g.constant
		for _, d := range g.derivatives {
			if e.rates[d.field] = max(e.rates[d.field], d.rate); g.interior {
				e.orders[d.field] = most(e.orders[d.field], d.by)
			}
		}
	}
	if s.label != nil {
		e.addSeams(sets, fields)
	}
	return e
}

// enforces reports whether a field has no rate, and is in no equation but those that give other fields' rates.
func (e *equations) enforces(field int) bool {
	for _, g := range e.groups {
		for j := 0; j < len(g.weights) && g.interior; j++ {
			var has, moves bool
			for _, entry := range g.entries {
				if d := g.derivatives[entry.derivative]; entry.residual == j {
					has, moves = has || d.field == field, moves || d.rate > 0
				}
			}
			if has && !moves {
				return false
			}
		}
	}
	return e.rates[field] == 0
}

// meanWeight returns how many times over the mean of a group's rows counts in a cell.
func (g *group) meanWeight(b *block) float64 {
	if g.readings != nil {
		return 1
	}
	return b.meanWeight()
}
