package plots

import (
	"image"
	"image/color"
	"math"
)

// Scale gives values their colours. Maps that share one can be compared by eye.
type Scale struct {
	axis
	colours *ramp
	reached Span // by the values: the bar has a point at an end that they go beyond
}

// Between returns a linear scale. Where the span is about as long on each side of 0, it becomes even about 0,
// with blue below and red above.
func Between(span Span) Scale {
	s := Scale{axis{Span: span.drawable()}, viridis(), span}
	if most := max(-s.Low, s.High); min(-s.Low, s.High) > most/4 {
		s.Span, s.colours = Span{-most, most}, diverging()
	}
	return s
}

// Linear returns a scale for all the values of some rasters, but for those of a singularity on the domain's edge.
// Such a spike would leave the rest of the picture in one colour. A peak inside the domain keeps its top.
func Linear(rasters ...Raster) Scale {
	all := samples(rasters, math.Inf(-1))
	span := Range()
	if len(all) == 0 {
		return Between(span)
	}
	bulk := quantiles(all, 0.01, 0.99)
	for _, r := range rasters {
		span.Low = min(span.Low, -r.highestBesideSpikes(-1, bulk.High-bulk.Low))
		span.High = max(span.High, r.highestBesideSpikes(1, bulk.High-bulk.Low))
	}
	if span.Low >= span.High { // the spikes are all that there is to see
		span = Range(all)
	}
	s := Between(span)
	s.reached = Range(all)
	return s
}

// Logarithmic returns a scale for errors. It runs down from the greatest for two to six decades, as far as most
// values go. A few that are decades above all the rest, as at a singularity, are clipped.
func Logarithmic(rasters ...Raster) Scale {
	all := samples(rasters, 1e-290)
	if len(all) == 0 {
		return Scale{axis: axis{Span: Span{0, 1}}, colours: magma()}
	}
	bulk, greatest := quantiles(all, 0.1, 0.99), Range(all).High
	high := min(greatest, 100*bulk.High, 1e300)
	low := min(max(bulk.Low, high*1e-6), high*1e-2)
	return Scale{axis{Span{low, high}, true}, magma(), Span{0, greatest}}
}

func (s Scale) colour(value float64) color.RGBA { return s.colours.at(s.share(value)) }

// The bar's distance from its map, and its width, in pixels.
const barGap, barWidth = 14, 14

// bar is a scale as it is drawn beside a map.
type bar struct {
	Scale
	bottom, height int // of the part between its points
	ticks          []tick
	note           string
	below, above   string // the extremes, where they are clipped
}

func (s Scale) bar(room int) bar {
	const point, text = 10, 14
	b, top := bar{Scale: s}, room
	if s.reached.Low < s.Low {
		if b.bottom = point; !s.log { // an error near 0 is no news
			b.bottom, b.below = point+text, "min "+brief(s.reached.Low)
		}
	}
	if s.reached.High > s.High {
		top, b.above = room-point-text, "max "+brief(s.reached.High)
	}
	if lack := 70 - (top - b.bottom); lack > 0 { // beside a thin map it hangs down into the margin
		b.bottom -= min(lack, bottomMargin-10)
	}
	b.height = max(top-b.bottom, 20)
	b.ticks, b.note = s.ticks(float64(b.height), min(gapUp, max(float64(b.height)/4, 18)))
	return b
}

// labelsEnd returns how far the ticks' labels reach from the bar's left side.
func (b bar) labelsEnd() (end float64) {
	for _, t := range b.ticks {
		end = max(end, barWidth+8+textWidth(t.label, tickSize))
	}
	return end
}

// width is at least a usual one, so that the panels of a figure line up.
func (b bar) width() int {
	end := b.labelsEnd()
	if b.note != "" {
		end += 20
	}
	return barGap + int(max(end, textWidth(b.below, tickSize), textWidth(b.above, tickSize), 68)) + 4
}

func (b bar) draw(c canvas) {
	c = c.moved(barGap, b.bottom)
	height := float64(b.height)
	for y := range b.height {
		for x := range barWidth {
			c.set(x, y, b.colours.at((float64(y)+0.5)/height))
		}
	}
	c.stroke(ink, 1, rectangle(image.Pt(barWidth, b.height)))
	for _, t := range b.ticks {
		y := onPixel(b.share(t.value), b.height)
		c.stroke(ink, 1, []point{{barWidth + 1, y}, {barWidth + 1 + tickLength, y}})
		c.text(t.label, tickSize, point{barWidth + 8, y}, starting)
	}
	c.upright(b.note, tickSize, point{b.labelsEnd() + 12, height / 2})
	pointed := func(share, base, way float64, extreme string) {
		corners := []point{{-0.5, base}, {barWidth / 2, base + 10*way}, {barWidth + 0.5, base}}
		c.fill(b.colours.at(share), corners)
		c.stroke(ink, 1, corners)
		c.text(extreme, tickSize, point{-2, base + 19*way}, starting)
	}
	if b.reached.Low < b.Low {
		pointed(0, -0.5, -1, b.below)
	}
	if b.reached.High > b.High {
		pointed(1, height+0.5, 1, b.above)
	}
}
