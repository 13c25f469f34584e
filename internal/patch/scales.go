package patch

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/finite"
)

// countMean multiplies the part of some weighted residuals that is their mean, and by less those that are their tilts.
func (p *piece) countMean(values []float64, weight float64) {
	floats.AddScaled(values, (weight-1)*floats.Dot(p.roots, values), p.roots)
	for _, tilt := range p.tilts {
		floats.AddScaled(values, (tiltWeight(weight)-1)*floats.Dot(tilt, values), tilt)
	}
}

// tiltWeight returns how many times over a residual's first moments count, given that for its mean.
func tiltWeight(mean float64) float64 { return 1 + (mean-1)*(momentWeight-1)/(meanWeight-1) }

// modeWeight is the same for one of a link's modes.
func (r *rows) modeWeight(l, mode int) float64 {
	switch {
	case mode == 0:
		return r.linkMeanWeight(l)
	case mode < r.mesh.basis.axes: // the tilts of its face
		return tiltWeight(r.linkMeanWeight(l))
	}
	return 1
}

// countModes multiplies a joint's rows by their weights.
func (r *rows) countModes(l int, rows []float64) {
	for mode := range min(len(rows), MaxAxes) {
		rows[mode] *= r.modeWeight(l, mode)
	}
}

func (r *rows) linkMeanWeight(l int) float64 {
	ends := r.mesh.ends[l].Blocks
	return max(r.blocks[ends[0]].meanWeight(), r.blocks[ends[1]].meanWeight())
}

// rescale divides each of a cell's residuals by the size of its parts. That is one number for all its places, so
// that its mean is the true one, but where a coefficient blows up.
func (r *rows) rescale(cell int) {
	c, b := r.mesh.cells[cell], &r.blocks[cell]
	b.coupling = 0
	for i, p := range c.pieces {
		g := r.mesh.equations.groups[p.group]
		for j, sizes := range b.scales[i] {
			clear(sizes)
			var inSpace, inTime float64
			for k, e := range g.entries {
				if e.residual != j {
					continue
				}
				d := g.derivatives[e.derivative]
				size, sum := r.sizes[d.field]*r.gain(d.rate)*c.steepest(d.by, r.mesh.basis.axes), 0.0
				for place, slope := range b.slopes[i][k] {
					if part := math.Abs(slope) * size; part-part == 0 {
						sizes[place], sum = sizes[place]+part, sum+part
					}
				}
				if d.by != (orders{}) {
					inSpace += sum
				} else if d.rate > 0 {
					inTime += sum
				}
			}
			for k, e := range g.couplings {
				for place := 0; place < len(sizes) && e.residual == j; place++ {
					sizes[place] += math.Abs(b.slopes[i][len(g.entries)+k][place]) * r.sums.sizes[e.derivative]
				}
			}
			if g.interior && inSpace > 0 {
				b.coupling = max(b.coupling, inSpace/(inSpace+inTime))
			}
			usual := floats.Sum(sizes) / float64(len(sizes))
			if least := slices.Min(sizes); least > 0 {
				usual = min(usual, 10*least)
			}
			for place, size := range sizes {
				if sizes[place] = b.weight * p.roots[place] * math.Sqrt(g.weights[j]) / max(usual, size/4); !finite.All(sizes[place]) {
					sizes[place] = p.roots[place] // no field has a say here yet
				}
			}
		}
	}
	if b.firmness = min(1, stiffness*cmp.Or(b.coupling, 1)); r.rigid {
		b.firmness = 1
	}
	for i, p := range c.pieces {
		for j := 0; j < len(b.scales[i]) && !r.mesh.equations.groups[p.group].interior; j++ {
			floats.Scale(math.Sqrt(b.firmness), b.scales[i][j])
		}
	}
}

// squares returns each cell's sum of some residuals' squares, with half of each of its links', as if it weighed 1.
func (r *rows) squares(residuals []float64) []float64 {
	sums, ends := make([]float64, len(r.blocks)), append(slices.Clip(r.linkStart), r.count)
	for i, b := range r.blocks {
		end := ends[0]
		if i+1 < len(r.blocks) {
			end = r.blocks[i+1].start
		}
		sums[i] = floats.Dot(residuals[b.start:end], residuals[b.start:end])
	}
	for l, link := range r.mesh.ends {
		own := residuals[ends[l]:ends[l+1]]
		for _, cell := range link.Blocks {
			sums[cell] += floats.Dot(own, own) / 2
		}
	}
	for i, b := range r.blocks {
		sums[i] /= b.weight * b.weight
	}
	return sums
}

// leak returns the largest sum over the domain of any equation's residual, scaled as if the domain were one cell.
func (r *rows) leak(residuals []float64) (largest float64) {
	m, sums := r.mesh, map[[2]int]float64{}
	for i, c := range m.cells {
		rest := residuals[r.blocks[i].start:]
		for _, p := range c.pieces {
			g, n := m.equations.groups[p.group], len(p.places)
			for j := 0; j < len(g.weights) && g.interior; j++ {
				// A second derivative's row is scaled by the square of its cell's width, and a first's by the width.
				gain := 1.0
				for _, e := range g.entries {
					for a, order := range g.derivatives[e.derivative].by[:m.basis.axes] {
						if e.residual == j {
							gain = max(gain, math.Pow(m.tree.width(a)/c.box.width(a), float64(min(order, 2))))
						}
					}
				}
				sums[[2]int{p.group, j}] += gain * c.volume / m.volume * floats.Dot(p.roots, rest[j*n:][:n]) / r.blocks[i].meanWeight() / r.blocks[i].weight
			}
			rest = rest[n*len(g.weights):]
		}
	}
	for _, sum := range sums {
		largest = max(largest, math.Abs(sum))
	}
	return steepness * steepness * largest
}
