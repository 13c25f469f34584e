package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
)

// feature is a problem that uses one thing that a file can hold, at any size.
type feature struct {
	name  string
	usual int
	files func(n int) (problem, input string) // the problem's file may name the other as "input"
}

// BenchmarkFeatures times whole solves to three digits, at each feature's usual size and at ten times that.
func BenchmarkFeatures(b *testing.B) {
	gopinn, err := ownGopinn(b.Context(), b.TempDir())
	enginetest.Must(b, err)
	for _, f := range []feature{
		{"rows-in-time", 480, weather}, {"grid-rows", 400, soil}, {"scattered-rows", 200, survey}, {"layers", 5, layers},
		{"rods", 10, rods}, {"modes", 5, modes}, {"integrals", 3, integrals}, {"facets", 2000, cavity}, {"readings-of-a-law", 100, law},
	} {
		for _, n := range []int{f.usual, 10 * f.usual} {
			b.Run(fmt.Sprint(f.name, "/", n), func(b *testing.B) {
				folder := b.TempDir()
				path := filepath.Join(folder, f.name+".toml")
				problem, input := f.files(n)
				enginetest.Must(b, os.WriteFile(path, []byte(problem), 0o600))
				enginetest.Must(b, os.WriteFile(filepath.Join(folder, "input"), []byte(input), 0o600))
				for b.Loop() {
					s, err := score(b.Context(), gopinn, path, filepath.Join(folder, "out"), []string{"--accuracy", "1e-3", "--force"})
					if enginetest.Must(b, err); s.Verdict != "solved" {
						b.Logf("%s: %s", s.Verdict, s.Said)
					}
					b.ReportMetric(float64(s.Estimate), "estimate")
				}
			})
		}
	}
}

// lines joins what line returns for each number below n.
func lines(n int, line func(i float64) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(line(float64(i)) + "\n")
	}
	return b.String()
}

// plate is a unit square that is hot on the left and cold on the right. What follows it must define k.
const plate = `fields = ["T"]
equations = ["div(k*grad(T)) = 0", "T = 1 where x = 0", "T = 0 where x = 1", "T_n = 0 where otherwise"]
variables = { x = [0, 1], y = [0, 1] }
`

func weather(hours int) (problem, input string) {
	random := rand.New(rand.NewPCG(1, 1))
	return fmt.Sprintf(`fields = ["T"]
		equations = ["580*T_t = 1.4*T_xx", "1.4*T_n = 25*(outdoor - T) where x = 0", "1.4*T_n = 8*(20 - T) where x = 0.2", "T = 15 where t = 0"]
		variables = { x = [0, 0.2], t = [0, %d] }
		tables.outdoor = { file = "input", of = ["t"] }`, hours-1),
		"t,outdoor\n" + lines(hours, func(t float64) string { return fmt.Sprint(t, ",", 10+6*math.Sin(t*math.Pi/12)+random.NormFloat64()/2) })
}

func soil(rows int) (problem, input string) {
	side := math.Round(math.Sqrt(float64(rows)))
	return plate + `tables.k = { file = "input", of = ["x", "y"] }`, "x,y,k\n" + lines(int(side*side), func(i float64) string {
		x, y := math.Floor(i/side)/(side-1), math.Mod(i, side)/(side-1)
		return fmt.Sprint(x, ",", y, ",", math.Exp(math.Sin(9*x+4*y)*math.Cos(7*y)))
	})
}

func survey(rows int) (problem, input string) {
	random := rand.New(rand.NewPCG(1, 1))
	return plate + `tables.k = { file = "input", of = ["x", "y"] }`, "x,y,k\n" + lines(rows, func(float64) string {
		x, y := 1.4*random.Float64()-0.2, 1.4*random.Float64()-0.2
		return fmt.Sprint(x, ",", y, ",", 2+math.Sin(5*x+2*y))
	})
}

func layers(n int) (problem, input string) {
	return plate + fmt.Sprintf(`define.k = "(1 + 99*mod(floor(%d*x), 2))*(1 + y)"`, n), ""
}

func rods(n int) (problem, input string) {
	across := math.Ceil(math.Sqrt(float64(n)))
	discs := lines(n, func(i float64) string {
		return fmt.Sprintf("disc(%v, %v, %v) +", (math.Floor(i/across)+0.5)/across, (math.Mod(i, across)+0.5)/across, 0.3/across)
	})
	return plate + fmt.Sprintf("shapes.rods = %q\n", strings.TrimSuffix(strings.ReplaceAll(discs, "\n", " "), "+ ")) + `define.k = "if(inside(rods), 50, 1)"`, ""
}

func modes(n int) (problem, input string) {
	return fmt.Sprintf(`fields = ["u"]
		equations = ["-laplacian(u) = E*u", "u = 0 where boundary"]
		domain = "box - rectangle(0, 0, 1, 1)"
		variables = { x = [-1, 1], y = [-1, 1] }
		unknowns.E = { modes = %d }`, n), ""
}

func integrals(n int) (problem, input string) {
	return plate + "define.k = \"1 + x*y\"\n" + lines(n, func(i float64) string {
		return fmt.Sprintf(`outputs.moment%v = "integral(T*x^%[1]v where y < %v)"`, i, (i+1)/float64(n))
	}), ""
}

// cavity is a cube with a faceted ball taken out of it.
func cavity(facets int) (problem, input string) {
	rings := math.Round(math.Sqrt(float64(facets) / 4))
	corner := func(ring, step float64) string {
		down, round := math.Pi*ring/rings, math.Pi*math.Mod(step, 2*rings)/rings
		return fmt.Sprintf("vertex %.7f %.7f %.7f\n", 0.5+0.3*math.Sin(down)*math.Cos(round), 0.5+0.3*math.Sin(down)*math.Sin(round), 0.5+0.3*math.Cos(down))
	}
	facet := func(corners string) string {
		return "facet normal 0 0 0\nouter loop\n" + corners + "endloop\nendfacet\n"
	}
	return `fields = ["T"]
		equations = ["laplacian(T) = 0", "T = 1 where hole", "T = 0 where box"]
		domain = "box - hole"
		variables = { x = [0, 1], y = [0, 1], z = [0, 1] }
		shapes.hole = { file = "input" }`,
		"solid\n" + lines(int(2*rings*rings), func(i float64) string {
			ring, step := math.Mod(i, rings), math.Floor(i/rings)
			diagonal := corner(ring, step) + corner(ring+1, step+1)
			return facet(diagonal+corner(ring+1, step)) + facet(diagonal+corner(ring, step+1))
		}) + "endsolid\n"
}

// law has readings of a rod whose conductivity is 1 + T.
func law(readings int) (problem, input string) {
	random := rand.New(rand.NewPCG(1, 1))
	return `fields = ["T"]
		equations = ["D(k*T_x, x) = -3", "T = 0 where boundary"]
		variables.x = [0, 2]
		unknowns.k = { of = ["T"], start = 1, min = 0 }
		data = [{ file = "input", sigma = 0.002 }]`,
		"x,T\n" + lines(readings, func(float64) string {
			x := 2 * random.Float64()
			return fmt.Sprint(x, ",", math.Sqrt(1+3*x*(2-x))-1+0.002*random.NormFloat64())
		})
}
