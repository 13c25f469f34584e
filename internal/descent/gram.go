package descent

import (
	"github.com/gopinn/gopinn/torch"
)

// addGram adds the lower triangle of a a' to gram.
func (s Space) addGram(gram, a torch.Tensor) {
	if s.Gram != nil {
		s.Gram(gram, 1, a)
	} else {
		gram.AddProduct(1, a, a.T())
	}
}

// cholesky is [torch.Tensor.Cholesky], with anything above the diagonal. Where there is a Gram, it goes
// by blocks, so that most of the work is that product.
func (s Space) cholesky(matrix torch.Tensor) (lower torch.Tensor, ok bool) {
	const block = 64
	if s.Gram == nil {
		return matrix.Cholesky()
	}
	lower, ok = matrix.Clone(), true
	for rest, n := lower, matrix.Shape()[0]; n > 0 && ok; n -= block {
		size := min(block, n)
		corner, side := rest.Narrow(0, 0, size).Narrow(1, 0, size), rest.Narrow(0, size, n-size).Narrow(1, 0, size)
		rest = rest.Narrow(0, size, n-size).Narrow(1, size, n-size)
		scope(func() {
			var factor torch.Tensor
			if factor, ok = corner.Cholesky(); !ok {
				return
			}
			if corner.Copy(factor); n > size {
				side.Copy(factor.SolveLower(side.T()).T())
				s.Gram(rest, -1, side)
			}
		})
	}
	return lower, ok
}
