package plots

import "image"

// Outline is the edge of a domain, to a fraction of a pixel, for maps of one size.
type Outline struct {
	size  image.Point
	cover []float32 // the share of each pixel that is inside, a row at a time from the bottom
	lines [][]point
}

// Trace finds the edge between a raster's values and its gaps, for a map of some size. It asks once which of some
// points in the cells that the edge crosses are inside, so a hole is round although the raster is coarse.
func Trace(r Raster, size image.Point, inside func(xs, ys []float64) []bool) *Outline {
	const side = 3 // samples along a pixel
	o := &Outline{size: size, cover: make([]float32, size.X*size.Y)}
	var crossed []int
	var xs, ys []float64
	width, height := float64(size.X), float64(size.Y)
	for i := range o.cover {
		x, y := float64(i%size.X), float64(i/size.X)
		switch _, known := r.at((x+0.5)/width, (y+0.5)/height); known {
		case 0:
		case 4:
			o.cover[i] = 1
		default:
			crossed = append(crossed, i)
			for k := range side * side {
				xs = append(xs, r.X.Low+(r.X.High-r.X.Low)*(x+(float64(k%side)+0.5)/side)/width)
				ys = append(ys, r.Y.Low+(r.Y.High-r.Y.Low)*(y+(float64(k/side)+0.5)/side)/height)
			}
		}
	}
	if crossed == nil {
		return o
	}
	for k, is := range inside(xs, ys) {
		if is {
			o.cover[crossed[k/(side*side)]] += 1.0 / (side * side)
		}
	}
	for y := range size.Y - 1 {
		for x := range size.X - 1 {
			o.cross(x, y)
		}
	}
	return o
}

// cross adds the lines on which the cover is a half, in the square between four pixels' middles: marching squares.
func (o *Outline) cross(x, y int) {
	corners := [...]image.Point{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}, {x, y}}
	var ends []point
	for k, from := range corners[:4] {
		to := corners[k+1]
		a, b := float64(o.cover[from.Y*o.size.X+from.X]), float64(o.cover[to.Y*o.size.X+to.X])
		if (a < 0.5) != (b < 0.5) {
			step := point{float64(to.X - from.X), float64(to.Y - from.Y)}
			ends = append(ends, point{float64(from.X) + 0.5, float64(from.Y) + 0.5}.plus((0.5-a)/(b-a), step))
		}
	}
	for ; len(ends) > 0; ends = ends[2:] {
		o.lines = append(o.lines, ends[:2])
	}
}
