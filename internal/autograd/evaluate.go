package autograd

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

// evaluator turns expressions into tensors on one chunk of points, each of them once.
type evaluator struct {
	model   *plan.Model
	chunk   chunk
	options torch.Options
	known   map[expr.Expr]torch.Tensor

	// Inside a branch: the evaluator around it, and 1 at the points where it is taken.
	outer *evaluator
	taken torch.Tensor
}

func newEvaluator(m *plan.Model, c chunk) *evaluator {
	return &evaluator{model: m, chunk: c, options: m.Weights.Options(), known: map[expr.Expr]torch.Tensor{}}
}

func (ev *evaluator) value(e expr.Expr) torch.Tensor {
	t, ok := ev.known[e]
	if !ok {
		t = ev.compute(e)
		ev.known[e] = t
	}
	return t
}

func (ev *evaluator) compute(e expr.Expr) torch.Tensor {
	args := e.Args()
	switch e.Op() {
	case expr.OpConst:
		x, _ := e.Number()
		return torch.Scalar(ev.options, x)
	case expr.OpVar, expr.OpField:
		if ev.outer != nil {
			return ev.gate(ev.outer.value(e))
		}
		return ev.fromModel(e)
	case expr.OpD:
		ev.differentiate(args[0])
		return ev.known[e]
	case expr.OpIfPositive:
		test := ev.value(args[0]).Detach()
		taken := test.IfPositive(ev.value(expr.Const(1)), ev.value(expr.Const(0)))
		return test.IfPositive(ev.branch(taken).value(args[1]), ev.branch(taken.Neg().Shift(1)).value(args[2]))
	case expr.OpCall:
		return ev.call(e)
	default:
		if k, rest := e.Factor(); k != 1 {
			return ev.value(rest).Scale(k)
		}
		operands := make([]torch.Tensor, len(args))
		for i, a := range args {
			operands[i] = ev.value(a)
		}
		return expr.Apply(e.Op(), operands)
	}
}

// differentiate makes known every derivative of e that the chunk uses. Points do not affect each
// other, so the gradient of their sum is each one's own derivative.
func (ev *evaluator) differentiate(e expr.Expr) {
	var columns []torch.Tensor
	for _, v := range ev.chunk.by[e] {
		columns = append(columns, ev.chunk.columns[v])
	}
	for i, slope := range torch.Grad(ev.value(e).Sum(), columns, true) {
		ev.known[e.D(ev.chunk.by[e][i])] = ev.gate(slope)
	}
}

func (ev *evaluator) branch(taken torch.Tensor) *evaluator {
	inner := newEvaluator(ev.model, ev.chunk)
	inner.outer, inner.taken = ev, taken
	return inner
}

// gate lets no gradient out of a branch at the points where it is not taken. torch.where alone
// would pass on 0 times the branch's slope, and that may be NaN.
func (ev *evaluator) gate(t torch.Tensor) torch.Tensor {
	if ev.outer == nil {
		return t
	}
	return ev.taken.IfPositive(t, t.Detach())
}

func (ev *evaluator) fromModel(e expr.Expr) torch.Tensor {
	if column, ok := ev.chunk.columns[e]; ok {
		return column
	}
	if unknown, ok := ev.model.Unknown(e); ok {
		return unknown
	}
	index, _ := ev.model.Output(e)
	network, n := ev.model.Networks[index], ev.chunk.points
	var inputs []torch.Tensor
	for _, input := range network.Inputs {
		inputs = append(inputs, ev.value(input).Expand(n).Reshape(n, 1))
	}
	outputs := network.Module.Forward(torch.Cat(inputs, 1))
	if want := []int{n, len(network.Fields)}; !slices.Equal(outputs.Shape(), want) {
		panic(&torch.Error{Message: fmt.Sprintf("the network for %v returned shape %v, not %v", e, outputs.Shape(), want)})
	}
	for i, field := range network.Fields {
		ev.known[field] = outputs.Select(1, i)
	}
	return ev.known[e]
}
