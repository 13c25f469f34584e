// Package network models a system's fields by a few deep networks, trained on random points. A long time is cut
// into windows, each with networks of its own.
//
// It carries out what it is told, and decides nothing. Call its functions inside a [torch.Scope], to which any
// failure goes.
package network

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
)

// Window is the networks for one span of the marching variable, or for the whole domain. Training replaces its
// slices whole, but for Terms.
type Window struct {
	model.Span
	Parent int // the window that it starts from, or -1 for the one with the problem's own conditions

	Hidden [][]int // the widths of each network's layers
	Points int     // in the interior

	Scaling       Scaling
	Weights, Best []float64
	Memory        descent.Memory
	Terms         Terms // at the best weights, on points held out; nil until the window has begun
}

// Scaling is how a window's networks and terms are brought to a size of about 1.
type Scaling struct {
	Centres, Radii    [][]float64 // of each network's inputs
	Guessed, Measured []float64   // the size of each field and then of each unknown: before training, and lately
	DataWeight        float64     // of the readings, beside the equations
}

// Term is how one residual stands.
type Term struct {
	ID                       int
	Role                     form.Role
	Size, Critical           float64 // see [scale.Size]
	Weight                   float64
	MeanSquare, MeanAbsolute float64
}

// Misfit is about the error that the residual may cause, over the size of the fields.
func (t Term) Misfit() float64 { return t.MeanAbsolute / t.Critical }

// Terms are those of a window.
type Terms []Term

// Loss is what weights are judged by.
type Loss struct {
	Total   float64
	Physics float64 // without the readings
}

// Loss is the weighted sum of squares, but for taking an equation's mean absolute residual: its error goes with
// that, and at a sharp corner its mean square is whatever the nearest point makes it.
func (terms Terms) Loss() (loss Loss) {
	for _, t := range terms {
		part := t.Weight * t.MeanSquare
		if t.Role == form.Equation {
			part = t.Weight * t.MeanAbsolute * t.MeanAbsolute
		}
		loss.Total += part
		if t.Role != form.Reading {
			loss.Physics += part
		}
	}
	return loss
}

// Squares returns the weighted sum of the mean squares, which is what training lowers.
func (terms Terms) Squares() (sum float64) {
	for _, t := range terms {
		sum += t.Weight * t.MeanSquare
	}
	return sum
}

// Misfit returns the largest of any term in some roles, or with none given of any but a reading.
func (terms Terms) Misfit(roles ...form.Role) (most float64) {
	for _, t := range terms {
		if slices.Contains(roles, t.Role) || roles == nil && t.Role != form.Reading {
			most = math.Max(most, t.Misfit())
		}
	}
	return most
}
