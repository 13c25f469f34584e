package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/report/plots"
)

// floorsJSON has the L2 error of each reference that is not exact to its digits. It is 1 where the reference is of an
// unknown function, whose error comes of the readings' noise and is no part of the estimate.
//
//go:embed floors.json
var floorsJSON []byte

const (
	usualFloor = 1e-9 // of a reference's printed digits
	wrong      = 3e-2 // the error from which a run must not be called solved
)

// tally is how the estimates of some runs compare with their true errors.
type tally struct {
	runs, judged, near int
	over, under        float64  // the most that an estimate is too large, and too small, as a factor
	falselySolved      []string // the runs
}

func (t *tally) add(s scored, floor float64) (judged bool) {
	t.runs++
	truth := float64(s.Spread)
	if floor >= 1 {
		truth = float64(s.L2)
	}
	if s.Verdict == "solved" && (truth > wrong || s.Numbers > wrong) {
		t.falselySolved = append(t.falselySolved, s.Name+" "+s.Flags)
	}
	ratio := float64(s.Estimate / s.Spread)
	if !finite.All(ratio) || !(float64(s.L2) > 3*floor) {
		return false
	}
	if t.judged++; ratio >= 1.0/3 && ratio <= 3 {
		t.near++
	}
	t.over, t.under = max(t.over, ratio), max(t.under, 1/ratio)
	return true
}

// calibrate reads files of the lines that -json prints, says how good their estimates are, and draws them.
func calibrate(w io.Writer, picture string, paths []string) error {
	var floors map[string]float64
	if err := json.Unmarshal(floorsJSON, &floors); err != nil {
		return err
	}
	var t tally
	solved, unsolved := plots.Curve{Name: "solved", Dots: true}, plots.Curve{Name: "not solved", Dots: true}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		for line := range bytes.Lines(text) {
			var s scored
			if err := json.Unmarshal(line, &s); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			if dots := map[bool]*plots.Curve{true: &solved, false: &unsolved}[s.Verdict == "solved"]; t.add(s, max(floors[s.Name], usualFloor)) {
				dots.X, dots.Y = append(dots.X, math.Log10(float64(s.Spread))), append(dots.Y, math.Log10(float64(s.Estimate)))
			}
		}
	}
	line := func(name string, factor float64) plots.Curve {
		return plots.Curve{Name: name, X: []float64{-9, 0.5}, Y: []float64{-9 + math.Log10(factor), 0.5 + math.Log10(factor)}, Dashed: true}
	}
	drawn, err := plots.Figure(plots.Curves(plots.Labels{X: "log10 of the true error", Y: "log10 of the estimate"}, false, solved, unsolved, line("3 times", 3), line("a third", 1.0/3)))
	if err == nil {
		err = os.WriteFile(picture, drawn, 0o644)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "Of %d runs, %d have an estimate and a reference that can judge it. %d of those are within 3 times the true error.\n"+
		"The worst are %.3g times too large, and %.3g times too small.\nCalled solved with an error over %g: %d %s\n",
		t.runs, t.judged, t.near, t.over, t.under, wrong, len(t.falselySolved), strings.Join(t.falselySolved, "; "))
	return err
}
