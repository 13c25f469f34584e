// Package keep writes the results of solving a problem file: checkpoints while it trains, and then its model, its
// fields and its result.
package keep

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/export"
	"github.com/gopinn/gopinn/report/folder"
	"github.com/gopinn/gopinn/report/plots"
)

const modelFile, checkpointFile, resultFile = "model.safetensors", "checkpoint.safetensors", "result.json"

// The texts in a model file: the problem's and its overrides, any reason to doubt the model, the steps behind it, and for a
// checkpoint what must not change when it resumes.
const problemKey, setKey, unsolvedKey, stepsKey, fingerprintKey, flagsKey = "problem", "set", "unsolved", "steps", "fingerprint", "flags"

// Run is one solve of a file.
type Run struct {
	file  *problemfile.File
	given setting.Given
	warn  func(string)

	out        *folder.Folder
	checkpoint *pinn.Saved // that it resumes from, or nil
	stepsKept  int         // by the model that it finds there
	losses     plots.Curve // after each round
}

// Start claims a folder, and finds any checkpoint to resume from. The options that this was made with join those given.
func Start(file *problemfile.File, given setting.Given, warn func(string)) (r *Run, err error) {
	r = &Run{file: file, given: given, warn: warn, losses: plots.Curve{Name: "held out"}}
	if r.out, err = claim(file, given.Solve()); err == nil && given.Solve().Resume {
		err = r.resume()
	}
	return r, err
}

// Close gives up the folder.
func (r *Run) Close() { r.out.Close() }

// Settings returns those to train with. They write a checkpoint after the first round, and then ever less often.
func (r *Run) Settings() pinn.Settings {
	s, written, warned := r.given.Solve().Settings, time.Time{}, false
	s.Resume, s.ObserveEvery = r.checkpoint, 1
	s.Observe = func(now *pinn.Solution) error {
		r.losses.X, r.losses.Y = append(r.losses.X, float64(now.Steps)), append(r.losses.Y, now.Loss)
		if time.Since(written) < min(time.Second+now.Elapsed/5, time.Minute) || now.Steps < r.stepsKept {
			return nil
		}
		// The next may succeed, and the training is worth more than this checkpoint.
		if err := r.save(now, errors.New("its training has not finished")); err != nil && !warned {
			warned = true
			r.warn(fmt.Sprint("a checkpoint was not written, and training goes on: ", err))
		}
		written = time.Now()
		return nil
	}
	return s
}

// Finish writes what [pinn.Train] has returned. If the folder fails, it writes to a temporary one, and says so in its
// error. There is a result whenever the model has been kept.
func (r *Run) Finish(solution *pinn.Solution, failure error, notes []string) (*report.Result, error) {
	if solution.Steps < r.stepsKept {
		return nil, fmt.Errorf("this run got no further than the %d steps kept in %s, which stay as they were", r.stepsKept, r.out.Path)
	}
	unwritten := r.save(solution, failure)
	if unwritten != nil {
		if err := r.rescue(solution, failure); err != nil {
			return nil, errors.Join(unwritten, err)
		}
		unwritten = fmt.Errorf("%w: the results are in %s instead", unwritten, r.out.Path)
	}
	result := report.Summarise(r.file, r.given.Solve().Settings, solution, failure)
	result.Out, result.Notes = r.out.Path, slices.Concat(notes, result.Notes)
	if solution.Status == pinn.Interrupted {
		return result, unwritten
	}
	unexported := export.Write(r.out, r.file, solution, r.losses, result)
	result.Notes = append(result.Notes, solution.EvalNotes()...)
	text, err := json.MarshalIndent(result, "", "  ")
	if err == nil {
		err = r.out.Write(resultFile, append(text, '\n'))
	}
	return result, errors.Join(unwritten, unexported, err)
}

// save writes a solution's checkpoint and model, each whole or not at all.
func (r *Run) save(solution *pinn.Solution, doubt error) error {
	texts := map[string]string{problemKey: r.file.Text, stepsKey: strconv.Itoa(solution.Steps)}
	if doubt != nil {
		texts[unsolvedKey] = doubt.Error()
	}
	if len(r.file.Overrides) > 0 {
		overrides, _ := json.Marshal(r.file.Overrides) // they are strings
		texts[setKey] = string(overrides)
	}
	var attached []pinn.Attachment
	for name, content := range r.file.Attached {
		attached = append(attached, pinn.Attachment{Name: name, Content: content})
	}
	model, err := solution.Save(texts, attached...)
	if err != nil {
		return err
	}
	flags, _ := json.Marshal(r.given.Kept()) // they are strings
	texts[fingerprintKey], texts[flagsKey] = r.file.Fingerprint, string(flags)
	checkpoint, err := solution.Checkpoint(texts, attached...)
	if err != nil {
		return err
	}
	if err := errors.Join(r.out.Write(checkpointFile, checkpoint), r.out.Write(modelFile, model)); err != nil {
		return err
	}
	return r.out.RemoveStale()
}

func (r *Run) rescue(solution *pinn.Solution, doubt error) error {
	path, err := os.MkdirTemp("", "gopinn-rescued-")
	if err != nil {
		return err
	}
	temporary, err := folder.Open(path)
	if err != nil {
		return err
	}
	r.out.Close()
	r.out = temporary
	return r.save(solution, doubt)
}
