package table

import (
	"cmp"
	"slices"
)

// rounding is how far apart two coordinates of one grid line may be, over the largest coordinate: 0.1 + 0.2 is not 0.3.
const rounding = 1e-14

// lattice is the grid through every value that each argument has. The rows fill it, or else are scattered on it.
type lattice struct {
	levels [][]float64 // of each argument, rising
	nodes  []int       // of each row, counted with the last argument fastest
}

func newLattice(args []Argument, tolerance float64) *lattice {
	l := &lattice{nodes: make([]int, len(args[0].Values))}
	for _, a := range args {
		sorted := slices.Clone(a.Values)
		slices.Sort(sorted)
		apart := tolerance * max(-sorted[0], sorted[len(sorted)-1])
		levels := sorted[:1]
		for _, x := range sorted {
			if x-levels[len(levels)-1] > apart {
				levels = append(levels, x)
			}
		}
		finder := newFinder(levels)
		for row, x := range a.Values {
			l.nodes[row] = l.nodes[row]*len(levels) + finder.find(x)
		}
		l.levels = append(l.levels, levels)
	}
	return l
}

// size returns the number of nodes. MaxRows cubed fits in an int.
func (l *lattice) size() int {
	size := 1
	for _, levels := range l.levels {
		size *= len(levels)
	}
	return size
}

func (l *lattice) place(node int) (p vec) {
	for arg, levels := range slices.Backward(l.levels) {
		p[arg], node = levels[node%len(levels)], node/len(levels)
	}
	return p
}

// isRounded reports whether some levels differ only by rounding.
func (l *lattice) isRounded() bool {
	for _, levels := range l.levels {
		for i, x := range levels[1:] {
			if x-levels[i] <= rounding*max(-levels[0], levels[len(levels)-1]) {
				return true
			}
		}
	}
	return false
}

// distinct returns the first row at each node that has one, in the nodes' order.
func (l *lattice) distinct(values []float64) ([]int, error) {
	type placed struct{ node, row int }
	order := make([]placed, len(values))
	for row, node := range l.nodes {
		order[row] = placed{node, row}
	}
	slices.SortFunc(order, func(a, b placed) int { return cmp.Or(cmp.Compare(a.node, b.node), a.row-b.row) })
	firsts := make([]int, 0, len(values))
	for i, p := range order {
		if i == 0 || p.node != order[i-1].node {
			firsts = append(firsts, p.row)
		} else if first := firsts[len(firsts)-1]; values[first] != values[p.row] {
			return nil, &ConflictError{first, p.row}
		}
	}
	return firsts, nil
}

// finder searches rising numbers. Evenly spaced ones take it a step or two.
type finder struct {
	levels []float64
	scale  float64 // buckets for each unit
	before []int32 // how many levels lie in earlier buckets
}

func newFinder(levels []float64) finder {
	f := finder{levels: levels, before: make([]int32, len(levels)+2)}
	if scale := float64(len(levels)) / (levels[len(levels)-1] - levels[0]); scale < 1e300 {
		f.scale = scale
	}
	for _, x := range levels {
		f.before[f.bucket(x)+1]++
	}
	for i := range f.before[1:] {
		f.before[i+1] += f.before[i]
	}
	return f
}

func (f *finder) bucket(x float64) int {
	return min(int((x-f.levels[0])*f.scale), len(f.levels))
}

// find returns the place of the last level that is not above x, which is from the first to about the last.
func (f *finder) find(x float64) int {
	bucket := f.bucket(x)
	low, high := int(f.before[bucket]), int(f.before[bucket+1])
	for low < high {
		if middle := (low + high) / 2; f.levels[middle] <= x {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low - 1
}
