package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/report"
)

// ratiosToPaper returns our figure over the paper's, for each cell that was run and that the paper has.
func ratiosToPaper(t report.Table) (ratios []float64) {
	for _, row := range t.Rows {
		for _, f := range t.Figures {
			if theirs, ok := row.Published[f.Key]; ok && !slices.Contains(row.Runs, nil) {
				ratios = append(ratios, report.Median(row.Values(f))/theirs)
			}
		}
	}
	return ratios
}

// near counts the ratios that are within 5% of 1, and within a factor of 2.
func near(ratios []float64) (closely, roughly int) {
	for _, ratio := range ratios {
		if math.Abs(ratio-1) <= 0.05 {
			closely++
		}
		if ratio >= 0.5 && ratio <= 2 {
			roughly++
		}
	}
	return closely, roughly
}

func agreement(ratios []float64) string {
	closely, roughly := near(ratios)
	return fmt.Sprintf("Of %d cells, %d are within 5%% of the paper's, and %d within a factor of 2.", len(ratios), closely, roughly)
}

// Agreement returns three cells of a table: how many of the named figures' cells there are to compare with the
// paper's, and how many are within 5% and within a factor of 2.
func (r runs) Agreement(names ...string) string {
	ratios := ratiosToPaper(r.with(names))
	closely, roughly := near(ratios)
	return fmt.Sprintf("%d | %d | %d", len(ratios), closely, roughly)
}
