package pinn

import "github.com/gopinn/gopinn/expr"

// Formula returns the term's left side less its right, and whether that is to vanish throughout the domain.
func (t *Term) Formula() (residual expr.Expr, everywhere bool) {
	return t.stated.Formula, len(t.stated.Parts) == 0 && !t.stated.Given
}
