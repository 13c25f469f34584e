package problemfile_test

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

func Example() {
	file, err := problemfile.Load("../examples/heat.toml")
	if err != nil {
		log.Fatal(err)
	}
	flux, _ := file.Formula("-alpha*u_x")
	fmt.Println(len(file.Terms), flux) // file.Problem is ready for pinn.Train
	// Output: 3 -0.4*u_x
}

const base = `fields = ["u"]
equations = [
  "u_t = alpha*(u_xx + u_yy)",
  "u = 0 where boundary",
  "u = sin(pi*x)*sin(pi*y) where t = 0",
]
[variables]
x = [0, 1]
y = [0, 1]
t = [0, 1]
[define]
alpha = 0.4
`

// inspect reads the base with some replacements, and with more after it.
func inspect(t *testing.T, more string, replacements ...string) (*problemfile.File, *pinn.Inspection, error) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"p.toml": strings.NewReplacer(replacements...).Replace(base) + more,
		"d.csv":  "x,y,t,u,u_xx,note\n0.5,0.5,0,1,,a\n0.5,0.25,0,0.7,-7,b\n", "no-y.csv": "x,t,u\n0,0,0\n", "far.csv": "x,y,t,u\n0,0,0,0\n50,0,0,0\n", "U.csv": "x,y,t,us\n0,0,0,0\n",
	} {
		enginetest.Must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	file, err := problemfile.Load("p.toml")
	if err != nil {
		return nil, nil, err
	}
	inspection, err := file.Inspect(pinn.Settings{})
	return file, inspection, err
}

