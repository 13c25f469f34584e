package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/expr"
)

// MaxRows is the most that a table may have.
const MaxRows = 2_000_000

// rows is what a table shares with its derivatives.
type rows struct {
	name       string
	args       []string
	how        Interpolation
	digest     uint64
	root       *Table
	span       box
	knots      [3][]float64
	smoothness int

	// Of scattered rows:
	missing      int // nodes of their lattice
	firstMissing vec
	mesh         *mesh // nil for nearest
}

// ConflictError is two rows with the same arguments and different values. Rows count from 0.
type ConflictError struct{ First, Second int }

func (e *ConflictError) Error() string {
	return fmt.Sprintf("rows %d and %d have the same arguments and different values", e.First, e.Second)
}

func checkColumns(how Interpolation, values []float64, args []Argument) error {
	switch {
	case how < Linear || how > Nearest:
		return fmt.Errorf("there is no interpolation %d", int(how))
	case len(args) < 1 || len(args) > 3:
		return fmt.Errorf("a table has 1 to 3 arguments, not %d", len(args))
	case len(values) == 0:
		return errors.New("there are no rows")
	case len(values) > MaxRows:
		return fmt.Errorf("a table has at most %d rows: thin it out", MaxRows)
	}
	for _, column := range append(slices.Clip(args), Argument{Name: "the value", Values: values}) {
		if len(column.Values) != len(values) {
			return fmt.Errorf("%s has %d rows, and the value %d", column.Name, len(column.Values), len(values))
		}
		const largest = 1e150 // so that squares and differences are finite
		if row := slices.IndexFunc(column.Values, func(x float64) bool { return !(math.Abs(x) <= largest) }); row >= 0 {
			return fmt.Errorf("%s is %v in a row: a table's numbers are at most %g in size", column.Name, column.Values[row], largest)
		}
	}
	return nil
}

// interpolate finds how the rows lie, fills in r, and returns the function through them.
func (r *rows) interpolate(values []float64, args []Argument) (pieces, error) {
	l := newLattice(args, 0)
	distinct, err := l.distinct(values)
	if err == nil && len(distinct) < l.size() && l.isRounded() {
		l = newLattice(args, rounding)
		distinct, err = l.distinct(values)
	}
	if err != nil {
		return nil, err
	}
	if err := r.checkEnough(l, len(distinct)); err != nil {
		return nil, err
	}
	for arg, levels := range l.levels {
		r.span.low[arg], r.span.high[arg] = levels[0], levels[len(levels)-1]
	}
	picked, nodes := make([]float64, len(distinct)), make([]int, len(distinct))
	for i, row := range distinct {
		picked[i], nodes[i] = values[row], l.nodes[row]
	}
	if len(distinct) == l.size() {
		return r.onGrid(l.levels, picked, args)
	}
	return r.scattered(l, nodes, picked, args)
}

func (r *rows) checkEnough(l *lattice, count int) error {
	if r.how == Nearest {
		return nil
	}
	if least := map[Interpolation]int{Linear: len(r.args) + 1, Cubic: (len(r.args)+1)*(len(r.args)+2)/2 + 1}[r.how]; count < least {
		return fmt.Errorf("%v interpolation needs at least %d different rows, and there are %d: add rows, or take %v", r.how, least, count, (r.how+2)%3)
	}
	for arg, levels := range l.levels {
		if len(levels) == 1 {
			return fmt.Errorf("%s is %v in every row: leave that argument out, or add rows", r.args[arg], levels[0])
		}
	}
	return nil
}

// stretch moves each end of an argument's span out to its reach, if that is no further than some distance.
func (r *rows) stretch(arg int, reach expr.Interval, below, above float64) {
	if reach == (expr.Interval{}) {
		return
	}
	if short := r.span.low[arg] - reach.Low; short > 0 && short <= below {
		r.span.low[arg] = reach.Low
	}
	if short := reach.High - r.span.high[arg]; short > 0 && short <= above {
		r.span.high[arg] = reach.High
	}
}

func digest(name string, how Interpolation, values []float64, args []Argument) uint64 {
	sum := uint64(how)
	for _, c := range name {
		sum = mix(sum, uint64(c))
	}
	add := func(numbers ...float64) {
		for _, x := range numbers {
			sum = mix(sum, math.Float64bits(x))
		}
	}
	add(values...)
	for _, a := range args {
		add(a.Values...)
		add(a.Reach.Low, a.Reach.High)
		if a.Length {
			add(1)
		}
	}
	return sum
}

// mix is a step of a multiplicative hash, by 2^64 over the golden ratio.
func mix(sum, x uint64) uint64 {
	sum = (sum ^ x + 1) * 0x9e3779b97f4a7c15
	return sum ^ sum>>32
}
