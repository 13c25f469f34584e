package form

import (
	"cmp"
	"errors"

	"github.com/gopinn/gopinn/expr"
)

// Report is a named formula that the user wants of the solution.
type Report struct {
	Name    string
	Formula expr.Expr
}

// ReportError is the fault of one of [Problem.Reports].
type ReportError struct {
	Name string
	Err  error
}

func (e *ReportError) Error() string { return e.Name + ": " + e.Err.Error() }

func (l *lowering) checkReports() {
	corner := expr.Points{}
	for _, v := range l.Domain.Variables {
		corner[v.Symbol] = []float64{v.Low}
	}
	for _, report := range l.Stated.Reports {
		lowered, err := l.Stated.Substitute(report.Formula)
		if err = cmp.Or(err, l.CheckFormula(lowered, corner)); l.UsesNormal(lowered) {
			err = errors.New("a normal has a meaning only on a boundary: take its mean or its integral there")
		}
		if err != nil {
			l.faults.note(nil, &ReportError{report.Name, err})
		}
	}
}
