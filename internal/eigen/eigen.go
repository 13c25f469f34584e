// Package eigen finds the eigenvalues of largest magnitude of a linear map that is dear to apply, and need not be
// symmetric. It is a block Arnoldi method with thick restarts, so equal eigenvalues are all found.
package eigen

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/finite"
)

// Vector is one that the map takes, with its coordinates in a basis that is orthonormal.
type Vector struct{ Weights, Coordinates []float64 }

// Add adds k times another to the vector.
func (v Vector) Add(k float64, other Vector) {
	floats.AddScaled(v.Weights, k, other.Weights)
	floats.AddScaled(v.Coordinates, k, other.Coordinates)
}

// Times returns a new vector that is k times this one.
func (v Vector) Times(k float64) Vector {
	return Vector{floats.ScaleTo(make([]float64, len(v.Weights)), k, v.Weights), floats.ScaleTo(make([]float64, len(v.Coordinates)), k, v.Coordinates)}
}

// Dot returns the scalar product.
func (v Vector) Dot(other Vector) float64 { return floats.Dot(v.Coordinates, other.Coordinates) }

// Norm returns the length.
func (v Vector) Norm() float64 { return math.Sqrt(v.Dot(v)) }

// Pair is an eigenvalue, and its vector. Two complex ones have the real and the imaginary part of theirs.
type Pair struct {
	Value    complex128
	Vector   Vector
	Image    Vector  // of that
	Residual float64 // how far the image is from the vector times the value, as a share
}

// Search is a space in which the pairs are looked for.
type Search struct {
	Map           func(Vector) Vector
	basis, images []Vector
}

// Add widens the space by a vector, unless it has that already.
func (s *Search) Add(v Vector) { s.add(v.Times(1), nil) }

// add takes the vector's image too, if that is known. It changes both.
func (s *Search) add(v Vector, image *Vector) {
	before := v.Norm()
	for range 2 {
		for i, earlier := range s.basis {
			overlap := v.Dot(earlier)
			if v.Add(-overlap, earlier); image != nil {
				image.Add(-overlap, s.images[i])
			}
		}
	}
	norm := v.Norm()
	if !(norm > 1e-8*before) {
		return
	}
	if s.basis = append(s.basis, v.Times(1/norm)); image != nil {
		s.images = append(s.images, image.Times(1/norm))
	} else {
		s.images = append(s.images, s.Map(s.basis[len(s.basis)-1]))
	}
}

// Pairs returns the best that the space has of the largest few, in falling order of magnitude.
func (s *Search) Pairs(count int) (pairs []Pair) {
	n := len(s.basis)
	if n == 0 {
		return nil
	}
	projected := mat.NewDense(n, n, nil)
	projected.Apply(func(i, j int, _ float64) float64 { return s.basis[i].Dot(s.images[j]) }, projected)
	var factors mat.Eigen
	if !finite.All(projected.RawMatrix().Data...) || !factors.Factorize(projected, mat.EigenRight) {
		return nil
	}
	var vectors mat.CDense
	factors.VectorsTo(&vectors)
	values, order := factors.Values(nil), make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(cmplx.Abs(values[b]), cmplx.Abs(values[a])) })
	combine := func(from []Vector, column int, part func(complex128) float64) Vector {
		sum := from[0].Times(0)
		for i, v := range from {
			sum.Add(part(vectors.At(i, column)), v)
		}
		return sum
	}
	for _, j := range order[:min(count, n)] {
		own, other := func(z complex128) float64 { return real(z) }, func(z complex128) float64 { return -imag(z) }
		if imag(values[j]) < 0 {
			own, other = func(z complex128) float64 { return imag(z) }, own
		}
		p := Pair{Value: values[j], Vector: combine(s.basis, j, own), Image: combine(s.images, j, own)}
		miss := p.Image.Times(1)
		if miss.Add(-real(p.Value), p.Vector); imag(p.Value) != 0 {
			miss.Add(-imag(p.Value), combine(s.basis, j, other))
		}
		p.Residual = miss.Norm() / cmplx.Abs(p.Value)
		pairs = append(pairs, p)
	}
	return pairs
}

// Widen adds the images of those pairs that are not yet within their tolerance, and reports whether there were any. A
// space that has grown large first shrinks to the pairs.
func (s *Search) Widen(pairs []Pair, tolerance func(i int) float64) bool {
	if len(s.basis) > 3*len(pairs) {
		s.basis, s.images = nil, nil
		for _, p := range pairs {
			s.add(p.Vector.Times(1), new(p.Image.Times(1)))
		}
	}
	before := len(s.basis)
	for i, p := range pairs {
		if p.Residual > tolerance(i) {
			miss := p.Image.Times(1)
			miss.Add(-real(p.Value), p.Vector)
			s.add(miss, nil)
		}
	}
	return len(s.basis) > before
}
