package strategy

import (
	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
)

// Preview returns the networks that a run would start with, and points like its first for each site.
func Preview(p *form.System, c Config) (hidden [][]int, points []expr.Points) {
	r := &run{Config: c, problem: p}
	s, hidden := &stage{run: r, sites: p.Sets}, r.firstHidden()
	for i, site := range p.Sets {
		if points = append(points, site.Points); site.Region != nil {
			points[i] = site.Region.Draw(s.count(site, s.pointsFor(r.weightsOf(hidden))), s.random(probeStream, i))
		}
	}
	return hidden, points
}
