package problemfile

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/suggest"
)

// MaxAttachedBytes is the most that the file of a table or a mesh may have.
const MaxAttachedBytes = 256 << 20

// Source is all that a problem's declarations are read from. A saved model holds it.
type Source struct {
	Path, Text string
	Overrides  []string          // of definitions, each as name=formula
	Attached   map[string][]byte // the files of its tables and meshes, by the names that the text gives them
}

// pathOf returns where a file that the problem names is.
func (s Source) pathOf(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(s.Path), name)
}

func (r *reader) openNamed(name string) (*os.File, error) {
	file, err := os.Open(r.pathOf(name))
	if err != nil {
		return nil, fmt.Errorf("%w: give its path from the problem file's folder", err)
	}
	r.DataPaths = append(r.DataPaths, file.Name())
	return file, nil
}

// attach returns the content of the file that a table's key "file" names, and its path for messages. The content
// becomes part of the problem's source and its fingerprint.
func (r *reader) attach(table node) (content []byte, path string, ok bool) {
	at := r.get(table, "file")
	if at.value == nil {
		r.fault(table, `%s needs its file, as in %[1]s = { file = "name" }`, table.key)
		return nil, "", false
	}
	name, ok := r.text(at)
	if !ok {
		return nil, "", false
	}
	if _, known := r.Attached[name]; !known && !r.ok(at, r.readAttached(name)) {
		return nil, "", false
	}
	return r.Attached[name], r.pathOf(name), true
}

func (r *reader) readAttached(name string) error {
	if !r.whole {
		return fmt.Errorf("the content of %.80q was not kept with it", name)
	}
	file, err := r.openNamed(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, MaxAttachedBytes+1))
	if err != nil {
		return err
	}
	if len(content) > MaxAttachedBytes {
		return fmt.Errorf("%s has over %d MiB, the most for a table or a mesh: make it coarser", file.Name(), MaxAttachedBytes>>20)
	}
	r.Attached[name] = content
	return nil
}

// override puts each of the source's in place of the definition that it names.
func (r *reader) override(root node) bool {
	definitions, _ := r.get(root, "define").value.(map[string]any)
	before := len(r.faults)
	r.overridden = map[string]bool{}
	for _, text := range r.Overrides {
		name, formula, assigns := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		_, err := expr.ParseSyntax(formula)
		switch at := r.get(r.get(root, "define"), name); {
		case !assigns:
			r.fault(at, "--set %.40q: write a name, = and a value, as in --set alpha=0.5", text)
		case at.value == nil:
			r.fault(at, "--set %.40s: %s", name, suggest.Instead(name, slices.Collect(maps.Keys(definitions)), "only a name under [define] can be set"))
		case r.overridden[at.path]:
			r.fault(node{line: at.line}, "--set %s is given twice", name)
		case err != nil:
			r.fault(at, "--set %s: %v", name, err)
		default:
			definitions[name] = formula
			r.overridden[at.path] = true
			delete(r.written, at.path)
		}
	}
	return len(r.faults) == before
}

// fingerprint returns one of all that a solve sees, given the document.
func (r *reader) fingerprint(root node) string {
	seen := maps.Clone(root.value.(map[string]any))
	maps.DeleteFunc(seen, func(key string, _ any) bool { return key == "exact" || key == "train" || key == "outputs" })
	_, _ = fmt.Fprint(r.digest, seen, r.Variables, r.Unknowns, r.Fields) // a hash does not fail
	for _, name := range slices.Sorted(maps.Keys(r.Attached)) {
		_, _ = fmt.Fprint(r.digest, sha256.Sum256(r.Attached[name]))
	}
	return fmt.Sprintf("%x", r.digest.Sum(nil))
}
