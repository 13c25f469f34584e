package sparse_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/sparse"
)

// lattice is a random Jacobian on a grid of blocks, written out in full. Each block's own rows come first.
type lattice struct {
	size     int
	links    []sparse.Link
	starts   []int // each link's first row
	jacobian *mat.Dense
}

func newLattice(side, size int, random *rand.Rand) (*lattice, [][3]float64) {
	l, rows := &lattice{size: size}, side*side*size
	var places [][3]float64
	for i := range side * side {
		places = append(places, [3]float64{float64(i % side), float64(i / side)})
		for _, j := range []int{i/side*side + (i+1)%side, i + side} { // periodic along the first axis
			if j != i && j < side*side {
				link := sparse.Link{Blocks: [2]int{i, j}, Rows: 1 + random.IntN(size)}
				l.links, l.starts, rows = append(l.links, link), append(l.starts, rows), rows+link.Rows
			}
		}
	}
	l.jacobian = mat.NewDense(rows, side*side*size, nil)
	fill := func(part *mat.Dense) {
		part.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, part)
	}
	for i := range places {
		fill(l.part(i*size, size, i))
	}
	for i, link := range l.links {
		fill(l.part(l.starts[i], link.Rows, link.Blocks[0]))
		fill(l.part(l.starts[i], link.Rows, link.Blocks[1]))
	}
	return l, places
}

func (l *lattice) part(row, rows, block int) *mat.Dense {
	return l.jacobian.Slice(row, row+rows, block*l.size, (block+1)*l.size).(*mat.Dense)
}

func (l *lattice) Normal(block int, to sparse.Matrix) {
	own := l.part(block*l.size, l.size, block).RawMatrix()
	sparse.AddProduct(to, 1, own, own)
}

func (l *lattice) Link(link, side int, to sparse.Matrix) {
	part := l.part(l.starts[link], l.links[link].Rows, l.links[link].Blocks[side])
	for i := range to.Rows {
		copy(sparse.Row(to, i), part.RawRowView(i))
	}
}

func TestFactorSolvesAsADenseOneDoes(t *testing.T) {
	random, arena := rand.New(rand.NewPCG(3, 4)), new(sparse.Arena)
	for _, c := range []struct{ side, size, threads int }{{1, 4, 1}, {2, 3, 1}, {7, 5, 2}, {4, 70, 3}, {3, 6, 2}} {
		l, places := newLattice(c.side, c.size, random)
		_, n := l.jacobian.Dims()
		got := make([]float64, n)
		for i := range got {
			got[i] = random.NormFloat64()
		}
		var normal mat.Dense
		var want mat.VecDense
		normal.Mul(l.jacobian.T(), l.jacobian)
		enginetest.Must(t, want.SolveVec(&normal, mat.NewVecDense(n, got)))

		factor, err := sparse.NewPlan(c.size, places, l.links).Factor(t.Context(), l, 0, c.threads, arena)
		enginetest.Must(t, err)
		factor.Solve(got)
		enginetest.Near(t, "the solution", got, want.RawVector().Data, 1e-8)
	}
}
