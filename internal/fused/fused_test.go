package fused_test

import (
	"context"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/fused"
	"github.com/gopinn/gopinn/internal/fused/cpu"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

func TestMain(m *testing.M) { enginetest.Main(m, 16) }

// targets returns this processor, and each narrower one that it can stand in for.
func targets() []cpu.Target {
	host := cpu.Host()
	all := []cpu.Target{host}
	if runtime.GOARCH == "amd64" && host.VectorBytes > 32 {
		all = append(all, cpu.Target{VectorBytes: 32, Registers: 16, Cache: 256 << 10, SharedCache: 1 << 20, Flags: []string{"-mavx2", "-mfma"}})
	}
	// The prelude's portable half, which is also what arm64 runs.
	return append(all, cpu.Target{VectorBytes: 16, Registers: host.Registers, Cache: 256 << 10})
}

func on(t rapid.TB, target cpu.Target, p *plan.Plan) plan.Engine {
	engine, err := fused.NewOn(context.Background(), p, func(k *kernel.Kernel) (fused.Backend, error) { return cpu.New(k, target, p.Threads), nil })
	enginetest.Must(t, err)
	return engine
}

func matchesAutograd(t rapid.TB, p *plan.Plan, engine plan.Engine) {
	want := enginetest.Observe(t, p, autograd.New(p))
	enginetest.Agree(t, p.Model.Weights.Options().DType, enginetest.Observe(t, p, engine), want)
}

func TestFusedMatchesAutograd(t *testing.T) {
	cases, all := 0, slices.Concat(targets()[:1], targets())
	rapid.Check(t, func(t *rapid.T) {
		enginetest.Scope(t, func() {
			p := enginetest.RandomPlan(t, torch.CPU, enginetest.Size{Width: 70, Depth: 4, Points: 700, Order: 4})
			target := all[cases%len(all)]
			cases++
			t.Logf("vectors of %d bytes", target.VectorBytes)
			matchesAutograd(t, p, on(t, target, p))
		})
	})
}

func TestFusedMatchesAutogradOnGPU(t *testing.T) {
	enginetest.NeedsGPU(t)
	rapid.Check(t, func(t *rapid.T) {
		enginetest.Scope(t, func() {
			size := rapid.SampledFrom([]enginetest.Size{
				{Width: 70, Depth: 4, Points: 20_000, Order: 4}, {Width: 256, Depth: 3, Points: 700, Order: 2},
			}).Draw(t, "size")
			p := enginetest.RandomPlan(t, torch.CUDA, size)
			engine, err := fused.New(context.Background(), p)
			enginetest.Must(t, err)
			matchesAutograd(t, p, engine)
		})
	})
}
