package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/folder"
)

func TestTheUsersOwnFilesAreLeftAlone(t *testing.T) {
	folderWith(t)
	run(t, "solve decay.toml --out a --iters 40", 0)
	own := []string{"a/plot-for-paper.png", "a/frame-42.vtk"}
	for _, name := range own {
		write(t, name, "mine")
	}
	run(t, "solve decay.toml --out a --iters 48 --resume", 0)
	run(t, "solve decay.toml --out a --iters 40 --force", 0)
	// A folder with no record is known by its result.json.
	enginetest.Must(t, os.Remove("a/"+folder.Record))
	run(t, "solve decay.toml --out a --iters 40", 2, "--force")
	run(t, "solve decay.toml --out a --iters 40 --force", 0)
	write(t, "a/plot-u.png", "mine")
	run(t, "solve decay.toml --out a --iters 40 --force", 2, "plot-u.png is in the way of a result, and has changed")
	for _, name := range append(own, "a/plot-u.png") {
		if read(t, name) != "mine" {
			t.Errorf("%s has changed", name)
		}
	}
}

func TestAnInputIsNeverReplaced(t *testing.T) {
	folderWith(t, "readings.csv", "fields.csv")
	readings := read(t, "readings.csv")
	write(t, "fields.csv", readings)
	if run(t, "solve decay.toml --out . --iters 40 --force", 2, "fields.csv is an input"); read(t, "fields.csv") != readings {
		t.Error("the readings have changed")
	}
}

func TestResumingToFewerStepsChangesNothing(t *testing.T) {
	folderWith(t)
	run(t, "solve decay.toml --out a --iters 43", 0)
	model := read(t, "a/"+modelFile)
	run(t, "solve decay.toml --out a --resume --iters 10", 2, "has taken 43 steps already")
	run(t, "solve decay.toml --out a --resume --iters 42", 2, "has taken 43 steps already")
	if run(t, "solve decay.toml --out a --resume", 0); read(t, "a/"+modelFile) != model {
		t.Error("the model has changed")
	}
}

func TestAFolderThatFailsLosesNoTraining(t *testing.T) {
	folderWith(t)
	t.Setenv("TMPDIR", t.TempDir())
	// The record cannot be written where a folder has its name, which shows only at the first checkpoint.
	enginetest.Must(t, os.MkdirAll("a/"+folder.Record+"/x", 0o700))
	var result report.Result
	enginetest.Must(t, json.Unmarshal([]byte(run(t, "solve decay.toml --out a --iters 150 --json", 1, "a checkpoint was not written", "the results are in")), &result))
	if run(t, "predict "+result.Out+" readings.csv", 0, "0.5,0.4462"); !*result.Solved || result.Iters != 150 {
		t.Errorf("got %+v", result)
	}
}

func TestAnUnfinishedRunSaysSoInEveryFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "swing.toml", `fields = ["u"]
equations = ["u_tt = -u", "u = 1 where t = 0", "u_t = 0 where t = 0"]
[variables]
x = [0, 1]
y = [0, 1]
t = [0, 200]`)
	run(t, "solve swing.toml --out a --iters 56 --hidden 6,6", 1, "has covered only")
	write(t, "points.csv", "x,y,t\n0,0,200\n")
	run(t, "predict a points.csv", 0, "0,0,200,nan\n")
	if !strings.HasSuffix(read(t, "a/fields.csv"), "1,1,200,nan\n") || !strings.Contains(read(t, "a/result.json"), `"status": "unsolved"`) {
		t.Error("fields.csv has a number at the last time, or result.json has another status")
	}
	var series struct {
		Version string `json:"file-series-version"`
		Files   []struct {
			Name string
			Time float64
		}
	}
	enginetest.Must(t, json.Unmarshal([]byte(read(t, "a/"+"frames.vtk.series")), &series))
	if series.Version != "1.0" || len(series.Files) != 11 || series.Files[3].Time != 60 || !strings.HasPrefix(read(t, "a/"+series.Files[3].Name), "# vtk") {
		t.Errorf("got %+v", series)
	}
}
