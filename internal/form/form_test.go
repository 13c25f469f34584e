package form_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/form/formtest"
)

func TestTermsGetRolesAndShareSets(t *testing.T) {
	p := formtest.Problem(t, "uv", "xt", "u_t - v_x", "u@boundary", "v - u_x", "u - x@t=0", "v@boundary", "u - reading")
	p.Terms[4].Weight = 0
	p.Terms[5].Given, p.Terms[5].Measured, p.Terms[5].Points = true, true, expr.Points{expr.Var("x"): {0}}
	var got [][]string
	for _, set := range formtest.Lower(t, p).Weighted().Sets {
		got = append(got, nil)
		for _, r := range set.Residuals {
			got[len(got)-1] = append(got[len(got)-1], fmt.Sprint(r.ID, [...]string{form.Condition: "c", form.Equation: "e", form.Reading: "r"}[r.Role]))
		}
	}
	if fmt.Sprint(got) != "[[0e 2e] [1c] [3c] [5r]]" {
		t.Errorf("got %v", got)
	}
}

func TestTrialFormsAndBoundsArePutIn(t *testing.T) {
	p, u, k, x := formtest.Problem(t, "u", "x", "u - k"), expr.Field("u"), expr.Var("k"), expr.Var("x")
	p.Unknowns, p.Starts, p.Bounds = []expr.Expr{k}, map[expr.Expr]float64{k: 3}, map[expr.Expr]form.Bounds{k: {Low: 2, High: 6}}
	p.Trials = map[expr.Expr]expr.Expr{u: x.Mul(form.Output(u)).Shift(1)}
	system := formtest.Lower(t, p)
	free := system.Unknowns[0]
	got, err := expr.Evaluate(expr.Points{x: {0.5}, u: {10}, free.Symbol: {free.Start}}, system.Sets[0].Residuals[0].Lowered)
	if err != nil || math.Abs(got[0][0]-(1+0.5*10-3)) > 1e-14 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestMarch(t *testing.T) {
	for want, p := range map[string]*form.Problem{
		"t 0 [u u_t]": formtest.Problem(t, "u", "xt", "u_tt - u_xx", "u@boundary", "u - x@t=0", "u_t@t=0"),
		"t 0 [u w]":   formtest.Problem(t, "uw", "xt", "u_t - u_xx", "u@boundary", "w_t + u_x@x=1", "u@t=0", "w@t=0"),
		"x 0.5 [u]":   formtest.Problem(t, "u", "x", "u_x - u", "u - 1@x=0.5"),
		"none":        formtest.Problem(t, "u", "x", "u_xx - u", "u - 1@boundary"),
	} {
		got := "none"
		if m := formtest.Lower(t, p).March(); m.Carried != nil {
			got = fmt.Sprint(m.Symbol, m.Anchor, m.Carried)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The counts are the textbook's: Airy's equation needs one condition on the left and two on the right.
func TestHowManyConditionsAFaceNeeds(t *testing.T) {
	for equation, needs := range map[string][2]int{
		"u_t - u_xx": {1, 1}, "u_t + u_x": {1, 0}, "u_t - u_x": {0, 1}, "u_t + u_xxx": {1, 2}, "u_t + u_xxxx": {2, 2}, "u_t - u_xxxxxx": {3, 3},
	} {
		for _, fewer := range [][2]int{{0, 0}, {1, 0}, {0, 1}} {
			terms := []string{equation, "u@t=0"}
			for end, n := range needs {
				for i := range n - fewer[end] {
					terms = append(terms, fmt.Sprintf("u_%s@x=%d", "xx"[:i], end))
				}
			}
			lacks := fewer[0]*needs[0]+fewer[1]*needs[1] > 0
			if faults := formtest.Lower(t, formtest.Problem(t, "u", "xt", terms...)).CheckConditions(); (faults != nil) != lacks {
				t.Errorf("%q: got %v", terms, faults)
			}
		}
	}
}
