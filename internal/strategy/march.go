package strategy

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
)

// march describes an initial value problem, which can be solved a window at a time. Over a long time one
// network would sooner fade to zero than follow the solution. The zero value is for any other problem.
type march struct {
	variable  expr.Expr
	index     int
	low, high float64
	anchor    float64     // where the initial conditions are
	carried   []expr.Expr // what a window takes from its parent: the fields, and their lower derivatives
}

// findMarch looks for one along time, or along the only variable of an ordinary equation.
func findMarch(p *form.System) march {
	var candidates []march
	for i, v := range p.Domain.Variables {
		m := march{variable: v.Symbol, index: i, low: v.Low, high: v.High, anchor: math.NaN()}
		for _, site := range p.Sets {
			if site.Region == nil {
				return march{}
			}
			value, pinned := site.Region.Pinned(i)
			if pinned && math.IsNaN(m.anchor) {
				m.anchor = value
			} else if pinned && value != m.anchor || v.Spatial() && site.Region.OnBoundary() && !pinned {
				m.anchor = math.Inf(1)
			}
		}
		if v.Kind == region.Time && math.IsNaN(m.anchor) && len(p.Stated.Trials) > 0 {
			m.anchor = v.Low
		}
		ordinary := v.Kind == region.Space && len(p.Stated.Trials) == 0 && !slices.ContainsFunc(p.Domain.Variables, func(other region.Variable) bool {
			return other != v && other.Kind != region.Parameter
		})
		if m.carry(p); (v.Kind == region.Time || ordinary) && finite.All(m.anchor) && len(m.carried) > 0 {
			candidates = append(candidates, m)
		}
	}
	if len(candidates) != 1 || p.Estimates() {
		return march{}
	}
	return candidates[0]
}

func (m *march) carry(p *form.System) {
	for _, site := range p.Sets {
		_, initial := site.Region.Pinned(m.index)
		initial = initial || p.Domain.Variables[m.index].Spatial() && site.Region.OnBoundary()
		for _, t := range site.Residuals {
			for _, symbol := range form.Derivatives(expr.Expand(t.Lowered)) {
				carried := form.FieldOf(symbol)
				// A condition on a face may have a rate of its own. An initial condition does not march.
				for i := 0; !initial && i < form.OrderIn(symbol, m.variable); i++ {
					if !slices.Contains(m.carried, carried) {
						m.carried = append(m.carried, carried)
					}
					carried = carried.D(m.variable)
				}
			}
		}
	}
}

func carriedColumn(i int) expr.Expr { return expr.Var(fmt.Sprint("carried ", i)) }

// sitesOf returns the problem's sites as far as they lie in a window. A later window has a joint in
// place of the initial conditions.
func (r *run) sitesOf(w *Window) (sites []form.Set) {
	m := r.march
	if w.Low == m.low && w.High == m.high {
		return r.problem.Sets
	}
	for _, site := range r.problem.Sets {
		narrowed, err := site.Region.Between(m.variable, w.Low, w.High)
		_, initial := site.Region.Pinned(m.index)
		if errors.Is(err, region.ErrEmpty) || initial && w.Parent >= 0 || must(narrowed, err).Dimensions() < site.Region.Dimensions() {
			continue
		}
		site.Region = narrowed
		sites = append(sites, site)
	}
	if w.Parent < 0 {
		return sites
	}
	at := w.Low
	if w.High <= m.anchor {
		at = w.High
	}
	joint := form.Set{Region: must(r.problem.Domain.Region(region.Part{Pinned: m.variable, Value: at}))}
	for i, carried := range m.carried {
		joint.Residuals = append(joint.Residuals, form.Residual{Term: &form.Term{ID: -1, Name: "joint", Weight: 1}, Lowered: carried.Sub(carriedColumn(i)), Role: form.Joint})
	}
	return append(sites, joint)
}

// Covered returns the range of the marching variable that has windows.
func (s *State) Covered() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, w := range s.Windows {
		low, high = min(low, w.Low), max(high, w.High)
	}
	return low, high
}

// steer decides what the next round works on, and reports whether that is another stage.
func (r *run) steer() (changed bool) {
	// A window that is far from solved after a quota of rounds is cut short. One that is near has a
	// second quota to reach its share of the goal.
	const quota, goal, shortest = 6, 1e-3, 1.0 / 4096
	s, m := r.state, r.march
	w := &s.Windows[s.Current]
	low, high := s.Covered()
	if misfit := w.misfit(true); s.Pass == 0 && m.carried != nil {
		share := (w.High - w.Low) / (m.high - m.low)
		lost := w.Rounds >= quota && misfit > 2*Unsolved || (w.Rounds >= 4*quota || w.Stop != 0) && misfit > Unsolved/2
		switch {
		case lost && share > shortest && (w.Rounds <= 4*quota || w.Stop != 0):
			*w = r.newWindow(w.Parent, w.High <= m.anchor, (w.High-w.Low)/4)
			return true
		case share == 1:
			return false
		case w.misfit(false) > goal*share && w.Rounds < 2*quota && w.Stop == 0 || misfit > Unsolved/2 && !lost:
			return false
		case low > m.low || high < m.high:
			r.extend(w.Rounds <= quota/2)
			return true
		}
	} else if len(s.Windows) == 1 || w.Rounds < w.Due && w.Stop == 0 {
		return false
	}
	// Later passes refine the windows in the order that they were made, each time for as long again.
	if s.Current = (s.Current + 1) % len(s.Windows); s.Current == 0 {
		s.Pass++
	}
	next := &s.Windows[s.Current]
	next.Due = next.Rounds + 1<<min(s.Pass, 20)
	return true
}

// extend adds a window beyond the last, or the first one on the other side of the anchor.
func (r *run) extend(longer bool) {
	s := r.state
	parent, backward := s.Current, false
	if _, high := s.Covered(); high == r.march.high {
		if backward = true; s.Windows[parent].Low > s.Windows[0].Low {
			parent = 0
		}
	}
	length := s.Windows[s.Current].High - s.Windows[s.Current].Low
	if longer {
		length *= 1.3
	}
	s.Windows = append(s.Windows, r.newWindow(parent, backward, length))
	s.Current = len(s.Windows) - 1
}

// newWindow returns one of about that length: beside its parent, or with none about the anchor.
func (r *run) newWindow(parent int, backward bool, length float64) Window {
	m := r.march
	if parent < 0 {
		low := max(m.low, min(m.anchor-length/2, m.high-length))
		return Window{Low: low, High: min(low+length, m.high), Parent: parent, Hidden: r.firstHidden()}
	}
	from := r.state.Windows[parent]
	// The parent's weights are out of phase, but they have the right kinds of features.
	w := Window{Parent: parent, Hidden: from.Hidden, Weights: from.Best, Radii: from.Radii, Guessed: from.Guessed, Scales: from.Scales}
	// What is left is cut evenly, so that the last window is no sliver.
	cut := func(start, end float64) float64 {
		if pieces := math.Round(math.Abs(end-start) / length); pieces > 1 {
			return start + (end-start)/pieces
		}
		return end
	}
	if w.Low, w.High = from.High, cut(from.High, m.high); backward {
		w.Low, w.High = cut(from.Low, m.low), from.Low
	}
	return w
}
