package problemfile

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/suggest"
	"github.com/gopinn/gopinn/pinn"
)

// declare reads all that the networks depend on, and reports whether the terms can be read after it.
func (r *reader) declare(root node) bool {
	variables, parameters := r.entries(r.get(root, "variables")), r.entries(r.get(root, "parameters"))
	fields, unknowns := r.items(r.get(root, "fields")), r.entries(r.get(root, "unknowns"))
	ok := len(variables) > 0 && len(fields) > 0
	if !ok && r.faults == nil {
		r.fault(root, `a problem needs fields = ["u"] at the top, and under [variables] a range such as x = [0, 1]`)
	}
	if len(variables)+len(parameters) > MaxVariables || max(len(fields), len(unknowns)) > MaxFields {
		r.fault(root, "a problem has at most %d variables and parameters, %d fields and %[2]d unknowns", MaxVariables, MaxFields)
		return false
	}
	// Every name is known before any formula is read, so they may come in any order.
	for _, n := range slices.Concat(variables, parameters) {
		ok = r.name(n.key, variable, n, expr.Var(n.key)) && ok
	}
	var fieldNames []string
	for _, n := range fields {
		name, isText := r.text(n)
		ok, fieldNames = isText && r.name(name, field, n, expr.Field(name)) && ok, append(fieldNames, name)
	}
	for _, n := range unknowns {
		symbol := expr.Var(n.key)
		if r.get(n, "of").value != nil {
			symbol = expr.Field(n.key)
		}
		ok = r.name(n.key, unknown, n, symbol) && ok
	}
	for _, n := range r.entries(r.get(root, "define")) {
		r.name(n.key, definition, n, expr.Expr{})
	}
	for _, n := range r.entries(r.get(root, "tables")) {
		r.name(n.key, tabulated, n, expr.Expr{})
	}
	for _, n := range r.entries(r.get(root, "outputs")) {
		if text, _ := n.value.(string); strings.TrimSpace(text) != n.key || r.names[n.key] == nil || r.names[n.key].kind == field {
			r.name(n.key, definition, n, expr.Expr{}) // unless it only asks for a name that there is
		}
	}
	r.declareShapes(r.get(root, "shapes"))
	if !ok {
		return false
	}

	r.readRanges(variables, parameters, r.listed(r.get(root, "periodic"), variable))
	for _, symbol := range r.Problem.Fields(fieldNames) {
		r.Fields = append(r.Fields, Field{Symbol: symbol})
	}
	for _, n := range unknowns {
		r.readUnknown(n)
	}
	r.readDomain(r.get(root, "domain"))
	r.readTrials(r.get(root, "trial"))
	return true
}

// listed returns the symbols that a list names, which must be of some kinds.
func (r *reader) listed(list node, kinds ...kind) (symbols []expr.Expr) {
	for _, n := range r.items(list) {
		name, ok := r.text(n)
		switch m := r.names[name]; {
		case !ok:
		case m == nil || !slices.Contains(kinds, m.kind):
			r.fault(n, "%.40q is no variable: %s", name, suggest.Instead(name, r.namesOf(kinds...), "declare it under [variables]"))
		case !slices.Contains(symbols, m.value):
			symbols = append(symbols, m.value)
		}
	}
	return symbols
}

func (r *reader) readRanges(variables, parameters []node, periodic []expr.Expr) {
	for i, n := range slices.Concat(variables, parameters) {
		v := Variable{Space: i < len(variables) && n.key != "t", Time: i < len(variables) && n.key == "t"}
		v.Low, v.High = r.readRange(n)
		declare := r.Problem.Parameter
		switch repeats := slices.Contains(periodic, expr.Var(n.key)); {
		case repeats && !v.Space:
			r.fault(n, "only a variable of space can be periodic, and %s is none: for a cycle in time, give the variable another name than t", n.key)
		case repeats:
			declare = r.Problem.Periodic
		case v.Space:
			declare = r.Problem.Space
		case v.Time:
			declare = r.Problem.Time
		}
		v.Symbol = declare(n.key, v.Low, v.High)
		r.Variables = append(r.Variables, v)
	}
}

// readRange returns 0 and 1 after a fault, so that the rest can be read.
func (r *reader) readRange(n node) (low, high float64) {
	ends := r.items(n)
	if len(ends) != 2 {
		r.fault(n, "%s needs its two ends, as in %[1]s = [0, 1.5]; a single number belongs under [define]", n.key)
		return 0, 1
	}
	if slices.ContainsFunc(ends, func(end node) bool { return r.names[fmt.Sprint(end.value)] == nil && infinite(end.value) }) {
		r.ok(n, errInfinite)
		return 0, 1
	}
	for _, end := range ends {
		if e, ok := r.formula(end); !ok {
			return 0, 1
		} else if slices.ContainsFunc(expr.Symbols(e), func(e expr.Expr) bool { return !r.isVariable(e) || e.Name() == "t" }) {
			r.ok(n, fmt.Errorf("the ends of %s must be numbers, and %w", n.key, errMoving))
			return 0, 1
		}
	}
	low, okLow := r.number(ends[0], 0)
	high, okHigh := r.number(ends[1], 0)
	switch {
	case !okLow || !okHigh:
	case low > high:
		r.fault(n, "the range of %s is reversed: write [%v, %v]", n.key, high, low)
	case low == high || math.IsInf(high-low, 0):
		r.fault(n, "the range of %s needs a finite length above 0; a single number belongs under [define]", n.key)
	default:
		return low, high
	}
	return 0, 1
}