func TestFaultsHaveALineACauseAndAdvice(t *testing.T) {
	for want, c := range map[string][]string{
		"p.toml:3: alhpa: did you mean alpha?":                                                       {"", "= alpha*", "= alhpa*"},
		`p.toml:1: unknown key "feilds": did you mean fields?`:                                       {"", "fields", "feilds"},
		"p.toml:13: domain stands under [define] here":                                               {`domain = "box"`},
		"p.toml:12: alpha is defined in a circle, alpha -> b":                                        {`b = "2*alpha"`, "0.4", `"b/2"`},
		"p.toml:8: the range of x is reversed: write [0, 1]":                                         {"", "x = [0, 1]", "x = [1, 0]"},
		"p.toml:8: x must be a number, but it depends on y":                                          {"", "x = [0, 1]", `x = [0, "y"]`},
		"p.toml:12: this is not valid TOML":                                                          {"", "0.4", "0,4"},
		`p.toml:12: "1/0" is not finite`:                                                             {"", "0.4", `"1/0"`},
		"p.toml:12: alpha is NaN":                                                                    {"", "0.4", "nan"},
		"p.toml:5: u = log(t) where t = 0: it is not finite":                                         {"", "sin(pi*x)*sin(pi*y)", "log(t)"},
		"p.toml:4: u = 0 where x = 2: x = 2 selects no points":                                       {"", "boundary", "x = 2"},
		"p.toml:4: u = 0 where x*y > 2: it selects no points":                                        {"", "boundary", "x*y > 2"},
		"p.toml:4: boundry is no shape: did you mean boundary":                                       {"", "boundary", "boundry"},
		"p.toml:4: a where joins its parts with and":                                                 {"", "boundary", "x = 0 or x = 1"},
		"p.toml:4: in \"u > 0\", an inequality may use":                                              {"", "boundary", "u > 0"},
		"p.toml:4: u_n = 0 where x = 0.5: a normal needs":                                            {"", "u = 0 where boundary", "u_n = 0 where x = 0.5"},
		"p.toml:4: u is no function":                                                                 {"", "u = 0 where boundary", "u(0, y, t) = 0"},
		`p.toml:4: "u" is not one equation`:                                                          {"", "u = 0 where", "u where"},
		"p.toml:4: x = 0 where boundary: it has no field":                                            {"", "u = 0 where", "x = 0 where"},
		`p.toml:3: u_zz: "zz" is not made of the variables`:                                          {"", "u_yy", "u_zz"},
		"p.toml:3: alpha_x: did you mean alpha?":                                                     {"", "= alpha*", "= alpha_x*"},
		"p.toml:3: a derivative's order is at most 6":                                                {"", "u_yy", "u_yyyyyyy"},
		"p.toml:4: points is a whole number from 1 to 1000000":                                       {"", `"u = 0 where boundary"`, `{ equation = "u = 0 where boundary", points = 1e12 }`},
		"p.toml:13: x is already a variable, on line 8":                                              {"x = 3"},
		"p.toml:14: disk is no shape: did you mean disc?":                                            {"[shapes]\nh = 'disk(0, 0, 1)'"},
		"p.toml:14: ball needs 3 variables":                                                          {"[shapes]\nh = 'ball(0, 0, 0, 1)'"},
		"p.toml:14: k starts at -1, between 0 and +Inf":                                              {"[unknowns]\nk = { start = -1, min = 0 }"},
		`p.toml:14: unknown key "strat": did you mean start?`:                                        {"[unknowns]\nk = { strat = 1 }"},
		"p.toml:14: write the trial form of u with net":                                              {"[trial]\nu = 't*u'"},
		"p.toml:14: the exact u is defined in a circle":                                              {"[exact]\nu = '2*u'"},
		"p.toml:16: open none.csv":                                                                   {"[[data]]\nfile = 'd.csv'\n[[data]]\nfile = 'none.csv'"},
		"no-y.csv:1: there is no column y":                                                           {"[[data]]\nfile = 'no-y.csv'"},
		"far.csv:3: x = 50 is outside its range":                                                     {"[[data]]\nfile = 'far.csv'"},
		`for "us", did you mean u?`:                                                                  {"[[data]]\nfile = 'U.csv'"},
		`p.toml:3: \nu is LaTeX`:                                                                     {"", "= alpha*", `= \nu*`},
		`p.toml:12: \tau is LaTeX`:                                                                   {"", "0.4", `"2*\tau_1"`},
		`p.toml:12: \frac is LaTeX`:                                                                  {"", "0.4", `"""\frac{2}{5}"""`},
		`p.toml:3: \alpha is LaTeX`:                                                                  {"", "= alpha*", `= \alpha*`},
		`p.toml:12: a backslash follows`:                                                             {"", "0.4", `'2*\pi'`},
		"p.toml:14: in double quotes a backslash":                                                    {"[[data]]\nfile = \"C:\\data\\d.csv\""},
		`p.toml:12: the name α has a letter beyond a to z, so before = it needs quotes: write "α" =`: {"", "alpha = ", "α = "},
		"p.toml:1: “ (U+201C, left double quotation mark) is a curly quote":                          {"", `["u"]`, "[“u”]"},
		"p.toml:12: this line has an invisible U+00A0, no-break space":                               {"", " 0.4", "\u00a00.4"},
		"p.toml:8: − (U+2212, minus sign) is no minus":                                               {"", "x = [0,", "x = [−1,"},
		"at most 1048576 bytes":                                                                      {strings.Repeat("#", 2<<20)},
		"alpha?\np.toml:5: py: did you mean":                                                         {"", "= alpha*", "= alhpa*", "pi*y", "py"},
	} {
		if _, _, err := inspect(t, c[0], c[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	file, inspection, err := inspect(t, "spare = 2\n[[data]]\nfile = 'd.csv'", `["u"]`, `["u", "p"]`, "u_t =", "u_t + p_x =")
	enginetest.Must(t, err)
	all := strings.Join(append(file.Warnings, inspection.Warnings...), "\n")
	for _, want := range []string{"p.toml:13: spare is never used", `column "note"`, "p has no condition"} {
		if !strings.Contains(all, want) {
			t.Errorf("no %q in %s", want, all)
		}
	}
	if u, uxx := inspection.Terms[3].Points.Len(), inspection.Terms[4].Points.Len(); u != 2 || uxx != 1 {
		t.Errorf("%d and %d readings, want 2 and 1", u, uxx)
	}
	if _, err := file.Inspect(pinn.Settings{Activation: models.ReLU}); err == nil || !strings.Contains(err.Error(), "relu has a corner") {
		t.Errorf("got %v", err)
	}
}

func TestNames(t *testing.T) {
	file, _, err := inspect(t, "s_xx = 'E*u_x'\nE = 3\nu_y = 7")
	enginetest.Must(t, err)
	u, x, time := expr.Field("u"), expr.Var("x"), expr.Var("t")
	for text, want := range map[string]expr.Expr{"s_xx_t": u.D(time, x).Scale(3), "u_y": expr.Const(7), "u_xt - D(u, t, x)": expr.Const(0)} {
		if got, err := file.Formula(text); err != nil || got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestWaysToSaveAFile(t *testing.T) {
	clean, _, err := inspect(t, "")
	enginetest.Must(t, err)
	file, _, err := inspect(t, "# café\r\n[train]\r\nseed = 3", "fields", "\ufefffields", "\n", "\r\n\r\n", "  ", "\t")
	if err != nil || file.Fingerprint != clean.Fingerprint {
		t.Errorf("it is another problem: %v", err)
	}
	if other, _, _ := inspect(t, "", "0.4", "0.5"); other.Fingerprint == clean.Fingerprint {
		t.Error("another problem has the same fingerprint")
	}
}

func TestExactSolutions(t *testing.T) {
	paths, _ := filepath.Glob("../examples/*.toml")
	if len(paths) < 10 {
		t.Fatalf("found only %v", paths)
	}
	for _, path := range paths {
		file, err := problemfile.Load(path)
		enginetest.Must(t, err)
		inspection, err := file.Inspect(pinn.Settings{})
		enginetest.Must(t, err)
		if checks := inspection.Try(file.Exact); slices.ContainsFunc(checks, func(t pinn.TermCheck) bool { return t.Tried && !t.Holds }) || file.Warnings != nil || inspection.Warnings != nil {
			t.Errorf("%s: %v %v %v", path, checks, file.Warnings, inspection.Warnings)
		}
	}
	file, inspection, err := inspect(t, "[exact]\nu = 'exp(-2.001*alpha*pi^2*t)*sin(pi*x)*sin(pi*y)'")
	enginetest.Must(t, err)
	if checks := inspection.Try(file.Exact); checks[0].Holds || !checks[1].Holds || !checks[2].Holds {
		t.Errorf("only the equation should fail: %v", checks)
	}
}

func TestFormulasSpanLinesAndTakeGreekNames(t *testing.T) {
	for _, broken := range []string{"\"\"\"u_t =\nalpha*(u_xx +\nu_yy)\"\"\"", `"u_t =\nalpha*(u_xx +\n u_yy)"`, `"u_t = α*(u_xx + u_yy)"`} {
		_, inspection, err := inspect(t, `"α" = 0.4`, `"u_t = alpha*(u_xx + u_yy)"`, broken)
		enginetest.Must(t, err)
		x, y, time := expr.Var("x"), expr.Var("y"), expr.Var("t")
		if exact := x.Mul(x).Add(y.Mul(y)).Add(time.Scale(1.6)); !inspection.Try(map[expr.Expr]expr.Expr{expr.Field("u"): exact})[0].Holds {
			t.Errorf("%s is another equation", broken)
		}
	}
}

func TestAPolygonMayHaveAllItsCornersWithEveryDigit(t *testing.T) {
	var numbers []string
	for i := range geometry.MaxCorners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / geometry.MaxCorners)
		numbers = append(numbers, fmt.Sprintf("%.17e, %.17e", 0.5+0.4*cos, 0.5+0.4*sin))
	}
	_, inspection, err := inspect(t, "", "[variables]", "domain = 'polygon("+strings.Join(numbers, ", ")+")'\n[variables]")
	enginetest.Must(t, err)
	edge := inspection.Terms[1].Points
	for i, x := range edge[expr.Var("x")] {
		if radius := math.Hypot(x-0.5, edge[expr.Var("y")][i]-0.5); math.Abs(radius-0.4) > 1e-6 {
			t.Fatalf("a point of the edge is %v from the centre", radius)
		}
	}
}
