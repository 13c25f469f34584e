package expr

import (
	"math"
	"slices"
	"strings"
)

// IsSymbol reports whether e is a variable, a field, a derivative or an integral: a value that comes from
// outside the expression.
func (e Expr) IsSymbol() bool {
	op := e.Op()
	return op == OpVar || op == OpField || op == OpD || op == OpIntegral
}

// IsSwitch reports whether e picks between pieces, and so may have a corner or a jump.
func (e Expr) IsSwitch() bool {
	return e.Op() == OpIfPositive || e.Op() == OpFloor || e.Op() == OpCall && e.Function().Smoothness() < 1
}

// Tests returns the operands by which a switch picks its piece.
func (e Expr) Tests() []Expr {
	if e.Op() == OpCall {
		return e.Args()
	}
	return e.Args()[:1]
}

// chain returns t times the derivative of e by its i-th operand. Both modes of differentiation
// are built on it.
func chain(e Expr, i int, t Expr) Expr {
	if t == zero {
		return zero
	}
	x := e.arg(0)
	switch e.Op() {
	case OpAdd:
		return t
	case OpMul:
		return t.Mul(e.arg(1 - i))
	case OpDiv:
		// Not the quotient rule's b^2, which overflows long before a/b does.
		if i == 0 {
			return t.Div(e.arg(1))
		}
		return t.Div(e.arg(1)).Mul(e).Neg()
	case OpPow:
		if i == 0 {
			return t.Mul(e.arg(1).Mul(x.Pow(e.arg(1).Shift(-1))))
		}
		return t.Mul(x.Mul(x).IfPositive(e.Mul(x.Log()), zero))
	case OpIfPositive:
		return [...]Expr{zero, x.IfPositive(t, zero), x.IfPositive(zero, t)}[i]
	case OpSqrt:
		return t.Div(e).Scale(0.5)
	case OpExp:
		return t.Mul(e)
	case OpLog:
		return t.Div(x)
	case OpSin:
		return t.Mul(x.Cos())
	case OpCos:
		return t.Mul(x.Sin()).Neg()
	case OpTanh:
		return t.Mul(one.Sub(e.Mul(e)))
	case OpSigmoid:
		return t.Mul(e.Mul(one.Sub(e)))
	case OpSoftplus:
		return t.Mul(x.Sigmoid())
	case OpAtan:
		return t.Div(x.Mul(x).Shift(1))
	case OpErf:
		return t.Mul(x.Mul(x).Neg().Exp()).Scale(2 / math.SqrtPi)
	case OpFloor:
		return zero
	case OpCall:
		if slope := e.Function().Slope(i); slope != nil {
			return t.Mul(Call(slope, e.Args()...))
		}
		return zero
	default:
		panic("expr: no derivative rule for " + e.Op().String())
	}
}

// forward returns the derivative operator that takes each symbol to ofSymbol of it.
func forward(ofSymbol func(Expr) Expr) func(Expr) Expr {
	return Memo(func(e Expr, d func(Expr) Expr) Expr {
		switch {
		case e.IsSymbol():
			return ofSymbol(e)
		case e.Op() == OpIfPositive:
			return e.arg(0).IfPositive(d(e.arg(1)), d(e.arg(2)))
		case e.Op() == OpDiv:
			return d(e.arg(0)).Sub(e.Mul(d(e.arg(1)))).Div(e.arg(1))
		}
		sum := zero
		for i, a := range e.Args() {
			sum = sum.Add(chain(e, i, d(a)))
		}
		return sum
	})
}

// Diff returns the partial derivative of e by one symbol, with every other symbol held fixed.
func Diff(e, by Expr) Expr {
	return forward(func(symbol Expr) Expr {
		if symbol == by {
			return one
		}
		return zero
	})(e)
}

// Gradient returns [Diff] of e by each symbol, in reverse mode: all of them together cost a small
// multiple of e. Unlike Diff, it lets a NaN through from a branch not taken, as autograd does.
func Gradient(e Expr, by []Expr) []Expr {
	order := SortUntil(Expr.IsSymbol, e)
	adjoints := map[Expr]Expr{}
	for _, part := range slices.Concat(order, by) {
		adjoints[part] = zero
	}
	adjoints[e] = one
	for _, part := range slices.Backward(order) {
		if part.IsSymbol() {
			continue
		}
		for i, a := range part.Args() {
			adjoints[a] = adjoints[a].Add(chain(part, i, adjoints[part]))
		}
	}
	gradient := make([]Expr, len(by))
	for i, symbol := range by {
		gradient[i] = adjoints[symbol]
	}
	return gradient
}

// Derivative splits a chain of [Expr.D] into what is differentiated and the variables, in order.
func (e Expr) Derivative() (of Expr, by []Expr) {
	for e.Op() == OpD {
		e, by = e.arg(0), append(by, e.arg(1))
	}
	slices.Reverse(by)
	return e, by
}

// Expand works out the derivatives in e, until only those of fields are left. Their variables are
// put in order of name, so that u_xt and u_tx are one symbol. That of an integral over an extent that moves is NaN.
func Expand(e Expr) Expr {
	return Memo(func(e Expr, expand func(Expr) Expr) Expr {
		if e.Op() != OpD {
			return e.MapArgs(expand)
		}
		v := e.arg(1)
		return forward(func(symbol Expr) Expr {
			switch {
			case symbol == v:
				return one
			case symbol.Op() == OpVar || symbol.Op() == OpIntegral && symbol.Extent().Binds(v):
				return zero
			case symbol.Op() == OpIntegral && symbol.Extent().Moves(v):
				return Const(math.NaN())
			case symbol.Op() == OpIntegral:
				return Integral(expand(symbol.arg(0).D(v)), symbol.Extent())
			}
			field, by := symbol.D(v).Derivative()
			slices.SortFunc(by, func(a, b Expr) int { return strings.Compare(a.Name(), b.Name()) })
			return field.D(by...)
		})(expand(e.arg(0)))
	})(e)
}
