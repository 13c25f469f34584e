package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
)

func TestCompare(t *testing.T) {
	// The first column is off by 1 at two of its points, and has a spread of 1. The second is exact where it is known.
	l2, spread := compare([][]float64{{4, 5, 3, 6}, {7, 9, 9, 0}}, [][]float64{{3, 5, 3, 5}, {7, math.NaN(), 9, 0}})
	enginetest.Near(t, "the errors", []float64{float64(l2), float64(spread)}, []float64{math.Sqrt(2.0 / 198), math.Sqrt(0.5)}, 1e-15)
	if l2, spread := compare([][]float64{{math.NaN(), 1}}, [][]float64{{0, 1}}); !math.IsInf(float64(l2), 1) || !math.IsInf(float64(spread), 1) {
		t.Errorf("an answer with a gap has errors of %v and %v", l2, spread)
	}
}

func TestScores(t *testing.T) {
	folder := t.TempDir()
	gopinn, err := ownGopinn(t.Context(), folder)
	enginetest.Must(t, err)
	const decay = "fields = ['u']\nequations = ['u_t = -u', 'u = 1 where t = 0']\n[variables]\nt = [0, 1]\n[define]\ntwice = '2*u'\n"
	for name, text := range map[string]string{
		"right.toml": decay, "right.ref.csv": "t,u,twice\n0,1,2\n1,0.36787944117,0.73575888234\n",
		"wrong.toml": decay, "wrong.ref.csv": "t,u\n0,1\n1,0.5\n",
		"broken.toml": "fields = 3", "needed.json": `{"right": 1e-4, "wrong": 1e-4, "broken": 1}`,
	} {
		enginetest.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	paths, err := problemsIn([]string{folder})
	enginetest.Must(t, err)
	for i, want := range []string{"refused, missed", "solved", "solved, missed"} {
		s, err := score(t.Context(), gopinn, paths[i], filepath.Join(t.TempDir(), "out"), []string{"--iters", "40"})
		if cells := s.cells(); err != nil || cells[len(cells)-1] != want {
			t.Errorf("got %+v, %v, want %q", s, err, want)
		}
	}
}

func TestCalibrate(t *testing.T) {
	folder := t.TempDir()
	lines, picture := filepath.Join(folder, "runs.jsonl"), filepath.Join(folder, "estimates.png")
	enginetest.Must(t, os.WriteFile(lines, []byte(`{"name":"a","verdict":"solved","l2":1e-4,"spread":1e-4,"estimate":2e-4}
{"name":"b","verdict":"solved","l2":0.1,"spread":0.1,"estimate":5e-3}
{"name":"cavity","verdict":"solved","l2":1e-4,"spread":1e-4,"estimate":1e-9}
{"name":"c","verdict":"not solved","l2":1,"spread":1,"estimate":null}
`), 0o600))
	var printed strings.Builder
	enginetest.Must(t, calibrate(&printed, picture, []string{lines}))
	for _, want := range []string{"Of 4 runs, 2 have", "1 of those", "2 times too large, and 20 times too small", "0.03: 1 b"} {
		if !strings.Contains(printed.String(), want) {
			t.Errorf("no %q in %s", want, &printed)
		}
	}
}
