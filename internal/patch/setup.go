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
	"github.com/gopinn/gopinn/internal/estimate"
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
	// Hold keeps an anchored solve that resumes from fitting the readings again: it only makes the fields meet the equations.
	Hold bool

	ctx       context.Context
	whole     *form.System
	expansion form.Expansion
	values    []float64 // of its unknowns
	anchored  bool
	system    *form.System // what is left of it at those
	march     form.March   // zero unless it takes steps in time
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
	ErrNewton   = errors.New("the Newton steps do not converge")
)

// Unsuited returns why patches cannot take a system, or nil.
func Unsuited(system *form.System) error {
	for _, v := range system.Domain.Variables {
		if v.Kind == region.Parameter {
			return fmt.Errorf("%v is a parameter (define it, and solve once for each value with --set)", v.Symbol)
		}
	}
	switch {
	case slices.ContainsFunc(system.Sets, func(set form.Set) bool {
		return set.Region == nil && slices.ContainsFunc(set.Residuals, func(r form.Residual) bool { return r.Role != form.Reading })
	}):
		return errors.New("a term that is not of readings has points of its own")
	case slices.ContainsFunc(system.Stated.Groups, func(g form.Group) bool { return len(g.Inputs) > 0 && !system.Estimated(g.Fields[0]) }):
		return errors.New("a field has inputs of its own")
	case len(system.Domain.Variables) > MaxAxes+1:
		return fmt.Errorf("it has %d variables, and the most is %d and time", len(system.Domain.Variables), MaxAxes)
	}
	anchored := false
	if system.Estimates() || system.HasReadings() {
		var err error
		if anchored, err = unsuitedFit(system); err != nil {
			return err
		}
	}
	_, march := forwardOf(system, fixAtStarts(system), anchored)
	if axes := len(newSpace(system, march.Symbol).axes); axes > MaxAxes {
		return fmt.Errorf("its boxes would span %d variables, and the most is %d", axes, MaxAxes)
	}
	for _, integral := range system.Integrals() {
		integrand, extent := form.Integral(integral)
		if form.Integrals(integrand) != nil {
			return errors.New("a term has one integral within another")
		}
		if slices.ContainsFunc(system.Domain.Variables, func(v region.Variable) bool {
			return extent.Moves(v.Symbol) || v.Symbol != march.Symbol && !extent.Binds(v.Symbol)
		}) {
			return errors.New("an integral in a term that has limits that move, or differs from place to place on a shape or in an initial condition, must be written as a field with equations of its own")
		}
	}
	return nil
}

// marchOf returns a system's march if steps can follow it: its initial conditions must give all that is carried, and
// its regions must not move. Any other system has boxes along time too.
func marchOf(system *form.System) form.March {
	m := system.March()
	if m.Carried == nil || len(system.Stated.Trials) > 0 || m.Spatial() && system.Materials.Label != (expr.Expr{}) ||
		slices.ContainsFunc(system.Integrals(), func(integral expr.Expr) bool { return integral.Extent().Binds(m.Symbol) }) {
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

// NewSetup is for a system that is not [Unsuited], with its unknowns at some values. It takes what [Anchored] says of it.
func NewSetup(ctx context.Context, whole *form.System, values []float64, anchored bool) *Setup {
	s := &Setup{ctx: ctx, whole: whole, values: slices.Clone(values), anchored: anchored}
	if s.expansion, _ = whole.Expansion(); whole.Modal != nil {
		return s.forModes()
	}
	system, march := forwardOf(whole, s.expansion.Fix(values), anchored)
	// A series has no narrow peaks, and bounds on it are too wide to say so. For clues and sizes its level stands for it.
	levels := slices.Clone(values)
	for i := range s.expansion.Series {
		start, end := s.expansion.Span(i)
		clear(levels[start+1 : end])
	}
	s.system, s.march = system, march
	return s.survey(whole.Forward(s.expansion.Fix(levels), anchored))
}

// forModes leaves the eigenvalue in the formulas.
func (s *Setup) forModes() *Setup {
	modal := s.whole.Modal
	s.system = modal.Base
	s.survey(modal.Base.Forward(expr.Substitute(map[expr.Expr]expr.Expr{modal.Level: expr.Const(1)}), false)).space.unknowns = []expr.Expr{modal.Level}
	return s
}

// survey takes the clues and the sizes from a system that has no unknowns.
func (s *Setup) survey(system *form.System) *Setup {
	s.clues = findClues(system)
	s.space = newSpace(system, s.march.Symbol)
	time := expr.Interval{Low: s.march.Low, High: s.march.High}
	for i, c := range s.clues.given {
		symbols := expr.Symbols(c.formula)
		s.clues.given[i].moves = s.Marches() && len(symbols) > 1 && slices.Contains(symbols, s.march.Symbol) && c.hidden(s.space.bounds(s.space.whole(), time)) != nil
	}
	s.firstTree = sync.OnceValue(func() *box { return s.gradeToPoints(s.space.firstBoxes(s.space.whole(), s.clues, time)) })
	random := func() *rand.Rand { return rand.New(rand.NewPCG(0, 0)) }
	s.levels, s.guessed = scale.NewSurvey(system, system.Sets, scale.Draw(system, scale.Points, random)).Guess(random)
	return s
}

// gradeToPoints makes the boxes small at each condition on a single point. Such a one most often fixes a level, and a
// large patch would rather bend to it than move.
func (s *Setup) gradeToPoints(tree *box) *box {
	for _, set := range s.system.Sets {
		var place vector
		pins := 0
		for a, i := range s.space.indices {
			if set.Region == nil {
				break
			}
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

// Along returns the march, if there is one.
func (s *Setup) Along() form.March { return s.march }

// HasTrials reports whether any field that the user sees is a formula of those that are solved for.
func (s *Setup) HasTrials() bool { return len(s.system.Stated.Trials) > 0 }

// Aim sets the error that the work is to reach. Any readings that stand in for conditions then weigh so little that they
// decide only what the equations leave open: they pull the fields off those by about the square of their weight.
// With under 0.01, the boxes' own error would have more say than they do.
func (s *Setup) Aim(accuracy float64) {
	s.space.readingWeight = min(math.Sqrt(max(accuracy, 1e-7)), max(3*accuracy, 0.01))
}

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

func (s *Setup) sizes(means, spreads []float64) []float64 {
	return scale.Sizes(s.guessed, means, spreads)
}

// scales returns what rows are scaled by, for fields of some sizes. A field that is smaller than the formulas suggest
// may have yet to grow, and rows scaled for it would hold it down.
func (s *Setup) scales(sizes []float64) []float64 {
	scales := make([]float64, len(sizes))
	for i, size := range sizes {
		scales[i] = min(max(s.guessed[i], size), 30*size)
	}
	return scales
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

// Probe returns one for the fields that it solves for.
func (s *Setup) Probe() *estimate.Probe {
	if modal := s.whole.Modal; modal != nil {
		return estimate.NewProbe(s.whole, slices.Repeat(s.guessed, modal.Count))
	}
	return estimate.NewProbe(s.system, s.guessed)
}
