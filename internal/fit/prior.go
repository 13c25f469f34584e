package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
)

// prior takes an unknown function to be a Gaussian process about a level that is free.
type prior struct {
	series     form.Series
	start, end int // of its coefficients; the first is the level
	shapes     []shape
	chosen     candidate
}

// shape is the inverse covariance of the coefficients after the first, for one kernel and length and an amplitude of 1.
type shape struct {
	precision *mat.SymDense
	logDet    float64
}

type candidate struct {
	shape
	amplitude float64
}

// kernels are of a distance over the length: Matern's of order 5/2, and the Gaussian, which is smoother.
var kernels = []func(r float64) float64{
	func(r float64) float64 { r *= math.Sqrt(5); return (1 + r + r*r/3) * math.Exp(-r) },
	func(r float64) float64 { return math.Exp(-r * r / 2) },
}

func newPrior(series form.Series, start int) *prior {
	p := &prior{series: series, start: start, end: start + len(series.Degrees())}
	series = series.OnRanges()
	points, weights := gaussPoints(series)
	terms, _ := expr.Evaluate(points, series.Terms()[1:]...) // they are of those variables alone
	projection, n := mat.NewDense(len(terms), len(weights), nil), len(weights)
	for i, term := range terms {
		projection.SetRow(i, floats.MulTo(term, term, weights))
	}
	for _, kernel := range kernels {
		// Lengths are shares of the ranges, down to what the series can follow.
		for length := 1.0; length > 1/float64(series.Degree); length /= 1.6 {
			between := mat.NewDense(n, n, nil)
			between.Apply(func(i, j int, _ float64) float64 {
				square := 0.0
				for _, v := range series.Variables {
					square += math.Pow((points[v.Symbol][i]-points[v.Symbol][j])/v.Length(), 2)
				}
				return kernel(math.Sqrt(square) / length)
			}, between)
			var product mat.Dense
			product.Product(projection, between, projection.T())
			covariance, factor := mat.NewSymDense(len(terms), product.RawMatrix().Data), mat.Cholesky{}
			for i := range terms {
				covariance.SetSym(i, i, covariance.At(i, i)+1e-11) // above the rounding of the largest
			}
			if precision := mat.NewSymDense(len(terms), nil); factor.Factorize(covariance) && factor.InverseTo(precision) == nil {
				p.shapes = append(p.shapes, shape{precision, -factor.LogDet()})
			}
		}
	}
	p.chosen = candidate{p.shapes[0], 1}
	return p
}

// gaussPoints returns a rule on a series' box, whose weights add up to 1.
func gaussPoints(series form.Series) (expr.Points, []float64) {
	n := series.Degree + 2
	nodes, shares := make([]float64, n), make([]float64, n)
	quad.Legendre{}.FixedLocations(nodes, shares, 0, 1)
	total := int(math.Pow(float64(n), float64(len(series.Variables))))
	points, weights := expr.Points{}, slices.Repeat([]float64{1}, total)
	for i := range total {
		rest := i
		for _, v := range series.Variables {
			points[v.Symbol] = append(points[v.Symbol], v.Low+nodes[rest%n]*v.Length())
			weights[i], rest = weights[i]*shares[rest%n], rest/n
		}
	}
	return points, weights
}

func (p *prior) penalty(c candidate, values []float64) float64 {
	x := mat.NewVecDense(p.end-p.start-1, values[p.start+1:p.end])
	return mat.Inner(x, c.precision, x) / (c.amplitude * c.amplitude)
}

// candidates returns each shape at amplitudes from a hundredth of a unit to ten.
func (p *prior) candidates(unit float64) (all []candidate) {
	for _, s := range p.shapes {
		for amplitude := unit / 100; amplitude < 11*unit; amplitude *= 2 {
			all = append(all, candidate{s, amplitude})
		}
	}
	return all
}

// addPriors adds the chosen ones to a loss about some values, but for any that are to be tried in their place.
func (p *Problem) addPriors(normal *mat.SymDense, gradient *mat.VecDense, values []float64, instead map[*prior]candidate) {
	for _, prior := range p.priors {
		c, tried := instead[prior]
		if !tried {
			c = prior.chosen
		}
		first, n := prior.start+1, prior.end-prior.start-1
		for i := range n {
			for j := range n {
				x := c.precision.At(i, j) / (c.amplitude * c.amplitude)
				if gradient.SetVec(first+i, gradient.AtVec(first+i)+x*values[first+j]); j >= i {
					normal.SetSym(first+i, first+j, normal.At(first+i, first+j)+x)
				}
			}
		}
	}
}

// posterior is the linearised fit under one candidate.
type posterior struct {
	candidate
	factor *mat.Cholesky
	step   *mat.VecDense
	cost   float64 // minus twice the logarithm of the evidence, but for a constant
}

// posteriors returns those of a prior's candidates. The evidence is that of the readings, given any conditions on the
// unknowns. Those hold by decree, so a function that is flat along its boundary is no more likely to be flat inside.
func (p *Problem) posteriors(q *quadratic, of *prior) (all []posterior) {
	values := q.at.values
	under := func(c candidate, readings float64) posterior {
		normal, gradient := q.sum(func(j int) float64 {
			if p.terms[j].Role == form.Reading {
				return readings * q.weights[j]
			}
			return q.weights[j]
		})
		p.addPriors(normal, gradient, values, map[*prior]candidate{of: c})
		factor := p.factor(normal, values, leastDamping)
		step := solve(factor, gradient)
		priorLogDet := c.logDet - 2*float64(of.end-of.start-1)*math.Log(c.amplitude)
		return posterior{c, factor, step, of.penalty(c, values) + mat.Dot(gradient, step) + factor.LogDet() - priorLogDet}
	}
	conditioned := slices.ContainsFunc(p.terms, func(t *term) bool { return t.Role != form.Reading })
	for _, c := range of.candidates(p.unit(values, of.start)) {
		full := under(c, 1)
		if conditioned {
			full.cost -= under(c, 0).cost
		}
		all = append(all, full)
	}
	return all
}

func likeliest(all []posterior) posterior {
	best := all[0]
	for _, other := range all {
		if other.cost < best.cost {
			best = other
		}
	}
	return best
}

func (p *Problem) choosePriors(q *quadratic) {
	for _, prior := range p.priors {
		prior.chosen = likeliest(p.posteriors(q, prior)).candidate
	}
}
