package pinn_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/table"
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

// Heat flows along a steel plate with a copper plug in it. The flux is carried across the plug's surface.
func ExampleProblem_Output() {
	p := pinn.New()
	x, _ := p.Space("x", 0, 0.2), p.Space("y", 0, 0.1)
	T := p.Field("T")
	plug, err := geometry.Disc(0.1, 0.05, 0.03)
	if err != nil {
		log.Fatal(err)
	}
	k := p.In("plug", plug).Scale(400 - 45).Shift(45)
	p.Equate("heat", p.Div(pinn.Times(k, p.Grad(T))...), expr.Const(0))
	p.Equate("hot", T, expr.Const(100)).Where(pinn.At(x, 0))
	p.Equate("cold", T, expr.Const(20)).Where(pinn.At(x, 0.2))
	p.Equate("insulated", p.Normal(T), expr.Const(0)).Where(pinn.Otherwise)
	p.Output("flow", p.Integral(k.Mul(p.Normal(T)), pinn.At(x, 0)))

	solution, err := pinn.Train(context.Background(), p, pinn.Settings{Accuracy: 1e-4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", solution.Outputs[0].Value) // a series of multipoles gives 2201.97
	// Output: 2202
}

// The levels of a harmonic well are 0.5, 1.5 and so on.
func ExampleProblem_Modes() {
	p := pinn.New()
	x, psi, E := p.Space("x", -8, 8), p.Field("psi"), p.Modes("E", 3)
	p.Equate("well", x.Mul(x).Mul(psi).Sub(p.Laplacian(psi)).Scale(0.5), E.Mul(psi))
	p.Equate("ends", psi, expr.Const(0)).Where(pinn.Boundary)

	solution, err := pinn.Train(context.Background(), p, pinn.Settings{Accuracy: 1e-4})
	if err != nil {
		log.Fatal(err)
	}
	third := solution.Estimate(p.Mode(3, E))
	peak, err := solution.Eval(p.Mode(1, psi), pinn.Points{x: {0}})
	fmt.Printf("%.3f %.3f %v\n", third, peak, err) // pi^(-1/4) is 0.7511
	// Output: 2.500 [0.751] <nil>
}

// A conductivity comes from a table. The flux is its integral over the temperature, 10,200 + 12,600.
func ExampleProblem_Mean() {
	k, err := table.New("k", table.Linear, []float64{54, 48, 36}, table.Argument{Name: "T", Values: []float64{300, 500, 800}})
	if err != nil {
		log.Fatal(err)
	}
	p := pinn.New()
	x, T := p.Space("x", 0, 1), p.Field("T")
	flux := k.Of(T).Mul(T.D(x))
	p.Equate("heat", flux.D(x), expr.Const(0))
	p.Equate("ends", T, x.Scale(500).Shift(300)).Where(pinn.Boundary)
	p.Output("flux", p.Mean(flux))

	solution, err := pinn.Train(context.Background(), p, pinn.Settings{Accuracy: 1e-4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3g\n", solution.Outputs[0].Value)
	// Output: 2.28e+04
}
