package suggest_test

import (
	"testing"

	"github.com/gopinn/gopinn/internal/suggest"
)

func TestClosest(t *testing.T) {
	for name, want := range map[string]string{"alhpa": "alpha", "ALPHA": "alpha", "X": "x", "y": "", "gamma": "", "alpha": ""} {
		if got := suggest.Closest(name, []string{"alpha", "beta", "x"}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
