package expr

import (
	"strconv"
	"strings"
)

// String returns e as a formula. A part that is shared is written out at each use.
func (e Expr) String() string {
	switch e.Op() {
	case OpConst:
		x, _ := e.Number()
		return strconv.FormatFloat(x, 'g', -1, 64)
	case OpVar, OpField:
		return e.Name()
	case OpAdd:
		a, b := e.arg(0), e.arg(1)
		if k, _ := a.Factor(); k < 0 {
			a, b = b, a
		}
		if k, _ := b.Factor(); k < 0 {
			return a.String() + " - " + b.Neg().operand(OpAdd)
		}
		return a.String() + " + " + b.String()
	case OpMul:
		if e.arg(0) == Const(-1) {
			return "-" + e.arg(1).operand(OpAdd)
		}
		return e.arg(0).operand(OpAdd) + "*" + e.arg(1).operand(OpAdd)
	case OpDiv:
		return e.arg(0).operand(OpAdd) + "/" + e.arg(1).operand(OpDiv)
	default:
		return e.call()
	}
}

// operand returns e in brackets if its operator is one of those from OpAdd to loosest.
func (e Expr) operand(loosest Op) string {
	if OpAdd <= e.Op() && e.Op() <= loosest {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func (e Expr) call() string {
	if of, by := e.Derivative(); of.Op() == OpField {
		name := of.Name() + "_"
		for _, v := range by {
			name += v.String()
		}
		return name
	}
	var args []string
	for _, a := range e.Args() {
		args = append(args, a.String())
	}
	switch e.Op() {
	case OpCall:
		return e.Function().String()
	case OpIntegral:
		return e.Name() + " of " + args[0]
	default:
	}
	return e.Op().String() + "(" + strings.Join(args, ", ") + ")"
}
