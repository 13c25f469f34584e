// Package form holds a problem as data, and the passes that check it and make it ready to solve. It knows
// nothing of networks' weights or of torch.
//
// A [Problem] is what the user has stated. [Problem.Lower] turns it into a [System], whose formulas are in
// terms of what a solver really moves, and whose terms have their regions and their roles.
package form

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/region"
)

// Problem is what to solve, as it was stated.
type Problem struct {
	Variables []region.Variable
	Shape     *geometry.Shape // or nil for the variables' box
	Groups    []Group
	Unknowns  []expr.Expr             // the numbers to estimate
	Starts    map[expr.Expr]float64   // of unknown numbers and functions
	Bounds    map[expr.Expr]Bounds    // of some of those
	Trials    map[expr.Expr]expr.Expr // formulas that replace fields, in terms of their [Output]
	Terms     []*Term
	Reports   []Report
	Modes     *Modes // or nil
	// ForNetwork has every integral in a term become fields, if it can.
	ForNetwork bool
}

// Group is some fields that share a network.
type Group struct {
	Fields []expr.Expr
	Inputs []expr.Expr // none means every variable
}

// Term is a residual that should be zero on some points.
type Term struct {
	ID      int // its place in [Problem.Terms], by which checkpoints know it
	Name    string
	Formula expr.Expr
	Weight  float64

	Parts     []region.Part
	Otherwise bool // it is on the boundary that no other condition on its field covers
	Count     int  // of points to draw; 0 leaves that open

	Given  bool // it has Points in place of a region
	Points expr.Points
	Redraw func(step int, points expr.Points)

	Measured bool    // its points hold readings
	Sigma    float64 // of their noise, or 0 if that is not known
}

// Fault is what is wrong with a term, or with the problem as a whole if Term is nil.
type Fault struct {
	Term *Term
	Err  error
}

// Faults are gathered, so that a user hears of them all at once.
type Faults []Fault

func (f *Faults) add(t *Term, format string, args ...any) {
	*f = append(*f, Fault{t, fmt.Errorf(format, args...)})
}

// note adds an error, if there is one, and reports whether there was.
func (f *Faults) note(t *Term, err error) bool {
	if err != nil {
		*f = append(*f, Fault{t, err})
	}
	return err != nil
}

// Derivatives returns the fields, and their derivatives, that are in a formula once it is expanded. It does not look
// into integrals.
func Derivatives(formula expr.Expr) []expr.Expr {
	return slices.DeleteFunc(expr.Symbols(expr.Expand(formula)), func(e expr.Expr) bool { return e.Op() == expr.OpVar || isIntegral(e) })
}

// FieldOf returns the field that a symbol is, or is a derivative of.
func FieldOf(symbol expr.Expr) expr.Expr {
	field, _ := symbol.Derivative()
	return field
}

// OrderIn returns how many times a symbol is differentiated by a variable.
func OrderIn(symbol, variable expr.Expr) (order int) {
	_, by := symbol.Derivative()
	for _, v := range by {
		if v == variable {
			order++
		}
	}
	return order
}
