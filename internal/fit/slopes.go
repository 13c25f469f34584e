package fit

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/estimate"
)

// slopeError returns about the relative error of a slope.
func (s Simulator) slopeError() float64 {
	if s.Nudge != nil {
		return 1e-6
	}
	return math.Pow(max(s.Error, 1e-12), 2.0/3)
}

// slope is each term's residuals' derivatives by one unknown.
type slope struct {
	terms [][]float64
	// models is what they were taken between, if the problem has outputs.
	models estimate.Difference
}

// slope returns that by one unknown. The difference is sized by its effect, which
// must be well above the solver's noise, and small enough to be linear.
func (r run) slope(at *trial, i int) (s slope, err error) {
	wanted, unit := math.Sqrt(r.simulator.slopeError()), r.unit(at.values, i)
	if r.simulator.Nudge != nil {
		wanted = r.simulator.slopeError()
	}
	h := cmp.Or(r.nudges[i], wanted*unit)
	for range 6 {
		effect := 0.0
		if s, effect, err = r.difference(at, i, h); r.ctx.Err() != nil {
			return s, r.ctx.Err()
		} else if err != nil {
			effect = 30 * wanted
		}
		better := min(h*wanted/effect, min(0.1, 1e3*wanted)*max(unit, r.unit(r.system.Starts(r.expansion), i)))
		if r.nudges[i] = better; better > h/4 && better < 30*h || r.simulator.Nudge != nil && better > h/1e3 && better < 1e3*h {
			break
		}
		h = better
	}
	return s, err
}

// difference also returns the largest root mean square change in any term, over its size.
func (r run) difference(at *trial, i int, h float64) (s slope, effect float64, err error) {
	moved := func(by float64) []float64 {
		values := slices.Clone(at.values)
		values[i] += by
		return values
	}
	var above *trial
	below := at
	if r.simulator.Nudge != nil {
		above, err = r.measure(moved(h), r.simulator.Nudge(moved(h)), 0)
	} else if above, err = r.try(moved(h)); err == nil {
		below, err = r.try(moved(-h))
	}
	if err != nil {
		return s, 0, err
	}
	for j, term := range r.terms {
		n := len(at.residuals[j])
		if len(above.residuals[j]) != n || len(below.residuals[j]) != n {
			return s, 0, errNotFinite
		}
		change := floats.SubTo(make([]float64, n), above.residuals[j], below.residuals[j])
		floats.Scale(1/(above.values[i]-below.values[i]), change)
		if s.terms = append(s.terms, change); term.size > 0 && n > 0 {
			effect = max(effect, h*floats.Norm(change, 2)/math.Sqrt(float64(n))/term.size)
		}
	}
	if r.system.Stated.Reports != nil {
		s.models = estimate.Difference{Above: above.model, Below: below.model, Step: above.values[i] - below.values[i]}
	}
	return s, effect, nil
}

// linear is one term about a trial: its squares are sum + 2 gradient'd + d' normal d, after a change d.
type linear struct {
	normal   *mat.SymDense
	gradient *mat.VecDense
	sum      float64
	count    float64
}

// jacobian is the slopes of each term by each unknown, and the values and the solver's error that they were taken at.
type jacobian struct {
	slopes []slope
	values []float64
	error  float64
}

// serves reports whether slopes that were taken before are as good as new. Those of a series are many, and for noisy readings
// need only a digit or two: an error in them moves the fit by that share of a standard error.
func (r run) serves(j jacobian, at *trial) bool {
	const near, fine, noisy = 0.03, 2e-3, 5e-3
	if r.priors == nil || r.scatter(at) < noisy || j.slopes == nil || j.error > max(fine, r.simulator.Error) {
		return false
	}
	square := 0.0
	for i, x := range at.values {
		square += math.Pow((x-j.values[i])/r.unit(at.values, i), 2)
	}
	return square < near*near
}

// Forget drops any slopes that were taken before, as on boxes that have turned out not to suit the fields.
func (p *Problem) Forget() { p.kept = jacobian{} }

// jacobian is for the trial that was solved last.
func (r run) jacobian(at *trial) (jacobian, error) {
	if r.serves(r.kept, at) {
		return r.kept, nil
	}
	j, jobs := jacobian{make([]slope, len(at.values)), at.values, r.simulator.Error}, errgroup.Group{}
	if jobs.SetLimit(r.simulator.Threads); r.simulator.Nudge != nil {
		jobs.SetLimit(1)
	}
	for i := range at.values {
		jobs.Go(func() (err error) {
			if err = r.ctx.Err(); err == nil {
				j.slopes[i], err = r.slope(at, i)
			}
			return err
		})
	}
	err := jobs.Wait()
	if err == nil {
		r.kept = j
	}
	return j, err
}

func (r run) linearise(at *trial) ([]linear, error) {
	taken, err := r.jacobian(at)
	if err != nil {
		return nil, err
	}
	k, slopes := len(at.values), taken.slopes
	var all []linear
	for j, residuals := range at.residuals {
		n := len(residuals)
		l := linear{mat.NewSymDense(k, nil), mat.NewVecDense(k, nil), floats.Dot(residuals, residuals), float64(n)}
		if all = append(all, l); n == 0 {
			continue
		}
		transposed, size := mat.NewDense(k, n, nil), 0.0
		for i := range k {
			transposed.SetRow(i, slopes[i].terms[j])
			size = max(size, r.unit(at.values, i)*floats.Norm(slopes[i].terms[j], 2)/math.Sqrt(l.count))
		}
		r.terms[j].size = cmp.Or(r.terms[j].size, size, 1)
		l.normal.SymOuterK(1, transposed)
		l.gradient.MulVec(transposed, mat.NewVecDense(n, residuals))
	}
	return all, nil
}
