package mesh

func (g *gmsh) readNodes2() {
	n := g.within(g.integer(), len(g.mesh.nodes), MaxNodes, "nodes")
	for g.startNumbers(); n > 0 && g.err == nil; n-- {
		g.tagNode(g.integer(), len(g.mesh.nodes))
		g.mesh.nodes = append(g.mesh.nodes, g.point())
		g.endRecord()
	}
}

// readElements2 reads a list in which an element stands once for each of its groups.
func (g *gmsh) readElements2() {
	type key struct {
		kind  *kind
		group int
	}
	blocks := map[key]*block{}
	read := func(tag int, k *kind, labels int) {
		group := 0 // the first label; the others are of its entity and its partitions
		for i := 0; i < labels && g.err == nil; i++ {
			if label := g.integer(); i == 0 {
				group = max(label, -label)
			}
		}
		if blocks[key{k, group}] == nil {
			blocks[key{k, group}] = g.newBlock(k, []int{group})
		}
		g.readElement(blocks[key{k, group}], tag, g.integer)
	}
	left := g.within(g.integer(), g.elements, MaxElements, "elements")
	for g.startNumbers(); left > 0 && g.err == nil; {
		if !g.binary {
			read(g.integer(), g.kindOf(g.integer()), g.integer())
			left--
			continue
		}
		k, n, labels := g.kindOf(g.integer()), g.integer(), g.integer()
		if n < 0 || n > left {
			g.fail("a block has %d elements, where %d are left: the file is damaged", n, left)
		}
		for left -= n; n > 0 && g.err == nil; n-- {
			read(g.integer(), k, labels)
		}
	}
}
