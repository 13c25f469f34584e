package plots

import (
	"image"
	"image/color"
	"math"
	"sort"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// The sizes of texts, in pixels.
const titleSize, labelSize, tickSize = 15, 14, 12

var ink, faint = color.Gray{Y: 40}, color.Gray{Y: 232}

// point is a place in pixels, with y upwards.
type point struct{ x, y float64 }

func (p point) plus(k float64, q point) point { return point{p.x + k*q.x, p.y + k*q.y} }
func (p point) dot(q point) float64           { return p.x*q.x + p.y*q.y }
func (p point) length() float64               { return math.Sqrt(p.dot(p)) }
func (p point) across() point                 { return point{-p.y, p.x} }

// canvas draws on a part of a figure, in pixels from that part's lower left corner.
type canvas struct {
	vector *vgimg.Canvas
	pixels *image.RGBA
	origin image.Point
}

func newCanvas(size image.Point) canvas {
	vector := vgimg.NewWith(vgimg.UseWH(vg.Length(size.X), vg.Length(size.Y)), vgimg.UseDPI(72)) // so a length is in pixels
	return canvas{vector: vector, pixels: vector.Image().(*image.RGBA)}
}

func (c canvas) moved(x, y int) canvas {
	c.origin = c.origin.Add(image.Pt(x, y))
	return c
}

func (c canvas) set(x, y int, colour color.RGBA) {
	c.pixels.SetRGBA(c.origin.X+x, c.pixels.Rect.Max.Y-1-c.origin.Y-y, colour)
}

func (c canvas) place(p point) vg.Point {
	return vg.Point{X: vg.Length(p.x + float64(c.origin.X)), Y: vg.Length(p.y + float64(c.origin.Y))}
}

func (c canvas) path(lines ...[]point) (path vg.Path) {
	for _, line := range lines {
		for i, p := range line {
			if i == 0 {
				path.Move(c.place(p))
			} else {
				path.Line(c.place(p))
			}
		}
	}
	return path
}

func (c canvas) stroke(colour color.Color, width float64, lines ...[]point) {
	c.vector.SetColor(colour)
	c.vector.SetLineWidth(vg.Length(width))
	c.vector.Stroke(c.path(lines...))
}

func (c canvas) dashed(colour color.Color, width float64, lines ...[]point) {
	c.vector.SetLineDash([]vg.Length{6, 4}, 0)
	c.stroke(colour, width, lines...)
	c.vector.SetLineDash(nil, 0)
}

func (c canvas) fill(colour color.Color, polygons ...[]point) {
	c.vector.SetColor(colour)
	c.vector.Fill(c.path(polygons...))
}

// disc returns a polygon that passes for one, at the size of a mark.
func disc(centre point, radius float64) []point {
	corners := make([]point, 10)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = centre.plus(radius, point{cos, sin})
	}
	return corners
}

// markRadius is smaller the more marks there are, so that they hide little.
func markRadius(count int) float64 { return min(1+12/math.Sqrt(float64(count)), 3.2) }

// rectangle returns a closed line through the middles of the pixels just outside one, which makes it sharp.
func rectangle(size image.Point) []point {
	right, top := float64(size.X)+0.5, float64(size.Y)+0.5
	return []point{{-0.5, -0.5}, {right, -0.5}, {right, top}, {-0.5, top}, {-0.5, -0.5}}
}

func face(size float64) font.Face {
	return font.DefaultCache.Lookup(font.Font{Typeface: plot.DefaultFont.Typeface, Variant: "Sans"}, vg.Length(size))
}

func textWidth(text string, size float64) float64 {
	f := face(size)
	return float64(f.Width(text))
}

// elide cuts a text short to fit a width.
func elide(text string, size, width float64) string {
	if textWidth(text, size) <= width {
		return text
	}
	runes := []rune(text)
	cut := func(n int) string { return string(runes[:n]) + "…" }
	return cut(sort.Search(len(runes)-1, func(n int) bool { return textWidth(cut(n+1), size) > width }))
}

// The share of a text's width that lies before its place.
const starting, centred, ending = 0, 0.5, 1

// text draws one with its middle at the height of a place. Whole pixels keep it sharp.
func (c canvas) text(text string, size float64, at point, before float64) {
	c.vector.SetColor(ink)
	c.vector.FillString(face(size), c.place(point{math.Round(at.x - before*textWidth(text, size)), math.Round(at.y - 0.35*size)}), text)
}

// upright draws a text that reads upwards, centred on a place.
func (c canvas) upright(text string, size float64, at point) {
	c.vector.Push()
	defer c.vector.Pop()
	c.vector.Translate(c.place(point{math.Round(at.x), math.Round(at.y)}))
	c.vector.Rotate(math.Pi / 2)
	c.origin = image.Point{}
	c.text(text, size, point{}, centred)
}
