package expr

import (
	"math"
	"slices"
)

// Interval is the numbers from Low to High.
type Interval struct{ Low, High float64 }

var everything = Interval{math.Inf(-1), math.Inf(1)}

func hull(values ...float64) Interval {
	if slices.ContainsFunc(values, math.IsNaN) {
		return everything
	}
	return Interval{slices.Min(values), slices.Max(values)}
}

// Bounds returns a function that gives an interval with all of an expression's values in it, but for rounding,
// while its symbols keep within a box. A symbol that the box lacks may be anything. It may be much wider than it
// need be. The function undecided, if it is not nil, hears of each switch but a [Call] that may go either way and has a say.
func Bounds(box map[Expr]Interval, undecided func(Expr)) func(Expr) Interval {
	return Memo(func(e Expr, bound func(Expr) Interval) Interval {
		if x, constant := e.Number(); constant {
			return Interval{x, x}
		}
		if given, ok := box[e]; ok {
			return given
		} else if e.IsSymbol() {
			return everything
		}
		a := bound(e.arg(0))
		if e.Op() == OpCall {
			return e.Function().Bounds([3]Interval{a, bound(e.arg(1)), bound(e.arg(2))})
		}
		open := e.Op() == OpIfPositive && a.Low <= 0 && a.High > 0 || e.Op() == OpFloor && math.Floor(a.Low) != math.Floor(a.High)
		if open && undecided != nil {
			undecided(e)
		}
		switch {
		case e.Op() == OpIfPositive && !open:
			return bound(e.arg(map[bool]int{true: 1, false: 2}[a.Low > 0]))
		case e.Op() == OpIfPositive:
			then, otherwise := bound(e.arg(1)), bound(e.arg(2))
			if e.arg(1) == e.arg(0) && e.arg(2) == e.arg(0).Neg() {
				return Interval{0, max(a.High, -a.Low)}
			}
			return hull(then.Low, then.High, otherwise.Low, otherwise.High)
		case e.Op() == OpMul && e.arg(0) == e.arg(1) && a.Low < 0 && a.High > 0:
			return Interval{0, max(a.Low*a.Low, a.High*a.High)}
		case ops[e.Op()].arity == 2:
			return boundBinary(e.Op(), a, bound(e.arg(1)))
		}
		return boundUnary(e.Op(), a)
	})
}

func boundBinary(op Op, a, b Interval) Interval {
	if op == OpDiv && b.Low <= 0 && b.High >= 0 {
		return everything
	}
	if op == OpPow {
		a.Low = max(a.Low, 0)
	}
	f := ops[op].eval
	if op == OpAdd {
		return hull(a.Low+b.Low, a.High+b.High)
	}
	return hull(f(a.Low, b.Low, 0), f(a.Low, b.High, 0), f(a.High, b.Low, 0), f(a.High, b.High, 0))
}

// boundUnary relies on every function but the sine and the cosine rising.
func boundUnary(op Op, a Interval) Interval {
	if op == OpSqrt || op == OpLog {
		a.Low = max(a.Low, 0)
	}
	ends := hull(ops[op].eval(a.Low, 0, 0), ops[op].eval(a.High, 0, 0))
	if op != OpSin && op != OpCos {
		return ends
	}
	crest := map[Op]float64{OpSin: math.Pi / 2}[op]
	reaches := func(phase float64) bool {
		return math.Ceil((a.Low-phase)/(2*math.Pi)) <= math.Floor((a.High-phase)/(2*math.Pi))
	}
	if reaches(crest) {
		ends.High = 1
	}
	if reaches(crest + math.Pi) {
		ends.Low = -1
	}
	return Interval{max(ends.Low, -1), min(ends.High, 1)}
}
