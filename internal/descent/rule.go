package descent

import (
	"slices"

	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// FirstOrder returns an update rule as a method. Its learning rate is in units.
func FirstOrder(rule optim.Rule, rate float64) Method {
	return func(s *Search) {
		units := torch.FromSlice(s.Space.options(), s.Space.Units)
		o := optim.New(rule, rate, torch.Zeros(s.Space.options(), len(s.Space.Units)))
		defer o.Moments.Free()
		if o.Steps = s.Memory.Steps; o.Steps > 0 {
			o.Moments.Copy(s.Space.column(slices.Concat(s.Memory.Vectors...)).Reshape(o.Moments.Shape()...))
		}
		for s.Next() {
			scope(func() {
				var gradient []float64
				s.Loss, gradient = s.Smooth.Gradient(s.Weights)
				o.Weights.Copy(torch.Zeros(s.Space.options()))
				o.Step(torch.FromSlice(s.Space.options(), gradient).Mul(units))
				s.Weights = plus(s.Weights, 1, o.Weights.Mul(units).Values())
			})
		}
		s.Memory = Memory{Vectors: slices.Collect(slices.Chunk(o.Moments.Values(), len(s.Space.Units))), Steps: o.Steps}
	}
}
