package folder_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/report/folder"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALaterRunTouchesOnlyAnEarlierRunsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	first, err := folder.Open(".")
	must(t, err)
	for _, name := range []string{"replaced", "stale", "edited", "fed back"} {
		must(t, first.Write(name, []byte("first")))
	}
	if _, err := folder.Open("."); err == nil || !strings.Contains(err.Error(), "another solve") {
		t.Errorf("a second run got %v", err)
	}
	first.Close()
	must(t, os.WriteFile("edited", []byte("mine"), 0o600))
	must(t, os.WriteFile("own", []byte("mine"), 0o600))
	must(t, os.Symlink("own", "link"))

	second, err := folder.Open(".", "fed back")
	must(t, err)
	defer second.Close()
	if got := second.Results(); !slices.Equal(got, []string{"replaced", "stale"}) {
		t.Errorf("the results are %q", got)
	}
	for name, want := range map[string]string{"edited": "has changed", "own": "no run of gopinn", "link": "no run of gopinn", "fed back": "is an input"} {
		if err := second.Write(name, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	must(t, second.Write("replaced", []byte("second")))
	must(t, second.RemoveStale())
	for name, want := range map[string]string{"replaced": "second", "stale": "", "edited": "mine", "own": "mine", "fed back": "first"} {
		if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}
