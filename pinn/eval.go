package pinn

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
)

// Eval returns the value at each point of any expression of the variables, fields and unknowns,
// derivatives included. It is NaN at times that training has not reached.
func (s *Solution) Eval(e expr.Expr, points Points) ([]float64, error) {
	values, err := s.EvalAll(points, e)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// EvalAll is [Solution.Eval] for several expressions, which share one pass through the networks.
func (s *Solution) EvalAll(points Points, formulas ...expr.Expr) ([][]float64, error) {
	pieces, err := s.pieces()
	if err != nil || len(formulas) == 0 {
		return nil, err
	}
	if err := form.CheckPoints(points); err != nil {
		return nil, fmt.Errorf("Eval: %w", err)
	}
	// One kernel serves any number of points.
	batch := plan.Batch{Points: points, Typical: 1000}
	for _, e := range formulas {
		lowered, err := s.system.Stated.Substitute(e)
		if err = cmp.Or(err, s.system.CheckFormula(lowered, points)); err != nil {
			return nil, fmt.Errorf("Eval: %w", err)
		}
		batch.Terms = append(batch.Terms, plan.Term{Name: "Eval", Residual: lowered})
	}
	if len(pieces) == 1 && math.IsInf(s.from, 0) && math.IsInf(s.to, 0) || points[s.along] == nil {
		return s.residuals(pieces[0].model, batch)
	}

	shares, values := make([][]int, len(pieces)), make([][]float64, len(formulas))
	for i, x := range points[s.along] {
		window := sort.Search(len(pieces)-1, func(j int) bool { return x <= pieces[j].high })
		if x >= s.from && x <= s.to {
			shares[window] = append(shares[window], i)
		}
	}
	for i := range values {
		values[i] = slices.Repeat([]float64{math.NaN()}, points.Len())
	}
	for window, indices := range shares {
		if indices == nil {
			continue
		}
		batch.Points = points.Pick(indices)
		some, err := s.residuals(pieces[window].model, batch)
		if err != nil {
			return nil, err
		}
		for i, column := range some {
			for j, index := range indices {
				values[i][index] = column[j]
			}
		}
	}
	return values, nil
}

// few is how many points take less time to evaluate than an engine takes to open.
const few = 64

// recent is the engine of the last evaluation at a few points, for a caller who goes point by point.
type recent struct {
	sync.Mutex
	plan   *plan.Plan
	engine plan.Engine
	notes  sync.Map // of every evaluation
}

// EvalNotes returns the notes on anything that [Solution.Eval] has done otherwise than the settings asked.
func (s *Solution) EvalNotes() (notes []string) {
	for note := range s.recent.notes.Range {
		notes = append(notes, note.(string))
	}
	slices.Sort(notes)
	return notes
}

func (s *Solution) residuals(model *plan.Model, batch plan.Batch) (values [][]float64, err error) {
	p, n, r := &plan.Plan{Model: model, Threads: s.threads, Batches: []plan.Batch{batch}}, batch.Points.Len(), &recent{}
	if n <= few && s.recent.TryLock() {
		defer s.recent.Unlock()
		indices := make([]int, few)
		for i := range n {
			indices[i] = i
		}
		r, p.Threads, p.Batches[0].Points = s.recent, 1, batch.Points.Pick(indices)
	}
	err = scoped(func() error {
		opener := &Solution{Engine: s.Engine, Device: s.Device}
		if err := r.bind(p, opener); err != nil {
			return err
		}
		for _, note := range opener.Notes {
			s.recent.notes.Store(note, true)
		}
		if r != s.recent {
			defer r.engine.Close()
		}
		values, err = r.engine.Residuals()
		return err
	})
	for i := range values {
		values[i] = values[i][:n]
	}
	return values, err
}

// bind readies the engine for a plan, by opening another unless only the points' values differ.
func (r *recent) bind(p *plan.Plan, opener *Solution) error {
	if r.plan != nil {
		old, b := r.plan.Batches[0], p.Batches[0]
		if r.plan.Model == p.Model && slices.Equal(old.Terms, b.Terms) && maps.EqualFunc(old.Points, b.Points, func(_, _ []float64) bool { return true }) {
			maps.Copy(old.Points, b.Points)
			return r.engine.Bind(0)
		}
		r.engine.Close()
		r.plan = nil
	}
	engine, err := opener.open(context.Background(), p, openFused)
	if err == nil {
		r.plan, r.engine = p, engine
	}
	return err
}
