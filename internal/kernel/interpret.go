package kernel

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
)

// Interpret returns each term's residual at each of its points, by running the forward programs in Go, in
// float64. It is for a few points, where a compiler would take longer. Autograd would serve too, but its
// graph grows several times with each order of derivative, to gigabytes at the sixth.
func Interpret(m *plan.Model, weights []float64, batches ...plan.Batch) (residuals [][]float64, err error) {
	l, err := newLowering(m)
	if err != nil {
		return nil, err
	}
	l.forwardOnly = true
	for _, b := range batches {
		passes, terms := m.Passes(b)
		lowered := l.batch(b, passes, terms)
		columns, err := expr.Evaluate(b.Points, lowered.Columns...)
		if err != nil {
			return nil, err
		}
		in := interpreter{weights, lowered.Points, map[Kind][][]float64{Column: columns}}
		for _, pass := range lowered.Passes {
			for _, layer := range pass.Layers {
				in.multiply(layer.Matrix)
				in.run(layer.Stage, layer.Width)
			}
		}
		in.run(lowered.Point, 1)
		residuals = append(residuals, in.slots[Residual]...)
	}
	return residuals, nil
}

type interpreter struct {
	weights []float64
	points  int
	slots   map[Kind][][]float64 // Pre and Post are [neuron][point], and the others [point]
}

// multiply takes Post to the next layer's Pre.
func (in interpreter) multiply(m Matrix) {
	posts := in.slots[Post]
	in.slots[Pre], in.slots[Post] = nil, nil
	for _, post := range posts {
		var pre mat.Dense
		pre.Mul(mat.NewDense(m.Rows, m.Columns, in.weights[m.Offset:][:m.Rows*m.Columns]), mat.NewDense(m.Columns, in.points, post))
		in.slots[Pre] = append(in.slots[Pre], pre.RawMatrix().Data)
	}
}

// run does a stage's Forward for each of some neurons.
func (in interpreter) run(s Stage, neurons int) {
	n, values := in.points, s.Forward.values()
	symbols := expr.Symbols(values...)
	f, _ := expr.Compile(symbols, values) // it has all their symbols
	given, out := make([][]float64, len(symbols)), make([][]float64, len(values))
	for i := range out {
		out[i] = make([]float64, n)
	}
	for neuron := range neurons {
		for i, symbol := range symbols {
			switch slot := slotOf(symbol); slot.Kind {
			case Param:
				place := s.Params[slot.Index]
				given[i] = slices.Repeat([]float64{in.weights[place.Offset+place.Stride*neuron]}, n)
			case Pre:
				given[i] = in.slots[Pre][slot.Index][neuron*n:]
			default:
				given[i] = in.slots[slot.Kind][slot.Index]
			}
		}
		f.EvalColumns(out, given)
		for i, w := range s.Forward {
			in.write(w.To, out[i])
		}
	}
}

// write adds one neuron's values to a slot: to the sum that Out is, and after the others' in any other.
func (in interpreter) write(to Slot, values []float64) {
	if to.Index == len(in.slots[to.Kind]) {
		in.slots[to.Kind] = append(in.slots[to.Kind], nil)
	}
	slot := &in.slots[to.Kind][to.Index]
	if to.Kind != Out || *slot == nil {
		*slot = append(*slot, values...)
		return
	}
	for i, x := range values {
		(*slot)[i] += x
	}
}
