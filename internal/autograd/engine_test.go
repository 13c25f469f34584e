package autograd_test

import (
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

func TestNewPointsAreSeen(t *testing.T) {
	enginetest.Scope(t, func() {
		x, k, o := expr.Var("x"), expr.Var("k"), torch.Options{DType: torch.Float64}
		p := &plan.Plan{
			Model:   plan.NewModel(nil, []plan.Unknown{{Symbol: k, Value: torch.Scalar(o, 3).RequireGrad()}}, o),
			Batches: []plan.Batch{{Points: expr.Points{x: {1, 2}}, Terms: []plan.Term{{Residual: k.Mul(x).Mul(x).D(x), Weight: 1}}}},
		}
		engine := autograd.New(p)
		defer engine.Close()
		enginetest.Must(t, engine.SetPoints(0, expr.Points{x: {10, 20}}))
		residuals, err := engine.Residuals(p.Model.Vector([]float64{5}))
		enginetest.Must(t, err)
		enginetest.Near(t, "2 k x", residuals[0], []float64{100, 200}, 1e-15)
	})
}
