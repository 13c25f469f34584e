package problemfile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
)

const onAPlate = `fields = ["T"]
equations = [
  "T_xx + T_yy = 0",
  "T = 1 where bore",
  "T = 0 where hot_wall",
  "T_n = 0 where otherwise",
]
domain = "part"
[variables]
x = [0, 0.7]
y = [0, 0.3]
[shapes]
part = { file = "plate.msh" }
`

// loadPlate reads that problem with some replacements and more after it, in a folder of its own.
func loadPlate(t *testing.T, more string, replacements ...string) (*problemfile.File, error) {
	plate, err := os.ReadFile("../geometry/mesh/testdata/plate-22.msh")
	enginetest.Must(t, err)
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"p.toml": strings.NewReplacer(replacements...).Replace(onAPlate) + more, "plate.msh": string(plate),
		"short.msh": string(plate[:1000]), "renamed.msh": strings.Replace(string(plate), "bore", "boundary", 1),
	} {
		enginetest.Must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	file, err := problemfile.Load("p.toml")
	if err == nil {
		_, err = file.Inspect(pinn.Settings{})
	}
	return file, err
}

func TestMeshesAndTheirGroups(t *testing.T) {
	const twin = `twin = { file = "plate.msh" }`
	for name, c := range map[string]struct {
		edits []string // more text, and then replacements
		want  string   // the start of the error or of the warnings
	}{
		"as it is":         {[]string{""}, "[]"},
		"only groups":      {[]string{"", `"part"`, `"steel + copper"`}, "[]"},
		"a material":       {[]string{"", "T_xx + T_yy = 0", "T_xx + T_yy = if(inside(copper), 1, 0)"}, "[]"},
		"a face by value":  {[]string{"", "hot_wall", "x = 0.7"}, "[]"},
		"a scale":          {[]string{"[define]\nmm = 1000", "0.7]", "700]", "0.3]", "300]", ` }`, `, scale = "mm" }`}, "[]"},
		"a declared name":  {[]string{"[define]\nsteel = 3", "T = 1", "T = steel"}, "[]"},
		"a reserved name":  {[]string{"", "plate.msh", "renamed.msh", "bore", "part_boundary"}, "[]"},
		"full names":       {[]string{twin, "bore", "twin_bore", "hot_wall", "part_hot_wall"}, "[]"},
		"cut on purpose":   {[]string{"", "0.3]", "0.15]", `"part"`, `"part * box"`}, "[]"},
		"cut":              {[]string{"", "0.3]", "0.15]"}, "[p.toml:8: part reaches from (0, 0) to (0.7, 0.3), and the domain is only"},
		"an unused mesh":   {[]string{twin, "bore", "part_bore", "hot_wall", "x = 0.7"}, "[p.toml:14: twin is never used]"},
		"a clash":          {[]string{twin, "hot_wall", "x = 0.7"}, "p.toml:4: bore is a group of more than one mesh: write part_bore or twin_bore"},
		"a slip":           {[]string{"", "bore", "bores"}, "p.toml:4: bores is no shape: did you mean bore?"},
		"too large":        {[]string{"", "0.7]", "0.007]", "0.3]", "0.003]"}, "p.toml:13: plate.msh reaches from (0, 0) to (0.7, 0.3), and the variables from"},
		"too small":        {[]string{`rest = "part - disc(0, 0, 1)"`, "0.7]", "700]", "0.3]", "300]", `"part"`, `"rest"`}, "p.toml:13: plate.msh reaches"},
		"no scale":         {[]string{"", ` }`, `, scale = 0 }`}, "p.toml:13: scale must be above 0"},
		"a key":            {[]string{"", ` }`, `, scael = 1 }`}, `p.toml:13: unknown key "scael": did you mean scale?`},
		"dimensions":       {[]string{"", "[shapes]", "z = [0, 1]\n[shapes]"}, "p.toml:14: plate.msh is a mesh in 2 dimensions, and the problem has 3"},
		"no inside":        {[]string{"", `"part"`, `"bore"`}, "p.toml:8: the group bore is only a boundary"},
		"no file":          {[]string{"", "plate.msh", "lost.msh"}, "p.toml:13: open lost.msh"},
		"cut short":        {[]string{"", "plate.msh", "short.msh"}, "short.msh:"},
		"a file as domain": {[]string{"", `"part"`, `{ file = "plate.msh" }`}, "p.toml:8: domain takes a shape's name"},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := loadPlate(t, c.edits[0], c.edits[1:]...)
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(file.Warnings)
			}
			if !strings.HasPrefix(got, c.want) || strings.Contains(got, "\n") {
				t.Errorf("got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestASavedProblemNeedsNoMeshFile(t *testing.T) {
	file, err := loadPlate(t, "")
	enginetest.Must(t, err)
	enginetest.Must(t, os.Remove("plate.msh"))
	_, err = file.Declarations()
	enginetest.Must(t, err)
}
