package patch_test

import "testing"

// A first shape that a few boxes only roughly hold must not set off ripples.
func TestAWaveStartsAtRest(t *testing.T) {
	solvesAll(t, 3e-3, map[string]known{"a pulse in a channel": {text: `fields = ["u"]
equations = ["u_tt = laplacian(u)", "u = g where t = 0", "u_t = 0 where t = 0", "u_n = 0 where boundary"]
variables = {x = [-1, 1], y = [0, 1], t = [0, 0.4]}
define = {g = "exp(-(x - t)^2/0.02) + exp(-(x + t)^2/0.02) + cos(pi*y)*cos(pi*t)"}
exact = {u = "g"}`}})
}
