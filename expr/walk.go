package expr

import "slices"

// Sort returns every distinct part of roots, each after its operands.
func Sort(roots ...Expr) []Expr { return SortUntil(func(Expr) bool { return false }, roots...) }

// SortUntil is [Sort], but does not look inside the parts for which isLeaf is true.
func SortUntil(isLeaf func(Expr) bool, roots ...Expr) []Expr {
	var order []Expr
	seen := map[Expr]bool{}
	var visit func(Expr)
	visit = func(e Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		if !isLeaf(e) {
			for _, a := range e.Args() {
				visit(a)
			}
		}
		order = append(order, e)
	}
	for _, r := range roots {
		visit(r)
	}
	return order
}

// Contains reports whether match is true of e or of any part of it.
func (e Expr) Contains(match func(Expr) bool) bool { return slices.ContainsFunc(Sort(e), match) }

// Memo returns a function of expressions that is worked out once for each. The rule gets that
// function as self, to call on operands.
func Memo[T any](rule func(e Expr, self func(Expr) T) T) func(Expr) T {
	known := map[Expr]T{}
	var self func(Expr) T
	self = func(e Expr) T {
		value, ok := known[e]
		if !ok {
			value = rule(e, self)
			known[e] = value
		}
		return value
	}
	return self
}

// MapArgs returns e with f applied to each of its operands.
func (e Expr) MapArgs(f func(Expr) Expr) Expr {
	args := e.Args()
	for i, a := range args {
		args[i] = f(a)
	}
	switch {
	case slices.Equal(args, e.Args()):
		return e
	case e.Op() == OpD:
		return args[0].D(args[1])
	case e.Op() == OpCall:
		return Call(e.Function(), args...)
	case e.Op() == OpIntegral:
		return Integral(args[0], e.Extent())
	}
	return Apply(e.Op(), args)
}

// Substitute returns a function that replaces parts of an expression by the table, outermost first.
func Substitute(table map[Expr]Expr) func(Expr) Expr {
	return Memo(func(e Expr, self func(Expr) Expr) Expr {
		if replacement, ok := table[e]; ok {
			return replacement
		}
		return e.MapArgs(self)
	})
}

// Symbols returns the variables, fields, derivatives and integrals that some expressions are made of, each once.
func Symbols(roots ...Expr) []Expr {
	return slices.DeleteFunc(SortUntil(Expr.IsSymbol, roots...), func(e Expr) bool { return !e.IsSymbol() })
}

// Order returns the highest of any derivative in some expressions.
func Order(roots ...Expr) (highest int) {
	order := Memo(func(e Expr, order func(Expr) int) (highest int) {
		for _, a := range e.Args() {
			highest = max(highest, order(a))
		}
		if e.Op() == OpD {
			highest++
		}
		return highest
	})
	for _, e := range roots {
		highest = max(highest, order(e))
	}
	return highest
}
