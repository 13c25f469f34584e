package patch_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
)

// unsolvedFor reports whether an error is a verdict of "not solved" that has some words.
func unsolvedFor(err error, words string) bool {
	return errors.As(err, new(*pinn.UnsolvedError)) && strings.Contains(err.Error(), words)
}

func TestTheEstimateAndItsMapAreNearTheTruth(t *testing.T) {
	for _, model := range []pinn.Model{pinn.Patches, pinn.Network} {
		// Patches give no second opinion on the last, which has a parameter.
		for i, text := range []string{heat, plate, strings.ReplaceAll(heat, "0.4*", "k*") + "\nparameters = {k = [0.2, 0.4]}"} {
			if model == pinn.Patches && i == 2 {
				continue
			}
			file := state(t, text)
			s, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Model: model, Accuracy: 1e-3, Time: unhurried.Time})
			enginetest.Must(t, err)
			u, points := file.FieldSymbols()[0], inside(t, file)
			values, err := s.EvalAll(points, u, file.Exact[u])
			enginetest.Must(t, err)
			mapped, err := s.ErrorMap(points, u)
			enginetest.Must(t, err)
			off := floats.Distance(values[0], values[1], 2)
			overSpread := off / math.Sqrt(float64(points.Len())) / stat.StdDev(values[1], nil)
			for _, ratio := range []float64{s.ErrorEstimate / overSpread, s.FieldError(u) / overSpread, floats.Norm(mapped[0], 2) / off} {
				if !(ratio > 0.25 && ratio < 6) || s.ErrorEstimate > 1e-3 {
					t.Errorf("%v, problem %d: the error is %.2g, the estimate %.2g, and a ratio %.2g", model, i, overSpread, s.ErrorEstimate, ratio)
				}
			}
		}
	}
}

