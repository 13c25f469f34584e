package torch_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/torch"
)

var double = torch.Options{DType: torch.Float64}

func Example() {
	err := torch.Scope(func() {
		x := torch.FromSlice(torch.Options{}, []float64{1, 2, 3}).RequireGrad()
		cube := x.Mul(x).Mul(x)
		slope := torch.Grad(cube.Sum(), []torch.Tensor{x}, true)[0]
		curvature := torch.Grad(slope.Sum(), []torch.Tensor{x}, false)[0]
		fmt.Println(slope, curvature)
	})
	fmt.Println(err)
	// Output:
	// [3 12 27] [6 12 18]
	// <nil>
}

func TestOperations(t *testing.T) {
	xs := []float64{0.25, 2, 30}
	x, y := torch.FromSlice(double, xs), torch.Scalar(double, 3)
	for name, c := range map[string]struct {
		got  torch.Tensor
		want func(float64) float64
	}{
		"arithmetic": {x.Add(y).Mul(x).Sub(y).Div(x).Neg(), func(x float64) float64 { return -((x+3)*x - 3) / x }},
		"scalars":    {x.Scale(2).Shift(1), func(x float64) float64 { return 2*x + 1 }},
		"pow":        {x.Pow(y), func(x float64) float64 { return x * x * x }},
		"sqrt":       {x.Sqrt(), math.Sqrt},
		"exp":        {x.Exp(), math.Exp},
		"log":        {x.Log(), math.Log},
		"sin":        {x.Sin(), math.Sin},
		"cos":        {x.Cos(), math.Cos},
		"tanh":       {x.Tanh(), math.Tanh},
		"sigmoid":    {x.Sigmoid(), func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
		"softplus":   {x.Softplus(), func(x float64) float64 { return math.Log1p(math.Exp(x)) }},
		"relu":       {x.Shift(-2).Relu(), func(x float64) float64 { return max(x-2, 0) }},
		"step":       {x.Shift(-2).Step(), func(x float64) float64 { return math.Floor(x / 30) }},
		"ifpositive": {x.Shift(-2).IfPositive(y, x), func(x float64) float64 { return min(x, 3) }},
	} {
		for i, got := range c.got.Values() {
			if want := c.want(xs[i]); math.Abs(got-want) > 1e-15*math.Abs(want) {
				t.Errorf("%s of %v = %v, want %v", name, xs[i], got, want)
			}
		}
	}
}

func TestShapes(t *testing.T) {
	m := torch.FromSlice(torch.Options{}, []float64{1, 2, 3, 4, 5, 6}).Reshape(2, -1)
	for want, got := range map[string]torch.Tensor{
		"[3 2] [1 4 2 5 3 6]": m.T(),
		"[2] [2 5]":           m.Select(1, 1),
		"[2 2] [14 32 32 77]": m.Matmul(m.T()),
		"[2 2] [15 36 33 81]": m.Linear(m, m.Select(1, 0)),
		"[2 2] [3 1 6 4]":     torch.Cat([]torch.Tensor{m.Narrow(1, 2, 1), m.Narrow(1, 0, 1)}, 1),
		"[3] [3.5 3.5 3.5]":   m.Mean().Expand(3),
		"[] [21]":             m.Sum(),
		"[0] []":              torch.FromSlice(double, nil),
		"[2 3] [1 2 3 4 5 6]": m.To(torch.Options{DType: torch.Int64}),
	} {
		if text := fmt.Sprint(got.Shape(), got); text != want {
			t.Errorf("got %s, want %s", text, want)
		}
	}
}

func TestGeneratorIsPyTorchs(t *testing.T) {
	// torch.manual_seed(7); torch.empty(4).uniform_(-0.5, 0.5)
	want := []float64{0.03492254018783569, -0.301196813583374, 0.15921169519424438, 0.15689027309417725}
	if got := torch.NewGenerator(7).Uniform(-0.5, 0.5, 4).Values(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGradOfWhatIsNotUsedIsZero(t *testing.T) {
	x, y := torch.Scalar(double, 2).RequireGrad(), torch.FromSlice(double, []float64{1, 1}).RequireGrad()
	var unrecorded torch.Tensor
	torch.NoGrad(func() { unrecorded = x.Mul(x) })
	for want, output := range map[string]torch.Tensor{"[[4] [0 0]]": x.Mul(x), "[[0] [0 0]]": unrecorded} {
		if got := fmt.Sprint(torch.Grad(output, []torch.Tensor{x, y}, false)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFailuresAreErrors(t *testing.T) {
	var escaped torch.Tensor
	if err := torch.Scope(func() { escaped = torch.Zeros(double, 2) }); err != nil {
		t.Fatal(err)
	}
	pair := torch.Zeros(double, 2)
	for want, body := range map[string]func(){
		"must match the size":     func() { pair.Add(torch.Zeros(double, 3)) },
		"out of range":            func() { pair.Select(0, 2) },
		"allocate":                func() { torch.Zeros(double, 1<<55) },
		"used after it was freed": func() { escaped.Neg() },
		"zero Tensor":             func() { pair.Add(torch.Tensor{}) },
		"does not require grad":   func() { torch.Grad(pair.Sum(), []torch.Tensor{pair}, false) },
		"scalar outputs":          func() { x := pair.RequireGrad(); torch.Grad(x.Exp(), []torch.Tensor{x}, false) },
		"one element":             func() { pair.Item() },
		"contiguous":              func() { pair.Expand(2, 2).Data() },
		"7 dimensions":            func() { torch.Zeros(double, 1, 1, 1, 1, 1, 1, 1) },
	} {
		err := torch.Scope(body)
		if !errors.As(err, new(*torch.Error)) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "frame #") {
			t.Errorf("got %v, want an error with %q and no backtrace", err, want)
		}
	}
}

func TestScopePassesOtherPanicsOn(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "mine" {
			t.Errorf("recovered %v", cause)
		}
	}()
	t.Error(torch.Scope(func() { panic("mine") }))
}

// settle waits for the collector to bring the live tensors down to n.
func settle(n int) int {
	for range 500 {
		if runtime.GC(); torch.Live() <= n {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return torch.Live()
}

func TestScopeFreesAllButWhatIsKept(t *testing.T) {
	before := settle(0)
	var kept torch.Tensor
	err := torch.Scope(func() {
		x := torch.Scalar(double, 2)
		_ = torch.Scope(func() {
			kept = x.Mul(x).Keep()
			x.Reshape(5)
		})
		x.Exp()
	})
	if live := torch.Live(); err != nil || live != before+1 || kept.Item() != 4 {
		t.Fatalf("%d live tensors, want %d; %v", live, before+1, err)
	}
	if live := settle(before); live != before {
		t.Errorf("the collector left %d tensors", live-before)
	}
}

func TestScopesAndModesBelongToTheirGoroutine(t *testing.T) {
	var group sync.WaitGroup
	for g := range 8 {
		group.Go(func() {
			for range 200 {
				err := torch.Scope(func() {
					x := torch.Scalar(double, float64(g)).RequireGrad()
					torch.NoGrad(runtime.Gosched)
					if got := torch.Grad(x.Mul(x), []torch.Tensor{x}, false)[0].Values(); !floats.Equal(got, []float64{2 * float64(g)}) {
						t.Errorf("goroutine %d got %v", g, got)
					}
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}

func TestCUDAWithNoGPUIsAnError(t *testing.T) {
	if torch.CheckCUDA() == nil {
		t.Skip("there is a GPU")
	}
	if err := torch.Scope(func() { torch.Zeros(torch.Options{Device: torch.CUDA}, 1) }); err == nil {
		t.Error("made a tensor on no GPU")
	}
}

func TestRunningOutOfMemoryOnGPU(t *testing.T) {
	if err := torch.CheckCUDA(); err != nil {
		t.Skip(err)
	}
	gpu := torch.Options{Device: torch.CUDA}
	err := torch.Scope(func() { torch.Zeros(gpu, 1<<42) })
	if err == nil || !strings.Contains(err.Error(), "out of memory") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v", err)
	}
	if got := torch.Scalar(gpu, 2).Scale(3).Item(); got != 6 {
		t.Errorf("afterwards 2 * 3 = %v", got)
	}
}

func TestAScopeKeepsAnErrorsIdentity(t *testing.T) {
	err := torch.Scope(func() { torch.Zeros(torch.Options{}, 1<<45) })
	if !errors.Is(err, torch.ErrOutOfMemory) || !errors.As(err, new(*torch.Error)) {
		t.Errorf("128 TB gave %v", err)
	}
	if err := torch.Scope(func() { torch.Zeros(torch.Options{}, 2).Reshape(3) }); err == nil || errors.Is(err, torch.ErrOutOfMemory) {
		t.Errorf("a wrong shape gave %v", err)
	}
	if err := torch.Scope(func() { torch.Must(0, io.EOF) }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
