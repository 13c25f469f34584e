package patch

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
)

// follow cuts a box where formulas switch, and halves it while it hides a peak, during some stretch of time.
func (s *space) follow(c clues, b *box, time expr.Interval, fixed bool, budget *int) *box {
	further := func(part *box) *box { return s.follow(c, part, time, fixed, budget) }
	if *budget--; *budget < -mostCuts {
		return b
	}
	within := s.bounds(b, time)
	for a := 0; a < len(s.axes) && fixed; a++ {
		if breaks := c.breaks(within, s.axes[a]); len(breaks) > 0 && s.canHalve(b, a) {
			// A cut near the edge would leave a sliver beside a large box.
			at := slices.MinFunc(breaks, func(x, y float64) int { return cmp.Compare(math.Abs(x-b.middle(a)), math.Abs(y-b.middle(a))) })
			if math.Abs(at-b.middle(a)) > 0.4*b.width(a) {
				at = b.middle(a)
			}
			return b.cut(a, at, true, further)
		}
	}
	if *budget < 0 {
		return b
	}
	peaks := c.peaks(within, s.bounds(s.whole(), time))
	if peaks != nil && !s.hasBoundary(b) {
		peaks = clues{slices.DeleteFunc(slices.Clone(c.given), func(c clue) bool { return c.onEdge }), c.pins}.peaks(within, s.bounds(s.whole(), time))
	}
	axes := slices.DeleteFunc(slices.Clone(s.allAxes()), func(a int) bool { return !slices.Contains(peaks, s.axes[a].Symbol) || !s.canHalve(b, a) })
	if len(axes) == 0 {
		return b
	}
	return b.halve(axes, fixed, further)
}

// hasBoundary reports whether a box may hold some of the domain's.
func (s *space) hasBoundary(b *box) bool {
	for a, v := range s.axes[:s.spatial] {
		if b.low[a] == v.Low || b.high[a] == v.High {
			return true
		}
	}
	return s.domain.Shape() != nil
}

// mostFirst is how many boxes the formulas' peaks may call for at once, and mostCuts how many more their switches may.
const mostFirst, mostCuts = 4000, 40_000

// firstBoxes returns the tree to start from: a tree's boxes, cut as the shapes and the formulas ask, and about square.
func (s *space) firstBoxes(tree *box, c clues, time expr.Interval) *box {
	shortest, budget := math.Inf(1), mostFirst
	for _, v := range s.axes[:s.spatial] {
		shortest = min(shortest, v.Length())
	}
	thinnest := map[bool]float64{false: 0.1, true: 0.3}[len(s.axes) == 3] // share of an axis that is cut to make boxes square
	var even func(*box) *box
	even = func(b *box) *box {
		for a, v := range s.axes {
			if share := b.width(a) / v.Length(); share > 0.6 || v.Spatial() && b.width(a) > 0.75*shortest && share > thinnest {
				return b.cut(a, b.middle(a), true, even)
			}
		}
		return b
	}
	return s.fitShapes(tree).rebuild(onLeaves(func(b *box) *box { return s.follow(c, b, time, true, &budget) })).rebuild(onLeaves(even))
}
