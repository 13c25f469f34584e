package pinn

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
)

// Points holds each variable's value at each point: Points{x: xs, t: ts}.
type Points = expr.Points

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
