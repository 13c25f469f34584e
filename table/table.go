// Package table makes functions of up to three arguments from rows of numbers, for use in formulas. The rows may
// lie on a line, on a full grid, or scattered, and may come in any order. docs/tables.md describes the methods.
package table

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/expr"
)

// Interpolation is how a table gives values between its rows.
type Interpolation int

// The interpolations.
const (
	Linear  Interpolation = iota // multilinear on a grid, and linear on the Delaunay simplices of scattered rows
	Cubic                        // a not-a-knot spline on a grid, and cubics with continuous slopes for scattered rows
	Nearest                      // the value of the nearest row
)

func (i Interpolation) String() string { return [...]string{"linear", "cubic", "nearest"}[i] }

// Argument is a column that a table's value depends on.
type Argument struct {
	Name   string // for messages
	Values []float64
	// Length says that it is in the same unit as the other arguments so marked. Among scattered rows, distance is
	// Euclidean in those, while any other argument counts by the share of its own range.
	Length bool
	// Reach is the range that the table will be used on, or zero if that is not known. Where the rows end just short
	// of it, as rounded numbers do, the last piece is carried on, so that there is no corner next to the edge.
	Reach expr.Interval
}

// Table is a function given by rows, or a derivative of one. It is an [expr.Function], and safe for concurrent use.
// Beyond its span it keeps the value at the end.
type Table struct {
	*rows
	orders [3]int // of its derivative by each argument
	pieces pieces
	slopes [3]func() expr.Function
}

// pieces is a piecewise polynomial. It is only asked about places within the table's span.
type pieces interface {
	at(p vec) float64
	bounds(b box) expr.Interval
	// slope returns nil for a derivative that is 0.
	slope(arg int) pieces
}

// New returns the table with one value for each row of the arguments. It keeps none of the slices. Rows that are
// repeated count once, and two that differ only in their values give a [*ConflictError]. A cubic through positive
// values is refused if it goes below 0.
func New(name string, how Interpolation, values []float64, args ...Argument) (*Table, error) {
	if err := checkColumns(how, values, args); err != nil {
		return nil, err
	}
	r := &rows{name: name, how: how, digest: digest(name, how, values, args)}
	for _, a := range args {
		r.args = append(r.args, a.Name)
	}
	made, err := r.interpolate(values, args)
	if err != nil {
		return nil, err
	}
	r.root = newTable(r, [3]int{}, made)
	if how == Cubic {
		if err := r.root.checkSign(values, args); err != nil {
			return nil, err
		}
	}
	return r.root, nil
}

func newTable(r *rows, orders [3]int, p pieces) *Table {
	t := &Table{rows: r, orders: orders, pieces: p}
	for arg := range t.slopes {
		t.slopes[arg] = sync.OnceValue(func() expr.Function { return t.derive(arg) })
	}
	return t
}

// derive takes the derivatives in the order of the arguments, so that k_xy and k_yx are one function.
func (t *Table) derive(arg int) expr.Function {
	orders := t.orders
	orders[arg]++
	if slices.ContainsFunc(t.orders[arg+1:], func(n int) bool { return n > 0 }) {
		var f expr.Function = t.root
		for a, n := range orders {
			for ; n > 0 && f != nil; n-- {
				f = f.Slope(a)
			}
		}
		return f
	}
	if arg >= len(t.args) {
		return nil
	}
	slope := t.pieces.slope(arg)
	if slope == nil {
		return nil
	}
	return newTable(t.rows, orders, slope)
}

// Of returns the table's value at some expressions, one for each of its arguments.
func (t *Table) Of(args ...expr.Expr) expr.Expr {
	if len(args) != len(t.args) {
		panic(fmt.Sprintf("table: %s has %d arguments, and is given %d", t.name, len(t.args), len(args)))
	}
	return expr.Call(t, args...)
}

// String returns the table's name, and for a derivative the arguments that it is by, as in k_xy.
func (t *Table) String() string {
	by := ""
	for arg, name := range t.args {
		for range t.orders[arg] {
			by += name
		}
	}
	if by == "" {
		return t.name
	}
	return t.name + "_" + by
}

// Digest returns a hash of all that the table was made from.
func (t *Table) Digest() uint64 {
	sum := t.digest
	for _, n := range t.orders {
		sum = mix(sum, uint64(n))
	}
	return sum
}

// At returns the value at a place, or NaN if an argument is NaN. At a jump, it is that on the higher side.
func (t *Table) At(a, b, c float64) float64 {
	p, flat := vec{a, b, c}, false
	for arg, x := range p {
		switch low, high := t.span.low[arg], t.span.high[arg]; {
		case arg >= len(t.args):
			p[arg] = 0
		case math.IsNaN(x):
			return x
		case x < low:
			p[arg], flat = low, flat || t.flatAt(arg, x)
		case x > high:
			p[arg], flat = high, flat || t.flatAt(arg, x)
		}
	}
	if flat {
		return 0
	}
	return t.pieces.at(p)
}

// flatAt reports whether t is a derivative by an argument that is past the span by more than rounding, even to float32.
func (t *Table) flatAt(arg int, x float64) bool {
	low, high := t.span.low[arg], t.span.high[arg]
	slack := min(0x1p-23*max(-low, high), Slack*(high-low))
	return t.orders[arg] > 0 && (x < low-slack || x > high+slack)
}

// Slope returns the derivative by an argument, or nil if that is 0 wherever it exists.
func (t *Table) Slope(arg int) expr.Function { return t.slopes[arg]() }

// Bounds returns an interval with all the values for arguments within some others, but for rounding.
func (t *Table) Bounds(args [3]expr.Interval) expr.Interval {
	var b box
	partlyFlat := false
	for arg := range t.args {
		from, to, low, high := args[arg].Low, args[arg].High, t.span.low[arg], t.span.high[arg]
		if !(from <= to) {
			from, to = math.Inf(-1), math.Inf(1)
		}
		if from > high && t.flatAt(arg, from) || to < low && t.flatAt(arg, to) {
			return expr.Interval{}
		}
		partlyFlat = partlyFlat || t.flatAt(arg, from) || t.flatAt(arg, to)
		b.low[arg], b.high[arg] = min(max(from, low), high), min(max(to, low), high)
	}
	var values expr.Interval
	if b.low == b.high {
		values = include(nothing, t.pieces.at(b.low))
	} else {
		values = t.pieces.bounds(b)
	}
	if partlyFlat {
		return include(values, 0)
	}
	return values
}

// Smoothness is -1 for nearest, 0 for linear, 2 for cubic, and 1 for cubic on scattered rows. Each derivative takes
// 1 from it. It does not count the corner at an end of the span.
func (t *Table) Smoothness() int { return t.smoothness - t.orders[0] - t.orders[1] - t.orders[2] }

// Knots returns the rising values of an argument, inside the span, at which one polynomial gives way to another.
// Scattered rows have none. The caller must not change them.
func (t *Table) Knots(arg int) []float64 { return t.knots[arg] }

// Span returns the range of an argument that the table covers. That of nearest is infinite.
func (t *Table) Span(arg int) expr.Interval {
	if t.how == Nearest || arg >= len(t.args) {
		return expr.Interval{Low: math.Inf(-1), High: math.Inf(1)}
	}
	return expr.Interval{Low: t.span.low[arg], High: t.span.high[arg]}
}
