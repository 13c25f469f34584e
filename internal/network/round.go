package network

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/torch"
)

// Round takes steps on new points while next says to, and keeps the weights if they are the best on the points held
// out. It returns the terms there, and the loss on the points that it trained on.
func (s *Stage) Round(number int, method descent.Method, next func() bool) (heldOut Terms, trained float64) {
	w := s.window
	o := s.resample(s.random(roundStream, number))
	search := &descent.Search{Smooth: o, Squares: o, Space: o.space, Next: next, Weights: w.Weights, Memory: w.Memory}
	method(search)
	w.Weights, w.Memory = search.Weights, search.Memory

	heldOut = s.judge(w.Weights)
	if loss := heldOut.Loss().Total; loss < w.Terms.Loss().Total {
		w.Best, w.Terms = w.Weights, slices.Clone(heldOut)
	} else if !finite.All(loss) {
		w.Weights, w.Memory = w.Best, descent.Memory{}
	}
	return heldOut, search.Loss
}

// judge returns the terms as they stand at some weights, on the points held out.
func (s *Stage) judge(weights []float64) Terms {
	terms := slices.Clone(s.window.Terms)
	for i, residuals := range torch.Must(s.heldOut.engine.Residuals(s.model.Vector(weights))) {
		t, n := &terms[i], float64(len(residuals))
		t.MeanSquare = floats.Dot(residuals, residuals) / n
		// A point or two at a singular corner stand for far less of the domain than their share.
		if t.Role == form.Equation && len(s.setup.System.Domain.Variables) > 1 && n > 2000 && finite.All(t.MeanSquare) {
			for range 2 {
				largest := slices.MaxFunc(residuals, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
				residuals[slices.Index(residuals, largest)] = 0
			}
		}
		t.MeanAbsolute = floats.Norm(residuals, 1) / n
	}
	return terms
}

// NotFinite returns the name and the loss of the first term whose loss is not finite.
func (s *Stage) NotFinite() (name string, loss float64) {
	terms := s.window.Terms
	i := max(slices.IndexFunc(terms, func(t Term) bool { return !finite.All(t.Weight * t.MeanSquare) }), 0)
	return form.Residuals(s.sets)[i].Name, terms[i].Weight * terms[i].MeanSquare
}

// Linearise returns the fit about the best weights: its residuals, their J'J, the weights' units, and the noise in
// each residual. That is of the size given for readings, and else of the size found.
func (s *Stage) Linearise() (squares descent.Squares, normal *descent.Dense, units, noise []float64) {
	s.window.Weights = s.window.Best
	o := s.resample(s.random(roundStream, -1))
	for i, r := range form.Residuals(s.sets) {
		freedom := max(1-float64(len(s.setup.System.Unknowns))/float64(o.counts[i]), 0.5)
		sigma := cmp.Or(r.Sigma, math.Sqrt(s.window.Terms[i].MeanSquare/freedom))
		noise = append(noise, slices.Repeat([]float64{o.scales[i] * sigma}, o.counts[i])...)
	}
	return o, descent.NewDense(o.space, jacobian{o, s.model.Vector(s.window.Best)}), o.space.Units, noise
}
