//go:build slow

package docs_test

import "testing"

func TestSlowExamples(t *testing.T) {
	t.Run("flange", func(t *testing.T) { solveExample(t, "flange", 1e-3, 1e-3) })
	t.Run("cylinder-drag", func(t *testing.T) { solveExample(t, "cylinder-drag", 1e-4, 3e-3) }) // for the lift, which is 1/500 of the drag
}
