package problemfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/gopinn/gopinn/internal/suggest"
)

// node is a value of the document, and where it stands.
type node struct {
	value any // nil if the document has none there
	key   string
	path  string
	line  int
	at    int // in the text
}

// decode returns the document's root.
func (r *reader) decode() (node, bool) {
	var root map[string]any
	if err := toml.Unmarshal([]byte(r.Text), &root); err != nil {
		line := 1
		if decoding, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = decoding.Position()
		}
		lines := strings.Split(r.Text, "\n")
		r.fault(node{line: line}, "%s", whyNotTOML(lines[min(line, len(lines))-1], strings.TrimPrefix(err.Error(), "toml: ")))
		return node{}, false
	}
	r.locate()
	return node{value: root, line: 1}, true
}

func below(path string, key any) string { return fmt.Sprintf("%s/%#v", path, key) }

// locate finds where each path first stands, which the decoded values do not say.
func (r *reader) locate() {
	r.places, r.written = map[string]int{}, map[string]string{}
	for at, c := range []byte(r.Text) {
		if c == '\n' {
			r.breaks = append(r.breaks, at)
		}
	}
	note := func(path string, n *unstable.Node) {
		if _, seen := r.places[path]; !seen && n.Raw.Length > 0 {
			r.places[path] = int(n.Raw.Offset)
		}
	}
	keyed := func(path string, n *unstable.Node) string {
		for keys := n.Key(); keys.Next(); {
			path = below(path, string(keys.Node().Data))
			note(path, keys.Node())
		}
		return path
	}
	var walk func(path string, n *unstable.Node, depth int)
	walk = func(path string, n *unstable.Node, depth int) {
		const deepest = 8 // more than any key has
		if n.Kind == unstable.KeyValue {
			path, n = keyed(path, n), n.Value()
		}
		if n.Kind == unstable.String {
			r.written[path] = r.Text[n.Raw.Offset:][:n.Raw.Length]
		}
		for i, children := 0, n.Children(); depth < deepest && children.Next(); i++ {
			inner := path
			if n.Kind == unstable.Array {
				inner = below(path, i)
				note(inner, children.Node())
			}
			walk(inner, children.Node(), depth+1)
		}
	}
	var parser unstable.Parser
	parser.Reset([]byte(r.Text))
	for table, counts := "", map[string]int{}; parser.NextExpression(); {
		switch n := parser.Expression(); n.Kind {
		case unstable.Table:
			table = keyed("", n)
		case unstable.ArrayTable:
			list := keyed("", n)
			table, counts[list] = below(list, counts[list]), counts[list]+1
			note(table, n.Child())
		default:
			walk(table, n, 0)
		}
	}
}

func (r *reader) child(parent node, key, value any) node {
	n := node{value: value, key: fmt.Sprint(key), path: below(parent.path, key), line: parent.line, at: parent.at}
	if at, ok := r.places[n.path]; ok {
		n.at, n.line = at, 1+sort.SearchInts(r.breaks, at)
	}
	if _, listed := key.(int); listed {
		n.key = parent.key
	}
	return n
}

// get returns a table's value for a key.
func (r *reader) get(table node, key string) node {
	values, _ := table.value.(map[string]any)
	return r.child(table, key, values[key])
}

// entries returns a table's, in the file's order. If keys are given, no other is allowed.
func (r *reader) entries(table node, keys ...string) (entries []node) {
	values, ok := table.value.(map[string]any)
	if !ok && table.value != nil {
		r.fault(table, "%s must be a table of names and values", table.key)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		n := r.child(table, key, values[key])
		_, list := n.value.([]any)
		switch misplaced := table.path != "" && (key == "domain" || list && slices.Contains([]string{"fields", "equations", "periodic"}, key) && !isRange(n.value)); {
		case misplaced:
			r.fault(n, "%s stands under [%s] here: move it above the first [table]", key, table.key)
		case keys != nil && !slices.Contains(keys, key):
			r.fault(n, "unknown key %.40q: %s", key, suggest.Instead(key, keys, "the keys here are "+strings.Join(keys, ", ")))
		default:
			entries = append(entries, n)
		}
	}
	slices.SortStableFunc(entries, func(a, b node) int { return cmp.Compare(a.at, b.at) })
	return entries
}

func isRange(value any) bool {
	list, _ := value.([]any)
	return len(list) == 2 && slices.ContainsFunc(list, func(end any) bool { _, text := end.(string); return !text })
}

// items returns a list's. One value by itself is a list of one.
func (r *reader) items(list node) (items []node) {
	values, ok := list.value.([]any)
	if !ok && list.value != nil {
		return []node{list}
	}
	for i, value := range values {
		items = append(items, r.child(list, i, value))
	}
	return items
}

// text returns a string, or a number as one.
func (r *reader) text(n node) (string, bool) {
	switch value := n.value.(type) {
	case string:
		return strings.TrimSpace(value), true
	case int64:
		return fmt.Sprint(value), true
	case float64:
		if value-value == 0 {
			return fmt.Sprint(value), true
		}
		r.fault(n, "%s is %v, which is not finite", n.key, value)
	default:
		r.fault(n, "%s needs a number, or text in quotes", n.key)
	}
	return "", false
}
