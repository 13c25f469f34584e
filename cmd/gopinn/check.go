package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/report/export"
	"github.com/gopinn/gopinn/report/folder"
)

// findings is what checking a problem shows, as --json prints it.
type findings struct {
	Terms    []termFinding `json:"terms"`
	Model    string        `json:"model"`
	Hidden   [][]int       `json:"hidden"` // if a network runs
	Warnings []string      `json:"warnings"`

	inspection *pinn.Inspection
	failed     bool // the exact solution, in some term
}

type termFinding struct {
	Name     string         `json:"name"`
	Line     int            `json:"line"`
	Region   string         `json:"region"`
	Points   int            `json:"points"`
	Exact    string         `json:"exact,omitempty"`
	Residual *report.Number `json:"exact_residual,omitempty"`
}

// inspect runs the checks, and prints the warnings.
func inspect(file *problemfile.File, settings pinn.Settings) (*findings, error) {
	if err := settings.Check(); err != nil {
		return nil, cli.Usage(err)
	}
	inspection, err := file.Inspect(settings)
	if err != nil {
		return nil, faulty(err)
	}
	f := &findings{Model: inspection.Model.String(), Hidden: inspection.Hidden, Warnings: append([]string{}, slices.Concat(file.Warnings, inspection.Warnings)...), inspection: inspection}
	for i, exact := range inspection.Try(file.Exact) {
		term := inspection.Terms[i]
		t := termFinding{Name: term.Name, Line: file.Terms[term.Term].Line, Region: file.Terms[term.Term].Where, Points: term.Points.Len()}
		if exact.Tried {
			t.Exact, t.Residual = "holds", new(report.Number(exact.Residual))
		}
		switch {
		case !exact.Tried || exact.Holds:
		case exact.Noisy:
			t.Exact = "differs"
		default:
			t.Exact, f.failed = "fails", true
			f.Warnings = append(f.Warnings, fmt.Sprintf("%s:%d: the [exact] solution fails %q, with a residual of %.2g", file.Path, t.Line, t.Name, exact.Residual))
		}
		f.Terms = append(f.Terms, t)
	}
	for _, warning := range f.Warnings {
		tell("warning: %s", warning)
	}
	return f, nil
}

func check(_ context.Context, flags *cli.Flags) error {
	file, given, err := load(flags)
	if err != nil {
		return err
	}
	options := given.Solve()
	f, err := inspect(file, options.Settings)
	if err != nil {
		return err
	}
	if options.JSON {
		err = json.NewEncoder(os.Stdout).Encode(f)
	} else {
		err = f.print()
	}
	if err != nil {
		return err
	}
	path := filepath.Join(cmp.Or(options.Out, "."), file.Name()+".points.png")
	if picture, err := export.DrawPoints(file, f.inspection); err != nil {
		return err
	} else if err := folder.WriteFile(path, picture); err != nil {
		tell("the points are not drawn: %v", err)
	} else {
		tell("The points are drawn in %s", path)
	}
	if f.failed {
		return cli.ErrReported
	}
	return nil
}

func (f *findings) print() error {
	cells := [][]string{{"line", "term", "region", "points"}}
	tried := slices.ContainsFunc(f.Terms, func(t termFinding) bool { return t.Exact != "" })
	if tried {
		cells[0] = append(cells[0], "[exact]")
	}
	for _, t := range f.Terms {
		row := []string{fmt.Sprint(t.Line), strings.TrimSuffix(t.Name, " where "+t.Region), t.Region, fmt.Sprint(t.Points)}
		if t.Exact != "" && t.Exact != "holds" {
			row = append(row, fmt.Sprintf("%s by %.2g", t.Exact, *t.Residual))
		} else if tried {
			row = append(row, cmp.Or(t.Exact, "not tried"))
		}
		cells = append(cells, row)
	}
	if err := report.WriteCells(os.Stdout, cells); err != nil {
		return err
	}
	if f.inspection.Model == pinn.Patches {
		_, err := fmt.Println("It will be solved on patches, which choose their own points in these regions.")
		return err
	}
	_, err := fmt.Printf("Training starts on these points, with hidden layers of %s.\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Hidden), "[]"), "] [", " and "))
	return err
}
