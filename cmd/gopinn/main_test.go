package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/report"
)

// The test binary stands in for the command, so that exit statuses and signals are the real ones.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_GOPINN") != "" {
		main()
		return
	}
	enginetest.Main(m, 1)
}

const modelFile, checkpointFile = "model.safetensors", "checkpoint.safetensors"

const decay = `fields = ["u"]
equations = ["u_t = -k*u", { name = "start", equation = "u = 2 where t = 0" }]
[variables]
t = [0, 1]
[unknowns]
k = { start = 1, min = 0 }
[[data]]
file = "readings.csv"
[exact]
u = "2*exp(-k*t)"
k = 3
[train]
hidden = [8, 8]
threads = 1
`

// folderWith makes a folder the current one, with the problem in it after some replacements.
func folderWith(t *testing.T, replacements ...string) {
	t.Chdir(t.TempDir())
	write(t, "decay.toml", strings.NewReplacer(replacements...).Replace(decay))
	write(t, "readings.csv", fmt.Sprintf("t,u\n0.5,%v\n1,%v\n", 2*math.Exp(-1.5), 2*math.Exp(-3)))
}

func write(t *testing.T, name, text string) {
	enginetest.Must(t, os.WriteFile(name, []byte(text), 0o600))
}

func read(t *testing.T, name string) string {
	content, err := os.ReadFile(name)
	enginetest.Must(t, err)
	return string(content)
}

func command(t *testing.T, args string) *exec.Cmd {
	self, err := os.Executable()
	enginetest.Must(t, err)
	cmd := exec.CommandContext(t.Context(), self, strings.Fields(args)...)
	cmd.Env = append(os.Environ(), "RUN_GOPINN=1")
	return cmd
}

// run returns the standard output of a command that exits so, and that prints some parts on either stream.
func run(t *testing.T, args string, status int, parts ...string) string {
	t.Helper()
	var out, log bytes.Buffer
	cmd := command(t, args)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want exit %d\n%s", args, err, status, &log)
	}
	for _, part := range parts {
		if !strings.Contains(out.String()+log.String(), part) {
			t.Errorf("%s: no %q in\n%s%s", args, part, &out, &log)
		}
	}
	return out.String()
}

func TestSolveAndPredict(t *testing.T) {
	folderWith(t)
	run(t, "check decay.toml", 0, "start", "t = 0", "holds", "decay.points.png")
	var result report.Result
	enginetest.Must(t, json.Unmarshal([]byte(run(t, "solve decay.toml --out a --iters 150 --json", 0)), &result))
	if k := result.Unknowns["k"]; !*result.Solved || result.L2 > 1e-6 || math.Abs(float64(k.Value)-3) > 1e-5 || k.StdErr > 1e-4 || result.Terms[1].Name != "start" {
		t.Errorf("got %+v", result)
	}
	for name, start := range map[string]string{"fields.csv": "t,u\n0,", "errors.csv": "t,u.error\n0,", "fields.vtk": "# vtk", "plot-u.png": "\x89PNG", "loss.png": "\x89PNG", "result.json": "{"} {
		if !strings.HasPrefix(read(t, filepath.Join("a", name)), start) {
			t.Errorf("%s does not start with %q", name, start)
		}
	}

	// The model needs nothing else.
	enginetest.Must(t, os.Remove("readings.csv"))
	write(t, "points.csv", "name;t\r\na;0,25\r\nb;1,01\r\n")
	rows, err := csv.NewReader(strings.NewReader(run(t, "predict a/model.safetensors points.csv --eval -u_t/k", 0, "1 of 2 points are outside", "line 3"))).ReadAll()
	if err != nil || fmt.Sprint(rows[0]) != "[t u (-u_t/k)]" || rows[1][0] != "0.25" {
		t.Fatalf("got %v, %v", rows, err)
	}
	for _, cell := range rows[1][1:] {
		if x, _ := strconv.ParseFloat(cell, 64); math.Abs(x-2*math.Exp(-0.75)) > 1e-5 {
			t.Errorf("got %v", rows)
		}
	}
	write(t, "cut", read(t, "a/model.safetensors")[:900])
	run(t, "predict cut points.csv", 2, "cut short")
	run(t, "predict decay.toml points.csv", 2, "no safetensors file")
	run(t, "predict a points.csv --eval u_x", 2, "--eval: u_x")
	run(t, "predict a decay.toml", 2, "there is no column t")
}

