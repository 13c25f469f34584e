package pinn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// MaxGridPoints is the most points that [Settings.Grid] may ask for.
const MaxGridPoints = 100_000_000

// gridAxes returns the values that each variable takes on the grid.
func gridAxes(variables []region.Variable, counts []int) ([]Points, error) {
	if counts == nil {
		const total = 4096
		side := math.Round(math.Pow(total, 1/float64(len(variables))))
		counts = slices.Repeat([]int{min(max(int(side), 3), 512)}, len(variables))
	}
	if len(counts) != len(variables) {
		return nil, fmt.Errorf("the grid has %d sizes for %d variables", len(counts), len(variables))
	}
	total := 1.0
	for _, n := range counts {
		total *= float64(n)
	}
	if slices.Min(counts) < 2 || total > MaxGridPoints {
		return nil, fmt.Errorf("a grid has at least 2 points along each variable and at most %d in all, not %v", MaxGridPoints, counts)
	}
	var axes []Points
	for i, v := range variables {
		axes = append(axes, Line(v.Symbol, v.Low, v.High, counts[i]))
	}
	return axes, nil
}

// within returns the grid's points in a site's region. Where a grid cannot follow the region, or the
// terms need normals, it draws about as many.
func within(system *form.System, site form.Set, axes []Points) Points {
	r, variables, total := site.Region, system.Domain.Variables, 1.0
	axes = slices.Clone(axes)
	for i, v := range variables {
		total *= float64(axes[i].Len())
		if value, pinned := r.Pinned(i); pinned {
			axes[i] = Points{v.Symbol: {value}}
		}
	}
	if !r.Boxy() || slices.ContainsFunc(site.Residuals, func(t form.Residual) bool { return system.UsesNormal(t.Lowered) }) {
		count := int(math.Pow(total, float64(r.Dimensions())/float64(len(axes)))) * r.Sides()
		return r.Draw(count, rand.New(rand.NewPCG(0, 0)))
	}
	if !r.OnBoundary() {
		return Grid(axes...)
	}
	// Each axis gives its two faces and then loses its ends, so that an edge is counted once.
	points := Points{}
	for i, v := range variables {
		if v.Kind != region.Space {
			continue
		}
		var ends, inner []float64
		for _, x := range axes[i][v.Symbol] {
			if x == v.Low || x == v.High {
				ends = append(ends, x)
			} else {
				inner = append(inner, x)
			}
		}
		axes[i] = Points{v.Symbol: ends}
		for symbol, values := range Grid(axes...) {
			points[symbol] = append(points[symbol], values...)
		}
		axes[i] = Points{v.Symbol: inner}
	}
	return points
}
