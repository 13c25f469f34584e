package kernel

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
)

// mostPieces is how many polynomials one call may be written out as. Each adds columns, and time to compile.
const mostPieces = 128

// gridded is a function that may be one polynomial between each two knots, and is then constant beyond its span.
type gridded interface{ OnGrid() bool }

// unrollCalls writes out each call whose arguments depend on the weights as a choice between polynomials, since a
// kernel cannot call Go. Their coefficients are calls on the other arguments alone, and so become columns.
func (l *lowering) unrollCalls(passes []plan.Pass, residuals []expr.Expr) (err error) {
	unroll := expr.Memo(func(e expr.Expr, unroll func(expr.Expr) expr.Expr) expr.Expr {
		if e.IsSymbol() || !l.learned(e) {
			return e
		}
		if e = e.MapArgs(unroll); e.Op() != expr.OpCall {
			return e
		}
		pieces := 1
		for arg, a := range e.Args() {
			if l.learned(a) {
				pieces *= len(e.Function().Knots(arg)) + 3 // with one beyond each end
			}
		}
		if f, ok := e.Function().(gridded); !ok || !f.OnGrid() || pieces > mostPieces {
			err = fmt.Errorf("%w: %v", ErrCall, e.Function())
			return e
		}
		return l.unrolled(e.Function(), e.Args())
	})
	for _, pass := range passes {
		for _, channel := range pass.Channels {
			for i := range channel {
				channel[i].Coefficient = unroll(channel[i].Coefficient)
			}
		}
	}
	for i := range residuals {
		residuals[i] = unroll(residuals[i])
	}
	return err
}

// unrolled picks the centre and the Taylor coefficients of the piece that an argument is in, and then sums one series.
func (l *lowering) unrolled(f expr.Function, args []expr.Expr) expr.Expr {
	arg := slices.IndexFunc(args, l.learned)
	if arg < 0 {
		return expr.Call(f, args...)
	}
	x := args[arg]
	edges, centres := piecesOf(f, arg)
	pick := func(ofCentre func(expr.Expr) expr.Expr) expr.Expr {
		var choices []expr.Expr
		for _, centre := range centres {
			choices = append(choices, ofCentre(expr.Const(centre)))
		}
		return choose(x, edges, choices)
	}
	offset := x.Sub(pick(func(centre expr.Expr) expr.Expr { return centre }))
	var series func(f expr.Function, order int) expr.Expr
	series = func(f expr.Function, order int) expr.Expr {
		sum := pick(func(centre expr.Expr) expr.Expr {
			return l.unrolled(f, slices.Replace(slices.Clone(args), arg, arg+1, centre))
		})
		if slope := f.Slope(arg); slope != nil {
			sum = sum.Add(series(slope, order+1).Mul(offset).Scale(1 / float64(order+1)))
		}
		return sum
	}
	return series(f, 0)
}

// piecesOf returns the edges between a function's pieces along one argument, and a place inside each piece. The ends
// of its span are edges too, but for rounding.
func piecesOf(f expr.Function, arg int) (edges, centres []float64) {
	edges = f.Knots(arg)
	span := f.Span(arg)
	if length := span.High - span.Low; !math.IsInf(length, 0) {
		edges = slices.Concat([]float64{span.Low - 1e-9*length}, edges, []float64{span.High + 1e-9*length})
	}
	if len(edges) == 0 {
		return nil, []float64{0}
	}
	first, last := edges[0], edges[len(edges)-1]
	beyond := 1 + math.Abs(first) + math.Abs(last)
	centres = append(centres, first-beyond)
	for i, edge := range edges[1:] {
		centres = append(centres, (edges[i]+edge)/2)
	}
	return edges, append(centres, last+beyond)
}

// choose returns the choice for the piece that x is in. An edge belongs to the piece above it.
func choose(x expr.Expr, edges []float64, choices []expr.Expr) expr.Expr {
	if len(edges) == 0 {
		return choices[0]
	}
	half := len(edges) / 2
	return expr.Const(edges[half]).Sub(x).IfPositive(choose(x, edges[:half], choices[:half+1]), choose(x, edges[half+1:], choices[half+1:]))
}
