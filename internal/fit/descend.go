package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/form"
)

// quadratic is the loss about a trial: each term's squares over its variance, and the priors.
type quadratic struct {
	at        *trial
	linears   []linear
	variances []float64
	weights   []float64 // of each term's squares
}

// fewReadings is how many a term needs for its own scatter to mean much.
const fewReadings = 10

// weigh gives each term its sigma, or else its scatter. No noise is less than the solver's own error.
func (r run) weigh(at *trial, linears []linear) *quadratic {
	var count, pooled, given, chiSquare float64
	for j, l := range linears {
		if t := r.terms[j]; t.Role == form.Reading && l.count > 0 {
			if count, pooled = count+l.count, pooled+l.sum/(t.size*t.size); t.Sigma > 0 {
				given, chiSquare = given+l.count, chiSquare+l.sum/(t.Sigma*t.Sigma)
			}
		}
	}
	q, freedom := &quadratic{at: at, linears: linears}, max(count-float64(len(r.expansion.Numbers)), 0.5)
	for j, l := range linears {
		t, least := r.terms[j], r.simulator.Error
		variance := l.sum / max(l.count, 1) * count / freedom
		switch {
		case t.Role != form.Reading:
			least = max(least, 1e-5)
		case t.Sigma > 0:
			// Far from a fit the misses count as noise too, so that no prior is bent to explain them.
			variance = t.Sigma * t.Sigma * max(1, chiSquare/max(given, 1))
		case l.count < fewReadings:
			variance = t.size * t.size * pooled / freedom
		}
		variance = max(variance, least*least*t.size*t.size, 1e-300)
		q.variances, q.weights = append(q.variances, variance), append(q.weights, t.Weight/variance)
	}
	return q
}

// sum returns the normal matrix and the gradient of the terms, by some weights.
func (q *quadratic) sum(weight func(term int) float64) (*mat.SymDense, *mat.VecDense) {
	k := len(q.at.values)
	normal, gradient, scaled := mat.NewSymDense(k, nil), mat.NewVecDense(k, nil), mat.NewSymDense(k, nil)
	for j, l := range q.linears {
		scaled.ScaleSym(weight(j), l.normal)
		normal.AddSym(normal, scaled)
		gradient.AddScaledVec(gradient, weight(j), l.gradient)
	}
	return normal, gradient
}

func (q *quadratic) weight(term int) float64 { return q.weights[term] }

// loss returns that of a trial, by a quadratic's weights and the present priors.
func (p *Problem) loss(q *quadratic, t *trial) (sum float64) {
	for j, residuals := range t.residuals {
		sum += q.weights[j] * floats.Dot(residuals, residuals)
	}
	for _, prior := range p.priors {
		sum += prior.penalty(prior.chosen, t.values)
	}
	return sum
}

// factor returns that of a normal matrix with some share of its diagonal added, or more if that is needed.
func (p *Problem) factor(normal *mat.SymDense, values []float64, damping float64) *mat.Cholesky {
	damped, factor := mat.NewSymDense(len(values), nil), &mat.Cholesky{}
	for ; ; damping *= 100 {
		damped.CopySym(normal)
		for i := range values {
			damped.SetSym(i, i, normal.At(i, i)+p.damper(normal, values, i, damping))
		}
		if factor.Factorize(damped) || damping > 1e100 {
			return factor
		}
	}
}

// damper returns what some damping adds to the diagonal. A trace of the unit keeps an unknown with no effect where it is.
func (p *Problem) damper(normal *mat.SymDense, values []float64, i int, damping float64) float64 {
	return normal.At(i, i)*damping + max(1e-10, damping*1e-6)/math.Pow(p.unit(values, i), 2)
}

// solve returns the change that best cancels a gradient.
func solve(factor *mat.Cholesky, gradient *mat.VecDense) *mat.VecDense {
	step := mat.NewVecDense(gradient.Len(), nil)
	_ = factor.SolveVecTo(step, gradient) // a poor condition is only a warning, and each step is tried before it is kept
	step.ScaleVec(-1, step)
	return step
}

const (
	leastDamping   = 1e-14
	mostIterations = 60
	longestStep    = 2 // in a logarithm or a logit
	// polishes is how many steps within one standard error end a descent. The solver's noise can hide what they gain.
	polishes = 6
	// choosings is for how many iterations the priors are chosen anew, once the steps are undamped.
	choosings = 6
)

// descend takes Levenberg-Marquardt steps from the trial that was solved last, until one would gain less than some loss.
// It tries one point for each step, where [descent.LevenbergMarquardt] tries up to five: here each is a whole solve.
func (r run) descend(at *trial, enough float64) (*Result, error) {
	result, damping, polished, chosen := &Result{run: r, trial: at}, leastDamping, 0, 0
	for range mostIterations {
		linears, err := r.linearise(at)
		if err != nil {
			return result, err
		}
		q := r.weigh(at, linears)
		if result.quadratic, result.slopes = q, r.kept.slopes; chosen < choosings {
			r.choosePriors(q)
		}
		normal, gradient := q.sum(q.weight)
		r.addPriors(normal, gradient, at.values, nil)
		gain, slack := -mat.Dot(gradient, solve(r.factor(normal, at.values, 1/r.simulator.mostInflation()), gradient)), 0.0
		if gain < 1 {
			polished, slack = polished+1, 0.1
		}
		next, used, err := r.step(q, normal, gradient, damping, slack)
		if err != nil {
			return result, err
		}
		if next != nil {
			at, result.trial = next, next
		}
		if next == nil && slack == 0 && r.kept.slopes != nil && !slices.Equal(r.kept.values, at.values) {
			r.Forget() // old slopes have misled it
			if at, err = r.try(at.values); err != nil {
				return result, err
			}
			continue
		}
		if next == nil || gain < enough || polished >= polishes {
			// A step that fails is no sign of an optimum, unless the solver's own error is all that is left.
			result.Settled = gain < 4 || result.Scatter() < 100*r.simulator.Error
			break
		}
		if damping = max(used/10, leastDamping); used < 1e-6 {
			damping, chosen = leastDamping, chosen+1
		}
	}
	return result, nil
}

// step raises the damping until a trial lowers the loss, but for some slack. It returns nil if none does.
func (r run) step(q *quadratic, normal *mat.SymDense, gradient *mat.VecDense, damping, slack float64) (next *trial, used float64, err error) {
	values := q.at.values
	if len(r.priors) == 0 {
		damping = max(damping, 1/r.simulator.mostInflation())
	}
	for tries := 0; tries < 8 && damping < 1e30; damping = max(damping*4, math.Sqrt(damping)/100) {
		step, long := solve(r.factor(normal, values, damping), gradient).RawVector().Data, false
		for i, x := range step {
			long = long || r.free[i] && !(math.Abs(x) <= longestStep)
		}
		if long {
			continue
		}
		next, err = r.try(floats.AddTo(step, step, values))
		if r.ctx.Err() != nil {
			return nil, 0, r.ctx.Err()
		}
		if err == nil && r.loss(q, next) < r.loss(q, q.at)+slack {
			return next, damping, nil
		}
		if slack > 0 {
			break
		}
		tries, damping = tries+1, max(damping*2, 1e-3)
	}
	return nil, damping, nil
}

// mostInflation returns how many times the other unknowns may swell one's variance, before the slopes' own error is
// all that tells them apart.
func (s Simulator) mostInflation() float64 {
	return min(max(1/(30*math.Pow(s.slopeError(), 2)), 1e4), 1e10)
}
