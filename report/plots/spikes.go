package plots

import (
	"math"
	"slices"
)

// A singularity is told from a real peak by three things: it is on the edge of the domain, it is too sharp for the
// grid, and it stands far above its surroundings. A source inside the domain fails the first test however narrow it
// is, a smooth bump on the edge the second, and a boundary layer the third, since it runs on along the edge.
const (
	spikeReach  = 0.04 // the radius of its surroundings, over the grid's mean side
	spikeHeight = 2    // the least that it rises above those, over the range of the bulk of the values
	spikeSkirt  = 3    // how many such radii are left out with it, since 1/r falls slowly
	mostSpikes  = 16
)

// highestBesideSpikes returns the greatest of sign times the values, leaving out the surroundings of any singularity.
func (r Raster) highestBesideSpikes(sign, bulk float64) float64 {
	signed := r
	signed.Values = make([]float64, len(r.Values))
	for i, x := range r.Values {
		if signed.Values[i] = sign * x; !finite(x) {
			signed.Values[i] = math.NaN()
		}
	}
	left := slices.Clone(signed.Values)
	reach := max(int(spikeReach*math.Sqrt(float64(len(r.Values)))), 4)
	for found := 0; ; found++ {
		peak, at := math.Inf(-1), -1
		for i, x := range left {
			if x > peak {
				peak, at = x, i
			}
		}
		column, row := at/r.Rows, at%r.Rows
		if at < 0 || found == mostSpikes || !signed.spike(column, row, reach, bulk) {
			return peak
		}
		skirt := spikeSkirt * reach
		for i := max(column-skirt, 0); i <= min(column+skirt, r.Columns-1); i++ {
			for j := max(row-skirt, 0); j <= min(row+skirt, r.Rows-1); j++ {
				left[i*r.Rows+j] = math.NaN()
			}
		}
	}
}

func (r *Raster) spike(column, row, reach int, bulk float64) bool {
	peak := r.value(column, row)
	_, onEdge := r.ring(column, row, 1)
	near, _ := r.ring(column, row, 2)
	far, _ := r.ring(column, row, reach)
	return onEdge && finite(far) && peak-near > (peak-far)/2 && peak-far > spikeHeight*bulk
}

// ring returns the greatest value on a square about a point, and whether a part of the square has none.
func (r *Raster) ring(column, row, radius int) (highest float64, broken bool) {
	highest = math.Inf(-1)
	for k := -radius; k <= radius; k++ {
		for _, x := range [...]float64{r.value(column+k, row-radius), r.value(column+k, row+radius), r.value(column-radius, row+k), r.value(column+radius, row+k)} {
			if math.IsNaN(x) {
				broken = true
			} else {
				highest = max(highest, x)
			}
		}
	}
	return highest, broken
}
