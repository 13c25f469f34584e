package mesh_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/geometry/mesh"
)

func TestFaultsHaveAPlaceAndACause(t *testing.T) {
	edit := func(content []byte, old, with string) []byte {
		return []byte(strings.Replace(string(content), old, with, 1))
	}
	flat, box, text := gmsh2(squares, "2 1 1 2 3"), binarySTL("", cube(0, 1)), []byte(textSTL("", cube(0, 1)))
	for want, content := range map[string][]byte{
		"part:1: the file is empty":                                                               nil,
		`part:1: it starts with "ISO-10303-21;"`:                                                  []byte("ISO-10303-21;"),
		`part:2: version "4" of Gmsh's format is not supported`:                                   edit(flat, "2.2", "4"),
		"part:1: version 1":                                                                       []byte("$NOD\n"),
		"part:5: it promises 99999999999 nodes":                                                   edit(flat, "\n9\n", "\n99999999999\n"),
		"part:5: it promises 1000000 nodes, and only":                                             edit(flat, "\n9\n", "\n1000000\n"),
		"part:17: it promises 4000001 elements, and a mesh may have":                              edit(flat, "\n1\n", "\n4000001\n"),
		"part:7: a coordinate is NaN":                                                             edit(flat, "3 0 5", "nan 0 5"),
		`part:7: found "3,5" in place of a number: save it with`:                                  edit(flat, "3 0 5", "3,5 0 5"),
		`part:8: "3 3 5" is left over`:                                                            edit(flat, "3 0 5", "3 0"),
		"part:7: node 1 is given twice":                                                           edit(flat, "2 3 0 5", "1 3 0 5"),
		"part:18: element 1 has node 77, which is not":                                            gmsh2(squares, "2 1 1 2 77"),
		"part:18: elements of type 21 are not supported":                                          gmsh2(squares, "21 1 1 2 3"),
		"part:1: it has no lines, facets or cells":                                                gmsh2(squares, "15 1 1"),
		"part:18: its cells have no volume":                                                       gmsh2(squares, "4 1 1 2 3 4"),
		"part:18: it has only lines":                                                              gmsh2(squares, "1 1 1 9"),
		"part:18: the mesh is not closed: only one line has the point (0, 0), the first of 2":     gmsh2(squares, "1 1 1 2", "1 1 2 3"),
		"part:18: the mesh is not closed: 3 lines meet at the point (0, 0)":                       gmsh2(squares, "1 1 1 2", "1 1 2 3", "1 1 3 4", "1 1 4 1", "1 1 1 3"),
		"part:2: the mesh is not closed: only one facet has the edge from (0, 0, 0) to (0, 1, 1)": []byte(textSTL("", cube(0, 1)[1:])),
		"part:1: at byte 84: the mesh is not closed":                                              binarySTL("", cube(0, 1)[1:]),
		"part:1: at byte 80: as binary STL it promises 12 facets, and holds 11":                   box[:len(box)-1],
		"it promises 4294967295 facets":                                                           edit(box, "\x0c\x00\x00\x00", "\xff\xff\xff\xff"),
		"it promises 3 facets, and holds 12":                                                      edit(box, "\x0c\x00\x00\x00", "\x03\x00\x00\x00"),
		"part:1: at byte 108: a coordinate is +Inf":                                               binarySTL("", []triangle{{{math.Inf(1)}}}),
		"part:2: its elements have no size":                                                       []byte(textSTL("", cube(1, 1))),
		`part:7: found "vertex" in place of endloop`:                                              edit(text, "endloop", "vertex 1 1 1\nendloop"),
		"part:85: the file is cut short":                                                          text[:len(text)-len("endsolid \n")],
	} {
		_, err := shapeOf(content)
		if _, placed := errors.AsType[*mesh.Error](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestTooManyFacets(t *testing.T) {
	content := make([]byte, 84+50*(mesh.MaxFacets+1))
	binary.LittleEndian.PutUint32(content[80:], mesh.MaxFacets+1)
	if _, err := mesh.Parse("part", content); !strings.Contains(fmt.Sprint(err), "a mesh may have 2000000: make it coarser") {
		t.Errorf("got %v", err)
	}
}

func TestNoFileThatIsCutShortIsRead(t *testing.T) {
	for i, content := range [][]byte{
		sample("plate-41"), sample("plate-22"), sample("plate-41-binary"), sample("plate-22-binary"), binarySTL("solid", cube(0, 1)), []byte(textSTL("", cube(0, 1))),
	} {
		for n := 0; n < len(content)-2; n += 7 {
			if _, err := mesh.Parse("part", content[:n]); err == nil {
				t.Fatalf("%d bytes of file %d were read", n, i)
			}
		}
	}
}

func TestUnitsAndDimensions(t *testing.T) {
	bar, plate := must(mesh.Parse("bar", binarySTL("", cuboid(point{}, point{80, 4, 2}, 1)))), must(mesh.Parse("plate", sample("plate-41")))
	for _, c := range []struct {
		mesh   *mesh.Mesh
		scale  float64
		high   []float64
		domain bool
		want   string
	}{
		{bar, 0, []float64{0.08, 0.004, 0.002}, false, "it is 1000 times their size, so it seems to be in other units: give it scale = 0.001, or scale = 1"},
		{bar, 0, []float64{0.1, 0.1, 0.1}, true, "scale = 0.001"},
		{bar, 0, []float64{8, 0.4, 0.2}, true, "scale = 0.1"},
		{bar, 0, []float64{80 * 25.4, 4 * 25.4, 2 * 25.4}, true, "scale = 25.4"},
		{bar, 0.001, []float64{80 * 0.0254, 4 * 0.0254, 2 * 0.0254}, true, "scale = 0.0254"},
		{bar, 0.001, []float64{80, 4, 2}, true, "leave out its scale"},
		{bar, -1, []float64{80, 4, 2}, true, "must be a number above 0"},
		{bar, 0, []float64{80, 4}, true, "bar is a mesh in 3 dimensions, and the problem has 2"},
		{plate, 0, []float64{1, 1, 1}, true, "plate is a mesh in 2 dimensions, and the problem has 3"},
		{bar, 0, []float64{8000, 400, 200}, false, "<nil>"}, // a small part in a large domain
		{bar, 0, []float64{40, 2, 1}, true, "<nil>"},        // an eighth, by symmetry
		{bar, 0, []float64{4, 4, 2}, true, "<nil>"},         // a short piece
		{bar, 1, []float64{1, 1, 1}, true, "<nil>"},
	} {
		_, err := c.mesh.Place(mesh.Placement{Scale: c.scale, Low: make([]float64, len(c.high)), High: c.high, Domain: c.domain})
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%v at scale %v: got %v\nwant %s", c.high, c.scale, err, c.want)
		}
	}
	if _, err := bar.Place(mesh.Placement{Low: []float64{100, 0, 0}, High: []float64{180, 4, 2}, Domain: true}); !strings.Contains(fmt.Sprint(err), "no part of it") {
		t.Errorf("beside the box: got %v", err)
	}
}
