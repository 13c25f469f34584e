//go:build slow

package main

import (
	"path/filepath"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
)

// These runs end by their steps or their accuracy, and never by the clock.
func TestSlowAccuracyHolds(t *testing.T) {
	gopinn, err := ownGopinn(t.Context(), t.TempDir())
	enginetest.Must(t, err)
	run := func(t *testing.T, path string, flags ...string) scored {
		t.Helper()
		s, err := score(t.Context(), gopinn, path, filepath.Join(t.TempDir(), "out"), flags)
		enginetest.Must(t, err)
		return s
	}
	for _, c := range []struct {
		name, steps string
		network     float64 // the most error after those steps
		patches     float64 // or 0 if they cannot take it
	}{
		{"advection-periodic-fast", "800", 2e-4, 3e-5},
		{"biharmonic-clamped", "200", 3e-6, 3e-5},
		{"channel-flow-parametric", "200", 3e-5, 0},
		{"heat", "200", 1e-6, 3e-5},
		{"helmholtz-hole-neumann", "200", 1e-4, 3e-5},
		{"inverse-brinkman", "200", 1e-7, 3e-5},
		{"inverse-wave-speed-field", "200", 3e-3, 3e-5},
		{"kovasznay-flow", "200", 5e-5, 3e-5},
		{"lshape-corner-singularity", "200", 1e-2, 3e-5},
		{"oscillator-interior-anchor", "800", 2e-6, 3e-5},
		{"steel-beam-si", "800", 5e-5, 3e-5},
		{"third-order-ode", "200", 1e-7, 3e-5},
		{"two-layer-wall", "200", 2e-5, 3e-5},
		{"wave-initial-velocity", "200", 4e-4, 3e-5},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join("..", "..", "examples", c.name+".toml")
			if s := run(t, path, "--model", "network", "--iters", c.steps, "--threads", "2"); !(float64(s.Spread) < c.network) {
				t.Errorf("a network gives %+v", s)
			}
			if c.patches == 0 {
				return
			}
			if s := run(t, path, "--time", "24h"); !(float64(s.Spread) < c.patches) || s.Verdict != "solved" {
				t.Errorf("patches give %+v", s)
			}
		})
	}
	for _, name := range []string{
		"hard/burgers", "hard/allen-cahn", "hard/kdv", "hard/wave", "hard/poisson-holes", "hard/poisson-boltzmann", "hard/cavity", "hard/back-step",
		"everyday/dosing", "everyday/duct", "everyday/polar-disc", "everyday/robertson", "everyday/chip", "everyday/laser",
		"everyday/influenza", "everyday/paper-ageing", "hard/inverse-poisson",
		"everyday/wall", "everyday/inclusion", "everyday/bracket", "everyday/insulated", "everyday/weather", "everyday/well", "everyday/trap-model", "everyday/conductivity-law",
	} {
		t.Run(name, func(t *testing.T) {
			if s := run(t, name+".toml", "--time", "24h"); s.Missed || s.Verdict != "solved" {
				t.Errorf("got %+v", s)
			}
		})
	}
	// These would take minutes to reach the default accuracy.
	for name, accuracy := range map[string]string{"hard/poisson-patchwork": "1e-3", "hard/heat-varying": "5e-4", "hard/wave-uneven": "8e-3", "hard/wave-long": "1e-3"} {
		t.Run(name, func(t *testing.T) {
			if s := run(t, name+".toml", "--time", "24h", "--accuracy", accuracy); s.Missed {
				t.Errorf("got %+v", s)
			}
		})
	}
}
