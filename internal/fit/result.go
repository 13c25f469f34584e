package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/sparse"
)

// Result is where a descent has come to.
type Result struct {
	Settled bool // at an optimum

	run run
	*trial
	quadratic *quadratic // about the trial before, or nil
	slopes    []slope    // that it was made of
}

// Values returns those of the unknowns.
func (r *Result) Values() []float64 { return r.values }

// Model returns the solution there.
func (r *Result) Model() model.Model { return r.model }

// Scatter returns the least root mean square miss of any readings, over their spread.
func (r *Result) Scatter() float64 { return r.run.scatter(r.trial) }

func (p *Problem) scatter(at *trial) float64 {
	least := math.Inf(1)
	for j, residuals := range at.residuals {
		if t := p.terms[j]; t.Role == form.Reading && len(residuals) > 0 {
			least = min(least, floats.Norm(residuals, 2)/math.Sqrt(float64(len(residuals)))/t.size)
		}
	}
	return least
}

// Describe adds to some evidence how well a settled fit knows its unknowns.
func (r *Result) Describe(e *estimate.Evidence) {
	p, q := r.run.Problem, r.quadratic
	e.Unknowns = p.system.Stated.Unknowns
	var covariance mat.Matrix
	e.Uncertainties, e.Fitted, covariance = r.uncertainties()
	if p.priors == nil {
		e.Noise.Covariances = []mat.Matrix{covariance}
	}
	for _, s := range r.slopes {
		if s.models.Above != nil {
			e.Noise.Differences = append(e.Noise.Differences, s.models)
		}
	}
	e.Bands = map[expr.Expr]func(expr.Points) ([]float64, error){}
	for _, prior := range p.priors {
		all := mixedCovariance(p.posteriors(q, prior))
		e.Noise.Covariances = append(e.Noise.Covariances, all)
		covariance := all.SliceSym(prior.start, prior.end).(*mat.SymDense)
		e.Bands[prior.series.Field] = func(points expr.Points) ([]float64, error) { return r.band(prior, covariance, points) }
	}
}

// determined reports whether every number is known to better than its own size.
func (r *Result) determined() bool {
	all, _, _ := r.uncertainties()
	return !slices.ContainsFunc(all, func(u estimate.Uncertainty) bool { return u.Flat || u.Wide })
}

// uncertainties returns those of the numbers, and how many unknowns the readings have fixed in effect. With H the normal
// matrix and M that of the weighted noise, the covariance is H^-1 M H^-1, which holds whatever the terms' weights.
// The one that it returns is also huge along what no term resists.
func (r *Result) uncertainties() (all []estimate.Uncertainty, fitted float64, wary mat.Matrix) {
	p, q, k := r.run.Problem, r.quadratic, len(r.values)
	variances := r.variances()
	normal, gradient := q.sum(q.weight)
	noise, _ := q.sum(func(j int) float64 { return q.weights[j] * q.weights[j] * variances[j] })
	readings, _ := q.sum(func(j int) float64 { return map[bool]float64{true: q.weights[j]}[p.terms[j].Role == form.Reading] })
	p.addPriors(normal, gradient, r.values, nil)
	p.addPriors(noise, gradient, r.values, nil)
	inverse, covariance, hat := mat.NewSymDense(k, nil), mat.Dense{}, mat.Dense{}
	_ = p.factor(normal, r.values, leastDamping).InverseTo(inverse) // a poor condition shows below
	covariance.Product(inverse, noise, inverse)
	hat.Mul(inverse, readings)
	for i := range p.expansion.Numbers {
		u := estimate.Uncertainty{StdErr: math.Sqrt(covariance.At(i, i))}
		unit := max(p.unit(r.values, i), p.unit(p.system.Starts(p.expansion), i))
		u.Flat = !(inverse.At(i, i)*normal.At(i, i) < r.run.simulator.mostInflation() && normal.At(i, i)*unit*unit > 1e-8)
		u.Wide = !(u.StdErr < unit)
		for j := range p.expansion.Numbers {
			u.Correlations = append(u.Correlations, covariance.At(i, j)/u.StdErr/math.Sqrt(covariance.At(j, j)))
		}
		all = append(all, u)
	}
	for i := range k {
		noise.SetSym(i, i, noise.At(i, i)+p.damper(normal, r.values, i, leastDamping))
	}
	covariance.Product(inverse, noise, inverse)
	return all, mat.Trace(&hat), &covariance
}

// enoughFreedom is how many readings to spare make their scatter a better measure of the noise than a round figure.
const enoughFreedom = 30

// variances returns that of each term's noise. Sigmas that are given are all scaled to the scatter, as is usual. They
// are not lowered on few readings, nor for readings that have under half their stated noise, as made-up ones may.
func (r *Result) variances() []float64 {
	q, chiSquare, freedom := r.quadratic, 0.0, -float64(len(r.run.expansion.Numbers))
	for j, t := range r.run.terms {
		if t.Sigma > 0 {
			chiSquare, freedom = chiSquare+q.linears[j].sum/(t.Sigma*t.Sigma), freedom+q.linears[j].count
		}
	}
	ratio, variances := chiSquare/max(freedom, 1), slices.Clone(q.variances)
	if freedom < enoughFreedom || ratio < 0.25 {
		ratio = max(ratio, 1)
	}
	for j, t := range r.run.terms {
		if t.Sigma > 0 {
			variances[j] = ratio * t.Sigma * t.Sigma
		}
	}
	return variances
}

// mixedCovariance returns that of the unknowns about the likeliest fit, over all of a function's priors by their
// evidence. Readings on part of the range cannot rule out a rougher function elsewhere.
func mixedCovariance(all []posterior) *mat.SymDense {
	best, k, total := likeliest(all), all[0].step.Len(), 0.0
	sum, inverse, away := mat.NewSymDense(k, nil), mat.NewSymDense(k, nil), mat.NewVecDense(k, nil)
	for _, c := range all {
		weight := math.Exp((best.cost - c.cost) / 2)
		if !(weight > 1e-6) {
			continue
		}
		_ = c.factor.InverseTo(inverse) // a poor condition is only a warning
		away.SubVec(c.step, best.step)
		inverse.SymRankOne(inverse, 1, away)
		inverse.ScaleSym(weight, inverse)
		sum.AddSym(sum, inverse)
		total += weight
	}
	sum.ScaleSym(1/total, sum)
	return sum
}

// band returns a function's standard error at some points, through its bounds if it has any.
func (r *Result) band(p *prior, covariance *mat.SymDense, points expr.Points) ([]float64, error) {
	field := p.series.Field
	seen, _ := r.run.system.Stated.Substitute(field) // lowering has found any fault
	columns, err := r.model.Eval(points, append(p.series.Terms(), expr.Diff(seen, field)))
	if err != nil {
		return nil, err
	}
	n := p.end - p.start
	band, square := columns[n], mat.DenseCopyOf(covariance).RawMatrix()
	const run = 2048
	for first := 0; first < len(band); first += run {
		count := min(run, len(band)-first)
		terms, product := sparse.NewMatrix(n, count), sparse.NewMatrix(n, count)
		for j := range n {
			copy(sparse.Row(terms, j), columns[j][first:])
		}
		sparse.AddProduct(product, 1, square, terms)
		floats.Mul(product.Data, terms.Data)
		for j := 1; j < n; j++ {
			floats.Add(sparse.Row(product, 0), sparse.Row(product, j))
		}
		for i, variance := range sparse.Row(product, 0) {
			band[first+i] = math.Abs(band[first+i]) * math.Sqrt(max(variance, 0))
		}
	}
	return band, nil
}
