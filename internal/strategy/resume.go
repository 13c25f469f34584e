package strategy

import (
	"errors"
	"slices"

	"github.com/gopinn/gopinn/internal/form"
)

// resume takes up a state, which may be from a damaged file.
func (r *run) resume() error {
	s, misfit := r.Resume.clone(), errors.New("the checkpoint does not fit this problem and these settings")
	if s.Current < 0 || s.Current >= len(s.Windows) || s.Method <= Automatic || s.Method > FirstOrder || r.Method != Automatic && (s.Method == FirstOrder) != (r.Method == FirstOrder) {
		return misfit
	}
	r.state = s
	for i := range s.Windows {
		w := &s.Windows[i]
		if w.Terms == nil && len(s.Windows) == 1 && w.Weights == nil {
			w.Hidden = r.firstHidden()
			continue
		}
		if !r.sound(w, i) || !w.match(r.prepare(i).probes, r.problem.Stated) {
			return misfit
		}
		// More time may pay for wider networks.
		if w.Stop == Converged && r.Tolerance != s.Goal || w.Stop == Stalled && r.Time != 0 {
			w.Stop = 0
		}
	}
	s.Goal = r.Tolerance
	return nil
}

func (r *run) sound(w *Window, index int) bool {
	networks, sizes := r.problem.Networks, len(r.problem.Fields())+len(r.problem.Unknowns)
	if len(w.Hidden) != len(networks) || len(w.Centres) != len(networks) || len(w.Radii) != len(networks) || len(w.Scales) != sizes || len(w.Guessed) != sizes ||
		w.Parent >= index || w.Low < r.march.low || w.High > r.march.high || w.Points < 1 || w.Points > 1<<20 || w.Stop != 0 && len(w.History) == 0 {
		return false
	}
	for i, n := range networks {
		if len(w.Centres[i]) != len(n.Inputs) || len(w.Radii[i]) != len(n.Inputs) || r.weightsOf(w.Hidden) > len(w.Best) {
			return false
		}
	}
	n := r.model(w, nil).Weights.Numel()
	return len(w.Weights) == n && len(w.Best) == n && !slices.ContainsFunc(w.Memory.Vectors, func(v []float64) bool { return len(v) != n && len(v) != n*n })
}

// match gives each probe its term's state, and reports whether they are of the same problem. A state may also
// hold terms of weight 0, and may lack the joints that a condition on a face calls for.
func (w *Window) match(probes []probe, stated *form.Problem) bool {
	w.Terms = slices.DeleteFunc(w.Terms, func(t TermState) bool { return t.ID >= 0 && t.ID < len(stated.Terms) && stated.Terms[t.ID].Weight == 0 })
	for last := len(w.Terms) - 1; last >= 0 && w.Terms[last].ID < 0 && len(w.Terms) < len(probes); {
		w.Terms = append(w.Terms, w.Terms[last])
	}
	return slices.EqualFunc(w.Terms, probes, func(t TermState, p probe) bool { return t.ID == p.ID })
}
