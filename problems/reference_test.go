package problems

import (
	"math"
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
		if got := c.benchmark.Reference(pinn.Points{x: {c.x}, time: {c.t}})[0]; !(math.Abs(got-c.want) <= c.tolerance) {
			t.Errorf("%v at (%v, %v) = %.9f, want %v", c.benchmark, c.x, c.t, got, c.want)
		}
	}
}

func TestAllenCahnHasConverged(t *testing.T) {
	points := pinn.Grid(pinn.Line(x, -1, 1, 1000), pinn.Line(time, 0, 1, 51))
	gap := floats.Distance(AllenCahn().Reference(points), allenCahn(points[x], points[time], 2048, 5e-4), math.Inf(1))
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
		"vibration": {Vibration(), func(u, ut, utt, _ float64) float64 { return utt + 3*ut + 9*u }, 1},
		"diffusion": {Diffusion(), func(_, ut, _, uxx float64) float64 {
			return ut - uxx - (math.Pi*math.Pi-1)*math.Exp(-t0)*math.Sin(math.Pi*x0)
		}, math.Sin(math.Pi * x0)},
	} {
		u := c.benchmark.Reference(pinn.Points{x: {x0, x0 - h, x0 + h, x0, x0, x0}, time: {t0, t0, t0, t0 - h, t0 + h, 0}})
		residual := c.residual(u[0], (u[4]-u[3])/(2*h), (u[3]-2*u[0]+u[4])/(h*h), (u[1]-2*u[0]+u[2])/(h*h))
		if math.Abs(residual) > 1e-6 || math.Abs(u[5]-c.start) > 1e-15 {
			t.Errorf("%s: residual %v, start %v", name, residual, u[5])
		}
	}
}

func TestEveryCellHasFiguresAndAStart(t *testing.T) {
	for _, b := range Forward() {
		for _, a := range models.Activations() {
			for _, depth := range [][]int{{4}, {4, 4, 4, 4, 4, 4, 4}} {
				config := models.Config{Inputs: 2, Outputs: 1, Hidden: depth, Activation: a}
				if _, err := b.Settings(a, 0).Network(config); err != nil || b.Published(a).L2 <= 0 {
					t.Errorf("%v with %v: %v", b, a, err)
				}
			}
		}
	}
}
