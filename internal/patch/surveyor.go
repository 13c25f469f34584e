package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/region"
)

// outside is the material of a place that is not in the domain, and anyMaterial stands for all that are.
var outside, anyMaterial = math.Inf(-1), math.Inf(1)

// surveyor finds where the domain and its materials lie in one box, by casting lines through it. It is for one goroutine.
type surveyor struct {
	space    *space
	box      *box
	material float64 // that it looks at
	precise  bool    // its places are for a quadrature, and not only for least squares
	thorough bool    // they miss no edge of a flat box, however short
	test     func(point []float64) bool
	label    *expr.Func
	point    []float64
	place    []float64
	margin   vector // too small to matter, and well above rounding
}

func (s *space) newSurveyor(b *box, time float64) *surveyor {
	v := &surveyor{space: s, box: b, material: anyMaterial, test: s.domain.Test(), point: make([]float64, len(s.domain.Variables))}
	if s.time >= 0 {
		v.point[s.time] = time
	}
	for a, axis := range s.axes {
		if v.margin[a] = max(1e-11*b.width(a), 1e-14*max(math.Abs(b.low[a]), math.Abs(b.high[a]))); s.label != nil {
			v.margin[a] = max(v.margin[a], 1e-13*axis.Length(), 1e-14*max(axis.High, -axis.Low)) // a cut is no nearer to its switch
		}
	}
	if s.label != nil {
		v.label = s.label.Clone()
	}
	return v
}

// plain reports whether the domain is the whole box, of one material.
func (s *space) plain() bool { return s.domain.Shape() == nil && s.label == nil }

// at returns a place as a value of each variable. It lasts until the next call.
func (v *surveyor) at(place vector) []float64 {
	for a, i := range v.space.indices {
		v.point[i] = place[a]
	}
	return v.point
}

// inward moves a place that is on the box's surface just inside.
func (v *surveyor) inward(place vector) vector {
	for a := range v.space.axes {
		place[a] = min(max(place[a], v.box.low[a]+v.margin[a]), v.box.high[a]-v.margin[a])
	}
	return place
}

// across returns the place just past one on the box's surface, along an axis and in a direction.
func (v *surveyor) across(place vector, axis int, direction float64) vector {
	edge, along := place[axis], v.space.axes[axis]
	if along.Kind == region.Periodic && (direction > 0 && edge == along.High || direction < 0 && edge == along.Low) {
		edge -= direction * along.Length()
	}
	place = v.inward(place)
	place[axis] = edge + direction*v.margin[axis]
	return place
}

func (v *surveyor) materialAt(place vector) float64 {
	if !v.test(v.at(place)) {
		return outside
	}
	return v.labelAt(place)
}

// labelAt is materialAt whether or not the place is in the domain.
func (v *surveyor) labelAt(place vector) float64 {
	var label [1]float64
	if v.label != nil {
		v.label.Eval(label[:], v.at(place))
	}
	if !finite.All(label[0]) {
		return 0
	}
	return label[0]
}

// ownerOf is labelAt for a place in the box that may be on the boundary.
func (v *surveyor) ownerOf(place vector) float64 {
	lenient := *v
	if v.label != nil {
		lenient.label = v.space.lenient.Clone()
	}
	return lenient.labelAt(v.inward(place))
}

// beside returns the material of a place in the domain that is all but some other. On the very edge between two shapes
// a place is in both, which no material is.
func (v *surveyor) beside(place vector) (material float64) {
	for corner := range 1 << v.space.spatial {
		near := place
		for a := range v.space.spatial {
			near[a] += v.margin[a] * float64(corner>>a&1*2-1) * (1 + float64(a)/7)
		}
		if material = v.materialAt(near); material != outside {
			break
		}
	}
	return material
}

func (v *surveyor) wants(material float64) bool {
	return material == v.material || v.material == anyMaterial && material != outside
}

func (v *surveyor) inside(place vector) bool { return v.wants(v.materialAt(v.inward(place))) }

// run is a part of a line in one material. Its ends are on the box's surface, or just short of an edge.
type run struct{ from, to, material float64 }

// stretches returns those runs of a line across the box that are in the surveyor's material.
func (v *surveyor) stretches(through vector, axis int) []run {
	return slices.DeleteFunc(v.runs(through, axis), func(r run) bool { return !v.wants(r.material) })
}

// runs returns all of a line's. It looks on each side of where shapes say that it meets them, and at even steps too
// unless those are all that can part it.
func (v *surveyor) runs(through vector, axis int) []run {
	s, low, high, margin := v.space, v.box.low[axis], v.box.high[axis], v.margin[axis]
	through = v.inward(through)
	at := func(x float64) float64 {
		through[axis] = min(max(x, low+margin), high-margin)
		return v.materialAt(through)
	}
	runs := []run{{low, high, at(low)}}
	if s.plain() || axis >= s.spatial {
		return runs
	}
	looks := append(make([]float64, 0, 16), high)
	v.crossings(through, axis, low+2*margin, high-2*margin, func(x float64, _ []float64) { looks = append(looks, x-margin, x+margin) })
	for i := 1.0; i < 12 && !s.exact; i++ {
		looks = append(looks, low+i/12*(high-low))
	}
	slices.Sort(looks)
	var part func(before, after, material float64)
	part = func(before, after, material float64) {
		last := &runs[len(runs)-1]
		if material == last.material {
			return
		}
		if middle := (before + after) / 2; after-before > 2.5*margin {
			part(before, middle, at(middle))
			part(middle, after, material)
			return
		}
		last.to = before
		runs = append(runs, run{after, high, material})
	}
	before := low
	for _, x := range looks {
		part(before, x, at(x))
		before = x
	}
	return slices.DeleteFunc(runs, func(r run) bool { return r.to-r.from < 3*margin })
}

