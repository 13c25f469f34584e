package pinn

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// scoped is [torch.Try] on one thread. The autograd engine asks for more; beside the fused engine,
// libtorch's idle threads would spin on its cores.
func scoped(body func() error) (err error) {
	torch.WithThreads(1, func() { err = torch.Try(body) })
	return err
}

// plan draws the starting weights and the points. Call it inside a scope.
func (p *Problem) plan(s Settings) (*plan.Plan, error) {
	if err := errors.Join(p.check(), s.Check()); err != nil {
		return nil, err
	}
	batches, err := p.batches(s.Grid)
	if err != nil {
		return nil, err
	}
	model, err := p.model(s)
	if err != nil {
		return nil, err
	}
	made := &plan.Plan{
		Model: model, Batches: batches, Loss: s.Loss, Threads: s.Threads,
		Optimizer: optim.New(s.Optimizer, s.Rate, model.Weights),
	}
	return made, made.Check()
}

func (p *Problem) check() error {
	faults := slices.Clone(p.faults)
	if len(p.variables) == 0 || len(p.networks) == 0 || len(p.terms) == 0 {
		faults = append(faults, errors.New("a problem needs a variable, a field and a term"))
	}
	foreign := func(e expr.Expr) bool {
		return e.IsSymbol() && !slices.ContainsFunc(p.variables, func(v variable) bool { return v.symbol == e })
	}
	for _, n := range p.networks {
		for _, input := range n.inputs {
			if input.Contains(foreign) {
				faults = append(faults, fmt.Errorf("the input %v of %v must be a formula of the variables alone", input, n.fields))
			}
		}
	}
	for _, t := range p.terms {
		if t.weight < 0 || !plan.Finite(t.weight) {
			faults = append(faults, fmt.Errorf("%s: a weight is finite and not negative, not %v", t.name, t.weight))
		}
		if t.given && len(t.regions) > 0 {
			faults = append(faults, fmt.Errorf("%s: give either Where or On, not both", t.name))
		}
	}
	return errors.Join(faults...)
}

// batches gives each term its points, and puts together those that have the same.
func (p *Problem) batches(grid []int) ([]plan.Batch, error) {
	var axes []Points
	if slices.ContainsFunc(p.terms, func(t *Term) bool { return !t.given }) {
		var err error
		if axes, err = p.axes(grid); err != nil {
			return nil, err
		}
	}
	var batches []plan.Batch
	var faults []error
	for _, t := range p.terms {
		points := t.points
		if !t.given {
			var err error
			if points, err = p.within(t.regions, axes); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", t.name, err))
			}
		}
		i := slices.IndexFunc(batches, func(b plan.Batch) bool {
			return b.Redraw == nil && t.redraw == nil && maps.EqualFunc(b.Points, points, slices.Equal)
		})
		if i < 0 {
			i, batches = len(batches), append(batches, t.batch(points))
		}
		batches[i].Terms = append(batches[i].Terms, plan.Term{Name: t.name, Residual: t.residual, Weight: t.weight})
	}
	return batches, errors.Join(faults...)
}

func (t *Term) batch(points Points) plan.Batch {
	if t.redraw == nil {
		return plan.Batch{Points: plan.Points(points)}
	}
	own := plan.Points{}
	for v, values := range points {
		own[v] = slices.Clone(values)
	}
	// Whether the function writes into a column or replaces it, the number of points stays as it is.
	return plan.Batch{Points: own, Redraw: func(step int) error {
		drawn := maps.Clone(own)
		t.redraw(step, Points(drawn))
		for v, values := range own {
			if len(drawn[v]) != len(values) {
				return fmt.Errorf("%s: Redraw gave %d values of %v in place of %d", t.name, len(drawn[v]), v, len(values))
			}
			copy(values, drawn[v])
		}
		return nil
	}}
}

func (p *Problem) model(s Settings) (*plan.Model, error) {
	_, device := s.Device.resolve()
	options, random := torch.Options{DType: s.DType, Device: device}, torch.NewGenerator(s.Seed)
	var networks []plan.Network
	for _, n := range p.networks {
		inputs := n.inputs
		if len(inputs) == 0 {
			for _, v := range p.variables {
				inputs = append(inputs, v.symbol)
			}
		}
		module, err := s.Network(models.Config{
			Inputs: len(inputs), Outputs: len(n.fields), Hidden: s.Hidden, Activation: s.Activation, Options: options, Random: random,
		})
		if err != nil {
			return nil, fmt.Errorf("the network for %v: %w", n.fields, err)
		}
		networks = append(networks, plan.Network{Module: module, Inputs: inputs, Fields: n.fields})
	}
	var unknowns []plan.Unknown
	for _, u := range p.unknowns {
		unknowns = append(unknowns, plan.Unknown{Symbol: u.symbol, Value: torch.Scalar(options, u.start).RequireGrad().Keep()})
	}
	return plan.NewModel(networks, unknowns, options), nil
}
