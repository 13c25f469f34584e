package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
	"github.com/gopinn/gopinn/internal/tensorfile"
	"github.com/gopinn/gopinn/torch"
)

// layout is what a saved file's tensors do not say about the patches.
type layout struct {
	Axes   []string `json:"axes"`
	Along  string   `json:"along,omitempty"`
	Fields []string `json:"fields"`
	Degree int      `json:"degree"`
	// Series has the variables and the degree of each unknown function's.
	Series map[string]seriesLayout `json:"series,omitempty"`
}

type seriesLayout struct {
	Of     []string `json:"of"`
	Degree int      `json:"degree"`
	// Ranges has that of each of those which is a field.
	Ranges map[string][2]float64 `json:"ranges,omitempty"`
}

// tensorWidths has how many numbers a row of each tensor takes, or a number that this is a multiple of.
var tensorWidths = map[string]int{"snapshots": 5, "nodes": 4, "frames": 2 * MaxAxes, "weights": 1, "degrees": MaxAxes}

const witnessTensor = "in-material" // which no unknown can be called

func seriesName(s form.Series) string { return s.Field.Name() + ".series" }

func names(symbols []expr.Expr) (all []string) {
	for _, symbol := range symbols {
		all = append(all, symbol.Name())
	}
	return all
}

// Layout implements [model.Model].
func (m *Model) Layout() (any, error) {
	l := layout{Axes: []string{}, Fields: names(m.fields), Degree: m.basis.degree}
	for _, v := range m.space.axes {
		l.Axes = append(l.Axes, v.Symbol.Name())
	}
	if m.space.time >= 0 {
		l.Along = m.space.domain.Variables[m.space.time].Symbol.Name()
	}
	l.Series = map[string]seriesLayout{}
	for _, s := range m.expansion.Series {
		ranges := map[string][2]float64{}
		for _, v := range s.Variables {
			if v.Symbol.Op() == expr.OpField {
				ranges[v.Symbol.Name()] = [2]float64{v.Low, v.High}
			}
		}
		l.Series[s.Field.Name()] = seriesLayout{names(region.Symbols(s.Variables)), s.Degree, ranges}
	}
	return l, nil
}

// Tensors implements [model.Model]. Snapshots that have the same boxes share them.
//
//	snapshots  [n, 5]                      the time, the tree's root, and the first of its nodes, frames and weights
//	nodes      [n, 4]                      the axis, where it is cut, and the two halves
//	frames     [n, 2, 3]                   the centre and the half widths
//	in-material [n, 3]                     a place in each frame's material, if there are several
//	weights    [n, fields, features]
//	degrees    [features, 3]               of each feature, along each axis
//	NAME       []                          an unknown number
//	NAME.series [terms]                    an unknown function's coefficients
func (m *Model) Tensors() (map[string]torch.Tensor, error) {
	var snapshots, nodes, frames, witnesses, weights, degrees []float64
	var last *atlas
	var firstNode, firstFrame int
	perPatch := len(m.fields) * m.basis.size()
	for _, s := range m.snapshots {
		if s.atlas != last {
			last, firstNode, firstFrame = s.atlas, len(nodes)/4, len(frames)/6
			for _, n := range last.nodes {
				nodes = append(nodes, float64(n.axis), n.at, float64(n.halves[0]), float64(n.halves[1]))
			}
			for _, place := range last.witnesses {
				witnesses = append(witnesses, place[:]...)
			}
			for _, f := range last.frames {
				frames = append(append(frames, f.Centre[:]...), f.Half[:]...)
			}
		}
		snapshots = append(snapshots, s.time, float64(last.root), float64(firstNode), float64(firstFrame), float64(len(weights)/perPatch))
		weights = append(weights, s.weights...)
	}
	for _, d := range m.basis.degrees {
		degrees = append(degrees, float64(d[0]), float64(d[1]), float64(d[2]))
	}
	named := map[string]torch.Tensor{}
	err := torch.Scope(func() {
		add := func(name string, values []float64, shape ...int) {
			each := 1
			for _, length := range shape {
				each *= length
			}
			named[name] = torch.FromSlice(torch.Options{DType: torch.Float64}, values).Reshape(append([]int{len(values) / each}, shape...)...).Keep()
		}
		add("snapshots", snapshots, 5)
		add("nodes", nodes, 4)
		add("frames", frames, 2, MaxAxes)
		add("weights", weights, len(m.fields), m.basis.size())
		if add("degrees", degrees, MaxAxes); witnesses != nil {
			add(witnessTensor, witnesses, MaxAxes)
		}
		for i, u := range m.expansion.Numbers {
			named[u.Name()] = torch.Scalar(torch.Options{DType: torch.Float64}, m.values[i]).Keep()
		}
		for i, s := range m.expansion.Series {
			start, end := m.expansion.Span(i)
			add(seriesName(s), m.values[start:end])
		}
	})
	return named, err
}

