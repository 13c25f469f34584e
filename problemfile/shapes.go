package problemfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/suggest"
)

// primitives are the shapes that a file may call for, with what they take. A polygon and a ball take any number.
var primitives = map[string]struct {
	takes string
	make  func(x []float64) (*geometry.Shape, error)
}{
	"rectangle": {"x1, y1, x2, y2", func(x []float64) (*geometry.Shape, error) { return geometry.Rectangle(x[0], x[1], x[2], x[3]) }},
	"disc":      {"x, y, radius", func(x []float64) (*geometry.Shape, error) { return geometry.Disc(x[0], x[1], x[2]) }},
	"ellipse":   {"x, y, x radius, y radius", func(x []float64) (*geometry.Shape, error) { return geometry.Ellipse(x[0], x[1], x[2], x[3]) }},
	"polygon":   {"", func(x []float64) (*geometry.Shape, error) { return geometry.Polygon(x...) }},
	"cuboid":    {"x1, y1, z1, x2, y2, z2", func(x []float64) (*geometry.Shape, error) { return geometry.Box(x[:3], x[3:]) }},
	"ball":      {"", ball},
	"cylinder": {"x1, y1, z1, x2, y2, z2, radius", func(x []float64) (*geometry.Shape, error) {
		return geometry.Cylinder(x[0], x[1], x[2], x[3], x[4], x[5], x[6])
	}},
}

func ball(x []float64) (*geometry.Shape, error) {
	if len(x) < 2 {
		return nil, errors.New("a ball has a number for each variable of space and then its radius, as in ball(x, y, z, radius)")
	}
	return geometry.BallAt(x[:len(x)-1], x[len(x)-1])
}

var combinations = map[string]func(a, b *geometry.Shape) (*geometry.Shape, error){
	"+": (*geometry.Shape).Union, "-": (*geometry.Shape).Minus, "*": (*geometry.Shape).Intersection,
}

// declareShapes gives each its name. It comes last, since a mesh's groups take only the names that are left.
func (r *reader) declareShapes(table node) {
	var meshes []node
	for _, n := range r.entries(table) {
		if _, isTable := n.value.(map[string]any); r.name(n.key, shape, n, expr.Expr{}) && isTable {
			meshes = append(meshes, n)
		}
	}
	r.declareMeshes(meshes)
}

// space returns the ends of the variables of space.
func (r *reader) space() (low, high []float64) {
	for _, v := range r.Variables {
		if v.Space {
			low, high = append(low, v.Low), append(high, v.High)
		}
	}
	return low, high
}

func (r *reader) readDomain(n node) {
	r.shapes["box"], _ = geometry.Box(r.space()) // there is none without space
	if n.value == nil {
		return
	}
	if _, isTable := n.value.(map[string]any); isTable {
		r.fault(n, `domain takes a shape's name: write domain = "part", and under [shapes] part = { file = "part.msh" }`)
		return
	}
	holders := map[string]bool{}
	r.findHolders(n.value, holders)
	r.Problem.Domain(r.shapeAt(n))
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		r.checkHolder(n, name, holders["box"])
	}
}

// shapeAt returns the shape that a node holds, or nil.
func (r *reader) shapeAt(n node) *geometry.Shape {
	s := r.syntax(n)
	if s == nil {
		return nil
	}
	made, err := r.buildShape(n, s)
	r.ok(n, err)
	return made
}

func (r *reader) shape(name string) (*geometry.Shape, error) {
	m := r.names[name]
	switch {
	case r.shapes["box"] == nil:
		return nil, errors.New("a shape needs variables of space")
	case name == "box":
		return r.shapes[name], nil
	case m == nil && r.hasBrokenMesh():
		return nil, errListed
	case m == nil || m.kind != shape:
		return nil, fmt.Errorf("%.40s is no shape: %s", name, suggest.Instead(name, append(r.namesOf(shape), "box", "boundary", "otherwise"), "declare it under [shapes]"))
	}
	if m.used = true; r.shapes[name] != nil {
		return r.shapes[name], nil
	}
	part, ofMesh := r.meshPart(name)
	if part.rivals != nil {
		return nil, fmt.Errorf("%s is a group of more than one mesh: write %s", name, strings.Join(part.rivals, " or "))
	}
	err := r.workOut(name, func() bool {
		if ofMesh {
			r.shapes[name] = r.meshShape(part)
		} else {
			r.shapes[name] = r.shapeAt(m.at)
		}
		return r.shapes[name] != nil
	})
	return r.shapes[name], err
}

func (r *reader) buildShape(at node, s *expr.Syntax) (*geometry.Shape, error) {
	switch {
	case s.IsName():
		return r.shape(s.Token)
	case s.Call:
		return r.primitive(at, s)
	case combinations[s.Token] == nil || len(s.Args) != 2:
		return nil, fmt.Errorf("%.60q is no shape: join shapes with +, - and *", s.Text)
	}
	a, err := r.buildShape(at, s.Args[0])
	if err != nil {
		return nil, err
	}
	b, err := r.buildShape(at, s.Args[1])
	if err != nil {
		return nil, err
	}
	return combinations[s.Token](a, b)
}

func (r *reader) primitive(at node, s *expr.Syntax) (*geometry.Shape, error) {
	p, ok := primitives[s.Token]
	if !ok {
		names := slices.Sorted(maps.Keys(primitives))
		return nil, fmt.Errorf("%.40s is no shape: %s", s.Token, suggest.Instead(s.Token, names, "choose from "+strings.Join(names, ", ")))
	}
	if p.takes != "" && len(s.Args) != strings.Count(p.takes, ",")+1 {
		return nil, fmt.Errorf("%.60q has %d numbers: write %s(%s)", s.Text, len(s.Args), s.Token, p.takes)
	}
	numbers := make([]float64, len(s.Args))
	for i, arg := range s.Args {
		e, ok := r.build(at, arg)
		if numbers[i], ok = r.constant(at, "each part of "+s.Token, e, ok); !ok {
			return nil, errListed
		}
	}
	made, err := p.make(numbers)
	if box := r.shapes["box"]; err == nil && (box == nil || box.Dimensions != made.Dimensions) {
		advice := ""
		if s.Token == "ball" {
			advice = " with these numbers: give it one for each variable of space, and then its radius"
		}
		return nil, fmt.Errorf("%s needs %d variables of space%s", s.Token, made.Dimensions, advice)
	}
	for i := 0; err == nil && i < len(made.Surfaces); i++ {
		made.Surfaces[i].Name = fmt.Sprintf("%.60s", oneLine(s.Text))
	}
	return made, err
}
