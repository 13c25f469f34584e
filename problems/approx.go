package problems

import (
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pinn"
)

// Approx returns the functions that the REAct paper fits in its Table III.
func Approx() []Benchmark {
	x := expr.Var("x")
	sine := func(k, phase float64) expr.Expr { return x.Scale(k).Shift(phase).Sin() }
	return []Benchmark{
		fit("f1", x.Mul(x).Mul(sine(2, 0)), -math.Pi, optim.RMSprop, 1e-4),
		fit("f2", x.Pow(expr.Const(3)).Sub(x).Scale(1.0/7).Mul(sine(7, 0)).Add(sine(12, 0)), -math.Pi, optim.Adam, 1e-3),
		fit("f3", sine(2, math.Pi/3).Mul(sine(4, math.Pi/6)), 0, optim.RMSprop, 1e-4),
	}
}

// fit is the problem of matching a function of x over a range of 2 pi.
func fit(name string, f expr.Expr, from float64, rule optim.Rule, rate float64) Benchmark {
	p := pinn.New()
	x, u := p.Space("x", from, from+2*math.Pi), p.Field("u")
	p.Equate("data", u, f)
	return Benchmark{
		Table: "approx", Name: name, Problem: p, Outputs: []Output{{"u", u, formula(f)}}, Axes: []expr.Expr{x},
		Paper: pinn.Settings{Grid: []int{1000}, Hidden: []int{32, 32, 32, 32}, Optimizer: rule, Rate: rate, Steps: 30_000},
		Test:  func() pinn.Points { return pinn.Line(x, from, from+2*math.Pi, 10_000) },
	}
}
