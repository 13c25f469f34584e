package patch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
	"github.com/gopinn/gopinn/internal/scale"
	"github.com/gopinn/gopinn/internal/sparse"
)

// Setup is a system made ready for patches.
type Setup struct {
	Threads int
	Memory  float64 // bytes that a factor may take
	// Step is called before each Gauss-Newton solve and each step in time. An error ends the work.
	Step func() error

	ctx       context.Context
	system    *form.System
	march     form.March // zero unless it takes steps in time
	space     *space
	clues     clues
	arena     sparse.Arena
	firstTree func() *box
	// What the formulas alone say of each field: its level, and how far it varies.
	levels, guessed []float64
}

// The reasons that work may end without an answer.
var (
	ErrTooLarge = errors.New("finer patches would not fit in memory")
	ErrNewton   = errors.New("Newton's method does not converge")
)

// Unsuited returns why patches cannot take a system, or nil.
func Unsuited(system *form.System) error {
	for _, v := range system.Domain.Variables {
		if v.Kind == region.Parameter {
			return fmt.Errorf("%v is a parameter", v.Symbol)
		}
	}
	switch axes := len(newSpace(system.Domain, marchOf(system).Symbol).axes); {
	case system.Estimates() || slices.ContainsFunc(system.Sets, func(set form.Set) bool { return set.Region == nil }):
		return errors.New("it has unknowns, or terms on points of their own")
	case slices.ContainsFunc(system.Stated.Groups, func(g form.Group) bool { return len(g.Inputs) > 0 }):
		return errors.New("a field has inputs of its own")
	case axes > MaxAxes:
		return fmt.Errorf("its boxes would span %d variables, and the most is %d", axes, MaxAxes)
	}
	return nil
}

// marchOf returns a system's march if steps can follow it: its initial conditions must give all that is carried, and
// its regions must not move. Any other system has boxes along time too.
func marchOf(system *form.System) form.March {
	m := system.March()
	if m.Carried == nil || len(system.Stated.Trials) > 0 {
		return form.March{}
	}
	given := 0
	for _, set := range system.Sets {
		if _, initial := set.Region.Pinned(m.Index); initial {
			given += len(set.Residuals)
			if m.Spatial() && system.UsesNormal(expr.Sum(formulas(set)...)) {
				return form.March{}
			}
		}
		for _, test := range set.Region.Tests() {
			if symbols := expr.Symbols(test); len(symbols) > 1 && slices.Contains(symbols, m.Symbol) {
				return form.March{}
			}
		}
	}
	if given < len(m.Carried) {
		return form.March{}
	}
	return m
}

func formulas(set form.Set) (all []expr.Expr) {
	for _, r := range set.Residuals {
		all = append(all, r.Lowered)
	}
	return all
}

// NewSetup is for a system that is not [Unsuited].
func NewSetup(ctx context.Context, system *form.System) *Setup {
	s := &Setup{ctx: ctx, system: system, march: marchOf(system), clues: findClues(system)}
	s.space = newSpace(system.Domain, s.march.Symbol)
	time := expr.Interval{Low: s.march.Low, High: s.march.High}
	for i, c := range s.clues.given {
		symbols := expr.Symbols(c.formula)
		s.clues.given[i].moves = s.Marches() && len(symbols) > 1 && slices.Contains(symbols, s.march.Symbol) && c.hidden(s.space.bounds(s.space.whole(), time)) != nil
	}
	s.firstTree = sync.OnceValue(func() *box { return s.gradeToPoints(s.space.firstBoxes(s.clues, time)) })
	random := func() *rand.Rand { return rand.New(rand.NewPCG(0, 0)) }
	var points []expr.Points
	for _, set := range system.Sets {
		points = append(points, set.Region.Draw(scale.Points, random()))
	}
	s.levels, s.guessed = scale.NewSurvey(system, system.Sets, points).Guess(random)
	return s
}

// gradeToPoints makes the boxes small at each condition on a single point. Such a one most often fixes a level, and a
// large patch would rather bend to it than move.
func (s *Setup) gradeToPoints(tree *box) *box {
	for _, set := range s.system.Sets {
		var place vector
		pins := 0
		for a, i := range s.space.indices {
			if value, pinned := set.Region.Pinned(i); pinned {
				place[a], pins = value, pins+1
			}
		}
		if pins == s.Axes() && pins > 1 && len(s.system.Sets) < 50 {
			tree = tree.rebuild(onLeaves(func(b *box) *box { return s.space.grade(b, s.space.allAxes(), place, 2, true) }))
		}
	}
	return tree
}

// Marches reports whether the system takes steps in time.
func (s *Setup) Marches() bool { return s.march.Carried != nil }

// Axes returns how many variables the boxes span.
func (s *Setup) Axes() int { return len(s.space.axes) }

// Order returns the highest of any derivative along those.
func (s *Setup) Order() (highest int) {
	for _, r := range form.Residuals(s.system.Sets) {
		for _, symbol := range form.Derivatives(r.Lowered) {
			d := s.space.derivative(symbol, nil)
			highest = max(highest, d.by[0]+d.by[1]+d.by[2])
		}
	}
	return highest
}

// sizes returns what each field's error is measured against, given its mean and its spread. A field that is flat
// would shrink without end, so it counts as a small share of its level, or of what the formulas suggest.
func (s *Setup) sizes(means, spreads []float64) []float64 {
	sizes, moved := make([]float64, len(spreads)), 0.0
	for i, spread := range spreads {
		moved = max(moved, spread/s.guessed[i])
	}
	for i, spread := range spreads {
		if sizes[i] = max(spread, 1e-7*math.Abs(means[i]), 1e-4*s.guessed[i]*min(moved, 1)); !(sizes[i] > 0) {
			sizes[i] = s.guessed[i]
		}
	}
	return sizes
}

// newRows returns those of a mesh, unless their factor would not fit.
func (s *Setup) newRows(m *mesh, sizes []float64) (*rows, error) {
	if len(m.cells) == 0 {
		return nil, errors.New("the domain is too thin for any box to find")
	}
	r := newRows(s.ctx, m, sizes, &s.arena)
	if r.plan.Bytes() > s.Memory {
		return nil, ErrTooLarge
	}
	return r, s.ctx.Err()
}