var errDamaged = errors.New("its patches are damaged")

// Load returns the model in a file, for a system with the same variables and fields in any order.
func Load(file *tensorfile.File, described string, system *form.System, threads int) (*Model, error) {
	var l layout
	if json.Unmarshal([]byte(described), &l) != nil || l.Degree < 0 || l.Degree > MaxDegree || len(l.Axes) > MaxAxes {
		return nil, errDamaged
	}
	m := &Model{space: newSpace(system, expr.Var(l.Along)), basis: newBasis(len(l.Axes), l.Degree), threads: threads}
	for _, name := range l.Fields {
		m.fields = append(m.fields, expr.Field(name))
	}
	variables := slices.DeleteFunc(append(slices.Clone(l.Axes), l.Along), func(name string) bool { return name == "" })
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	if !slices.Equal(sorted(l.Fields), sorted(names(system.Solved()))) || !slices.Equal(sorted(variables), sorted(names(region.Symbols(system.Domain.Variables)))) || slices.Contains(l.Axes, "") {
		return nil, fmt.Errorf("its patches are of %.80q along %.80q, which this problem does not have", l.Fields, variables)
	}
	for a, name := range l.Axes {
		m.space.indices[a] = system.Domain.Index(expr.Var(name))
		m.space.axes[a] = system.Domain.Variables[m.space.indices[a]]
	}
	if err := m.loadUnknowns(file, l, system); err != nil {
		return nil, err
	}
	tensors := map[string][]float64{}
	for name, width := range tensorWidths {
		values, _, err := file.Floats(name)
		if tensors[name] = values; err != nil || !finite.All(values...) || len(values)%width != 0 {
			return nil, errDamaged
		}
	}
	if each := len(m.fields) * m.basis.size(); each == 0 || len(tensors["weights"])%each != 0 {
		return nil, errDamaged
	}
	witnesses, _, _ := file.Floats(witnessTensor) // a model of one material has none
	if (witnesses != nil) != (m.space.label != nil) {
		return nil, errors.New("its patches are not of this problem's materials: a problem with jumps needs its equations, to tell them apart")
	} else if witnesses != nil && 2*len(witnesses) != len(tensors["frames"]) {
		return nil, errDamaged
	}
	var before []float64
	for row := range slices.Chunk(tensors["snapshots"], 5) {
		s := snapshot{time: row[0]}
		if before != nil && slices.Equal(row[1:4], before[1:4]) {
			s.atlas = m.snapshots[len(m.snapshots)-1].atlas
		} else if s.atlas = readAtlas(row[1], stretchOf(tensors["nodes"], 4*row[2], 4*(max(row[1], -1)+1)), stretchOf(tensors["frames"], 6*row[3], 6*(max(row[1], -1)+2)), len(l.Axes)); s.atlas == nil {
			return nil, errDamaged
		} else if witnesses != nil {
			v := m.space.newSurveyor(m.space.whole(), 0)
			for place := range slices.Chunk(stretchOf(witnesses, 3*row[3], 3*float64(len(s.atlas.frames))), MaxAxes) {
				s.atlas.witnesses, s.atlas.materials = append(s.atlas.witnesses, vector(place)), append(s.atlas.materials, v.labelAt(vector(place)))
			}
		}
		perPatch := float64(len(m.fields) * m.basis.size())
		if s.weights = stretchOf(tensors["weights"], perPatch*row[4], perPatch*float64(len(s.atlas.frames))); s.weights == nil || before != nil && row[0] < before[0] {
			return nil, errDamaged
		}
		m.snapshots, before = append(m.snapshots, s), row
	}
	if m.snapshots == nil || m.space.time < 0 && len(m.snapshots) > 1 {
		return nil, errDamaged
	}
	return m.integrating(system), nil
}