// crossings visits the places where a line meets the domain's shape and those of the materials.
func (v *surveyor) crossings(through vector, axis int, low, high float64, visit func(at float64, normal []float64)) {
	s := v.space
	v.place = s.domain.Place(v.place, v.at(through))
	inSpace := 0
	for _, other := range s.domain.Variables[:s.indices[axis]] {
		if other.Spatial() {
			inSpace++
		}
	}
	if shape := s.domain.Shape(); shape != nil && shape.Crossings != nil {
		shape.Crossings(v.place, inSpace, low, high, visit)
	}
	for _, shape := range s.materials.Shapes {
		if shape.Crossings != nil {
			shape.Crossings(v.place, inSpace, low, high, visit)
		}
	}
}

// edgeAt returns the one at an end of a material's run, unless that goes on in the next box.
func (v *surveyor) edgeAt(place vector, along int, direction, material float64) (e edge, ok bool) {
	if e.onFace = place[along] == v.box.low[along] || place[along] == v.box.high[along]; e.onFace {
		e.across, e.normal[along] = v.across(place, along, direction), direction
		e.beyond = v.materialAt(e.across)
		return e, along < v.space.spatial && e.beyond != material
	}
	e.across = v.inward(place)
	e.across[along] += 3 * direction * v.margin[along]
	e.beyond, ok = v.materialAt(e.across), false
	v.crossings(v.inward(place), along, place[along]-1e3*v.margin[along], place[along]+1e3*v.margin[along], func(_ float64, normal []float64) {
		copy(e.normal[:], normal)
		ok = true
	})
	if !ok && e.beyond == outside {
		copy(e.normal[:], v.space.domain.Normal(v.space.domain.Place(nil, v.at(place))))
	} else if !ok {
		e.normal = v.slant(v.inward(place), along, direction, material)
	}
	floats.Scale(math.Copysign(1, e.normal[along]*direction), e.normal[:])
	return e, e.beyond != material
}

// slant returns the normal of an edge that only a formula gives, from where two lines beside a place meet it.
func (v *surveyor) slant(place vector, along int, direction, material float64) (normal vector) {
	normal[along] = 1
	for _, a := range without(v.space.allAxes()[:v.space.spatial], along) {
		step := max(1e-5*v.box.width(a), 1e2*v.margin[a])
		for _, side := range []float64{-1, 1} {
			beside := place
			beside[a] += side * step
			within := func(shift float64) bool {
				beside[along] = place[along] + direction*shift
				return v.labelAt(beside) == material
			}
			reach := 2 * step
			for reach < 3e3*step && (!within(-reach) || within(reach)) {
				reach *= 4
			}
			before, after := -reach, reach
			for range 44 {
				if middle := (before + after) / 2; within(middle) {
					before = middle
				} else {
					after = middle
				}
			}
			normal[a] -= side * direction * before / (2 * step)
		}
	}
	floats.Scale(1/floats.Norm(normal[:], 2), normal[:])
	return normal
}

// part is the least box about one material's share of another.
type part struct {
	material  float64
	low, high vector
	full      bool // it has all of that
	parted    bool // other materials have some
}

// parts returns one for each material in the box.
func (v *surveyor) parts() (all []part) {
	b, axes := v.box, v.space.allAxes()
	if v.space.plain() {
		return []part{{low: b.low, high: b.high, full: true}}
	}
	even, full := rule{[]float64{0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1}, make([]float64, 9)}, true
	for _, along := range axes {
		for _, place := range tensor(b.low, b.high, without(axes, along), even).places {
			runs := v.stretches(place, along)
			full = full && len(runs) == 1 && runs[0].from == b.low[along] && runs[0].to == b.high[along]
			for _, r := range runs {
				i := slices.IndexFunc(all, func(p part) bool { return p.material == r.material })
				if i < 0 {
					i, all = len(all), append(all, part{material: r.material, low: b.high, high: b.low})
				}
				for _, place[along] = range [2]float64{r.from, r.to} {
					for _, a := range axes {
						all[i].low[a], all[i].high[a] = min(all[i].low[a], place[a]), max(all[i].high[a], place[a])
					}
				}
			}
		}
		if full && len(all) == 1 {
			return []part{{material: all[0].material, low: b.low, high: b.high, full: true}}
		}
	}
	// A sliver that is too thin to hold points is left to its neighbours, but one between materials has a flux to pass on.
	thinnest := map[bool]float64{false: 1e-4, true: 1e-7}[len(all) > 1]
	for i := range all {
		p := &all[i]
		p.parted = len(all) > 1
		for _, a := range axes {
			if p.high[a]-p.low[a] <= thinnest*b.width(a) {
				p.material = outside
			}
			pad := (p.high[a] - p.low[a]) / 16 // the lines may pass by a tip
			p.low[a], p.high[a] = max(p.low[a]-pad, b.low[a]), min(p.high[a]+pad, b.high[a])
		}
	}
	return slices.DeleteFunc(all, func(p part) bool { return p.material == outside })
}
