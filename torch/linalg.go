package torch

// #include "shim.h"
import "C"

import "gonum.org/v1/gonum/blas/blas64"

// AddTransposedProduct adds alpha a' b to c, on one thread. The matrices stay in Go's memory, so it needs no scope.
func AddTransposedProduct(c blas64.General, alpha float64, a, b blas64.General) {
	if a.Rows != b.Rows || a.Cols != c.Rows || b.Cols != c.Cols {
		panic(&Error{"the matrices of a product do not fit together"})
	}
	if c.Rows == 0 || c.Cols == 0 || a.Rows == 0 {
		return
	}
	start := func(m blas64.General) *C.double { return (*C.double)(&m.Data[:(m.Rows-1)*m.Stride+m.Cols][0]) }
	check(C.gp_add_transposed_product(start(c), C.int64_t(c.Stride), C.double(alpha), start(a), C.int64_t(a.Stride), start(b), C.int64_t(b.Stride),
		C.int64_t(c.Rows), C.int64_t(c.Cols), C.int64_t(a.Rows)))
}

// Matmul returns the matrix product of t and u.
func (t Tensor) Matmul(u Tensor) Tensor { return call{a: t, b: u}.do(C.GP_MATMUL) }

// Linear returns t weight' + bias, with a row of t for each sample.
func (t Tensor) Linear(weight, bias Tensor) Tensor {
	return call{a: t, b: weight, c: bias}.do(C.GP_LINEAR)
}

// AddProduct overwrites the matrix t with keep * t + left right.
func (t Tensor) AddProduct(keep float64, left, right Tensor) {
	call{a: t, b: left, c: right, x: keep}.do(C.GP_ADD_PRODUCT).Free()
}

// Diagonal returns a view of a matrix's diagonal.
func (t Tensor) Diagonal() Tensor { return call{a: t}.do(C.GP_DIAGONAL) }

// Cholesky returns the lower triangle L with L L' = t, and whether t is positive definite. It reads
// only the lower triangle of t.
func (t Tensor) Cholesky() (lower Tensor, ok bool) {
	lower = call{a: t}.do(C.GP_CHOLESKY)
	return lower, lower.Numel() > 0
}

// SolveLower returns the matrix x with t x = b, for a lower triangle t.
func (t Tensor) SolveLower(b Tensor) Tensor { return call{a: t, b: b}.do(C.GP_SOLVE_TRIANGULAR) }

// SolveUpper is [Tensor.SolveLower] for an upper triangle.
func (t Tensor) SolveUpper(b Tensor) Tensor { return call{a: t, b: b, x: 1}.do(C.GP_SOLVE_TRIANGULAR) }

// QR returns the upper triangle R of t = Q R.
func (t Tensor) QR() Tensor { return call{a: t}.do(C.GP_QR) }
