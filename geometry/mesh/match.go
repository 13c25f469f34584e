package mesh

import "slices"

// keys are sets of nodes, each of which tells one cell, facet or ridge from all others.
type keys struct {
	width int
	nodes []int32 // each key's in order, and then -1 up to the width
}

func newKeys(width, count int) *keys { return &keys{width, make([]int32, 0, width*count)} }

func (k *keys) add(nodes ...int32) {
	start := len(k.nodes)
	k.nodes = append(k.nodes, nodes...)
	slices.Sort(k.nodes[start:])
	for range k.width - len(nodes) {
		k.nodes = append(k.nodes, -1)
	}
}

func (k *keys) at(i int32) []int32 { return k.nodes[int(i)*k.width:][:k.width] }

// eachMatch calls visit with the indices of each set of equal keys, in rising order. It deals the keys out by their
// first nodes and sorts each small heap, which is several times quicker than a map.
func (k *keys) eachMatch(nodes int, visit func(alike []int32)) {
	count := len(k.nodes) / k.width
	ends := make([]int32, nodes+1)
	for i := range count {
		ends[k.nodes[i*k.width]+1]++
	}
	for node := range nodes {
		ends[node+1] += ends[node]
	}
	order := make([]int32, count)
	for i := range count {
		first := k.nodes[i*k.width]
		order[ends[first]] = int32(i)
		ends[first]++
	}
	start := int32(0)
	for _, end := range ends[:nodes] {
		heap := order[start:end]
		start = end
		slices.SortFunc(heap, func(a, b int32) int {
			if order := slices.Compare(k.at(a), k.at(b)); order != 0 {
				return order
			}
			return int(a - b)
		})
		for len(heap) > 0 {
			n := 1
			for n < len(heap) && slices.Equal(k.at(heap[0]), k.at(heap[n])) {
				n++
			}
			visit(heap[:n])
			heap = heap[n:]
		}
	}
}

// partition is disjoint sets of indices, each known by its least.
type partition []int32

func newPartition(n int) partition {
	p := make(partition, n)
	for i := range p {
		p[i] = int32(i)
	}
	return p
}

func (p partition) find(i int32) int32 {
	for p[i] != i {
		p[i] = p[p[i]]
		i = p[i]
	}
	return i
}

func (p partition) join(a, b int32) {
	a, b = p.find(a), p.find(b)
	p[max(a, b)] = min(a, b)
}

// numbered returns each index's set as a number from 0, and how many sets there are.
func (p partition) numbered() (sets []int32, count int) {
	sets = make([]int32, len(p))
	for i := range p {
		if root := p.find(int32(i)); int(root) < i {
			sets[i] = sets[root]
		} else {
			sets[i] = int32(count)
			count++
		}
	}
	return sets, count
}
