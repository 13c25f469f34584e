package export

import (
	"fmt"
	"image"
	"math"
	"strings"

	"github.com/gopinn/gopinn/report/plots"
)

// A side of space that is under 1/slenderest of the longest is drawn, and sampled, as if it were 1/stretchedTo of it.
const slenderest, stretchedTo = 12.01, 6

// The mean side of a map, of one of three slices, and of a flow, which has a picture to itself, in pixels.
const mapSide, sliceSide, flowSide = 360, 320, 520

// The most that a map may be across and up, in mean sides.
const widest, tallest = 2.5, 1.55

// plane is the two axes of a map, and its size.
type plane struct {
	x, y   variable
	size   image.Point
	remark string // if it is of space and is not to scale
}

// shownLengths returns those of some sides of space, as shares of the longest, with slender ones stretched.
func shownLengths(space []variable) []float64 {
	lengths, longest := make([]float64, len(space)), longestOf(space)
	for i, v := range space {
		if lengths[i] = (v.High - v.Low) / longest; lengths[i] < 1/slenderest {
			lengths[i] = 1.0 / stretchedTo
		}
	}
	return lengths
}

func longestOf(space []variable) (longest float64) {
	for _, v := range space {
		longest = max(longest, v.High-v.Low)
	}
	return longest
}

// planeOf returns one that keeps the domain's proportions, if both its axes are of space.
func planeOf(x, y variable) plane {
	if !x.Space || !y.Space {
		return plane{x: x, y: y, size: plots.UsualSize}
	}
	return planesOf([]variable{x, y}, mapSide, [2]int{0, 1})[0]
}

// planesOf returns one for each pair of some axes of space, all at one scale.
func planesOf(space []variable, side float64, pairs ...[2]int) (planes []plane) {
	lengths, pixels := shownLengths(space), math.Inf(1)
	for _, pair := range pairs {
		across, up := lengths[pair[0]], lengths[pair[1]]
		pixels = min(pixels, side/math.Sqrt(across*up), side*widest/across, side*tallest/up)
	}
	for _, pair := range pairs {
		p := plane{x: space[pair[0]], y: space[pair[1]]}
		p.size = image.Pt(int(math.Round(pixels*lengths[pair[0]])), int(math.Round(pixels*lengths[pair[1]])))
		var stretches []string
		for _, i := range pair {
			if times := lengths[i] * longestOf(space) / (space[i].High - space[i].Low); times > 1.01 {
				stretches = append(stretches, fmt.Sprintf("%v stretched %.3g times", space[i].Symbol, times))
			}
		}
		p.remark = strings.Join(stretches, ", ")
		planes = append(planes, p)
	}
	return planes
}

func (p plane) axes() []variable { return []variable{p.x, p.y} }

func (p plane) labels(title string) plots.Labels {
	if p.remark != "" {
		title += " (" + p.remark + ")"
	}
	return plots.Labels{Title: title, X: p.x.Symbol.Name(), Y: p.y.Symbol.Name()}
}

func spanOf(v variable) plots.Span { return plots.Span{Low: v.Low, High: v.High} }

// raster returns a column of a grid of two axes.
func (g *grid) raster(column []float64) plots.Raster {
	return plots.Raster{X: spanOf(g.axes[0]), Y: spanOf(g.axes[1]), Columns: g.counts[0], Rows: g.counts[1], Values: column}
}