func (r *reader) readUnknown(n node) {
	if r.get(n, "modes").value != nil {
		r.readModes(n)
		return
	}
	startAt := n
	if _, table := n.value.(map[string]any); table {
		r.entries(n, "start", "min", "max", "of", "modes")
		if startAt = r.get(n, "start"); startAt.value == nil {
			r.fault(n, "%s needs a first guess, as in %[1]s = { start = 1 }", n.key)
		}
	}
	start, okStart := r.number(startAt, 0)
	low, okLow := r.number(r.get(n, "min"), math.Inf(-1))
	high, okHigh := r.number(r.get(n, "max"), math.Inf(1))
	if okStart && okLow && okHigh && (low >= high || start < low || start > high) {
		r.fault(n, "%s starts at %v, between %v and %v: it needs min <= start <= max, and min < max", n.key, start, low, high)
	}
	symbol := r.names[n.key].value
	if of := r.get(n, "of"); of.value == nil {
		r.Unknowns = append(r.Unknowns, r.Problem.Unknown(n.key, start))
	} else {
		inputs := r.listed(of, variable, field)
		if len(r.items(of)) == 0 {
			r.fault(of, `of needs a variable, as in of = ["x"]`)
		}
		r.Fields = append(r.Fields, Field{r.Problem.UnknownFunction(n.key, start, inputs...), inputs})
	}
	r.Problem.Bound(symbol, low, high)
}

// readModes puts each mode's fields and eigenvalue in place of those that the equations are written in.
func (r *reader) readModes(n node) {
	r.entries(n, "modes")
	count, ok := r.number(r.get(n, "modes"), 0)
	if ok && (count < 1 || count > pinn.MaxModes || count != math.Trunc(count) || r.modal) {
		r.fault(n, "one unknown may have modes, and their number is a whole one from 1 to %d", pinn.MaxModes)
	}
	if r.faults != nil {
		return
	}
	eigenvalue, fields := r.Problem.Modes(n.key, int(count)), r.Fields
	r.Fields, r.modal = nil, true
	for i := 1; i <= int(count); i++ {
		r.Unknowns = append(r.Unknowns, r.Problem.Mode(i, eigenvalue))
		r.name(r.Problem.Mode(i, eigenvalue).Name(), unknown, n, r.Problem.Mode(i, eigenvalue))
		for _, f := range fields {
			f.Symbol = r.Problem.Mode(i, f.Symbol)
			r.Fields = append(r.Fields, f)
			r.name(f.Symbol.Name(), field, n, f.Symbol)
		}
	}
}

// target returns the symbol that an entry's key names, which must be of some kinds.
func (r *reader) target(n node, kinds ...kind) (expr.Expr, bool) {
	if m := r.names[n.key]; m != nil && slices.Contains(kinds, m.kind) {
		return m.value, true
	}
	r.fault(n, "%.40q is not %s: %s", n.key, kinds[0], suggest.Instead(n.key, r.namesOf(kinds...), "add it to fields"))
	return expr.Expr{}, false
}

func (r *reader) readTrials(table node) {
	entries, net := r.entries(table), expr.Field("net")
	if len(entries) == 0 || !r.name("net", field, table, net) {
		return
	}
	for _, n := range entries {
		symbol, isField := r.target(n, field)
		trial, ok := r.formula(n)
		switch {
		case !isField || !ok:
		case !slices.Contains(expr.Sort(trial), net) || slices.Contains(expr.Sort(trial), symbol):
			r.fault(n, "write the trial form of %s with net for its network's output, and without %[1]s itself", n.key)
		default:
			r.Problem.Constrain(symbol, func(output expr.Expr) expr.Expr { return expr.Substitute(map[expr.Expr]expr.Expr{net: output})(trial) })
		}
	}
	delete(r.names, "net")
}

// readExact puts each formula in terms of the variables alone.
func (r *reader) readExact(table node) {
	entries := r.entries(table)
	for _, n := range entries {
		symbol, known := r.target(n, field, unknown)
		if e, ok := r.formula(n); ok && known {
			r.Exact[symbol] = e
		}
	}
	for _, n := range entries {
		m := r.names[n.key]
		if m == nil || r.Exact[m.value] == (expr.Expr{}) {
			continue
		}
		e := r.Exact[m.value]
		for _, symbol := range expr.Sort(e) {
			if symbol == m.value {
				r.fault(n, "the exact %s is defined in a circle: write it in the variables", n.key)
				return
			}
			if (symbol.Op() == expr.OpField || symbol.Op() == expr.OpVar) && !r.isVariable(symbol) && r.Exact[symbol] == (expr.Expr{}) {
				r.fault(n, "the exact %s uses %v: give that under [exact] too", n.key, symbol)
				return
			}
		}
		if m.value.Op() == expr.OpVar && e.Contains(r.isVariable) {
			r.fault(n, "%s is a number, so its exact value cannot use a variable", n.key)
		}
		// Gaussian elimination: no other formula has this symbol afterwards.
		put := expr.Substitute(map[expr.Expr]expr.Expr{m.value: e})
		for symbol, other := range r.Exact {
			r.Exact[symbol] = expr.Expand(put(other))
		}
	}
}
