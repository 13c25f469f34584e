package models_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

func Example() {
	react, _ := models.REAct.Module(3, torch.Options{}) // which starts as tanh
	z := torch.FromSlice(torch.Options{}, []float64{-1, 0.5, 100})
	fmt.Printf("%.4f %v\n", react.Forward(z).Values(), react.Parameters())
	// Output: [-0.7616 0.4621 1.0000] [[-2 0 -2 0]]
}

func swish[T expr.Value[T]](z T, shape []T) T { return z.Mul(z.Mul(shape[0]).Sigmoid()) }

func ExampleDefine() {
	// func swish[T expr.Value[T]](z T, shape []T) T { return z.Mul(z.Mul(shape[0]).Sigmoid()) }
	activation := models.Define("swish", swish, swish, 1).Shared(models.PerLayer)
	network, _ := models.NewMLP(models.Config{Inputs: 2, Outputs: 1, Hidden: []int{8, 8}, Activation: activation})
	fmt.Println(network.Forward(torch.Zeros(torch.Options{}, 5, 2)).Shape(), len(network.Parameters()))
	// Output: [5 1] 8
}

func TestActivationsMatchTheirFormulas(t *testing.T) {
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	softplus := func(z float64) float64 { return math.Log(1 + math.Exp(z)) }
	zs := []float64{-7, -1.3, -0.5, 0, 1e-3, 0.9, 12}
	for _, c := range []struct {
		activation models.Activation
		want       func(z float64) float64
	}{
		{models.ReLU, func(z float64) float64 { return max(z, 0) }},
		{models.Sigmoid, sigmoid},
		{models.Tanh, math.Tanh},
		{models.Sin, math.Sin},
		{models.Softplus, softplus},
		{models.STan.Starting(-0.3), func(z float64) float64 { return (1 - 0.3*z) * math.Tanh(z) }},
		{models.REAct, math.Tanh},
		{models.REAct.Starting(0.4, 0.1, 1.4, 0.7), func(z float64) float64 { return (1 - math.Exp(0.4*z+0.1)) / (1 + math.Exp(1.4*z+0.7)) }},
		{models.ABU.Starting(0, math.Log(2), math.Log(3), math.Log(4), math.Log(5)), func(z float64) float64 {
			return (max(z, 0) + 2*sigmoid(z) + 3*math.Tanh(z) + 4*softplus(z) + 5*math.Sin(z)) / 15
		}},
		{models.ABU.Starting(0, 0, 0, 0, 1000), math.Sin},
	} {
		options := torch.Options{DType: torch.Float64}
		module, err := c.activation.Module(len(zs), options)
		if err != nil {
			t.Fatal(err)
		}
		var want []float64
		for _, z := range zs {
			want = append(want, c.want(z))
		}
		if got := module.Forward(torch.FromSlice(options, zs)).Values(); !floats.EqualApprox(got, want, 1e-14) {
			t.Errorf("%v: got %v, want %v", c.activation, got, want)
		}
	}
}

func TestSharing(t *testing.T) {
	for want, activation := range map[string]models.Activation{
		"[]":              models.Tanh,
		"[[0.5]]":         models.STan.Starting(0.5),
		"[[1] [1]]":       models.STan.Shared(models.PerLayer),
		"[[3] [4]]":       models.STan.Shared(models.PerLayer).Starting(3, 4),
		"[[3 3] [4 4 4]]": models.STan.Shared(models.PerNeuron).Starting(3, 4),
	} {
		m, err := models.NewMLP(models.Config{Inputs: 1, Outputs: 1, Hidden: []int{2, 3}, Activation: activation})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(m.Parameters()[6:]); got != want {
			t.Errorf("shape parameters %s, want %s", got, want)
		}
	}
}

func TestBadConfigs(t *testing.T) {
	for want, c := range map[string]models.Config{
		"needs an activation": {Inputs: 1, Outputs: 1, Hidden: []int{4}},
		"inputs and outputs":  {Inputs: 1, Hidden: []int{4}, Activation: models.Sin},
		"hidden layers":       {Inputs: 1, Outputs: 1, Activation: models.Sin},
		"at least 1 wide":     {Inputs: 1, Outputs: 1, Hidden: []int{4, 0}, Activation: models.Sin},
		"at most":             {Inputs: 1, Outputs: 1, Hidden: []int{1 << 40, 1 << 40}, Activation: models.Sin},
		"3 starting values":   {Inputs: 1, Outputs: 1, Hidden: []int{4}, Activation: models.REAct.Starting(1, 2, 3)},
	} {
		if _, err := models.NewMLP(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestXavier(t *testing.T) {
	layer := models.NewXavier(100, 50, torch.NewGenerator(1), torch.Options{})
	largest, bias := floats.Norm(layer.Weight.Values(), math.Inf(1)), floats.Norm(layer.Bias.Values(), 1)
	if bound := math.Sqrt(6.0 / 150); largest > bound || largest < 0.99*bound || bias != 0 {
		t.Errorf("weights reach %v, want %v; biases add up to %v", largest, bound, bias)
	}
}
