package table

import (
	"github.com/gopinn/gopinn/expr"
)

// tree is nested boxes around some items, which are points or simplices.
type tree struct {
	items []int32 // those of a branch are a run of these
	boxes []box   // of each branch
}

// branch is a run of a tree's items. The halves of branch i are 2i and 2i + 1.
type branch struct{ index, from, to int }

const leafItems = 6

func (b branch) isLeaf() bool { return b.to-b.from <= leafItems }

func (b branch) halves() (lower, upper branch) {
	middle := (b.from + b.to) / 2
	return branch{2 * b.index, b.from, middle}, branch{2*b.index + 1, middle, b.to}
}

func (t *tree) root() branch { return branch{1, 0, len(t.items)} }

type centred struct {
	centre vec
	item   int32
}

func newTree(count int, boxOf func(item int32) box) *tree {
	branches := 2
	for size := count; size > leafItems; size = (size + 1) / 2 {
		branches *= 2
	}
	t, all := &tree{make([]int32, count), make([]box, branches)}, make([]centred, count)
	for i := range all {
		b := boxOf(int32(i))
		all[i] = centred{b.centre(), int32(i)}
	}
	t.build(t.root(), all, boxOf)
	return t
}

// newPointTree returns a tree of some points, and those with their values in its order. So neighbours share the cache.
func newPointTree(points []vec, values []float64) (*tree, []vec, []float64) {
	t := newTree(len(points), func(i int32) box { return box{points[i], points[i]} })
	sorted, theirs := make([]vec, len(points)), make([]float64, len(points))
	for i, item := range t.items {
		sorted[i], theirs[i], t.items[i] = points[item], values[item], int32(i)
	}
	return t, sorted, theirs
}

func (t *tree) build(b branch, all []centred, boxOf func(item int32) box) {
	own := all[b.from:b.to]
	around := box{own[0].centre, own[0].centre}
	if b.isLeaf() {
		for i, c := range own {
			itemBox := boxOf(c.item)
			around.include(&itemBox.low)
			around.include(&itemBox.high)
			t.items[b.from+i] = c.item
		}
		t.boxes[b.index] = around
		return
	}
	for i := range own {
		around.include(&own[i].centre)
	}
	lower, upper := b.halves()
	partition(own, lower.to-b.from, around.high.sub(around.low).longest())
	for _, half := range [2]branch{lower, upper} {
		t.build(half, all, boxOf)
		around.include(&t.boxes[half.index].low)
		around.include(&t.boxes[half.index].high)
	}
	t.boxes[b.index] = around
}

// partition puts the n items that are lowest along an axis first, by Hoare's selection.
func partition(items []centred, n, axis int) {
	low, high := 0, len(items)-1
	for round := uint64(0); low < high; round++ {
		pivot := items[low+int(mix(round, uint64(high))%uint64(high-low+1))].centre[axis]
		i, j := low, high
		for i <= j {
			for items[i].centre[axis] < pivot {
				i++
			}
			for items[j].centre[axis] > pivot {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			low = i
		}
		if n < i {
			high = j
		}
	}
}

// closer returns the item of a branch that is closest to a place, and the square of its distance, unless none beats
// the best so far. The function gives that square for any item.
func (t *tree) closer(b branch, p *vec, square func(item int32) float64, best int32, least float64) (int32, float64) {
	if b.isLeaf() {
		for _, item := range t.items[b.from:b.to] {
			if d := square(item); d < least {
				best, least = item, d
			}
		}
		return best, least
	}
	near, far := b.halves()
	toNear, toFar := t.boxes[near.index].gap(p, p), t.boxes[far.index].gap(p, p)
	if toFar < toNear {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	if toNear < least {
		best, least = t.closer(near, p, square, best, least)
	}
	if toFar < least {
		best, least = t.closer(far, p, square, best, least)
	}
	return best, least
}

// ranges returns the range of values in each branch, given that in each item.
func (t *tree) ranges(of func(item int32) expr.Interval) []expr.Interval {
	ranges := make([]expr.Interval, len(t.boxes))
	var fill func(b branch) expr.Interval
	fill = func(b branch) expr.Interval {
		values := nothing
		if b.isLeaf() {
			for _, item := range t.items[b.from:b.to] {
				values = union(values, of(item))
			}
		} else {
			lower, upper := b.halves()
			values = union(fill(lower), fill(upper))
		}
		ranges[b.index] = values
		return values
	}
	fill(t.root())
	return ranges
}

// survey gathers the values of the items that may serve a box.
type survey struct {
	*tree
	box    box
	reach  float64         // no item further from the box than this serves it
	ranges []expr.Interval // of each branch
	// widen returns some values, with those that an item may have in the box.
	widen func(values expr.Interval, item int32) expr.Interval
}

// gather takes a branch that is small beside the box as a whole, so its time does not grow with the items in the box.
func (s *survey) gather(b branch, values expr.Interval) expr.Interval {
	switch around := &s.boxes[b.index]; {
	case around.gap(&s.box.low, &s.box.high) > s.reach*s.reach || within(s.ranges[b.index], values):
		return values
	case around.radius() < s.box.radius()/4:
		return union(values, s.ranges[b.index])
	case b.isLeaf():
		for _, item := range s.items[b.from:b.to] {
			values = s.widen(values, item)
		}
		return values
	}
	lower, upper := b.halves()
	return s.gather(upper, s.gather(lower, values))
}
