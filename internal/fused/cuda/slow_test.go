//go:build slow

package cuda_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/fused/cuda"
	"github.com/gopinn/gopinn/internal/fused/cuda/driver"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

func TestSlowNVRTCCompilesForRealGPUs(t *testing.T) {
	folder, err := torch.LibraryDir()
	enginetest.Must(t, err)
	nvrtc, err := driver.FindNVRTC(folder)
	if errors.Is(err, kernel.ErrNoCompiler) {
		t.Skip(err)
	}
	enginetest.Must(t, err)
	compiles := func(t rapid.TB, p *plan.Plan, limits driver.Limits, start string) {
		k, err := kernel.Lower(p)
		enginetest.Must(t, err)
		for task := range kernel.TaskRows + 1 {
			source := cuda.New(k, &driver.GPU{Limits: limits}, nil).Source(task)
			image, err := nvrtc.Compile(source, limits.Capability)
			if enginetest.Must(t, err); !strings.HasPrefix(string(image), start) || strings.Contains(source, "atomic") {
				t.Fatalf("sm_%d: the image starts %q", limits.Capability, image[:8])
			}
		}
	}
	const machineCode, ptx = "\x7fELF", "//"
	cards, cases := []driver.Limits{a100, consumer, h100}, 0
	enginetest.Scope(t, func() {
		for _, card := range cards {
			compiles(t, heat(t, torch.Float32, models.REAct, 8000, 48, 48, 48), card, machineCode)
			compiles(t, heat(t, torch.Float64, models.Tanh, 8000, slices.Repeat([]int{256}, 2)...), card, machineCode)
		}
		future := h100
		future.Capability = 990
		compiles(t, heat(t, torch.Float32, models.Tanh, 1, 4), future, ptx)
	})
	rapid.Check(t, func(t *rapid.T) {
		cases++
		enginetest.Scope(t, func() {
			compiles(t, enginetest.RandomPlan(t, torch.CPU, enginetest.Size{Width: 70, Depth: 3, Points: 100, Order: 3}), cards[cases%3], machineCode)
		})
	})
	if _, err := nvrtc.Compile("not CUDA", 90); err == nil || !strings.Contains(err.Error(), "kernel.cu") {
		t.Errorf("got %v, want the compiler's log", err)
	}
}
