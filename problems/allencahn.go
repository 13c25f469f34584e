package problems

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// The coefficients of u_t = mobility u_xx + reaction (u - u^3).
const mobility, reaction = 0.001, 5

func allenCahnStart(x float64) float64 { return x * x * math.Cos(math.Pi*x) }

// allenCahn returns the solution at some points, from a sine series on that many intervals.
//
// Diffusion and reaction can each be solved exactly, so they take turns (Strang splitting). The
// error of that goes as the step squared, and a second solve with half the step cancels it.
func allenCahn(xs, ts []float64, intervals int, step float64) []float64 {
	byTime := map[float64][]int{}
	for i, t := range ts {
		byTime[t] = append(byTime[t], i)
	}
	coarse, fine := newSplitting(intervals), newSplitting(intervals)
	u, nodes, now := make([]float64, len(xs)), make([]float64, intervals+1), 0.0
	for _, t := range slices.Sorted(maps.Keys(byTime)) {
		steps := int(math.Ceil((t - now) / step * 0.99)) // a gap of just over one step stays one
		coarse.advance(t-now, steps)
		fine.advance(t-now, 2*steps)
		now = t
		for i := range nodes {
			nodes[i] = (4*fine.u[i] - coarse.u[i]) / 3
		}
		for _, i := range byTime[t] {
			u[i] = interpolate(nodes, (xs[i]+1)/2*float64(intervals))
		}
	}
	return u
}

// splitting is the solution at evenly spaced nodes from -1 to 1.
type splitting struct {
	u, modes []float64
	sine     *fourier.DST
}

func newSplitting(intervals int) *splitting {
	s := &splitting{make([]float64, intervals+1), make([]float64, intervals-1), fourier.NewDST(intervals - 1)}
	for i := range s.u {
		s.u[i] = allenCahnStart(2*float64(i)/float64(intervals) - 1)
	}
	return s
}

func (s *splitting) advance(duration float64, steps int) {
	dt, inner := duration/float64(steps), s.u[1:len(s.u)-1]
	growth := math.Exp(reaction * dt / 2)
	react := func(u float64) float64 { return u * growth / math.Sqrt(1+u*u*(growth*growth-1)) }
	decay := make([]float64, len(s.modes))
	for k := range decay {
		wavenumber := float64(k+1) * math.Pi / 2
		// The transform is its own inverse, but for this divisor.
		decay[k] = math.Exp(-mobility*wavenumber*wavenumber*dt) / float64(2*len(s.u)-2)
	}
	for range steps {
		for i, u := range inner {
			inner[i] = react(u) + 1 // which is 0 at both ends, as the sines are
		}
		s.sine.Transform(s.modes, inner)
		for k := range s.modes {
			s.modes[k] *= decay[k]
		}
		s.sine.Transform(inner, s.modes)
		for i, u := range inner {
			inner[i] = react(u - 1)
		}
	}
}

// interpolate returns the value at a fractional index, by Newton's formula on the nearest 8 values.
func interpolate(values []float64, index float64) float64 {
	const n = 8
	first := min(max(int(index)-n/2+1, 0), len(values)-n)
	differences := [n]float64(values[first:])
	sum, binomial := 0.0, 1.0
	for order := range n {
		sum += binomial * differences[0]
		binomial *= (index - float64(first+order)) / float64(order+1)
		for i := range n - 1 - order {
			differences[i] = differences[i+1] - differences[i]
		}
	}
	return sum
}
