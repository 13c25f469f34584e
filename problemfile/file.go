// Package problemfile reads a problem from a TOML file. docs/reference.md describes the format.
package problemfile

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/geometry"
	"github.com/gopinn/gopinn/internal/region"
	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/internal/sheet"
	"github.com/gopinn/gopinn/pinn"
)

// Limits on a file.
const (
	MaxBytes     = 1 << 20
	MaxVariables = 16 // with the parameters
	MaxFields    = 64 // and as many unknowns
	MaxTerms     = 500
	MaxReadings  = 1_000_000 // rows of one data file
)

// File is a problem, and what its file says about it.
type File struct {
	Source
	Problem   *pinn.Problem
	Variables []Variable // and then the parameters, each in the file's order
	Fields    []Field    // and then the unknown functions
	Unknowns  []expr.Expr
	Outputs   []Output
	Readings  []Readings
	Terms     map[*pinn.Term]Place
	Exact     map[expr.Expr]expr.Expr // formulas of the variables alone
	Train     map[string]string       // the entries of [train], each valid
	Warnings  []string
	DataPaths []string // of the files that it reads
	// Fingerprint stands for all that training sees, readings included.
	Fingerprint string

	scope *reader
}

// Variable is an input of the problem.
type Variable struct {
	Symbol      expr.Expr
	Low, High   float64
	Space, Time bool // a parameter is neither
}

// Field is a function to find.
type Field struct {
	Symbol expr.Expr
	Of     []expr.Expr // the variables, or the fields, of an unknown function; nil is all the variables
}

// Output is a formula to report.
type Output struct {
	Name    string
	Formula expr.Expr
	Of      []expr.Expr // the variables that it varies with; a number has none
}

// Readings are one column of a data file.
type Readings struct {
	Name    string    // of the column
	Formula expr.Expr // that they are of
	Points  pinn.Points
	Values  []float64
	Sigma   float64 // or 0 if it is not known
}

// Place is where an equation, or a column of readings, stands in the file, and its region in words.
type Place struct {
	Line  int
	Where string
}

// reader is a file being read. It goes on past a fault, so that all are listed together.
type reader struct {
	*File
	places     map[string]int    // of each path in the text
	written    map[string]string // each path's string, with its quotes and escapes
	breaks     []int
	faults     []*sheet.Error
	overridden map[string]bool // by path
	digest     hash.Hash

	names       map[string]*meaning
	shapes      map[string]*geometry.Shape
	whole       bool     // whether the data are read, and not only what a saved model needs
	open        []string // the definitions being worked out
	building    node     // whose formula is
	outputLines map[string]int
	modal       bool // whether modes are asked for
}

// errListed is the fault of a formula that uses another, whose own fault is listed already.
var errListed = errors.New("a name in it has a fault")

func (r *reader) fault(at node, format string, args ...any) {
	if r.overridden[at.path] {
		format = "--set " + at.key + ": " + format // a name has no % in it
	}
	r.faults = append(r.faults, &sheet.Error{File: r.Path, Line: at.line, Message: fmt.Sprintf(format, args...)})
}

// ok lists an error, if there is one.
func (r *reader) ok(at node, err error) bool {
	if placed, ok := errors.AsType[*sheet.Error](err); ok {
		r.faults = append(r.faults, placed)
	} else if err != nil && !errors.Is(err, errListed) {
		r.fault(at, "%v", err)
	}
	return err == nil
}

