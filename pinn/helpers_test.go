package pinn_test

import (
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
)

func TestMain(m *testing.M) { enginetest.Main(m, 100) }

func start(t testing.TB, p *pinn.Problem, s pinn.Settings) *pinn.Trainer {
	t.Helper()
	trainer, err := pinn.Start(p, s)
	enginetest.Must(t, err)
	t.Cleanup(trainer.Close)
	return trainer
}

func eval(t testing.TB, s *pinn.Solution, e expr.Expr, points pinn.Points) []float64 {
	t.Helper()
	values, err := s.Eval(e, points)
	enginetest.Must(t, err)
	return values
}
