package form

import (
	"maps"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/region"
)

// Flux is what an equation keeps the same on both sides of a face between materials: the strength of the spike that its
// derivatives would have there. For D(k T_x, x) it is n k T_x, with n the face's normal.
type Flux struct {
	Formula  expr.Expr
	Equation int
	// Replaces has the fields whose derivative across the face may jump in its stead, and that derivative's order.
	Replaces map[expr.Expr]int
}

// Fluxes returns those of some equations. Under two derivatives along a line, the quantity itself is one too.
func (m Materials) Fluxes(equations []expr.Expr) (all []Flux) {
	top, jumping, plain := m.Orders(equations...), map[expr.Expr]bool{}, []int(nil)
	for i, equation := range equations {
		before := len(all)
		for level := 1; level == 1 || len(m.space) == 1; level++ {
			flux, inner, ok := m.spike(equation, top, nil)
			if !ok {
				break
			}
			replaces := m.Orders(flux)
			maps.DeleteFunc(replaces, func(field expr.Expr, order int) bool { return order < top[field]-level })
			for field := range replaces {
				jumping[field] = true
			}
			all, equation = append(all, Flux{flux, i, replaces}), inner
		}
		if len(all) == before {
			plain = append(plain, i)
		}
	}
	// An equation with no jump of its own still says what becomes of a slope that another has set free.
	for _, i := range plain {
		if flux, _, ok := m.spike(equations[i], top, jumping); ok {
			all = append(all, Flux{Formula: flux, Equation: i})
		}
	}
	return all
}

// spike returns an equation's flux, and the same without the normal. It has one if it takes a derivative in space of
// something with a switch, or the highest derivative of a field that is known to jump.
func (m Materials) spike(equation expr.Expr, top map[expr.Expr]int, jumping map[expr.Expr]bool) (flux, inner expr.Expr, ok bool) {
	var spikes []expr.Expr
	kept := expr.Memo(func(e expr.Expr, keep func(expr.Expr) expr.Expr) expr.Expr {
		if of, by := m.inSpace(e); len(by) > 0 && m.switches(of) != nil {
			spikes = append(spikes, e)
			return e
		} else if e.IsSymbol() {
			return expr.Expand(e)
		}
		return e.MapArgs(keep)
	})(equation)
	ok = spikes != nil
	// A field's own highest derivatives have spikes too, as a pressure's slope has.
	for _, symbol := range expr.Symbols(kept) {
		if _, by := m.inSpace(symbol); len(by) > 0 && len(by) == top[FieldOf(symbol)] && !slices.Contains(spikes, symbol) {
			spikes, ok = append(spikes, symbol), ok || jumping[FieldOf(symbol)]
		}
	}
	flux, inner = expr.Const(0), expr.Const(0)
	for _, e := range spikes {
		of, by := m.inSpace(e)
		part := of.D(by[1:]...)
		// A factor of the whole equation, such as 1/(rho c), is no part of the flux.
		if own, first := expr.Diff(kept, e), expr.Diff(kept, spikes[0]); own != first {
			part = part.Mul(own.Div(first))
		}
		flux, inner = flux.Add(part.Mul(region.Variable{Symbol: by[0]}.Normal())), inner.Add(part)
	}
	return flux, inner, ok
}

// inSpace splits a derivative into its variables of space, and what those are applied to.
func (m Materials) inSpace(e expr.Expr) (of expr.Expr, by []expr.Expr) {
	of, all := e.Derivative()
	for _, v := range all {
		if slices.Contains(m.space, v) {
			by = append(by, v)
		} else {
			of = of.D(v)
		}
	}
	return of, by
}

// Orders returns each field's highest in space, in some formulas.
func (m Materials) Orders(formulas ...expr.Expr) map[expr.Expr]int {
	orders := map[expr.Expr]int{}
	for _, formula := range formulas {
		for _, symbol := range Derivatives(formula) {
			_, by := m.inSpace(symbol)
			orders[FieldOf(symbol)] = max(orders[FieldOf(symbol)], len(by))
		}
	}
	return orders
}
