package expr

import "math"

// Factor splits e into a number and the rest, whose product is e.
func (e Expr) Factor() (float64, Expr) {
	if k, ok := e.Number(); ok {
		return k, one
	}
	if e.Op() == OpMul {
		if k, ok := e.arg(0).Number(); ok {
			return k, e.arg(1)
		}
	}
	return 1, e
}

// smallFactor is Factor for the small whole numbers that differentiation makes. Moving those
// outward lets like terms meet. Any other factor stays where it was written, since it may be what
// keeps a product within the range of float32.
func (e Expr) smallFactor() (float64, Expr) {
	if k, rest := e.Factor(); k == math.Trunc(k) && math.Abs(k) <= 1024 {
		return k, rest
	}
	return 1, e
}

func commuting(op Op, a, b Expr) Expr {
	if a.hash() > b.hash() {
		a, b = b, a
	}
	return apply(op, a, b)
}

// Scale returns k * e.
func (e Expr) Scale(k float64) Expr {
	inner, rest := e.Factor()
	switch k *= inner; {
	case k == 0 || rest == one:
		return Const(k)
	case k == 1:
		return rest
	}
	return apply(OpMul, Const(k), rest)
}

// Shift returns e + k.
func (e Expr) Shift(k float64) Expr { return e.Add(Const(k)) }

// Neg returns -e.
func (e Expr) Neg() Expr { return e.Scale(-1) }

// Sub returns e - f.
func (e Expr) Sub(f Expr) Expr { return e.Add(f.Neg()) }

// Add returns e + f.
func (e Expr) Add(f Expr) Expr {
	j, a := e.Factor()
	k, b := f.Factor()
	switch {
	case j == 0:
		return f
	case k == 0:
		return e
	case a == b:
		return a.Scale(j + k)
	case j < 0 && k < 0:
		return e.Neg().Add(f.Neg()).Neg()
	}
	return commuting(OpAdd, e, f)
}

// Sum returns the sum of terms, which is 0 if there are none.
func Sum(terms ...Expr) Expr {
	sum := zero
	for _, t := range terms {
		sum = sum.Add(t)
	}
	return sum
}

// Mul returns e * f.
func (e Expr) Mul(f Expr) Expr {
	if k, ok := e.Number(); ok {
		return f.Scale(k)
	}
	if k, ok := f.Number(); ok {
		return e.Scale(k)
	}
	j, a := e.smallFactor()
	k, b := f.smallFactor()
	return commuting(OpMul, a, b).Scale(j * k)
}

// Div returns e / f.
func (e Expr) Div(f Expr) Expr {
	if f.Op() == OpConst && e.Op() == OpConst {
		return apply(OpDiv, e, f)
	}
	if k, ok := f.Number(); ok {
		return e.Scale(1 / k)
	}
	k, a := e.smallFactor()
	return apply(OpDiv, a, f).Scale(k)
}

// Pow returns e to the power f. A whole constant power is a product, so e may then be negative.
func (e Expr) Pow(f Expr) Expr {
	n, ok := f.Number()
	switch {
	case !ok || e.Op() == OpConst || n != math.Trunc(n) || math.Abs(n) > 1024:
		return apply(OpPow, e, f)
	case n < 0:
		return one.Div(e.Pow(f.Neg()))
	case n == 0:
		return one
	case math.Mod(n, 2) == 1:
		return e.Pow(Const(n - 1)).Mul(e)
	}
	half := e.Pow(Const(n / 2))
	return half.Mul(half)
}

// IfPositive returns otherwise where e <= 0, and then elsewhere. The branch not taken has no
// effect on the value or on its derivatives by [Diff] and [Expand], even if it is NaN.
func (e Expr) IfPositive(then, otherwise Expr) Expr {
	if test, ok := e.Number(); ok {
		if test <= 0 {
			return otherwise
		}
		return then
	}
	if then == otherwise {
		return then
	}
	return apply(OpIfPositive, e, then, otherwise)
}
