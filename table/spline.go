package table

import (
	"math"
	"sync"

	"github.com/gopinn/gopinn/expr"
)

// spline is a tensor product of B-splines. Nearest has degree 0, linear 1 and cubic 3, and a derivative is a spline
// of one degree less.
type spline struct {
	axes         [3]axis
	sizes        [3]int
	coefficients []float64 // with the last axis fastest
	extremes     func() *extremes
}

func newSpline(axes [3]axis, coefficients []float64) *spline {
	s := &spline{axes: axes, coefficients: coefficients}
	for arg := range axes {
		s.sizes[arg] = axes[arg].size()
	}
	s.extremes = sync.OnceValue(func() *extremes { return newExtremes(s.coefficients, s.sizes) })
	return s
}

// mapLines lets change overwrite a copy of each line of coefficients along an axis, and returns the first n of each.
func (s *spline) mapLines(arg, n int, change func(line []float64)) []float64 {
	size, stride := s.sizes[arg], 1
	for _, later := range s.sizes[arg+1:] {
		stride *= later
	}
	line, changed := make([]float64, size), make([]float64, len(s.coefficients)/size*n)
	for outer := range len(s.coefficients) / (size * stride) {
		for inner := range stride {
			for i := range line {
				line[i] = s.coefficients[(outer*size+i)*stride+inner]
			}
			change(line)
			for i, c := range line[:n] {
				changed[(outer*n+i)*stride+inner] = c
			}
		}
	}
	return changed
}

func (s *spline) at(p vec) float64 {
	var (
		piece   [3]int
		weights [3][4]float64
	)
	for arg, x := range p {
		if weights[arg][0] = 1; s.sizes[arg] > 1 {
			piece[arg] = s.axes[arg].piece(x)
			s.axes[arg].blossom(&weights[arg], piece[arg], [3]float64{x, x, x})
		}
	}
	return s.combine(piece, &weights[0], &weights[1], &weights[2])
}

// combine returns the sum of a piece's coefficients, with some weights along each axis.
func (s *spline) combine(piece [3]int, u, v, w *[4]float64) (sum float64) {
	for i, ui := range u[:s.axes[0].degree+1] {
		for j, vj := range v[:s.axes[1].degree+1] {
			line, along := s.coefficients[((piece[0]+i)*s.sizes[1]+piece[1]+j)*s.sizes[2]+piece[2]:], 0.0
			for k, wk := range w[:s.axes[2].degree+1] {
				along += wk * line[k]
			}
			sum += ui * vj * along
		}
	}
	return sum
}

func (s *spline) slope(arg int) pieces {
	a := &s.axes[arg]
	if a.degree == 0 {
		return nil
	}
	varies := false
	differences := s.mapLines(arg, a.size()-1, func(line []float64) {
		for i := range len(line) - 1 {
			rise := line[i+1] - line[i]
			varies = varies || math.Abs(rise) > 16*epsilon*math.Abs(line[i])
			line[i] = rise / a.width(i)
		}
	})
	if !varies {
		return nil
	}
	axes := s.axes
	axes[arg] = a.lowered()
	return newSpline(axes, differences)
}

// bounds rests on a polynomial's lying between its least and greatest coefficients. Those of the B-splines serve for
// a box of many pieces. For a few, each is cut down to the box first, and then the bounds close in as the box does.
func (s *spline) bounds(b box) expr.Interval {
	const few = 16
	var first, last [3]int
	count := 1
	for arg := range s.axes {
		a := &s.axes[arg]
		first[arg], last[arg] = a.piece(b.low[arg]), a.piece(b.high[arg])
		if a.degree > 0 && last[arg] > first[arg] && b.high[arg] == a.breaks.levels[last[arg]] {
			last[arg]-- // it is continuous, so the piece that begins there adds nothing
		}
		count *= last[arg] - first[arg] + 1
	}
	if count > few {
		wanted := block{from: first}
		for arg := range last {
			wanted.to[arg] = last[arg] + s.axes[arg].degree + 1
		}
		return s.extremes().in(wanted)
	}
	values := nothing
	for i := first[0]; i <= last[0]; i++ {
		for j := first[1]; j <= last[1]; j++ {
			for k := first[2]; k <= last[2]; k++ {
				values = union(values, s.pieceBounds([3]int{i, j, k}, b))
			}
		}
	}
	return values
}

// pieceBounds returns the range of the Bezier coefficients of the part of a piece that is in a box.
func (s *spline) pieceBounds(piece [3]int, b box) expr.Interval {
	var weights [3][4][4]float64
	for arg := range s.axes {
		a := &s.axes[arg]
		low, high := max(b.low[arg], a.breaks.levels[piece[arg]]), min(b.high[arg], a.breaks.levels[piece[arg]+1])
		ends := [6]float64{low, low, low, high, high, high}
		for i := range a.degree + 1 {
			var x [3]float64
			copy(x[:], ends[3-i:])
			a.blossom(&weights[arg][i], piece[arg], x)
		}
	}
	values := nothing
	for i := range s.axes[0].degree + 1 {
		for j := range s.axes[1].degree + 1 {
			for k := range s.axes[2].degree + 1 {
				values = include(values, s.combine(piece, &weights[0][i], &weights[1][j], &weights[2][k]))
			}
		}
	}
	return values
}
