package descent

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

const remembered = 50 // moves

// LBFGS is limited-memory BFGS. It needs no matrix, and so serves any number of weights.
func LBFGS(s *Search) { s.quasiNewton(limited{s}) }

// limited keeps each step and its change in the gradient in turn, in the search's memory.
type limited struct{ search *Search }

func (h limited) forget() { h.search.Memory.Vectors = nil }

func (h limited) learn(m move) []float64 {
	if old := h.search.Memory.Vectors; floats.Dot(m.step, m.change) > 0 {
		h.search.Memory.Vectors = slices.Concat(old[max(len(old)-2*(remembered-1), 0):], [][]float64{m.step, m.change})
	}
	return h.restart(m.after)
}

// restart is the two-loop recursion.
func (h limited) restart(gradient []float64) []float64 {
	pairs := slices.Collect(slices.Chunk(h.search.Memory.Vectors, 2))
	q, along, curvatures := slices.Clone(gradient), make([]float64, len(pairs)), make([]float64, len(pairs))
	for i, pair := range slices.Backward(pairs) {
		curvatures[i] = floats.Dot(pair[0], pair[1])
		along[i] = floats.Dot(pair[0], q) / curvatures[i]
		floats.AddScaled(q, -along[i], pair[1])
	}
	if q = h.search.Space.squaredUnits(q); len(pairs) > 0 {
		change := pairs[len(pairs)-1][1]
		floats.Scale(curvatures[len(pairs)-1]/floats.Dot(change, h.search.Space.squaredUnits(change)), q)
	}
	for i, pair := range pairs {
		floats.AddScaled(q, along[i]-floats.Dot(pair[1], q)/curvatures[i], pair[0])
	}
	return q
}
