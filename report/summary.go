package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

// Term is how one is met.
type Term struct {
	Name     string `json:"name"`
	Residual Number `json:"residual"` // root mean square
	Misfit   Number `json:"misfit"`
}

// Estimate is an unknown's.
type Estimate struct {
	Value      Number  `json:"value"`
	StdErr     Number  `json:"stderr"`
	Error      *Number `json:"error_estimate,omitempty"` // of an eigenvalue
	Determined *bool   `json:"determined,omitempty"`
	Exact      *Number `json:"exact,omitempty"`
}

// Output is a formula that the problem asks for, as in [pinn.Output].
type Output struct {
	Value  Number `json:"value"`
	Error  Number `json:"error_estimate"`
	StdErr Number `json:"stderr"`
}

// Fit is how well the readings are met.
type Fit struct {
	Readings   int           `json:"readings"`
	ChiSquare  Number        `json:"chi_square"`
	Freedom    Number        `json:"degrees_of_freedom"`
	Correlated []Correlation `json:"correlated,omitempty"`
}

// Correlation is that between the errors of two unknowns.
type Correlation struct {
	Unknowns [2]string `json:"unknowns"`
	Value    Number    `json:"value"`
}

// strongCorrelation is that from which a pair of unknowns is reported.
const strongCorrelation = 0.9

func newFit(file *problemfile.File, solution *pinn.Solution) *Fit {
	if solution.Fit == nil {
		return nil
	}
	fit := &Fit{Readings: solution.Fit.Readings, ChiSquare: Number(solution.Fit.ChiSquare), Freedom: Number(solution.Fit.Freedom)}
	for i, a := range file.Unknowns {
		for _, b := range file.Unknowns[i+1:] {
			if x := solution.Correlation(a, b); math.Abs(x) >= strongCorrelation {
				fit.Correlated = append(fit.Correlated, Correlation{[2]string{a.Name(), b.Name()}, Number(x)})
			}
		}
	}
	return fit
}

// Summarise returns the result of what [pinn.Train] has returned for a file. Its fields are yet to be scored.
func Summarise(file *problemfile.File, s pinn.Settings, solution *pinn.Solution, failure error) *Result {
	setup := Setup{
		Experiment: "solve", Problem: file.Name(), Act: cmp.Or(s.Activation.String(), models.REAct.String()), Seed: s.Seed, Hidden: s.Hidden, Rate: s.Rate, Alpha: s.Loss.Alpha(),
		Optimizer: solution.Method.String(), DType: s.DType.String(),
	}
	if !s.Optimizer.IsZero() {
		setup.Optimizer = s.Optimizer.String()
	}
	r, none := NewResult(setup, solution), Number(math.NaN())
	r.Metrics, r.Unknowns = Metrics{none, none, none, none, none, &none, nil}, map[string]Estimate{}
	r.Fields, r.Outputs, r.Fit = map[string]Metrics{}, map[string]Output{}, newFit(file, solution)
	for _, field := range file.FieldSymbols() {
		own := r.Metrics
		own.OverSpread, own.ErrorEstimate = nil, new(Number(solution.FieldError(field)))
		r.Fields[field.Name()] = own
	}
	r.ErrorEstimate = new(Number(solution.ErrorEstimate))
	r.Solved, r.Windows, r.Notes = new(failure == nil), solution.Windows, solution.Notes
	if r.Model = solution.Model.String(); solution.Model == pinn.Patches {
		r.Act, r.Engine, r.Boxes = "legendre", "none", solution.Boxes
	}
	if unsolved, ok := errors.AsType[*pinn.UnsolvedError](failure); ok {
		r.Reasons = unsolved.Reasons
	}
	for _, t := range solution.Terms {
		r.Terms = append(r.Terms, Term{t.Name, Number(math.Sqrt(t.Loss)), Number(t.Misfit)})
	}
	for _, u := range file.Unknowns {
		stderr := solution.StdErr(u)
		e := Estimate{Value: Number(solution.Estimate(u)), StdErr: Number(stderr)}
		if !math.IsNaN(stderr) {
			e.Determined = new(!math.IsInf(stderr, 0))
		}
		if math.IsInf(stderr, 0) {
			r.Notes = append(r.Notes, fmt.Sprintf("the data cannot determine %v: other values fit as well, so fix it or another unknown, or add readings", u))
		}
		if exact, ok := file.Exact[u]; ok {
			x, _ := exact.Number()
			e.Exact = new(Number(x))
		}
		r.Unknowns[u.Name()] = e
	}
	for i, o := range solution.Outputs {
		if i < len(file.Outputs) {
			r.Outputs[o.Name] = Output{Number(o.Value), Number(o.Error), Number(o.StdErr)}
		} else {
			e := r.Unknowns[o.Name]
			e.Error = new(Number(o.Error))
			r.Unknowns[o.Name] = e
		}
	}
	return &r
}
