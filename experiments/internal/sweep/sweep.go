package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gopinn/gopinn/experiments/internal/cli"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/report"
)

// Main is the whole of a command that trains some of the benchmarks and reports on them.
func Main(name, summary string, benchmarks []problems.Benchmark) {
	cli.Main(name, summary, func(ctx context.Context, flags *cli.Flags) error {
		s, err := parse(flags, benchmarks)
		if err != nil {
			return err
		}
		if s.out != "" {
			if err := report.Prepare(s.out); err != nil {
				return cli.Usage(fmt.Errorf("-out needs a folder that can be written: %w", err))
			}
		}
		results, err := s.carryOut(ctx)
		if !s.json {
			err = errors.Join(err, report.WriteTable(os.Stdout, results))
		}
		return err
	})
}

// carryOut returns the results so far, even with an error. A run that diverges fails the sweep, but
// only after the others have had their turn.
func (s sweep) carryOut(ctx context.Context) (results []report.Run, err error) {
	var diverged error
	for _, r := range s.runs {
		result, err := r.carryOut(ctx)
		if err != nil {
			return results, err
		}
		results = append(results, result)
		if result.Status == pinn.Diverged.String() {
			diverged = cli.ErrReported
		}
		if s.json {
			err = result.WriteJSON(os.Stdout)
		}
		if s.out != "" {
			err = errors.Join(err, result.Save(s.out))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return results, err
		}
	}
	return results, diverged
}

// carryOut trains and scores. A run that stopped early is still a result.
func (r run) carryOut(ctx context.Context) (report.Run, error) {
	s, name := r.settings, fmt.Sprint(r.benchmark, " ", r.settings.Activation)
	bar := report.NewBar(os.Stderr, name)
	s.Progress = bar.Update
	solution, err := pinn.Train(ctx, r.benchmark.Problem, s)
	bar.Close()
	if solution == nil {
		return report.Run{}, fmt.Errorf("%s: %w", name, err)
	}
	for _, note := range solution.Notes {
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, note)
	}
	if solution.Status == pinn.Diverged {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	}
	metrics, err := r.benchmark.Score(solution)
	if err != nil {
		return report.Run{}, fmt.Errorf("%s: %w", name, err)
	}
	result := report.NewRun(report.Setup{
		Problem: r.benchmark.Name, Act: s.Activation.String(), Seed: s.Seed, Hidden: s.Hidden,
		Optimizer: s.Optimizer.String(), Rate: s.Rate, Alpha: r.alpha, DType: s.DType.String(),
	}, solution, metrics)
	result.Published, result.AsPaper = r.benchmark.Published(s.Activation), r.asPaper(solution.Steps)
	return result, nil
}
