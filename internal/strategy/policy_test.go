package strategy

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/network"
	"github.com/gopinn/gopinn/internal/region"
)

// falling returns a history of some rounds that each gain a factor, down to a last loss.
func falling(rounds int, factor, last float64) (h history) {
	for i := rounds - 1; i >= 0; i-- {
		loss := last * math.Pow(factor, float64(i))
		h = h.with(network.Loss{Total: loss, Physics: loss})
	}
	return h
}

func term(role form.Role, residual float64) network.Term {
	return network.Term{Role: role, Weight: 1, Critical: 1, MeanAbsolute: residual, MeanSquare: residual * residual}
}

func TestDecide(t *testing.T) {
	noisy := func(s *standing) {
		s.terms, s.history = append(s.terms, term(form.Reading, 0.1)), falling(5, 1.001, 0.01)
	}
	slow := func(s *standing) { s.history = falling(20, 1.1, 1e-8) }
	stuck := func(s *standing) { s.history, s.canWiden = falling(20, 1.001, 1e-8), false }
	far := func(s *standing) { s.terms[0] = term(form.Equation, 0.3) }
	for name, c := range map[string]struct {
		want    action
		changes []func(*standing)
	}{
		"falling fast":                   {carryOn, nil},
		"under the tolerance":            {converge, []func(*standing){func(s *standing) { s.tolerance = 1e-3 }}},
		"overfitting":                    {addPoints, []func(*standing){func(s *standing) { s.overfitted = 3 }}},
		"overfitting, with enough":       {carryOn, []func(*standing){func(s *standing) { s.overfitted, s.crowding = 3, 2 }}},
		"only noise is left":             {trustEquations, []func(*standing){noisy}},
		"readings count for little":      {carryOn, []func(*standing){noisy, func(s *standing) { s.dataWeight = 1e-6 }}},
		"slowing":                        {widen, []func(*standing){slow}},
		"slowing, on the first pass":     {carryOn, []func(*standing){slow, func(s *standing) { s.alone = false }}},
		"slowing, with no room":          {carryOn, []func(*standing){slow, func(s *standing) { s.canWiden = false }}},
		"stalled near a solution":        {stall, []func(*standing){stuck}},
		"stalled far from one":           {restart, []func(*standing){stuck, far}},
		"stalled after all its restarts": {stall, []func(*standing){stuck, far, func(s *standing) { s.restarts = 2 }}},
	} {
		s := standing{
			progress: progress{rounds: 20, history: falling(20, 2, 1e-8)}, terms: network.Terms{term(form.Equation, 1e-4)},
			dataWeight: 1, tolerance: 1e-10, crowding: 1, alone: true, canWiden: true,
		}
		for _, change := range c.changes {
			change(&s)
		}
		if got := decide(s); got != c.want {
			t.Errorf("%s: got action %d, want %d", name, got, c.want)
		}
	}
}

func TestAHistoryKeepsTheLeastLoss(t *testing.T) {
	var h history
	for _, x := range []float64{math.NaN(), 4, 9, math.NaN(), 1} {
		h = h.with(network.Loss{Total: x, Physics: x})
	}
	want := history{{Total: 8, Physics: 2}, {Total: 8, Physics: 2}, {Total: 8, Physics: 2}, {Total: 2, Physics: 0.5}}
	if got := h[1:].reweighed(network.Loss{Total: 1, Physics: 2}, network.Loss{Total: 2, Physics: 1}); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSteering(t *testing.T) {
	for _, c := range []struct {
		rounds        int
		misfit, share float64
		complete      bool
		want          move
	}{
		{3, 1, 1, true, stay}, {6, 1, 1, true, shorten}, {12, 1, 1e-4, false, extend}, {6, 0.04, 0.25, false, stay}, {24, 0.04, 0.25, false, shorten},
		{6, 1e-6, 1, true, stay}, {6, 1e-2, 0.25, false, stay}, {12, 1e-2, 0.25, false, extend}, {2, 1e-6, 0.25, false, extend}, {2, 1e-6, 0.25, true, passOn},
	} {
		w := window{network.Window{Terms: network.Terms{term(form.Equation, c.misfit)}}, progress{rounds: c.rounds}}
		if got := steerFirstPass(w, c.share, c.complete); got != c.want {
			t.Errorf("%+v: got move %d", c, got)
		}
	}
	got := []move{steerLater(progress{}, 1), steerLater(progress{rounds: 3, due: 4}, 2), steerLater(progress{rounds: 4, due: 4}, 2), steerLater(progress{due: 4, stop: Stalled}, 2)}
	if !slices.Equal(got, []move{stay, stay, passOn, passOn}) {
		t.Errorf("later passes: got %v", got)
	}
}

func TestSpans(t *testing.T) {
	m := form.March{Variable: region.Variable{Low: -10, High: 10}, Anchor: 9}
	first := aboutAnchor(m, 4)
	got := []model.Span{first, beside(m, first, true, 4.2), beside(m, model.Span{Low: -5, High: 0}, true, 4), beside(m, model.Span{Low: -5, High: 0}, false, 4.5)}
	if want := []model.Span{{Low: 6, High: 10}, {Low: 2, High: 6}, {Low: -10, High: -5}, {Low: 0, High: 5}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestChooseMethod(t *testing.T) {
	for _, c := range []struct {
		asked, want Method
		work        workload
		note        string
	}{
		{Automatic, LevenbergMarquardt, workload{500, 2000, true, false}, ""},
		{Automatic, LevenbergMarquardt, workload{100_000, 200, true, false}, ""}, // in the dual form
		{Automatic, Broyden, workload{500, 2000, true, true}, ""},
		{Automatic, Broyden, workload{500, 2000, false, false}, ""},
		{Automatic, Broyden, workload{6000, 24_000, true, false}, ""},
		{Automatic, LBFGS, workload{9000, 36_000, true, false}, ""},
		{LevenbergMarquardt, Broyden, workload{500, 2000, false, false}, "no sum of squares"},
		{Broyden, LBFGS, workload{20_000, 100, true, false}, "would not fit"},
	} {
		got, notes := chooseMethod(c.asked, c.work, room{4e9, 4000})
		if got != c.want || (notes == nil) != (c.note == "") || !strings.Contains(strings.Join(notes, ""), c.note) {
			t.Errorf("%+v: got %v, %q", c, got, notes)
		}
	}
	// An H100, a card with an eighth of its float64, and a 4090.
	if got := []float64{gpuWeights(1), gpuWeights(0.125), gpuWeights(0.03)}; !slices.Equal(got, []float64{12_000, 6000, 4000}) {
		t.Errorf("GPUs may have %v weights", got)
	}
}
