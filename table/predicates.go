package table

import (
	"math"
	"math/big"
	"math/bits"
)

// predicates gives the exact signs of the determinants that a triangulation rests on. Rows that are nearly a grid put
// four points on a circle at every step, and rounded signs would then contradict each other.
//
// The points must be snapped, so that their differences are exact, and whole multiples of epsilon.
type predicates struct {
	dimensions int
	entries    [4][4]big.Int
	minors     [16]big.Int
	product    big.Int
}

// snap rounds a place in the unit cube to multiples of epsilon.
func snap(p vec) vec { return vec{(p[0] + 1) - 1, (p[1] + 1) - 1, (p[2] + 1) - 1} }

// orientation is positive if a simplex's edges from its first corner are right-handed, and 0 if it is flat.
func (e *predicates) orientation(s *simplex) int {
	edges := s.edges(e.dimensions)
	value, size := triple(&edges[0], &edges[1], &edges[2])
	return e.sign(value, size, &edges, e.dimensions)
}

// inSphere is positive if a point is inside the sphere through a right-handed simplex's corners, and 0 if it is on it.
func (e *predicates) inSphere(s *simplex, p vec) int {
	from := simplex{s[0].sub(p), s[1].sub(p), s[2].sub(p), s[3].sub(p)}
	if e.dimensions == 2 {
		for i := range 3 {
			from[i][2] = from[i].square()
		}
		value, size := triple(&from[0], &from[1], &from[2])
		return e.sign(value, size, &from, 3)
	}
	value, size := 0.0, 0.0
	for i, others := range [4][3]int{{2, 1, 3}, {0, 2, 3}, {1, 0, 3}, {0, 1, 2}} {
		minor, minorSize := triple(&from[others[0]], &from[others[1]], &from[others[2]])
		square := from[i].square()
		value, size = value+square*minor, size+square*minorSize
	}
	return -e.sign(value, size, &from, 4)
}

// triple returns the determinant of three rows, and the sum of the sizes of its products.
func triple(a, b, c *vec) (value, size float64) {
	for i, next := range [3][2]int{{1, 2}, {2, 0}, {0, 1}} {
		plus, minus := b[next[0]]*c[next[1]], b[next[1]]*c[next[0]]
		value, size = value+a[i]*(plus-minus), size+math.Abs(a[i])*(math.Abs(plus)+math.Abs(minus))
	}
	return value, size
}

// sign returns that of a determinant of n rows: of its rounded value if that is clear, and else worked out in integers.
// A column past the dimensions holds each row's squared length.
func (e *predicates) sign(value, size float64, rows *simplex, n int) int {
	const roundings = 16 // more than any product has been through
	switch doubt := roundings * epsilon * size; {
	case value > doubt:
		return 1
	case value < -doubt:
		return -1
	case size == 0:
		return 0
	}
	for i := range n {
		square := e.entries[i][e.dimensions].SetInt64(0)
		for j := range e.dimensions {
			x := e.entries[i][j].SetInt64(int64(rows[i][j] / epsilon))
			square.Add(square, e.product.Mul(x, x))
		}
	}
	return e.determinant(n).Sign()
}

// determinant expands by columns. Minor m has the rows whose bits are set in m, and as many of the first columns.
func (e *predicates) determinant(n int) *big.Int {
	e.minors[0].SetInt64(1)
	for m := 1; m < 1<<n; m++ {
		column, sum := bits.OnesCount(uint(m))-1, e.minors[m].SetInt64(0)
		for row := range n {
			if m>>row&1 == 0 {
				continue
			}
			e.product.Mul(&e.entries[row][column], &e.minors[m&^(1<<row)])
			if bits.OnesCount(uint(m>>row))%2 == 1 {
				sum.Add(sum, &e.product)
			} else {
				sum.Sub(sum, &e.product)
			}
		}
	}
	return &e.minors[1<<n-1]
}
