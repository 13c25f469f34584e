package patch

import (
	"slices"
)

// box is a node of a tree that covers the axes. Boxes never change, so meshes share those that they have in common.
type box struct {
	low, high vector
	halves    []*box // none in a leaf
	axis      int    // along which they part
	fixed     bool   // they may not be merged: the geometry or a formula calls for them
}

func (b *box) width(axis int) float64 { return b.high[axis] - b.low[axis] }

func (b *box) middle(axis int) float64 { return (b.low[axis] + b.high[axis]) / 2 }

func (b *box) has(place vector) bool {
	for a, x := range place {
		if x < b.low[a] || x > b.high[a] {
			return false
		}
	}
	return true
}

// near reports whether a place is in the box, or outside it by under a hundredth of another's widths.
func (b *box) near(place vector, other *box) bool {
	for a, x := range place {
		if margin := other.width(a) / 100; x < b.low[a]-margin || x > b.high[a]+margin {
			return false
		}
	}
	return true
}

// cut returns the box in two parts, each of which a function may cut further.
func (b *box) cut(axis int, at float64, fixed bool, then func(*box) *box) *box {
	lower, upper := &box{low: b.low, high: b.high}, &box{low: b.low, high: b.high}
	lower.high[axis], upper.low[axis] = at, at
	return &box{b.low, b.high, []*box{then(lower), then(upper)}, axis, fixed}
}

// halve returns the box halved along each of some axes, with a function applied to each part.
func (b *box) halve(axes []int, fixed bool, then func(*box) *box) *box {
	if len(axes) == 0 {
		return then(b)
	}
	return b.cut(axes[0], b.middle(axes[0]), fixed, func(half *box) *box { return half.halve(axes[1:], fixed, then) })
}

func same(b *box) *box { return b }

// rebuild returns the tree with each box replaced, from the leaves up.
func (b *box) rebuild(replace func(*box) *box) *box {
	if b.halves != nil {
		if halves := []*box{b.halves[0].rebuild(replace), b.halves[1].rebuild(replace)}; !slices.Equal(halves, b.halves) {
			b = &box{b.low, b.high, halves, b.axis, b.fixed}
		}
	}
	return replace(b)
}

// onLeaves returns a replacement that changes only leaves.
func onLeaves(change func(*box) *box) func(*box) *box {
	return func(b *box) *box {
		if b.halves != nil {
			return b
		}
		return change(b)
	}
}

// leaves visits those in the boxes that a test lets through.
func (b *box) leaves(enter func(*box) bool, visit func(*box)) {
	if enter != nil && !enter(b) {
		return
	}
	if b.halves == nil {
		visit(b)
	}
	for _, half := range b.halves {
		half.leaves(enter, visit)
	}
}
