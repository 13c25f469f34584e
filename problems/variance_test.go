package problems

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/torch"
)

// untrained is a benchmark at its starting weights.
type untrained struct {
	*testing.T
	Benchmark
	*pinn.Solution
}

func start(t *testing.T, b Benchmark) untrained {
	s := b.Settings(models.Tanh, 1)
	s.Steps, s.DType, s.Engine = pinn.NoSteps, torch.Float64, pinn.Autograd
	solution, err := pinn.Train(t.Context(), b.Problem, s)
	enginetest.Must(t, err)
	return untrained{t, b, solution}
}

// at returns an output at some points, moved along a variable.
func (u untrained) at(output int, points pinn.Points, along expr.Expr, by float64) []float64 {
	moved := pinn.Grid(points)
	floats.AddConst(by, moved[along])
	values, err := u.Eval(u.Benchmark.Outputs[output].Value, moved)
	enginetest.Must(u.T, err)
	return values
}

// meets checks that an output has its reference's values at some points.
func (u untrained) meets(output int, points pinn.Points) {
	if gap := floats.Distance(u.at(output, points, x, 0), u.Benchmark.Outputs[output].Reference(points), 2); !(gap < 1e-12) {
		u.Errorf("%v: %s is off by %v at %v", u.Benchmark, u.Benchmark.Outputs[output].Name, gap, points)
	}
}

// hasResidual checks the last term's loss against a residual from central differences.
func (u untrained) hasResidual(points pinn.Points, along expr.Expr, residual func(x, u, ux, uxx, ut float64) float64) {
	const h = 1e-4
	left, middle, right := u.at(0, points, x, -h), u.at(0, points, x, 0), u.at(0, points, x, h)
	before, after, want := u.at(0, points, along, -h), u.at(0, points, along, h), 0.0
	for i, x := range points[x] {
		r := residual(x, middle[i], (right[i]-left[i])/(2*h), (right[i]-2*middle[i]+left[i])/(h*h), (after[i]-before[i])/(2*h))
		want += r * r / float64(points.Len())
	}
	enginetest.Near(u.T, "the loss", []float64{u.Terms[len(u.Terms)-1].Loss}, []float64{want}, 1e-6)
}

func TestEveryFormHasThePapersEquationAndConditions(t *testing.T) {
	for _, form := range []Form{Hard, Unit, Fading, Soft} {
		v, end := Variant{Form: form}, 2*math.Sqrt(math.Pi)
		poisson, burgers := start(t, v.poisson()), start(t, v.burgers())
		poisson.hasResidual(pinn.Line(x, -end, end, 100), x, func(x, _, _, uxx, _ float64) float64 {
			return uxx + 4*x*x*math.Sin(x*x) - 2*math.Cos(x*x)
		})
		burgers.hasResidual(v.scatter(10_000, x, time, -1), time, func(_, u, ux, uxx, ut float64) float64 {
			return ut + u*ux - 0.01/math.Pi*uxx
		})
		if form != Soft {
			poisson.meets(0, pinn.Points{x: {-end, end}})
			burgers.meets(0, pinn.Points{x: {-1, 1, 0.3}, time: {0.2, 0.9, 0}})
		} else if len(poisson.Terms) != 2 || len(burgers.Terms) != 4 {
			t.Errorf("the terms are %v and %v", poisson.Terms, burgers.Terms)
		}
	}
}

func TestElasticityMeetsItsConditions(t *testing.T) {
	plate, y := start(t, Variant{}.elasticity()), expr.Var("y")
	output := func(name string) int {
		return slices.IndexFunc(plate.Benchmark.Outputs, func(o Output) bool { return o.Name == name })
	}
	plate.meets(output("ux"), pinn.Points{x: {0.3, 0.3}, y: {0, 1}})
	plate.meets(output("uy"), pinn.Points{x: {0, 1, 0.3}, y: {0.6, 0.6, 0}})
	plate.meets(output("sxx"), pinn.Points{x: {0, 1}, y: {0.6, 0.6}})
	plate.meets(output("syy"), pinn.Points{x: {0.3}, y: {1}})
}
