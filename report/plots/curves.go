package plots

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
)

// Curve is a line. One with a name is in the legend.
type Curve struct {
	Name   string
	X, Y   []float64
	Spread []float64 // on each side of Y, or nil: a shaded band about a line, and a bar through each dot
	Dashed bool
	Dots   bool // in place of the line
	Paired bool // with the curve before it, whose colour it takes
}

const bandAlpha = 70

// Chart is curves on common axes.
type Chart struct {
	Labels
	Curves      []Curve
	Logarithmic bool        // in y
	Size        image.Point // in pixels, or 0 for the usual one
}

// Curves returns the panel of a [Chart] of the usual size.
func Curves(labels Labels, logarithmic bool, curves ...Curve) Panel {
	return Chart{Labels: labels, Curves: curves, Logarithmic: logarithmic}.Panel()
}

// Panel returns the chart with a legend beside it. It leaves out points that it cannot draw.
func (chart Chart) Panel() Panel {
	const keyWidth, longestName = 38, 170
	f, curves := frame{Labels: chart.Labels, size: cmp.Or(chart.Size, UsualSize), ruled: true}, chart.Curves
	f.x, f.y = axesOf(curves, chart.Logarithmic)
	right := 22
	for _, curve := range curves {
		if curve.Name != "" {
			right = max(right, keyWidth+int(min(textWidth(curve.Name, tickSize), longestName))+8)
		}
	}
	return f.panel(right, func(c canvas) {
		key, dots := point{float64(f.size.X) + 10, float64(f.size.Y) - 8}, 0
		for _, curve := range curves {
			if curve.Dots {
				dots += len(curve.X)
			}
		}
		for i, colour := range coloursOf(curves) {
			curve := curves[i]
			curve.drawSpread(c, f, colour)
			curve.draw(c, colour, markRadius(dots), curve.pieces(f))
			if curve.Name == "" || key.y < -bottomMargin/2 {
				continue
			}
			sample := []point{key, key.plus(22, point{1, 0})}
			if curve.Dots {
				sample = []point{key.plus(11, point{1, 0})}
			} else if curve.Spread != nil {
				c.fill(translucent(colour, bandAlpha), []point{{key.x, key.y - 5}, {key.x + 22, key.y - 5}, {key.x + 22, key.y + 5}, {key.x, key.y + 5}})
			}
			curve.draw(c, colour, 3, [][]point{sample})
			c.text(elide(curve.Name, tickSize, longestName), tickSize, key.plus(keyWidth-10, point{1, 0}), starting)
			key.y -= 17
		}
	})
}

// axesOf returns axes that hold all of some curves.
func axesOf(curves []Curve, logarithmic bool) (x, y axis) {
	var xs, ys []float64
	for _, curve := range curves {
		xs, ys = append(xs, curve.X...), append(ys, curve.Y...)
		for i, spread := range curve.Spread {
			ys = append(ys, curve.Y[i]-spread, curve.Y[i]+spread)
		}
	}
	x, y = axis{Span: Range(xs).drawable()}, axis{Span: Range(ys).drawable()}
	if slices.ContainsFunc(curves, func(c Curve) bool { return c.Dots }) {
		x = x.padded()
	}
	if positive := Range(slices.DeleteFunc(ys, func(y float64) bool { return y <= 0 })); logarithmic && positive.Low <= positive.High {
		low := min(max(decade(positive.Low), -300), 299)
		y = axis{Span{math.Pow10(low), math.Pow10(min(max(-decade(1/positive.High), low+1), 300))}, true}
	}
	return x, y.padded()
}

// coloursOf returns each curve's. More than can be told apart take theirs in order from a ramp.
func coloursOf(curves []Curve) []color.RGBA {
	numbers, last := make([]int, len(curves)), -1
	for i, curve := range curves {
		if !curve.Paired || i == 0 {
			last++
		}
		numbers[i] = last
	}
	colours := make([]color.RGBA, len(curves))
	for i, n := range numbers {
		if last < len(distinct) {
			colours[i] = distinct[n]
		} else {
			colours[i] = viridis().at(0.92 * float64(n) / float64(last)) // its last yellows are faint on white
		}
	}
	return colours
}

// at returns a point's place, moved up by some of its spread and kept within the frame, and whether it can be drawn.
func (curve Curve) at(f frame, i int, spreads float64) (point, bool) {
	y := curve.Y[i]
	if spreads != 0 {
		y += spreads * curve.Spread[i]
	}
	p := f.place(curve.X[i], y)
	p = point{min(max(p.x, 0), float64(f.size.X)), min(max(p.y, 0), float64(f.size.Y))}
	return p, finite(curve.X[i]) && finite(curve.Y[i]) && !math.IsNaN(p.y) && (y > 0 || !f.y.log)
}

// pieces returns the line's places, broken where it has no value. It skips steps too short to see.
func (curve Curve) pieces(f frame) [][]point {
	pieces := [][]point{nil}
	for i := range curve.Y {
		last := &pieces[len(pieces)-1]
		switch p, ok := curve.at(f, i, 0); {
		case !ok && *last != nil:
			pieces = append(pieces, nil)
		case ok && (*last == nil || p.plus(-1, (*last)[len(*last)-1]).length() > 0.5):
			*last = append(*last, p)
		}
	}
	return pieces
}

func (curve Curve) draw(c canvas, colour color.RGBA, radius float64, pieces [][]point) {
	const width = 1.6
	for _, piece := range pieces {
		switch {
		case curve.Dots || len(piece) == 1:
			for _, p := range piece {
				c.fill(translucent(colour, 215), disc(p, radius))
			}
		case curve.Dashed:
			c.dashed(colour, width, piece)
		default:
			c.stroke(colour, width, piece)
		}
	}
}

func (curve Curve) drawSpread(c canvas, f frame, colour color.RGBA) {
	var lower, upper []point
	shade := func() {
		slices.Reverse(upper)
		c.fill(translucent(colour, bandAlpha), append(lower, upper...))
		lower, upper = nil, nil
	}
	for i := range curve.Spread {
		low, okLow := curve.at(f, i, -1)
		high, okHigh := curve.at(f, i, 1)
		switch {
		case !okLow || !okHigh:
			shade()
		case curve.Dots:
			c.stroke(translucent(colour, 140), 1, []point{low, high})
		default:
			lower, upper = append(lower, low), append(upper, high)
		}
	}
	shade()
}
