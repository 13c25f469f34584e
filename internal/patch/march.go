package patch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
)

// Pass is one march over the whole range of time.
type Pass struct {
	Degree    int
	Tolerance float64   // of each step, and of the boxes, over the fields' sizes
	Sizes     []float64 // from an earlier pass, or nil
	Short     float64   // the share of the time on each side of the start that it leaves out
}

// Marched is what a pass has come to.
type Marched struct {
	Model        *Model
	Sizes        []float64 // each field's spread over space and time
	Steps, Boxes int       // the most boxes at any time
}

// marcher is a pass under way, in one direction.
type marcher struct {
	setup     *Setup
	pass      Pass
	equations *equations
	mesher    *mesher
	rows      *rows
	stepper   stepper

	time float64
	// The last restart, at a switch or at the start: its time, its snapshot, and whether it was [trial.jolted].
	restarted float64
	since     int
	jolted    bool
	surprised float64
	order     float64 // of a step's error in its length, as it has lately been
	// state has the fields, and then each of their derivatives in time. The last is the highest in the equations, which
	// is only a guess for the next stage.
	state     [][]float64
	sizes     []float64
	snapshots []snapshot
	tally     *tally
}

// tally is what both directions of a pass add up.
type tally struct {
	levels, sums, squares []float64 // of each field less its level, over time
	time, bytes           float64
	steps, boxes          int
}

// March does a pass. With an error it returns as much as it has covered, if that is anything.
func (s *Setup) March(pass Pass) (*Marched, error) {
	var moving []form.Set
	for _, set := range s.system.Sets {
		if _, initial := set.Region.Pinned(s.march.Index); !initial {
			moving = append(moving, set)
		}
	}
	e, fields := s.space.newEquations(s.system, moving, form.Set.Interior, s.system.Fields()), len(s.levels)
	t := &tally{levels: s.levels, sums: make([]float64, fields), squares: make([]float64, fields)}
	var snapshots []snapshot
	var err error
	for _, end := range []float64{s.march.High, s.march.Low} {
		if end == s.march.Anchor || err != nil {
			continue
		}
		m := &marcher{setup: s, pass: pass, equations: e, time: s.march.Anchor, tally: t, order: 4}
		if m.ripples() {
			m.order = 2
		}
		if err = m.run(end - pass.Short*(end-s.march.Anchor)); end == s.march.Low {
			slices.Reverse(m.snapshots)
			snapshots = append(m.snapshots, snapshots...)
		} else {
			snapshots = m.snapshots
		}
	}
	if snapshots == nil {
		return nil, err
	}
	means, spreads := make([]float64, fields), make([]float64, fields)
	for i := range means {
		mean := t.sums[i] / t.time
		means[i], spreads[i] = s.levels[i]+mean, math.Sqrt(max(t.squares[i]/t.time-mean*mean, 0))
	}
	return &Marched{s.newModel(newBasis(s.Axes(), pass.Degree), snapshots), s.sizes(means, spreads), t.steps, t.boxes}, err
}

// stops returns the times from the anchor to an end at which a step must end, since a formula switches there or a
// peak begins. The last is that end.
func (s *Setup) stops(end float64) (all []float64, switches map[float64]bool) {
	span := expr.Interval{Low: min(s.march.Anchor, end), High: max(s.march.Anchor, end)}
	whole := s.space.bounds(s.space.whole(), span)
	all, switches = s.clues.breaks(whole, s.march.Variable), map[float64]bool{}
	for _, t := range all {
		switches[t] = true
	}
	var search func(low, high float64)
	search = func(low, high float64) {
		within := s.space.bounds(s.space.whole(), expr.Interval{Low: low, High: high})
		if high-low > narrowest*s.march.Length() && len(all) < mostBreaks && s.clues.pulse(within, whole, s.march.Symbol) {
			all = append(all, (low+high)/2)
			search(low, (low+high)/2)
			search((low+high)/2, high)
		}
	}
	edges := slices.Concat([]float64{span.Low}, all, []float64{span.High})
	for i, high := range edges[1:] {
		search(edges[i]+1e-9*(high-edges[i]), high-1e-9*(high-edges[i]))
	}
	if slices.Sort(all); end < s.march.Anchor {
		slices.Reverse(all)
	}
	return append(all, end), switches
}

func (m *marcher) run(end float64) error {
	stops, switches := m.setup.stops(end)
	step, restart := 0.0, true
	for i, stop := range stops {
		if i == 0 {
			if err := m.begin((m.time + stop) / 2); err != nil {
				return err
			}
		} else if restart = switches[m.time]; restart {
			// Regions may have changed, and the fields' rates have.
			m.mesher = newMesher(m.equations, m.pass.Degree, (m.time+stop)/2, m.setup.Threads)
			if err := m.remesh(m.rows.mesh.tree); err != nil {
				return err
			}
		}
		if restart {
			m.record(0)
		}
		var err error
		if step, err = m.cross(stop, step, restart); err != nil {
			return err
		}
	}
	return nil
}

// ErrShortStep is the fault of a solution that steps cannot follow.
var ErrShortStep = errors.New("the likely cause is a shock or a blow-up: the steps in time have shrunk to nothing")

