package expr

import "math"

// Op is the operation at the root of an expression.
type Op uint8

// The operations. A difference is a sum with a product by -1. A constant factor is a product's
// first operand.
const (
	OpConst Op = iota
	OpVar
	OpField
	OpD
	OpAdd
	OpMul
	OpDiv
	OpPow
	OpIfPositive
	OpSqrt
	OpExp
	OpLog
	OpSin
	OpCos
	OpTanh
	OpSigmoid
	OpSoftplus
	OpAtan
	OpErf
	OpFloor
	OpCall
	OpIntegral
)

func (op Op) String() string { return ops[op].name }

type operation struct {
	name  string
	arity int
	eval  func(a, b, c float64) float64
}

func function(name string, f func(float64) float64) operation {
	return operation{name, 1, func(x, _, _ float64) float64 { return f(x) }}
}

var ops = [...]operation{
	OpConst: {name: "const"},
	OpVar:   {name: "var"},
	OpField: {name: "field"},
	OpD:     {name: "D", arity: 2},
	OpAdd:   {"+", 2, func(a, b, _ float64) float64 { return a + b }},
	OpMul:   {"*", 2, func(a, b, _ float64) float64 { return a * b }},
	OpDiv:   {"/", 2, func(a, b, _ float64) float64 { return a / b }},
	OpPow:   {"pow", 2, func(a, b, _ float64) float64 { return math.Pow(a, b) }},
	OpIfPositive: {"ifpositive", 3, func(test, then, otherwise float64) float64 {
		if test <= 0 {
			return otherwise
		}
		return then
	}},
	OpSqrt:     function("sqrt", math.Sqrt),
	OpExp:      function("exp", math.Exp),
	OpLog:      function("log", math.Log),
	OpSin:      function("sin", math.Sin),
	OpCos:      function("cos", math.Cos),
	OpTanh:     function("tanh", math.Tanh),
	OpSigmoid:  function("sigmoid", func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
	OpSoftplus: function("softplus", func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }),
	OpAtan:     function("atan", math.Atan),
	OpErf:      function("erf", math.Erf),
	OpFloor:    function("floor", math.Floor),
	OpCall:     {name: "call", arity: 3},
	OpIntegral: {name: "integral", arity: 1},
}

// apply returns op of args, worked out if they are all constants.
func apply(op Op, args ...Expr) Expr {
	var x [3]float64
	for i, a := range args {
		var ok bool
		if x[i], ok = a.Number(); !ok {
			return intern(node{op: op}, args...)
		}
	}
	return Const(ops[op].eval(x[0], x[1], x[2]))
}

// Sqrt returns the square root.
func (e Expr) Sqrt() Expr { return apply(OpSqrt, e) }

// Exp returns the exponential.
func (e Expr) Exp() Expr { return apply(OpExp, e) }

// Log returns the natural logarithm.
func (e Expr) Log() Expr { return apply(OpLog, e) }

// Sin returns the sine.
func (e Expr) Sin() Expr { return apply(OpSin, e) }

// Cos returns the cosine.
func (e Expr) Cos() Expr { return apply(OpCos, e) }

// Tanh returns the hyperbolic tangent.
func (e Expr) Tanh() Expr { return apply(OpTanh, e) }

// Sigmoid returns 1 / (1 + exp(-e)), which never overflows.
func (e Expr) Sigmoid() Expr { return apply(OpSigmoid, e) }

// Softplus returns log(1 + exp(e)), which never overflows.
func (e Expr) Softplus() Expr { return apply(OpSoftplus, e) }

// Atan returns the arctangent.
func (e Expr) Atan() Expr { return apply(OpAtan, e) }

// Erf returns the error function.
func (e Expr) Erf() Expr { return apply(OpErf, e) }

// Floor rounds down. Its derivative is 0.
func (e Expr) Floor() Expr { return apply(OpFloor, e) }

// Relu returns max(e, 0). Its derivative at 0 is 0.
func (e Expr) Relu() Expr { return e.IfPositive(e, zero) }

// Step returns 1 where e is positive and 0 elsewhere. Its derivative is 0.
func (e Expr) Step() Expr { return e.IfPositive(one, zero) }

// Value is the arithmetic that [Expr] and torch.Tensor share. A generic function over it runs on
// tensors, and can also be read by the kernel compiler.
type Value[T any] interface {
	Add(T) T
	Sub(T) T
	Mul(T) T
	Div(T) T
	Pow(T) T
	Neg() T
	Scale(float64) T
	Shift(float64) T
	Sqrt() T
	Exp() T
	Log() T
	Sin() T
	Cos() T
	Tanh() T
	Sigmoid() T
	Softplus() T
	Atan() T
	Erf() T
	Floor() T
	Relu() T
	Step() T
	IfPositive(then, otherwise T) T
}

// Apply returns op of args, for any op but a constant, a variable, a field, a derivative, a call or an integral.
func Apply[T Value[T]](op Op, args []T) T {
	switch op {
	case OpAdd:
		return args[0].Add(args[1])
	case OpMul:
		return args[0].Mul(args[1])
	case OpDiv:
		return args[0].Div(args[1])
	case OpPow:
		return args[0].Pow(args[1])
	case OpIfPositive:
		return args[0].IfPositive(args[1], args[2])
	case OpSqrt:
		return args[0].Sqrt()
	case OpExp:
		return args[0].Exp()
	case OpLog:
		return args[0].Log()
	case OpSin:
		return args[0].Sin()
	case OpCos:
		return args[0].Cos()
	case OpTanh:
		return args[0].Tanh()
	case OpSigmoid:
		return args[0].Sigmoid()
	case OpSoftplus:
		return args[0].Softplus()
	case OpAtan:
		return args[0].Atan()
	case OpErf:
		return args[0].Erf()
	case OpFloor:
		return args[0].Floor()
	default:
		panic("expr: cannot apply " + op.String())
	}
}
