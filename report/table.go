package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/gopinn/gopinn/pinn"
)

type column struct {
	heading string
	cell    func(Run) string
}

// settings become a column where the runs differ in them, and go under the table where they do not.
var settings = []column{
	{"seed", func(r Run) string { return fmt.Sprint(r.Seed) }},
	{"hidden", func(r Run) string { return strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Hidden), "[]"), " ", ",") }},
	{"optimizer", func(r Run) string { return r.Optimizer }},
	{"lr", func(r Run) string { return fmt.Sprint(r.Rate) }},
	{"alpha", func(r Run) string { return fmt.Sprint(r.Alpha) }},
	{"engine", func(r Run) string { return r.Engine }},
	{"device", func(r Run) string { return r.Device }},
	{"dtype", func(r Run) string { return r.DType }},
	{"status", func(r Run) string { return r.Status }},
}

// metric returns our column and the paper's beside it.
func metric(name string, ours func(Run) Number, paper func(*pinn.Metrics) float64) []column {
	return []column{
		{name, func(r Run) string { return figure(float64(ours(r))) }},
		{"paper", func(r Run) string {
			if r.Published == nil {
				return "-"
			}
			return figure(paper(r.Published))
		}},
	}
}

func figure(x float64) string {
	if size := math.Abs(x); size != 0 && size < 1e-4 || size >= 1e4 {
		return fmt.Sprintf("%.2e", x)
	}
	return fmt.Sprintf("%.4g", x)
}

// WriteTable writes a row for each run, with the paper's figures beside ours.
func WriteTable(w io.Writer, runs []Run) error {
	if len(runs) == 0 {
		return nil
	}
	columns := []column{{"problem", func(r Run) string { return r.Problem }}, {"act", func(r Run) string { return r.Act }}}
	var common []string
	for _, c := range settings {
		if slices.ContainsFunc(runs, func(r Run) bool { return c.cell(r) != c.cell(runs[0]) }) {
			columns = append(columns, c)
		} else {
			common = append(common, c.heading+" "+c.cell(runs[0]))
		}
	}
	columns = slices.Concat(columns,
		metric("L2", func(r Run) Number { return r.L2 }, func(m *pinn.Metrics) float64 { return m.L2 }),
		metric("MSE", func(r Run) Number { return r.MSE }, func(m *pinn.Metrics) float64 { return m.MSE }),
		metric("MAE", func(r Run) Number { return r.MAE }, func(m *pinn.Metrics) float64 { return m.MAE }),
		metric("EVS", func(r Run) Number { return r.EVS }, func(m *pinn.Metrics) float64 { return m.EVS }),
		[]column{
			{"steps", func(r Run) string { return fmt.Sprint(r.Iters) }},
			{"seconds", func(r Run) string { return fmt.Sprintf("%.1f", r.Seconds) }},
		})

	headings, rows := make([]string, len(columns)), make([][]string, len(runs))
	for i, c := range columns {
		headings[i] = c.heading
		for j, r := range runs {
			rows[j] = append(rows[j], c.cell(r))
		}
	}
	table := tablewriter.NewTable(w, tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithRowAlignment(tw.AlignRight))
	table.Header(headings)
	if err := table.Bulk(rows); err != nil {
		return err
	}
	if err := table.Render(); err != nil {
		return err
	}
	notes := strings.Join(common, ", ") + "\n"
	if slices.ContainsFunc(runs, func(r Run) bool { return r.Published != nil && !r.AsPaper }) {
		notes += "The paper's figures are for its own settings and steps, which differ from those here.\n"
	}
	_, err := io.WriteString(w, notes)
	return err
}
