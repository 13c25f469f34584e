package pinn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
)

// Points holds each variable's value at each point: Points{x: xs, t: ts}.
type Points map[expr.Expr][]float64

// Len returns the number of points.
func (p Points) Len() int { return plan.Points(p).Len() }

// Line returns n evenly spaced values of a variable, n > 1, with both ends.
func Line(v expr.Expr, from, to float64, n int) Points {
	values := floats.Span(make([]float64, n), from, to)
	values[n-1] = to
	return Points{v: values}
}

// Grid returns every combination of one point from each part. The last part varies fastest.
func Grid(parts ...Points) Points {
	total := 1
	for _, part := range parts {
		total *= part.Len()
	}
	grid, run := Points{}, total
	for _, part := range parts {
		run /= max(part.Len(), 1)
		for v, values := range part {
			column := make([]float64, total)
			for i := range column {
				column[i] = values[i/run%len(values)]
			}
			grid[v] = column
		}
	}
	return grid
}

// Region is a part of the domain.
type Region struct {
	boundary bool
	variable expr.Expr
	value    float64
}

// Boundary is both ends of every space variable, and never the ends of time.
var Boundary = Region{boundary: true}

// At returns the region where a variable has one value: a face, or a plane inside the domain.
func At(variable expr.Expr, value float64) Region { return Region{variable: variable, value: value} }

// MaxGridPoints is the most points that [Settings.Grid] may ask for.
const MaxGridPoints = 100_000_000

// axes returns the values that each variable takes on the grid.
func (p *Problem) axes(counts []int) ([]Points, error) {
	if counts == nil {
		const total = 4096
		side := math.Round(math.Pow(total, 1/float64(len(p.variables))))
		counts = slices.Repeat([]int{min(max(int(side), 3), 512)}, len(p.variables))
	}
	if len(counts) != len(p.variables) {
		return nil, fmt.Errorf("the grid has %d sizes for %d variables", len(counts), len(p.variables))
	}
	total := 1.0
	for _, n := range counts {
		total *= float64(n)
	}
	if slices.Min(counts) < 2 || total > MaxGridPoints {
		return nil, fmt.Errorf("a grid has at least 2 points along each variable and at most %d in all, not %v", MaxGridPoints, counts)
	}
	var axes []Points
	for i, v := range p.variables {
		axes = append(axes, Line(v.symbol, v.low, v.high, counts[i]))
	}
	return axes, nil
}

// within returns the points of the grid in all the regions.
func (p *Problem) within(regions []Region, axes []Points) (Points, error) {
	axes = slices.Clone(axes)
	for _, r := range regions {
		if r.boundary {
			continue
		}
		i := slices.IndexFunc(p.variables, func(v variable) bool { return v.symbol == r.variable })
		if i < 0 {
			return nil, errors.New("At needs a variable of the problem")
		}
		v, values := p.variables[i], axes[i][r.variable]
		if inside := r.value >= values[0] && r.value <= values[len(values)-1]; !inside {
			return nil, fmt.Errorf("%v = %v selects no points: there %[1]v is from %[3]v to %v", v.symbol, r.value, values[0], values[len(values)-1])
		}
		axes[i] = Points{v.symbol: {r.value}}
	}
	if !slices.Contains(regions, Boundary) {
		return Grid(axes...), nil
	}
	// Each axis gives its two faces and then loses its ends, so that an edge is counted once.
	points := Points{}
	for i, v := range p.variables {
		if !v.space {
			continue
		}
		var ends, inner []float64
		for _, x := range axes[i][v.symbol] {
			if x == v.low || x == v.high {
				ends = append(ends, x)
			} else {
				inner = append(inner, x)
			}
		}
		axes[i] = Points{v.symbol: ends}
		for symbol, values := range Grid(axes...) {
			points[symbol] = append(points[symbol], values...)
		}
		axes[i] = Points{v.symbol: inner}
	}
	if points.Len() == 0 {
		return nil, errors.New("no point of it is on the boundary, which is the ends of the space variables")
	}
	return points, nil
}
