package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/folder"
	"github.com/gopinn/gopinn/report/plots"
)

func solve(ctx context.Context, flags *cli.Flags) error {
	j, err := newJob(flags)
	if err != nil {
		return err
	}
	checked, err := j.inspect()
	if err != nil {
		return err
	}
	out, err := j.claim()
	if err != nil {
		return cli.Usage(err)
	}
	defer out.Close()
	checkpoint, err := j.checkpoint(out)
	if err != nil {
		return cli.Usage(err)
	}

	solution, history, failure := j.train(ctx, out, checkpoint)
	if solution == nil || solution.Status == pinn.Diverged {
		return failure
	}
	if solution.Steps < j.stepsKept {
		return errors.Join(failure, fmt.Errorf("this run got no further than the %d steps kept in %s, which stay as they were", j.stepsKept, out.Path))
	}
	unwritten := j.keep(out, solution, failure)
	if unwritten != nil {
		if out, err = j.rescue(solution, failure); err != nil {
			return errors.Join(unwritten, err)
		}
		defer out.Close()
		unwritten = fmt.Errorf("%w: the results are in %s instead", unwritten, out.Path)
	}
	s := j.summarise(solution, failure, checked.Warnings, out.Path)
	if solution.Status == pinn.Interrupted {
		tell("The checkpoint is in %s: add --resume to go on.", out.Path)
		return errors.Join(failure, s.print(j.json))
	}
	// The figures are printed even if some file cannot be written.
	err = j.export(out, solution, history, s)
	for _, note := range solution.EvalNotes() {
		if !slices.Contains(s.Notes, note) {
			s.Notes = append(s.Notes, note)
		}
	}
	text, failed := json.MarshalIndent(s, "", "  ")
	if failed == nil {
		failed = out.Write(resultFile, append(text, '\n'))
	}
	return errors.Join(s.print(j.json), unwritten, err, failed, failure)
}

// train also returns the loss after each round. It writes a checkpoint after the first, and then ever
// less often.
func (j *job) train(ctx context.Context, out *folder.Folder, checkpoint *pinn.Saved) (*pinn.Solution, plots.Curve, error) {
	s, bar, history := j.settings(), report.NewBar(os.Stderr, j.stem()), plots.Curve{Name: "held out"}
	defer bar.Close()
	kept, warned := time.Time{}, false
	s.Resume, s.Progress, s.ObserveEvery = checkpoint, bar.Update, 1
	s.Observe = func(now *pinn.Solution) error {
		history.X, history.Y = append(history.X, float64(now.Steps)), append(history.Y, now.Loss)
		if time.Since(kept) < min(time.Second+now.Elapsed/5, time.Minute) {
			return nil
		}
		// The next may succeed, and the training is worth more than this checkpoint.
		if err := j.keep(out, now, errors.New("its training has not finished")); err != nil && !warned {
			warned = true
			tell("warning: a checkpoint was not written, and training goes on: %v", err)
		}
		kept = time.Now()
		return nil
	}
	solution, err := pinn.Train(ctx, j.file.Problem, s)
	return solution, history, err
}
