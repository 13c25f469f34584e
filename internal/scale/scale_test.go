package scale_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form/formtest"
	"github.com/gopinn/gopinn/internal/scale"
)

func random() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func survey(t *testing.T, fields string, terms ...string) *scale.Survey {
	system := formtest.Lower(t, formtest.Problem(t, fields, "x", terms...))
	var points []expr.Points
	for _, set := range system.Sets {
		points = append(points, set.Region.Draw(scale.Points, random()))
	}
	return scale.NewSurvey(system, system.Sets, points)
}

func within(t *testing.T, what string, got, want, factor float64) {
	t.Helper()
	if ratio := got / want; !(ratio > 1/factor && ratio < factor) {
		t.Errorf("%s is %g, want about %g", what, got, want)
	}
}

// The solution is u = 300 + 4e-3 x (1 - x), and v = 1e6 u_x.
func TestGuessesFollowTheUnits(t *testing.T) {
	offsets, sizes := survey(t, "uv", "1e9*u_xx + 8e6", "u - 300@boundary", "v - 1e6*u_x").Guess(random)
	within(t, "u's level", offsets[0], 300, 1.0001)
	within(t, "u's rise", sizes[0], 1e-3, 3)
	within(t, "v's size", sizes[1], 4e3, 3)
}

func TestAWaveBearsLessResidualThanItsPartsSuggest(t *testing.T) {
	u, wave := expr.Field("u"), formtest.Parse(t, "sin(100*x)")
	gauge := survey(t, "u", "u_xx + 1e4*u").Measure(func(points expr.Points, symbols []expr.Expr) (values [][]float64) {
		for _, symbol := range symbols {
			column, _ := expr.Evaluate(points, expr.Substitute(map[expr.Expr]expr.Expr{u: wave})(symbol))
			values = append(values, column[0])
		}
		return values
	})
	within(t, "the spread", gauge.Spread(u), math.Sqrt(0.5), 1.05)
	size := gauge.Sizes(map[expr.Expr]float64{u: 1}, scale.Marching{})[0]
	within(t, "the parts", size.Parts, 1e4*(1+2/math.Pi), 1.05)
	within(t, "the critical residual", size.Critical, 100*2/math.Pi, 1.05)
}