// A model that an earlier release saved must go on opening.
func TestFormat1(t *testing.T) {
	points := filepath.Join(t.TempDir(), "points.csv")
	write(t, points, "t\n0.25\n")
	run(t, "predict testdata/format1/model.safetensors "+points, 0, "0.25,0.94473")
	checkpoint := read(t, "testdata/format1/checkpoint.safetensors")
	problem, readings := read(t, "testdata/format1/decay.toml"), read(t, "testdata/format1/readings.csv")
	t.Chdir(t.TempDir())
	write(t, "decay.toml", problem)
	write(t, "readings.csv", readings)
	write(t, checkpointFile, checkpoint)
	run(t, "solve decay.toml --out . --resume --iters 160", 0, "after 160 steps")
}

func TestTrainingNeverSeesExact(t *testing.T) {
	var losses [2]string
	for i, exact := range []string{"2*exp(-k*t)", "t"} {
		folderWith(t, "2*exp(-k*t)", exact)
		run(t, "solve decay.toml --iters 40", 0, "runs/decay")
		losses[i] = run(t, "predict runs/decay readings.csv", 0)
	}
	if run(t, "check decay.toml", 1, `the [exact] solution fails "start"`); losses[0] != losses[1] {
		t.Errorf("got %q", losses)
	}
}

func TestResultsAreNotReplacedUnasked(t *testing.T) {
	folderWith(t)
	run(t, "solve decay.toml --out a --iters 40", 0)
	first := read(t, "a/model.safetensors")
	run(t, "solve decay.toml --out a --iters 48", 2, "--force")
	run(t, "solve decay.toml --out a --resume --seed 2", 2, "cannot change")
	write(t, "readings.csv", "t,u\n1,0.2\n")
	run(t, "solve decay.toml --out a --resume", 2, "a data file, table, mesh or --set has changed")
	if read(t, "a/model.safetensors") != first {
		t.Error("the model has changed")
	}
	if run(t, "solve decay.toml --out a --iters 40 --force", 0); read(t, "a/model.safetensors") == first {
		t.Error("the model is the same")
	}
	run(t, "solve decay.toml --out b --iters 1", 1, "not solved")
	run(t, "predict b readings.csv", 0, "not known to solve")
}

func TestASignalLeavesACheckpoint(t *testing.T) {
	folderWith(t)
	const args = "solve decay.toml --optimizer adam --lr 0.003 --iters 12000 --out "
	run(t, args+"whole", 0)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		out := fmt.Sprint(int(signal))
		cmd := command(t, args+out)
		enginetest.Must(t, cmd.Start())
		for _, err := os.Stat(out + "/" + modelFile); err != nil; _, err = os.Stat(out + "/" + modelFile) {
			time.Sleep(time.Millisecond)
		}
		enginetest.Must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); signal == syscall.SIGTERM && cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("got %v, want exit 130", err)
		}
		run(t, "predict "+out+"/"+checkpointFile+" readings.csv", 0)
		if run(t, "solve decay.toml --resume --out "+out, 0); read(t, out+"/"+modelFile) != read(t, "whole/"+modelFile) {
			t.Errorf("after %v, the resumed run ends with other bits", signal)
		}
	}
}

func TestFaultsExitWith2(t *testing.T) {
	folderWith(t, "threads", "thread")
	run(t, "solve decay.toml --out a", 2, `decay.toml:14: unknown key "thread": did you mean threads?`)
	if _, err := os.Stat("a"); err == nil {
		t.Error("the folder was made")
	}
	run(t, "solve", 2, "one problem file")
	run(t, "solve missing.toml", 2, "missing.toml")
	run(t, "slove decay.toml", 2, "did you mean solve?")
	run(t, "solve decay.toml --time soon", 2, "such as 60s")
	run(t, "--version", 0, "libtorch 2.", "device")
}
