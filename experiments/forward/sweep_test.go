package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/gopinn/gopinn/internal/enginetest"
)

const tiny = "-problem vibration -act sin -hidden 4,3 -iters 3 "

func kept(t *testing.T, out, file string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(out, "*", file))
	enginetest.Must(t, err)
	return paths
}

func TestFinishedRunsAreKeptAndNotDoneAgain(t *testing.T) {
	out := filepath.Join(t.TempDir(), "new", "folder")
	args := tiny + "-seed 1,2 -lr 0.01,0.1 -json -out " + out
	first := forward(t, args).exits(t, 0)
	if runs := first.runs(t); len(runs) != 4 || runs[0]["loss"] == runs[2]["loss"] || runs[3]["lr"] != 0.1 || len(kept(t, out, "run.json")) != 4 {
		t.Fatalf("got %v", runs)
	}
	// The seconds would differ if a run were done again.
	if again := forward(t, args).exits(t, 0); again.out.String() != first.out.String() || strings.Count(again.log.String(), "already done") != 4 {
		t.Errorf("then printed %s and %s", &again.out, &again.log)
	}
	for i, other := range []string{"-iters 4", "-hidden 4,4", "-alpha 0.5", "-optimizer rmsprop", "-dtype float64", "-engine autograd", "-device cpu"} {
		p := forward(t, args+" -seed 1 -lr 0.1 "+other).exits(t, 0)
		if strings.Contains(p.log.String(), "already done") || len(kept(t, out, "run.json")) != 5+i {
			t.Errorf("%s was taken for a run that is kept", other)
		}
	}

	content, err := os.ReadFile(kept(t, out, "weights.safetensors")[0])
	enginetest.Must(t, err)
	weights, err := safetensors.Deserialize(content)
	enginetest.Must(t, err)
	if first, ok := weights.Tensor("u.layers.0.weight"); !ok || !slices.Equal(first.Shape(), []uint64{4, 1}) || weights.Len() != 6 {
		t.Errorf("the weights are %v", weights.Names())
	}
	if _, err := os.Stat(filepath.Join(out, "react-shapes.png")); err != nil {
		t.Error(err)
	}
}

func TestAKeptRunThatCannotBeTrustedIsNamed(t *testing.T) {
	out := t.TempDir()
	forward(t, tiny+"-out "+out).exits(t, 0)
	path := kept(t, out, "run.json")[0]
	content, err := os.ReadFile(path)
	enginetest.Must(t, err)
	contains(t, string(content), `"history":{"steps":[0,1,2,3],"loss":[`)
	for want, spoiled := range map[string]string{
		"unexpected end":  string(content[:50]),
		"other settings":  strings.Replace(string(content), `"lr":0.001`, `"lr":0.002`, 1),
		"its format is 2": strings.Replace(string(content), `"format":1`, `"format":2`, 1),
	} {
		enginetest.Must(t, os.WriteFile(path, []byte(spoiled), 0o600))
		contains(t, forward(t, tiny+"-out "+out).exits(t, 1).log.String(), want, filepath.Dir(path))
	}
}

func TestShardsShareASweepAndTheReportMergesThem(t *testing.T) {
	out := t.TempDir()
	args := tiny + "-seeds 5 -out " + out
	seedsOf := func(flags string, environment ...string) (seeds string) {
		p := forward(t, args+" -json "+flags)
		p.Env = append(p.Env, environment...)
		for _, r := range p.exits(t, 0).runs(t) {
			seeds += fmt.Sprint(r["seed"])
		}
		return seeds
	}
	slurm := func(id, most, count int) []string {
		return strings.Fields(fmt.Sprintf("SLURM_ARRAY_TASK_ID=%d SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_MAX=%d SLURM_ARRAY_TASK_STEP=5 SLURM_ARRAY_TASK_COUNT=%d", id, most, count))
	}
	if got := seedsOf("-shard 3/3", slurm(15, 20, 3)...); got != "03" {
		t.Errorf("the flag's shard did seeds %s", got)
	}
	contains(t, forward(t, args+" -report").exits(t, 0).out.String(), "2 ok, 3 not run")
	if got := seedsOf("", slurm(15, 20, 3)...) + " " + seedsOf("", "JOB_COMPLETION_INDEX=2", "JOB_COMPLETIONS=3"); got != "14 2" {
		t.Errorf("Slurm's and Kubernetes' shards did seeds %s", got)
	}
	for want, environment := range map[string][]string{"JOB_COMPLETIONS": {"JOB_COMPLETION_INDEX=0"}, "not evenly spaced": slurm(10, 30, 3)} {
		p := forward(t, args)
		p.Env = append(p.Env, environment...)
		contains(t, p.exits(t, 2).log.String(), want)
	}

	var errs []float64
	for _, r := range forward(t, tiny+"-seed 0,1,2,3,4 -json").exits(t, 0).runs(t) {
		errs = append(errs, r["l2"].(float64))
	}
	slices.Sort(errs)
	cells, err := csv.NewReader(&forward(t, args+" -report -format csv").exits(t, 0).out).ReadAll()
	enginetest.Must(t, err)
	if got, want := fmt.Sprint(cells[1][slices.Index(cells[0], "L2"):][:3]), fmt.Sprint([]float64{errs[2], errs[0], errs[4]}); got != want {
		t.Errorf("median and range %s, want %s", got, want)
	}
}

func TestADivergedRunIsAMarkedCell(t *testing.T) {
	args := "-problem heat -act react -lr 1e9,1e-4 -iters 3 -format markdown -out " + t.TempDir()
	for range 2 { // trained, and then found
		contains(t, forward(t, args).exits(t, 1).out.String(), "| diverged | diverged |", "ok |")
	}
}
