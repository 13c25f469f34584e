package mesh

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/suggest"
)

// groupID is how Gmsh tells one physical group, or one entity, from another.
type groupID struct{ dimensions, tag int }

// numbered returns a name after Gmsh's own, such as curve_3 for Physical Curve(3).
func (id groupID) numbered() string {
	return fmt.Sprintf("%s_%d", []string{"point", "curve", "surface", "volume"}[id.dimensions], id.tag)
}

// identifier returns a group's name in a form that a formula can have, or "" if it has no letter or digit.
func identifier(name string) string {
	name = strings.Join(strings.FieldsFunc(name, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }), "_")
	if name != "" && strings.IndexFunc(name, unicode.IsLetter) != 0 {
		return "group_" + name
	}
	return name
}

// nameGroups turns the names in the file into those that Groups lists.
func (m *Mesh) nameGroups() {
	written := m.names
	maps.DeleteFunc(written, func(id groupID, _ string) bool {
		return id.dimensions != m.dimensions && id.dimensions != m.dimensions-1
	})
	for _, b := range m.blocks {
		for _, tag := range b.tags {
			if id := (groupID{b.kind.dimensions, tag}); tag != 0 && written[id] == "" {
				written[id] = ""
			}
		}
	}
	m.names, m.groups = map[groupID]string{}, map[string][]groupID{}
	for id, name := range written {
		m.names[id] = cmp.Or(identifier(name), id.numbered())
		m.groups[m.names[id]] = append(m.groups[m.names[id]], id)
	}
	m.clashes = map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(m.groups)) {
		ids := m.groups[name]
		if !slices.ContainsFunc(ids, func(id groupID) bool { return id.dimensions != ids[0].dimensions || written[id] != written[ids[0]] }) {
			continue
		}
		for _, id := range ids {
			m.clashes[name] = append(m.clashes[name], id.numbered())
			if m.names[id] = id.numbered(); m.groups[id.numbered()] == nil {
				m.groups[id.numbered()] = []groupID{id}
			}
		}
		slices.Sort(m.clashes[name])
	}
}

// Groups returns the names of the physical groups that are solid or of one dimension fewer, or those of the solids in
// an STL file that has several. "hot wall" is listed as hot_wall, and a group with only a number as curve_3,
// surface_3 or volume_3.
func (m *Mesh) Groups() []string { return slices.Sorted(maps.Keys(m.groups)) }

// HasInside reports whether one of the Groups is a solid, and not only a boundary.
func (m *Mesh) HasInside(group string) bool {
	if blocks := m.blocksIn(group); m.stl && blocks != nil && !m.isOfCells(group) {
		_, err := m.enclosedBy(blocks)
		return err == nil
	}
	return m.isOfCells(group)
}

func (m *Mesh) isOfCells(group string) bool {
	return slices.ContainsFunc(m.groups[group], func(id groupID) bool { return id.dimensions == m.dimensions })
}

// Group returns the shape of one of the Groups. One that is only a boundary has Surfaces and Crossings, and contains no
// point. A closed solid of an STL file does contain its inside.
func (m *Mesh) Group(name string) (*geometry.Shape, error) {
	name = identifier(name)
	blocks := m.blocksIn(name)
	switch {
	case m.groups[name] == nil:
		return nil, fmt.Errorf("%s has no group %.40s: %s", m.name, name, suggest.Instead(name, m.Groups(), "name it where the mesh is made"))
	case m.clashes[name] != nil:
		return nil, fmt.Errorf("%s has several groups called %s: write %s", m.name, name, strings.Join(m.clashes[name], " or "))
	case len(blocks) == 0:
		return nil, fmt.Errorf("the group %s has no elements in %s%s", name, m.name, m.advice("mesh it, and in version 2.2 save with Mesh.SaveAll = 0"))
	case m.isOfCells(name):
		return m.filledBy(blocks)
	}
	if m.stl {
		if solid, err := m.enclosedBy(blocks); err == nil {
			return solid, nil
		}
	}
	return m.sheetOf(blocks, name)
}

func (m *Mesh) blocksIn(group string) (blocks []*block) {
	wanted := map[groupID]bool{}
	for _, id := range m.groups[group] {
		wanted[id] = true
	}
	for _, b := range m.blocks {
		if slices.ContainsFunc(b.tags, func(tag int) bool { return wanted[groupID{b.kind.dimensions, tag}] }) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// label returns the name of a block's first group, or "".
func (m *Mesh) label(b *block) string {
	if len(b.tags) == 0 {
		return ""
	}
	return m.names[groupID{b.kind.dimensions, b.tags[0]}]
}
