// Command suite solves problem files, and scores each against its reference. It runs gopinn as a user would, so
// its seconds are those of a whole process, and it can score a build of any version.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/report"
)

const summary = `suite FOLDER|FILE...: solves each problem, and scores it against NAME.ref.csv and NAME.ref.json beside it, or else
against its [exact]. It exits 1 if one misses the error that needed.json in its folder gives for it.`

func main() { cli.Main("suite", summary, run) }

func run(ctx context.Context, flags *cli.Flags) error {
	gopinn := flags.String("gopinn", "", "the `command` to score; by default the one beside this, or else a build of this checkout")
	more := flags.String("flags", "", "more `flags` for gopinn solve, such as \"--time 10s\"")
	asJSON := flags.Bool("json", false, "print a line of JSON for each problem, in place of the table")
	plot := flags.String("calibrate", "", "solve nothing: read files of those lines, and draw the estimates against the true errors in this `picture`")
	operands, err := flags.ParseWithOperands()
	if err != nil {
		return err
	}
	if *plot != "" {
		return calibrate(os.Stdout, *plot, operands)
	}
	paths, err := problemsIn(operands)
	if err != nil {
		return cli.Usage(err)
	}
	scratch, err := os.MkdirTemp("", "gopinn-suite-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if *gopinn == "" {
		if *gopinn, err = ownGopinn(ctx, scratch); err != nil {
			return err
		}
	}

	cells, missed := [][]string{{"problem", "L2", "over spread", "estimate", "numbers", "needed", "seconds", "verdict"}}, 0
	for i, path := range paths {
		s, err := score(ctx, *gopinn, path, filepath.Join(scratch, fmt.Sprint(i)), strings.Fields(*more))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if cells = append(cells, s.cells()); s.Missed {
			missed++
		}
		if !*asJSON {
			fmt.Fprintln(os.Stderr, strings.Join(s.cells(), "  "))
		} else if err := json.NewEncoder(os.Stdout).Encode(s); err != nil {
			return err
		}
	}
	if !*asJSON {
		err = report.WriteCells(os.Stdout, cells)
	}
	if missed > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d problems miss the error needed", missed, len(paths)))
	}
	return err
}

// problemsIn returns the files among some paths, and the problem files in the folders among them.
func problemsIn(operands []string) (paths []string, err error) {
	for _, operand := range operands {
		entries, err := os.ReadDir(operand)
		if _, missing := os.Stat(operand); missing != nil {
			return nil, missing
		} else if err != nil {
			paths = append(paths, operand)
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".toml" {
				paths = append(paths, filepath.Join(operand, entry.Name()))
			}
		}
	}
	if paths == nil {
		return nil, errors.New("give problem files, or folders of them, such as experiments/suite/hard")
	}
	return paths, nil
}

// ownGopinn returns the command that was installed with this one, or builds it in a folder.
func ownGopinn(ctx context.Context, folder string) (string, error) {
	self, _ := os.Executable()
	if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), "gopinn")); err == nil {
		return beside, nil
	}
	path := filepath.Join(folder, "gopinn")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/gopinn/gopinn/cmd/gopinn").CombinedOutput(); err != nil {
		return "", fmt.Errorf("give -gopinn, or run this in a checkout: %w: %s", err, output)
	}
	return path, nil
}
