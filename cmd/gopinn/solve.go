package main

import (
	"context"
	"errors"
	"os"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/keep"
)

func solve(ctx context.Context, flags *cli.Flags) error {
	file, given, err := load(flags)
	if err != nil {
		return err
	}
	checked, err := inspect(file, given.Solve().Settings)
	if err != nil {
		return err
	}
	run, err := keep.Start(file, given, func(warning string) { tell("warning: %s", warning) })
	if err != nil {
		return cli.Usage(err)
	}
	defer run.Close()

	settings, bar := run.Settings(), report.NewBar(os.Stderr, file.Name())
	settings.Progress = bar.Update
	solution, failure := pinn.Train(ctx, file.Problem, settings)
	if bar.Close(); solution == nil || solution.Status == pinn.Diverged {
		return failure
	}
	// The figures are printed even if some file cannot be written.
	result, err := run.Finish(solution, failure, checked.Warnings)
	if result == nil {
		return errors.Join(failure, err)
	}
	for _, note := range result.Notes[len(checked.Warnings):] {
		tell("note: %s", note)
	}
	if solution.Status == pinn.Interrupted {
		tell("The checkpoint is in %s: add --resume to go on.", result.Out)
	}
	if given.Solve().JSON {
		return errors.Join(result.WriteJSON(os.Stdout), err, failure)
	}
	return errors.Join(result.WriteSummary(os.Stdout), err, failure)
}
