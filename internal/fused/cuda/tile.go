package cuda

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/internal/kernel"
)

// forward takes a tile through every network, as far as its Outs.
func (l *layout) forward(t tile) (code phases) {
	for p, pass := range t.Passes {
		for i, layer := range pass.Layers {
			if i > 0 {
				weights := l.weights(layer.Matrix)
				weights.extent, weights.alongDepth = layer.Matrix.Rows, true
				code = append(code, l.product(product{
					left: weights, right: l.panel(pass, t.post), depth: layer.Matrix.Columns,
					out: t.pre[p][i].String(), outStride: l.stride(pass),
				}))
			}
			code = append(code, l.neurons(t, p, i, layer.Forward))
		}
	}
	return code
}

// backward takes a tile's OutAdjoints back to the block's gradient. Only Pre was kept: a GPU works
// Post out again for less than it would cost to keep, along with the layer's adjoints.
func (l *layout) backward(t tile) (code phases) {
	for p, pass := range t.Passes {
		last := len(pass.Layers) - 1
		code = append(code, l.neurons(t, p, last, pass.Layers[last].Backward))
		for i := last; i > 0; i-- {
			m, adjoint, before := pass.Layers[i].Matrix, t.pre[p][i], pass.Layers[i-1]
			if !adjoint.shared && t.staged.shared {
				code = append(code, fmt.Sprintf("for (int i = threadIdx.x; i < %d; i += THREADS) ((Pack<%[2]d> *)%v)[i] = ((Pack<%[2]d> *)%[4]v)[i];\n",
					m.Rows*l.stride(pass)/l.pack, l.pack, t.staged, adjoint))
				adjoint = t.staged
			}
			code = append(code,
				l.product(product{left: l.weights(m), right: l.panel(pass, adjoint), depth: m.Rows, out: t.post.String(), outStride: l.stride(pass)}),
				l.neurons(t, p, i-1, slices.Concat(before.Backward, before.Forward)),
				l.byWeights(t, pass, m, adjoint))
		}
	}
	return code
}

// byWeights returns the phase that adds a matrix's gradient, from its inputs in post and its outputs' adjoints.
func (l *layout) byWeights(t tile, pass kernel.Pass, m kernel.Matrix, adjoint array) string {
	if l.task == kernel.TaskRows {
		return l.outerProducts(pass, m, adjoint, t.post)
	}
	byPoints := func(panel array, neurons int) operand {
		return operand{address: panel.String(), extent: neurons, stride: l.stride(pass), alongDepth: true, pack: l.pack}
	}
	return l.product(product{
		left: byPoints(adjoint, m.Rows), right: byPoints(t.post, m.Columns), depth: pass.Channels * lanes,
		out: fmt.Sprint("own + ", offset(m.Offset)), outStride: m.Columns, adds: true,
	})
}

// weights returns a matrix by its columns. Its rows are read where they lie, in packs as large as
// their alignment allows.
func (l *layout) weights(m kernel.Matrix) operand {
	return operand{address: fmt.Sprint("weights + ", offset(m.Offset)), extent: m.Columns, stride: m.Columns, pack: gcd(gcd(l.pack, m.Columns), m.Offset)}
}

// panel returns a panel by its channels and points.
func (l *layout) panel(pass kernel.Pass, panel array) operand {
	return operand{address: panel.String(), extent: pass.Channels * lanes, stride: l.stride(pass), pack: l.pack}
}

func (l *layout) product(p product) string {
	// The sums take a quarter of a thread's registers, which resident blocks divide between them.
	return p.blocked(16 * l.pack / l.resident).code()
}

// neurons runs a program for each neuron of a layer: a warp to a neuron, and a lane to a point.
func (l *layout) neurons(t tile, pass, layer int, p kernel.Program) string {
	stride, this := l.stride(t.Passes[pass]), t.Passes[pass].Layers[layer]
	inPanel := func(panel array) func(int) string {
		return func(c int) string { return fmt.Sprintf("%v[j * %d + %d + LANE]", panel, stride, c*lanes) }
	}
	pre, post := inPanel(t.pre[pass][layer]), inPanel(t.post)
	before, program, after := l.stage(t, p, this.Params, map[kernel.Kind]func(int) string{
		kernel.Pre: pre, kernel.PreAdjoint: pre, kernel.Post: post, kernel.PostAdjoint: post,
	})
	return fmt.Sprintf("%sROLLED for (int j = WARP; j < %d; j += WARPS) {\n%s}\n%s", before, this.Width, program, after)
}

// point runs one of the point's programs, in a scope where residual and seeds are arrays.
func (l *layout) point(t tile, p kernel.Program) string {
	before, program, after := l.stage(t, p, t.Point.Params, map[kernel.Kind]func(int) string{
		kernel.Out:      func(i int) string { return fmt.Sprintf("sum_of_warps(%v + %d)", t.outs, i*warps*lanes) },
		kernel.Residual: func(i int) string { return fmt.Sprintf("residual[%d]", i) },
		kernel.Seed:     func(i int) string { return fmt.Sprintf("seeds[%d]", i) },
	})
	return "{\nconst int j = 0;\n" + before + program + after + "}\n"
}

// stage prints a program for neuron j. What it adds up over neurons needs code before and after their loop.
func (l *layout) stage(t tile, p kernel.Program, params []kernel.Place, slots map[kernel.Kind]func(int) string) (before, program, after string) {
	slots[kernel.Column] = func(i int) string { return fmt.Sprintf("columns[%d + LANE]", i*lanes) }
	slots[kernel.OutAdjoint] = func(i int) string { return fmt.Sprintf("%v[%v + LANE]", t.outAdjoints, offset(i*lanes)) }
	slots[kernel.Param] = func(i int) string {
		return fmt.Sprintf("weights[%v + j * %d]", offset(params[i].Offset), params[i].Stride)
	}
	read := func(s kernel.Slot, _ int) string { return slots[s.Kind](s.Index) }
	write := func(s kernel.Slot, _ int, value string) string {
		total := fmt.Sprint(s.Kind, s.Index)
		switch {
		case s.Kind == kernel.Out:
			after += fmt.Sprintf("%v[%v + threadIdx.x] = %s;\n", t.outs, offset(s.Index*warps*lanes), total)
		case s.Kind != kernel.ParamAdjoint:
			return read(s, 0) + " = " + value + ";"
		case l.task == kernel.TaskRows && params[s.Index].Stride == 0:
			after += fmt.Sprintf("%v[%v + threadIdx.x] += %s;\n", l.commonRows, offset(slices.Index(l.common, params[s.Index].Offset)*threads), total)
		case l.task == kernel.TaskRows:
			return fmt.Sprintf("if (LANE < count) row[(%v + j * %d) * stride] += %s;", offset(params[s.Index].Offset), params[s.Index].Stride, value)
		case params[s.Index].Stride == 0:
			after += fmt.Sprintf("add_up(%v + %v + WARP, %s);\n", l.sums, offset(l.commonSums(slices.Index(l.common, params[s.Index].Offset))), total)
		default:
			return fmt.Sprintf("add_up(%v + %v + j * %d, %s);", l.sums, offset(l.kernel.Loose(params[s.Index].Offset)), params[s.Index].Stride, value)
		}
		before += fmt.Sprintf("real %s = 0;\n", total)
		return total + " += " + value + ";"
	}
	program = p.Print(kernel.Reals, 1, kernel.Places{Read: read, Write: write})
	return before, program, after
}

// commonSums returns where in sums the warps add up the i-th common weight.
func (l *layout) commonSums(i int) int { return l.kernel.Loose(l.kernel.Weights) + i*warps }
