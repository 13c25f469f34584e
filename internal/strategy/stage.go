package strategy

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/optim"
)

// stage is one window made ready to train. It holds nothing that its window does not determine.
type stage struct {
	*run
	index  int
	window *Window
	sites  []form.Set
	parent *plan.Model // that the last site takes its values from, if this is a later window
	probes []probe
	radii  map[expr.Expr]float64
	model  *plan.Model

	train, pool, heldOut *sample
}

// sample is some points, and an engine on them.
type sample struct {
	*plan.Plan
	plan.Engine
}

// The streams of random numbers.
const (
	probeStream = iota
	weightStream
	heldOutStream
	roundStream
)

func (s *stage) random(stream, number int) *rand.Rand {
	var key [32]byte
	for i, x := range []uint64{s.Seed, uint64(s.index), uint64(stream), uint64(number)} {
		binary.LittleEndian.PutUint64(key[8*i:], x)
	}
	return rand.New(rand.NewChaCha8(key))
}

// prepare returns a stage with no engines yet.
func (r *run) prepare(index int) *stage {
	s := &stage{run: r, index: index, window: &r.state.Windows[index], radii: map[expr.Expr]float64{}}
	s.sites = r.sitesOf(s.window)
	if s.window.Parent >= 0 {
		parent := &r.state.Windows[s.window.Parent]
		s.parent = r.model(parent, parent.Best)
	}
	s.probes = s.newProbes()
	return s
}

// open returns the stage of a window, and gives a new window its scales and weights.
func (r *run) open(index int) *stage {
	s := r.prepare(index)
	w, fresh := s.window, s.window.Terms == nil
	if fresh {
		s.begin()
	}
	s.model = r.model(w, w.Weights)
	if fresh {
		s.balance(false)
	}
	if !r.begun {
		r.begun = true
		r.Begun(r.result(r.state.clone()))
	}
	s.train, s.pool, s.heldOut = s.newSample(1, true), s.newSample(8, false), s.newSample(max(4, 5000/w.Points), false)
	if r.Method == Automatic && r.state.Method == LevenbergMarquardt && r.SlowRows() {
		r.switchMethod(r.chooseMethod())
	}
	w.Terms, r.judged = s.judge(w.Best), true
	return s
}

// begin sets up a new window. One that has weights already goes on from those, in its own range.
func (s *stage) begin() {
	w := s.window
	old := *w
	w.Centres, w.Radii, w.Trust = nil, nil, 1
	for _, n := range s.problem.Networks {
		centres, radii := make([]float64, len(n.Inputs)), make([]float64, len(n.Inputs))
		for i, input := range n.Inputs {
			centres[i], radii[i] = extent(s.probes, n.Fields, input)
		}
		w.Centres, w.Radii = append(w.Centres, centres), append(w.Radii, radii)
	}
	for _, p := range s.probes {
		w.Terms = append(w.Terms, TermState{ID: p.ID, Equation: p.equation, Measured: p.Measured})
	}
	if w.Weights == nil {
		var offsets []float64
		offsets, w.Guessed = s.guess()
		w.Scales = w.Guessed
		w.Weights = s.draw(w, offsets, s.random(weightStream, 0))
	} else {
		m := s.run.model(w, w.Weights)
		for i := range m.Networks {
			first := layers(m, i)[0].Weight
			first.Copy(first.Mul(vector(old.Radii[i]).Div(vector(w.Radii[i])).To(s.Options)))
		}
		w.Weights = m.Weights.Values()
	}
	w.Best = w.Weights
	w.Points = s.pointsFor(s.weightsOf(w.Hidden))
}

// count returns how many points a site trains on.
func (s *stage) count(site form.Set, interior int) int {
	if site.Count > 0 || site.Region.Interior() {
		return cmp.Or(site.Count, interior)
	}
	// A face has its points several times closer together than the interior has.
	along := math.Pow(float64(interior), float64(site.Region.Dimensions())/float64(len(s.problem.Domain.Variables)))
	return min(int(2*along*math.Sqrt(float64(site.Region.Sides()))), interior/2) + 8*site.Region.Sides()
}

// newSample returns an engine on a multiple of the training's number of points.
func (s *stage) newSample(times int, train bool) *sample {
	p := &plan.Plan{Model: s.model, Loss: s.Loss, Threads: s.Threads}
	if train {
		p.Optimizer, p.Squares = optim.New(optim.Adam, 1, s.model.Weights), s.state.Method == LevenbergMarquardt
	}
	for i, site := range s.sites {
		b := plan.Batch{Points: site.Points}
		if site.Fixed() && site.Region != nil {
			b.Points = s.drawSite(i, 0, nil)
		} else if site.Region != nil {
			const plenty = 150_000
			n := s.count(site, s.window.Points)
			b.Points, b.Typical = s.drawSite(i, min(times*n, max(2*n, plenty)), s.random(heldOutStream, i)), 100
		}
		if site.Interior() {
			b.Typical = 1000
		}
		for _, t := range site.Residuals {
			b.Terms = append(b.Terms, PlanTerm(t))
		}
		p.Batches = append(p.Batches, b)
	}
	start := time.Now()
	defer func() { s.aside, s.opening = s.aside+time.Since(start), max(s.opening, time.Since(start)) }()
	return &sample{p, must(s.Open(p))}
}

// drawSite returns points of a site's region. Those of a joint come with the parent's values.
func (s *stage) drawSite(i, n int, random *rand.Rand) expr.Points {
	site := s.sites[i]
	points := site.Region.Draw(n, random)
	if site.Residuals[0].Role == form.Joint {
		for j, values := range evaluate(s.parent, points, s.march.carried) {
			points[carriedColumn(j)] = values
		}
	}
	return points
}

func (s *stage) residuals(on *sample, weights []float64) [][]float64 {
	s.model.Weights.Copy(vector(weights))
	return must(on.Residuals())
}

// judge returns the terms as they stand at some weights, on the points held out.
func (s *stage) judge(weights []float64) []TermState {
	terms := slices.Clone(s.window.Terms)
	for i, residuals := range s.residuals(s.heldOut, weights) {
		n := float64(len(residuals))
		terms[i].Square, terms[i].Absolute = floats.Dot(residuals, residuals)/n, floats.Norm(residuals, 1)/n
		// A point or two at a singular corner stand for far less of the domain than their share.
		if terms[i].Equation && len(s.problem.Domain.Variables) > 1 && n > 2000 && finite.All(terms[i].Square) {
			for range 2 {
				high, low := floats.MaxIdx(residuals), floats.MinIdx(residuals)
				if residuals[high] < -residuals[low] {
					high = low
				}
				residuals[high] = 0
			}
			terms[i].Absolute = floats.Norm(residuals, 1) / n
		}
	}
	return terms
}

func (s *stage) close() {
	for _, on := range []*sample{s.train, s.pool, s.heldOut} {
		on.Close()
	}
}
