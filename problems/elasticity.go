package problems

import (
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
)

// Lame's constants, and the size of the load on the top edge.
const lambda, mu, load = 1, 0.5, 4

// stresses returns sxx, syy and sxy by Hooke's law.
func stresses(ux, uy, x, y expr.Expr) [3]expr.Expr {
	swelling := ux.D(x).Add(uy.D(y)).Scale(lambda)
	return [3]expr.Expr{swelling.Add(ux.D(x).Scale(2 * mu)), swelling.Add(uy.D(y).Scale(2 * mu)), ux.D(y).Add(uy.D(x)).Scale(mu)}
}

// balance returns the divergence of the stresses, which the body forces must cancel.
func balance(s [3]expr.Expr, x, y expr.Expr) [2]expr.Expr {
	return [2]expr.Expr{s[0].D(x).Add(s[2].D(y)), s[2].D(x).Add(s[1].D(y))}
}

// elasticity is a square plate in plane strain, with a network for each displacement and stress.
func (v Variant) elasticity() Benchmark {
	p := pinn.New()
	x, y := p.Space("x", 0, 1), p.Space("y", 0, 1)
	b := variance("elasticity", p, 40_000, x, y)
	sin := func(k float64, v expr.Expr) expr.Expr { return v.Scale(k * math.Pi).Sin() }
	cos := func(k float64, v expr.Expr) expr.Expr { return v.Scale(k * math.Pi).Cos() }
	power := func(n float64) expr.Expr { return y.Pow(expr.Const(n)).Scale(load) }
	between, below := x.Mul(x.Neg().Shift(1)), y.Neg().Shift(1)

	ux, uy := y.Mul(below).Mul(p.Field("ux")), between.Mul(y).Mul(p.Field("uy"))
	sxx, syy, sxy := between.Mul(p.Field("sxx")), below.Mul(p.Field("syy")).Add(sin(1, x).Scale((lambda+2*mu)*load)), p.Field("sxy")

	// The body forces are those that the exact displacements need. They are worked out here, so that
	// no engine differentiates them at every step.
	exactX, exactY := cos(2, x).Mul(sin(1, y)), sin(1, x).Mul(power(4)).Scale(0.25)
	exact := stresses(exactX, exactY, x, y)

	points, trial := v.scatter(2500, x, y, 0), [3]expr.Expr{sxx, syy, sxy}
	b.Outputs = []Output{{"ux", ux, formula(exactX)}, {"uy", uy, formula(exactY)}}
	for i, name := range []string{"balance in x", "balance in y"} {
		v.equation(b, name, balance(trial, x, y)[i].Sub(expr.Expand(balance(exact, x, y)[i])), points)
	}
	for i, name := range []string{"sxx", "syy", "sxy"} {
		v.equation(b, name, stresses(ux, uy, x, y)[i].Sub(trial[i]), points)
		b.Outputs = append(b.Outputs, Output{name, trial[i], formula(exact[i])})
	}
	b.Test = func() pinn.Points { return pinn.Grid(pinn.Line(x, 0, 1, 100), pinn.Line(y, 0, 1, 100)) }
	return b
}
