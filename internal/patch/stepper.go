package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/descent"
)

// Hairer and Wanner's singly diagonally implicit method of order 4 (Solving Ordinary Differential Equations II,
// table IV.6.5). It is L-stable, and its last stage is its result, so constraints hold at the end of each step.
// Every stage has the same diagonal, and so the same factor.
const diagonal = 1.0 / 4

var (
	tableau    = [][]float64{{}, {1.0 / 2}, {17.0 / 50, -1.0 / 25}, {371.0 / 1360, -137.0 / 2720, 15.0 / 544}, {25.0 / 24, -49.0 / 48, 125.0 / 16, -85.0 / 12}}
	stageTimes = []float64{1.0 / 4, 3.0 / 4, 11.0 / 20, 1.0 / 2, 1 - 1e-10} // the last stays this side of a switch
	// errorWeights give the difference from a result of order 3.
	errorWeights = []float64{25.0/24 - 59.0/48, -49.0/48 + 17.0/96, 125.0/16 - 225.0/32, 0, 1.0 / 4}
)

// stepper takes steps in time, and keeps its factor from one to the next.
type stepper struct {
	newton  descent.Newton
	rows    *rows     // that the factor is of
	squares []float64 // of each cell's residuals, in the last stage
}

// step returns the state after one, and its error over the tolerance. Those are nil and NaN if a stage fails.
func (s *stepper) step(r *rows, state [][]float64, time, length, tolerance float64) (after [][]float64, excess float64) {
	m, order := r.mesh, len(state)-1
	// The error in a field with no rate of its own follows from the others'.
	sizes := slices.Clone(r.sizes)
	for field, rate := range m.equations.rates {
		if rate == 0 {
			sizes[field] = math.Inf(1)
		}
	}
	stale := s.rows != r || r.step != diagonal*length
	s.rows, r.step, s.newton.Linear = r, diagonal*length, m.equations.constant
	s.newton.Size = func(step []float64) float64 { return m.norm(step, sizes) / (newtonShare * tolerance) }
	// A rate that was measured long ago is trusted less and less.
	if !s.newton.Linear {
		s.newton.Rate = math.Pow(s.newton.Rate, 0.8)
	}

	var stages [][][]float64
	var z []float64
	for i, row := range tableau {
		r.setTime(time + stageTimes[i]*length)
		r.bases = make([][]float64, order+1)
		r.bases[order] = m.zeros()
		for j := order - 1; j >= 0; j-- {
			r.bases[j] = floats.AddScaledTo(m.zeros(), state[j], r.step, r.bases[j+1])
			for k, a := range row {
				floats.AddScaled(r.bases[j], length*a, stages[k][j+1])
			}
		}
		z = guess(stages, state, i, order)
		floats.Scale(1/r.gain(order), z)
		if stale {
			r.findSlopes(z, true)
			s.newton.Solver, stale = nil, false
		}
		iterations := 0
		search := &descent.Search{Squares: r, Weights: z, Next: func() bool { iterations++; return iterations <= 8 }}
		s.newton.Descend(search)
		if !(s.newton.Left < 10) {
			s.newton.Solver = nil
			return nil, math.NaN()
		}
		z, after = search.Weights, nil
		for j, base := range r.bases {
			after = append(after, floats.AddScaledTo(m.zeros(), base, r.gain(j), z))
		}
		stages = append(stages, after)
	}

	return after, m.norm(s.estimate(stages, z, length), sizes) / tolerance
}

// estimate returns a step's error. The difference from the result of lower order is large in whatever dies away at
// once, such as a state that is a little off its conditions. So, as Shampine proposed, it is put through the last
// stage: the estimate is how far that would move, had it started from a state so much off.
func (s *stepper) estimate(stages [][][]float64, z []float64, length float64) []float64 {
	const small = 1e-3 // so that the stage is linear in it
	r := s.rows
	before, bases, shift := r.Residuals(z), r.bases, r.mesh.zeros()
	s.squares, r.bases = r.squares(before), slices.Clone(bases)
	for j := len(bases) - 2; j >= 0; j-- {
		floats.Scale(r.step, shift)
		for i, weight := range errorWeights {
			floats.AddScaled(shift, small*weight*length, stages[i][j+1])
		}
		r.bases[j] = floats.AddTo(r.mesh.zeros(), bases[j], shift)
	}
	after := r.Residuals(z)
	floats.Sub(after, before)
	floats.Add(shift, r.Step(after))
	floats.Scale(1/small, shift)
	return shift
}

// newtonShare is how much of a step's tolerance Newton's method may leave in a stage.
const newtonShare = 0.03

// guess returns the highest derivative at a stage, along a line through those at the nearest times so far.
func guess(stages [][][]float64, state [][]float64, stage, order int) []float64 {
	z := make([]float64, len(state[order]))
	for k, weight := range [][]float64{{1}, {0, 1}, {0, 0.4, 0.6}, {0, 1.0 / 6, 0, 5.0 / 6}, {0, 0, 2, 0, -1}}[stage] {
		if from := state; weight != 0 {
			if k > 0 {
				from = stages[k-1]
			}
			floats.AddScaled(z, weight, from[order])
		}
	}
	return z
}
