package plots

import (
	"image"
	"math"
)

// The room about a frame, and the least between its ticks, in pixels.
const (
	leftMargin, bottomMargin, topMargin = 78, 50, 34
	gapAcross, gapUp                    = 58, 40
	tickLength                          = 4
)

// frame is the box that data are drawn in, with its axes and texts.
type frame struct {
	Labels
	x, y  axis
	size  image.Point
	ruled bool
}

func (f frame) place(x, y float64) point {
	return point{f.x.share(x) * float64(f.size.X), f.y.share(y) * float64(f.size.Y)}
}

// panel returns the frame with some content, which is drawn from the box's corner and may use some room on its right.
func (f frame) panel(right int, content func(canvas)) Panel {
	const longestTitle = 420
	size := f.size.Add(image.Pt(leftMargin+right, bottomMargin+topMargin))
	size.X = max(size.X, min(int(textWidth(f.Title, titleSize)), longestTitle)+20)
	return Panel{size, func(c canvas) {
		title := elide(f.Title, titleSize, float64(size.X-16))
		half := textWidth(title, titleSize)/2 + 8
		middle := min(max(leftMargin+float64(f.size.X)/2, half), float64(size.X)-half)
		c.text(title, titleSize, point{middle, float64(size.Y - 17)}, centred)
		c = c.moved(leftMargin, bottomMargin)
		f.drawX(c)
		f.drawY(c)
		content(c)
		c.stroke(ink, 1, rectangle(f.size))
	}}
}

// onPixel returns the middle of the nearest pixel along a side, the frame's own included.
func onPixel(share float64, length int) float64 {
	return math.Round(min(max(share, 0), 1)*float64(length+1)) - 0.5
}

func (f frame) drawX(c canvas) {
	width := float64(f.size.X)
	ticks, note := f.x.ticks(width, gapAcross)
	free := math.Inf(-1)
	for _, t := range ticks {
		x, half := onPixel(f.x.share(t.value), f.size.X), textWidth(t.label, tickSize)/2
		if f.ruled {
			c.stroke(faint, 1, []point{{x, 0}, {x, float64(f.size.Y)}})
		}
		c.stroke(ink, 1, []point{{x, -1}, {x, -1 - tickLength}})
		if x-half > free {
			c.text(t.label, tickSize, point{x, -15}, centred)
			free = x + half + 4
		}
	}
	c.text(noted(f.X, note, max(width, leftMargin)), labelSize, point{width / 2, -34}, centred)
}

func (f frame) drawY(c canvas) {
	height, widest := float64(f.size.Y), 0.0
	ticks, note := f.y.ticks(height, gapUp)
	for _, t := range ticks {
		y := onPixel(f.y.share(t.value), f.size.Y)
		if f.ruled {
			c.stroke(faint, 1, []point{{0, y}, {float64(f.size.X), y}})
		}
		c.stroke(ink, 1, []point{{-1, y}, {-1 - tickLength, y}})
		c.text(t.label, tickSize, point{-8, y}, ending)
		widest = max(widest, textWidth(t.label, tickSize))
	}
	c.upright(noted(f.Y, note, height+topMargin), labelSize, point{max(-widest-21, 9-leftMargin), height / 2})
}

// noted returns an axis's label, with any note on its ticks.
func noted(label, note string, width float64) string {
	if label = elide(label, labelSize, width); note == "" || label == "" {
		return label + note
	}
	return label + "  (" + note + ")"
}
