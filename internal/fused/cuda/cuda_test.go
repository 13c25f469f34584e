package cuda_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ebitengine/purego"
	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/fused"
	"github.com/gopinn/gopinn/internal/fused/cuda"
	"github.com/gopinn/gopinn/internal/fused/cuda/driver"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

func TestMain(m *testing.M) { enginetest.Main(m, 8) }

var (
	a100     = driver.Limits{Capability: 80, Multiprocessors: 108, SharedPerBlock: 163 << 10, SharedPerMultiprocessor: 164 << 10, SharedReserved: 1 << 10}
	consumer = driver.Limits{Capability: 86, Multiprocessors: 84, SharedPerBlock: 99 << 10, SharedPerMultiprocessor: 100 << 10, SharedReserved: 1 << 10, SingleToDouble: 64}
	h100     = driver.Limits{Capability: 90, Multiprocessors: 132, SharedPerBlock: 227 << 10, SharedPerMultiprocessor: 228 << 10, SharedReserved: 1 << 10}
)

// emulator is a GPU behind the mock driver in testdata. Its memory is the host's.
type emulator struct {
	*driver.GPU
	folder   string
	built    atomic.Int32
	launches func() int32
}

func command(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func newEmulator(t *testing.T) *emulator {
	e := &emulator{folder: t.TempDir()}
	path := filepath.Join(e.folder, "libcuda.so")
	enginetest.Must(t, command("cc", "-shared", "-fPIC", "-o", path, "testdata/driver.c", "-ldl"))
	library, err := purego.Dlopen(path, purego.RTLD_NOW)
	enginetest.Must(t, err)
	purego.RegisterLibFunc(&e.launches, library, "mock_launches")
	e.GPU, err = driver.Open(path)
	enginetest.Must(t, err)
	return e
}

// compile builds for the host. A load that is not aligned as its type says traps, as it does on a GPU.
func (e *emulator) compile(source string, _ int) ([]byte, error) {
	stem := filepath.Join(e.folder, fmt.Sprint(e.built.Add(1)))
	if err := os.WriteFile(stem+".cu", []byte(source), 0o600); err != nil {
		return nil, err
	}
	return []byte(stem + ".so\x00"), command("c++", "-std=c++17", "-O1", "-U_FORTIFY_SOURCE", "-shared", "-fPIC", "-w", "-fno-gnu-unique", "-Wl,-Bsymbolic",
		"-fsanitize=alignment,bounds", "-fsanitize-undefined-trap-on-error",
		fmt.Sprintf("-DKERNEL_SOURCE=%q", stem+".cu"), "-o", stem+".so", "-x", "c++", "testdata/emulation.h")
}

func (e *emulator) engine(t rapid.TB, p *plan.Plan) plan.Engine {
	engine, err := fused.NewOn(context.Background(), p, func(k *kernel.Kernel) (fused.Backend, error) { return cuda.New(k, e.GPU, e.compile), nil })
	enginetest.Must(t, err)
	return engine
}

func (e *emulator) matchesCPU(t rapid.TB, p *plan.Plan) {
	cpu, err := fused.New(context.Background(), p)
	enginetest.Must(t, err)
	want := enginetest.Observe(t, p, cpu)
	enginetest.Agree(t, p.Model.Weights.Options().DType, enginetest.Observe(t, p, e.engine(t, p)), want)
}

func TestEmulatedKernelsMatchTheCPU(t *testing.T) {
	e, cases := newEmulator(t), 0
	rapid.Check(t, func(t *rapid.T) {
		// With little shared memory, or none, arrays move to scratch. With few blocks, each takes several tiles.
		shared := []int{227 << 10, 99 << 10, 30 << 10, 0}[cases%4]
		e.Limits = driver.Limits{Multiprocessors: []int{1, 2, 132}[cases%3], SharedPerBlock: shared, SharedPerMultiprocessor: shared + 1024, SharedReserved: 1024}
		cases++
		t.Logf("%+v", e.Limits)
		enginetest.Scope(t, func() {
			e.matchesCPU(t, enginetest.RandomPlan(t, torch.CPU, enginetest.Size{Width: 40, Depth: 4, Points: 130, Order: 4}))
		})
	})
}

var x, time, u = expr.Var("x"), expr.Var("t"), expr.Field("u")

// heat returns the heat equation on n points, with a value to fit on a few more.
func heat(t *testing.T, dtype torch.DType, a models.Activation, n int, hidden ...int) *plan.Plan {
	options := torch.Options{DType: dtype}
	mlp, err := models.NewMLP(models.Config{Inputs: 2, Outputs: 1, Hidden: hidden, Activation: a, Options: options})
	enginetest.Must(t, err)
	model := plan.NewModel([]plan.Network{{Module: mlp, Inputs: []expr.Expr{x, time}, Fields: []expr.Expr{u}}}, nil, options)
	p := &plan.Plan{Model: model, Threads: 2, Wants: plan.Gradients, Rule: optim.RMSprop}
	for i, residual := range []expr.Expr{u.D(time).Sub(u.D(x, x).Scale(0.4)), u.Sub(x.Sin())} {
		points := expr.Points{}
		for j := range []int{n, 5}[i] {
			points[x], points[time] = append(points[x], math.Sin(float64(j))), append(points[time], math.Cos(3*float64(j)))
		}
		p.Batches = append(p.Batches, plan.Batch{Points: points, Terms: []plan.Term{{Residual: residual, Weight: 1}}})
	}
	return p
}

func TestWideNetworksOnAConsumerCard(t *testing.T) {
	e := newEmulator(t)
	if e.Limits != consumer {
		t.Fatalf("read %+v from the driver, want %+v", e.Limits, consumer)
	}
	enginetest.Scope(t, func() {
		e.matchesCPU(t, heat(t, torch.Float32, models.REAct, 33, 48, 48, 48))
		e.matchesCPU(t, heat(t, torch.Float32, models.Tanh, 3, 96, 96, 96))
		e.matchesCPU(t, heat(t, torch.Float64, models.Tanh, 3, 256, 256))
	})
}

func TestLaunchesInAStep(t *testing.T) {
	e := newEmulator(t)
	for alpha, want := range map[float64]int32{1: 2, 0.8: 3} {
		enginetest.Scope(t, func() {
			// More blocks than lanes, so that each lane gathers several tallies.
			p := heat(t, torch.Float64, models.Tanh, 1100, 2)
			p.Loss, _ = loss.MeanStd(alpha)
			before := e.launches()
			e.matchesCPU(t, p) // residuals, rows, a gradient, a pullback and three steps
			if got := e.launches() - before; got != 2+5*want {
				t.Errorf("alpha %v: %d launches, want %d", alpha, got, 2+5*want)
			}
		})
	}
}

func TestStepsStopAtALossThatIsNotFinite(t *testing.T) {
	enginetest.Scope(t, func() {
		// The first term pulls u down by about the rate at each step, until its root is NaN.
		p := heat(t, torch.Float64, models.Tanh, 3, 2)
		p.Batches[0].Terms[0].Residual, p.Batches[1].Terms[0].Residual = u.Shift(100), u.Shift(3).Sqrt()
		start := p.Model.Weights.Clone()
		var outcomes [2]string
		cpu, err := fused.New(context.Background(), p)
		enginetest.Must(t, err)
		for i, engine := range []plan.Engine{cpu, newEmulator(t).engine(t, p)} {
			p.Model.Weights.Copy(start)
			optimizer := optim.New(p.Rule, 0.03, p.Model.Weights)
			for range 2 {
				losses, err := engine.Train(optimizer, 12)
				enginetest.Must(t, err)
				outcomes[i] += fmt.Sprintf("%d %.6f %.6f\n", optimizer.Steps, losses, p.Model.Weights.Values())
			}
			if optimizer.Steps < 2 || optimizer.Steps > 10 {
				t.Fatalf("stopped after %d steps", optimizer.Steps)
			}
		}
		if outcomes[0] != outcomes[1] || !strings.Contains(outcomes[0], "NaN]") {
			t.Errorf("on the CPU:\n%sand emulated:\n%s", outcomes[0], outcomes[1])
		}
	})
}

func TestDriverFailuresAreNamed(t *testing.T) {
	e := newEmulator(t)
	if _, err := e.Load([]byte("too large\x00"), nil); !errors.Is(err, torch.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	if _, err := e.Load([]byte("no such image\x00"), nil); err == nil || err.Error() != "loading a kernel: mock failure (CUDA error 200)" {
		t.Errorf("got %v", err)
	}
	if _, err := driver.Open(filepath.Join(e.folder, "missing.so")); err == nil || !strings.Contains(err.Error(), "NVIDIA's driver") {
		t.Errorf("got %v", err)
	}
}
