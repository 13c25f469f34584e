//go:build slow

package patch_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
)

// Heat flows past a hole with 24 sides, as a CAD program saves it. Nothing varies along the hole, so a polygon in the plane has the answer.
func TestSlowCoarseFacetsAreSolved(t *testing.T) {
	const sides = 24
	corner := func(i int) string {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i%sides) + 0.3) / sides)
		return fmt.Sprintf("%.6f %.6f", 0.5+0.2*cos, 0.5+0.2*sin)
	}
	stl, corners := "solid\n", []string(nil)
	for i := range sides {
		a, b, middle, low, high := corner(i), corner(i+1), "0.5 0.5", " -0.1", " 0.6"
		for _, c := range [][3]string{{a + low, b + low, b + high}, {a + low, b + high, a + high}, {a + low, b + low, middle + low}, {a + high, b + high, middle + high}} {
			stl += "facet normal 0 0 0\nouter loop\nvertex " + strings.Join(c[:], "\nvertex ") + "\nendloop\nendfacet\n"
		}
		corners = append(corners, strings.Fields(a)...)
	}
	path := filepath.Join(t.TempDir(), "hole.stl")
	enginetest.Must(t, os.WriteFile(path, []byte(stl+"endsolid\n"), 0o600))

	solve := func(accuracy float64, rest string) (*pinn.Solution, float64) {
		file := state(t, `fields = ["T"]
equations = ["laplacian(T) = 0", "T = 1 where x = 0", "T = 0 where x = 1", "T_n = 0 where otherwise"]
domain = "box - hole"
outputs = {flux = "mean(T_n where x = 0)"}
`+rest)
		s, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Accuracy: accuracy, Time: unhurried.Time})
		enginetest.Must(t, err)
		return s, s.Outputs[0].Value
	}
	_, want := solve(1e-4, fmt.Sprintf("variables = {x = [0, 1], y = [0, 1]}\nshapes.hole = \"polygon(%s)\"", strings.Join(corners, ",")))
	s, got := solve(1e-3, fmt.Sprintf("variables = {x = [0, 1], y = [0, 1], z = [0, 0.5]}\nshapes.hole = {file = %q}", path))
	if !(math.Abs(got/want-1) < 1e-3 && s.ErrorEstimate < 1e-3) {
		t.Errorf("the flux is %v, with an estimate of %.2g, but should be %v", got, s.ErrorEstimate, want)
	}
}

// The first boxes meet such an accuracy, while the corners of the squares keep the residual large.
func TestSlowALooseAccuracyStillSolvesACheckerboard(t *testing.T) {
	file := state(t, `fields = ["T"]
equations = ["div(k*grad(T)) = 0", "T = 1 where x = 0", "T = 0 where x = 1", "T_n = 0 where otherwise"]
variables = {x = [0, 1], y = [0, 1]}
define = {k = "if(mod(floor(12*x) + floor(12*y), 2) < 0.5, 2, 0.5)"}
outputs = {flow = "integral(k*T_x^2 + k*T_y^2)"}`)
	s, err := pinn.Train(t.Context(), file.Problem, pinn.Settings{Accuracy: 1e-2, Time: unhurried.Time})
	// By Keller's theorem the board conducts as the geometric mean of its two materials.
	if enginetest.Must(t, err); !(math.Abs(s.Outputs[0].Value-1) < 0.02) {
		t.Errorf("got %+v", s.Outputs)
	}
}
