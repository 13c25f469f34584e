package patch

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/region"
)

// sample is weighted places. Those on the edge of a material have more to them.
type sample struct {
	places  []vector
	weights []float64
	edges   []edge // or nil
}

// edge is where a material ends.
type edge struct {
	normal vector  // out of it
	across vector  // a place just beyond
	beyond float64 // the material there, or outside
	onFace bool    // of the box
}

func (s *sample) add(place vector, weight float64) {
	s.places, s.weights = append(s.places, place), append(s.weights, weight)
}

// pick returns the places whose indices pass a test.
func (s sample) pick(passes func(i int) bool) (kept sample) {
	for i, place := range s.places {
		if !passes(i) {
			continue
		}
		if kept.add(place, s.weights[i]); s.edges != nil {
			kept.edges = append(kept.edges, s.edges[i])
		}
	}
	return kept
}

// filter returns the places that pass a test.
func (s sample) filter(passes func(vector) bool) sample {
	return s.pick(func(i int) bool { return passes(s.places[i]) })
}

// tensor returns the products of a rule along some axes of a box. Along the others they are at its low corner.
func tensor(low, high vector, axes []int, r rule) sample {
	s := sample{places: []vector{low}, weights: []float64{1}}
	for _, a := range axes {
		var next sample
		for i, place := range s.places {
			for j, node := range r.nodes {
				place[a] = low[a] + node*(high[a]-low[a])
				next.add(place, s.weights[i]*r.weights[j]*(high[a]-low[a]))
			}
		}
		s = next
	}
	return s
}

func without(axes []int, axis int) []int {
	return slices.DeleteFunc(slices.Clone(axes), func(a int) bool { return a == axis })
}

// lines returns places that lines along one axis go through, spread along some others. For a quadrature, the rule is
// broken wherever an edge meets the box's own, since the lines' lengths have corners there (Saye, 2015).
func (v *surveyor) lines(low, high vector, along int, across []int, r rule) (s sample) {
	if !v.precise && !v.thorough || len(across) == 0 || v.space.plain() {
		return tensor(low, high, across, r)
	}
	last, rest := across[len(across)-1], across[:len(across)-1]
	breaks := []float64{low[last], high[last]}
	for _, corner := range tensor(low, high, append(slices.Clone(rest), along), rule{[]float64{0, 1}, []float64{1, 1}}).places {
		for _, run := range v.runs(corner, last) {
			breaks = append(breaks, run.from, run.to)
		}
	}
	if slices.Sort(breaks); v.thorough {
		breaks = v.addTips(breaks, low, along, last)
	}
	breaks = slices.CompactFunc(breaks, func(a, b float64) bool { return math.Abs(a-b) < 4*v.margin[last] })
	for i, to := range breaks[1:] {
		for j, node := range r.nodes {
			low[last] = breaks[i] + node*(to-breaks[i])
			high[last] = low[last]
			inner := v.lines(low, high, along, rest, r)
			floats.Scale(r.weights[j]*(to-breaks[i]), inner.weights)
			s.places, s.weights = append(s.places, inner.places...), append(s.weights, inner.weights...)
		}
	}
	return s
}

// addTips returns some rising places along one axis, with those between them where lines along another begin to meet
// other materials: at a tip, or where three of them meet. Flux would leak through any edge that no line crosses.
func (v *surveyor) addTips(breaks []float64, through vector, along, across int) []float64 {
	met := func(at float64) (materials []float64) {
		through[across] = at
		for _, run := range v.runs(through, along) {
			materials = append(materials, run.material)
		}
		return materials
	}
	grain, all := 1e-5*v.box.width(across), slices.Clone(breaks)
	var search func(before, after float64, first, second []float64)
	search = func(before, after float64, first, second []float64) {
		if middle := (before + after) / 2; slices.Equal(first, second) || len(all) > 40 {
			return
		} else if after-before < grain {
			all = append(all, middle)
		} else {
			between := met(middle)
			search(before, middle, first, between)
			search(middle, after, between, second)
		}
	}
	for i, to := range breaks[1:] {
		if from := breaks[i]; to-from > 4*grain {
			between := met((from + to) / 2)
			search(from+grain, (from+to)/2, met(from+grain), between)
			search((from+to)/2, to-grain, between, met(to-grain))
		}
	}
	slices.Sort(all)
	return all
}

// fill returns places that fill the material from one corner to another, along some axes. They lie on lines along
// the first of those.
func (v *surveyor) fill(low, high vector, axes []int, r rule) (s sample) {
	if len(axes) == 0 {
		return tensor(low, high, nil, r).filter(v.inside)
	}
	along := axes[0]
	lines := v.lines(low, high, along, axes[1:], r)
	for i, place := range lines.places {
		for _, run := range v.stretches(place, along) {
			from, to := max(run.from, low[along]), min(run.to, high[along])
			for j := 0; j < len(r.nodes) && to > from; j++ {
				place[along] = from + r.nodes[j]*(to-from)
				s.add(place, lines.weights[i]*r.weights[j]*(to-from))
			}
		}
	}
	return s
}

