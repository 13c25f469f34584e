package table

import (
	"errors"
	"math"
	"slices"
)

// Slack is the share of an argument's range by which rows may fall short of it, since their numbers are often rounded.
const Slack = 1e-3

var errCrowded = errors.New("some rows are too close together to interpolate between: remove one of each such pair")

// onGrid returns the spline through values at every node of a grid, with the last argument fastest. It overwrites them.
func (r *rows) onGrid(levels [][]float64, values []float64, args []Argument) (pieces, error) {
	r.smoothness = map[Interpolation]int{Nearest: -1, Linear: 0, Cubic: 2}[r.how]
	unused := newAxis(0, 0, nil, 0)
	axes := [3]axis{unused, unused, unused}
	for arg, sites := range levels {
		axes[arg] = r.axisThrough(arg, sites, args[arg])
	}
	s := newSpline(axes, values)
	for arg, sites := range levels {
		if r.how != Nearest {
			solve := axes[arg].solver(sites)
			s.coefficients = s.mapLines(arg, len(sites), solve)
		}
	}
	if slices.ContainsFunc(s.coefficients, func(c float64) bool { return c-c != 0 }) {
		return nil, errCrowded
	}
	for arg := range levels {
		r.knots[arg] = s.realKnots(arg)
	}
	return s, nil
}

func (r *rows) axisThrough(arg int, sites []float64, a Argument) axis {
	n := len(sites)
	if r.how == Nearest {
		middles := make([]float64, n-1)
		for i := range middles {
			// Between neighbouring floats the middle may round down, which would hide the lower row.
			middles[i] = max((sites[i]+sites[i+1])/2, math.Nextafter(sites[i], sites[i+1]))
		}
		return newAxis(0, sites[0], middles, sites[n-1])
	}
	// A piece says little about what lies further off than half its own length.
	slack := Slack * (a.Reach.High - a.Reach.Low)
	r.stretch(arg, a.Reach, min(slack, (sites[1]-sites[0])/2), min(slack, (sites[n-1]-sites[n-2])/2))
	low, high := r.span.low[arg], r.span.high[arg]
	switch {
	case r.how == Linear:
		return newAxis(1, low, sites[1:n-1], high)
	case n < 4:
		return newAxis(n-1, low, nil, high)
	}
	return newAxis(3, low, sites[2:n-2], high) // not-a-knot: the first two pieces are one, and so are the last two
}

// realKnots returns the breaks along an argument at which the spline changes from one polynomial to another.
func (s *spline) realKnots(arg int) (knots []float64) {
	a := &s.axes[arg]
	changes, noise := make([]bool, len(a.breaks.levels)-2), make([]float64, a.size())
	s.mapLines(arg, 0, func(line []float64) { a.markJumps(changes, line, noise) })
	for i, changed := range changes {
		if changed {
			knots = append(knots, a.breaks.levels[i+1])
		}
	}
	return slices.Clip(knots)
}
