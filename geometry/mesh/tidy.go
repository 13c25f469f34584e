package mesh

import (
	"slices"
	"strconv"
)

// tidy finds the mesh's dimensions, drops what bounds nothing, and takes the noise of rounding out of the rest.
func (m *Mesh) tidy() error {
	m.blocks = slices.DeleteFunc(m.blocks, func(b *block) bool { return len(b.places) == 0 })
	highest := 0
	for _, b := range m.blocks {
		highest = max(highest, b.kind.dimensions)
	}
	if highest == 0 {
		return m.fault(1, "it has no lines, facets or cells%s", m.advice("mesh the model before you save it"))
	}
	bounds := m.boxAboutBlocks(m.blocksOf(highest))
	if m.dimensions = 3; bounds.sides()[2] <= m.rounding {
		m.dimensions = 2
	}
	switch first := m.blocksOf(highest)[0].places[0]; {
	case bounds.size() <= max(m.rounding, 1/largest):
		return m.fault(first, "its elements have no size: they all lie at %s", bounds.low.format(3))
	case highest > m.dimensions:
		return m.fault(first, "its cells have no volume: they all lie at z = %.6g", bounds.low[2])
	case highest < m.dimensions-1:
		return m.fault(first, "it has only lines, and they do not lie at one z, so they enclose nothing%s", m.advice(saveTheInside))
	}
	m.blocks = slices.DeleteFunc(m.blocks, func(b *block) bool { return b.kind.dimensions < m.dimensions-1 })
	m.dropUnusedNodes()
	for axis := range m.dimensions {
		m.align(axis)
	}
	if m.stl || highest < m.dimensions {
		m.weld()
	}
	m.bounds = boxAbout(m.nodes)
	return nil
}

const saveTheInside = "if a model has physical groups, Gmsh saves only their elements, so put the inside in one too"

// advice returns some that is for Gmsh files alone, to end a message with.
func (s source) advice(text string) string {
	if s.stl {
		return ""
	}
	return ": " + text
}

func (m *Mesh) boxAboutBlocks(blocks []*block) box {
	bounds := emptyBox
	for _, b := range blocks {
		for _, node := range b.nodes {
			bounds.add(&m.nodes[node])
		}
	}
	return bounds
}

// dropUnusedNodes, such as the centres of arcs, also moves a flat mesh to z = 0.
func (m *Mesh) dropUnusedNodes() {
	kept := make([]vector, 0, len(m.nodes))
	after := make([]int32, len(m.nodes)) // each one's new index plus 1
	for _, b := range m.blocks {
		for i, node := range b.nodes {
			if after[node] == 0 {
				kept = append(kept, vectorOf(m.nodes[node][:m.dimensions]))
				after[node] = int32(len(kept))
			}
			b.nodes[i] = after[node] - 1
		}
	}
	m.nodes = kept
}

// weld makes the nodes at one place into one.
func (m *Mesh) weld() {
	first, after := make(map[vector]int32, len(m.nodes)), make([]int32, len(m.nodes))
	for i, node := range m.nodes {
		index, seen := first[node]
		if !seen {
			index, first[node] = int32(i), int32(i)
		}
		after[i] = index
	}
	for _, b := range m.blocks {
		for i, node := range b.nodes {
			b.nodes[i] = after[node]
		}
	}
}

// align gives one value to coordinates that differ only by rounding. That closes seams, and makes a face that is
// meant to be square to an axis exactly so.
func (m *Mesh) align(axis int) {
	values := make([]float64, len(m.nodes))
	for i := range m.nodes {
		values[i] = m.nodes[i][axis]
	}
	slices.Sort(values)
	moved := map[float64]float64{}
	eachCluster(values, m.rounding, func(cluster []float64) {
		if cluster[0] == cluster[len(cluster)-1] {
			return
		}
		meant := likeliest(cluster)
		for _, x := range cluster {
			moved[x] = meant
		}
	})
	for i := range m.nodes {
		if meant, ok := moved[m.nodes[i][axis]]; ok {
			m.nodes[i][axis] = meant
		}
	}
}

// eachCluster splits sorted values at their widest gaps, into runs that are no wider than a tolerance.
func eachCluster(values []float64, tolerance float64, visit func([]float64)) {
	if values[len(values)-1]-values[0] <= tolerance {
		visit(values)
		return
	}
	widest := 0.0
	for i := 1; i < len(values); i++ {
		widest = max(widest, values[i]-values[i-1])
	}
	// Every gap that is nearly the widest is cut at once, so that even steps do not take a pass each.
	start := 0
	for i := 1; i <= len(values); i++ {
		if i == len(values) || values[i]-values[i-1] > min(widest/2, tolerance) {
			eachCluster(values[start:i], tolerance, visit)
			start = i
		}
	}
}

// likeliest returns the commonest of some sorted values, and of those the one with the fewest digits.
func likeliest(values []float64) (best float64) {
	digits := func(x float64) int {
		var room [32]byte
		return len(strconv.AppendFloat(room[:0], x, 'g', -1, 64))
	}
	for most := 0; len(values) > 0; {
		n := 1
		for n < len(values) && values[n] == values[0] {
			n++
		}
		if n > most || n == most && digits(values[0]) < digits(best) {
			best, most = values[0], n
		}
		values = values[n:]
	}
	return best
}
