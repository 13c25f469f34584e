package fused_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

var x, u = expr.Var("x"), expr.Field("u")

// precision is what a test needs to know of a type.
type precision struct {
	dtype            torch.DType
	epsilon, largest float64
	round            func(float64) float64
}

var precisions = []precision{
	{torch.Float32, 0x1p-23, math.MaxFloat32, func(x float64) float64 { return float64(float32(x)) }},
	{torch.Float64, 0x1p-52, math.MaxFloat64, func(x float64) float64 { return x }},
}

// neuron returns a plan in which u is the activation of x itself.
func neuron(t *testing.T, dtype torch.DType, a models.Activation, xs []float64, residuals ...expr.Expr) *plan.Plan {
	options := torch.Options{DType: dtype}
	mlp, err := models.NewMLP(models.Config{Inputs: 1, Outputs: 1, Hidden: []int{1}, Activation: a, Options: options})
	enginetest.Must(t, err)
	for _, layer := range mlp.Layers {
		layer.Weight.Copy(torch.Scalar(options, 1))
		layer.Bias.Copy(torch.Scalar(options, 0))
	}
	batch := plan.Batch{Points: expr.Points{x: xs}}
	for _, r := range residuals {
		batch.Terms = append(batch.Terms, plan.Term{Residual: r, Weight: 1})
	}
	model := plan.NewModel([]plan.Network{{Module: mlp, Inputs: []expr.Expr{x}, Fields: []expr.Expr{u}}}, nil, options)
	return &plan.Plan{Model: model, Batches: []plan.Batch{batch}, Threads: 1}
}

func same[T any](z T, _ []T) T { return z }

var identity = models.Define("identity", same, same)

// arguments are numbers of both signs, from tiny to nearly the largest.
func (p precision) arguments() (xs []float64) {
	sizes := slices.Concat([]float64{0, p.largest / 1.1},
		floats.LogSpan(make([]float64, 1500), 1e-30, p.largest/2), floats.Span(make([]float64, 3000), 0.01, 1.2*math.Log(p.largest)))
	for _, size := range sizes {
		xs = append(xs, p.round(size), -p.round(size))
	}
	return xs
}

func TestVectorMathsIsAccurate(t *testing.T) {
	functions := []expr.Expr{u.Exp(), u.Tanh(), u.Sigmoid(), u.Softplus(), u.Log(), u.Sqrt(), u.Sin(), u.Cos()}
	reference, err := expr.Compile([]expr.Expr{u}, functions)
	enginetest.Must(t, err)
	want := make([]float64, len(functions))
	for _, p := range precisions {
		for _, target := range targets() {
			enginetest.Scope(t, func() {
				xs := p.arguments()
				made := neuron(t, p.dtype, identity, xs, functions...)
				got, err := on(t, target, made).Residuals(made.Model.Weights)
				enginetest.Must(t, err)
				for i, x := range xs {
					reference.Eval(want, []float64{x})
					for j, f := range functions {
						got, want := got[j][i], p.round(want[j])
						tolerance := 4*p.epsilon*math.Abs(want) + 16/p.largest // denormals are flushed
						if f == u.Sin() || f == u.Cos() {
							tolerance = min(2*p.epsilon*(1+math.Abs(x)), 2) // as far as two roundings of x move them
						}
						if f == u.Exp() && x > 709 && x < 710 {
							continue // where math.Exp overflows early
						}
						if !(math.Abs(got-want) <= tolerance || got == want || math.IsNaN(got) && math.IsNaN(want)) || math.IsInf(want, 0) && got != want {
							t.Fatalf("%v in %d bytes of %v at %v = %v, want %v", f, target.VectorBytes, p.dtype, x, got, want)
						}
					}
				}
			})
		}
	}
}

// reactJet returns REAct and three derivatives from a closed form: with s the sigmoid of w, and
// q = exp(a z + b) (1 - s), it is (1 - s) - q. Each is multiplied out in logarithms.
func reactJet(z, a, b, c, d float64) [4]float64 {
	w := c*z + d
	s, rest := 1/(1+math.Exp(-w)), 1/(1+math.Exp(w))
	logQ := a*z + b - math.Log1p(math.Exp(w))
	if w > 0 {
		logQ = (a-c)*z + b - d - math.Log1p(math.Exp(-w))
	}
	s1 := c * s * rest
	s2 := c * s1 * (rest - s)
	s3 := c * (s2*(rest-s) - 2*s1*s1)
	g := a - c*s
	q := func(k float64) float64 {
		return math.Copysign(math.Pow(math.Exp((logQ+math.Log(math.Abs(k)))/2), 2), k)
	}
	return [4]float64{rest - q(1), -s1 - q(g), -s2 - q(g*g-c*s1), -s3 - q(g*g*g-3*g*c*s1-c*s2)}
}

func TestREActIsFiniteWhereItsValuesFit(t *testing.T) {
	shapes := [][]float64{{-2, 0, -2, 0}, {0.41, 0.14, 1.45, 0.76}, {1.3, 0.5, 1.3, -0.5}, {2, 0, 1.5, 0}, {1.5, -1, -0.5, 2}, {-0.7, 0, 3, 1}, {1, 0, 0, 0}, {1.2, 0, 0.01, 0}}
	for _, p := range precisions {
		for _, shape := range shapes {
			enginetest.Scope(t, func() {
				xs, s := p.arguments(), make([]float64, 4)
				for i := range s {
					s[i] = p.round(shape[i])
				}
				jet := neuron(t, p.dtype, models.REAct.Starting(s...), xs, u, u.D(x), u.D(x, x), u.D(x, x, x))
				for _, engine := range []plan.Engine{on(t, targets()[0], jet), autograd.New(jet)} {
					got, err := engine.Residuals(jet.Model.Weights)
					enginetest.Must(t, err)
					for i, z := range xs {
						want := reactJet(z, s[0], s[1], s[2], s[3])
						size := floats.Norm(want[:], math.Inf(1))
						for k := 0; k < 4 && size <= p.largest; k++ {
							if !(math.Abs(got[k][i]-want[k]) <= p.epsilon*(100+4*math.Abs(math.Log1p(size)))*(1+size)) {
								t.Errorf("%T, %v, shape %v: derivative %d at %v = %v, want %v", engine, p.dtype, shape, k, z, got[k][i], want[k])
							}
						}
					}
				}
			})
		}
	}
}
