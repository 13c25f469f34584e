package patch

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// clues are what a system's formulas say of where to look, before any point has been tried.
type clues struct {
	given []clue
	pins  map[expr.Expr][]float64 // the values at which there are conditions
}

// clue is a formula of the variables alone, and the ranges in which it counts.
type clue struct {
	formula expr.Expr
	within  ranges
	moves   bool // it has a peak whose place changes with time
	onEdge  bool // it counts only on the boundary
	knotted []knotted
}

type ranges = map[expr.Expr]expr.Interval

func findClues(system *form.System) (c clues) {
	c.pins = map[expr.Expr][]float64{}
	known := expr.Memo(func(e expr.Expr, known func(expr.Expr) bool) bool {
		return !e.IsSymbol() && !slices.ContainsFunc(e.Args(), func(a expr.Expr) bool { return !known(a) }) || system.Domain.Index(e) >= 0
	})
	for _, set := range system.Sets {
		if set.Region == nil {
			continue
		}
		within := ranges{}
		for i, v := range system.Domain.Variables {
			if value, pinned := set.Region.Pinned(i); pinned {
				within[v.Symbol], c.pins[v.Symbol] = expr.Interval{Low: value, High: value}, append(c.pins[v.Symbol], value)
			}
		}
		var formulas []expr.Expr
		for _, test := range set.Region.Tests() {
			formulas = append(formulas, test.Step())
		}
		for _, r := range set.Residuals {
			formulas = append(formulas, expr.SortUntil(func(e expr.Expr) bool { return known(e) || e.IsSymbol() }, expr.Expand(r.Lowered))...)
		}
		for _, formula := range slices.DeleteFunc(formulas, func(e expr.Expr) bool { return !known(e) }) {
			for _, e := range eitherSide(formula, system.Materials.Shapes) {
				if e.Op() != expr.OpConst && !e.IsSymbol() {
					c.given = append(c.given, clue{formula: e, within: within, onEdge: set.Region.OnBoundary() && set.Region.Inner() == nil, knotted: knottedIn(e, system.Domain)})
				}
			}
		}
	}
	return c
}

// eitherSide returns a formula as it is inside some shapes, and as it is outside them. Their own outlines say where they are.
func eitherSide(formula expr.Expr, shapes []*geometry.Shape) []expr.Expr {
	inside, outside := map[expr.Expr]expr.Expr{}, map[expr.Expr]expr.Expr{}
	for _, part := range expr.Sort(formula) {
		if in, is := part.Function().(region.Indicator); is && slices.Contains(shapes, in.Shape) {
			inside[part], outside[part] = expr.Const(1), expr.Const(0)
		}
	}
	return slices.Compact([]expr.Expr{expr.Substitute(inside)(formula), expr.Substitute(outside)(formula)})
}

// in returns the part of a box in which a clue counts, or nil.
func (c clue) in(box ranges) ranges {
	box = maps.Clone(box)
	for v, pin := range c.within {
		if box[v].Low > pin.Low || box[v].High < pin.High {
			return nil
		}
		box[v] = pin
	}
	return box
}

// mostBreaks is how many a variable may have. Past that a formula is too rough for its switches to matter one by one.
const mostBreaks = 20_000

// breaks returns the values of a variable, well inside a box, where a formula switches or a condition holds.
func (c clues) breaks(box ranges, v region.Variable) []float64 {
	found, slack := slices.Clone(c.pins[v.Symbol]), 1e-10*v.Length()
	inner := expr.Interval{Low: box[v.Symbol].Low + slack, High: box[v.Symbol].High - slack}
	for _, given := range c.given {
		within := given.in(box)
		if _, pinned := given.within[v.Symbol]; within == nil || pinned || !given.formula.Contains(expr.Expr.IsSwitch) {
			continue
		}
		visits, bent := 0, []knotted(nil)
		for _, k := range given.knotted {
			if slices.Equal(expr.Symbols(k.argument), []expr.Expr{v.Symbol}) {
				if straight, ok := k.straight(v.Symbol, inner); ok {
					found = append(found, straight...)
				} else {
					bent = append(bent, k)
				}
			}
		}
		var search func(expr.Interval)
		search = func(span expr.Interval) {
			open := false
			within[v.Symbol], visits = span, visits+1
			bound := expr.Bounds(within, func(e expr.Expr) { open = open || slices.Equal(expr.Symbols(e.Args()[0]), []expr.Expr{v.Symbol}) })
			bound(given.formula)
			for _, k := range bent {
				reach := bound(k.argument)
				reach.High = math.Nextafter(reach.High, math.Inf(1))
				open = open || len(expr.KnotsWithin(k.function, k.index, reach)) > 0
			}
			switch middle := (span.Low + span.High) / 2; {
			case !open || visits > 100*mostBreaks/10:
			case span.High-span.Low < 1e-14*v.Length() || middle == span.Low || middle == span.High:
				found = append(found, middle)
			default:
				search(expr.Interval{Low: span.Low, High: middle})
				search(expr.Interval{Low: middle, High: span.High})
			}
		}
		search(inner)
	}
	slices.Sort(found)
	found = slices.DeleteFunc(found, func(x float64) bool { return x < inner.Low || x > inner.High })
	return slices.CompactFunc(found, func(a, b float64) bool { return math.Abs(a-b) < slack })
}

