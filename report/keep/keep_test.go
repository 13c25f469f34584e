package keep_test

import (
	"math"
	"os"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report/keep"
)

func TestMain(m *testing.M) { enginetest.Main(m, 1) }

// The folder is a released version's run of y = cos x, stopped while its windows covered part of the range.
func TestWindowsOfFormat1OpenAndResume(t *testing.T) {
	out := t.TempDir()
	enginetest.Must(t, os.CopyFS(out, os.DirFS("testdata/windows")))
	check := func(tolerance float64, xs ...float64) {
		_, solution, _, err := keep.Load(out, pinn.Settings{})
		enginetest.Must(t, err)
		got, err := solution.Eval(expr.Field("y"), pinn.Points{expr.Var("x"): xs})
		enginetest.Must(t, err)
		for i, x := range xs {
			if !(math.Abs(got[i]-math.Cos(x)) < tolerance) || solution.Windows < 2 {
				t.Errorf("y(%v) is %v, in %d windows", x, got[i], solution.Windows)
			}
		}
	}
	check(1e-2, 0, 3, 8)

	file, err := problemfile.Load(out + "/swing.toml")
	enginetest.Must(t, err)
	run, err := keep.Start(file, setting.Given{"out": out, "resume": "true", "iters": "900"}, func(warning string) { t.Error(warning) })
	enginetest.Must(t, err)
	defer run.Close()
	solution, failure := pinn.Train(t.Context(), file.Problem, run.Settings())
	enginetest.Must(t, failure)
	if result, err := run.Finish(solution, failure, nil); err != nil || result.Iters != 900 || result.Hidden[0] != 10 {
		t.Fatalf("got %+v, %v", result, err)
	}
	check(1e-3, -25, -9, 0, 25)
}