func (m *Model) loadUnknowns(file *tensorfile.File, l layout, system *form.System) (err error) {
	if m.expansion, err = system.Expansion(); err != nil {
		return fmt.Errorf("its patches are not of this problem, in which %w", err)
	}
	read := func(name string, count int) {
		values, _, failure := file.Floats(name)
		if m.values = append(m.values, values...); failure != nil || len(values) != count || !finite.All(values...) {
			err = fmt.Errorf("it has no value for %.80q", name)
		}
	}
	for _, u := range m.expansion.Numbers {
		read(u.Name(), 1)
	}
	for i := range m.expansion.Series {
		s := &m.expansion.Series[i]
		saved := l.Series[s.Field.Name()]
		slices.SortFunc(s.Variables, func(a, b region.Variable) int {
			return slices.Index(saved.Of, a.Symbol.Name()) - slices.Index(saved.Of, b.Symbol.Name())
		})
		if !slices.Equal(saved.Of, names(region.Symbols(s.Variables))) || saved.Degree < 1 || saved.Degree > 100 {
			return fmt.Errorf("it has no series for %v in this problem's variables", s.Field)
		}
		for j, v := range s.Variables {
			if ends := saved.Ranges[v.Symbol.Name()]; ends[0] < ends[1] {
				s.Variables[j].Low, s.Variables[j].High = ends[0], ends[1]
			} else if v.Symbol.Op() == expr.OpField {
				return errDamaged
			}
		}
		s.Degree = saved.Degree
		read(seriesName(*s), len(s.Degrees()))
	}
	return err
}

// stretchOf returns some values from a start, or nil if there are not so many.
func stretchOf(values []float64, start, count float64) []float64 {
	if start < 0 || start+count > float64(len(values)) {
		return nil
	}
	return values[int(start):][:int(count)]
}

// readAtlas returns nil unless the nodes are a tree. Its root is its last node, and it has one frame more than nodes.
func readAtlas(root float64, nodes, frames []float64, axes int) *atlas {
	a := &atlas{root: int(max(root, -1))}
	for row := range slices.Chunk(frames, 2*MaxAxes) {
		a.frames = append(a.frames, frame{vector(row), vector(row[MaxAxes:])})
	}
	for row := range slices.Chunk(nodes, 4) {
		for _, half := range row[2:] {
			if half >= float64(len(a.nodes)) || half < -float64(len(a.frames)) || row[0] < 0 || row[0] >= float64(axes) && row[0] != within || root != math.Trunc(root) {
				return nil
			}
		}
		a.nodes = append(a.nodes, node{int(row[0]), row[1], [2]int{int(row[2]), int(row[3])}})
	}
	if len(a.nodes) != a.root+1 || len(a.frames) != a.root+2 {
		return nil
	}
	return a
}

// Suits reports whether a loaded model has its axes and its fields as a system's own solve would.
func (m *Model) Suits(system *form.System) bool {
	forward, march := forwardOf(system, fixAtStarts(system), Anchored(system))
	return slices.Equal(newSpace(system, march.Symbol).axes, m.space.axes) && slices.Equal(forward.Fields(), m.fields)
}
