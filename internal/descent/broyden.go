package descent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/torch"
)

// Broyden is Al-Baali's self-scaled Broyden method. It keeps a whole inverse Hessian.
func Broyden(s *Search) {
	n := len(s.Weights)
	h := &scaledInverse{search: s, matrix: torch.Zeros(s.Space.options(), n, n), scale: 1}
	if len(s.Memory.Vectors) == 0 {
		h.forget()
	} else {
		h.matrix.Copy(s.Space.column(s.Memory.Vectors[0]).Reshape(n, n))
	}
	s.quasiNewton(h)
	h.flush()
	s.Memory.Vectors = [][]float64{h.matrix.Values()}
}

// scaledInverse is scale * (matrix + the sum of each left times its right transposed). Updates wait in those
// lists, since one product of several costs about as much as a single pass over the matrix.
type scaledInverse struct {
	search      *Search
	matrix      torch.Tensor
	scale       float64
	left, right [][]float64
}

func (h *scaledInverse) forget() {
	s := h.search
	h.matrix.Copy(torch.Zeros(s.Space.options()))
	h.matrix.Diagonal().Copy(torch.FromSlice(s.Space.options(), floats.MulTo(make([]float64, len(s.Space.Units)), s.Space.Units, s.Space.Units)))
	h.scale, h.left, h.right = 1, nil, nil
}

func (h *scaledInverse) flush() {
	rows := func(vectors [][]float64) torch.Tensor {
		return h.search.Space.column(slices.Concat(vectors...)).Reshape(len(vectors), -1)
	}
	if len(h.left) > 0 {
		h.matrix.AddProduct(h.scale, rows(h.left).T().Scale(h.scale), rows(h.right))
		h.scale, h.left, h.right = 1, nil, nil
	}
}

func (h *scaledInverse) restart(gradient []float64) []float64 {
	product := h.matrix.Matmul(torch.FromSlice(h.search.Space.options(), gradient)).Values()
	for i, left := range h.left {
		floats.AddScaled(product, floats.Dot(h.right[i], gradient), left)
	}
	floats.Scale(h.scale, product)
	return product
}

// learn applies H <- (H - z z'/yz + phi yz v v') / tau + s s'/ys, where s is the step, y the change
// in the gradient, z = H y, and v = s/ys - z/yz.
func (h *scaledInverse) learn(m move) []float64 {
	const waiting = 32
	product := h.restart(m.after)
	z := plus(product, -1, m.product)
	ys, yz := floats.Dot(m.change, m.step), floats.Dot(m.change, z)
	phi, tau := selfScaling(-m.length*floats.Dot(m.step, m.before)/ys, yz/ys, len(z))
	if usable := ys > 0 && yz > 0 && tau > 0 && !math.IsInf(phi/tau, 0); !usable {
		return product
	}
	ss, sz, zz := phi*yz/(ys*ys)+tau/ys, -phi/ys, (phi-1)/yz
	rights := [][]float64{plus(times(ss, m.step), sz, z), plus(times(sz, m.step), zz, z)}
	for i, left := range [][]float64{m.step, z} {
		floats.AddScaled(product, floats.Dot(rights[i], m.after), left)
		h.left, h.right = append(h.left, left), append(h.right, times(1/h.scale, rights[i]))
	}
	if h.scale /= tau; len(h.left) >= waiting {
		h.flush()
	}
	return times(1/tau, product)
}

// selfScaling picks a member of Broyden's family, and its scaling. The arguments are s'Bs / ys and
// y'Hy / ys, where B is H's inverse. Both are 1 if H was right along the step.
func selfScaling(b, h float64, weights int) (phi, tau float64) {
	a, tau := b*h-1, min(1, 1/b)
	if a < 1e-12 {
		return 1, tau // all members are the same
	}
	rho := min(1, h*(1-math.Sqrt(a/(1+a))))
	theta := max((rho-1)/a, min(1/rho, (1-b)/b))
	sigma := 1 + a*theta
	root := math.Pow(math.Abs(sigma), 1/float64(1-weights))
	if theta <= 0 {
		return (1 - theta) / sigma, min(tau*root, sigma)
	}
	return (1 - theta) / sigma, tau * min(root, 1/theta)
}
