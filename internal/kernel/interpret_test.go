package kernel_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/torch"
)

func TestMain(m *testing.M) { enginetest.Main(m, 40) }

func TestTheForwardProgramsMatchAutograd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		enginetest.Scope(t, func() {
			p := enginetest.RandomPlan(t, torch.CPU, enginetest.Size{Width: 12, Depth: 3, Points: 300, Order: 4})
			got, err := kernel.Interpret(p.Model, p.Model.Weights.Values(), p.Batches...)
			enginetest.Must(t, err)
			engine := autograd.New(p)
			defer engine.Close()
			want, err := engine.Residuals(p.Model.Weights)
			enginetest.Must(t, err)
			tolerance := map[torch.DType]float64{torch.Float32: 1e-4, torch.Float64: 1e-10}[p.Model.Weights.Options().DType]
			enginetest.Near(t, "the residuals", slices.Concat(got...), slices.Concat(want...), tolerance)
		})
	})
}
