package tables_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/experiments/internal/sweep"
	"github.com/gopinn/gopinn/experiments/internal/tables"
	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/report"
)

func TestMain(m *testing.M) { enginetest.Main(m, 100) }

func parse(t *testing.T, e sweep.Experiment, args string) *sweep.Sweep {
	t.Helper()
	s, err := e.Parse(cli.NewFlags("", strings.Fields(args)))
	enginetest.Must(t, err)
	return s
}

func results(t *testing.T, e sweep.Experiment, args string) (all []report.Result) {
	t.Helper()
	s := parse(t, e, args)
	enginetest.Must(t, s.CarryOut(t.Context()))
	for _, row := range s.Table().Rows {
		all = append(all, row.Runs[0].Result)
	}
	return all
}

func TestDefaultsAreThePapersCells(t *testing.T) {
	for cells, e := range map[int]sweep.Experiment{40: tables.Forward, 16: tables.Inverse} {
		if rows := parse(t, e, "").Table().Rows; len(rows) != cells {
			t.Errorf("%s has %d rows, want %d", e.Name, len(rows), cells)
		}
	}
	for _, e := range []sweep.Experiment{tables.Approx, tables.Noise} {
		rows := parse(t, e, "").Table().Rows
		for _, row := range rows {
			if len(rows) != 24 || row.Published == nil {
				t.Errorf("%s has %d rows, and no figures for %+v", e.Name, len(rows), row.Setup)
			}
		}
	}
	for args, want := range map[string]string{
		"-gpinn":             "0 0.2 0.4 0.6 0.8 1 1g ",
		"-gpinn -alpha 0.8":  "0.8g ",
		"-form all -alpha 1": "1 ",
	} {
		got := ""
		for _, row := range parse(t, tables.Variance, "-problem elasticity "+args).Table().Rows {
			got += fmt.Sprint(row.Setup.Alpha, map[bool]string{true: "g"}[row.Setup.GPINN], " ")
		}
		if got != want {
			t.Errorf("%s: runs %q, want %q", args, got, want)
		}
	}
}

func TestReLULeavesTheEstimateAndOthersMoveIt(t *testing.T) {
	for _, r := range results(t, tables.Inverse, "-act relu,tanh -iters 20 -hidden 8,8") {
		guess := map[string]float64{"heat": 1.7081, "wave": 1.4623}[r.Problem]
		if stayed := float32(*r.Estimate) == float32(guess); stayed != (r.Act == "relu") {
			t.Errorf("%s with %s went from %v to %v", r.Problem, r.Act, guess, *r.Estimate)
		}
		if want := map[string]float64{"heat": 327.025, "wave": 26.885}[r.Problem]; r.Act == "relu" && math.Abs(float64(*r.PercentError)-want) > 1e-3 {
			t.Errorf("%s is off by %v%%, and in the paper by %v%%", r.Problem, *r.PercentError, want)
		}
	}
}

// At a rate too small to move a weight, only new noise can change the loss.
func TestNoiseModes(t *testing.T) {
	const args = "-problem heat -act tanh -hidden 8,8 -noise 5 -noise-mode redraw,fixed -lr 1e-30 -iters "
	first, later := results(t, tables.Noise, args+"1"), results(t, tables.Noise, args+"2")
	if first[0].Loss != first[1].Loss || later[1].Loss != first[1].Loss || later[0].Loss == first[0].Loss {
		t.Errorf("redrawn noise gave %v and %v, and fixed noise %v and %v", first[0].Loss, later[0].Loss, first[1].Loss, later[1].Loss)
	}
	if loss := later[0].Loss; loss < 24 || loss > 28 {
		t.Errorf("the loss is %v, and the noise's variance 25", loss)
	}
}

func TestARunThatTwoTablesShareIsMadeOnce(t *testing.T) {
	const args = "-act react -noise 0.1 -hidden 6,6 -iters 3 -threads 1"
	out := t.TempDir()
	alone := results(t, tables.Noise, args)
	results(t, tables.Inverse, args+" -out "+out)
	shared := results(t, tables.Noise, args+" -out "+out)
	if kept, _ := filepath.Glob(filepath.Join(out, "*", "run.json")); len(kept) != 3 {
		t.Errorf("want heat twice and the wave once, got %v", kept)
	}
	for i, r := range shared {
		if r.Experiment != "noise" || r.Loss != alone[i].Loss || *r.Estimate != *alone[i].Estimate {
			t.Errorf("got %+v, and alone %+v", r, alone[i])
		}
	}
}
