package problemfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/geometry/mesh"
)

// meshFile is an entry of [shapes] that names a file.
type meshFile struct {
	at           node
	read, placed *mesh.Mesh
	holdsDomain  bool
	broken       bool // its fault is listed
}

// meshPart is the value of the node of a name that stands for a mesh, or for one of its groups.
type meshPart struct {
	file   *meshFile
	group  string   // or "" for the whole
	rivals []string // the full names of all the groups that have this name, if there are several
}

// declareMeshes reads the files among the entries of [shapes], and gives their groups the names that are still free.
// A group also has its mesh's name and its own, as in part_bore, which serves when the short one is taken.
func (r *reader) declareMeshes(entries []node) {
	var groups []meshPart
	for _, n := range entries {
		file := r.readMesh(n)
		r.names[n.key].at.value, r.names[n.key].broken = meshPart{file: file}, file.broken
		if !file.broken {
			for _, group := range file.read.Groups() {
				groups = append(groups, meshPart{file: file, group: group})
			}
		}
	}
	for _, part := range groups {
		r.nameGroup(part.group, part)
	}
	for _, part := range groups {
		if r.names[part.fullName()] == nil {
			r.nameGroup(part.fullName(), part)
		}
	}
}

func (p meshPart) fullName() string { return p.file.at.key + "_" + p.group }

func (r *reader) readMesh(n node) *meshFile {
	file := &meshFile{at: n, broken: true}
	r.entries(n, "file", "scale")
	if content, path, ok := r.attach(n); ok {
		var err error
		file.read, err = mesh.Parse(path, content)
		file.broken = !r.ok(n, err)
	}
	return file
}

func (r *reader) nameGroup(name string, part meshPart) {
	if !expr.IsName(name) || slices.Contains([]string{"boundary", "box", "otherwise", "net", "pi", "π"}, name) {
		return
	}
	if r.names[name] == nil {
		at := part.file.at
		at.value = part
		r.names[name] = &meaning{kind: shape, at: at, used: true} // nobody has to use a group
	} else if first, ok := r.meshPart(name); ok && first.group != "" {
		if first.rivals == nil {
			first.rivals = []string{first.fullName()}
		}
		first.rivals = append(first.rivals, part.fullName())
		r.names[name].at.value = first
	}
}

func (r *reader) meshPart(name string) (part meshPart, ok bool) {
	if m := r.names[name]; m != nil {
		part, ok = m.at.value.(meshPart)
	}
	return part, ok
}

// hasBrokenMesh reports whether a name that is missing may be that of a group in a file that could not be read.
func (r *reader) hasBrokenMesh() bool {
	return slices.ContainsFunc(r.namesOf(shape), func(name string) bool {
		part, ok := r.meshPart(name)
		return ok && part.file.read == nil
	})
}

// meshShape returns a part's, or nil after a fault.
func (r *reader) meshShape(part meshPart) (made *geometry.Shape) {
	file := part.file
	r.names[file.at.key].used = true
	if !r.place(file) {
		return nil
	}
	var err error
	if part.group == "" {
		made, err = file.placed.Shape()
	} else {
		made, err = file.placed.Group(part.group)
	}
	r.ok(file.at, err)
	return made
}

// place fits a mesh to the variables, the first time, and reports whether that could be done.
func (r *reader) place(file *meshFile) bool {
	if file.broken || file.placed != nil {
		return !file.broken
	}
	file.broken = true
	at := r.get(file.at, "scale")
	scale, ok := r.number(at, 0)
	if ok && at.value != nil && scale <= 0 {
		r.fault(at, "scale must be above 0, such as 0.001 for a mesh in millimetres and variables in metres")
	} else if ok {
		var err error
		low, high := r.space()
		file.placed, err = file.read.Place(mesh.Placement{Scale: scale, Low: low, High: high, Domain: file.holdsDomain})
		file.broken = !r.ok(file.at, err)
	}
	return !file.broken
}

// findHolders adds the names of the shapes that the domain's formula lies wholly within, and tells their meshes so.
func (r *reader) findHolders(formula any, holders map[string]bool) {
	var walk func(s *expr.Syntax)
	walk = func(s *expr.Syntax) {
		switch {
		case s.IsName() && !holders[s.Token]:
			if holders[s.Token] = true; r.names[s.Token] != nil {
				r.findHolders(r.names[s.Token].at.value, holders)
			}
		case s.Token == "-" && len(s.Args) == 2:
			walk(s.Args[0])
		case s.Token == "*":
			walk(s.Args[0])
			walk(s.Args[1])
		case s.Token == "+" && len(s.Args) == 2 && r.fileOf(s.Args[0]) != nil && r.fileOf(s.Args[0]) == r.fileOf(s.Args[1]):
			r.fileOf(s).holdsDomain = true
		}
	}
	if part, ok := formula.(meshPart); ok {
		part.file.holdsDomain = true
	} else if text, ok := formula.(string); ok {
		if s, err := expr.ParseSyntax(text); err == nil { // a fault is listed when it is built
			walk(s)
		}
	}
}

// fileOf returns the mesh that a name, or a union of names, is all from, or nil.
func (r *reader) fileOf(s *expr.Syntax) *meshFile {
	if s.Token == "+" && len(s.Args) == 2 {
		if file := r.fileOf(s.Args[0]); file == r.fileOf(s.Args[1]) {
			return file
		}
	}
	part, _ := r.meshPart(s.Token)
	return part.file
}

// checkHolder finds what is amiss with a mesh or a group that the domain lies within. A mesh may stick out of the
// variables' box, as for symmetry, but a slip in a range would look the same, unless the domain names the box too.
func (r *reader) checkHolder(domain node, name string, cutOnPurpose bool) {
	part, ok := r.meshPart(name)
	switch {
	case !ok || part.file.placed == nil:
	case part.group != "" && !part.file.placed.HasInside(part.group):
		r.fault(domain, "the group %s is only a boundary, with no inside: use it after where, and for the domain write %s", name, part.file.at.key)
	case part.group == "" && !cutOnPurpose:
		low, high := part.file.placed.Bounds()
		if box := r.shapes["box"]; !box.Contains(low) || !box.Contains(high) {
			r.Warnings = append(r.Warnings, fmt.Sprintf(`%s:%d: %s reaches from %s to %s, and the domain is only its part within the variables' ranges: widen those, or write "%[3]s * box"`,
				r.Path, domain.line, name, coordinates(low), coordinates(high)))
		}
	}
}

func coordinates(point []float64) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.9g", point), "[]"), " ", ", ") + ")"
}
