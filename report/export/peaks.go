package export

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/report/plots"
)

// withPeaks returns a quantity's column on a grid of two axes, with the true top of a sharp peak or trough in place of
// the sample nearest to it. The top of one that is narrower than a cell would otherwise depend on where the grid fell.
func (s *sampler) withPeaks(g *grid, q *quantity) []float64 {
	const sharp = 0.02 // of the range: the fall from one sample to the next
	column, rows := slices.Clone(s.values(g, q)[0]), g.counts[1]
	span := plots.Range(column)
	for _, sign := range []float64{-1, 1} {
		extreme := map[float64]float64{-1: span.Low, 1: span.High}[sign]
		i := slices.Index(column, extreme)
		if q.integrals != nil || i < rows || i >= len(column)-rows || i%rows == 0 || i%rows == rows-1 {
			continue
		}
		fall := 0.0 // it is NaN beside the domain's edge, where a search would leave the domain
		for k := range 9 {
			fall = max(fall, math.Abs(extreme-column[i+(k/3-1)*rows+k%3-1]))
		}
		if fall > sharp*(span.High-span.Low) {
			column[i] = s.climb(g, q, i, sign)
		}
	}
	return column
}

// climb returns the extreme near one of a grid's points, from ever smaller squares about the best point so far.
func (s *sampler) climb(g *grid, q *quantity, start int, sign float64) float64 {
	const rounds, side = 6, 5
	across, up := g.axes[0], g.axes[1]
	x, y, best := g.points[across.Symbol][start], g.points[up.Symbol][start], s.values(g, q)[0][start]
	dx, dy := (across.High-across.Low)/float64(g.counts[0]-1), (up.High-up.Low)/float64(g.counts[1]-1)
	for range rounds {
		dx, dy = dx/3, dy/3 // so all the rounds together stay within one cell
		var xs, ys []float64
		for k := range side * side {
			xs, ys = append(xs, x+float64(k/side-side/2)*dx), append(ys, y+float64(k%side-side/2)*dy)
		}
		for k, value := range s.eval(q.formula, s.onPlane(g, xs, ys)) {
			if sign*value > sign*best && !math.IsInf(value, 0) {
				x, y, best = xs[k], ys[k], value
			}
		}
	}
	return best
}
