package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// lowering is the state of [Lower].
type lowering struct {
	model   *plan.Model
	offsets map[torch.Tensor]int // of each parameter in the weights
	columns []expr.Expr          // of the batch in hand

	learned func(expr.Expr) bool // whether an expression depends on the weights

	forwardOnly bool
}

func newLowering(m *plan.Model) (*lowering, error) {
	l, offset := &lowering{model: m, offsets: map[torch.Tensor]int{}}, 0
	l.learned = expr.Memo(func(e expr.Expr, learned func(expr.Expr) bool) bool {
		_, unknown := m.Unknown(e)
		return unknown || e.Op() == expr.OpField || slices.ContainsFunc(e.Args(), learned)
	})
	for _, t := range m.Parameters {
		l.offsets[t] = offset
		offset += t.Numel()
	}
	for _, n := range m.Networks {
		if n.MLP == nil || slices.ContainsFunc(n.MLP.Activations, func(a *models.Nonlinearity) bool { return !a.Activation.Traceable() }) {
			return nil, fmt.Errorf("%w for %v", ErrOpaque, n.Fields[0])
		}
	}
	return l, nil
}

func (l *lowering) matrix(layer *models.Linear) Matrix {
	shape := layer.Weight.Shape()
	return Matrix{l.offsets[layer.Weight], shape[0], shape[1]}
}

// batch lowers one, given its [plan.Model.Passes], which it overwrites.
func (l *lowering) batch(b plan.Batch, passes []plan.Pass, residuals []expr.Expr) Batch {
	l.columns = nil
	batch := Batch{Points: b.Points.Len(), Typical: cmp.Or(b.Typical, b.Points.Len()), Terms: len(b.Terms)}
	given := l.liftGiven(passes, residuals)
	point, reads := &batch.Point, map[expr.Expr]expr.Expr{}
	var outs []expr.Expr
	for _, pass := range passes {
		network := l.model.Networks[pass.Network]
		mlp := network.MLP
		batch.Passes = append(batch.Passes, l.pass(pass, network.Inputs, mlp, len(outs)))
		for _, read := range pass.Reads {
			out := Out.at(len(outs))
			outs, reads[read.Symbol] = append(outs, out), out
			if read.Channel == 0 {
				bias := mlp.Layers[len(mlp.Activations)].Bias
				reads[read.Symbol] = out.Add(point.param(l.offsets[bias]+read.Output, 0))
			}
		}
	}
	bind := l.binder(point, reads)
	for i, r := range residuals {
		residuals[i] = bind(r)
	}
	// Forward mode, so that a branch not taken cannot leak a NaN.
	adjoint := func(symbol expr.Expr) expr.Expr {
		sum := expr.Const(0)
		for i, r := range residuals {
			sum = sum.Add(expr.Diff(r, symbol).Mul(Seed.at(i)))
		}
		return sum
	}
	point.Forward = writes(Residual, residuals)
	if !l.forwardOnly {
		point.Backward = slices.Concat(writes(OutAdjoint, outs), writes(ParamAdjoint, point.params())).rewrite(adjoint)
	}
	for _, column := range l.columns {
		batch.Columns = append(batch.Columns, given(column))
	}
	batch.Outs = len(outs)
	return batch
}

// param returns the stage's symbol for a place in the weights.
func (s *Stage) param(offset, stride int) expr.Expr {
	return Param.at(indexIn(&s.Params, Place{offset, stride}))
}

func (s *Stage) params() []expr.Expr { return Param.first(len(s.Params)) }

func (k Kind) first(n int) (symbols []expr.Expr) {
	for i := range n {
		symbols = append(symbols, k.at(i))
	}
	return symbols
}

// indexIn returns the index of item in list, adding it if need be.
func indexIn[T comparable](list *[]T, item T) int {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
	return slices.Index(*list, item)
}

// binder returns a function that puts an expression of the problem in terms of slots: networks'
// outputs by the table, unknowns as the stage's params, and each largest part that depends on the
// points alone as a column.
func (l *lowering) binder(s *Stage, reads map[expr.Expr]expr.Expr) func(expr.Expr) expr.Expr {
	return expr.Memo(func(e expr.Expr, bind func(expr.Expr) expr.Expr) expr.Expr {
		if read, ok := reads[e]; ok {
			return read
		}
		if unknown, ok := l.model.Unknown(e); ok {
			return s.param(l.offsets[unknown], 0)
		}
		if e.Op() != expr.OpConst && !l.learned(e) {
			return Column.at(indexIn(&l.columns, e))
		}
		return e.MapArgs(bind)
	})
}
