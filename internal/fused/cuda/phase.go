package cuda

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/kernel"
)

// offset is a place in an array, in the code of a phase. Layers and networks often differ in nothing else.
type offset int

func (o offset) String() string { return fmt.Sprintf("OFFSET(%d)", int(o)) }

var offsets = regexp.MustCompile(`OFFSET\(\d+\)`)

// phases is the code of a tile. The whole block waits after each statement of it.
type phases []string

func (p phases) String() string {
	return "{\n" + strings.Join(p, "}\n__syncthreads();\n{\n") + "}\n__syncthreads();\n"
}

// calls moves each phase into a function that takes its offsets, so that phases which are alike are
// compiled once, and take the room of one in the instruction cache.
func (l *layout) calls(s *kernel.Source, code phases) (calls phases) {
	for _, phase := range code {
		parameters, arguments := "const real *weights, const real *columns, real *own", "weights, columns, own"
		if l.task == kernel.TaskRows {
			parameters, arguments = parameters+", real *row, long long stride, int count", arguments+", row, stride, count"
		}
		var seen []string
		body := offsets.ReplaceAllStringFunc(phase, func(o string) string {
			if !slices.Contains(seen, o) {
				parameters, arguments = fmt.Sprint(parameters, ", int offset", len(seen)), arguments+", "+o
				seen = append(seen, o)
			}
			return fmt.Sprint("offset", slices.Index(seen, o))
		})
		calls = append(calls, fmt.Sprintf("%s(%s);\n", s.Function("PHASE", "phase", parameters, "DECLARE_WARP;\n"+body), arguments))
	}
	return calls
}
