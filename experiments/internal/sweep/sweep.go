package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/report"
)

// Main is the whole of an experiment's command.
func (e Experiment) Main() {
	cli.Main(e.Name, e.Summary, func(ctx context.Context, flags *cli.Flags) error {
		s, err := e.Parse(flags)
		if err != nil {
			return err
		}
		// Whatever stops the sweep, the results so far are still reported.
		err = s.CarryOut(ctx)
		if err = errors.Join(err, s.report(err == nil)); err == nil && s.diverged {
			return cli.ErrReported
		}
		return err
	})
}

// CarryOut finds each run in the store, or else does it if it is this shard's. One that diverges does
// not stop the others.
func (s *Sweep) CarryOut(ctx context.Context) error {
	number := 0
	for _, row := range s.rows {
		for i := range row.Runs {
			setup, mine := row.Setup, s.shard.has(number)
			setup.Seed += uint64(i)
			number++
			var err error
			if row.Runs[i], err = s.obtain(ctx, setup, mine && !s.only); row.Runs[i] != nil && mine {
				result := row.Runs[i].Result
				if s.diverged = s.diverged || !s.only && result.Status == pinn.Diverged.String(); s.json {
					err = errors.Join(err, result.WriteJSON(os.Stdout))
				}
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

// kept returns a run from the store and its folder, or nil. A run that two experiments share is
// kept under the one that made it.
func (s *Sweep) kept(setup report.Setup) (run *report.Run, folder string, err error) {
	if s.store == "" {
		return nil, "", nil
	}
	run, err = s.store.Load(setup)
	if run != nil || err != nil || s.Twin == nil || s.Twin(setup) == "" {
		return run, s.store.Folder(setup), err
	}
	twin := setup
	twin.Experiment = s.Twin(setup)
	if run, err = s.store.Load(twin); run != nil {
		run.Setup, run.Result.Experiment = setup, setup.Experiment
	}
	return run, s.store.Folder(twin), err
}

func (s *Sweep) obtain(ctx context.Context, setup report.Setup, train bool) (*report.Run, error) {
	run, folder, err := s.kept(setup)
	if run != nil && train {
		fmt.Fprintf(os.Stderr, "%s: already done (%s), in %s\n", label(setup), run.Result.Status, folder)
	}
	if run != nil || err != nil || !train {
		return run, err
	}
	if run, err = s.train(ctx, setup); err != nil {
		err = fmt.Errorf("%s: %w", label(setup), err)
	}
	return run, err
}

// label names a run in messages.
func label(setup report.Setup) string {
	label := setup.Problem + " " + setup.Act
	if setup.Alpha != 1 {
		label += fmt.Sprint(" alpha ", setup.Alpha)
	}
	if setup.NoiseMode != "" {
		label += fmt.Sprint(" noise ", setup.Noise)
	}
	if setup.Seed != 0 {
		label += fmt.Sprint(" seed ", setup.Seed)
	}
	return label
}

// Table returns the runs, as far as they are known, beside the paper's figures.
func (s *Sweep) Table() report.Table {
	t := report.Table{Rows: slices.Clone(s.rows), Figures: s.Figures}
	differs := false
	for i, row := range t.Rows {
		b := s.benchmark(row.Setup)
		t.Rows[i].Published = b.Published(activation(row.Setup))
		differs = differs || t.Rows[i].Published != nil && !asPaper(row.Setup, b.Paper)
	}
	if s.Notes != nil {
		t.Notes = s.Notes(t.Rows)
	}
	if differs {
		t.Notes = append(t.Notes, "The paper's figures are for its own settings and steps, which differ from those here.")
	}
	if s.shard.count > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("This was shard %v. When all are done, the same command with -report in place of -shard gives the whole.", s.shard))
	}
	return t
}

// report prints the tables. A sweep that is complete, and is no shard, also draws its pictures.
func (s *Sweep) report(complete bool) (err error) {
	for _, format := range s.formats {
		if !s.json {
			err = errors.Join(err, s.Table().Write(os.Stdout, format))
		}
	}
	draw := s.Pictures
	if s.rows[0].Setup.Recipe == best {
		draw = timelines
	}
	if !complete || s.store == "" || draw == nil || s.shard.count > 1 {
		return err
	}
	pictures, failure := draw(s.rows)
	for name, picture := range pictures {
		err = errors.Join(err, s.store.Write(name, picture))
	}
	return errors.Join(err, failure)
}
