package enginetest

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// Size bounds a random plan.
type Size struct{ Width, Depth, Points, Order int }

// drawer draws from a seed, since rapid's own draws favour the simplest values and cases are few.
type drawer struct {
	*rand.Rand
	t         *rapid.T
	size      Size
	options   torch.Options
	variables []expr.Expr
	fields    []expr.Expr
	unknown   expr.Expr
}

func pick[T any](d *drawer, options ...T) T { return options[d.IntN(len(options))] }

func (d *drawer) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// RandomPlan draws networks, points and residuals of every kind that an engine must handle. Call it
// inside a scope.
func RandomPlan(t *rapid.T, device torch.Device, size Size) *plan.Plan {
	var seed [32]byte
	copy(seed[:], rapid.SliceOfN(rapid.Byte(), 32, 32).Draw(t, "seed"))
	d := &drawer{Rand: rand.New(rand.NewChaCha8(seed)), t: t, size: size, unknown: expr.Var("k")}
	d.options = torch.Options{DType: pick(d, torch.Float32, torch.Float64), Device: device}
	d.variables = []expr.Expr{expr.Var("x"), expr.Var("t"), expr.Var("y")}[:1+d.IntN(3)]

	var networks []plan.Network
	for range pick(d, 1, 1, 2) {
		networks = append(networks, d.network())
	}
	unknown := plan.Unknown{Symbol: d.unknown, Value: torch.Scalar(d.options, d.between(0.5, 1.5)).RequireGrad()}
	p := &plan.Plan{Model: plan.NewModel(networks, []plan.Unknown{unknown}, d.options), Threads: 1 + d.IntN(3), Wants: plan.Jacobians}
	for range 1 + d.IntN(2) {
		p.Batches = append(p.Batches, d.batch())
	}
	var err error
	p.Loss, err = loss.MeanStd(pick(d, 1, 1, d.Float64()))
	Must(t, err)
	p.Rule = pick(d, optim.Rules()...)
	t.Logf("%v, loss %v, %v, %d threads", d.options, p.Loss, p.Rule, p.Threads)
	return p
}

func (d *drawer) values(n int, low, high float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = d.between(low, high)
	}
	return values
}

func (d *drawer) fill(t torch.Tensor, low, high float64) {
	t.Copy(torch.FromSlice(t.Options(), d.values(t.Numel(), low, high)).Reshape(t.Shape()...))
}

func (d *drawer) network() (n plan.Network) {
	x := d.variables[0]
	n.Inputs = pick(d, d.variables, d.variables, d.variables[:1],
		slices.Concat([]expr.Expr{x.Scale(2).Sin(), x.Scale(2).Cos()}, d.variables[1:]))
	for range pick(d, 1, 1, 2, 3) {
		n.Fields = append(n.Fields, expr.Field(fmt.Sprint("u", len(d.fields)+len(n.Fields))))
	}
	d.fields = append(d.fields, n.Fields...)

	config := models.Config{
		Inputs: len(n.Inputs), Outputs: len(n.Fields), Options: d.options, Random: torch.NewGenerator(d.Uint64()),
		Activation: pick(d, append(models.Activations(), models.REAct)...).Shared(pick(d, models.PerNetwork, models.PerLayer, models.PerNeuron)),
	}
	for range 1 + d.IntN(d.size.Depth) {
		config.Hidden = append(config.Hidden, 1+d.IntN(d.size.Width))
	}
	mlp, err := models.NewMLP(config)
	Must(d.t, err)
	for _, a := range mlp.Activations {
		d.fill(a.Shape, -1, 1)
	}
	d.t.Logf("%v: %v %v of %v, shape %v", n.Fields, config.Activation, config.Hidden, n.Inputs, mlp.Activations[0].Shape.Shape())
	n.Module = mlp
	return n
}

func (d *drawer) batch() plan.Batch {
	b, n := plan.Batch{Points: expr.Points{}}, 1+d.IntN(pick(d, 3, 40, d.size.Points, d.size.Points))
	for _, v := range d.variables {
		b.Points[v] = d.values(n, -1, 1)
	}
	for range pick(d, 1, 1, 2) {
		term := plan.Term{Name: "term", Residual: d.residual(), Weight: d.between(0.5, 2)}
		d.t.Logf("on %d points: %v", n, term.Residual)
		b.Terms = append(b.Terms, term)
	}
	return b
}

// residual is mostly linear in its derivatives, so that channels merge often, and sometimes not.
func (d *drawer) residual() expr.Expr {
	x, u := pick(d, d.variables...), pick(d, d.fields...)
	if d.IntN(4) == 0 {
		u = x.Sin().Add(x.Mul(x).Shift(-2).Mul(u)) // a hard constraint
	}
	sum := x.Cos().Scale(0.1)
	for range 1 + d.IntN(4) {
		term := pick(d, u, u, u, pick(d, d.fields...))
		for range min(pick(d, 0, 1, 1, 2, 2, 2, 3, 4), d.size.Order) {
			term = term.D(pick(d, d.variables...))
		}
		switch d.IntN(12) {
		case 0:
			term = term.Mul(u)
		case 1:
			term = pick(d, term.Tanh(), term.Sin(), term.Exp(), term.Sigmoid(), term.Softplus(), term.Atan(), term.Erf())
		case 2:
			positive := term.Mul(term).Shift(1)
			term = pick(d, positive.Log(), positive.Sqrt(), u.Div(positive), positive.Pow(d.unknown))
		case 3:
			term = x.IfPositive(term.Mul(x.Sqrt()), u.Mul(x.Neg().Log())) // each branch is NaN on the other's side
		}
		sum = sum.Add(term.Mul(pick(d, expr.Const(d.between(-2, 2)), expr.Const(1), x.Exp(), d.unknown)))
	}
	return sum
}
