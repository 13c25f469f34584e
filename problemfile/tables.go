package problemfile

import "github.com/gopinn/gopinn/expr"

// table returns the expression for an entry of [tables].
func (r *reader) table(n node) (expr.Expr, bool) {
	_, _, _ = r.attach(n)
	r.fault(n, "%s cannot be read", n.key)
	return expr.Expr{}, false
}
