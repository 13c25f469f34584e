package mesh

import "slices"

// readEntities finds the groups of each of the model's points, curves, surfaces and volumes.
func (g *gmsh) readEntities() {
	g.startNumbers()
	g.eachEntity(func(dimensions int) {
		id := groupID{dimensions, g.integer()}
		g.entities[id] = g.groupsOfEntity(dimensions)
	})
}

func (g *gmsh) readPartitionedEntities() {
	g.startNumbers()
	g.size() // of partitions
	for n := 2 * g.count(g.size(), "ghost entities"); n > 0 && g.err == nil; n-- {
		g.integer()
	}
	g.eachEntity(func(dimensions int) {
		id, parent := groupID{dimensions, g.integer()}, groupID{g.integer(), g.integer()}
		g.tags("partitions")
		// A wall between two partitions lists the groups of the volume that it cuts.
		if groups := g.groupsOfEntity(dimensions); parent.dimensions == dimensions {
			g.entities[id] = groups
		}
	})
}

func (g *gmsh) eachEntity(read func(dimensions int)) {
	for dimensions, n := range [4]int{g.size(), g.size(), g.size(), g.size()} {
		for n = g.count(n, "entities"); n > 0 && g.err == nil; n-- {
			read(dimensions)
			g.endRecord()
		}
	}
}

// groupsOfEntity reads the rest of one: its place or its bounds, its groups, and the entities that bound it.
func (g *gmsh) groupsOfEntity(dimensions int) []int {
	if dimensions == 0 {
		g.skipFloats(3)
		return g.tags("groups")
	}
	g.skipFloats(6)
	groups := g.tags("groups")
	g.tags("bounding entities")
	return groups
}

// tags reads a count and that many tags, and drops their signs, which give only an orientation.
func (g *gmsh) tags(things string) (tags []int) {
	for n := g.count(g.size(), things); n > 0 && g.err == nil; n-- {
		tag := g.integer()
		tags = append(tags, max(tag, -tag))
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// eachBlock reads a section of nodes or elements, given how many the mesh has already and may have.
func (g *gmsh) eachBlock(things string, already, most int, read func(entity groupID, sort, n int)) {
	g.startNumbers()
	blocks, left := g.count(g.size(), "blocks"), g.within(g.size(), already, most, things)
	g.size() // the least tag
	g.size() // the greatest
	for ; blocks > 0 && g.err == nil; blocks-- {
		entity, sort, n := groupID{g.integer(), g.integer()}, g.integer(), g.size()
		if n < 0 || n > left {
			g.fail("a block has %d %s, where %d are left: the file is damaged", n, things, left)
		}
		g.endRecord()
		read(entity, sort, n)
		left -= n
	}
	if left > 0 {
		g.fail("%d of the %s that the section promises are missing", left, things)
	}
}

func (g *gmsh) readNodes4() {
	g.eachBlock("nodes", len(g.mesh.nodes), MaxNodes, func(entity groupID, parametric, n int) {
		for i := 0; i < n && g.err == nil; i++ {
			g.tagNode(g.size(), len(g.mesh.nodes)+i)
		}
		for ; n > 0 && g.err == nil; n-- {
			if g.mesh.nodes = append(g.mesh.nodes, g.point()); parametric != 0 {
				g.skipFloats(min(entity.dimensions, 3))
			}
			g.endRecord()
		}
	})
}

func (g *gmsh) readElements4() {
	g.eachBlock("elements", g.elements, MaxElements, func(entity groupID, number, n int) {
		b := g.newBlock(g.kindOf(number), g.entities[entity])
		for ; n > 0 && g.err == nil; n-- {
			g.readElement(b, g.size(), g.size)
		}
	})
}
