package plan_test

import (
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

func TestChannelCounts(t *testing.T) {
	x, y, z, time, k := expr.Var("x"), expr.Var("y"), expr.Var("z"), expr.Var("t"), expr.Var("k")
	u, v, p := expr.Field("u"), expr.Field("v"), expr.Field("p")
	model := &plan.Model{
		Networks: []plan.Network{{Inputs: []expr.Expr{x, y, z, time}, Fields: []expr.Expr{u, v, p}}},
		Unknowns: []plan.Unknown{{Symbol: k, Value: torch.Tensor{}}},
	}
	laplacian := func(f expr.Expr) expr.Expr { return f.D(x, x).Add(f.D(y, y)) }
	heat := func(f, diffusivity expr.Expr) expr.Expr { return f.D(time).Sub(f.D(x, x).Mul(diffusivity)) }
	momentum := func(f, along expr.Expr) expr.Expr {
		return expr.Sum(u.Mul(f.D(x)), v.Mul(f.D(y)), p.D(along), laplacian(f).Scale(-0.05))
	}
	for name, c := range map[string]struct {
		channels  int
		residuals []expr.Expr
	}{
		"a value":                   {1, []expr.Expr{u.Sub(x.Sin().D(x))}},
		"heat":                      {3, []expr.Expr{heat(u, expr.Const(0.4))}},
		"heat with an unknown":      {3, []expr.Expr{heat(u, k)}},
		"heat under a constraint":   {3, []expr.Expr{heat(x.Sin().Add(time.Mul(x.Cos()).Mul(u)), expr.Const(0.4))}},
		"nonlinear diffusion":       {4, []expr.Expr{heat(u, u)}},
		"two different diffusions":  {4, []expr.Expr{heat(u, expr.Const(1)), heat(v, expr.Const(2))}},
		"a branch on a derivative":  {4, []expr.Expr{heat(u, k).Add(u.D(time).Step())}},
		"3D heat":                   {5, []expr.Expr{u.D(time).Sub(laplacian(u).Add(u.D(z, z)).Scale(0.1))}},
		"Navier-Stokes":             {4, []expr.Expr{momentum(u, x), momentum(v, y), u.D(x).Add(v.D(y))}},
		"biharmonic, of 13 in full": {11, []expr.Expr{laplacian(laplacian(u))}},
	} {
		var batch plan.Batch
		for _, r := range c.residuals {
			batch.Terms = append(batch.Terms, plan.Term{Residual: r})
		}
		if passes, _ := model.Passes(batch); len(passes[0].Channels) != c.channels {
			t.Errorf("%s: got %v, want %d channels", name, passes[0].Channels, c.channels)
		}
	}
}