// failure returns the faults so far, a line each, or nil.
func (r *reader) failure() error {
	const most = 20
	slices.SortStableFunc(r.faults, func(a, b *sheet.Error) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	var all []error
	for _, f := range slices.CompactFunc(r.faults, func(a, b *sheet.Error) bool { return *a == *b }) {
		all = append(all, f)
	}
	if len(all) > most {
		all = append(all[:most], fmt.Errorf("and %d more", len(all)-most))
	}
	return errors.Join(all...)
}

// Load reads a problem file and the files that it names. An error has a line for each fault, with its file and line.
// Each override, such as "alpha=0.5", replaces a definition.
func Load(path string, overrides ...string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(sheet.Text(file), MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return read(Source{Path: path, Text: string(text), Overrides: overrides, Attached: map[string][]byte{}}, true)
}

// Declarations reads a file's text as far as a saved model needs it: with no data.
func Declarations(name, text string) (*File, error) {
	return Source{Path: name, Text: text}.Declarations()
}

// Declarations is the function of that name for a file with tables, meshes or overrides. It opens nothing.
func (s Source) Declarations() (*File, error) { return read(s, false) }

func read(source Source, whole bool) (*File, error) {
	if len(source.Text) > MaxBytes {
		return nil, fmt.Errorf("%s: a problem file has at most %d bytes: put readings in a [[data]] file", source.Path, MaxBytes)
	}
	r := &reader{
		File:  &File{Source: source, Problem: pinn.New(), Exact: map[expr.Expr]expr.Expr{}, Train: map[string]string{}, Terms: map[*pinn.Term]Place{}},
		whole: whole, digest: sha256.New(), names: map[string]*meaning{}, shapes: map[string]*geometry.Shape{}, outputLines: map[string]int{},
	}
	r.scope = r
	root, ok := r.decode()
	if ok {
		r.entries(root, "fields", "equations", "periodic", "domain", "variables", "parameters", "define", "shapes", "tables", "unknowns", "data", "outputs", "trial", "exact", "train")
		ok = r.override(root) && r.declare(root)
	}
	// A saved model needs the equations only for their materials, and one from before there were any may not pass today's checks.
	if faults := r.faults; ok {
		if r.readEquations(r.get(root, "equations")); !whole {
			r.faults = faults
		}
		r.readOutputs(r.get(root, "outputs"))
	}
	if ok && whole {
		r.readData(r.get(root, "data"))
		r.readExact(r.get(root, "exact"))
		r.readTrain(r.get(root, "train"))
		r.checkNames()
	}
	if err := r.failure(); err != nil {
		return nil, err
	}
	r.Fingerprint = r.fingerprint(root)
	return r.File, nil
}

// Name returns the problem's: that of its file.
func (f *File) Name() string { return strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path)) }

// FieldSymbols returns the symbol of each of the Fields.
func (f *File) FieldSymbols() (symbols []expr.Expr) {
	for _, field := range f.Fields {
		symbols = append(symbols, field.Symbol)
	}
	return symbols
}

// Settings returns those that gopinn solve would train with, by the file's [train].
func (f *File) Settings() pinn.Settings { return setting.Given(f.Train).Solve().Settings }

// Inspect is [pinn.Problem.Inspect], with each term's faults at its line.
func (f *File) Inspect(s pinn.Settings) (*pinn.Inspection, error) {
	inspection, err := f.Problem.Inspect(s)
	r := &reader{File: f}
	var list func(error)
	list = func(err error) {
		if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // the tree itself is walked
			for _, err := range joined.Unwrap() {
				list(err)
			}
		} else if inTerm, ok := errors.AsType[*pinn.TermError](err); ok {
			r.ok(node{line: f.Terms[inTerm.Term].Line}, err)
		} else if inOutput, ok := errors.AsType[*pinn.OutputError](err); ok {
			r.ok(node{line: f.scope.outputLines[inOutput.Name]}, err)
		} else {
			r.ok(node{line: 1}, err)
		}
	}
	list(err)
	return inspection, r.failure()
}

// Formula returns the expression for a formula of the file's names. It is not safe for concurrent use.
func (f *File) Formula(text string) (expr.Expr, error) {
	s, err := expr.ParseSyntax(text)
	if err != nil {
		return expr.Expr{}, err
	}
	r := f.scope
	r.faults = nil
	e, ok := r.build(node{}, s)
	if !ok {
		return e, errors.New(append(r.faults, &sheet.Error{Message: errListed.Error()})[0].Message)
	}
	if slices.ContainsFunc(f.Variables, func(v Variable) bool {
		return slices.Contains(expr.Symbols(e), region.Variable{Symbol: v.Symbol}.Normal())
	}) {
		return e, errors.New("a normal has a meaning only on a boundary: take its mean or its integral there")
	}
	return e, nil
}

func (r *reader) readTrain(table node) {
	for _, n := range r.entries(table) {
		var values []string
		for _, item := range r.items(n) {
			if _, is := item.value.(bool); is {
				values = append(values, fmt.Sprint(item.value))
			} else if text, ok := r.text(item); ok {
				values = append(values, text)
			}
		}
		r.ok(n, setting.Given(r.Train).Set(n.key, strings.Join(values, ",")))
	}
}
