package pinn

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
)

// redrawn is a batch whose points change before each step.
type redrawn struct {
	batch  int
	term   *form.Term
	points Points // the training's own copy
}

// batches gives each set its points of the grid, for the recipe [Plain]. Sets with the same points share a batch.
func (p *Problem) batches(system *form.System, grid []int) (batches []plan.Batch, changing []redrawn, err error) {
	if err := system.NeedsPatches(); err != nil {
		return nil, nil, fmt.Errorf("the plain recipe cannot take this problem, because %w", err)
	}
	var axes []Points
	for _, set := range system.Sets {
		if set.Region != nil {
			if axes == nil {
				if axes, err = gridAxes(system.Domain.Variables, grid); err != nil {
					return nil, nil, err
				}
			}
			set.Points = within(system, set, axes)
		}
		for _, r := range set.Residuals {
			if err := system.CheckFormula(r.Lowered, set.Points); err != nil {
				return nil, nil, p.failure(form.Faults{{Term: r.Term, Err: err}})
			}
		}
		batch := plan.NewBatch(set.Points, set.Residuals)
		same := slices.IndexFunc(batches, func(b plan.Batch) bool { return maps.EqualFunc(b.Points, set.Points, slices.Equal) })
		if t := set.Residuals[0].Term; t.Redraw != nil {
			own := Points{}
			for v, values := range set.Points {
				own[v] = slices.Clone(values)
			}
			changing = append(changing, redrawn{len(batches), t, own})
		} else if same >= 0 && !slices.ContainsFunc(changing, func(r redrawn) bool { return r.batch == same }) {
			batches[same].Terms = append(batches[same].Terms, batch.Terms...)
			continue
		}
		batches = append(batches, batch)
	}
	return batches, changing, nil
}

// draw changes the points. Whether the term's function writes into a column or replaces it, their number stays as it is.
func (r redrawn) draw(step int) (Points, error) {
	drawn := maps.Clone(r.points)
	r.term.Redraw(step, drawn)
	for v, values := range r.points {
		if len(drawn[v]) != len(values) {
			return nil, fmt.Errorf("%s: Redraw gave %d values of %v in place of %d", r.term.Name, len(drawn[v]), v, len(values))
		}
		copy(values, drawn[v])
	}
	return r.points, nil
}
