package problemfile_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
)

// posed inspects a problem given in short: fields, variables from 0 to 1, and equations, then any more text.
func posed(t *testing.T, short string) (*pinn.Inspection, error) {
	parts := append(strings.Split(short, "|"), "", "")
	quoted := func(items []string) string { return `["` + strings.Join(items, `", "`) + `"]` }
	text := fmt.Sprintf("fields = %s\nequations = %s\n%s\n[variables]\n", quoted(strings.Fields(parts[0])), quoted(strings.Split(parts[2], ";")), parts[3])
	for _, v := range strings.Fields(parts[1]) {
		text += v + " = [0, 1]\n"
	}
	_, inspection, err := inspect(t, text+parts[4], base, "")
	return inspection, err
}

const stokes = "u v p | x y | p_x = u_xx + u_yy - u*u_x; p_y = v_xx + v_yy - u*v_x; u_x + v_y = 0; "

func TestAMissingConditionIsRefused(t *testing.T) {
	for short, want := range map[string]string{
		"u | x t | u_t = 0.4*u_xx; u = sin(x) where t = 0; u = 0 where x = 0":                                        `u needs a condition on x = 1, and has none: add what holds there, such as "u_n = 0 where otherwise"`,
		"u | x y | u_xx + u_yy = 0; u = 1 where x = 0; u = 0 where x = 1 | domain = 'box - disc(0.5, 0.5, 0.2)'":     "on disc(0.5, 0.5, 0.2), y = 0 and y = 1,",
		"u | x y | u_xx + u_yy = 0; u = 1 where boundary and y < 0.99; u = 0 where y = 1":                            "on x = 0 near (x = 0, y = 0.99",
		"u | x t | u_t + u_x = 0; u = 0 where t = 0; u = 0 where x = 1":                                              "a condition on x = 0,",
		"u | x t | u_t = D(u^2*u_x, x); u = 1 where t = 0; u = 1 where x = 0":                                        "a condition on x = 1,",
		"u | x t | u_t = D(exp(-5000/u)*u_x, x); u = 300 where t = 0; u = 900 where x = 0":                           "a condition on x = 1,",
		"u | x t | u_tt = u_xx; u = x where t = 0; u_t = 0 where t = 0; u = 0 where x = 0":                           "a condition on x = 1,",
		"u | x t | u_t + u_xxx = 0; u = x where t = 0; u = 0 where boundary":                                         "2 conditions on x = 1, and has 1",
		"u | x y | u_xxxx + 2*u_xxyy + u_yyyy = 1; u = 0 where boundary":                                             "2 conditions on x = 0, x = 1, y = 0 and y = 1, and has 1",
		"u q | x t | u_t + q_x = 0; q = -u_x; u = 0 where t = 0; u = 1 where x = 0":                                  "a condition on x = 1,",
		"u v | x t | u_t = u_xx - u*v; v_t = v_xx + u*v; u = 1 where t = 0; v = 1 where t = 0; u = 1 where boundary": `"v_n = 0 where otherwise"`,
		stokes + "u = 0 where boundary and x < 1; v = 0 where boundary and x < 1; p = 0 where x = 1":                 "2 conditions on x = 1, and has 1",
		"u | x t | u_t = u_xx; u = 0 where boundary":                                                                 `order 1 in t, so u needs a condition at a value of t, and has none: add one, as in "u = 0 where t = 0"`,
		"u | x t | u_tt = u_xx; u = 0 where boundary; u = sin(pi*x) where t = 0":                                     `and has 1: add one, as in "u_t = 0 where t = 0"`,
		"u | x t | u_t = u_xx; u = 0 where boundary; u = 1 where t = 0 and x < 0.5":                                  "order 1 in t",
		"u | x | u_xx = 1; u = 0 where x = 0":                                                                        "order 2 in x",
		"u | x t | u_t = u_xx; u = 0 where x = 0 | | [trial]\nu = 'x + t*net'":                                       "a condition on x = 1,",
		"u | x time | u_time = 0.4*u_xx; u = sin(pi*x) where time = 0; u = 0 where boundary":                         "call it t",
		"u | x y s | u_ss = u_xx + u_yy; u = x where s = 0; u_s = 0 where s = 0; u = 0 where boundary":               "marches along s",
		"u | x y | u_xx + u_yy = 0; u = 1 where boundary; u_n = 0 where otherwise":                                   "nothing is left for otherwise",
	} {
		if _, err := posed(t, short); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %q", short, err, want)
		}
	}
}

