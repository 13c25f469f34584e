package main

import (
	"context"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problems"
)

type workload struct {
	name     string
	problem  *pinn.Problem
	settings pinn.Settings
	prepare  func(context.Context, pinn.Settings) (*pinn.Solution, error) // or nil
}

func (w workload) String() string { return w.name }

// workloads returns those of scripts/peers/workloads.py, with the same points and starting weights.
func workloads() []workload {
	random := newNumPy()
	x, y, z, t := expr.Var("x"), expr.Var("y"), expr.Var("z"), expr.Var("t")
	cube := random.points(5000, x, y, z, t)
	clear(cube[t])
	strip := random.points(10_000, x, t)
	for i := range strip[x] {
		strip[x][i] = 2*strip[x][i] - 1
	}
	all := []workload{
		fromPaper(problems.Heat(), models.REAct.Starting(0.410599, 0.144044, 1.454274, 0.761038)),
		fromPaper(problems.Burgers(), models.Tanh),
		fromPaper(problems.Diffusion(), models.STan.Starting(-0.103219)),
		burgersStd(strip),
		heat3d(random.points(50_000, x, y, z, t), cube),
	}
	for i := range all {
		all[i].settings.Network = numPyNetwork
	}
	return all
}

func fromPaper(b problems.Benchmark, a models.Activation) workload {
	b.Paper.Activation = a
	return workload{b.Name, b.Problem, b.Paper, b.Prepare}
}

func burgersStd(inside pinn.Points) workload {
	p, zero := pinn.New(), expr.Const(0)
	x, t, u := p.Space("x", -1, 1), p.Time("t", 0, 1), p.Field("u")
	p.Equate("burgers", u.D(t).Add(u.Mul(u.D(x))), u.D(x, x).Scale(0.01/math.Pi)).On(inside)
	p.Equate("start", u, x.Scale(math.Pi).Sin().Neg()).Where(pinn.At(t, 0))
	p.Equate("left end", u, zero).Where(pinn.At(x, -1))
	p.Equate("right end", u, zero).Where(pinn.At(x, 1))
	meanStd, _ := loss.MeanStd(0.8)
	return workload{name: "burgers-std", problem: p, settings: pinn.Settings{
		Grid: []int{100, 100}, Hidden: slices.Repeat([]int{20}, 5), Activation: models.Tanh, Loss: meanStd, Optimizer: optim.Adam, Rate: 1e-3,
	}}
}

func heat3d(inside, start pinn.Points) workload {
	p := pinn.New()
	x, y, z, t, u := p.Space("x", 0, 1), p.Space("y", 0, 1), p.Space("z", 0, 1), p.Time("t", 0, 1), p.Field("u")
	wave := func(v expr.Expr) expr.Expr { return v.Scale(math.Pi).Sin() }
	p.Equate("heat", u.D(t), expr.Sum(u.D(x, x), u.D(y, y), u.D(z, z)).Scale(0.1)).On(inside)
	p.Equate("start", u, wave(x).Mul(wave(y)).Mul(wave(z))).On(start)
	return workload{name: "heat3d", problem: p, settings: pinn.Settings{
		Hidden: slices.Repeat([]int{128}, 4), Activation: models.Tanh, Optimizer: optim.Adam, Rate: 1e-3,
	}}
}
