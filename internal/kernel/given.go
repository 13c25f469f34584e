package kernel

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
)

// liftGiven makes data of all that is given, so that changing 0.4 to 0.5 changes no source. In the channels and
// the residuals it puts a symbol for each largest part that no weight affects, constants too, but for 0 and 1
// and -1. It returns the function that puts those parts back.
//
// An expression orders its operands by a hash of all that is in them, so the symbols are numbered in another
// order: by the shape of the rest.
func (l *lowering) liftGiven(passes []plan.Pass, residuals []expr.Expr) (restore func(expr.Expr) expr.Expr) {
	shape := expr.Memo(func(e expr.Expr, shape func(expr.Expr) uint64) (sum uint64) {
		if !l.learned(e) {
			return 0
		}
		for _, a := range e.Args() {
			sum += shape(a)
		}
		h := fnv.New64a()
		if _, _ = fmt.Fprint(h, e.Op(), sum); e.IsSymbol() {
			_, _ = fmt.Fprint(h, e)
		}
		return h.Sum64()
	})
	parts := map[expr.Expr]expr.Expr{}
	lift := expr.Memo(func(e expr.Expr, lift func(expr.Expr) expr.Expr) expr.Expr {
		switch x, constant := e.Number(); {
		case constant && (x == 0 || math.Abs(x) == 1) || e.IsSymbol() && l.learned(e):
			return e
		case !l.learned(e):
			symbol := expr.Var(fmt.Sprint("given ", len(parts)))
			parts[symbol] = e
			return symbol
		}
		for _, a := range slices.SortedStableFunc(slices.Values(e.Args()), func(a, b expr.Expr) int { return cmp.Compare(shape(a), shape(b)) }) {
			lift(a)
		}
		return e.MapArgs(lift)
	})
	for _, pass := range passes {
		for _, channel := range pass.Channels {
			for i := range channel {
				channel[i].Coefficient = lift(channel[i].Coefficient)
			}
		}
	}
	for i := range residuals {
		residuals[i] = lift(residuals[i])
	}
	return expr.Substitute(parts)
}
