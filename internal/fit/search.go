package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/form"
)

// Polish descends from some values to the nearest optimum. With an error it returns as far as it has come, or nil.
func (p *Problem) Polish(ctx context.Context, s Simulator, values []float64) (*Result, error) {
	return run{p, ctx, s, 0}.from(values, 1e-5)
}

func (r run) from(values []float64, enough float64) (*Result, error) {
	at, err := r.try(values)
	if err != nil {
		return nil, err
	}
	return r.descend(at, enough)
}

// rough is the gain in chi-square at which a search may leave a descent.
const rough = 0.1

// Search is [Problem.Polish] for a first guess, which may be far out. While the fit is poor it tries other starts.
func (p *Problem) Search(ctx context.Context, s Simulator, guess []float64) (*Result, error) {
	r := run{p, ctx, s, 0}
	best, err := r.from(guess, rough)
	for _, start := range []func([]float64) []float64{r.scan, r.lengthen} {
		if ctx.Err() != nil || p.priors != nil || best != nil && !p.poor(best.trial) {
			break
		}
		if values := start(guess); !slices.Equal(values, guess) {
			clear(p.nudges)
			if other, failure := r.from(values, rough); other != nil && (best == nil || p.misfit(other.trial) < p.misfit(best.trial)) {
				best, err = other, failure
			}
		}
	}
	if best != nil && ctx.Err() == nil {
		err = nil
	}
	return best, err
}

// plainNoise is the share of their spread that readings with no sigma may be missed by, with no search for a better fit.
const plainNoise = 0.03

// misfit returns the mean of the readings' squared misses, each over its sigma or its plain noise.
func (p *Problem) misfit(t *trial) float64 {
	sum, count := 0.0, 1e-300
	for j, term := range p.terms {
		if sigma := term.Sigma; term.Role == form.Reading {
			if sigma == 0 {
				sigma = plainNoise * term.size
			}
			sum, count = sum+math.Pow(floats.Norm(t.residuals[j], 2)/(sigma+1e-150), 2), count+float64(len(t.residuals[j]))
		}
	}
	return sum / count
}

func (p *Problem) poor(t *trial) bool { return p.misfit(t) > 2 }

// scan returns the best values found by moving each unknown in turn by factors of ten. Where a guess is so far out that
// it has no effect, or all there can be, no slope leads back.
func (r run) scan(guess []float64) []float64 {
	const decades = 24
	misfit := func(values []float64) float64 {
		if t, err := r.try(values); err == nil {
			return r.misfit(t)
		}
		return math.Inf(1)
	}
	best, least := guess, misfit(guess)
	for i := range guess {
		from, first := best, least
		for _, factor := range []float64{10, 0.1} {
			values, lowest := from, first
			for n := 0; n < decades && r.ctx.Err() == nil; n++ {
				if values = slices.Clone(values); r.free[i] {
					values[i] += math.Log(factor)
				} else {
					values[i] *= factor
				}
				now := misfit(values)
				if now < 0.99*least {
					best, least = values, now
				}
				// It has passed the best in this direction, or has come down to a level floor.
				if now > 1.01*lowest || lowest < 0.9*first && now > 0.99*lowest || math.IsInf(now, 0) && n > 5 {
					break
				}
				lowest = min(lowest, now)
			}
		}
	}
	return best
}

// lengthen fits ever more of the time, each stretch from the last one's values. Over many periods a small error in a
// rate puts the fields out of phase, and the loss is full of false minima.
func (r run) lengthen(values []float64) []float64 {
	if r.simulator.March.Carried == nil {
		return values
	}
	for share := 1.0 / 128; share < 1 && r.ctx.Err() == nil; share *= 2 {
		if r.short = 1 - share; r.readingsWithin(share) < 3*len(values)+3 {
			continue
		}
		if result, _ := r.from(values, rough); result != nil && result.quadratic != nil && result.determined() {
			values = result.values
		}
	}
	return values
}

// readingsWithin returns how many lie in some share of the time, about the start.
func (r run) readingsWithin(share float64) (count int) {
	m := r.simulator.March
	for _, term := range r.terms {
		for _, t := range term.points[m.Symbol] {
			if t <= m.Anchor+share*(m.High-m.Anchor) && t >= m.Anchor+share*(m.Low-m.Anchor) {
				count++
			}
		}
	}
	return count
}
