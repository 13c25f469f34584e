package expr

import "sort"

// Function is one of up to three numbers that no formula gives, such as a table. It must be comparable, as a pointer
// is, and safe for concurrent use. An argument that it does not take is passed as 0.
type Function interface {
	String() string
	// Digest depends on its content alone, so that sums are added in the same order in every process.
	Digest() uint64
	At(a, b, c float64) float64
	// Slope returns its derivative by one argument, the same at each call, or nil if that is 0 wherever it exists.
	Slope(arg int) Function
	// Bounds returns an interval with all its values in it, for arguments within some others, which may be infinite.
	Bounds(args [3]Interval) Interval
	// Smoothness returns how many of its derivatives are continuous. It is 0 with corners, and negative with jumps.
	Smoothness() int
	// Knots returns the rising values of an argument at which it may be no smoother than that, whatever the others are.
	Knots(arg int) []float64
	// Span returns the values of an argument for which it is known. Beyond those it still gives a finite number.
	Span(arg int) Interval
}

// Call returns a function of some expressions.
func Call(f Function, args ...Expr) Expr {
	all, numbers, constant := [3]Expr{zero, zero, zero}, [3]float64{}, true
	for i, a := range args {
		x, is := a.Number()
		all[i], numbers[i], constant = a, x, constant && is
	}
	if constant {
		return Const(f.At(numbers[0], numbers[1], numbers[2]))
	}
	return intern(node{op: OpCall, bits: f.Digest(), data: f}, all[:]...)
}

// Function returns the one that e calls, or nil if e is no [Call].
func (e Expr) Function() Function {
	f, _ := e.get().data.(Function)
	return f
}

// KnotsWithin returns those of one of a function's arguments that are strictly inside an interval.
func KnotsWithin(f Function, arg int, span Interval) []float64 {
	knots := f.Knots(arg)
	knots = knots[sort.Search(len(knots), func(i int) bool { return knots[i] > span.Low }):]
	return knots[:sort.SearchFloat64s(knots, span.High)]
}

// Extent is what an integral is taken over. It must be comparable, as a pointer is.
type Extent interface {
	// String says it in words that differ from those of any other extent of the problem.
	String() string
	// Binds reports whether an integral over it is the same for every value of a variable, and Moves whether the
	// extent itself changes with one.
	Binds(variable Expr) bool
	Moves(variable Expr) bool
}

// Integral returns that of e over an extent. It is a symbol: what evaluates a formula must give it a value.
func Integral(e Expr, over Extent) Expr {
	if e == zero {
		return zero
	}
	return intern(node{op: OpIntegral, name: over.String(), data: over}, e)
}

// Extent returns that of an [Integral], or nil if e is none.
func (e Expr) Extent() Extent {
	over, _ := e.get().data.(Extent)
	return over
}
