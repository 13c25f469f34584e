package loss_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/torch"
)

func Example() {
	residuals := torch.FromSlice(torch.Options{}, []float64{1, -3}) // squares 1 and 9: mean 5, std 4
	blend, _ := loss.MeanStd(0.75)
	fmt.Println(loss.Mean.Reduce(residuals), blend.Reduce(residuals))
	// Output: [5] [4.75]
}

func valueAndGradient(t *testing.T, alpha float64, residuals []float64) (float64, []float64) {
	t.Helper()
	l, err := loss.MeanStd(alpha)
	if err != nil {
		t.Fatal(err)
	}
	r := torch.FromSlice(torch.Options{DType: torch.Float64}, residuals).RequireGrad()
	value := l.Reduce(r)
	return value.Item(), torch.Grad(value, []torch.Tensor{r}, false)[0].Values()
}

func TestMeanStdMatchesItsDefinition(t *testing.T) {
	residuals := []float64{0.3, -1.2, 0.05, 2, 0}
	for _, alpha := range []float64{0, 0.8, 1} {
		definition := func(r []float64) float64 {
			mean, std := stat.PopMeanStdDev(floats.MulTo(make([]float64, len(r)), r, r), nil)
			return alpha*mean + (1-alpha)*std
		}
		value, gradient := valueAndGradient(t, alpha, residuals)
		want := fd.Gradient(nil, definition, residuals, &fd.Settings{Formula: fd.Central})
		if math.Abs(value-definition(residuals)) > 1e-14 || !floats.EqualApprox(gradient, want, 1e-8) {
			t.Errorf("alpha %v: got %v and %v, want %v and %v", alpha, value, gradient, definition(residuals), want)
		}
	}
}

func TestEqualErrorsHaveNoStdGradient(t *testing.T) {
	for _, residuals := range [][]float64{{0.7}, {0, 0}, {0.1, -0.1, 0.1}, slices.Repeat([]float64{0.3}, 1001)} {
		if value, gradient := valueAndGradient(t, 0, residuals); value != 0 || floats.Norm(gradient, 1) != 0 {
			t.Errorf("%d errors of %v: std %v, gradient %v", len(residuals), residuals[0], value, gradient[0])
		}
	}
}

func TestAlphaOutsideItsRange(t *testing.T) {
	for _, alpha := range []float64{-0.1, 1.1, math.NaN()} {
		if _, err := loss.MeanStd(alpha); err == nil {
			t.Errorf("alpha %v was taken", alpha)
		}
	}
}
