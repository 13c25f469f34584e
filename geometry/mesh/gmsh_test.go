package mesh_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/geometry/mesh"
)

func Example() {
	plate, err := mesh.Load("testdata/plate-41.msh")
	if err != nil {
		panic(err)
	}
	plate, _ = plate.Place(mesh.Placement{Scale: 1000, Low: []float64{0, 0}, High: []float64{700, 300}})
	whole, _ := plate.Shape()          // for Problem.Domain
	wall, _ := plate.Group("hot_wall") // for pinn.Along
	fmt.Println(plate.Groups())
	fmt.Println(whole.Contains([]float64{50, 150}), whole.Contains([]float64{200, 150}), wall.Surfaces[0].Area)
	// Output:
	// [bore copper curve_6 hot_wall metal steel]
	// true false 300
}

// The plate's hole has a radius of 0.1 and 16 sides, or 32 with the middles of second-order elements.
func TestThePlateInEveryFormat(t *testing.T) {
	for name, sides := range map[string]float64{"41": 16, "41-binary": 16, "22": 16, "22-binary": 16, "partitioned-41": 16, "second-41": 32} {
		t.Run(name, func(t *testing.T) {
			m := must(mesh.Parse(name, sample("plate-"+name)))
			hole, bore := sides*0.01*math.Sin(2*math.Pi/sides)/2, sides*0.2*math.Sin(math.Pi/sides)
			whole := must(m.Shape())
			near(t, "the area", volume(t, whole), 0.21-hole, 1e-6)
			near(t, "the perimeter", area(whole), 2+bore, 1e-9)
			for group, want := range map[string][2]float64{
				"steel": {0.12 - hole, 1.4 + bore}, "copper": {0.09, 1.2}, "metal": {0.21 - hole, 2 + bore},
				"bore": {0, bore}, "hot wall": {0, 0.3}, "curve_6": {0, 0.3},
			} {
				shape := must(m.Group(group))
				near(t, group+"'s area", volume(t, shape), want[0], 1e-6)
				near(t, group+"'s perimeter", area(shape), want[1], 1e-9)
			}
			for _, name := range []string{"bore", "hot_wall"} {
				if len(whole.Surfaces) != 5 || !slices.ContainsFunc(whole.Surfaces, func(s geometry.Surface) bool { return s.Name == name }) {
					t.Errorf("want 5 surfaces with %s among them, not %v", name, whole.Surfaces)
				}
			}
		})
	}
}

func TestEveryKindOfCell(t *testing.T) {
	var volumes map[string]float64
	if err := json.Unmarshal(must(os.ReadFile("testdata/cells.json")), &volumes); err != nil {
		t.Fatal(err)
	}
	// The area of each, by its volume times 6.
	areas := map[float64]float64{1: 1.5 + math.Sqrt(3)/2, 48: 24, 6: 5 + 2*math.Sqrt2, 8: 4 + 4*math.Sqrt2}
	for _, name := range []string{"cells-41", "cells-22-binary"} {
		m := must(mesh.Parse(name, sample(name)))
		for group, want := range volumes {
			shape := must(m.Group(group))
			near(t, group, volume(t, shape), want, 1e-9)
			near(t, group+"'s area", area(shape), areas[math.Round(6*want)], 1e-12)
		}
	}
}

var squares = []string{"0 0 5", "3 0 5", "3 3 5", "0 3 5", "1 1 5", "2 1 5", "2 2 5", "1 2 5", "9 9 9"}

func TestLoopsAndCellsThatWereMeshedApart(t *testing.T) {
	for name, c := range map[string]struct {
		elements []string
		area     float64
	}{
		"loops":              {[]string{"1 0 1 2", "1 0 3 2", "1 0 3 4", "1 0 4 1", "1 0 5 6", "1 0 6 7", "1 0 7 8", "1 0 5 8", "15 0 9"}, 8},
		"a loop in 2 groups": {[]string{"1 1 1 2", "1 2 1 2", "1 1 2 3", "1 1 3 1"}, 4.5},
		"a cell in another":  {[]string{"3 1 1 2 3 4", "3 2 5 6 7 8"}, 9},
	} {
		near(t, name, volume(t, must(shapeOf(gmsh2(squares, c.elements...)))), c.area, 1e-9)
	}
}

