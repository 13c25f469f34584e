package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/region"
	"github.com/gopinn/gopinn/torch"
)

func carriedColumn(i int) expr.Expr { return expr.Var(fmt.Sprint("carried ", i)) }

// sets returns the system's as far as they lie in a window. A later window has joints in place of the initial
// conditions, which tie it to its parent's values.
func (s *Setup) sets(w *Window) (sets []form.Set) {
	m := s.March
	if w.Low == m.Low && w.High == m.High {
		return s.System.Sets
	}
	for _, set := range s.System.Sets {
		narrowed, err := set.Region.Between(m.Symbol, w.Low, w.High)
		_, initial := set.Region.Pinned(m.Index)
		if errors.Is(err, region.ErrEmpty) || initial && w.Parent >= 0 || torch.Must(narrowed, err).Dimensions() < set.Region.Dimensions() {
			continue
		}
		set.Region = narrowed
		sets = append(sets, set)
	}
	if w.Parent < 0 {
		return sets
	}
	start := w.Low
	if w.High <= m.Anchor {
		start = w.High
	}
	joints := form.Set{Region: torch.Must(s.System.Domain.Region(region.Part{Pinned: m.Symbol, Value: start}))}
	for i, carried := range m.Carried {
		joints.Residuals = append(joints.Residuals, form.Residual{Term: &form.Term{Name: "joint", Weight: 1}, Lowered: carried.Sub(carriedColumn(i)), Role: form.Joint})
	}
	return append(sets, joints)
}

// Fits reports whether a window, which may be from a damaged file, is one of this system. It first drops any
// terms of weight 0, and adds any joints that the window lacks.
func (s *Setup) Fits(w *Window) bool {
	networks, sizes, scaling := s.System.Networks, len(s.System.Fields())+len(s.System.Unknowns), w.Scaling
	if len(w.Hidden) != len(networks) || len(scaling.Centres) != len(networks) || len(scaling.Radii) != len(networks) ||
		len(scaling.Measured) != sizes || len(scaling.Guessed) != sizes || w.Low < s.March.Low || w.High > s.March.High || w.Points < 1 || w.Points > 1<<20 {
		return false
	}
	for i, n := range networks {
		if len(scaling.Centres[i]) != len(n.Inputs) || len(scaling.Radii[i]) != len(n.Inputs) || s.Weights(w.Hidden) > len(w.Best) {
			return false
		}
	}
	stated, residuals, n := s.System.Stated.Terms, form.Residuals(s.sets(w)), s.centred(w).Weights.Numel()
	w.Terms = slices.DeleteFunc(w.Terms, func(t Term) bool { return t.Role != form.Joint && t.ID < len(stated) && stated[t.ID].Weight == 0 })
	for last := len(w.Terms) - 1; last >= 0 && w.Terms[last].Role == form.Joint && len(w.Terms) < len(residuals); {
		w.Terms = append(w.Terms, w.Terms[last])
	}
	return slices.EqualFunc(w.Terms, residuals, func(t Term, r form.Residual) bool { return t.ID == r.ID && t.Role == r.Role }) &&
		len(w.Weights) == n && len(w.Best) == n && !slices.ContainsFunc(w.Memory.Vectors, func(v []float64) bool { return len(v) != n && len(v) != n*n })
}
