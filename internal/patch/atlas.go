package patch

import (
	"math"
	"slices"
)

// node is a box as it is saved: the axis and the place where it parts, and its halves. A half is the index of a node,
// or -1 less that of a patch. With an axis of [within], both halves have the whole box, and differ in material.
type node struct {
	axis   int
	at     float64
	halves [2]int
}

// atlas finds the patch that serves a place. Every place has one, in the domain or not.
type atlas struct {
	nodes  []node
	root   int
	frames []frame
	// If there are several materials: each patch's, and a place in it by which a saved model tells that again.
	materials []float64
	witnesses []vector
}

// find returns the patch whose frame is nearest, and that is of the place's material if any near one is.
func (a *atlas) find(place vector, material float64) int {
	patch, _ := a.nearest(a.root, &place, material)
	return patch
}

func (a *atlas) nearest(i int, place *vector, material float64) (patch int, distance float64) {
	if i < 0 {
		f := &a.frames[-1-i]
		for axis, x := range place {
			distance = max(distance, math.Abs(x-f.Centre[axis])-f.Half[axis]*(1+1e-9))
		}
		if a.materials != nil && a.materials[-1-i] != material {
			distance += slices.Max(f.Half[:]) / 8
		}
		return -1 - i, distance
	}
	n, side, gap := &a.nodes[i], 0, 0.0
	if n.axis != within {
		if gap = math.Abs(place[n.axis] - n.at); place[n.axis] >= n.at {
			side = 1
		}
	}
	if patch, distance = a.nearest(n.halves[side], place, material); gap < distance {
		if other, d := a.nearest(n.halves[1-side], place, material); d < distance {
			return other, d
		}
	}
	return patch, distance
}

// add takes in the leaves that have patches, and reports whether there is one.
func (a *atlas) add(b *box, patches map[*box][]int) (index int, ok bool) {
	if b.halves == nil {
		for k, i := range patches[b] {
			if k > 0 {
				a.nodes = append(a.nodes, node{axis: within, halves: [2]int{index, -1 - i}})
				index = len(a.nodes) - 1
			} else {
				index = -1 - i
			}
		}
		return index, len(patches[b]) > 0
	}
	lower, hasLower := a.add(b.halves[0], patches)
	upper, hasUpper := a.add(b.halves[1], patches)
	if !hasLower {
		return upper, hasUpper
	} else if !hasUpper {
		return lower, true
	}
	a.nodes = append(a.nodes, node{b.axis, b.halves[0].high[b.axis], [2]int{lower, upper}})
	return len(a.nodes) - 1, true
}

// grow returns a box with the cuts of one of the nodes. The axes give each of the atlas's its place in the box, or -1.
func (a *atlas) grow(b *box, i int, axes []int) *box {
	if i < 0 || a.nodes[i].axis == within {
		return b
	}
	n := a.nodes[i]
	axis, sides := axes[n.axis], n.halves[:]
	switch {
	case axis < 0:
		return a.grow(b, sides[0], axes).rebuild(onLeaves(func(b *box) *box { return a.grow(b, sides[1], axes) }))
	case n.at <= b.low[axis]:
		return a.grow(b, sides[1], axes)
	case n.at >= b.high[axis]:
		return a.grow(b, sides[0], axes)
	}
	return b.cut(axis, n.at, false, func(half *box) *box {
		side := sides[0]
		sides = sides[1:]
		return a.grow(half, side, axes)
	})
}