// A quadrangle that is not flat can be split in two ways.
func TestAGroupLiesOnTheWarpedSideOfItsCell(t *testing.T) {
	nodes := []string{"0 0 0", "1 0 0", "1 1 0", "0 1 0", "0 0 1", "1 0 1.2", "1 1 1", "0 1 1.2"}
	m := must(mesh.Parse("part", gmsh2(nodes, "3 2 8 7 6 5", "5 1 1 2 3 4 5 6 7 8")))
	p, normal := make([]float64, 3), make([]float64, 3)
	must(m.Group("surface_2")).Surfaces[0].Point(p, []float64{0.3, 0.6})
	if !slices.ContainsFunc(must(m.Shape()).Surfaces, func(s geometry.Surface) bool { return s.Name == "surface_2" && s.Near(normal, p) < 1e-15 }) {
		t.Errorf("%v is off the boundary", p)
	}
}

func TestBigEndianWithNarrowSizesAndLargeTags(t *testing.T) {
	numbers := func(values ...any) (content []byte) {
		for _, v := range values {
			content = must(binary.Append(content, binary.BigEndian, v))
		}
		return content
	}
	const tag = 2_000_000_000
	content := fmt.Appendf(nil, "$MeshFormat\n4.1 1 4\n%s\n$EndMeshFormat\n$Nodes\n%s\n$EndNodes\n$Elements\n%s\n$EndElements\n", numbers(int32(1)),
		numbers([]int32{1, 3, 1, tag, 2, 1, 0, 3, 1, 2, tag}, []float64{0, 0, 0, 2, 0, 0, 0, 3, 0}), numbers([]int32{1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 2, tag}))
	near(t, "the area", volume(t, must(shapeOf(content))), 3, 1e-9)
}

func TestTextAsOtherProgramsSaveIt(t *testing.T) {
	plate, box := string(sample("plate-41")), textSTL("Träger", cube(0, 1))
	for _, text := range []string{plate, box} {
		want := area(must(shapeOf([]byte(text))))
		wide := []byte("\xff\xfe")
		for _, c := range text {
			wide = binary.LittleEndian.AppendUint16(wide, uint16(c))
		}
		for i, changed := range []string{
			strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), strings.ReplaceAll(text, "\n", " \n\n"),
			strings.ReplaceAll(text, " ", "\t"), "\xef\xbb\xbf" + text, string(wide), strings.TrimSpace(text),
			strings.Replace(text, "$Nodes", "$Comments\n$Nodes follow\n$EndComments\n$Nodes", 1),
			strings.NewReplacer("solid", "SOLID", "vertex", "VERTEX", "normal 0 0 0", "normal -nan(ind) 1.#QNAN 0").Replace(text),
		} {
			near(t, fmt.Sprint("the area of form ", i), area(must(shapeOf([]byte(changed)))), want, 0)
		}
	}
}

func TestNamesOfGroups(t *testing.T) {
	names := "$PhysicalNames\n5\n2 1 \"wall\"\n1 1 \"wall\"\n1 2 \"1st  side (hot)\"\n1 3 \"Außen\"\n1 9 \"lost\"\n$EndPhysicalNames\n$Nodes"
	content := bytes.Replace(gmsh2(squares, "1 1 1 2", "1 2 2 3", "1 3 3 4", "1 4 4 1", "3 1 1 2 3 4"), []byte("$Nodes"), []byte(names), 1)
	m := must(mesh.Parse("part", content))
	if got := fmt.Sprint(m.Groups()); got != "[Außen curve_1 curve_4 group_1st_side_hot lost surface_1 wall]" {
		t.Errorf("the groups are %s", got)
	}
	for name, want := range map[string]string{"wall": "write curve_1 or surface_1", "lost": "has no elements", "Aussen": "no group Aussen", "surface_1": "<nil>"} {
		if _, err := m.Group(name); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}
