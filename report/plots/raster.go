package plots

import (
	"math"
	"slices"
)

// Raster is values on an evenly spaced grid of at least 2 by 2, whose outer points are at the ends of X and Y.
type Raster struct {
	X, Y          Span
	Columns, Rows int
	Values        []float64 // a column at a time, each from the bottom; NaN where there is none
}

// Gridded returns the raster of some points, in any order, that lie on such a grid. They need not fill it.
func Gridded(xs, ys, values []float64) Raster {
	columns, rows := slices.Compact(slices.Sorted(slices.Values(xs))), slices.Compact(slices.Sorted(slices.Values(ys)))
	r := Raster{Range(xs), Range(ys), len(columns), len(rows), slices.Repeat([]float64{math.NaN()}, len(columns)*len(rows))}
	for i, value := range values {
		column, _ := slices.BinarySearch(columns, xs[i])
		row, _ := slices.BinarySearch(rows, ys[i])
		r.Values[column*r.Rows+row] = value
	}
	return r
}

// value is NaN off the grid.
func (r *Raster) value(column, row int) float64 {
	if column < 0 || column >= r.Columns || row < 0 || row >= r.Rows {
		return math.NaN()
	}
	return r.Values[column*r.Rows+row]
}

// at interpolates at a place, given in shares of the two spans, among those corners of its cell that have a value.
// It says how many do. With none it is NaN.
func (r *Raster) at(x, y float64) (value float64, known int) {
	x, y = x*float64(r.Columns-1), y*float64(r.Rows-1)
	column, row := min(int(x), r.Columns-2), min(int(y), r.Rows-2)
	x, y = x-float64(column), y-float64(row)
	v := r.Values[column*r.Rows+row:]
	a, b, c, d := v[0], v[1], v[r.Rows], v[r.Rows+1]
	if value = (1-x)*(a+y*(b-a)) + x*(c+y*(d-c)); finite(value) {
		return value, 4
	}
	values, weights := [...]float64{a, b, c, d}, [...]float64{(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y}
	var sum, total float64
	for i, v := range values {
		if weight := weights[i] + 1e-12; finite(v) {
			sum, total, known = sum+weight*v, total+weight, known+1
		}
	}
	return sum / total, known
}

// quantiles returns the values that some shares of the samples lie below. It sorts only a few thousand.
func quantiles(samples []float64, low, high float64) Span {
	const most = 3000
	var some []float64
	for i := range min(len(samples), most) {
		if len(samples) > most { // steps of the golden ratio fall in with no grid's rows
			_, share := math.Modf(float64(i) * math.Phi)
			i = int(share * float64(len(samples)))
		}
		some = append(some, samples[i])
	}
	slices.Sort(some)
	return Span{some[int(low*float64(len(some)-1))], some[int(high*float64(len(some)-1))]}
}

// samples returns the finite values of some rasters that are above a floor.
func samples(rasters []Raster, floor float64) (all []float64) {
	for _, r := range rasters {
		all = slices.Grow(all, len(r.Values))
		for _, x := range r.Values {
			if finite(x) && x > floor {
				all = append(all, x)
			}
		}
	}
	return all
}
