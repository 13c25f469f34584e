package estimate

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/form/formtest"
	"github.com/gopinn/gopinn/torch"
)

func rod(t *testing.T) *form.System {
	return formtest.Lower(t, formtest.Problem(t, "u", "xt", "u_t - u_xx", "u@boundary", "u - 1@t=0"))
}

func TestAVerdictNamesTheLikelyCause(t *testing.T) {
	terms := []Term{{&form.Term{Name: "wall", Weight: 1}, 1, 0.01, "x = 1"}}
	for want, c := range map[string]Case{
		"[]":                       {Evidence: Evidence{Error: Error{Fields: []float64{9e-3}}}},
		"4e-6, and 1e-6 was asked": {Evidence: Evidence{Error: Error{Fields: []float64{4.2e-6}}}, Accuracy: 1e-6},
		"no second solve":          {},
		`near x = 1 the term that is met least well is "wall" the likely cause is too little time`: {Evidence: Evidence{Error: Error{Fields: []float64{0.02}}}, Hurried: true},
		"shock":         {Evidence: Evidence{Error: Error{Fields: []float64{0.2}}, Spot: Spot{Place: "x = 0", Narrow: true}}, Hurried: true},
		"do not add up": {Evidence: Evidence{Error: Error{Fields: []float64{0.2}}, Leak: 0.2}},
		"no solution":   {Evidence: Evidence{Error: Error{Fields: []float64{math.Nextafter(WorstError, 1)}}}},
	} {
		c.System, c.Terms = rod(t), terms
		if got := fmt.Sprint(Judge(c).Reasons); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJudge(t *testing.T) {
	equation := func(misfit float64) Term { return Term{&form.Term{Name: "e", Weight: 1}, 1, misfit, ""} }
	readings := func(sigma, rms float64) Term {
		return Term{&form.Term{Name: "r", Weight: 1, Measured: true, Sigma: sigma}, rms * rms, rms, ""}
	}
	sharp, flat, wide := Uncertainty{StdErr: 2}, Uncertainty{Flat: true}, Uncertainty{Wide: true}
	for _, c := range []struct {
		terms  []Term
		of     Uncertainty
		reason string
		stdErr string
	}{
		{[]Term{equation(1e-6), readings(1, 1.2)}, sharp, "", "2"},
		{[]Term{equation(1e-6), readings(1, 1.2)}, flat, "", "+Inf"},
		{[]Term{equation(1e-6)}, wide, "", "+Inf"},
		{[]Term{equation(1e-2)}, wide, "", "NaN"},
		{[]Term{equation(1e-6), readings(0, 0.5)}, flat, "", "NaN"},
		{[]Term{equation(1e-6), readings(1, 6)}, flat, "off by 6 times its sigma", "NaN"},
		{[]Term{equation(0.06)}, sharp, "stays large", "2"},
		{[]Term{equation(math.NaN())}, sharp, "stays large", "2"},
		{[]Term{{&form.Term{}, 1, 1, ""}}, sharp, "", "2"},
	} {
		v := Judge(Case{System: rod(t), Evidence: Evidence{Error: Error{Fields: []float64{map[bool]float64{true: 5e-3}[c.terms[0].Misfit == 1e-2]}}, Terms: c.terms, Unknowns: []expr.Expr{expr.Var("k")}, Uncertainties: []Uncertainty{c.of}}})
		if (v.Reasons == nil) != (c.reason == "") || !strings.Contains(fmt.Sprint(v.Reasons), c.reason) || fmt.Sprint(v.StdErrs[0]) != c.stdErr {
			t.Errorf("%+v: got %+v", c, v)
		}
	}
}

// line is the fit of a + b x at x = 0, 1, 2 and 3, or with a slope that no residual feels.
type line struct {
	descent.Squares
	xs []float64
}

func (l line) Residuals(w []float64) []float64 {
	return floats.AddScaledTo(make([]float64, 4), []float64{w[0], w[0], w[0], w[0]}, w[1], l.xs)
}

func (l line) Pullback([]float64) []float64 { panic("no step is taken") }

func (l line) Columns(_ bool, use func(torch.Tensor)) {
	use(torch.FromSlice(torch.Options{DType: torch.Float64}, append([]float64{1, 1, 1, 1}, l.xs...)).Reshape(2, 4))
}

func TestAStraightLinesStandardErrors(t *testing.T) {
	enginetest.Scope(t, func() {
		fit := func(xs ...float64) []Uncertainty {
			l, units := line{xs: xs}, []float64{1, 1}
			return Uncertainties(Fit{l, descent.NewDense(descent.Space{Units: units}, l), []float64{0, 0}, units, 2, []float64{0.1, 0.1, 0.1, 0.1}, 0, 1e-6})
		}
		got := fit(0, 1, 2, 3)
		enginetest.Near(t, "the errors", []float64{got[0].StdErr, got[1].StdErr}, []float64{0.1 * math.Sqrt(0.7), 0.1 / math.Sqrt(5)}, 1e-8)
		if blind := fit(0, 0, 0, 0); got[0].Flat || got[1].Flat || blind[0].Flat || !blind[1].Flat {
			t.Errorf("got %+v and %+v", got, blind)
		}
	})
}
