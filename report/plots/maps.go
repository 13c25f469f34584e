package plots

import (
	"image"
	"image/color"
	"math"
)

// Map is a raster in colour. Where it has no value, the paper stays white.
type Map struct {
	Labels
	Raster                  // with no Values, it gives only the axes
	Scale       Scale       // or the zero value for the raster's own [Linear] one
	Size        image.Point // in pixels, or 0 for a usual one that is not to scale
	Outline     *Outline    // traced for that size, or nil
	Marks       []Mark
	Streamlines []Streamline
}

// Mark is a dot on a map. It has its value's colour, or is white if that is NaN.
type Mark struct{ X, Y, Value float64 }

// UsualSize is that of a map whose axes have different units.
var UsualSize = image.Pt(380, 300)

// Panel returns the map with its axes and its colour bar.
func (m Map) Panel() Panel {
	if m.Size == (image.Point{}) {
		m.Size = UsualSize
	}
	if m.Scale.colours == nil {
		m.Scale = Linear(m.Raster)
	}
	f := frame{Labels: m.Labels, x: axis{Span: m.Raster.X.drawable()}, y: axis{Span: m.Raster.Y.drawable()}, size: m.Size}
	bar := m.Scale.bar(m.Size.Y)
	return f.panel(bar.width(), func(c canvas) {
		if m.Values != nil {
			m.paint(c)
		}
		if m.Outline != nil {
			c.stroke(ink, 1, m.Outline.lines...)
		}
		drawStreamlines(c, f, m.Streamlines)
		radius := markRadius(len(m.Marks))
		for _, mark := range m.Marks {
			colour := color.RGBA{255, 255, 255, 255}
			if !math.IsNaN(mark.Value) {
				colour = m.Scale.colour(mark.Value)
			}
			c.fill(color.NRGBA{A: 150}, disc(f.place(mark.X, mark.Y), radius+0.8))
			c.fill(colour, disc(f.place(mark.X, mark.Y), radius))
		}
		bar.draw(c.moved(m.Size.X, 0))
	})
}

// paint interpolates places on the scale, and not values, which spares each pixel a logarithm.
func (m *Map) paint(c canvas) {
	shares := m.Raster
	shares.Values = make([]float64, len(m.Values))
	for i, value := range m.Values {
		if shares.Values[i] = math.NaN(); finite(value) {
			shares.Values[i] = m.Scale.share(min(max(value, m.Scale.Low), m.Scale.High))
		}
	}
	dx, dy := 1/float64(m.Size.X), 1/float64(m.Size.Y)
	for y := range m.Size.Y {
		for x := range m.Size.X {
			share, known := shares.at((float64(x)+0.5)*dx, (float64(y)+0.5)*dy)
			switch {
			case known > 0 && m.Outline != nil:
				c.set(x, y, onWhite(m.Scale.colours.at(share), min(float64(m.Outline.cover[y*m.Size.X+x]), 1)))
			case known > 1:
				c.set(x, y, m.Scale.colours.at(share))
			}
		}
	}
}
