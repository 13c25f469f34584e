package mesh

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
)

// A binary STL file has a title and a count. Then each facet has a normal, three corners and two spare bytes.
const stlHeader, stlFacet = 84, 50

func promisedFacets(content []byte) int {
	return int(binary.LittleEndian.Uint32(content[stlHeader-4:]))
}

func hasSizeOfBinarySTL(content []byte) bool {
	return len(content) >= stlHeader && len(content) == stlHeader+stlFacet*promisedFacets(content)
}

func (m *Mesh) readBinarySTL(content []byte) error {
	m.stl, m.binary = true, true
	n, err := m.countFacets(content)
	if err != nil {
		return err
	}
	s := &scanner{source: &m.source, content: content}
	b := &block{kind: kinds[2], nodes: make([]int32, 0, 3*n), places: make([]int32, 0, n)}
	// A closed surface has about half as many nodes as facets.
	indices := make(map[[3]uint32]int32, n/2)
	m.nodes = make([]vector, 0, n/2+n/50)
	for i := 0; i < n && s.err == nil; i++ {
		s.at = stlHeader + i*stlFacet
		b.places = append(b.places, s.place())
		s.take(12) // normals are often wrong, and are not needed
		for range 3 {
			corner := s.take(12)
			bits := [3]uint32{binary.LittleEndian.Uint32(corner), binary.LittleEndian.Uint32(corner[4:]), binary.LittleEndian.Uint32(corner[8:])}
			index, seen := indices[bits]
			if !seen {
				var node vector
				for axis := range node {
					node[axis] = s.checkCoordinate(decimal(math.Float32frombits(bits[axis])))
				}
				index = int32(len(m.nodes))
				indices[bits], m.nodes = index, append(m.nodes, node)
			}
			b.nodes = append(b.nodes, index)
		}
	}
	bounds := boxAbout(m.nodes)
	m.blocks, m.rounding = []*block{b}, singleRounding*bounds.magnitude()
	return s.err
}

func (m *Mesh) countFacets(content []byte) (int, error) {
	if len(content) < stlHeader {
		return 0, m.fault(int32(len(content)), "the file is cut short, or is no mesh")
	}
	n, room := promisedFacets(content), (len(content)-stlHeader)/stlFacet
	if n == 0 && (len(content)-stlHeader)%stlFacet == 0 {
		n = room // a program that writes to a pipe cannot go back to fill in the count
	}
	switch {
	case n > room:
		return 0, m.fault(stlHeader-4, "as binary STL it promises %d facets, and holds %d: the file is cut short, or is no mesh", n, room)
	case n > MaxFacets:
		return 0, m.fault(stlHeader-4, "it has %d facets, and a mesh may have %d: make it coarser", n, MaxFacets)
	case len(bytes.TrimRight(content[stlHeader+n*stlFacet:], "\x00 ")) >= stlFacet:
		return 0, m.fault(stlHeader-4, "as binary STL it promises %d facets, and holds %d: the file is damaged, or is no mesh", n, room)
	}
	return n, nil
}

// singleRounding is two to four steps of a float32, as a share of it.
const singleRounding = 1.0 / (1 << 22)

// decimal returns the number with the fewest digits that rounds to x, which is most likely the one that was drawn.
func decimal(x float32) float64 {
	var room [24]byte
	meant, _ := strconv.ParseFloat(string(strconv.AppendFloat(room[:0], float64(x), 'e', -1, 32)), 64) // it reads what it wrote
	return meant
}

// readTextSTL makes each solid a group, if there are several.
func (m *Mesh) readTextSTL(content []byte) error {
	m.stl = true
	s := &scanner{source: &m.source, content: content, line: 1}
	indices, facets := map[vector]int32{}, 0
	for word := s.word(); len(word) > 0; word = s.word() {
		if !isWord(word, "solid") {
			s.unexpected(word, "solid")
		}
		b := &block{kind: kinds[2], tags: []int{len(m.blocks) + 1}}
		m.blocks, m.names[groupID{2, b.tags[0]}] = append(m.blocks, b), string(s.restOfLine())
		for word = s.word(); isWord(word, "facet"); word = s.word() {
			if facets++; facets > MaxFacets {
				s.fail("a mesh may have %d facets: make it coarser", MaxFacets)
			}
			m.readFacet(s, b, indices)
		}
		if isWord(word, "end") {
			s.expect("solid")
		} else if !isWord(word, "endsolid") {
			s.unexpected(word, "facet or endsolid")
		}
		s.restOfLine()
	}
	if len(m.blocks) == 1 {
		m.blocks[0].tags, m.names = nil, map[groupID]string{}
	}
	m.undoSinglePrecision()
	return s.err
}

func (m *Mesh) readFacet(s *scanner, b *block, indices map[vector]int32) {
	b.places = append(b.places, s.line)
	// The normal may be missing, or be anything that a printf makes of NaN.
	word := s.word()
	for skipped := 0; skipped < 4 && !isWord(word, "outer"); skipped++ {
		word = s.word()
	}
	if !isWord(word, "outer") {
		s.unexpected(word, "outer loop")
	}
	s.expect("loop")
	for range 3 {
		s.expect("vertex")
		node := s.point()
		index, seen := indices[node]
		if !seen {
			index = int32(len(m.nodes))
			indices[node], m.nodes = index, append(m.nodes, node)
		}
		b.nodes = append(b.nodes, index)
	}
	s.expect("endloop")
	s.expect("endfacet")
}

// undoSinglePrecision turns 0.699999988 into 0.7, if every coordinate of a text is a float32 in print. Otherwise they
// may have more digits than that, which a part far from the origin needs.
func (m *Mesh) undoSinglePrecision() {
	const nineDigits = 5e-9
	bounds, meant := boxAbout(m.nodes), make([]vector, len(m.nodes))
	for i, node := range m.nodes {
		for axis, x := range node {
			meant[i][axis] = decimal(float32(x))
			if meant[i][axis] != x && math.Abs(float64(float32(x))-x) > nineDigits*math.Abs(x) {
				m.rounding = singleRounding * bounds.size()
				return
			}
		}
	}
	m.nodes, m.rounding = meant, singleRounding*bounds.magnitude()
}