// rim returns the places where lines along some axes leave the material. A line along axis a stands for a part of the
// surface 1/|n_a| times its cross-section, and takes a share of that which goes as n_a^2. For a quadrature it goes as
// n_a^6, which hides the root that there is where lines graze.
func (v *surveyor) rim(low, high vector, axes []int, r rule) (s sample) {
	for _, along := range axes {
		lines := v.lines(low, high, along, without(axes, along), r)
		for i, place := range lines.places {
			for _, run := range v.stretches(place, along) {
				for k, end := range [2]float64{run.from, run.to} {
					place[along] = end
					if e, ok := v.edgeAt(place, along, float64(2*k-1), run.material); ok {
						s.add(place, lines.weights[i]*v.share(e.normal, along, axes))
						s.edges = append(s.edges, e)
					}
				}
			}
		}
	}
	return s
}

func (v *surveyor) share(normal vector, along int, axes []int) float64 {
	if !v.precise && !v.thorough {
		return max(math.Abs(normal[along]), 1e-3)
	}
	var squares, sixths float64
	for _, a := range axes {
		square := normal[a] * normal[a]
		squares, sixths = squares+square, sixths+square*square*square
	}
	return math.Pow(math.Abs(normal[along]), 5) * math.Sqrt(squares) / (sixths + 1e-300)
}

// facing returns some axes in order of how squarely they meet a rim. Lines that do have lengths that vary smoothly.
func (s sample) facing(axes []int) []int {
	var facing vector
	for i, e := range s.edges {
		for _, a := range axes {
			if !e.onFace {
				facing[a] += s.weights[i] * math.Abs(e.normal[a])
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(axes), func(a, b int) int { return cmp.Compare(facing[b], facing[a]) })
}

// within returns the places of a region's faces, planes or points, or of all of it, from one corner to another. The rim
// is that of those corners, along every axis.
func (v *surveyor) within(r *region.Region, low, high vector, rim sample, rule rule) sample {
	s, covers := v.space, r.Covers()
	free, pinned, open := s.allAxes(), []int(nil), 0
	for i := range s.domain.Variables {
		value, is := r.Pinned(i)
		a := slices.Index(s.indices, i)
		if !is {
			open++
		} else if a >= 0 {
			if slack := 1e-9 * s.axes[a].Length(); value < v.box.low[a]-slack || value > v.box.high[a]+slack {
				return sample{}
			}
			free, pinned = without(free, a), append(pinned, a)
		}
	}
	// A face of the boundary is where lines cross it, which also gives its normals.
	if r.OnBoundary() && r.Dimensions() == open {
		free, pinned = append(free, pinned[0]), pinned[1:]
	}
	for _, a := range pinned {
		low[a], _ = r.Pinned(s.indices[a])
		high[a] = low[a]
	}
	covered := func(place vector) bool { return covers(v.at(place)) }
	switch {
	case !r.OnBoundary() && v.precise:
		return v.shared(v.fill(low, high, rim.facing(free), rule).filter(covered), pinned)
	case !r.OnBoundary():
		return v.fill(low, high, free, rule).filter(covered)
	case len(pinned) > 0:
		rim = v.rim(low, high, free, rule)
	}
	rim = rim.pick(func(i int) bool {
		return (rim.edges[i].beyond == outside) == (r.Inner() == nil) && covered(rim.places[i])
	})
	if r.Inner() == nil {
		return v.shared(rim, pinned)
	}
	// Both sides of a surface inside the domain take its one normal. An integral there is on the side that it points from.
	normals := r.Normals()
	return rim.pick(func(i int) bool {
		own := rim.edges[i].normal
		copy(rim.edges[i].normal[:], normals(v.at(rim.places[i])))
		return !v.precise || floats.Dot(own[:], rim.edges[i].normal[:]) > 0
	})
}

// shared halves the weights of a quadrature's places that the next box along some axes has too.
func (v *surveyor) shared(s sample, axes []int) sample {
	for i := 0; i < len(s.places) && v.precise; i++ {
		for _, a := range axes {
			for k, face := range [2]float64{v.box.low[a], v.box.high[a]} {
				axis, place := v.space.axes[a], s.places[i]
				if onFace := math.Abs(place[a]-face) <= 1e-9*axis.Length() && face > axis.Low && face < axis.High; onFace {
					if place[a] = face; v.materialAt(v.across(place, a, float64(2*k-1))) != outside {
						s.weights[i] /= 2
					}
				}
			}
		}
	}
	return s
}
