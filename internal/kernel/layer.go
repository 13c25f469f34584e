package kernel

import (
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
)

// pass lowers a network's hidden layers. Its reads are the Out slots from firstOut on.
func (l *lowering) pass(pass plan.Pass, inputs []expr.Expr, mlp *models.MLP, firstOut int) Pass {
	lowered := Pass{Channels: len(pass.Channels)}
	for i, activation := range mlp.Activations {
		linear := mlp.Layers[i]
		layer := Layer{Width: linear.Bias.Numel()}
		bind := l.binder(&layer.Stage, nil)

		var pre, z []expr.Expr
		if i == 0 {
			z = l.inputLayer(&layer, pass, inputs, linear, bind)
		} else {
			layer.Matrix = l.matrix(linear)
			pre = Pre.first(len(pass.Channels))
			z = slices.Clone(pre)
		}
		z[0] = z[0].Add(layer.param(l.offsets[linear.Bias], 1))

		post := activate(pass, z, l.activation(&layer, activation), bind)
		layer.Forward = writes(Post, post)
		if i == len(mlp.Activations)-1 {
			layer.Forward = nil
			for r, read := range pass.Reads {
				weight := layer.param(l.offsets[mlp.Layers[i+1].Weight]+read.Output*layer.Width, 1)
				layer.Forward = append(layer.Forward, Write{Slot{Out, firstOut + r}, weight.Mul(post[read.Channel])})
			}
		}
		if !l.forwardOnly {
			layer.differentiate(pre)
			layer.shareReciprocals()
		}
		lowered.Layers = append(lowered.Layers, layer)
	}
	return lowered
}

// inputLayer returns the channels of a first-layer neuron, without its bias. Where the inputs are
// plain variables their derivatives are 0 or 1, and most of this simplifies away.
func (l *lowering) inputLayer(layer *Layer, pass plan.Pass, inputs []expr.Expr, linear *models.Linear, bind func(expr.Expr) expr.Expr) (z []expr.Expr) {
	for _, channel := range pass.Channels {
		var terms []expr.Expr
		for i, input := range inputs {
			var parts []expr.Expr
			for _, part := range channel {
				parts = append(parts, part.Coefficient.Mul(expr.Expand(input.D(part.Partial...))))
			}
			terms = append(terms, layer.param(l.offsets[linear.Weight]+i, len(inputs)).Mul(bind(expr.Sum(parts...))))
		}
		z = append(z, expr.Sum(terms...))
	}
	return z
}

// activation returns a layer's activation as a function, with its shape parameters in place.
func (l *lowering) activation(layer *Layer, n *models.Nonlinearity) func(expr.Expr) expr.Expr {
	shape, perNeuron := make([]expr.Expr, n.Activation.ShapeSize()), len(n.Shape.Shape()) == 2
	for i := range shape {
		if perNeuron {
			shape[i] = layer.param(l.offsets[n.Shape]+i*layer.Width, 1)
		} else {
			shape[i] = layer.param(l.offsets[n.Shape]+i, 0)
		}
	}
	return func(z expr.Expr) expr.Expr { return n.Activation.Trace(z, shape) }
}

// differentiate derives Backward from Forward.
func (layer *Layer) differentiate(pre []expr.Expr) {
	adjointOf := map[Kind]Kind{Post: PostAdjoint, Out: OutAdjoint}
	var terms []expr.Expr
	for _, w := range layer.Forward {
		terms = append(terms, adjointOf[w.To.Kind].at(w.To.Index).Mul(w.Value))
	}
	gradient := expr.Gradient(expr.Sum(terms...), slices.Concat(pre, layer.params()))
	layer.Backward = slices.Concat(writes(PreAdjoint, gradient[:len(pre)]), writes(ParamAdjoint, gradient[len(pre):]))
}

// shareReciprocals turns several divisions by one value into one division and products.
func (layer *Layer) shareReciprocals() {
	uses := map[expr.Expr]int{}
	for _, e := range expr.Sort(slices.Concat(layer.Forward, layer.Backward).values()...) {
		if e.Op() == expr.OpDiv {
			uses[e.Args()[1]]++
		}
	}
	share := expr.Memo(func(e expr.Expr, share func(expr.Expr) expr.Expr) expr.Expr {
		if args := e.Args(); e.Op() == expr.OpDiv && uses[args[1]] > 1 {
			return share(args[0]).Mul(expr.Const(1).Div(share(args[1])))
		}
		return e.MapArgs(share)
	})
	layer.Forward, layer.Backward = layer.Forward.rewrite(share), layer.Backward.rewrite(share)
}

// Saving returns the layer with a Backward that reads the quotients and function values that Forward
// worked out, and whatever it wrote to Post. Sums and products are cheaper to work out again than to store.
func (layer Layer) Saving() Layer {
	varies := expr.Memo(func(e expr.Expr, varies func(expr.Expr) bool) bool {
		return e.IsSymbol() && slotOf(e).Kind != Param || slices.ContainsFunc(e.Args(), varies)
	})
	costly := map[expr.Expr]bool{}
	for _, e := range expr.Sort(layer.Forward.values()...) {
		cheap := []expr.Op{expr.OpVar, expr.OpAdd, expr.OpMul, expr.OpIfPositive}
		costly[e] = varies(e) && !slices.Contains(cheap, e.Op())
	}
	var saved []expr.Expr
	layer.Backward = layer.Backward.rewrite(expr.Memo(func(e expr.Expr, reuse func(expr.Expr) expr.Expr) expr.Expr {
		if i := slices.IndexFunc(layer.Forward, func(w Write) bool { return w.To.Kind == Post && w.Value == e }); i >= 0 && varies(e) {
			return Post.at(layer.Forward[i].To.Index)
		}
		if costly[e] {
			return Saved.at(indexIn(&saved, e))
		}
		return e.MapArgs(reuse)
	}))
	layer.Forward, layer.Saved = slices.Concat(layer.Forward, writes(Saved, saved)), len(saved)
	return layer
}
