package pinn_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
)

// hasOutputs checks the first of a solution's, in turn.
func hasOutputs(t *testing.T, s *pinn.Solution, tolerance float64, wanted ...float64) {
	t.Helper()
	for i, want := range wanted {
		if o := s.Outputs[i]; !(math.Abs(o.Value/want-1) < tolerance && o.Error < 10*tolerance*math.Abs(want)) {
			t.Errorf("%s is %v, with an error of %.2g, but should be %v", o.Name, o.Value, o.Error, want)
		}
	}
}

// The solution is x^2 + y^2 on the unit square.
func TestOutputsOnEitherModel(t *testing.T) {
	corner, err := geometry.Disc(0, 0, 0.5)
	enginetest.Must(t, err)
	p := pinn.New()
	x, y, u := p.Space("x", 0, 1), p.Space("y", 0, 1), p.Field("u")
	p.Equate("source", p.Laplacian(u), expr.Const(4))
	p.Equate("edge", u, x.Mul(x).Add(y.Mul(y))).Where(pinn.Boundary)
	p.Output("mean", p.Mean(u))
	p.Output("out", p.Integral(pinn.Dot(p.Grad(u), p.Outward()), pinn.Boundary))
	p.Output("corner", p.Integral(u, pinn.Holds(p.In("corner", corner))))
	p.Output("arc", p.Integral(p.Normal(u), pinn.Along(corner)))
	p.Output("point", p.Mean(u, pinn.At(x, 0.3), pinn.At(y, 0.4)))
	p.Output("twice", p.IntegralAlong(y, p.MeanAlong(x, u, pinn.Less(x, expr.Const(0.5)))))
	profile := p.IntegralAlong(x, u)
	p.Output("profile", profile)
	if of, err := p.Varies(profile); err != nil || len(of) != 1 || of[0] != y {
		t.Errorf("the profile varies with %v, %v", of, err)
	}

	network := short(150)
	network.Model, network.Engine, network.Method = pinn.Network, pinn.Autograd, pinn.Broyden // which compiles no kernel for each integrand
	for _, settings := range []pinn.Settings{{Model: pinn.Patches, Accuracy: 1e-4, Time: time.Hour}, network} {
		t.Run(settings.Model.String(), func(t *testing.T) {
			s := train(t, p, settings)
			hasOutputs(t, s, 1e-3, 2.0/3, 4, math.Pi/128, math.Pi/4, 0.25, 5.0/12)
			if o := s.Outputs[6]; s.Model != settings.Model || !math.IsNaN(o.Value) || !(o.Error < 1e-2) {
				t.Errorf("%v gives %+v", s.Model, o)
			}
			saved, err := reopen(t, s, p)
			enginetest.Must(t, err)
			matches(t, saved, profile, y.Mul(y).Shift(1.0/3), pinn.Points{x: {0, 0}, y: {0.2, 0.9}}, 1e-3)
		})
	}
}

func TestAMeanFixesTheLevel(t *testing.T) {
	p := pinn.New()
	x, u := p.Space("x", 0, math.Pi), p.Field("u")
	p.Equate("source", p.Div(p.Grad(u)...), x.Cos().Neg())
	p.Equate("insulated", p.Normal(u), expr.Const(0)).Where(pinn.Boundary)
	p.Equate("level", p.Mean(u), expr.Const(3))
	matches(t, train(t, p, pinn.Settings{Accuracy: 1e-4}), u, x.Cos().Shift(3), pinn.Points{x: {0, 1, 3}}, 1e-4)
}

func TestModesAreSavedAndFollowTheOutputs(t *testing.T) {
	p := pinn.New()
	x, u, omega := p.Space("x", 0, 1), p.Field("u"), p.Modes("omega", 2)
	p.Equate("string", u.D(x, x), omega.Mul(omega).Mul(u).Neg())
	p.Equate("ends", u, expr.Const(0)).Where(pinn.Boundary)
	p.Output("energy", p.Integral(p.Mode(2, u.D(x).Mul(u.D(x)))))
	s := train(t, p, pinn.Settings{Accuracy: 1e-4})
	hasOutputs(t, s, 1e-4, 4*math.Pi*math.Pi, math.Pi, 2*math.Pi)
	saved, err := reopen(t, s, p)
	enginetest.Must(t, err)
	matches(t, saved, p.Mode(2, u.Mul(omega)), x.Scale(2*math.Pi).Sin().Scale(math.Sqrt2*2*math.Pi), pinn.Points{x: {0.1, 0.3, 0.8}}, 1e-3)
}

func TestMisusedCalculusIsAFault(t *testing.T) {
	disc, err := geometry.Disc(0, 0, 1)
	enginetest.Must(t, err)
	for want, misuse := range map[string]func(p *pinn.Problem, u expr.Expr){
		"a part for each of 1 variables": func(p *pinn.Problem, u expr.Expr) { p.Div(u, u) },
		"as many dimensions as space":    func(p *pinn.Problem, _ expr.Expr) { p.In("disc", disc) },
		"along a variable":               func(p *pinn.Problem, u expr.Expr) { p.IntegralAlong(u, u) },
		"from 1 to 100 modes":            func(p *pinn.Problem, _ expr.Expr) { p.Modes("E", 101) },
		"only on a boundary":             func(p *pinn.Problem, u expr.Expr) { p.Output("flux", p.Normal(u)) },
	} {
		p := pinn.New()
		x, u := p.Space("x", 0, 1), p.Field("u")
		p.Equate("line", u, x)
		misuse(p, u)
		if _, err := p.Inspect(pinn.Settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
