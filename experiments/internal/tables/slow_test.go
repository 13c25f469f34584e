//go:build slow

package tables_test

import (
	"errors"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/gopinn/gopinn/experiments/internal/tables"
	"github.com/gopinn/gopinn/internal/enginetest"
)

func TestSlowSystemsRunFusedAndAgreeWithAutograd(t *testing.T) {
	out := t.TempDir()
	for _, args := range []string{"-problem elasticity -gpinn", "-problem navier-stokes"} {
		both := results(t, tables.Variance, args+" -alpha 0.8 -hidden 6,5 -iters 2 -engine all -threads 1 -out "+out)
		if both[0].Engine != "fused" || len(both[0].Fields) < 2 {
			t.Errorf("got %+v", both[0])
		}
		for name, m := range both[0].Fields {
			enginetest.Near(t, name, []float64{float64(m.L2)}, []float64{float64(both[1].Fields[name].L2)}, 1e-3)
		}
		enginetest.Near(t, "the loss", []float64{float64(both[0].Loss)}, []float64{float64(both[1].Loss)}, 1e-4)
	}
	pictures, _ := filepath.Glob(filepath.Join(out, "*", "*.png"))
	for _, path := range pictures {
		file, err := os.Open(path)
		enginetest.Must(t, err)
		_, err = png.Decode(file)
		enginetest.Must(t, errors.Join(err, file.Close()))
	}
	if len(pictures) != 8 {
		t.Errorf("drew %v", pictures)
	}
}
