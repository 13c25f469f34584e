package kernel

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/expr"
)

// Kind is a class of values that programs read or write. A back end decides where each one lives.
type Kind string

// The kinds. An adjoint is the derivative of the loss by the value of that name.
const (
	Column       Kind = "column" // one of the batch's Columns, at this point
	Param        Kind = "param"  // one of the stage's Params
	ParamAdjoint Kind = "dparam" // a write adds to it
	Pre          Kind = "pre"    // a channel of a neuron before its bias and activation
	PreAdjoint   Kind = "dpre"
	Post         Kind = "post" // a channel of a neuron after its activation
	PostAdjoint  Kind = "dpost"
	Saved        Kind = "saved" // a costly value that Forward leaves for Backward
	Out          Kind = "out"   // a channel of a network's output, before its bias; a write adds to it
	OutAdjoint   Kind = "dout"
	Residual     Kind = "residual"
	Seed         Kind = "seed" // the adjoint of a residual

	Weight    Kind = "weight" // these four are the update rule's
	Gradient  Kind = "gradient"
	Moment    Kind = "moment"
	Scheduled Kind = "scheduled"

	Statistic Kind = "statistic" // 0 is the mean of the squared residuals, and 1 their variance
	Loss      Kind = "loss"      // 0 is a term's loss, and 1 and 2 its derivatives by the statistics
)

// Slot is one value of a kind. Slots are the only symbols in a program, so no name that a user
// chose can reach generated source.
type Slot struct {
	Kind  Kind
	Index int
}

func (k Kind) at(i int) expr.Expr { return expr.Var(fmt.Sprintf("%s#%d", k, i)) }

func slotOf(symbol expr.Expr) Slot {
	kind, digits, _ := strings.Cut(symbol.Name(), "#")
	index, err := strconv.Atoi(digits)
	if err != nil {
		panic("kernel: a program uses " + symbol.String())
	}
	return Slot{Kind(kind), index}
}

// Write gives a slot a value.
type Write struct {
	To    Slot
	Value expr.Expr
}

// Program is straight-line scalar code. It reads all that it needs before it writes anything.
type Program []Write

func writes(kind Kind, values []expr.Expr) (p Program) {
	for i, v := range values {
		p = append(p, Write{Slot{kind, i}, v})
	}
	return p
}

func (p Program) values() []expr.Expr {
	values := make([]expr.Expr, len(p))
	for i, w := range p {
		values[i] = w.Value
	}
	return values
}

func (p Program) rewrite(f func(expr.Expr) expr.Expr) Program {
	p = slices.Clone(p)
	for i := range p {
		p[i].Value = f(p[i].Value)
	}
	return p
}

// Without returns p without its writes of one kind.
func (p Program) Without(kind Kind) Program {
	return slices.DeleteFunc(slices.Clone(p), func(w Write) bool { return w.To.Kind == kind })
}

// Operations returns the number of arithmetic operations and function calls in p.
func (p Program) Operations() (n int) {
	for _, e := range expr.Sort(p.values()...) {
		if len(e.Args()) > 0 {
			n++
		}
	}
	return n
}

// Dialect is a type to compute in, in a language of the C family.
type Dialect struct {
	Type   string
	Number string // the format that makes a value of Type from a double literal
	Prefix string // of the functions, which are named after their [expr.Op]
}

// Doubles and Reals are the scalar dialects, for use in a [Source].
var (
	Doubles = Dialect{"double", "(%s)", ""}
	Reals   = Dialect{"real", "(real)(%s)", ""}
)

// Places says where slots live. The instance argument tells the copies of a program apart.
type Places struct {
	Read  func(s Slot, instance int) string               // returns an expression
	Write func(s Slot, instance int, value string) string // returns a statement
}

// Print returns the statements of some copies of p, interleaved so that their latencies overlap.
func (p Program) Print(d Dialect, copies int, places Places) string {
	var b strings.Builder
	numbers := map[expr.Expr]int{}
	name := func(e expr.Expr, instance int) string {
		if x, ok := e.Number(); ok {
			return fmt.Sprintf(d.Number, literal(x))
		}
		return fmt.Sprintf("t%d_%d", numbers[e], instance)
	}
	for _, e := range expr.Sort(p.values()...) {
		if e.Op() == expr.OpConst {
			continue
		}
		numbers[e] = len(numbers)
		for c := range copies {
			var operands []string
			for _, a := range e.Args() {
				operands = append(operands, name(a, c))
			}
			var value string
			switch k, _ := e.Factor(); {
			case e.IsSymbol():
				value = places.Read(slotOf(e), c)
			case k == -1:
				value = "-" + operands[1]
			case e.Op() == expr.OpAdd || e.Op() == expr.OpMul || e.Op() == expr.OpDiv:
				value = strings.Join(operands, " "+e.Op().String()+" ")
			default:
				value = fmt.Sprintf("%s%v(%s)", d.Prefix, e.Op(), strings.Join(operands, ", "))
			}
			fmt.Fprintf(&b, "const %s %s = %s;\n", d.Type, name(e, c), value)
		}
	}
	for _, w := range p {
		for c := range copies {
			b.WriteString(places.Write(w.To, c, name(w.Value, c)) + "\n")
		}
	}
	return b.String()
}

func literal(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return fmt.Sprintf("%d.0 / 0.0", map[float64]int{math.Inf(1): 1, math.Inf(-1): -1}[x])
	}
	return strconv.FormatFloat(x, 'e', -1, 64)
}
