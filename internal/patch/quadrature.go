package patch

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/region"
)

// isPoint reports whether a region has one value along each axis.
func (s *space) isPoint(r *region.Region) bool {
	return !r.OnBoundary() && !slices.ContainsFunc(s.indices, func(i int) bool { _, pinned := r.Pinned(i); return !pinned })
}

// quadrature returns places and weights that integrate over a region's part of the box, in the surveyor's material.
func (v *surveyor) quadrature(r *region.Region, rule rule) (s sample) {
	b, precise := v.box, *v
	if v.space.isPoint(r) {
		var place vector
		for a, i := range v.space.indices {
			place[a], _ = r.Pinned(i)
		}
		if b.has(place) && v.wants(v.ownerOf(place)) {
			s.add(place, 1)
		}
		return s
	}
	// A line that is a margin off a tangent cuts a chord as long as that margin's root.
	for a, axis := range v.space.axes {
		if precise.precise = true; v.label == nil {
			precise.margin[a] = 4e-15 * max(axis.Length(), axis.High, -axis.Low)
		} else {
			precise.margin[a] = min(v.margin[a], 1e-13*max(axis.Length(), axis.High, -axis.Low))
		}
	}
	var rim sample
	if r.OnBoundary() {
		rim = precise.rim(b.low, b.high, v.space.allAxes(), rule)
	} else if !v.space.plain() {
		rim = v.rim(b.low, b.high, v.space.allAxes(), gauss(3)) // it only says which way the lines are to go
	}
	return precise.within(r, b.low, b.high, rim, rule)
}

// cubature is a rule for one integral, with a value of every variable at each point.
type cubature struct {
	points  expr.Points
	weights []float64
	error   float64 // in the integral, about
}

// tile is a box's part of an integral, by a rule and by a finer one.
type tile struct {
	box   *box
	rules [2]sample
	sums  [2][]float64 // at each trial
	size  float64      // the integral of the integrand's magnitude
}

func (t *tile) gap() float64 { return floats.Distance(t.sums[0], t.sums[1], math.Inf(1)) }

// tiling finds a rule for an integral on boxes, by halving those in which two rules differ.
type tiling struct {
	space     *space
	region    *region.Region
	integrand func(expr.Points) ([]float64, error)
	trials    [][]float64 // points whose other variables the rule must suit; the first has those that the region moves with
	threads   int
}

// cubature starts from a tree's leaves, and uses about so many points at the most.
func (t *tiling) cubature(tree *box, budget int, tolerance float64) (*cubature, error) {
	const share = 0.9
	var fresh []*box
	var tiles []*tile
	tree.leaves(nil, func(b *box) { fresh = append(fresh, b) })
	axes := slices.DeleteFunc(slices.Clone(t.space.allAxes()), func(a int) bool { _, pinned := t.region.Pinned(t.space.indices[a]); return pinned })
	for gap, used := 0.0, 0; ; {
		made, err := t.tiles(fresh)
		if err != nil {
			return nil, err
		}
		for _, tile := range made {
			used += len(tile.rules[1].places)
		}
		used += len(fresh) * 10 * len(t.space.axes) * len(t.space.axes) // its lines cost something, though they find nothing
		tiles, fresh, gap = append(tiles, made...), nil, 0
		slices.SortStableFunc(tiles, func(a, b *tile) int { return cmp.Compare(b.gap(), a.gap()) })
		size := 0.0
		for _, tile := range tiles {
			gap, size = gap+tile.gap(), size+tile.size
		}
		for left := share * gap; gap > tolerance*size && used+50*len(fresh) < budget && left > 0 && len(tiles) > 0 && len(axes) > 0; tiles = tiles[1:] {
			b := tiles[0].box
			if slices.ContainsFunc(axes, func(a int) bool { return !t.space.canHalve(b, a) }) {
				break
			}
			left -= tiles[0].gap()
			b.halve(axes, false, same).leaves(nil, func(b *box) { fresh = append(fresh, b) })
		}
		if fresh == nil {
			return t.join(tiles), nil
		}
	}
}

