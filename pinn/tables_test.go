package pinn_test

import (
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/table"
)

// With k = 1 + u and a source of -1.5 - 3x, (k u_x)_x + source = 0 gives u + u^2/2 = x/4 + 3x^2/4 + x^3/2.
func TestANetworkSolvesWithTablesOfAVariableAndOfAField(t *testing.T) {
	k, err := table.New("k", table.Linear, []float64{0.5, 1.4, 3}, table.Argument{Name: "u", Values: []float64{-0.5, 0.4, 2}})
	enginetest.Must(t, err)
	source, err := table.New("source", table.Linear, []float64{-1.5, -4.5}, table.Argument{Name: "x", Values: []float64{0, 1}})
	enginetest.Must(t, err)
	p := pinn.New()
	x, u := p.Space("x", 0, 1), p.Field("u")
	p.Equate("heat", k.Of(u).Mul(u.D(x)).D(x), source.Of(x).Neg())
	p.Equate("ends", u, x).Where(pinn.Boundary)
	exact := x.Mul(x.Mul(x.Shift(1.5)).Shift(0.5)).Shift(1).Sqrt().Shift(-1)

	settings := short(60)
	settings.Model = pinn.Network
	solution := train(t, p, settings)
	if solution.Engine != pinn.Fused {
		t.Errorf("%v ran: %q", solution.Engine, solution.Notes)
	}
	saved, err := reopen(t, solution, p)
	enginetest.Must(t, err)
	points := pinn.Points{x: {0.1, 0.5, 0.8}}
	matches(t, saved, u, exact, points, 1e-4)
	matches(t, saved, k.Of(u).D(x), exact.D(x), points, 1e-3)
}
