package optim_test

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

func Example() {
	weights := torch.FromSlice(torch.Options{}, []float64{0})
	optimizer := optim.New(optim.Adam, 0.1, weights)
	for range 300 {
		// The gradient of (w - 3)^2.
		if err := torch.Scope(func() { optimizer.Step(weights.Shift(-3).Scale(2)) }); err != nil {
			fmt.Println(err)
		}
	}
	fmt.Printf("%.3f\n", weights.Item())
	// Output: 3.000
}

func TestRulesMatchPyTorch(t *testing.T) {
	// PyTorch 2.14.1 in float64, after 25 steps on sum(1 - cos w) at a rate of 0.01.
	want := map[string][]float64{
		"adam":    {0.7536113382483453, -1.7484748342740166, -0.0007047782364210456},
		"rmsprop": {0.28298246775500085, -1.112897490051569, -3.495272050393326e-30},
	}
	for _, rule := range optim.Rules() {
		weights := torch.FromSlice(torch.Options{DType: torch.Float64}, []float64{1, -2, 1e-9})
		optimizer := optim.New(rule, 0.01, weights)
		for range 25 {
			optimizer.Step(weights.Sin())
		}
		if got := weights.Values(); !floats.EqualApprox(got, want[rule.String()], 1e-13) {
			t.Errorf("%v: got %v, want %v", rule, got, want[rule.String()])
		}
	}
}
