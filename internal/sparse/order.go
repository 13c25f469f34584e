// Package sparse factors the normal equations of a least-squares problem whose unknowns come in blocks, each of
// which meets a few neighbours through links.
//
// A link is some rows A a + B b in the unknowns of two blocks. With an unknown m of its own, |A a + B b|^2 is the
// least of 2 |A a - m|^2 + 2 |B b + m|^2, which ties each block to m alone. So every block is eliminated by itself,
// and what is left is a system on the links, which are much smaller than blocks. That is factored by nested
// dissection: the blocks are halved again and again, and the links between two halves are eliminated after all
// those inside them.
package sparse

import (
	"cmp"
	"math"
	"slices"
)

// Link is some rows that join two different blocks.
type Link struct {
	Blocks [2]int
	Rows   int
}

// Plan is the order of elimination.
type Plan struct {
	blockSize int
	links     []Link
	root      *front
}

// front is a step of the elimination: a dense matrix on its own unknowns, and then on its border's.
type front struct {
	halves    []*front
	block     int   // if it has no halves
	border    []int // the links that leave its blocks, in the order of their elimination
	own, size int
	inParent  []int   // where each of the border's unknowns is in the next front
	work      float64 // multiply-adds, with its halves'

	upper  []float64 // its rows of the Cholesky factor
	vector []float64 // room for a solve
}

// NewPlan orders blocks of one size by their places in space.
func NewPlan(blockSize int, places [][3]float64, links []Link) *Plan {
	p, blocks, all := &Plan{blockSize: blockSize, links: links}, make([]int, len(places)), make([]int, len(links))
	for i := range blocks {
		blocks[i] = i
	}
	for i := range all {
		all[i] = i
	}
	p.root = dissection{p, places, make([]int, len(places))}.front(blocks, all, nil)
	return p
}

type dissection struct {
	plan   *Plan
	places [][3]float64
	ranks  []int // of the blocks in hand, along some axis
}

// front returns the one for some blocks, given the links among them and those that leave them.
func (d dissection) front(blocks, inner, border []int) *front {
	f, links := &front{block: blocks[0], border: border, own: d.plan.blockSize}, d.plan.links
	var separator []int
	if len(blocks) > 1 {
		half, within, touching := d.halve(blocks, inner), [2][]int{}, [2][]int{}
		side := map[int]int{}
		for i, block := range blocks {
			side[block] = min(i/half, 1)
		}
		for _, l := range inner {
			if a, b := side[links[l].Blocks[0]], side[links[l].Blocks[1]]; a == b {
				within[a] = append(within[a], l)
			} else {
				separator = append(separator, l)
			}
		}
		for _, l := range slices.Concat(separator, border) {
			for _, block := range links[l].Blocks {
				if s, ok := side[block]; ok {
					touching[s] = append(touching[s], l)
				}
			}
		}
		f.halves, f.own = []*front{d.front(blocks[:half], within[0], touching[0]), d.front(blocks[half:], within[1], touching[1])}, 0
	}
	starts := map[int]int{}
	f.size = f.own
	for i, l := range slices.Concat(separator, border) {
		starts[l], f.size = f.size, f.size+links[l].Rows
		if i < len(separator) {
			f.own = f.size
		}
	}
	f.work = (math.Pow(float64(f.size), 3) - math.Pow(float64(f.size-f.own), 3)) / 6
	for _, half := range f.halves {
		f.work += half.work
		for _, l := range half.border {
			for i := range links[l].Rows {
				half.inParent = append(half.inParent, starts[l]+i)
			}
		}
	}
	return f
}

// halve sorts some blocks along the axis on which the fewest rows part them about evenly, and returns where.
func (d dissection) halve(blocks, inner []int) (half int) {
	n, least, best := len(blocks), math.Inf(1), []int(nil)
	for axis := range 3 {
		slices.SortStableFunc(blocks, func(a, b int) int { return cmp.Compare(d.places[a][axis], d.places[b][axis]) })
		for i, block := range blocks {
			d.ranks[block] = i
		}
		changes := make([]int, n+1) // in the rows that cross, from one cut to the next
		for _, l := range inner {
			link := d.plan.links[l]
			a, b := d.ranks[link.Blocks[0]], d.ranks[link.Blocks[1]]
			changes[min(a, b)+1] += link.Rows
			changes[max(a, b)+1] -= link.Rows
		}
		for cut, crossing := 1, 0; cut < n; cut++ {
			crossing += changes[cut]
			if cost := float64(crossing+1) / float64(cut*(n-cut)); cost < least && 5*min(cut, n-cut) >= n-4 {
				if least, half = cost, cut; best == nil || !slices.Equal(best, blocks) {
					best = slices.Clone(blocks)
				}
			}
		}
	}
	copy(blocks, best)
	return half
}

// Work returns the multiply-adds of a factorisation.
func (p *Plan) Work() float64 { return p.root.work }

// Bytes returns about the most memory that a factorisation takes.
func (p *Plan) Bytes() float64 {
	var kept, largest float64
	var visit func(*front)
	visit = func(f *front) {
		kept, largest = kept+float64(f.own*f.size), max(largest, float64(f.size*f.size))
		for _, half := range f.halves {
			visit(half)
		}
	}
	visit(p.root)
	return 8 * (kept + 3*largest)
}
