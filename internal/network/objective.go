package network

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

// objective is a sample's loss, as a descent sees it.
type objective struct {
	sample
	space       descent.Space
	termWeights []float64
	scales      []float64 // of each term's residuals, so that their squares add up to the loss
	counts      []int
}

func newObjective(s sample, space descent.Space, termWeights []float64) *objective {
	o := &objective{sample: s, space: space, termWeights: termWeights}
	s.engine.SetTermWeights(termWeights)
	for _, b := range s.plan.Batches {
		for range b.Terms {
			o.scales = append(o.scales, math.Sqrt(termWeights[len(o.counts)]/float64(b.Points.Len())))
			o.counts = append(o.counts, b.Points.Len())
		}
	}
	return o
}

// scaled multiplies each term's part of a vector like the residuals by its scale, in place.
func (o *objective) scaled(values []float64) []float64 {
	rest := values
	for i, n := range o.counts {
		floats.Scale(o.scales[i], rest[:n])
		rest = rest[n:]
	}
	return values
}

func (o *objective) Gradient(weights []float64) (float64, []float64) {
	losses, gradient, err := o.engine.Gradient(o.plan.Model.Vector(weights))
	torch.Check(err)
	return floats.Dot(losses, o.termWeights), gradient.Values()
}

func (o *objective) Residuals(weights []float64) []float64 {
	return o.scaled(slices.Concat(torch.Must(o.engine.Residuals(o.plan.Model.Vector(weights)))...))
}

func (o *objective) Linearise(weights []float64) descent.LinearSolver {
	j, rows := jacobian{o, o.plan.Model.Vector(weights)}, 0
	for _, n := range o.counts {
		rows += n
	}
	if rows < len(weights) {
		return descent.NewDual(o.space, j)
	}
	return descent.NewDense(o.space, j)
}

// jacobian is an objective's, at some weights.
type jacobian struct {
	of      *objective
	weights torch.Tensor
}

func (j jacobian) Pullback(seeds []float64) []float64 {
	return torch.Must(j.of.engine.Pullback(j.weights, j.of.scaled(slices.Clone(seeds)))).Values()
}

// chunkNumbers is about the size of a piece of the Jacobian: on a CPU, what stays in the last cache.
var chunkNumbers = map[torch.Device]int{torch.CPU: 1 << 20, torch.CUDA: 1 << 26}

func (j jacobian) Columns(whole bool, use func(torch.Tensor)) {
	batches := j.of.plan.Batches
	spans, rows, enough := make([]plan.Span, len(batches)), 0, chunkNumbers[j.of.space.Device]/j.weights.Numel()
	flush := func() {
		use(torch.Must(j.of.engine.Jacobian(j.weights, spans, j.of.scales)))
		spans, rows = make([]plan.Span, len(batches)), 0
	}
	for i, b := range batches {
		for start := 0; start < b.Points.Len(); start += plan.SpanAlignment {
			if rows > enough && !whole {
				flush()
			}
			if spans[i].Count == 0 {
				spans[i].Start = start
			}
			count := min(plan.SpanAlignment, b.Points.Len()-start)
			spans[i].Count += count
			rows += count * len(b.Terms)
		}
	}
	flush()
}
