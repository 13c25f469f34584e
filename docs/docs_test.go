// Package docs_test runs what the README and these pages show.
package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

// environment is from before TestMain moves the cache folder, and Go's own cache with it.
var environment = os.Environ()

func TestMain(m *testing.M) { enginetest.Main(m, 1) }

// read returns the text of all the files that match some patterns.
func read(t *testing.T, patterns ...string) (text string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			enginetest.Must(t, err)
			text += string(content)
		}
	}
	return text
}

// shown returns the first group of each match in the pages.
func shown(t *testing.T, pattern string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(read(t, "../README.md", "*.md"), -1) {
		all = append(all, match[1])
	}
	if all == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return all
}

// fromAnExample reports whether one has all the lines of a text.
func fromAnExample(t *testing.T, text string) bool {
	paths, _ := filepath.Glob("../examples/*.toml")
	return slices.ContainsFunc(paths, func(path string) bool {
		lines := strings.Split(read(t, path), "\n")
		return !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return !slices.Contains(lines, line) })
	})
}

func TestProblemFiles(t *testing.T) {
	for _, text := range shown(t, "(?s)```toml\n(.*?)```") {
		if fromAnExample(t, text) {
			continue
		}
		path := filepath.Join(t.TempDir(), "shown.toml")
		enginetest.Must(t, os.WriteFile(path, []byte(text), 0o600))
		file, err := problemfile.Load(path)
		enginetest.Must(t, err)
		_, err = file.Inspect(pinn.Settings{})
		enginetest.Must(t, err)
	}
}

func TestGoIsFromTestsThatRun(t *testing.T) {
	tests := read(t, "../pinn/*_test.go", "../models/*_test.go", "../geometry/mesh/*_test.go")
	for _, text := range shown(t, "(?s)```go\n(.*?)```") {
		for line := range strings.Lines(text) {
			if !strings.Contains(tests, strings.TrimSpace(line)) {
				t.Errorf("no test has %q", line)
			}
		}
	}
}

func TestLinks(t *testing.T) {
	for _, link := range shown(t, `\]\(([^)#: ]+\.\w+)[)#]`) {
		if read(t, link, "../"+link) == "" {
			t.Errorf("there is no %s", link)
		}
	}
}

// A link from one page to another's heading finds it, and so does a message that names a rewrite.
func TestHeadings(t *testing.T) {
	headings := func(page string) (all []string) {
		for _, match := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(read(t, page, "../"+page), -1) {
			all = append(all, regexp.MustCompile(`[^\w-]`).ReplaceAllString(strings.ReplaceAll(strings.ToLower(match[1]), " ", "-"), ""))
		}
		return all
	}
	for _, link := range shown(t, `\]\(([^)#: ]+\.md#[^)]+)\)`) {
		if page, heading, _ := strings.Cut(link, "#"); !slices.Contains(headings(page), heading) {
			t.Errorf("there is no %s", link)
		}
	}
	messages := read(t, "../problemfile/*.go", "../internal/*/*.go")
	for _, match := range regexp.MustCompile(`"([\w ]+)\\?" in docs/rewrites.md`).FindAllStringSubmatch(messages, -1) {
		if !strings.Contains(read(t, "rewrites.md"), "\n## "+match[1]+"\n") {
			t.Errorf("rewrites.md has no heading %q", match[1])
		}
	}
}

// The tests of the command run this script.
func TestThePythonIsTheScript(t *testing.T) {
	if !slices.Contains(shown(t, "(?s)```python\n(.*?)```"), read(t, "../scripts/study.py")) {
		t.Error("no page shows scripts/study.py as it is")
	}
}

// The commands run in turn, in a copy of the examples. An experiment reads its flags and reports on an
// empty folder, since its training has tests of its own. A solve is cut short.
func TestCommands(t *testing.T) {
	folder := t.TempDir()
	enginetest.Must(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../examples")))
	build := exec.Command("go", "build", "-ldflags=-s", "-o", folder, "../cmd/...", "../experiments/...")
	build.Env = environment
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	shorter := map[string]string{"gopinn solve": "--accuracy 1e-3 --force", "gopinn": "", "bench": "-workloads burgers-std -engine autograd -threads 1 -seconds 0"}
	for _, line := range shown(t, `(?m)^    (?:go run \./(?:cmd|experiments)/)?((?:gopinn|forward|approx|inverse|noise|variance|bench)\b[^#\n]*)`) {
		args := strings.Fields(line)
		more, ok := shorter[strings.Join(args[:min(2, len(args))], " ")]
		if !ok {
			if more, ok = shorter[args[0]]; !ok {
				more = "-device cpu -report -out ."
			}
		}
		if strings.Contains(line, "-papers") {
			more = "-help" // it would time every experiment
		}
		cmd := exec.CommandContext(t.Context(), filepath.Join(folder, args[0]), append(args[1:], strings.Fields(more)...)...)
		cmd.Dir = folder
		t.Run(line, func(t *testing.T) {
			if output, err := cmd.CombinedOutput(); err != nil || len(output) == 0 {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
