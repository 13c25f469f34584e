package mesh

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// otherUnits is the ratio of sizes from which a mesh is taken to be in other units than the variables. It is above the
// 2 to 4 of a part that symmetry cuts down, and below the 10 of the nearest metric units in a box with room to spare.
const otherUnits = 7

// unitRatios are those among the metric lengths, and between them and the inch and the foot.
var unitRatios = []float64{10, 12, 100, 1e3, 1e4, 1e6, 1e9, 25.4, 1 / 0.0254, 304.8}

func (m *Mesh) checkUnits(p Placement) error {
	space := box{vectorOf(p.Low), vectorOf(p.High)}
	ratio := m.bounds.size() / space.size()
	lies := fmt.Sprintf("%s reaches %s, and the variables %s", m.name, m.bounds.format(m.dimensions), space.format(m.dimensions))
	tooLarge := ratio >= otherUnits && !m.isCutOnPurpose(&space)
	tooSmall := ratio <= 1.0/otherUnits && p.Domain
	if p.Scale != 1 && (tooLarge || tooSmall) {
		scale := cmp.Or(p.Scale, 1) * likelyScale(ratio)
		advice := fmt.Sprintf("give it scale = %.6g", scale)
		if math.Abs(scale-1) < 1e-9 {
			advice = "leave out its scale"
		} else if p.Scale == 0 {
			advice += ", or scale = 1 if that size is meant"
		}
		return fmt.Errorf("%s: it is %.4g times their size, so it seems to be in other units: %s", lies, ratio, advice)
	}
	if p.Domain && !m.bounds.meets(&space) {
		return fmt.Errorf("%s, so no part of it is in their box: change their ranges, or its scale", lies)
	}
	return nil
}

// isCutOnPurpose reports whether a box fits a mesh that is far larger: across it, as a short piece of a long pipe
// does, or about one of its solid groups.
func (m *Mesh) isCutOnPurpose(space *box) bool {
	for axis := range m.dimensions {
		if m.bounds.low[axis] >= space.low[axis] && m.bounds.high[axis] <= space.high[axis] && m.bounds.sides()[axis] > 0.8*space.sides()[axis] {
			return true
		}
	}
	groups := map[int][]*block{}
	for _, b := range m.blocksOf(m.dimensions) {
		for _, tag := range b.tags {
			groups[tag] = append(groups[tag], b)
		}
	}
	for _, blocks := range groups {
		if bounds := m.boxAboutBlocks(blocks); space.holds(&bounds) && bounds.size() > space.size()/2 {
			return true
		}
	}
	return false
}

// likelyScale returns the change of units that comes nearest to undoing a ratio of sizes. A box with room to spare is
// likelier than one that cuts the mesh.
func likelyScale(ratio float64) float64 {
	var scales []float64
	for _, r := range unitRatios {
		scales = append(scales, r, 1/r)
	}
	misfit := func(scale float64) float64 {
		miss := math.Log(ratio * scale)
		miss = max(-miss, 1.5*miss)
		if digits := math.Log10(scale); math.Abs(digits-math.Round(digits)) > 1e-9 {
			miss += 0.1 // metric units are the commoner
		}
		return miss
	}
	return slices.MinFunc(scales, func(a, b float64) int { return cmp.Compare(misfit(a), misfit(b)) })
}
