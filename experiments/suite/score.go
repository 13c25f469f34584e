package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/internal/sheet"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report"
)

// scored is how one problem fared. An error that has no reference is NaN, and one that has no answer is infinite.
type scored struct {
	Name    string  `json:"name"`
	Verdict string  `json:"verdict"`
	Flags   string  `json:"flags,omitempty"`
	Said    string  `json:"said,omitempty"` // why there is no result
	Seconds float64 `json:"seconds"`

	L2       report.Number `json:"l2"`       // of all the reference's columns together, over their norm
	Spread   report.Number `json:"spread"`   // of the worst column, over its spread about its mean
	Numbers  report.Number `json:"numbers"`  // the worst relative error of an unknown or an output
	Estimate report.Number `json:"estimate"` // gopinn's own, of Spread
	Needed   report.Number `json:"needed"`
	Missed   bool          `json:"missed"`
}

func (s scored) cells() []string {
	cells := []string{s.Name}
	for _, x := range []report.Number{s.L2, s.Spread, s.Estimate, s.Numbers, s.Needed} {
		cells = append(cells, x.Short())
	}
	return append(cells, fmt.Sprintf("%.1f", s.Seconds), s.Verdict+map[bool]string{true: ", missed"}[s.Missed])
}

// solved is what the gate reads of a result.json.
type solved struct {
	L2       *float64
	Estimate *float64 `json:"error_estimate"`
	Fields   map[string]struct {
		Spread *float64 `json:"l2_over_spread"`
	}
	Unknowns map[string]struct {
		Value float64
		Exact *float64
	}
	Outputs map[string]struct{ Value float64 }
}

// score solves one problem into a new folder.
func score(ctx context.Context, gopinn, path, out string, flags []string) (s scored, err error) {
	stem, none := strings.TrimSuffix(path, ".toml"), report.Number(math.NaN())
	s = scored{Name: filepath.Base(stem), Flags: strings.Join(flags, " "), L2: none, Spread: none, Estimate: none, Numbers: none, Needed: none}
	var needed map[string]report.Number
	if err := readJSON(filepath.Join(filepath.Dir(path), "needed.json"), &needed); err != nil {
		return s, err
	}

	var said bytes.Buffer
	solve, start := exec.CommandContext(ctx, gopinn, slices.Concat([]string{"solve", path, "--out", out, "--json"}, flags)...), time.Now()
	solve.Stderr = &said
	printed, err := solve.Output()
	if s.Seconds = time.Since(start).Seconds(); solve.ProcessState == nil || ctx.Err() != nil {
		return s, cmp.Or(ctx.Err(), err)
	}
	s.Verdict = cmp.Or(map[int]string{0: "solved", 1: "not solved", 2: "refused"}[solve.ProcessState.ExitCode()], "crashed")
	var result solved
	if json.Unmarshal(printed, &result) != nil {
		s.Said = fmt.Sprintf("%.300s", strings.TrimSpace(said.String()))
	} else if err := errors.Join(s.scoreFields(ctx, gopinn, stem, out, result), s.scoreNumbers(stem, result)); err != nil {
		return s, err
	}
	if result.Estimate != nil {
		s.Estimate = report.Number(*result.Estimate)
	}
	if limit, ok := needed[s.Name]; ok {
		// The published figures of the hard problems are L2 errors. Elsewhere a field may have a large offset.
		judged := map[bool]report.Number{true: s.L2, false: s.Spread}[filepath.Base(filepath.Dir(path)) == "hard"]
		s.Needed, s.Missed = limit, s.Verdict != "solved" || judged > limit || s.Numbers > limit
	}
	return s, nil
}

// readJSON leaves a value as it is if there is no such file.
func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(err, json.Unmarshal(text, value))
}

func (s *scored) scoreNumbers(stem string, result solved) error {
	wanted := map[string]float64{}
	for name, u := range result.Unknowns {
		if u.Exact != nil {
			wanted[name] = *u.Exact
		}
	}
	err := readJSON(stem+".ref.json", &wanted)
	for name, want := range wanted {
		s.Numbers = worse(s.Numbers, math.Abs((result.Unknowns[name].Value+result.Outputs[name].Value)/want-1))
	}
	return err
}

func worse(old report.Number, x float64) report.Number {
	if math.IsNaN(x) {
		x = math.Inf(1)
	}
	if float64(old) > x {
		return old
	}
	return report.Number(x)
}

// scoreFields has gopinn predict at the reference's points. With no reference it takes gopinn's own scores.
func (s *scored) scoreFields(ctx context.Context, gopinn, stem, out string, result solved) error {
	reference, err := os.ReadFile(stem + ".ref.csv")
	if errors.Is(err, fs.ErrNotExist) {
		if result.L2 != nil {
			s.L2 = report.Number(*result.L2)
		}
		for _, field := range result.Fields {
			if field.Spread != nil { // a field that is constant has none
				s.Spread = worse(s.Spread, *field.Spread)
			}
		}
		return nil
	}
	file, failure := problemfile.Load(stem + ".toml")
	if err := cmp.Or(err, failure); err != nil {
		return err
	}
	var variables []string
	for _, v := range file.Variables {
		variables = append(variables, v.Symbol.Name())
	}
	names, wanted, err := readColumns(reference, variables, nil)
	if err != nil {
		return err
	}
	args := []string{"predict", out, stem + ".ref.csv"}
	for _, name := range names {
		if !slices.ContainsFunc(file.Fields, func(f problemfile.Field) bool { return f.Symbol.Name() == name }) {
			args = append(args, "--eval", name)
		}
	}
	printed, err := exec.CommandContext(ctx, gopinn, args...).Output()
	if err != nil {
		return fmt.Errorf("predict: %w", err)
	}
	_, got, err := readColumns(printed, variables, names)
	if err == nil {
		s.L2, s.Spread = compare(got, wanted)
	}
	return err
}

// readColumns returns some columns of a table: if no names are given, all but the variables'.
func readColumns(text []byte, variables, names []string) (_ []string, columns [][]float64, err error) {
	table, err := sheet.Open("the reference", bytes.NewReader(text), variables, nil)
	if err != nil {
		return nil, nil, err
	}
	if names == nil {
		names = slices.DeleteFunc(slices.Clone(table.Header), func(name string) bool { return slices.Contains(variables, name) })
	}
	columns, _, err = table.Read(names, math.MaxInt)
	return names, columns, err
}

// compare leaves out the cells that the reference lacks.
func compare(got, wanted [][]float64) (l2, spread report.Number) {
	var errs, norm float64
	for i, column := range wanted {
		var ours, theirs []float64
		for j, x := range column {
			if !math.IsNaN(x) {
				ours, theirs = append(ours, got[i][j]), append(theirs, x)
			}
		}
		distance := floats.Distance(ours, theirs, 2)
		errs, norm = math.Hypot(errs, distance), math.Hypot(norm, floats.Norm(theirs, 2))
		spread = worse(spread, distance/math.Sqrt(float64(len(theirs)))/cmp.Or(stat.PopStdDev(theirs, nil), 1))
	}
	return worse(0, errs/norm), spread
}
