package expr

import (
	"fmt"
	"maps"
	"slices"
)

// Func is a list of expressions made ready to evaluate in float64. It is not safe for concurrent use.
type Func struct {
	values  []float64 // the registers: the inputs, and then constants and parts
	steps   []step
	outputs []int
	inputs  int
	columns [][]float64 // the registers again, for a run of points
}

type step struct {
	op   Op
	eval func(a, b, c float64) float64
	args [3]int
	to   int
}

// Compile prepares outputs as functions of the symbols in inputs. Any other symbol is an error. It works out
// the derivative of a formula, but that of a field is a symbol.
func Compile(inputs, outputs []Expr) (*Func, error) {
	if slices.ContainsFunc(Symbols(outputs...), func(e Expr) bool { of, _ := e.Derivative(); return !of.IsSymbol() || of != e && of.Op() == OpIntegral }) {
		outputs = slices.Clone(outputs)
		for i, e := range outputs {
			outputs[i] = Expand(e)
		}
	}
	f := &Func{values: make([]float64, len(inputs)), inputs: len(inputs)}
	parts, places, uses := SortUntil(Expr.IsSymbol, outputs...), map[Expr]int{}, map[Expr]int{}
	for _, e := range parts {
		for _, a := range e.Args() {
			uses[a]++
		}
	}
	for _, e := range outputs {
		uses[e]++
	}
	var spare []int // registers whose parts have no use left
	for _, e := range parts {
		if e.IsSymbol() {
			if places[e] = slices.Index(inputs, e); places[e] < 0 {
				return nil, fmt.Errorf("%v has no value here", e)
			}
			continue
		}
		s := step{op: e.Op(), eval: ops[e.Op()].eval}
		if s.op == OpCall {
			s.eval = e.Function().At
		}
		for i, a := range e.Args() {
			s.args[i] = places[a]
			if uses[a]--; uses[a] == 0 && !a.IsSymbol() && a.Op() != OpConst {
				spare = append(spare, places[a])
			}
		}
		x, constant := e.Number()
		if constant || len(spare) == 0 {
			s.to, f.values = len(f.values), append(f.values, x)
		} else {
			s.to, spare = spare[len(spare)-1], spare[:len(spare)-1]
		}
		if places[e] = s.to; !constant {
			f.steps = append(f.steps, s)
		}
	}
	for _, e := range outputs {
		f.outputs = append(f.outputs, places[e])
	}
	return f, nil
}

// Clone returns the same function, for another goroutine.
func (f *Func) Clone() *Func {
	return &Func{values: slices.Clone(f.values), steps: f.steps, outputs: f.outputs, inputs: f.inputs}
}

// Eval writes the value of each output to out, given that of each input.
func (f *Func) Eval(out, in []float64) {
	v := f.values
	copy(v, in[:f.inputs])
	for _, s := range f.steps {
		v[s.to] = s.eval(v[s.args[0]], v[s.args[1]], v[s.args[2]])
	}
	for i, place := range f.outputs {
		out[i] = v[place]
	}
}

// EvalColumns is [Func.Eval] at each point of some columns, and is several times faster for each.
// The columns of out have the same length, and none of in is shorter.
func (f *Func) EvalColumns(out, in [][]float64) {
	const run = 128 // points, so that the registers stay in the cache
	if f.columns == nil {
		f.columns = make([][]float64, len(f.values))
		for i := f.inputs; i < len(f.values); i++ {
			f.columns[i] = slices.Repeat(f.values[i:i+1], run)
		}
	}
	for start := 0; len(out) > 0 && start < len(out[0]); start += run {
		n := min(run, len(out[0])-start)
		for i := range f.inputs {
			f.columns[i] = in[i][start:]
		}
		for _, s := range f.steps {
			s.apply(f.columns[s.to][:n], f.columns[s.args[0]], f.columns[s.args[1]], f.columns[s.args[2]])
		}
		for i, place := range f.outputs {
			copy(out[i][start:], f.columns[place][:n])
		}
	}
}

func (s step) apply(to, a, b, c []float64) {
	a, b, c = a[:len(to)], b[:len(to)], c[:len(to)]
	switch s.op {
	case OpAdd:
		for i := range to {
			to[i] = a[i] + b[i]
		}
	case OpMul:
		for i := range to {
			to[i] = a[i] * b[i]
		}
	case OpDiv:
		for i := range to {
			to[i] = a[i] / b[i]
		}
	default:
		for i := range to {
			to[i] = s.eval(a[i], b[i], c[i])
		}
	}
}

// Evaluate returns each output at each point of some columns, which have the same length. With no
// columns there is one point.
func Evaluate(columns map[Expr][]float64, outputs ...Expr) ([][]float64, error) {
	inputs, n := slices.Collect(maps.Keys(columns)), 1
	f, err := Compile(inputs, outputs)
	if err != nil {
		return nil, err
	}
	given := make([][]float64, len(inputs))
	for i, symbol := range inputs {
		given[i], n = columns[symbol], len(columns[symbol])
	}
	values := make([][]float64, len(outputs))
	for j := range values {
		values[j] = make([]float64, n)
	}
	f.EvalColumns(values, given)
	return values, nil
}
