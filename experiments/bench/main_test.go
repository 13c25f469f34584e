package main

import (
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m, 100) }

func TestWorkloadsAreThePeers(t *testing.T) {
	// loss0 from scripts/peers/bench.py, the same for PyTorch and JAX.
	want := map[string]float64{"heat": 0.40152, "burgers": 0.60141, "diffusion": 20.01736, "burgers-std": 0.4698, "heat3d": 0.08623}
	for _, w := range workloads() {
		r, err := measure(t.Context(), w, 0)
		enginetest.Must(t, err)
		enginetest.Near(t, w.name, []float64{r.Loss0}, []float64{want[w.name]}, 1e-5)
	}
}
