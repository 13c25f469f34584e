package network

import (
	"math"
	"slices"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/engine"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/form/formtest"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

func TestMain(m *testing.M) { enginetest.Main(m, 1) }

var time, u = expr.Var("t"), []expr.Expr{expr.Field("u")}

// decay returns the setup of u = 5 exp(-t).
func decay(t *testing.T) *Setup {
	system := formtest.Lower(t, formtest.Problem(t, "u", "t", "u_t + u", "u - 5@t=0"))
	return &Setup{System: system, March: system.March(), Hidden: []int{6, 6}, Activation: models.REAct, Machine: Machine{Options: torch.Options{DType: torch.Float64}, Threads: 1}}
}

func TestASecondWindowGoesOnFromTheFirst(t *testing.T) {
	s, opener := decay(t), engine.NewOpener(false, false)
	windows := []Window{{Span: model.Span{High: 0.4}, Parent: -1}, {Span: model.Span{Low: 0.4, High: 0.8}}}
	enginetest.Scope(t, func() {
		for i, parent := range []*Window{nil, &windows[0]} {
			windows[i].Hidden = s.Layers(FirstWidth)
			stage, steps := s.NewStage(i, &windows[i], parent), 0
			stage.Open(func(p *plan.Plan) (plan.Engine, error) { return opener.Open(t.Context(), p) }, plan.Jacobians)
			stage.Round(0, descent.LevenbergMarquardt, func() bool { steps++; return steps < 60 })
			stage.Close()
		}
	})
	got, err := s.Model(windows, s.Machine).Eval(expr.Points{time: {0.2, 0.7, 0.9}}, u)
	enginetest.Must(t, err)
	if enginetest.Near(t, "the field", got[0][:2], []float64{5 * math.Exp(-0.2), 5 * math.Exp(-0.7)}, 1e-6); !math.IsNaN(got[0][2]) {
		t.Errorf("beyond the windows it is %v", got[0][2])
	}
}

func TestWiderNetworksHaveTheSameOutputs(t *testing.T) {
	s, points := decay(t), expr.Points{time: {0, 0.3, 1}}
	enginetest.Scope(t, func() {
		w := &Window{Span: model.Span{High: 1}, Parent: -1, Hidden: s.Layers(FirstWidth)}
		stage := s.NewStage(0, w, nil)
		stage.Open(func(p *plan.Plan) (plan.Engine, error) { return autograd.New(p), nil }, plan.Gradients)
		before, weights := evaluate(s.best(w), points, u)[0], len(w.Best)
		stage.Widen([][]int{{9, 8}}, 1, 0)
		if enginetest.Near(t, "the field", evaluate(s.best(w), points, u)[0], before, 1e-15); len(w.Best) <= weights || !s.Fits(w) {
			t.Errorf("%d weights from %d", len(w.Best), weights)
		}
	})
}

func TestPickLeansToLargeResidualsButTakesNoPointTwice(t *testing.T) {
	squares := slices.Repeat([]float64{1}, 800)
	squares[500], squares[600] = 1e12, math.NaN()
	picked := pick(squares, 100, (&Setup{}).random(0, 0, 0))
	if len(slices.Compact(slices.Clone(picked))) != 100 || !slices.Contains(picked, 500) || slices.Contains(picked, 600) {
		t.Errorf("got %v", picked)
	}
}
