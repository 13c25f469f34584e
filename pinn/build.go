package pinn

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/internal/strategy"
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
func (p *Problem) plan(system *form.System, s Settings) (*plan.Plan, error) {
	batches, err := p.batches(system, s.Grid)
	if err != nil {
		return nil, err
	}
	model, err := newModel(system, s)
	if err != nil {
		return nil, err
	}
	return &plan.Plan{
		Model: model, Batches: batches, Loss: s.Loss, Threads: s.Threads,
		Optimizer: optim.New(s.Optimizer, s.Rate, model.Weights),
	}, nil
}

// batches gives each site its points of the grid.
func (p *Problem) batches(system *form.System, grid []int) (batches []plan.Batch, err error) {
	var axes []Points
	for _, site := range system.Sets {
		points := site.Points
		if site.Region != nil {
			if axes == nil {
				if axes, err = gridAxes(system.Domain.Variables, grid); err != nil {
					return nil, err
				}
			}
			points = within(system, site, axes)
		}
		batch := newBatch(site.Residuals[0].Term, points)
		i := slices.IndexFunc(batches, func(b plan.Batch) bool {
			return b.Redraw == nil && batch.Redraw == nil && maps.EqualFunc(b.Points, points, slices.Equal)
		})
		if i < 0 {
			i, batches = len(batches), append(batches, batch)
		}
		for _, t := range site.Residuals {
			if err := system.CheckFormula(t.Lowered, points); err != nil {
				return nil, p.failure(form.Faults{{Term: t.Term, Err: err}})
			}
			batches[i].Terms = append(batches[i].Terms, strategy.PlanTerm(t))
		}
	}
	return batches, nil
}

func newBatch(t *form.Term, points Points) plan.Batch {
	if t.Redraw == nil {
		return plan.Batch{Points: points}
	}
	own := expr.Points{}
	for v, values := range points {
		own[v] = slices.Clone(values)
	}
	// Whether the function writes into a column or replaces it, the number of points stays as it is.
	return plan.Batch{Points: own, Redraw: func(step int) error {
		drawn := maps.Clone(own)
		t.Redraw(step, drawn)
		for v, values := range own {
			if len(drawn[v]) != len(values) {
				return fmt.Errorf("%s: Redraw gave %d values of %v in place of %d", t.Name, len(drawn[v]), v, len(values))
			}
			copy(values, drawn[v])
		}
		return nil
	}}
}

func newModel(p *form.System, s Settings) (*plan.Model, error) {
	random := torch.NewGenerator(s.Seed)
	return strategy.Build(p, s.options(), func(_ int, c models.Config) (models.Module, error) {
		c.Hidden, c.Activation, c.Random = s.Hidden, s.Activation, random
		return s.Network(c)
	})
}
