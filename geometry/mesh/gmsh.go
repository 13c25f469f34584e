package mesh

import (
	"bytes"
	"encoding/binary"
)

// gmsh is a Gmsh file being read.
type gmsh struct {
	scanner
	mesh     *Mesh
	sections map[string]func() // of its version
	layout   binary.ByteOrder  // of a binary file
	elements int

	// A node's index plus 1, by its tag. Tags are nearly always small, and a slice is much quicker than a map.
	dense  []int32
	sparse map[int]int32

	entities map[groupID][]int // the tags of each one's groups
}

func (m *Mesh) readGmsh(content []byte) error {
	g := &gmsh{scanner: scanner{source: &m.source, content: content, line: 1}, mesh: m, sparse: map[int]int32{}, entities: map[groupID][]int{}}
	for word := g.word(); len(word) > 0; word = g.word() {
		name, isSection := bytes.CutPrefix(word, []byte("$"))
		if !isSection {
			g.unexpected(word, "a section such as $Nodes")
			break
		}
		g.readSection(string(name))
	}
	if g.err == nil {
		bounds := boxAbout(m.nodes)
		m.rounding = max(1e-12*bounds.size(), 1e-15*bounds.magnitude())
	}
	return g.err
}

const saveAgain = "save it again from Gmsh, in version 4.1 or 2.2"

func (g *gmsh) readSection(name string) {
	switch read := g.sections[name]; {
	case name == "MeshFormat":
		g.readFormat()
	case name == "NOD":
		g.fail("version 1 of Gmsh's format is not supported: " + saveAgain)
	case name == "ParametricNodes":
		g.fail("parametric nodes are not supported in version 2.2: save it with Mesh.SaveParametric = 0")
	case name == "PhysicalNames":
		g.readNames()
	case read != nil:
		read()
	case g.sections == nil && (name == "Nodes" || name == "Elements"):
		g.fail("$MeshFormat must come before $%s: "+saveAgain, name)
	default:
		length := bytes.Index(g.content[g.at:], []byte("$End"+name))
		if length < 0 {
			g.fail("the section %.30q never ends: the file is cut short or damaged", name)
			return
		}
		g.skipTo(g.at + length)
	}
	g.order = nil
	g.expect("$End" + name)
}

func (g *gmsh) readFormat() {
	switch version := string(g.word()); version {
	case "2", "2.0", "2.1", "2.2":
		g.sections = map[string]func(){"Nodes": g.readNodes2, "Elements": g.readElements2}
	case "4.1":
		g.sections = map[string]func(){
			"Nodes": g.readNodes4, "Elements": g.readElements4,
			"Entities": g.readEntities, "PartitionedEntities": g.readPartitionedEntities,
		}
	case "":
		g.cutShort()
	default:
		g.fail("version %.10q of Gmsh's format is not supported: "+saveAgain, version)
	}
	isBinary := g.integer() != 0
	if g.width = g.integer(); !isBinary {
		return
	}
	if g.width != 4 && g.width != 8 {
		g.fail("its numbers have %d bytes, and not 4 or 8: "+saveAgain, g.width)
	}
	g.binary = true
	g.startNumbers()
	switch string(g.take(4)) {
	case "\x01\x00\x00\x00":
		g.layout = binary.LittleEndian
	case "\x00\x00\x00\x01":
		g.layout = binary.BigEndian
	default:
		g.fail("it says that it is binary, but its numbers are not: it may have been copied as text")
	}
}

// startNumbers ends a line of text, after which a binary file's numbers are binary.
func (g *gmsh) startNumbers() {
	if g.endRecord(); !g.binary {
		return
	}
	if g.take(1)[0] == '\r' {
		g.take(1)
	}
	g.order = g.layout
}

func (g *gmsh) readNames() {
	for n := g.count(g.integer(), "names"); n > 0 && g.err == nil; n-- {
		id := groupID{g.integer(), g.integer()}
		g.mesh.names[id] = string(bytes.Trim(g.restOfLine(), `"`))
	}
}

// tagNode gives the node at an index its tag.
func (g *gmsh) tagNode(tag, index int) {
	switch {
	case g.indexOf(tag) >= 0:
		g.fail("node %d is given twice", tag)
	case tag >= 0 && tag < min(len(g.content), 2*MaxNodes):
		if tag >= len(g.dense) {
			g.dense = append(g.dense, make([]int32, tag+1-len(g.dense))...)
		}
		g.dense[tag] = int32(index + 1)
	default:
		g.sparse[tag] = int32(index + 1)
	}
}

// indexOf returns -1 if no node has the tag.
func (g *gmsh) indexOf(tag int) int32 {
	if tag >= 0 && tag < len(g.dense) {
		return g.dense[tag] - 1
	}
	return g.sparse[tag] - 1
}

func (g *gmsh) kindOf(number int) *kind {
	if kinds[number] == nil {
		g.fail("elements of type %d are not supported: mesh it with those of the first or second order (Mesh.ElementOrder = 2)", number)
		return point.with(1)
	}
	return kinds[number]
}

func (g *gmsh) newBlock(k *kind, tags []int) *block {
	b := &block{kind: k, tags: tags}
	g.mesh.blocks = append(g.mesh.blocks, b)
	return b
}

// readElement adds one to a block, given its tag and a reader of its nodes' tags.
func (g *gmsh) readElement(b *block, tag int, next func() int) {
	b.places = append(b.places, g.place())
	for range b.kind.nodes {
		node := next()
		index := g.indexOf(node)
		if index < 0 && g.at == len(g.content) {
			g.cutShort()
		} else if index < 0 {
			g.fail("element %d has node %d, which is not under $Nodes", tag, node)
		}
		b.nodes = append(b.nodes, index)
	}
	g.endRecord()
	g.elements++
}
