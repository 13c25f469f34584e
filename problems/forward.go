package problems

import (
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pinn"
)

// Forward returns the problems of the REAct paper's Table II.
func Forward() []Benchmark {
	return []Benchmark{AllenCahn(), Burgers(), Diffusion(), Heat(), Vibration()}
}

var zero = expr.Const(0)

// strip is a problem in one field of x and t.
type strip struct {
	*pinn.Problem
	x, t, u     expr.Expr
	left, right float64
}

func newStrip(left, right, until float64) strip {
	p := pinn.New()
	return strip{p, p.Space("x", left, right), p.Time("t", 0, until), p.Field("u"), left, right}
}

// conditions makes each end a term of its own, as the paper does.
func (s strip) conditions(start expr.Expr, ends float64) {
	s.Equate("start", s.u, start).Where(pinn.At(s.t, 0))
	s.Equate("left end", s.u, expr.Const(ends)).Where(pinn.At(s.x, s.left))
	s.Equate("right end", s.u, expr.Const(ends)).Where(pinn.At(s.x, s.right))
}

// benchmark returns one that is scored on a grid of nx by nt points, from a time on.
func (s strip) benchmark(table, name string, paper pinn.Settings, exact func(x, t float64) float64, nx, nt int, from float64) Benchmark {
	return Benchmark{
		Table: table, Name: name, Problem: s.Problem, Paper: paper, Axes: []expr.Expr{s.t, s.x},
		Outputs: []Output{{"u", s.u, pointwise(s.x, s.t, exact)}},
		Test:    func() pinn.Points { return pinn.Grid(pinn.Line(s.x, s.left, s.right, nx), pinn.Line(s.t, from, 1, nt)) },
	}
}

// extrapolating returns a benchmark that is tested on the times after those that it trains on.
func (s strip) extrapolating(name string, paper pinn.Settings, exact func(x, t float64) float64) Benchmark {
	return s.benchmark("forward", name, paper, exact, paper.Grid[0], 20, 0.8)
}

func heatSolution(x, t float64) float64 {
	return math.Exp(-0.4*math.Pi*math.Pi*t) * math.Sin(math.Pi*x)
}

// Heat is u_t = 0.4 u_xx on [0, 1].
func Heat() Benchmark {
	p := newStrip(0, 1, 0.8)
	x, t, u := p.x, p.t, p.u
	p.Equate("heat", u.D(t), u.D(x, x).Scale(0.4))
	p.conditions(x.Scale(math.Pi).Sin(), 0)
	paper := pinn.Settings{Grid: []int{100, 80}, Hidden: []int{48, 48, 48}, Optimizer: optim.RMSprop, Rate: 1e-4, Steps: 50_000}
	return p.extrapolating("heat", paper, heatSolution)
}

// Diffusion is u_t = u_xx + (pi^2 - 1) exp(-t) sin(pi x) on [-1, 1].
func Diffusion() Benchmark {
	p := newStrip(-1, 1, 0.8)
	x, t, u := p.x, p.t, p.u
	wave := x.Scale(math.Pi).Sin()
	p.Equate("diffusion", u.D(t), u.D(x, x).Add(t.Neg().Exp().Mul(wave).Scale(math.Pi*math.Pi-1)))
	p.conditions(wave, 0)
	paper := pinn.Settings{Grid: []int{100, 80}, Hidden: []int{30, 30, 30, 30, 30, 30}, Optimizer: optim.Adam, Rate: 1e-3, Steps: 30_000}
	return p.extrapolating("diffusion", paper, func(x, t float64) float64 { return math.Exp(-t) * math.Sin(math.Pi*x) })
}

const viscosity = 0.01 / math.Pi

// Burgers is u_t + u u_x = (0.01 / pi) u_xx on [-1, 1].
func Burgers() Benchmark {
	p := newStrip(-1, 1, 0.8)
	x, t, u := p.x, p.t, p.u
	p.Equate("burgers", u.D(t).Add(u.Mul(u.D(x))), u.D(x, x).Scale(viscosity))
	p.conditions(x.Scale(math.Pi).Sin().Neg(), 0)
	paper := pinn.Settings{Grid: []int{256, 80}, Hidden: []int{32, 32, 32}, Optimizer: optim.RMSprop, Rate: 1e-4, Steps: 20_000}
	return p.extrapolating("burgers", paper, coleHopf())
}

// AllenCahn is u_t = 0.001 u_xx + 5 (u - u^3) on [-1, 1].
func AllenCahn() Benchmark {
	p := newStrip(-1, 1, 1)
	x, t, u := p.x, p.t, p.u
	p.Equate("allen-cahn", u.D(t), u.D(x, x).Scale(mobility).Add(u.Sub(u.Pow(expr.Const(3))).Scale(reaction)))
	p.conditions(x.Mul(x).Mul(x.Scale(math.Pi).Cos()), -1)
	paper := pinn.Settings{Grid: []int{100, 100}, Hidden: []int{32, 32, 32}, Optimizer: optim.RMSprop, Rate: 1e-4, Steps: 50_000}
	b := p.benchmark("forward", "allen-cahn", paper, nil, 1000, 1000, 0)
	b.Outputs[0].Reference = func(points pinn.Points) []float64 { return allenCahn(points[x], points[t], 1024, 1e-3) }
	return b
}

// Vibration is the underdamped oscillator u_tt + 3 u_t + 9 u = 0, let go from u = 1.
func Vibration() Benchmark {
	p := pinn.New()
	t, u := p.Time("t", 0, 1), p.Field("u")
	p.Equate("vibration", expr.Sum(u.D(t, t), u.D(t).Scale(3), u.Scale(9)), zero)
	p.Equate("start", u, expr.Const(1)).Where(pinn.At(t, 0))
	p.Equate("at rest", u.D(t), zero).Where(pinn.At(t, 0))
	const damping = 1.5
	omega := math.Sqrt(9 - damping*damping)
	exact := t.Scale(-damping).Exp().Mul(t.Scale(omega).Cos().Add(t.Scale(omega).Sin().Scale(damping / omega)))
	return Benchmark{
		Table: "forward", Name: "vibration", Problem: p, Outputs: []Output{{"u", u, formula(exact)}}, Axes: []expr.Expr{t},
		Paper: pinn.Settings{Grid: []int{1000}, Hidden: []int{48, 48, 48}, Optimizer: optim.Adam, Rate: 1e-3, Steps: 50_000},
		Test:  func() pinn.Points { return pinn.Line(t, 0, 1, 10_000) },
	}
}
