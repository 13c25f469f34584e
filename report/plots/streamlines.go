package plots

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// Streamline is points along a flow, in its direction and about a pixel apart.
type Streamline struct{ X, Y []float64 }

// In pixels: how far apart lines start, how near they may come, and the shortest that is kept.
const spacing, nearest, shortest = 15.0, 7.0, 30

// Streamlines returns evenly spaced ones for a map of some size, by Jobard and Lefer's method: each starts one spacing
// to the side of an earlier one, and ends where it comes near any. The velocity's components are on the same grid.
func Streamlines(u, v Raster, size image.Point) (lines []Streamline) {
	t := tracer{u: u, v: v, size: point{float64(size.X), float64(size.Y)}, rows: int(float64(size.Y)/spacing) + 3}
	t.buckets = make([][]visit, t.rows*(int(float64(size.X)/spacing)+3))
	t.still = 1e-7 * max(-Range(u.Values, v.Values).Low, Range(u.Values, v.Values).High)

	// The lattice reaches the parts that no line leads to, such as a closed eddy.
	seeds := []point{{t.size.x / 2, t.size.y / 2}}
	for x := spacing / 2; x < t.size.x; x += spacing / 2 {
		for y := spacing / 2; y < t.size.y; y += spacing / 2 {
			seeds = append(seeds, point{x, y})
		}
	}
	for _, seed := range seeds {
		for queue := []point{seed}; len(queue) > 0; queue = queue[1:] {
			places := t.through(queue[0])
			if places == nil {
				continue
			}
			var line Streamline
			for i, p := range places {
				line.X, line.Y = append(line.X, u.X.Low+p.x/t.size.x*(u.X.High-u.X.Low)), append(line.Y, u.Y.Low+p.y/t.size.y*(u.Y.High-u.Y.Low))
				if way, ok := t.direction(p); ok && i%4 == 0 {
					queue = append(queue, p.plus(spacing, way.across()), p.plus(-spacing, way.across()))
				}
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// tracer follows a flow in pixels, and remembers where it has been.
type tracer struct {
	u, v    Raster
	size    point
	still   float64   // a speed too low to have a direction
	buckets [][]visit // squares of one spacing, with a border of empty ones
	rows    int
	line    int // the number of the one being traced
}

type visit struct {
	point
	line, step int
}

// direction returns the flow's at a place, as a unit vector, if it has one.
func (t *tracer) direction(p point) (point, bool) {
	x, y := p.x/t.size.x, p.y/t.size.y
	if !(x >= 0 && x <= 1 && y >= 0 && y <= 1) {
		return point{}, false
	}
	u, knownU := t.u.at(x, y)
	v, knownV := t.v.at(x, y)
	way := point{u * t.size.x / (t.u.X.High - t.u.X.Low), v * t.size.y / (t.u.Y.High - t.u.Y.Low)}
	way = point{}.plus(1/way.length(), way)
	return way, knownU == 4 && knownV == 4 && math.Abs(u)+math.Abs(v) > t.still && finite(way.x+way.y)
}

func (t *tracer) bucket(p point) int { return (int(p.x/spacing)+1)*t.rows + int(p.y/spacing) + 1 }

// crowded reports whether a line passes within some distance of a step. The last steps of its own line do not count.
func (t *tracer) crowded(p point, step int, distance float64) bool {
	for k := range 9 {
		for _, v := range t.buckets[t.bucket(p)+(k/3-1)*t.rows+k%3-1] {
			recent := v.line == t.line && max(v.step-step, step-v.step) < 2*nearest
			if gap := p.plus(-1, v.point); !recent && gap.dot(gap) < distance*distance {
				return true
			}
		}
	}
	return false
}

// through returns the line through a seed, or nil if there is no room for one.
func (t *tracer) through(seed point) []point {
	t.line++
	if _, ok := t.direction(seed); !ok || t.crowded(seed, 0, 0.95*spacing) {
		return nil
	}
	ahead := t.follow(seed, 1)
	// A closed line stops short of its own start.
	last := ahead[len(ahead)-1]
	if way, _ := t.direction(last); len(ahead) >= shortest && seed.plus(-1, last).length() < nearest+2 && seed.plus(-1, last).dot(way) > 0.85*nearest {
		return append(ahead, seed)
	}
	behind := t.follow(seed, -1)
	slices.Reverse(behind)
	line := slices.Concat(behind, ahead[1:])
	if len(line) >= shortest {
		return line
	}
	for _, p := range line {
		t.buckets[t.bucket(p)] = slices.DeleteFunc(t.buckets[t.bucket(p)], func(v visit) bool { return v.line == t.line })
	}
	return nil
}

// follow takes steps of a pixel by the midpoint rule, with the flow or against it. It ends, since it may not cross itself.
func (t *tracer) follow(p point, sign int) (places []point) {
	for step := 0; ; step += sign {
		places = append(places, p)
		t.buckets[t.bucket(p)] = append(t.buckets[t.bucket(p)], visit{p, t.line, step})
		first, _ := t.direction(p)
		middle, okMiddle := t.direction(p.plus(float64(sign)/2, first))
		p = p.plus(float64(sign), middle)
		last, okLast := t.direction(p)
		if !okMiddle || !okLast || first.dot(last) < 0.5 || t.crowded(p, step+sign, nearest) {
			return places
		}
	}
}

func drawStreamlines(c canvas, f frame, lines []Streamline) {
	const between = 170 // arrows, in points of a line
	var paths, arrows [][]point
	for _, line := range lines {
		var path []point
		for i := range line.X {
			if i%2 == 0 || i == len(line.X)-1 {
				path = append(path, f.place(line.X[i], line.Y[i]))
			}
		}
		paths = append(paths, path)
		count := len(line.X)/between + 1
		for k := 0; k < count && len(path) > 2; k++ {
			i := (2*k + 1) * (len(path) - 1) / (2 * count)
			way := path[i+1].plus(-1, path[i])
			way = point{}.plus(1/way.length(), way)
			base := path[i].plus(-4, way)
			arrows = append(arrows, []point{path[i].plus(4.5, way), base.plus(3.2, way.across()), base.plus(-3.2, way.across())})
		}
	}
	c.stroke(color.NRGBA{A: 60}, 2.4, paths...) // so that they show on the lightest colours too
	c.stroke(color.White, 1, paths...)
	c.fill(color.White, arrows...)
}
