package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/internal/sheet"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report/export"
	"github.com/gopinn/gopinn/report/keep"
)

// predictor is a model, and what to print of it.
type predictor struct {
	file      *problemfile.File
	solution  *pinn.Solution
	variables []string // in the input's order
	headings  []string
	formulas  []expr.Expr

	rows, outside, firstOutside int
}

func predict(ctx context.Context, flags *cli.Flags) error {
	extra := flags.StringArray("eval", nil, "a `formula` of the fields to print as well, such as u_x; give it once for each")
	given := flags.Options(setting.Machine)
	operands, err := flags.ParseWithOperands()
	if err != nil {
		return err
	}
	if len(operands) < 1 || len(operands) > 2 {
		return cli.Usage(errors.New("give a model file, and then a CSV file of points"))
	}
	p, err := newPredictor(operands[0], given.Solve().Settings, *extra)
	if err != nil {
		return cli.Usage(err)
	}

	input, name := os.Stdin, "standard input"
	if len(operands) == 2 && operands[1] != "-" {
		name = operands[1]
		if input, err = os.Open(name); err != nil {
			return cli.Usage(err)
		}
		defer func() { _ = input.Close() }()
	}
	table, err := sheet.Open(name, input, p.variables, p.file.Headings())
	if err == nil {
		slices.SortFunc(p.variables, func(a, b string) int { return slices.Index(table.Header, a) - slices.Index(table.Header, b) })
		err = p.stream(ctx, table)
	}
	if _, inFile := errors.AsType[*sheet.Error](err); inFile {
		return faulty(err)
	}
	for _, note := range p.solution.EvalNotes() {
		tell("note: %s", note)
	}
	if p.outside > 0 {
		tell("note: %d of %d points are outside the trained domain, the first on line %d; values there are extrapolated", p.outside, p.rows, p.firstOutside)
	}
	return err
}

func newPredictor(path string, settings pinn.Settings, extra []string) (*predictor, error) {
	file, solution, doubt, err := keep.Load(path, settings)
	if err != nil {
		return nil, err
	}
	if doubt != "" {
		tell("warning: this model is not known to solve its problem: %.300q", doubt)
	}
	p := &predictor{file: file, solution: solution}
	for _, v := range p.file.Variables {
		p.variables = append(p.variables, v.Symbol.Name())
	}
	p.headings, p.formulas = append(setting.Names(file.FieldSymbols()...), extra...), file.FieldSymbols()
	for _, text := range extra {
		e, err := p.file.Formula(text)
		if err != nil {
			return nil, fmt.Errorf("--eval: %w", err)
		}
		p.formulas = append(p.formulas, e)
	}
	return p, nil
}

// stream reads and evaluates some rows while it prints those before.
func (p *predictor) stream(ctx context.Context, table *sheet.Reader) error {
	const rows = 1 << 16
	var printing errgroup.Group
	var text []byte
	for first := true; ; first = false {
		columns, lines, err := table.Read(p.variables, rows)
		if err == nil && len(lines) > 0 {
			columns, err = p.evaluate(table, columns, lines)
		}
		if err = errors.Join(err, printing.Wait(), ctx.Err()); err == nil && first {
			err = export.WriteHeader(os.Stdout, slices.Concat(p.variables, p.headings))
		}
		if err != nil || len(lines) == 0 {
			return err
		}
		printing.Go(func() error {
			text = export.AppendRows(text[:0], columns, nil)
			_, err := os.Stdout.Write(text)
			return err
		})
	}
}

// evaluate returns the variables' columns with the formulas' after them.
func (p *predictor) evaluate(table *sheet.Reader, columns [][]float64, lines []int) ([][]float64, error) {
	points := pinn.Points{}
	for i, name := range p.variables {
		if row := slices.IndexFunc(columns[i], math.IsNaN); row >= 0 {
			return nil, table.Fault(lines[row], "this row has no %s: fill that in, or remove the row", name)
		}
		points[expr.Var(name)] = columns[i]
	}
	inside, err := p.file.Problem.Inside(points)
	if err != nil {
		return nil, err
	}
	for row, in := range inside {
		if p.rows++; !in {
			if p.outside++; p.outside == 1 {
				p.firstOutside = lines[row]
			}
		}
	}
	values, err := p.solution.EvalAll(points, p.formulas...)
	return append(columns, values...), err
}
