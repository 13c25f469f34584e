package autograd

import (
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/torch"
)

// depths returns the most derivatives that are taken of each part of some expressions.
func depths(roots []expr.Expr) map[expr.Expr]int {
	depths := map[expr.Expr]int{}
	for _, e := range slices.Backward(expr.Sort(roots...)) {
		depth := depths[e]
		if e.Op() == expr.OpD {
			depth++
		}
		for _, a := range e.Args() {
			depths[a] = max(depths[a], depth)
		}
	}
	return depths
}

// expansion is the arguments of a call, for a Taylor polynomial about their present values.
type expansion struct {
	options torch.Options
	values  [3][]float64
	offsets [3]torch.Tensor // each argument less its detached self, which is 0 but carries the gradient; none for a number
}

// call returns a function that libtorch does not have. Its Taylor polynomial has the same value and derivatives, up to
// those by the variables that the terms take, and one more by the weights.
func (ev *evaluator) call(e expr.Expr) torch.Tensor {
	x := expansion{options: ev.options}
	for i, a := range e.Args() {
		t := ev.value(a).Expand(ev.chunk.points)
		if x.values[i] = t.Values(); a.Op() != expr.OpConst {
			x.offsets[i] = t.Sub(t.Detach())
		}
	}
	return x.polynomial(e.Function(), 0, 0, ev.chunk.depths[e]+1)
}

// polynomial returns f's, to some order, in one argument and those after it, by Horner's rule. The function is already
// a derivative by that argument, taken some times.
func (x *expansion) polynomial(f expr.Function, arg, taken, order int) torch.Tensor {
	if arg == len(x.values) {
		values := make([]float64, len(x.values[0]))
		for i := range values {
			values[i] = f.At(x.values[0][i], x.values[1][i], x.values[2][i])
		}
		return torch.FromSlice(x.options, values)
	}
	sum := x.polynomial(f, arg+1, 0, order)
	if order == 0 || x.offsets[arg] == (torch.Tensor{}) || f.Slope(arg) == nil {
		return sum
	}
	return sum.Add(x.polynomial(f.Slope(arg), arg, taken+1, order-1).Mul(x.offsets[arg]).Scale(1 / float64(taken+1)))
}
