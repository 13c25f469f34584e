// Package expr holds scalar expressions: residuals, activations and update rules.
//
// Expressions are interned: two that are built alike are equal under ==, so common parts are shared
// and an [Expr] serves as a map key. Building simplifies as it goes, by the rules of real numbers
// (x - x and 0 * x are 0). Expressions never change, and are safe for concurrent use.
package expr

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"unique"
)

// Expr is an expression. The zero value is no expression, and is not the number 0.
type Expr struct{ node unique.Handle[node] }

type node struct {
	op   Op
	args [3]Expr
	bits uint64 // of a constant, so that NaN equals itself
	name string
	data any // the Function of a call, or the Extent of an integral
	// hash depends on structure alone. It orders the operands of sums and products the same way
	// in every process, so that generated code and its rounding repeat.
	hash uint64
}

func intern(n node, args ...Expr) Expr {
	key := binary.LittleEndian.AppendUint64([]byte{byte(n.op)}, n.bits)
	for i, a := range args {
		n.args[i] = a
		key = binary.LittleEndian.AppendUint64(key, a.hash())
	}
	h := fnv.New64a()
	h.Write(append(key, n.name...))
	n.hash = h.Sum64()
	return Expr{unique.Make(n)}
}

func (e Expr) get() node {
	if e == (Expr{}) {
		panic("expr: use of the zero Expr; the number 0 is Const(0)")
	}
	return e.node.Value()
}

func (e Expr) hash() uint64 { return e.get().hash }

// Const returns the number x.
func Const(x float64) Expr {
	if x == 0 {
		x = 0 // not -0
	}
	return intern(node{op: OpConst, bits: math.Float64bits(x)})
}

var zero, one = Const(0), Const(1)

// Var returns the variable of that name.
func Var(name string) Expr { return intern(node{op: OpVar, name: name}) }

// Field returns the unknown function of that name. It may depend on every variable.
func Field(name string) Expr { return intern(node{op: OpField, name: name}) }

// D returns the derivative of e by each variable in turn: u.D(x, x) is u_xx. It only records the
// derivative. [Expand] works it out.
func (e Expr) D(variables ...Expr) Expr {
	for _, v := range variables {
		e = intern(node{op: OpD}, e, v)
	}
	return e
}

// Op returns the operation at the root of e.
func (e Expr) Op() Op { return e.get().op }

// Args returns the operands of the operation at the root of e.
func (e Expr) Args() []Expr {
	n := e.get()
	return n.args[:ops[n.op].arity]
}

func (e Expr) arg(i int) Expr { return e.get().args[i] }

// Name returns the name of a variable or a field.
func (e Expr) Name() string { return e.get().name }

// Number returns the value of a constant, and whether e is one.
func (e Expr) Number() (float64, bool) {
	n := e.get()
	return math.Float64frombits(n.bits), n.op == OpConst
}

// IsZero reports whether e is the number 0.
func (e Expr) IsZero() bool { return e == zero }
