// Command reproduce writes docs/reproduction.md, docs/verdicts.md and their figures from the runs kept under results.
// Run it at the top of the repository.
package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/gopinn/gopinn/experiments/internal/sweep"
	"github.com/gopinn/gopinn/experiments/internal/tables"
	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/report"
)

//go:embed *.md.tmpl
var texts embed.FS

const store = report.Store("results")

var functions = template.FuncMap{"split": strings.Fields, "replace": strings.ReplaceAll}

func main() {
	cli.Main("reproduce", "Writes docs/reproduction.md, docs/verdicts.md and their figures from the runs under results.", func(ctx context.Context, flags *cli.Flags) error {
		if err := flags.Parse(); err != nil {
			return err
		}
		files, err := write(ctx)
		for name, content := range files {
			err = errors.Join(err, os.WriteFile(filepath.Join("docs", name), content, 0o666))
		}
		return err
	})
}

// page is what the template calls. It gathers the figures as they are asked for.
type page struct {
	ctx   context.Context
	files map[string][]byte
}

// write returns the pages and their figures, by their paths under docs.
func write(ctx context.Context) (map[string][]byte, error) {
	p, templates := page{ctx, map[string][]byte{}}, template.Must(template.New("").Funcs(functions).ParseFS(texts, "*"))
	for _, name := range pages {
		var b bytes.Buffer
		if err := templates.ExecuteTemplate(&b, name+".tmpl", p); err != nil {
			return nil, err
		}
		p.files[name] = b.Bytes()
	}
	return p.files, nil
}

var pages = []string{"reproduction.md", "verdicts.md"}

// runs is the kept runs of one command line.
type runs struct {
	page
	experiment sweep.Experiment
	table      report.Table
	Command    string
}

// Sweep returns the runs of a command, such as "forward -act tanh".
func (p page) Sweep(command string) (runs, error) {
	words := strings.Fields(command)
	e := setting.Named(words[0], tables.Forward, tables.Approx, tables.Inverse, tables.Noise, tables.Variance)
	s, err := e.Parse(cli.NewFlags("", append(words[1:], "-report", "-out", string(store))))
	if err == nil {
		err = s.CarryOut(p.ctx)
	}
	if err != nil {
		return runs{}, err
	}
	return runs{p, e, s.Table(), "go run ./experiments/" + command}, nil
}

// Table returns the command and its table, with the named figures. The runs shared their machine,
// so their seconds mean little.
func (r runs) Table(names ...string) (string, error) {
	t, b := r.with(names), new(strings.Builder)
	b.WriteString("    " + r.Command + "\n\n")
	err := t.Write(b, report.Markdown)
	if ratios := ratiosToPaper(t); ratios != nil {
		b.WriteString("\n" + agreement(ratios))
	}
	return strings.TrimRight(b.String(), "\n"), err
}

// with returns the table of the named figures alone.
func (r runs) with(names []string) report.Table {
	t := report.Table{Rows: r.table.Rows}
	for _, name := range names {
		t.Figures = append(t.Figures, figures[name])
	}
	return t
}

// Picture draws one of the sweep's pictures, and returns its path from the page.
func (r runs) Picture(name string) (string, error) {
	pictures, err := r.experiment.Pictures(r.table.Rows)
	if path := "figures/" + name; pictures[name] != nil {
		r.files[path] = pictures[name]
	}
	return "figures/" + name, err
}

// Maps copies the picture that the sweep's first run drew of a field. Those pictures are not
// committed, so where there is none the copy stays as it is.
func (r runs) Maps(field, name string) (string, error) {
	content, err := os.ReadFile(filepath.Join(store.Folder(r.table.Rows[0].Setup), field+".png"))
	if err == nil {
		r.files["figures/"+name] = content
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return "figures/" + name, err
}
