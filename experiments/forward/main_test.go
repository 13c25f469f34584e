package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
)

// The test binary stands in for the command, so that exit statuses and signals are the real ones.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_FORWARD") != "" {
		main()
		return
	}
	enginetest.Main(m, 100)
}

type process struct {
	*exec.Cmd
	out, log bytes.Buffer
}

func forward(t *testing.T, args string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), os.Args[0], strings.Fields(args)...)}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), "RUN_FORWARD=1"), &p.out, &p.log
	return p
}

func (p *process) exits(t *testing.T, want int) *process {
	t.Helper()
	if p.Process == nil {
		enginetest.Must(t, p.Start())
	}
	if err := p.Wait(); p.ProcessState.ExitCode() != want {
		t.Fatalf("%v: %v, want exit %d\n%s", p.Args[1:], err, want, &p.log)
	}
	return p
}

func (p *process) runs(t *testing.T) (runs []map[string]any) {
	t.Helper()
	for line := range bytes.Lines(p.out.Bytes()) {
		runs = append(runs, nil)
		enginetest.Must(t, json.Unmarshal(line, &runs[len(runs)-1]))
	}
	return runs
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

func TestTableAndProgress(t *testing.T) {
	p := forward(t, "-problem heat -act react -iters 20").exits(t, 0)
	contains(t, p.out.String(), "L2", "MSE", "MAE", "EVS", "0.0214", "2.09e-07", "0.0004", "0.9995", "engine fused", "its own settings")
	contains(t, p.log.String(), "heat react", "20/20")
}

func TestEveryWayToWriteAFlag(t *testing.T) {
	const args = "--problem HEAT -Act=ReAct --iters=10 -dtype float64 -engine all -threads 1 -json"
	runs := forward(t, args).exits(t, 0).runs(t)
	if len(runs) != 2 || runs[0]["engine"] != "fused" || runs[1]["engine"] != "autograd" {
		t.Fatalf("got %v", runs)
	}
	for _, r := range runs {
		const pytorch = 0.47022936174566726
		if math.Abs(r["loss"].(float64)/pytorch-1) > 1e-7 || r["iters"] != 10.0 || r["status"] != "ok" {
			t.Errorf("got %v", r)
		}
		for key := range strings.FieldsSeq("problem act seed device dtype seconds l2 mse mae evs max_error") {
			if r[key] == nil {
				t.Errorf("no %s in %v", key, r)
			}
		}
	}
}

func TestMisuseGetsOneLine(t *testing.T) {
	for args, want := range map[string]string{
		"-problem hat":          "allen-cahn, burgers, diffusion, heat, vibration",
		"-act tanh,":            "relu, sigmoid, tanh, sin, softplus, stan, abu, react",
		"-optimizer sgd":        "adam, rmsprop",
		"-engine jit":           "fused, autograd",
		"-format html":          "text, markdown, csv, latex",
		"-shard 3/2":            "i/n",
		"-shard half":           "i/n",
		"-report":               "needs -out",
		"-report -out /no/such": "no such file",
		"-seeds 1000 -lr 1,2,3": "the most is 100000",
		"-device tpu":           "auto, cpu, cuda",
		"-dtype half":           "float32, float64",
		"-problme heat":         "-problem, -recipe",
		"heat":                  "-problem, -recipe",
		"-act":                  "needs a value",
		"-iters -1":             "whole number from 0",
		"-iters 1.5":            "whole number from 0",
		"-lr nan":               "number from",
		"-lr 0":                 "number from",
		"-alpha 1.5":            "from 0 to 1",
		"-hidden 48,,48":        "whole number from 1",
		"-hidden 100000,100000": "at most 100000000 weights",
		"-threads 99999":        "to 1024",
		"-out /dev/null/x":      "folder that can be written",
	} {
		p := forward(t, args).exits(t, 2)
		if contains(t, p.log.String(), want); strings.Count(p.log.String(), "\n") != 1 || p.out.Len() > 0 {
			t.Errorf("%s: printed %q and %q", args, &p.out, &p.log)
		}
	}
	contains(t, forward(t, "-help").exits(t, 0).out.String(), "--problem")
}

func TestDivergenceExits1AndOtherRunsGoOn(t *testing.T) {
	p := forward(t, "-problem heat -act react -lr 1e9,1e-4 -iters 5 -json").exits(t, 1)
	contains(t, p.log.String(), `"heat"`, "at step 1")
	if runs := p.runs(t); len(runs) != 2 || runs[0]["status"] != "diverged" || runs[0]["loss"] != nil || runs[1]["status"] != "ok" {
		t.Errorf("got %v", runs)
	}
}

func TestCtrlCPrintsTheResultSoFar(t *testing.T) {
	out := t.TempDir()
	p := forward(t, "-problem heat -act react,tanh -iters 1000000000 -json -out "+out)
	p.Stderr = nil
	log, err := p.StderrPipe()
	enginetest.Must(t, err)
	enginetest.Must(t, p.Start())
	bufio.NewScanner(log).Scan() // the first line of progress
	enginetest.Must(t, p.Process.Signal(os.Interrupt))
	if runs := p.exits(t, 130).runs(t); len(runs) != 1 || runs[0]["status"] != "interrupted" || runs[0]["iters"] == 0.0 || runs[0]["l2"] == nil {
		t.Errorf("got %v", runs)
	}
	if kept, err := os.ReadDir(out); err != nil || len(kept) > 0 {
		t.Errorf("an unfinished run left %v, %v", kept, err)
	}
}

func TestTwoProcessesFillTheCacheAtOnce(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	const args = "-problem vibration -act stan -iters 50 -json"
	a, b := forward(t, args), forward(t, args)
	enginetest.Must(t, a.Start())
	second, first := b.exits(t, 0).runs(t)[0], a.exits(t, 0).runs(t)[0]
	if first["loss"] != second["loss"] || first["engine"] != "fused" || second["engine"] != "fused" {
		t.Errorf("got %v and %v", first, second)
	}
}

func TestCUDAWithNoGPUIsAnError(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	p := forward(t, "-problem heat -act react -device cuda").exits(t, 1)
	if contains(t, p.log.String(), "no GPU can be used"); strings.Count(p.log.String(), "\n") != 1 || p.out.Len() > 0 {
		t.Errorf("printed %q and %q", &p.out, &p.log)
	}
	if r := forward(t, "-problem vibration -act sin -iters 0 -device auto -json").exits(t, 0).runs(t)[0]; r["device"] != "cpu" {
		t.Errorf("got %v", r)
	}
}

func TestTheBestRecipe(t *testing.T) {
	args := "-problem vibration -recipe best -iters 60 -threads 1 -json -out " + t.TempDir()
	runs := forward(t, args).exits(t, 0).runs(t)
	if r := runs[0]; len(runs) != 1 || r["l2"].(float64) > 1e-5 || r["dtype"] != "float64" || r["optimizer"] != "lm" || r["stop"] != "out of steps" {
		t.Errorf("got %v", runs)
	}
	contains(t, forward(t, args).exits(t, 0).log.String(), "already done")
	contains(t, forward(t, "-optimizer lm").exits(t, 2).log.String(), "needs the best recipe")
}
