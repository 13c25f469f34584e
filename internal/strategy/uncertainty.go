package strategy

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/torch"
)

// Uncertainty is how well an unknown is known.
type Uncertainty struct {
	StdErr float64
	// Flat says that the terms do not resist a change in the unknown, and Wide that its standard error is more
	// than a fair change in it. Neither means much unless the fit is good.
	Flat, Wide bool
}

// uncertainties linearises the fit about the best weights, with the networks free to follow the
// unknowns. It returns nil if there is no room for that.
//
// With A = J'J, a change r in the residuals moves the weights by A^-1 J' r. Each term's residuals are
// taken for noise, of the size given or else of the size found.
func (s *stage) uncertainties() (all []Uncertainty) {
	w, n := s.window, len(s.window.Best)
	if len(s.problem.Unknowns) == 0 || !s.fits(float64(n), float64(n)) || n > 6000 {
		return nil
	}
	w.Weights = w.Best
	s.resample(s.random(roundStream, -1))
	search, o := s.newSearch(w.Best), newObjective(s.train)
	curvature := search.Curvature(false)
	damping := max(curvature.Least(), 1e-30) * 30
	inverse := curvature.Damped(damping)
	for ; inverse == nil && damping < 1; inverse = curvature.Damped(damping) {
		damping *= 10
	}
	stiffer := curvature.Damped(100 * damping)
	if inverse == nil || stiffer == nil {
		return nil
	}
	noise := make([]float64, len(w.Terms))
	for i, t := range w.Terms {
		free := max(1-float64(len(s.problem.Unknowns))/float64(o.counts[i]), 0.5)
		noise[i] = o.scales[i] * cmp.Or(s.probes[i].Sigma, math.Sqrt(t.Square/free))
	}
	for i := n - len(s.problem.Unknowns); i < n; i++ {
		unit := make([]float64, n)
		unit[i] = 1
		z := inverse(unit)
		// J z, by a central difference.
		h := 1e-6 / floats.Norm(floats.DivTo(make([]float64, n), z, search.Units), 2)
		if s.Options.DType == torch.Float32 {
			h *= 1000
		}
		at := func(k float64) []float64 { return o.Residuals(floats.AddScaledTo(make([]float64, n), w.Best, k, z)) }
		effect := at(h)
		floats.Sub(effect, at(-h))
		floats.Scale(1/(2*h), effect)
		// The networks' own error is not noise, and may all point one way. This is the most it could do.
		slack := math.Sqrt(losses(w.Terms)[1] * z[i])
		u := Uncertainty{StdErr: math.Hypot(floats.Norm(o.scale(effect, noise), 2), slack)}
		// Along a direction that the terms do not resist, only the damping does.
		u.Flat, u.Wide = !(z[i] < 3*stiffer(unit)[i]), !(u.StdErr < search.Units[i])
		all = append(all, u)
	}
	return all
}
