package pinn_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/pinn"
)

func Example() {
	p := pinn.New()
	x, t := p.Space("x", 0, 1), p.Time("t", 0, 1)
	u := p.Field("u")
	p.Equate("heat", u.D(t), u.D(x, x).Scale(0.4))
	p.Equate("start", u, x.Scale(math.Pi).Sin()).Where(pinn.At(t, 0))
	p.Equate("ends", u, expr.Const(0)).Where(pinn.Boundary)

	solution, err := pinn.Train(context.Background(), p, pinn.Settings{Accuracy: 1e-6})
	if err != nil {
		log.Fatal(err)
	}
	values, err := solution.Eval(u, pinn.Points{x: {0.5}, t: {0.3}})
	fmt.Printf("%.5f %v\n", values, err) // exp(-0.12 pi^2) is 0.305944
	// Output: [0.30594] <nil>
}

// A rate of decay is estimated from four readings. The trial form meets u(0) = 1 exactly.
func ExampleProblem_Unknown() {
	p := pinn.New()
	t, rate := p.Time("t", 0, 1), p.Unknown("rate", 0.5)
	u, reading := p.Field("u"), expr.Var("reading")
	p.Constrain(u, func(net expr.Expr) expr.Expr { return t.Mul(net).Shift(1) })
	p.Equate("decay", u.D(t), rate.Mul(u).Neg())
	p.Equate("data", u, reading).On(pinn.Points{t: {0.25, 0.5, 0.75, 1}, reading: {0.6065, 0.3679, 0.2231, 0.1353}}).Measured(5e-5)

	solution, err := pinn.Train(context.Background(), p, pinn.Settings{Hidden: []int{8, 8}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f, give or take %.0e\n", solution.Estimate(rate), solution.StdErr(rate))
	// Output: 2.000, give or take 2e-04
}