// cross takes steps up to a stop, and returns the length to try next.
func (m *marcher) cross(stop, step float64, restart bool) (float64, error) {
	stretch := math.Abs(stop - m.time)
	longest := stretch * min(0.2, 2*math.Pow(m.pass.Tolerance, 0.25))
	if slices.Contains(m.equations.rates, 0) {
		// Fields with no rate have no say in a step's error, so each pass must take shorter steps for their sake.
		longest = stretch * 0.75 * math.Pow(m.pass.Tolerance, 0.25)
	}
	if restart {
		m.restarted, m.since, m.jolted = m.time, len(m.snapshots)-1, false
		share := min(m.pass.Tolerance, 1e-3)
		if m.ripples() {
			// A wave starts with no thin layer in time. Over a very short step, each change of boxes would read as a velocity.
			share = math.Sqrt(share) / 4
		}
		if step = cmp.Or(step, stretch*share); !slices.Equal(m.scales(step), m.sizes) {
			step = longest / 2
		}
	}
	var last trial
	for m.time != stop {
		if err := m.setup.Step(); err != nil {
			return 0, err
		}
		// Steps of one length share a factor, and the last ends at the stop.
		left, first := math.Abs(stop-m.time), m.time == m.restarted
		now := trial{length: left / math.Ceil(left/min(step, longest)-1e-6)}
		if math.Abs(now.length/last.length-1) < 1e-6 {
			now.length = last.length
		}
		if now.length < 1e-13*m.setup.march.Length() || m.time+now.length == m.time {
			return 0, fmt.Errorf("%w at %v = %.6g", ErrShortStep, m.setup.march.Symbol, m.time)
		}
		signed := math.Copysign(now.length, stop-m.time)
		if err := m.watchSources(signed); err != nil {
			return 0, err
		}
		m.rows.sizes = m.scales(now.length)
		state, excess := m.stepper.step(m.rows, m.state, m.time, signed, m.tolerance(now.length))
		if err := m.setup.ctx.Err(); err != nil {
			return 0, err
		}
		now.excess = excess
		m.jolted = m.jolted || first && m.setup.Axes() > 0 && now.jolted(last)
		if m.ripples() {
			m.order = now.order(last, m.order)
		}
		trusted := first && m.jolted && state != nil && now.length <= stretch*m.pass.Tolerance*10
		if last = now; !(excess <= 1 || trusted) {
			step = now.length * shrinkage(excess)
			continue
		}
		tree, again := m.adapt(state[0], m.tolerance(now.length))
		if !again {
			if m.state, m.time = state, m.time+signed; left < 1.5*now.length {
				m.time = stop
			}
			m.calm()
			m.record(now.length)
			m.backfill()
			step = now.length * growth(excess, m.order, m.surprise(), m.setup.Axes() > 0)
		}
		if err := m.remeshIf(tree); err != nil {
			return 0, err
		}
	}
	return step, nil
}

// scales returns the sizes that the rows of a step are scaled by. A field such as a pressure, which is there only to
// enforce a constraint, takes up the boxes' error divided by the step. So it counts for less while steps are short.
func (m *marcher) scales(step float64) []float64 {
	sizes := slices.Clone(m.sizes)
	for field := range sizes {
		if m.equations.enforces(field) {
			sizes[field] *= max(1, m.setup.march.Length()/step/10)
		}
	}
	return sizes
}

// record keeps the fields after a step of some length, and brings their sizes up to date.
func (m *marcher) record(length float64) {
	mesh, t := m.rows.mesh, m.tally
	m.snapshots = append(m.snapshots, snapshot{m.time, mesh.atlas, m.state[0]})
	means, squares := mesh.moments(floats.SubTo(mesh.zeros(), m.state[0], mesh.flat(t.levels)))
	floats.AddScaled(t.sums, length, means)
	floats.AddScaled(t.squares, length, squares)
	t.time, t.steps, t.boxes, t.bytes = t.time+length, t.steps+1, max(t.boxes, len(mesh.cells)), t.bytes+8*float64(len(m.state[0]))
	for i, square := range squares {
		// The rows keep their scales until the next factor.
		if size := math.Sqrt(square); m.pass.Sizes == nil && size > 2*m.sizes[i] || size > 100*m.sizes[i] {
			m.sizes[i] = size
		}
	}
}

// backfill gives the fields that have no rate, and so no value of their own at a restart, that which the first few
// steps after it point back to.
func (m *marcher) backfill() {
	mesh, start, later := m.rows.mesh, &m.snapshots[m.since], m.snapshots[m.since+1:]
	if len(later) > 4 || !slices.Contains(m.equations.rates, 0) {
		return
	}
	here := func(s snapshot) []float64 { return mesh.transfer(m.equations.saved(mesh.basis, s.atlas), s.weights)[0] }
	var weights [stencil][expr.MaxOrder + 1]float64
	lagrange(&weights, later, start.time, 0)
	back := mesh.zeros()
	for k, s := range later {
		floats.AddScaled(back, weights[k][0], here(s))
	}
	start.weights, start.atlas = slices.Clone(here(*start)), mesh.atlas
	for c := range mesh.cells {
		for field, rate := range m.equations.rates {
			if rate == 0 {
				copy(mesh.of(start.weights, c, field), mesh.of(back, c, field))
			}
		}
	}
}
