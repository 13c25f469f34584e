package problems

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
)

var x, time = expr.Var("x"), expr.Var("t")

func TestNumericalReferencesMatchKnownValues(t *testing.T) {
	for _, c := range []struct {
		benchmark             Benchmark
		x, t, want, tolerance float64
	}{
		{Burgers(), 0.5, 0.5, -0.59276953, 1e-8},
		{Burgers(), 0.01, 0.9, -0.65667234, 1e-8},
		{Burgers(), 0.3, 0, -math.Sin(0.3 * math.Pi), 1e-14},
		{AllenCahn(), 0, 1, 0.275326, 1e-6},
		{AllenCahn(), 0.25, 0.5, 0.468599, 1e-6},
		{AllenCahn(), 0.3, 0, 0.09 * math.Cos(0.3*math.Pi), 1e-14},
		{AllenCahn(), 1, 0.7, -1, 1e-14},
	} {
		if got := c.benchmark.Outputs[0].Reference(pinn.Points{x: {c.x}, time: {c.t}})[0]; !(math.Abs(got-c.want) <= c.tolerance) {
			t.Errorf("%v at (%v, %v) = %.9f, want %v", c.benchmark, c.x, c.t, got, c.want)
		}
	}
}

func TestAllenCahnHasConverged(t *testing.T) {
	points := pinn.Grid(pinn.Line(x, -1, 1, 1000), pinn.Line(time, 0, 1, 51))
	gap := floats.Distance(AllenCahn().Outputs[0].Reference(points), allenCahn(points[x], points[time], 2048, 5e-4), math.Inf(1))
	if t.Logf("twice the resolution moves it by %.1e", gap); !(gap < 1e-7) {
		t.Fail()
	}
}

// Central differences of each closed form must satisfy the paper's equation.
func TestClosedFormsSolveTheirEquations(t *testing.T) {
	const h, x0, t0 = 1e-4, 0.3, 0.6
	for name, c := range map[string]struct {
		benchmark Benchmark
		residual  func(u, ut, utt, uxx float64) float64
		start     float64
	}{
		"heat":      {Heat(), func(_, ut, _, uxx float64) float64 { return ut - 0.4*uxx }, math.Sin(math.Pi * x0)},
		"wave":      {Inverse(Readings{})[1], func(_, _, utt, uxx float64) float64 { return utt - 4*uxx }, math.Sin(math.Pi * x0 / 2)},
		"vibration": {Vibration(), func(u, ut, utt, _ float64) float64 { return utt + 3*ut + 9*u }, 1},
		"diffusion": {Diffusion(), func(_, ut, _, uxx float64) float64 {
			return ut - uxx - (math.Pi*math.Pi-1)*math.Exp(-t0)*math.Sin(math.Pi*x0)
		}, math.Sin(math.Pi * x0)},
	} {
		u := c.benchmark.Outputs[0].Reference(pinn.Points{x: {x0, x0 - h, x0 + h, x0, x0, x0}, time: {t0, t0, t0, t0 - h, t0 + h, 0}})
		residual := c.residual(u[0], (u[4]-u[3])/(2*h), (u[3]-2*u[0]+u[4])/(h*h), (u[1]-2*u[0]+u[2])/(h*h))
		if math.Abs(residual) > 1e-6 || math.Abs(u[5]-c.start) > 1e-15 {
			t.Errorf("%s: residual %v, start %v", name, residual, u[5])
		}
	}
}

func TestEveryCellHasFiguresAndAStart(t *testing.T) {
	for _, b := range slices.Concat(Forward(), Approx(), Inverse(Readings{Noise: 0.1})) {
		for _, a := range models.Activations() {
			for _, depth := range [][]int{{4}, {4, 4, 4, 4, 4, 4, 4}} {
				config := models.Config{Inputs: 2, Outputs: 1, Hidden: depth, Activation: a}
				if _, err := b.Settings(a, 0).Network(config); err != nil || len(b.Published(a)) < 2 {
					t.Errorf("%v with %v: %v", b, a, err)
				}
			}
		}
	}
}

func TestElasticitysForcesAreThePapers(t *testing.T) {
	const px, py, pi, q = 0.3, 0.6, math.Pi, 4.0
	sin, cos, y := math.Sin, math.Cos, expr.Var("y")
	want := [2]float64{ // its equation 32, with lambda = 1 and mu = 0.5
		(4+9*0.5)*pi*pi*cos(2*pi*px)*sin(pi*py) - (1+0.5)*pi*cos(pi*px)*q*py*py*py,
		-(3+6*0.5)*sin(pi*px)*q*py*py + (2+2*0.5)*pi*pi*sin(2*pi*px)*cos(pi*py) + 0.5*pi*pi/4*sin(pi*px)*q*py*py*py*py,
	}
	ux, uy := x.Scale(2*pi).Cos().Mul(y.Scale(pi).Sin()), x.Scale(pi).Sin().Mul(y.Pow(expr.Const(4)))
	for i, divergence := range balance(stresses(ux, uy, x, y), x, y) {
		if got := -formula(divergence)(pinn.Points{x: {px}, y: {py}})[0]; math.Abs(got-want[i]) > 1e-12 {
			t.Errorf("force %d is %v, want %v", i, got, want[i])
		}
	}
}

func TestChannelFlowKeepsItsVolume(t *testing.T) {
	const spacing, want = width / 25, 2.0 / 3 * peak * width
	flow, y := finiteElements(), expr.Var("y")
	var in, out, fastest float64
	for i, px := range flow[x] {
		if flow[y][i] < spacing-width {
			in += flow[expr.Var("v")][i] * spacing
		}
		if u := flow[expr.Var("u")][i]; px > width-spacing {
			out, fastest = out+u*spacing, max(fastest, u)
		}
	}
	if math.Abs(in/want-1) > 2e-3 || math.Abs(out/want-1) > 2e-3 || math.Abs(fastest-463) > 2 {
		t.Errorf("%v flows in and %v out, want %v; the outlet's peak is %v", in, out, want, fastest)
	}
}
