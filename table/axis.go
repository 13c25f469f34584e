package table

import (
	"math"
	"slices"
)

// axis is the B-splines of one argument. Its end knots are repeated degree + 1 times, and the others are single. So
// piece i lies between breaks i and i + 1, and the B-splines from i to i + degree are not 0 on it.
type axis struct {
	degree int
	knots  []float64
	breaks finder
}

func newAxis(degree int, low float64, inner []float64, high float64) axis {
	knots := slices.Concat(slices.Repeat([]float64{low}, degree+1), inner, slices.Repeat([]float64{high}, degree+1))
	return axis{degree, knots, newFinder(knots[degree : len(knots)-degree])}
}

// size returns the number of B-splines.
func (a *axis) size() int { return len(a.knots) - a.degree - 1 }

func (a *axis) piece(x float64) int { return min(a.breaks.find(x), len(a.breaks.levels)-2) }

// blossom returns the weights of a piece's B-splines, by the Cox-de Boor recurrence with its own x at each step. With
// one x throughout they are the B-splines' values. With the ends of an interval they give its Bezier coefficients.
func (a *axis) blossom(w *[4]float64, piece int, x [3]float64) {
	w[0] = 1
	for step := 1; step <= a.degree; step++ {
		carried, knots := 0.0, a.knots[piece+a.degree+1-step:]
		for i := range step {
			share := (x[step-1] - knots[i]) / (knots[i+step] - knots[i])
			w[i], carried = carried+w[i]*(1-share), w[i]*share
		}
		w[step] = carried
	}
}

// lowered returns the axis of the derivative, whose coefficient i is (c[i+1] - c[i]) / width(i).
func (a *axis) lowered() axis { return axis{a.degree - 1, a.knots[1 : len(a.knots)-1], a.breaks} }

func (a *axis) width(i int) float64 {
	return (a.knots[i+a.degree+1] - a.knots[i+1]) / float64(a.degree)
}

// solver returns a function that turns values at some sites into the coefficients of the spline through them. The
// matrix is banded and totally positive, so elimination needs no pivoting.
func (a *axis) solver(sites []float64) func(line []float64) {
	const half = 3 // of the band: band[i][half+j-i] is the entry in row i and column j
	band := make([][2*half + 1]float64, len(sites))
	for i, x := range sites {
		var w [4]float64
		piece := a.piece(x)
		a.blossom(&w, piece, [3]float64{x, x, x})
		copy(band[i][half+piece-i:], w[:a.degree+1])
		for k := max(i-half, 0); k < i; k++ {
			factor := band[i][half+k-i] / band[k][half]
			band[i][half+k-i] = factor
			for j := 1; j <= half; j++ {
				band[i][half+k-i+j] -= factor * band[k][half+j]
			}
		}
	}
	return func(line []float64) {
		for i := range line {
			for k := max(i-half, 0); k < i; k++ {
				line[i] -= band[i][half+k-i] * line[k]
			}
		}
		for i := len(line) - 1; i >= 0; i-- {
			for j := 1; j <= half && i+j < len(line); j++ {
				line[i] -= band[i][half+j] * line[i+j]
			}
			line[i] /= band[i][half]
		}
	}
}

// markJumps sets changes[i] if the highest derivative of a spline differs between pieces i and i + 1 by more than
// the rounding of its coefficients and knots can explain. It overwrites line and noise, which have the same length.
func (a *axis) markJumps(changes []bool, line, noise []float64) {
	for i, c := range line {
		noise[i] = float64(8*a.degree) * epsilon * math.Abs(c)
	}
	for lower := *a; lower.degree > 0; lower = lower.lowered() {
		for i := range lower.size() - 1 {
			width := lower.width(i)
			line[i] = (line[i+1] - line[i]) / width
			noise[i] = (noise[i] + noise[i+1] + 2*epsilon*math.Abs(line[i]*lower.knots[i+1])) / width
		}
	}
	for i := range changes {
		changes[i] = changes[i] || math.Abs(line[i+1]-line[i]) > noise[i]+noise[i+1]
	}
}
