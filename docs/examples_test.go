package docs_test

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

func TestEachExampleHasAnAnswerAndAPicture(t *testing.T) {
	paths, _ := filepath.Glob("../examples/*.toml")
	for _, path := range paths {
		if !strings.Contains(read(t, path), "\n[exact]") && read(t, strings.TrimSuffix(path, "toml")+"ref.json") == "" {
			t.Errorf("%s has no [exact] and no .ref.json", path)
		}
		if !strings.Contains(read(t, "gallery.md"), "("+path+")") {
			t.Errorf("%s is not in the gallery", path)
		}
	}
}

// These are the examples that the tutorial and the rewrites work through, and the other quick ones with a .ref.json.
func TestExamples(t *testing.T) {
	for _, name := range []string{
		"bracket", "bracket-plug", "bracket-hot", "influenza", "weather", "drum-modes",
		"wave-packet", "melting-front", "double-layer-cut", "double-layer-mapped",
	} {
		t.Run(name, func(t *testing.T) { solveExample(t, name, 1e-4, 5e-4) })
	}
}

// solveExample aims at an accuracy, and holds the answer to its .ref.json and its [exact].
func solveExample(t *testing.T, name string, accuracy, tolerance float64) {
	file, err := problemfile.Load("../examples/" + name + ".toml")
	enginetest.Must(t, err)
	s, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Accuracy: accuracy, Time: time.Hour})
	enginetest.Must(t, err)

	got, wanted := map[string]float64{}, map[string]float64{}
	for _, unknown := range file.Unknowns {
		got[unknown.Name()] = s.Estimate(unknown)
	}
	for _, output := range s.Outputs {
		got[output.Name] = output.Value
	}
	if text := read(t, "../examples/"+name+".ref.json"); text != "" {
		enginetest.Must(t, json.Unmarshal([]byte(text), &wanted))
	}
	for number, want := range wanted {
		if !(math.Abs(got[number]/want-1) < tolerance) {
			t.Errorf("%s is %v, but should be %v", number, got[number], want)
		}
	}

	diagonal := pinn.Points{}
	for _, v := range file.Variables {
		diagonal[v.Symbol] = floats.Span(make([]float64, 101), v.Low, v.High)[:100]
	}
	for field, exact := range file.Exact {
		values, err := s.Eval(field, diagonal)
		enginetest.Must(t, err)
		want, err := expr.Evaluate(diagonal, exact)
		enginetest.Must(t, err)
		enginetest.Near(t, field.Name(), values, want[0], tolerance)
	}
}
