package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report/folder"
)

const modelFile, checkpointFile, resultFile = "model.safetensors", "checkpoint.safetensors", "result.json"

// The texts in a model file: the problem's, any reason to doubt the model, the steps behind it, and for a
// checkpoint what must not change when it resumes.
const problemKey, unsolvedKey, stepsKey, fingerprintKey, flagsKey = "problem", "unsolved", "steps", "fingerprint", "flags"

// claim returns the job's folder, if nothing there is in the way but results that the user has asked to replace.
func (j *job) claim() (f *folder.Folder, err error) {
	path := j.out
	switch {
	case j.resume && (j.force || j.out == ""):
		return nil, errors.New("--resume needs --out, and takes no --force")
	case j.out == "":
		path, err = folder.Fresh(filepath.Join("runs", j.stem()))
	}
	if err == nil {
		f, err = folder.Open(path, append([]string{j.file.Path}, j.file.DataPaths...)...)
	}
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	names := append(exportNames(j.file), modelFile, checkpointFile, resultFile)
	adopt(f, names)
	for _, name := range names {
		if err := f.Check(name); err != nil {
			return nil, fmt.Errorf("%w: move it, or give another --out", err)
		}
	}
	if results := f.Results(); len(results) > 0 && !j.force && (!j.resume || !f.Has(checkpointFile)) {
		return nil, fmt.Errorf("%s holds %s already: give another --out, or --force to replace the results there, or --resume if they have a checkpoint", f.Path, results[0])
	}
	return f, nil
}

// adopt finds a run's files where the folder has no record of them. A model shows by its content, and a
// result.json of ours stands for the files that are written with it.
func adopt(f *folder.Folder, names []string) {
	for _, name := range []string{modelFile, checkpointFile} {
		if saved, err := openModel(filepath.Join(f.Path, name)); err == nil && saved.Texts[problemKey] != "" {
			f.Adopt(name)
		}
	}
	if _, ours := lastResult(f); ours && !f.Has(folder.Record) {
		for _, name := range names {
			if name != modelFile && name != checkpointFile {
				f.Adopt(name)
			}
		}
	}
}

// lastResult returns the steps in a folder's result.json, and whether a solve wrote that.
func lastResult(f *folder.Folder) (steps int, ours bool) {
	var result struct {
		Iters, Windows int
		Optimizer, Out string
	}
	content, _ := f.Read(resultFile)
	ours = json.Unmarshal(content, &result) == nil && result.Windows > 0 && result.Optimizer != "" && result.Out != ""
	return result.Iters, ours
}

// keep writes a solution's checkpoint and model, each whole or not at all, unless the folder has a later model of
// the same training.
func (j *job) keep(f *folder.Folder, solution *pinn.Solution, doubt error) error {
	if solution.Steps < j.stepsKept {
		return nil
	}
	texts := map[string]string{problemKey: j.file.Text, stepsKey: strconv.Itoa(solution.Steps)}
	if doubt != nil {
		texts[unsolvedKey] = doubt.Error()
	}
	flags, err := json.Marshal(j.flags.Given(append(fixedFlags, "time", "iters", "tolerance")...))
	if err != nil {
		return err
	}
	model, err := solution.Save(texts)
	if err != nil {
		return err
	}
	texts[fingerprintKey], texts[flagsKey] = j.file.Fingerprint, string(flags)
	checkpoint, err := solution.Checkpoint(texts)
	if err != nil {
		return err
	}
	if err := errors.Join(f.Write(checkpointFile, checkpoint), f.Write(modelFile, model)); err != nil {
		return err
	}
	return f.RemoveStale()
}

// rescue keeps a solution in a temporary folder, when its own cannot be written.
func (j *job) rescue(solution *pinn.Solution, doubt error) (*folder.Folder, error) {
	path, err := os.MkdirTemp("", "gopinn-rescued-")
	if err != nil {
		return nil, err
	}
	f, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	return f, j.keep(f, solution, doubt)
}

// fixedFlags cannot change in the middle of a training.
var fixedFlags = []string{"act", "hidden", "optimizer", "lr", "alpha", "seed", "dtype"}

// checkpoint returns the folder's, or nil. The flags that it was made with become the job's.
func (j *job) checkpoint(f *folder.Folder) (*pinn.Saved, error) {
	if !j.resume {
		return nil, nil
	}
	if !f.Has(checkpointFile) {
		tell("%s has no checkpoint, so training starts from the beginning", f.Path)
		return nil, nil
	}
	saved, err := openModel(filepath.Join(f.Path, checkpointFile))
	if err != nil {
		return nil, err
	}
	var was map[string]string
	if json.Unmarshal([]byte(saved.Texts[flagsKey]), &was) != nil || saved.Texts[fingerprintKey] != j.file.Fingerprint {
		return nil, fmt.Errorf("the checkpoint in %s is of another problem, or of other data: give another --out, or --force in place of --resume", f.Path)
	}
	if j.flags.Changed("time") || j.flags.Changed("iters") {
		delete(was, "time")
		delete(was, "iters")
	}
	for name, now := range j.flags.Given(fixedFlags...) {
		if before := cmp.Or(was[name], j.flags.Lookup(name).DefValue); now != before {
			return nil, fmt.Errorf("the checkpoint was made with --%s %q, which cannot change to %q", name, before, now)
		}
	}
	for name, value := range was {
		if !j.flags.Changed(name) {
			err = errors.Join(err, j.flags.Set(name, value))
		}
	}
	if j.stepsKept, _ = strconv.Atoi(saved.Texts[stepsKey]); j.stepsKept == 0 {
		finished, _ := lastResult(f)
		j.stepsKept = max(finished, saved.Steps())
	}
	if limit := j.settings().Steps; limit != 0 && max(limit, 0) < j.stepsKept {
		return nil, fmt.Errorf("the run in %s has taken %d steps already, and --iters counts them: give more than that, or --time", f.Path, j.stepsKept)
	}
	return saved, err
}

func openModel(path string) (*pinn.Saved, error) {
	const largest = 4 << 30
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, modelFile)
	} else if err == nil && (info.Size() > largest || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("%s: a model is a plain file of at most 4 GiB", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	saved, err := pinn.Open(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: give the model.safetensors that gopinn solve wrote", path, err)
	}
	return saved, nil
}