func TestASolutionThatIsNotUniqueIsNamed(t *testing.T) {
	for want, text := range map[string]string{
		"nothing fixes the level of T": `fields = ["T"]
equations = ["T_xx + T_yy = 0", "T_x = 1 where x = 0", "T_x = 1 where x = 1", "T_n = 0 where otherwise"]
variables = {x = [0, 1], y = [0, 1]}`,
		// It may turn about the one point that is held.
		"w can move": `fields = ["w"]
equations = ["w_xxxx = 0", "w = 1 where x = 0", "w_xx = 0 where boundary", "w_xxx = 0 where x = 1"]
variables = {x = [0, 1]}`,
	} {
		_, err := pinn.Train(t.Context(), state(t, text).Problem, unhurried)
		if !unsolvedFor(err, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	s, err := pinn.Train(t.Context(), state(t, `fields = ["u", "v", "p"]
equations = ["p_x = u_xx + u_yy", "p_y = v_xx + v_yy", "u_x + v_y = 0", "u = y^2 where boundary", "v = x^2 where boundary"]
variables = {x = [0, 1], y = [0, 1]}`).Problem, unhurried)
	if err != nil || !strings.Contains(fmt.Sprint(s.Notes), "level of p") {
		t.Errorf("a free pressure gives %v", err)
	}
}

func TestAResonanceIsNotSolved(t *testing.T) {
	const rod = `fields = ["u"]
equations = ["u_xx + k^2*u = 1", "u = 0 where boundary"]
variables = {x = [0, 1]}
define = {k = "pi*(1 + DETUNING)"}`
	// The load leaves the resonant mode alone, so any amount of that may be added.
	const membrane = `fields = ["u"]
equations = ["laplacian(u) + k^2*u = sin(2*pi*x)*sin(pi*y)", "u = 0 where boundary"]
variables = {x = [0, 1], y = [0, 1]}
define = {k = "sqrt(2)*pi*(1 + DETUNING)"}`
	// Nor does this one's, and a network meets its terms well.
	const spared = `fields = ["u"]
equations = ["u_xx + k^2*u = sin(2*pi*x)", "u = 0 where boundary"]
variables = {x = [0, 1]}
define = {k = "pi*(1 + DETUNING)"}`
	for text, exact := range map[string]string{spared: "sin(2*pi*x)/(k^2 - 4*pi^2)", rod: "(1 - cos(k*(x - 0.5))/cos(k/2))/k^2", membrane: "sin(2*pi*x)*sin(pi*y)/(k^2 - 5*pi^2)"} {
		for _, detuning := range []string{"0", "1e-11"} {
			for _, settings := range []pinn.Settings{unhurried, {Model: pinn.Network, Steps: 30}} {
				_, err := pinn.Train(t.Context(), state(t, strings.Replace(text, "DETUNING", detuning, 1)).Problem, settings)
				if !unsolvedFor(err, "resonance") {
					t.Errorf("detuned by %s, on %v: got %v", detuning, settings.Model, err)
				}
			}
		}
		solves(t, strings.Replace(text, "DETUNING", "1e-6", 1)+"\nexact = {u = \""+exact+"\"}", unhurried, 1e-6)
		// Rounding alone leaves the membrane off by 2e-6, which the estimate must own up to.
		file, s := solves(t, strings.Replace(text, "DETUNING", "1e-8", 1)+"\nexact = {u = \""+exact+"\"}", unhurried, 1e-4)
		if off := offExact(t, file, s); !(off < 3*s.ErrorEstimate) {
			t.Errorf("off by %.2g, with an estimate of %.2g", off, s.ErrorEstimate)
		}
	}
}

// No count of conditions finds these out beforehand, and a solve meets every term of each.
func TestAFreeMotionOfAnyShapeIsNotSolved(t *testing.T) {
	const square = "x = [0, 1], y = [0, 1]"
	for name, c := range map[string]struct{ equations, variables, want string }{
		"an inflow with no condition": {`"u_x + u_y = 0", "u = sin(3*y) where x = 0"`, square, "missing condition"},
		"a nonlinear one":             {`"u*u_x + u_y = 0", "u = 1 + 0.2*y where x = 0"`, square, "not solved"},
		"closed streamlines":          {`"x*u_y = y*u_x", "u = 1 + x^2 + y^2 where boundary"`, "x = [-1, 1], y = [-1, 1]", "nothing resists"},
		// Any amount of sin(pi*x)*sin(pi*y) may be added, and of cos(pi*x)*sinh(pi*y) to the next.
		"waves held on all sides": {`"u_xx = u_yy", "u = x*y where boundary"`, square, "nothing resists"},
		"sloshing": {
			`"u_xx + u_yy = 0", "u = 0 where y = 0", "u_y = pi/tanh(pi)*u + 1 where y = 1", "u_n = 0 where otherwise"`, square, "resonance",
		},
		// The shock stands near x = 0.83, but one at 0 meets the terms to 1e-11.
		"a shock that nothing pins": {`"0.01*u_xx = u*u_x", "u = 1 + 1e-7 where x = -1", "u = -1 where x = 1"`, "x = [-1, 1]", "nothing resists"},
		"a condition where a flow leaves": {
			`"u_t + u*u_x = 0", "u = 1 + x/10 where t = 0", "u = 1.1/(1 + t/10) where x = 1"`, "x = [0, 1], t = [0, 0.5]", "needs a condition on x = 0",
		},
	} {
		file := state(t, "fields = [\"u\"]\nequations = ["+c.equations+"]\nvariables = {"+c.variables+"}")
		_, err := pinn.Train(t.Context(), file.Problem, unhurried)
		if !unsolvedFor(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFlowNeedsAConditionOnlyWhereItEnters(t *testing.T) {
	solves(t, `fields = ["u"]
equations = ["u_x + u_y = 0", "u = sin(3*y) where x = 0", "u = -sin(3*x) where y = 0"]
variables = {x = [0, 1], y = [0, 1]}
exact = {u = "sin(3*(y - x))"}`, unhurried, 1e-5)
	solves(t, `fields = ["u"]
equations = ["u_t + u*u_x = 0", "u = 1 + x/10 where t = 0", "u = 1/(1 + t/10) where x = 0"]
variables = {x = [0, 1], t = [0, 0.5]}
exact = {u = "(1 + x/10)/(1 + t/10)"}`, unhurried, 1e-5)
	// It is at rest on one face, and leaves by the other.
	solves(t, `fields = ["u"]
equations = ["u_t + u*u_x = 0", "u = x where t = 0"]
variables = {x = [0, 1], t = [0, 0.5]}
exact = {u = "x/(1 + t)"}`, unhurried, 1e-5)
}

func TestWhatNoTimeWouldSolveIsNotBlamedOnTime(t *testing.T) {
	for want, text := range map[string]string{
		// Rounding grows as exp(30*t).
		"errors grow exponentially": `equations = ["u_t = 30*u - 31*exp(-t)", "u = 1 where t = 0"]
variables = {t = [0, 2]}`,
		// Bratu's problem has a solution only up to 3.51.
		"there may be none": `equations = ["u_xx + 4*exp(u) = 0", "u = 0 where boundary"]
variables = {x = [0, 1]}`,
	} {
		// The network would go on for ever, and the cause is the same however far it has come.
		_, err := pinn.Train(t.Context(), state(t, "fields = [\"u\"]\n"+text).Problem, pinn.Settings{Time: 5 * time.Second})
		if !unsolvedFor(err, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Ahead of Fisher's front an error grows as exp(t), which blows the first pass up.
func TestABlowUpThatComesOfTheErrorIsOvercome(t *testing.T) {
	solves(t, `fields = ["u"]
equations = ["u_t = u_xx + u*(1 - u)", "u = w where t = 0", "u = w where boundary"]
variables = {x = [-20, 100], t = [0, 14]}
define = {w = "(1 + exp(x/sqrt(6) - 5*t/6))^(-2)"}
exact = {u = "w"}`, pinn.Settings{Model: pinn.Patches, Accuracy: 1e-3, Time: unhurried.Time}, 1e-3)
}

func TestZeroIsSaidToMeetTheTermsOnlyIfItDoes(t *testing.T) {
	for equation, want := range map[string]string{"u_x^2 = 1": "no slope to follow", "u_xx = u^3": "meets every term"} {
		file := state(t, `fields = ["u"]
equations = ["`+equation+`", "u = 0 where boundary"]
variables = {x = [0, 1]}`)
		_, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Model: pinn.Patches, Steps: 20})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "unique") {
			t.Errorf("%s: got %v", equation, err)
		}
	}
}

// No point of the network's falls on the source, so its residuals are tiny and its answer is wrong.
func TestANetworkThatMissesANarrowSourceIsNotSolved(t *testing.T) {
	file := state(t, `fields = ["u"]
equations = ["u_xx = -1 - 1e6*exp(-((x - 0.3)/1e-6)^2)", "u = 0 where boundary"]
variables = {x = [0, 1]}`)
	_, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Model: pinn.Network, Steps: 60})
	if !unsolvedFor(err, "near x = 0.3") {
		t.Errorf("got %v", err)
	}
}

func TestAnAccuracyThatIsNotReachedIsNotSolved(t *testing.T) {
	s, err := pinn.Train(t.Context(), state(t, plate).Problem, pinn.Settings{Model: pinn.Patches, Accuracy: 1e-12, Steps: 4})
	if !unsolvedFor(err, "1e-12 was asked for") || !(s.ErrorEstimate < 1e-2) {
		t.Errorf("got %v", err)
	}
}

func TestWorkThatIsGivenUpStillHasItsTermsMeasured(t *testing.T) {
	const limit = 4 * time.Second
	end := time.Now().Add(limit + 1500*time.Millisecond)
	s, err := pinn.Train(t.Context(), state(t, plate).Problem, pinn.Settings{Model: pinn.Patches, Time: limit, Observe: func(*pinn.Solution) error {
		time.Sleep(time.Until(end))
		return nil
	}})
	if !errors.As(err, new(*pinn.UnsolvedError)) || s.Stop != pinn.OutOfTime || len(s.Terms) != 2 || !(s.Terms[0].Misfit > 0) {
		t.Errorf("got %v, with the terms %+v", err, s.Terms)
	}
}