// tiles returns those of some boxes that have a part of the region.
func (t *tiling) tiles(boxes []*box) ([]*tile, error) {
	tiles, orders := make([]*tile, len(boxes)), [][2]int{{1, 1}, {8, 11}, {5, 7}, {3, 5}}[len(t.space.axes)]
	parallel(t.threads, len(boxes), costly/16, func(_, i int) {
		v := t.space.newSurveyor(boxes[i], 0)
		copy(v.point, t.trials[0])
		tiles[i] = &tile{box: boxes[i]}
		for k, order := range orders {
			s := v.quadrature(t.region, gauss(order))
			for j := 0; j < len(s.places) && v.label != nil; j++ {
				s.places[j] = v.inward(s.places[j])
			}
			tiles[i].rules[k] = s
		}
	})
	tiles = slices.DeleteFunc(tiles, func(t *tile) bool { return t.rules[0].places == nil && t.rules[1].places == nil })
	for n := 0; n < len(t.trials) && len(tiles) > 0; n++ {
		points := expr.Points{}
		for _, tile := range tiles {
			t.addPoints(points, tile.rules[0], t.trials[n])
			t.addPoints(points, tile.rules[1], t.trials[n])
		}
		values, err := t.integrand(points)
		if err != nil {
			return nil, err
		}
		for _, tile := range tiles {
			for k, s := range tile.rules {
				sum := 0.0
				for i, weight := range s.weights {
					if part := weight * values[i]; finite.All(part) { // a time that was not reached has no say in the rule
						sum, tile.size = sum+part, tile.size+math.Abs(part)/float64(2*len(t.trials))
					}
				}
				tile.sums[k], values = append(tile.sums[k], sum), values[len(s.weights):]
			}
		}
	}
	return tiles, nil
}

// addPoints appends a sample's, with any normals, and with the other variables as they are at some point.
func (t *tiling) addPoints(points expr.Points, s sample, others []float64) {
	for i, v := range t.space.domain.Variables {
		a, column, normals := slices.Index(t.space.indices, i), points[v.Symbol], points[v.Normal()]
		for j, place := range s.places {
			if a < 0 {
				column = append(column, others[i])
			} else if column = append(column, place[a]); s.edges != nil {
				normals = append(normals, s.edges[j].normal[a])
			}
		}
		if points[v.Symbol] = column; normals != nil {
			points[v.Normal()] = normals
		}
	}
}

// join returns the finer rules as one. Their error is taken to be that of the coarser, where the tiles' parts may cancel.
func (t *tiling) join(tiles []*tile) *cubature {
	c, gaps, size := &cubature{points: expr.Points{}}, make([]float64, len(t.trials)), 0.0
	for _, tile := range tiles {
		t.addPoints(c.points, tile.rules[1], t.trials[0])
		c.weights, c.error = append(c.weights, tile.rules[1].weights...), math.Hypot(c.error, tile.gap())
		size += tile.size
		floats.Add(gaps, tile.sums[0])
		floats.Sub(gaps, tile.sums[1])
	}
	rounding := 1e-14
	if !t.space.plain() {
		rounding = 3e-8 // its root, which is what is lost where a box's face touches a curved edge
	}
	c.error = max(c.error, floats.Norm(gaps, math.Inf(1)), rounding*size)
	return c
}

// scatter returns a rule of evenly spread points, for more axes than boxes can span. Its error is from two halves.
func (t *tiling) scatter(count int) (*cubature, error) {
	domain, volume, pins := t.space.domain, 1.0, []region.Part(nil)
	for i, v := range domain.Variables {
		value, pinned := t.region.Pinned(i)
		if !pinned && v.Spatial() {
			volume *= v.Length()
			continue
		}
		pins = append(pins, region.Part{Pinned: v.Symbol, Value: map[bool]float64{true: value, false: t.trials[0][i]}[pinned]})
	}
	whole, _ := region.NewDomain(domain.Variables, nil) // the domain has the same variables
	box, err := whole.Region(pins...)
	if err != nil {
		return nil, err
	}
	points, covers, kept, half := box.Draw(count, rand.New(rand.NewPCG(0, 0))), t.region.Covers(), []int(nil), 0
	for i := range count {
		if point := domain.Point(points, i); domain.Contains(point) && covers(point) {
			kept, half = append(kept, i), half+min(1, (count/2)/(i+1))
		}
	}
	c := &cubature{points: points.Pick(kept), weights: slices.Repeat([]float64{volume / float64(count)}, len(kept))}
	values, err := t.integrand(c.points)
	if err == nil {
		c.error = math.Abs(floats.Sum(values[:half])-floats.Sum(values[half:])) * volume / float64(count)
	}
	return c, err
}