// hidden returns the variables of a formula that has a peak in a box which evenly spread points miss, such as a
// narrow source. It looks where interval bounds leave room for one, and believes only a value that it has seen.
func (c clue) hidden(box ranges) []expr.Expr {
	const along, tries = 9, 150
	if box = c.in(box); box == nil {
		return nil
	}
	variables := slices.DeleteFunc(expr.Symbols(c.formula), func(v expr.Expr) bool { return box[v].Low == box[v].High })
	for _, v := range variables { // a switch at the very edge is no peak
		slack := 1e-9 * (box[v].High - box[v].Low)
		box[v] = expr.Interval{Low: box[v].Low + slack, High: box[v].High - slack}
	}
	value := func(box ranges, shares func(i int) float64) float64 {
		point := maps.Clone(box)
		for i, v := range variables {
			x := box[v].Low + shares(i)*(box[v].High-box[v].Low)
			point[v] = expr.Interval{Low: x, High: x}
		}
		return expr.Bounds(point, nil)(c.formula).Low
	}
	var seen []float64
	for k := range along * len(variables) * len(variables) {
		if x := value(box, func(i int) float64 {
			return math.Mod(float64(k+1)*math.Sqrt(float64(2+i*i+i/2*2)), 1)
		}); finite.All(x) {
			seen = append(seen, x)
		}
	}
	if slices.Sort(seen); len(seen) < 3 {
		return nil
	}
	// One point may hit a peak by luck, and a solve's own points would not.
	low, high := seen[1], seen[len(seen)-2]
	// A peak counts if it stands out by twice what the points have seen, and by more than rounding.
	excess := func(bounds expr.Interval) float64 {
		return max(bounds.High-high, low-bounds.Low) - 2*(high-low) - 1e-6*max(math.Abs(low), math.Abs(high)) - 1e-100
	}
	type part struct {
		box    ranges
		excess float64
		depth  int
	}
	parts := []part{{box, excess(expr.Bounds(box, nil)(c.formula)), 0}}
	for try := 0; try < tries && len(parts) > 0 && len(variables) > 0; try++ {
		best := parts[len(parts)-1]
		if parts = parts[:len(parts)-1]; !(best.excess > 0) || math.IsInf(best.excess, 0) && best.depth > 8 {
			continue // a pole is no peak
		}
		if x := value(best.box, func(int) float64 { return 0.5 }); finite.All(x, best.excess) && excess(expr.Interval{Low: x, High: x}) > best.excess/4 {
			return variables
		}
		v := variables[best.depth%len(variables)]
		span := best.box[v]
		for _, half := range []expr.Interval{{Low: span.Low, High: (span.Low + span.High) / 2}, {Low: (span.Low + span.High) / 2, High: span.High}} {
			within := maps.Clone(best.box)
			within[v] = half
			parts = append(parts, part{within, excess(expr.Bounds(within, nil)(c.formula)), best.depth + 1})
		}
		slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.excess, b.excess) })
	}
	return nil
}

// height returns about how far a formula's values range in a box, at the most.
func (c clue) height(box ranges) float64 {
	if box = c.in(box); box == nil {
		return 0
	}
	bounds := expr.Bounds(box, nil)(c.formula)
	return bounds.High - bounds.Low
}

// peaks returns the variables along which a box hides a peak. The flank of one that lies elsewhere does not count.
func (c clues) peaks(box, whole ranges) []expr.Expr {
	for _, given := range c.given {
		if given.moves && c.pins != nil {
			continue
		}
		if tallest := given.height(whole); given.height(box) > 1e-4*tallest || math.IsInf(tallest, 0) {
			if variables := given.hidden(box); variables != nil {
				return variables
			}
		}
	}
	return nil
}

// pulse reports whether a stretch of time hides a peak that does not move.
func (c clues) pulse(box, whole ranges, time expr.Expr) bool {
	still := clues{given: slices.DeleteFunc(slices.Clone(c.given), func(c clue) bool { return c.moves || !slices.Contains(expr.Symbols(c.formula), time) })}
	return slices.Contains(still.peaks(box, whole), time)
}
