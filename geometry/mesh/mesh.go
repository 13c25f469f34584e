// Package mesh makes shapes from Gmsh and STL files. Only a mesh's geometry is used: its outer boundary, and that of
// each named group. docs/meshes.md lists what it reads, and what it refuses.
package mesh

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/sheet"
)

// Limits on a mesh.
const (
	MaxBytes    = 256 << 20
	MaxNodes    = 8_000_000
	MaxElements = 4_000_000 // of a Gmsh file
	MaxFacets   = 2_000_000 // of an STL file, or of any shape's boundary
)

// Error is a fault in a mesh's file. In a binary file its line is 1, and its message starts with the byte.
type Error = sheet.Error

// Mesh is the content of a file. It never changes, so it is safe for concurrent use.
type Mesh struct {
	source
	dimensions int
	nodes      []vector
	bounds     box
	rounding   float64 // the distance within which the file cannot tell two coordinates apart
	blocks     []*block
	groups     map[string][]groupID
	clashes    map[string][]string // for a name that unlike groups share, what each is called
	names      map[groupID]string
}

// source is the file that a mesh came from.
type source struct {
	name        string
	stl, binary bool
}

// fault returns an error at a place: a line of text, or a byte of a binary file.
func (s source) fault(place int32, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if s.binary {
		return &Error{File: s.name, Line: 1, Message: fmt.Sprintf("at byte %d: %s", place, message)}
	}
	return &Error{File: s.name, Line: int(place), Message: message}
}

// Load reads a file with [Parse].
func Load(path string) (*Mesh, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, content)
}

// Parse reads Gmsh's formats 2.2 and 4.1, and STL, each as text or binary. It tells them apart by their content, and
// uses the name only in messages.
func Parse(name string, content []byte) (*Mesh, error) {
	m := &Mesh{source: source{name: name}, names: map[groupID]string{}}
	if len(content) > MaxBytes {
		return nil, m.fault(1, "it has over %d MiB, the most for a mesh: make it coarser, or save it as binary", MaxBytes>>20)
	}
	if err := m.read(content); err != nil {
		return nil, err
	}
	if err := m.tidy(); err != nil {
		return nil, err
	}
	m.nameGroups()
	return m, nil
}

func (m *Mesh) read(content []byte) (err error) {
	// A binary STL file may start with anything, so only its size tells it.
	if hasSizeOfBinarySTL(content) {
		return m.readBinarySTL(content)
	}
	if slices.ContainsFunc([]string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}, func(mark string) bool { return bytes.HasPrefix(content, []byte(mark)) }) {
		if content, err = io.ReadAll(sheet.Text(bytes.NewReader(content))); err != nil {
			return m.fault(1, "%v", err)
		}
	}
	start := bytes.TrimSpace(content[:min(len(content), 1024)])
	switch {
	case bytes.HasPrefix(start, []byte("$")):
		return m.readGmsh(content)
	case bytes.IndexByte(start, 0) >= 0:
		return m.readBinarySTL(content)
	case bytes.HasPrefix(bytes.ToLower(start), []byte("solid")):
		return m.readTextSTL(content)
	case len(start) == 0:
		return m.fault(1, "the file is empty")
	}
	return m.fault(1, "it starts with %.20q, so it is no Gmsh mesh ($MeshFormat) and no STL file (solid): export it as one of those", start)
}

// Dimensions returns 2 for a mesh whose z is constant, and otherwise 3.
func (m *Mesh) Dimensions() int { return m.dimensions }

// Bounds returns the corners of the least box about the mesh.
func (m *Mesh) Bounds() (low, high []float64) {
	bounds := m.bounds
	return bounds.low[:m.dimensions], bounds.high[:m.dimensions]
}

// Shape returns the solid that the mesh's elements fill, or that they enclose if it has only a boundary.
func (m *Mesh) Shape() (*geometry.Shape, error) {
	if cells := m.blocksOf(m.dimensions); len(cells) > 0 {
		return m.filledBy(cells)
	}
	return m.enclosedBy(m.blocks)
}

func (m *Mesh) blocksOf(dimensions int) []*block {
	return slices.DeleteFunc(slices.Clone(m.blocks), func(b *block) bool { return b.kind.dimensions != dimensions })
}
