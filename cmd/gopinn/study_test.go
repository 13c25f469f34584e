package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/report"
)

// bracketFlow is through examples/bracket.toml with a hole of radius 0.03, from a series of multipoles.
const bracketFlow = 1283.6945

// studyFolder makes one the current folder, with the bracket in it and gopinn on the PATH. The bracket's own radius is
// changed, so that only --set gives the right flow. It returns where the scripts are.
func studyFolder(t *testing.T) (scripts string) {
	scripts, err := filepath.Abs("../../scripts")
	enginetest.Must(t, err)
	self, err := os.Executable()
	enginetest.Must(t, err)
	bracket, folder := read(t, "../../examples/bracket.toml"), t.TempDir()
	t.Chdir(folder)
	enginetest.Must(t, os.Mkdir("examples", 0o700))
	write(t, "examples/bracket.toml", strings.Replace(bracket, "radius = 0.03", "radius = 0.02", 1)+"[train]\naccuracy = 1e-4\n")
	enginetest.Must(t, os.Symlink(self, "gopinn"))
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	t.Setenv("RUN_GOPINN", "1")
	return scripts
}

func output(t *testing.T, args ...string) string {
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Stderr = &log
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args, err, &log)
	}
	return string(printed)
}

func hasBracketFlow(t *testing.T, out string) {
	var result report.Result
	enginetest.Must(t, json.Unmarshal([]byte(read(t, out+"/result.json")), &result))
	enginetest.Near(t, "the flow", []float64{float64(result.Outputs["flow"].Value)}, []float64{bracketFlow}, 5e-4)
}

func TestAStudyUnderSlurm(t *testing.T) {
	scripts := studyFolder(t)
	t.Setenv("SLURM_ARRAY_TASK_ID", "2")
	t.Setenv("SLURM_CPUS_PER_TASK", "1")
	output(t, "bash", scripts+"/jobs/study.sbatch")
	hasBracketFlow(t, "runs/radius-0.03")
}

func TestAStudyUnderKubernetes(t *testing.T) {
	job := read(t, studyFolder(t)+"/jobs/study.yaml")
	job = strings.NewReplacer("$(JOB_COMPLETION_INDEX)", "2", "/opt/gopinn/", "", "/results/", "").Replace(job)
	var args []string
	enginetest.Must(t, json.Unmarshal([]byte(regexp.MustCompile(`command: (\[[^]]*])`).FindStringSubmatch(job)[1]), &args))
	output(t, args...)
	hasBracketFlow(t, "radius-2")
}

func TestAStudyFromPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("there is no python3")
	}
	row := lastRow(t, output(t, "python3", studyFolder(t)+"/study.py"), ' ')
	enginetest.Near(t, "the last line", row, []float64{0.03, bracketFlow, 100}, 5e-4)
}
