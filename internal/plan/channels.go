package plan

import (
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
)

// Partial is a partial derivative: its variables in order of name, with repeats. The empty one is
// the value itself.
type Partial []expr.Expr

// Part is one partial derivative times a coefficient, which may use the points' variables and the
// unknowns.
type Part struct {
	Partial     Partial
	Coefficient expr.Expr
}

// Channel is a linear differential operator that is carried through every layer of a network. Most
// are one partial derivative. A merged one, such as d/dt - 0.4 d2/dx2, stands for several.
type Channel []Part

// Read is a symbol for one channel of one output of a network.
type Read struct {
	Symbol          expr.Expr
	Output, Channel int
}

// Pass is what a batch needs of one network.
type Pass struct {
	Network int
	// Channels start with the value. Everything below a part's derivative is a channel by itself,
	// since the chain rule needs it.
	Channels []Channel
	Reads    []Read
}

// Index returns the channel that is just the derivative p, or -1.
func (pass Pass) Index(p Partial) int {
	return slices.IndexFunc(pass.Channels, func(c Channel) bool { return len(c) == 1 && slices.Equal(c[0].Partial, p) })
}

// Passes works out the derivatives in a batch's residuals, and finds the fewest channels that give
// them. It returns the residuals as expressions of the variables, the unknowns and the passes' reads.
func (m *Model) Passes(b Batch) ([]Pass, []expr.Expr) {
	residuals := b.Residuals()
	for i, r := range residuals {
		residuals[i] = m.expand(r)
	}
	var passes []Pass
	for network := range m.Networks {
		if pass := m.pass(network, residuals); len(pass.Reads) > 0 {
			passes = append(passes, pass)
		}
	}
	return passes, residuals
}

// expand is [expr.Expand], with zero for a derivative by a variable that the network does not take.
func (m *Model) expand(residual expr.Expr) expr.Expr {
	return expr.Memo(func(e expr.Expr, self func(expr.Expr) expr.Expr) expr.Expr {
		field, by := e.Derivative()
		if len(by) == 0 {
			return e.MapArgs(self)
		}
		network, _ := m.Output(field)
		takes := expr.Sort(m.Networks[network].Inputs...)
		if slices.ContainsFunc(by, func(v expr.Expr) bool { return !slices.Contains(takes, v) }) {
			return expr.Const(0)
		}
		return e
	})(expr.Expand(residual))
}

// partials returns the derivatives of a network's fields that residuals use, lowest order first.
func (m *Model) partials(network int, residuals []expr.Expr) (used []Partial) {
	for _, e := range expr.SortUntil(expr.Expr.IsSymbol, residuals...) {
		if field, by := e.Derivative(); slices.Contains(m.Networks[network].Fields, field) {
			used = append(used, by)
		}
	}
	return distinct(used)
}

func distinct(partials []Partial) []Partial {
	compare := func(p, q Partial) int {
		if len(p) != len(q) {
			return len(p) - len(q)
		}
		return slices.CompareFunc(p, q, func(a, b expr.Expr) int { return strings.Compare(a.Name(), b.Name()) })
	}
	slices.SortFunc(partials, compare)
	return slices.CompactFunc(partials, slices.Equal)
}

// below returns every derivative that the chain rule needs for those in partials.
func below(partials []Partial) (lower []Partial) {
	for _, p := range partials {
		for i := range p {
			lower = append(lower, slices.Delete(slices.Clone(p), i, i+1))
		}
	}
	if len(lower) == 0 {
		return nil
	}
	lower = distinct(lower)
	return distinct(append(lower, below(lower)...))
}

// group is a channel with the multiple of it that each residual takes, for each field. Only
// derivatives with the same multiples can share a channel; nil is for one that must stand alone.
type group struct {
	channel   Channel
	multiples []float64
}

// pass finds a network's channels, and rewrites the residuals in place to read the merged ones.
func (m *Model) pass(network int, residuals []expr.Expr) Pass {
	fields, used := m.Networks[network].Fields, m.partials(network, residuals)
	lower := below(used)
	var groups []group
	for _, p := range distinct(slices.Concat(lower, used)) {
		g := group{channel: Channel{{Partial: p}}}
		if !slices.ContainsFunc(lower, func(q Partial) bool { return slices.Equal(p, q) }) {
			g.channel[0].Coefficient, g.multiples = linearIn(p, fields, residuals)
		}
		i := slices.IndexFunc(groups, func(h group) bool { return g.multiples != nil && slices.Equal(g.multiples, h.multiples) })
		if i < 0 {
			groups = append(groups, g)
		} else {
			groups[i].channel = append(groups[i].channel, g.channel...)
		}
	}
	pass := Pass{Network: network}
	for _, g := range groups {
		if len(g.channel) > 1 {
			g.merge(fields, residuals)
		} else {
			g.channel[0].Coefficient = expr.Const(1)
		}
		pass.Channels = append(pass.Channels, g.channel)
	}
	symbols := expr.SortUntil(expr.Expr.IsSymbol, residuals...)
	for c, channel := range pass.Channels {
		for output, field := range fields {
			if symbol := field.D(channel[0].Partial...); slices.Contains(symbols, symbol) {
				pass.Reads = append(pass.Reads, Read{symbol, output, c})
			}
		}
	}
	return pass
}

// linearIn looks at the slope of each residual by derivative p of each field. If all are constant
// multiples of one coefficient that is free of fields, it returns those.
func linearIn(p Partial, fields, residuals []expr.Expr) (coefficient expr.Expr, multiples []float64) {
	isField := func(e expr.Expr) bool { return e.Op() == expr.OpField }
	coefficient = expr.Const(0)
	for _, r := range residuals {
		for _, field := range fields {
			symbol := field.D(p...)
			slope := expr.Diff(r, symbol)
			if coefficient.IsZero() {
				coefficient = slope
			}
			first, common := coefficient.Factor()
			switch k, rest := slope.Factor(); {
			case slope.Contains(isField) || branchesOn(r, symbol):
				return coefficient, nil
			case k == 0:
				multiples = append(multiples, 0)
			case rest == common:
				multiples = append(multiples, k/first)
			default:
				return coefficient, nil
			}
		}
	}
	return coefficient, multiples
}

// branchesOn reports whether symbol decides a branch of e: a dependence that no slope shows.
func branchesOn(e, symbol expr.Expr) bool {
	return e.Contains(func(part expr.Expr) bool {
		return part.Op() == expr.OpIfPositive && slices.Contains(expr.Sort(part.Args()[0]), symbol)
	})
}

// merge takes the channel's parts out of the residuals, and puts in their sum. From then on the
// symbol of its first part stands for the whole channel.
func (g group) merge(fields, residuals []expr.Expr) {
	parts := map[expr.Expr]expr.Expr{}
	for _, field := range fields {
		for _, part := range g.channel {
			parts[field.D(part.Partial...)] = expr.Const(0)
		}
	}
	// Substitute would also replace u_x inside u_xy, but no part is below another derivative in use.
	without := expr.Substitute(parts)
	for i, r := range residuals {
		residuals[i] = without(r)
		for j, field := range fields {
			sum := field.D(g.channel[0].Partial...)
			residuals[i] = residuals[i].Add(sum.Scale(g.multiples[i*len(fields)+j]))
		}
	}
}
