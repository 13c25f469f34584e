// Package plots draws curves and maps as PNG images. Its texts are drawn as they are, and never read as markup.
package plots

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"math"
)

// Labels are a panel's texts.
type Labels struct{ Title, X, Y string }

// Panel is one part of a figure.
type Panel struct {
	size image.Point  // in pixels, with its margins
	draw func(canvas) // from its lower left corner
}

// Figure returns panels side by side, as a PNG. Those that do not fit go underneath, so wide ones are stacked.
func Figure(panels ...Panel) ([]byte, error) { return Rows(panels) }

// Rows is [Figure] for several groups of panels, each of which starts a new row.
func Rows(groups ...[]Panel) ([]byte, error) {
	var rows [][]Panel
	for _, group := range groups {
		rows = append(rows, wrap(group)...)
	}
	if rows == nil {
		return nil, errors.New("a figure needs a panel")
	}
	var whole image.Point
	for _, row := range rows {
		whole = image.Pt(max(whole.X, extent(row).X), whole.Y+extent(row).Y)
	}
	c, top := newCanvas(whole), whole.Y
	for _, row := range rows {
		left := 0
		for _, panel := range row {
			panel.draw(c.moved(left, top-panel.size.Y))
			left += panel.size.X
		}
		top -= extent(row).Y
	}
	var b bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, c.pixels)
	return b.Bytes(), err
}

// wrap splits panels into the fewest rows of equal length that a screen has room for.
func wrap(panels []Panel) (rows [][]Panel) {
	const widest = 1700
	for count := 1; count <= len(panels); count++ {
		length, fits := (len(panels)+count-1)/count, true
		rows = nil
		for first := 0; first < len(panels); first += length {
			row := panels[first:min(first+length, len(panels))]
			rows, fits = append(rows, row), fits && extent(row).X <= widest
		}
		if fits {
			break
		}
	}
	return rows
}

// extent returns the size of some panels side by side.
func extent(row []Panel) (size image.Point) {
	for _, panel := range row {
		size = image.Pt(size.X+panel.size.X, max(size.Y, panel.size.Y))
	}
	return size
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
