package main

import (
	"math"
	"os"
	"regexp"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
)

func TestPageIsUpToDate(t *testing.T) {
	t.Chdir("../..")
	files, err := write(t.Context())
	enginetest.Must(t, err)
	for _, name := range pages {
		if committed, err := os.ReadFile("docs/" + name); err != nil || string(committed) != string(files[name]) {
			t.Errorf("%s is out of date: go run ./experiments/reproduce (%v)", name, err)
		}
	}
	for _, path := range regexp.MustCompile(`figures/[\w.-]+`).FindAll(files["reproduction.md"], -1) {
		if _, err := os.Stat("docs/" + string(path)); err != nil {
			t.Error(err)
		}
	}
}

// These cells do not hang on rounding: a replay from the authors' starts matches them to 1%.
func TestKeptRunsReproduceTheStableCells(t *testing.T) {
	t.Chdir("../..")
	for _, command := range []string{
		"forward -problem burgers -act tanh", "forward -problem allen-cahn -act react",
		"approx -problem f1 -act tanh,softplus", "approx -problem f3 -act sigmoid", "inverse -act relu",
	} {
		r, err := page{ctx: t.Context()}.Sweep(command)
		enginetest.Must(t, err)
		for _, row := range r.table.Rows {
			first := r.table.Figures[0]
			if ours := row.Values(first); len(ours) != 1 || math.Abs(ours[0]/row.Published[first.Key]-1) > 0.05 {
				t.Errorf("%s: %v, and in the paper %v", command, ours, row.Published[first.Key])
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	for want, ratios := range map[string][]float64{
		"not run |":           nil,
		"holds | 2, one seed": {2},
		"does not hold | 0.75 (0.5 to 1), 0 of 2 seeds":     {1, 0.5},
		"holds for some seeds | 2 (0.5 to 3), 2 of 3 seeds": {3, 0.5, 2},
	} {
		if got := verdict(ratios, func(x float64) bool { return x > 1 }, "%s"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAgreement(t *testing.T) {
	if got := agreement([]float64{0.96, 1.04, 1.06, 0.5, 2.1, -1, math.NaN()}); got != "Of 7 cells, 2 are within 5% of the paper's, and 4 within a factor of 2." {
		t.Errorf("got %q", got)
	}
}
