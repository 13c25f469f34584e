package sparse

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/torch"
)

// Matrix is stored by rows.
type Matrix = blas64.General

// NewMatrix returns one of zeros.
func NewMatrix(rows, columns int) Matrix {
	return Matrix{Rows: rows, Cols: columns, Stride: columns, Data: make([]float64, rows*columns)}
}

// Row returns a view of one.
func Row(m Matrix, i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// Part returns a view of that many rows and columns, from a corner on.
func Part(m Matrix, row, column, rows, columns int) Matrix {
	if rows == 0 || columns == 0 {
		return Matrix{Rows: rows, Cols: columns}
	}
	return Matrix{Rows: rows, Cols: columns, Stride: m.Stride, Data: m.Data[row*m.Stride+column:]}
}

// product is the generated kernel, or libtorch's where there is no compiler.
var product = sync.OnceValue(func() func(c Matrix, alpha float64, a, b Matrix) {
	if generated, err := cpu.TransposedProduct(context.Background(), cpu.Host()); err == nil {
		return generated
	}
	return torch.AddTransposedProduct
})

// AddProduct adds alpha a' b to c.
func AddProduct(c Matrix, alpha float64, a, b Matrix) {
	const worthACall = 6000 // multiply-adds
	if work := a.Rows * a.Cols * b.Cols; work > worthACall {
		product()(c, alpha, a, b)
	} else if work > 0 {
		for k := range a.Rows {
			for i, x := range Row(a, k) {
				floats.AddScaled(Row(c, i), alpha*x, Row(b, k))
			}
		}
	}
}

// subtractGram subtracts a' a from the upper part of c, whose rows are as many of its columns as come first.
func (t team) subtractGram(c, a Matrix) {
	strip := max(48, min(c.Rows/6, 256))
	t.each((c.Rows+strip-1)/strip, c.Rows*c.Cols*a.Rows > 2e7, func(i int) {
		first := i * strip
		rows, columns := min(strip, c.Rows-first), c.Cols-first
		AddProduct(Part(c, first, first, rows, columns), -1, Part(a, 0, first, a.Rows, rows), Part(a, 0, first, a.Rows, columns))
	})
}

// Cholesky replaces the upper triangle of a symmetric matrix with its factor R, where R' R is the matrix.
func Cholesky(m Matrix) { team(nil).cholesky(m, diagonal(m)) }

func diagonal(m Matrix) []float64 {
	values := make([]float64, m.Rows)
	for i := range values {
		values[i] = m.Data[i*m.Stride+i]
	}
	return values
}

// cholesky works out the first rows of a factor, which may have more columns than rows. A pivot that is lost in
// the rounding of its first value stands for a direction that nothing determines. That unknown is held at zero.
func (t team) cholesky(m Matrix, first []float64) {
	const fewRows = 8
	if m.Rows > fewRows {
		half := (m.Rows/2 + 3) / 4 * 4
		top, bottom := Part(m, 0, 0, half, m.Cols), Part(m, half, half, m.Rows-half, m.Cols-half)
		t.cholesky(top, first)
		t.subtractGram(bottom, Part(m, 0, half, half, m.Cols-half))
		t.cholesky(bottom, first[half:])
		return
	}
	for i := range m.Rows {
		row := Row(m, i)[i:]
		for k := range i {
			above := Row(m, k)[i:]
			floats.AddScaled(row, -above[0], above)
		}
		if row[0] <= 0x1p-52*first[i] {
			clear(row)
			row[0] = math.Inf(1)
		} else {
			floats.Scale(1/math.Sqrt(row[0]), row)
		}
	}
}

// SolveTransposed replaces the first of x with y, where R' y is those, and takes y's part from the rest of x.
func SolveTransposed(r Matrix, x []float64) {
	for i := range r.Rows {
		row := Row(r, i)
		x[i] /= row[i]
		floats.AddScaled(x[i+1:], -x[i], row[i+1:])
	}
}

// Solve replaces the first of x, so that R times all of x is what those were.
func Solve(r Matrix, x []float64) {
	// Rows are read in rising order as far as they can be, since memory is much quicker that way.
	const strip = 16
	for last := r.Rows; last > 0; last -= strip {
		first := max(last-strip, 0)
		for i := first; i < last; i++ {
			x[i] -= floats.Dot(Row(r, i)[last:], x[last:])
		}
		for i := last - 1; i >= first; i-- {
			row, sum := Row(r, i), x[i]
			for j := i + 1; j < last; j++ {
				sum -= row[j] * x[j]
			}
			x[i] = sum / row[i]
		}
	}
}
