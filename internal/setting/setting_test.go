package setting_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/pinn"
)

func given(t *testing.T, pairs ...string) setting.Given {
	g := setting.Given{}
	for i := 0; i < len(pairs); i += 2 {
		if err := g.Set(pairs[i], pairs[i+1]); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

func TestOptions(t *testing.T) {
	s := given(t, "Time", "1.5", "hidden", "8, 9", "act", " TANH", "iters", "0", "out", "My, Runs", "json", "true", "optimizer", "lbfgs").Solve()
	if s.Time != 1500*time.Millisecond || fmt.Sprint(s.Hidden, s.Activation, s.DType) != "[8 9] tanh float64" || s.Steps != pinn.NoSteps || s.Out != "My, Runs" || !s.JSON || s.Method != pinn.LBFGS {
		t.Errorf("got %+v", s)
	}
	for name, want := range map[string]string{"time": "such as 60s", "act": "choose one of relu", "seed": "whole number from 0", "sead": "did you mean seed?"} {
		if err := (setting.Given{}).Set(name, "-1"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestWhatAResumedRunInherits(t *testing.T) {
	kept := given(t, "iters", "50", "seed", "3", "tolerance", "1e-5", "threads", "2", "out", "a").Kept()
	now := given(t, "time", "5s", "act", "React")
	if err := now.Inherit(kept); err != nil || fmt.Sprint(now) != "map[act:react seed:3 time:5s tolerance:1e-5]" {
		t.Errorf("got %v, %v", now, err)
	}
	if err := given(t, "seed", "4").Inherit(kept); err == nil || !strings.Contains(err.Error(), `--seed "3", which cannot change to "4"`) {
		t.Errorf("got %v", err)
	}
}