func TestWhatIsWellPosedPasses(t *testing.T) {
	for name, short := range map[string]string{
		"an outflow":              "u | x t | u_t + u_x = 0; u = 0 where t = 0; u = t where x = 0",
		"a flow that only leaves": "u | x t | u_t + (x - 0.5)*u_x = 0; u = x where t = 0",
		"a flow of either sign":   "u | x t | u_t + u*u_x = 0; u = -1 - x where t = 0; u = -2 where x = 1",
		"a steady outflow":        "u | x y | u_x + u_y = 0; u = y where x = 0; u = -x where y = 0",
		"a polar axis":            "u | r z | u_rr + u_r/r + u_zz = 0; u = 1 where boundary and r > 0",
		"an axis as a divergence": "u | r t | r^2*u_t = D(r^2*u_r, r); u = 0 where t = 0; u = 1 where r = 1",
		"a vanishing coefficient": "u | x t | u_t = sin(pi*x)^2*u_xx; u = x where t = 0",
		"Bessel's equation":       "u | x | u_xx + u_x/x + u = 0; u = 1 where x = 1",
		"a fit to readings":       "u | x y t | u_t = u_xx + u_yy | | [[data]]\nfile = 'd.csv'",
		"a trial form":            "u | x y | u_xx + u_yy = 1; u = 0 where y = 0; u = 0 where y = 1 | | [trial]\nu = 'x*(1 - x)*net'",
		"an initial value":        "u | x | u_xx = -u; u = 0 where x = 0; u_x = 1 where x = 0",
		"a constraint in time":    "a b | t | a_t + b_t = -a; b = 2*a; a = 1 where t = 0",
		"a field with no flux":    "u w | x t | u_t = u_xx - w; w_t = u; u = 0 where t = 0; w = 0 where t = 0; u = 1 where boundary",
		"a mixed form":            "u w | x y | u_xx + u_yy = w; w_xx + w_yy = 1; u = 0 where boundary; u_n = 0 where boundary",
		"a cavity":                stokes + "u = y where boundary; v = 0 where boundary",
		"time by another name":    "u | x s | u_s = u_xx; u = x where s = 0; u = 0 where x = 0; u = 1 where x = 1",
		"a condition given twice": "u | x y | u_xx + u_yy = 0; u = x where boundary; u = 0 where x = 0",
		"a circle by inequality":  "u | x y | u_xx + u_yy = 0; u = x where boundary and (x - 0.5)^2 + (y - 0.5)^2 >= 0.09 | domain = 'disc(0.5, 0.5, 0.3)'",
		"otherwise":               "u | x y | u_xx + u_yy = 0; u = 1 where x = 0; u_n = 0 where otherwise | domain = 'box - disc(0.5, 0.5, 0.2)'",
	} {
		if _, err := posed(t, short); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOtherwiseIsWhatTheFieldsOtherConditionsLeave(t *testing.T) {
	inspection, err := posed(t, "u v | x y | u_xx + u_yy = 0; v_xx + v_yy = 0; u_n = v where otherwise; v = 0 where boundary; u = 1 where x = 0; u = 0 where boundary and y > 0.75")
	enginetest.Must(t, err)
	points, floor, side := inspection.Terms[2].Points, 0, 0
	for i, x := range points[expr.Var("x")] {
		switch y := points[expr.Var("y")][i]; {
		case y == 0:
			floor++
		case x == 1 && y <= 0.75:
			side++
		default:
			t.Errorf("it has the point %v, %v", x, y)
		}
	}
	if math.Abs(float64(side)/float64(floor)-0.75) > 0.1 {
		t.Errorf("%d points on the floor and %d on the side", floor, side)
	}
}

func TestADerivativeOfAJumpNeedsPatches(t *testing.T) {
	for flux, jumps := range map[string]bool{
		"if(x < 0.2, 0.7, 0.04)*u_x":                                  true,
		"(1 + step(x - 0.5))*u_x":                                     true,
		"(1 + floor(3*x))*u_x":                                        true,
		"(2 + sign(sin(9*x)))*u_x":                                    true,
		"if(u > 273, 0.6, 2.2)*u_x":                                   true,
		"if(abs(x - 0.3) < 1e-5 and abs(y - 0.6) < 1e-5, 400, 1)*u_x": true,
		"if((x - 0.3)^2 + (y - 0.6)^2 < 1e-8, 400, 1)*u_x":            true,
		"u_x + D(abs(x - 0.5), x)":                                    true,
		"if(y < 0.2, 0.7, 0.04)*u_x":                                  false,
		"if(x < 2, 0.7, 0.04)*u_x":                                    false,
		"if(x < 0.5, 1 + x, 2 - x)*u_x":                               false,
		"((x < 0.5)*2*x + (x >= 0.5) + 1)*u_x":                        false,
		"(1 + abs(u_x))*u_x":                                          false,
		"max(u, 1)*u_x":                                               false,
		"(1 + sqrt(abs(x - 0.5)))*u_x":                                false,
		"(4 + atan2(y + 0.1, x - 0.5))*u_x":                           false,
		"(2 + tanh(1e4*(x - 0.5)) + abs(x - 0.5))*u_x":                false,
		"u_x + if(x < 0.5, 0, 3*(2*x)^2 - 2*(2*x)^3 - 1)":             false,
		"u_x + abs(mod(4*x, 1) - 0.5)":                                false,
	} {
		short := "u | x y | q_x + u_yy = step(x - 0.5); u = 0 where boundary | | [define]\nq = '" + flux + "'"
		if _, err := posed(t, short+"\n[parameters]\na = [0, 1]"); jumps != (err != nil) || jumps && !strings.Contains(err.Error(), "of something that jumps") {
			t.Errorf("%s, on a network: got %v", flux, err)
		}
		// Patches take all but a jump that moves, and one under two derivatives.
		if _, err := posed(t, short); (strings.Contains(flux, "273") || strings.Contains(flux, "D(")) != (err != nil) {
			t.Errorf("%s: got %v", flux, err)
		}
	}
	if _, err := posed(t, "u | x | D(if(x < 0.5, 2, 1)*u_x, x) = 0 where x < 0.5; u_xx = 0 where x > 0.5; u = x where boundary"); err != nil {
		t.Errorf("a jump at the edge of the term's region: %v", err)
	}
}
