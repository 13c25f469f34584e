package mesh

// tree is nested boxes about facets. A branch's first half follows it, and its second follows all of the first.
type tree struct {
	branches []branch
	order    []int32 // the facets, with each leaf's together
}

type branch struct {
	box
	next       int32 // the first branch that is not within this one
	start, end int32 // of a leaf's facets in the order; other branches have none
}

const leafSize = 4

// item is a facet while a tree is built.
type item struct {
	centre vector
	facet  int32
}

func (s *skin) newTree(facets []int32) *tree {
	items := make([]item, len(facets))
	for i, f := range facets {
		bounds := emptyBox
		s.enclose(&bounds, f)
		items[i] = item{bounds.low.plus(0.5, bounds.sides()), f}
	}
	t := &tree{make([]branch, 0, 3*len(items)/leafSize+1), make([]int32, 0, len(items))}
	s.grow(t, items)
	return t
}

func (s *skin) enclose(bounds *box, facet int32) {
	for _, node := range s.facets[facet].nodes {
		bounds.add(&s.nodes[node])
	}
}

// grow adds a branch for some items, and returns its box.
func (s *skin) grow(t *tree, items []item) box {
	at, b := len(t.branches), branch{box: emptyBox}
	t.branches = append(t.branches, b)
	if len(items) <= leafSize {
		b.start, b.end = int32(len(t.order)), int32(len(t.order)+len(items))
		for _, it := range items {
			t.order = append(t.order, it.facet)
			s.enclose(&b.box, it.facet)
		}
	} else {
		n := halve(items)
		b.box = s.grow(t, items[:n])
		second := s.grow(t, items[n:])
		b.add(&second.low)
		b.add(&second.high)
	}
	b.next = int32(len(t.branches))
	t.branches[at] = b
	return b.box
}

// halve moves to the front the items below the middle of their longest extent, and returns how many they are.
func halve(items []item) (n int) {
	centres := emptyBox
	for i := range items {
		centres.add(&items[i].centre)
	}
	axis, sides := 0, centres.sides()
	for a := range sides {
		if sides[a] > sides[axis] {
			axis = a
		}
	}
	middle := centres.low[axis] + sides[axis]/2
	for i := range items {
		if items[i].centre[axis] < middle {
			items[i], items[n] = items[n], items[i]
			n++
		}
	}
	if n == 0 || n == len(items) {
		return len(items) / 2
	}
	return n
}

// search calls visit with the facets of each leaf that meets a box.
func (t *tree) search(within *box, visit func(facet int32)) {
	for i := int32(0); int(i) < len(t.branches); {
		b := &t.branches[i]
		if !b.meets(within) {
			i = b.next
			continue
		}
		for _, facet := range t.order[b.start:b.end] {
			visit(facet)
		}
		i++
	}
}
