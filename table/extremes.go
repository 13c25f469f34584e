package table

import "github.com/gopinn/gopinn/expr"

// block is a box of indices, without those in to.
type block struct{ from, to [3]int }

func (b block) count() int {
	return max(b.to[0]-b.from[0], 0) * max(b.to[1]-b.from[1], 0) * max(b.to[2]-b.from[2], 0)
}

func (b block) shared(other block) block {
	for arg := range b.from {
		b.from[arg], b.to[arg] = max(b.from[arg], other.from[arg]), min(b.to[arg], other.to[arg])
	}
	return b
}

func (b block) halves() (lower, upper block) {
	longest := 0
	for arg := range b.from {
		if b.to[arg]-b.from[arg] > b.to[longest]-b.from[longest] {
			longest = arg
		}
	}
	lower, upper = b, b
	middle := (b.from[longest] + b.to[longest]) / 2
	lower.to[longest], upper.from[longest] = middle, middle
	return lower, upper
}

// extremes finds the least and greatest numbers in any block of an array, from those of its halves, quarters and so on.
type extremes struct {
	numbers []float64
	whole   block
	ranges  []expr.Interval // the halves of block i are 2i and 2i + 1
}

const smallestBlock = 32

func newExtremes(numbers []float64, sizes [3]int) *extremes {
	e := &extremes{numbers: numbers, whole: block{to: sizes}}
	e.fill(1, e.whole)
	return e
}

func (e *extremes) fill(node int, b block) (values expr.Interval) {
	if b.count() <= smallestBlock {
		values = e.scan(b, nothing)
	} else {
		lower, upper := b.halves()
		values = union(e.fill(2*node, lower), e.fill(2*node+1, upper))
	}
	if node >= len(e.ranges) {
		e.ranges = append(e.ranges, make([]expr.Interval, node+1-len(e.ranges))...)
	}
	e.ranges[node] = values
	return values
}

func (e *extremes) scan(b block, values expr.Interval) expr.Interval {
	for i := b.from[0]; i < b.to[0]; i++ {
		for j := b.from[1]; j < b.to[1]; j++ {
			values = include(values, e.numbers[(i*e.whole.to[1]+j)*e.whole.to[2]:][b.from[2]:b.to[2]]...)
		}
	}
	return values
}

// in returns the range of the numbers in a block. That of a large one may take in some next to it, which saves
// following its whole surface.
func (e *extremes) in(wanted block) expr.Interval {
	const share = 256
	return e.search(1, e.whole, wanted, wanted.count()/share, nothing)
}

func (e *extremes) search(node int, b, wanted block, grain int, values expr.Interval) expr.Interval {
	shared := b.shared(wanted)
	switch {
	case shared.count() == 0 || within(e.ranges[node], values):
		return values
	case shared == b || b.count() <= grain:
		return union(values, e.ranges[node])
	case b.count() <= smallestBlock:
		return e.scan(shared, values)
	}
	lower, upper := b.halves()
	return e.search(2*node+1, upper, wanted, grain, e.search(2*node, lower, wanted, grain, values))
}
