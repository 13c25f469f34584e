// Package patch models a system's fields by many small local networks, one on each box of a tree. Their hidden layer
// is frozen and shared: products of Legendre polynomials, which are orthonormal on a box. Only the output layers
// are unknown, so a Gauss-Newton step is a block-sparse least-squares solve.
//
// Its rows are the terms at Gauss points of each box and each piece of boundary, and joints that make the fields
// and their lower derivatives agree across faces. An initial value problem takes implicit steps in time, with
// patches in space. Nothing is compiled.
package patch

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/sparse"
)

// MaxAxes is the most variables that boxes can span.
const MaxAxes = 3

// MaxDegree is the highest degree of the features.
const MaxDegree = 24

// vector is a place, with 0 along the axes that a mesh lacks.
type vector = [MaxAxes]float64

// orders says how many times to differentiate along each axis, or gives a feature's degree along each.
type orders = [MaxAxes]int

// frame is the box on which a patch's inputs run from -1 to 1.
type frame struct{ Centre, Half vector }

func frameOf(low, high vector) (f frame) {
	for a := range low {
		f.Centre[a], f.Half[a] = (low[a]+high[a])/2, (high[a]-low[a])/2
	}
	return f
}

// basis is the features up to some total degree, lowest first. So a basis starts with any of lower degree.
type basis struct {
	axes, degree int
	degrees      []orders
}

func newBasis(axes, degree int) *basis {
	b := &basis{axes: axes, degree: degree}
	for total := 0; total <= degree; total++ {
		for k := 0; k <= total; k++ {
			for j := 0; j+k <= total; j++ {
				if i := total - j - k; (axes > 0 || i == 0) && (axes > 1 || j == 0) && (axes > 2 || k == 0) {
					b.degrees = append(b.degrees, orders{i, j, k})
				}
			}
		}
	}
	return b
}

func (b *basis) size() int { return len(b.degrees) }

// recurrence[n] is r in p[n+1] = r[n+1] (x p[n] - p[n-1] / r[n]), for Legendre's polynomials with a mean square of 1.
var recurrence, reciprocals = func() (r, over [MaxDegree + 1]float64) {
	for n := 1.0; n <= MaxDegree; n++ {
		r[int(n)] = math.Sqrt(4*n*n-1) / n
		over[int(n)] = 1 / r[int(n)]
	}
	return r, over
}()

// jets are the polynomials and their derivatives at one place, by axis, order and degree.
type jets [MaxAxes][expr.MaxOrder + 1][MaxDegree + 1]float64

// fill works them out up to some orders.
func (j *jets) fill(b *basis, f *frame, place vector, highest orders) {
	for a := range MaxAxes {
		j[a][0][0] = 1
		if a >= b.axes {
			continue
		}
		x, slope := (place[a]-f.Centre[a])/f.Half[a], 1/f.Half[a]
		for k := 0; k <= highest[a]; k++ {
			p, before := &j[a][k], 0.0
			for n := range b.degree {
				next := x*p[n] - before*reciprocals[n]
				if k > 0 {
					next += float64(k) * slope * j[a][k-1][n]
				}
				before, p[n+1] = p[n], next*recurrence[n+1]
			}
		}
	}
}

// features writes a derivative of each.
func (j *jets) features(b *basis, by orders, to []float64) {
	x, y, z := &j[0][by[0]], &j[1][by[1]], &j[2][by[2]]
	for i, d := range b.degrees {
		to[i] = x[d[0]] * y[d[1]] * z[d[2]]
	}
}

// tables returns, for each of some derivatives, a matrix with a row of the features' for each place.
func (b *basis) tables(f frame, places []vector, derivatives ...orders) []sparse.Matrix {
	var highest orders
	all := make([]sparse.Matrix, len(derivatives))
	for i, by := range derivatives {
		all[i], highest = sparse.NewMatrix(len(places), b.size()), most(highest, by)
	}
	var j jets
	for row, place := range places {
		j.fill(b, &f, place, highest)
		for i, by := range derivatives {
			j.features(b, by, sparse.Row(all[i], row))
		}
	}
	return all
}

func most(a, b orders) orders { return orders{max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2])} }

// rule is Gauss's, on [0, 1].
type rule struct{ nodes, weights []float64 }

var rules sync.Map

func gauss(n int) rule {
	if known, ok := rules.Load(n); ok {
		return known.(rule)
	}
	r := rule{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(r.nodes, r.weights, 0, 1)
	rules.Store(n, r)
	return r
}
