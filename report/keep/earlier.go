package keep

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/export"
	"github.com/gopinn/gopinn/report/folder"
)

// claim returns a solve's folder, if nothing there is in the way but results that the user has asked to replace.
func claim(file *problemfile.File, s setting.Solve) (f *folder.Folder, err error) {
	switch {
	case s.Resume && (s.Force || s.Out == ""):
		return nil, errors.New("--resume needs --out, and takes no --force")
	case s.Out == "":
		s.Out, err = folder.Fresh(filepath.Join("runs", file.Name()))
	}
	if err == nil {
		f, err = folder.Open(s.Out, append([]string{file.Path}, file.DataPaths...)...)
	}
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	// Where the folder has no record, a model shows by its content, and a result stands for the files written with it.
	exported, saved := append(export.Names(file), resultFile), []string{modelFile, checkpointFile}
	for _, name := range saved {
		if earlier, err := open(filepath.Join(f.Path, name)); err == nil && earlier.Texts[problemKey] != "" {
			f.Adopt(name)
		}
	}
	if lastResult(f).Out != "" && !f.Has(folder.Record) {
		for _, name := range exported {
			f.Adopt(name)
		}
	}
	for _, name := range append(exported, saved...) {
		if err := f.Check(name); err != nil {
			return nil, fmt.Errorf("%w: move it, or give another --out", err)
		}
	}
	if results := f.Results(); len(results) > 0 && !s.Force && (!s.Resume || !f.Has(checkpointFile)) {
		return nil, fmt.Errorf("%s holds %s already: give another --out, or --force to replace the results there, or --resume if they have a checkpoint", f.Path, results[0])
	}
	return f, nil
}

// lastResult returns the one in a folder, which is empty unless a solve wrote it.
func lastResult(f *folder.Folder) (result report.Result) {
	if content, _ := f.Read(resultFile); json.Unmarshal(content, &result) != nil || result.Windows == 0 || result.Optimizer == "" {
		return report.Result{}
	}
	return result
}

// resume takes up the folder's checkpoint, if it has one.
func (r *Run) resume() (err error) {
	if !r.out.Has(checkpointFile) {
		r.warn(r.out.Path + " has no checkpoint, so training starts from the beginning")
		return nil
	}
	if r.checkpoint, err = open(filepath.Join(r.out.Path, checkpointFile)); err != nil {
		return err
	}
	var kept map[string]string
	texts := r.checkpoint.Texts
	if json.Unmarshal([]byte(texts[flagsKey]), &kept) != nil || texts[fingerprintKey] != r.file.Fingerprint {
		return fmt.Errorf("the checkpoint in %s is of another problem, or a data file, table, mesh or --set has changed: give another --out, or --force in place of --resume", r.out.Path)
	}
	if err := r.given.Inherit(kept); err != nil {
		return err
	}
	if r.stepsKept, _ = strconv.Atoi(texts[stepsKey]); r.stepsKept == 0 {
		r.stepsKept = max(lastResult(r.out).Iters, r.checkpoint.Steps())
	}
	if limit := r.given.Solve().Steps; limit != 0 && max(limit, 0) < r.stepsKept {
		return fmt.Errorf("the run in %s has taken %d steps already, and --iters counts them: give more than that, or --time", r.out.Path, r.stepsKept)
	}
	return nil
}

// Load returns a kept model with its problem, and any reason to doubt it. The path is its file or its folder.
func Load(path string, s pinn.Settings) (file *problemfile.File, solution *pinn.Solution, doubt string, err error) {
	saved, err := open(path)
	if err != nil {
		return nil, nil, "", err
	}
	text, ok := saved.Texts[problemKey]
	if !ok {
		return nil, nil, "", fmt.Errorf("%s: a Go program saved this model, with no problem file in it", path)
	}
	source := problemfile.Source{Path: "its problem", Text: text, Attached: saved.Attachments()}
	if err = json.Unmarshal([]byte(cmp.Or(saved.Texts[setKey], "null")), &source.Overrides); err == nil {
		file, err = source.Declarations()
	}
	if err == nil {
		solution, err = saved.Solution(file.Problem, s)
	}
	if err != nil {
		return nil, nil, "", fmt.Errorf("%s cannot be used: %w", path, err)
	}
	return file, solution, saved.Texts[unsolvedKey], nil
}

func open(path string) (*pinn.Saved, error) {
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
