// Package model says what every way to represent a solution has in common.
package model

import (
	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/torch"
)

// Model is a system's fields and unknowns, as a solver has found them. It is safe for concurrent use.
type Model interface {
	// Eval returns some lowered formulas at each of some points. They are NaN at times that it does not reach.
	Eval(points expr.Points, formulas []expr.Expr) ([][]float64, error)
	// Unknown returns the value of one of the system's unknowns.
	Unknown(symbol expr.Expr) (float64, error)
	// Tensors returns all that has been learned, by name.
	Tensors() (map[string]torch.Tensor, error)
	// Layout returns what a saved file needs besides the tensors, as a value to write in JSON.
	Layout() (any, error)
	// Notes tells of anything that Eval has done otherwise than was asked.
	Notes() []string
}

// Span is a stretch of time, or of another variable that a solver marches along.
type Span struct{ Low, High float64 }

// Length returns High - Low.
func (s Span) Length() float64 { return s.High - s.Low }
