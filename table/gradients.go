package table

import (
	"math"
	"slices"
)

// fitGradients returns that at each point of a quadratic through its value, fitted to those of its neighbours.
func fitGradients(m *mesh, values []float64) []vec {
	adjacent := m.adjacent()
	unknowns := m.dimensions * (m.dimensions + 3) / 2
	gradients := make([]vec, len(values))
	var near []int32
	for i, ring := range adjacent {
		near = append(append(near[:0], int32(i)), ring...)
		for next := 1; next < len(near) && (len(near) <= 2*unknowns || next <= len(ring) && len(ring) <= 2*unknowns); next++ {
			const most = 60 // a point may be next to all the others
			for _, j := range adjacent[near[next]][:min(len(adjacent[near[next]]), most)] {
				if !slices.Contains(near, j) {
					near = append(near, j)
				}
			}
		}
		if len(ring) > 0 {
			gradients[i] = fitQuadratic(m, values, near, unknowns)
		}
	}
	return gradients
}

// adjacent returns the points that each shares a cell with.
func (m *mesh) adjacent() [][]int32 {
	adjacent := make([][]int32, len(m.points))
	for c := range m.cells {
		corners := m.cells[c].corners[:m.dimensions+1]
		for i, a := range corners {
			adjacent[a] = append(append(adjacent[a], corners[:i]...), corners[i+1:]...)
		}
	}
	for i, ring := range adjacent {
		slices.Sort(ring)
		adjacent[i] = slices.Compact(ring)
	}
	return adjacent
}

// fitQuadratic returns the gradient at the first of some points. A neighbour's misfit counts by its distance to the -2.
func fitQuadratic(m *mesh, values []float64, near []int32, unknowns int) (gradient vec) {
	fit, sizes := leastSquares{unknowns: unknowns}, [mostUnknowns + 1]float64{}
	for _, j := range near[1:] {
		away := m.points[j].sub(m.points[near[0]])
		row := append(make([]float64, 0, mostUnknowns+1), away[:m.dimensions]...)
		for a := range m.dimensions {
			for b := range a + 1 {
				row = append(row, away[a]*away[b])
			}
		}
		row = append(row, values[j]-values[near[0]])
		weight := 1 / m.even(away).square()
		for k := range row {
			row[k] *= weight
			sizes[k] += row[k] * row[k]
		}
		fit.add(row)
	}
	// Neighbours on two lines leave a curvature open, and then it should be 0.
	const ridge = 1e-4
	for k := m.dimensions; k < unknowns; k++ {
		var row [mostUnknowns + 1]float64
		row[k] = ridge * math.Sqrt(sizes[k])
		fit.add(row[:unknowns+1])
	}
	solution := fit.solve()
	copy(gradient[:m.dimensions], solution[:])
	return gradient
}

const mostUnknowns = 9

// leastSquares keeps the triangular factor of the rows so far, each with its right side last, by Givens rotations.
// It is many times faster than a general matrix's for the small fit at each of many points.
type leastSquares struct {
	unknowns int
	factor   [mostUnknowns][mostUnknowns + 1]float64
}

func (l *leastSquares) add(row []float64) {
	for k := range l.unknowns {
		if row[k] == 0 {
			continue
		}
		upper := &l.factor[k]
		length := math.Sqrt(upper[k]*upper[k] + row[k]*row[k])
		cos, sin := upper[k]/length, row[k]/length
		for j := k; j < len(row); j++ {
			upper[j], row[j] = cos*upper[j]+sin*row[j], cos*row[j]-sin*upper[j]
		}
	}
}

func (l *leastSquares) solve() (x [mostUnknowns]float64) {
	for k := l.unknowns - 1; k >= 0; k-- {
		rest := l.factor[k][l.unknowns]
		for j := k + 1; j < l.unknowns; j++ {
			rest -= l.factor[k][j] * x[j]
		}
		if l.factor[k][k] != 0 {
			x[k] = rest / l.factor[k][k]
		}
	}
	return x
}
