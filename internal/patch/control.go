package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
)

// trial is a step that has been tried.
type trial struct{ length, excess float64 }

// jolted reports whether a first step's error has hardly fallen with its length. The fields then do not fit the
// conditions, and no step is short enough to follow what happens at first.
func (t trial) jolted(last trial) bool {
	return t.length < last.length && last.excess > 1 && t.excess > last.excess*math.Pow(t.length/last.length, 1.5)
}

// order returns the power of a step's length that its error goes as, from the last trial and from what it was before.
func (t trial) order(last trial, before float64) float64 {
	seen := math.Log(t.excess/last.excess) / math.Log(t.length/last.length)
	if !finite.All(seen) || math.Abs(math.Log(t.length/last.length)) < 0.2 {
		return before
	}
	return (before + min(max(seen, 1), 4)) / 2
}

// tolerance returns that of a step. It is looser soon after a jolt, whose thin layers soon spread and take their errors
// with them.
func (m *marcher) tolerance(step float64) float64 {
	if !m.jolted {
		return m.pass.Tolerance
	}
	return m.pass.Tolerance * max(1, math.Sqrt(m.setup.march.Length()/(math.Abs(m.time-m.restarted)+step)/10))
}

// surprise is like a step's excess, for the polynomial in time through the snapshots: it comes of how far the latest is
// from where those before it point. Fields that only follow their forcing have no other limit on their steps.
func (m *marcher) surprise() float64 {
	n, mesh := len(m.snapshots), m.rows.mesh
	if n-m.since < 4 {
		return 0
	}
	earlier, miss := m.snapshots[max(n-stencil, m.since+1):n-1], slices.Clone(m.state[0])
	var weights [stencil][expr.MaxOrder + 1]float64
	lagrange(&weights, earlier, m.time, 0)
	for k, s := range earlier {
		if s.atlas != mesh.atlas {
			return min(m.surprised, 0.5)
		}
		floats.AddScaled(miss, -weights[k][0], s.weights)
	}
	m.surprised = min(mesh.norm(miss, m.sizes)/(200*m.tolerance(0)), 2)
	if len(earlier) < stencil-1 {
		m.surprised = min(m.surprised, 0.5) // a lower degree says only that steps should not grow
	}
	return m.surprised
}

// shrinkage returns what to multiply a step by, whose error was that many times too large. The error goes as its fourth power.
func shrinkage(excess float64) float64 {
	if math.IsNaN(excess) {
		return 0.25
	}
	return max(0.1, 0.8*math.Pow(excess, -0.25))
}

// growth is the same for a step that has passed. Where another length needs a dear factor, it changes only by much.
func growth(excess, order, surprise float64, dear bool) float64 {
	const aim = 0.522
	factor := min(max(min(math.Pow(aim/excess, 1/order), math.Pow(aim/surprise, 0.25)), 0.8), 3)
	if dear && factor < 1.4 && factor > 0.87 {
		return 1
	}
	return factor
}
