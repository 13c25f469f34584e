package network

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
	"github.com/gopinn/gopinn/internal/engine"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/torch"
)

// Model is trained networks, as a [model.Model]. Its methods need no scope.
type Model struct {
	along    expr.Expr
	joints   []float64                     // window i serves up to joints[i], and the last serves the rest
	from, to float64                       // how far training has reached; infinite at an end of the range
	windows  func() ([]*plan.Model, error) // in rising order

	opener  *engine.Opener
	threads int
	recent  evaluator // of the last few points, for a caller who goes point by point
}

// Scoped is [torch.Scope] on one thread. The autograd engine asks for more; beside the fused engine,
// libtorch's idle threads would spin on its cores.
func Scoped(body func()) (err error) {
	torch.WithThreads(1, func() { err = torch.Scope(body) })
	return err
}

// NewModel returns the model of some windows' networks, which it shares with the caller. The first serves everywhere
// until it is told of joints.
func NewModel(m Machine, windows ...*plan.Model) *Model {
	return &Model{
		from: math.Inf(-1), to: math.Inf(1), windows: func() ([]*plan.Model, error) { return windows, nil },
		opener: engine.NewOpener(m.Options.Device == torch.CUDA, m.Autograd), threads: m.Threads,
	}
}

// Model returns some windows at their best weights. It makes the networks when they are first needed.
func (s *Setup) Model(windows []Window, on Machine) *Model {
	windows = slices.SortedFunc(slices.Values(windows), func(a, b Window) int { return cmp.Compare(a.High, b.High) })
	m, last := NewModel(on), len(windows)-1
	m.along = s.March.Symbol
	for _, w := range windows[:last] {
		m.joints = append(m.joints, w.High)
	}
	if windows[0].Low > s.March.Low {
		m.from = windows[0].Low
	}
	if windows[last].High < s.March.High {
		m.to = windows[last].High
	}
	m.windows = sync.OnceValues(func() (made []*plan.Model, err error) {
		err = Scoped(func() {
			for _, w := range windows {
				made = append(made, s.best(&w))
			}
		})
		return made, err
	})
	return m
}

// Unknown implements [model.Model].
func (m *Model) Unknown(symbol expr.Expr) (float64, error) {
	windows, err := m.windows()
	if err != nil {
		return 0, err
	}
	if tensor, ok := windows[0].Unknown(symbol); ok {
		return tensor.Item(), nil
	}
	return 0, fmt.Errorf("%v is not an unknown of this problem", symbol)
}

// Module returns the one behind a field, in the first window.
func (m *Model) Module(field expr.Expr) (models.Module, error) {
	windows, err := m.windows()
	if err != nil {
		return nil, err
	}
	if i, _ := windows[0].Output(field); i >= 0 {
		return windows[0].Networks[i].Module, nil
	}
	return nil, fmt.Errorf("%v is not a field of this problem", field)
}

// Notes implements [model.Model].
func (m *Model) Notes() []string {
	_, notes := m.opener.State()
	return notes
}

// Eval implements [model.Model].
func (m *Model) Eval(points expr.Points, formulas []expr.Expr) ([][]float64, error) {
	windows, err := m.windows()
	if err != nil {
		return nil, err
	}
	if len(windows) == 1 && math.IsInf(m.from, 0) && math.IsInf(m.to, 0) || points[m.along] == nil {
		return m.evalWindow(windows[0], points, formulas)
	}
	shares, values := make([][]int, len(windows)), make([][]float64, len(formulas))
	for i, x := range points[m.along] {
		if window := sort.SearchFloat64s(m.joints, x); x >= m.from && x <= m.to {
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
		some, err := m.evalWindow(windows[window], points.Pick(indices), formulas)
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

// evaluator is an engine that can be used again for other points.
type evaluator struct {
	sync.Mutex
	sample
}

func (m *Model) evalWindow(networks *plan.Model, points expr.Points, formulas []expr.Expr) (values [][]float64, err error) {
	n, threads, e := points.Len(), m.threads, &evaluator{}
	if n <= few && m.recent.TryLock() {
		defer m.recent.Unlock()
		padded := make([]int, few)
		for i := range n {
			padded[i] = i
		}
		e, threads, points = &m.recent, 1, points.Pick(padded)
	}
	batch := plan.Formulas(points, formulas)
	batch.Typical = 1000 // so that one kernel serves any number of points
	err = Scoped(func() {
		e.ready(&plan.Plan{Model: networks, Threads: threads, Batches: []plan.Batch{batch}}, m.opener)
		if e != &m.recent {
			defer e.engine.Close()
		}
		for _, column := range torch.Must(e.engine.Residuals(networks.Weights)) {
			values = append(values, column[:n])
		}
	})
	return values, err
}

// ready opens another engine for a plan, unless only the points' values differ from the last one's.
func (e *evaluator) ready(p *plan.Plan, opener *engine.Opener) {
	if e.plan != nil {
		old, b := e.plan.Batches[0], p.Batches[0]
		if e.plan.Model == p.Model && slices.Equal(old.Terms, b.Terms) && maps.EqualFunc(old.Points, b.Points, func(_, _ []float64) bool { return true }) {
			torch.Check(e.engine.SetPoints(0, b.Points))
			return
		}
		e.engine.Close()
		e.plan = nil
	}
	e.sample = sample{p, torch.Must(opener.Open(context.Background(), p))}
}
