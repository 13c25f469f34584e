package problems_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problems"
	"github.com/gopinn/gopinn/torch"
)

func named[T fmt.Stringer](all []T, name string) T {
	return all[slices.IndexFunc(all, func(item T) bool { return item.String() == name })]
}

func TestBothEnginesMatchPyTorch(t *testing.T) { matchPyTorch(t, pinn.CPU) }

func TestBothEnginesMatchPyTorchOnGPU(t *testing.T) {
	enginetest.NeedsGPU(t)
	matchPyTorch(t, pinn.CUDA)
}

// The file has PyTorch's float64 loss before and after some steps.
func matchPyTorch(t *testing.T, device pinn.Device) {
	data, err := os.ReadFile("testdata/pytorch-losses.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var row struct {
			Problem, Act string
			Seed         uint64
			Hidden       []int
			Iters        int
			Alpha, Loss  float64
			FirstLoss    float64 `json:"first_loss"`
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		for _, engine := range []pinn.Engine{pinn.Fused, pinn.Autograd} {
			t.Run(fmt.Sprint(row.Problem, "/", row.Act, "/", engine), func(t *testing.T) {
				b := named(slices.Concat(problems.Forward(), problems.Approx()), row.Problem)
				s := b.Settings(named(models.Activations(), row.Act), row.Seed)
				s.Hidden, s.DType, s.Engine, s.Device = row.Hidden, torch.Float64, engine, device
				if engine == pinn.Autograd {
					s.Threads = 1 // OpenMP's threads spin for each other, and crawl while other tests hold the cores
				}
				if s.Loss, err = loss.MeanStd(row.Alpha); err != nil {
					t.Fatal(err)
				}
				trainer, err := pinn.Start(b.Problem, s)
				if err != nil {
					t.Fatal(err)
				}
				defer trainer.Close()
				first, err := trainer.Step(1)
				if err != nil {
					t.Fatal(err)
				}
				if _, err := trainer.Step(row.Iters - 1); err != nil {
					t.Fatal(err)
				}
				solution, err := trainer.Solution()
				if err != nil || solution.Engine != engine {
					t.Fatalf("got %+v, %v", solution, err)
				}
				t.Logf("off by %.1e and %.1e", first/row.FirstLoss-1, solution.Loss/row.Loss-1)
				if !scalar.EqualWithinRel(first, row.FirstLoss, 1e-7) || !scalar.EqualWithinRel(solution.Loss, row.Loss, 1e-7) {
					t.Errorf("loss went from %v to %v, and in PyTorch from %v to %v", first, solution.Loss, row.FirstLoss, row.Loss)
				}
			})
		}
	}
}
