package network

import (
	"errors"
	"math/rand/v2"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/autograd"
	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/internal/scale"
	"github.com/gopinn/gopinn/torch"
)

// Stage is one window made ready to train. It holds nothing that its window does not determine.
type Stage struct {
	setup  *Setup
	index  int
	window *Window
	sets   []form.Set
	parent *plan.Model // that the joints take their values from, if there are any
	survey *scale.Survey
	model  *plan.Model

	training, pool, heldOut sample
}

// sample is an engine, and the plan that it opened with.
type sample struct {
	plan   *plan.Plan
	engine plan.Engine
}

// NewStage returns the stage of the window with that index, with no engines yet. A window that has not begun gets
// its scales and its weights. The parent is nil if it has none.
func (s *Setup) NewStage(index int, w, parent *Window) *Stage {
	stage := &Stage{setup: s, index: index, window: w, sets: s.sets(w)}
	if parent != nil {
		stage.parent = load(s.centred(parent), parent.Best)
	}
	var points []expr.Points
	for i, set := range stage.sets {
		if n := set.Points.Len(); set.Region != nil {
			set.Points = stage.drawSet(i, scale.Points, stage.random(surveyStream, i))
		} else if n > 4*scale.Points {
			set.Points = set.Points.Pick(stage.random(surveyStream, i).Perm(n)[:4*scale.Points])
		}
		points = append(points, set.Points)
	}
	stage.survey = scale.NewSurvey(s.System, stage.sets, points)
	if w.Terms == nil {
		stage.begin()
	} else {
		stage.model = s.centred(w)
	}
	return stage
}

func (s *Stage) random(stream, number int) *rand.Rand { return s.setup.random(s.index, stream, number) }

func (s *Stage) guess() (offsets, sizes []float64) {
	return s.survey.Guess(func() *rand.Rand { return s.random(surveyStream, -1) })
}

// begin sets up a new window. One that has weights already goes on from those, in its own range.
func (s *Stage) begin() {
	w, oldRadii := s.window, s.window.Scaling.Radii
	w.Scaling.Centres, w.Scaling.Radii, w.Scaling.DataWeight = nil, nil, 1
	for _, n := range s.setup.System.Networks {
		centres, radii := make([]float64, len(n.Inputs)), make([]float64, len(n.Inputs))
		for i, input := range n.Inputs {
			centres[i], radii[i] = s.survey.Extent(n.Fields, input)
		}
		w.Scaling.Centres, w.Scaling.Radii = append(w.Scaling.Centres, centres), append(w.Scaling.Radii, radii)
	}
	for _, r := range form.Residuals(s.sets) {
		w.Terms = append(w.Terms, Term{ID: r.ID, Role: r.Role})
	}
	s.model = s.setup.centred(w)
	if w.Weights == nil {
		offsets, sizes := s.guess()
		w.Scaling.Guessed, w.Scaling.Measured = sizes, sizes
		w.Weights = s.setup.draw(w, offsets, 1, s.random(weightStream, 0))
	} else {
		for i, n := range load(s.model, w.Weights).Networks {
			first := n.MLP.Layers[0].Weight
			first.Copy(first.Mul(s.model.Vector(oldRadii[i]).Div(s.model.Vector(w.Scaling.Radii[i]))))
		}
		w.Weights = s.model.Weights.Values()
	}
	w.Best, w.Points = w.Weights, s.UsualPoints()
	s.Rebalance(false)
}

// UsualPoints returns how many interior points networks of the window's size start with.
func (s *Stage) UsualPoints() int { return s.setup.usualPoints(s.sets, s.window.Hidden) }

// Open gives the stage its engines, and judges the window's best weights.
func (s *Stage) Open(open func(*plan.Plan) (plan.Engine, error), wants plan.Wants) {
	// The pool has several times the training's points to pick from, and at least 5,000 are held out.
	s.training.plan, s.pool.plan, s.heldOut.plan = s.plan(1, wants), s.plan(8, plan.Residuals), s.plan(max(4, 5000/s.window.Points), plan.Residuals)
	for _, on := range []*sample{&s.training, &s.pool, &s.heldOut} {
		on.engine = torch.Must(open(on.plan))
	}
	s.window.Terms = s.judge(s.window.Best)
}

// Close frees the engines.
func (s *Stage) Close() {
	for _, on := range []sample{s.training, s.pool, s.heldOut} {
		if on.engine != nil {
			on.engine.Close()
		}
	}
}

// plan returns one on a multiple of the training's number of points.
func (s *Stage) plan(times int, wants plan.Wants) *plan.Plan {
	const plenty = 150_000
	p := &plan.Plan{Model: s.model, Loss: s.setup.Loss, Threads: s.setup.Machine.Threads, Wants: wants}
	for i, set := range s.sets {
		b := plan.NewBatch(set.Points, set.Residuals)
		if set.Region != nil && set.Fixed() {
			b.Points = s.drawSet(i, 0, nil)
		} else if set.Region != nil {
			n := s.setup.count(set, s.window.Points)
			b.Points, b.Typical = s.drawSet(i, min(times*n, max(2*n, plenty)), s.random(heldOutStream, i)), 100
		}
		if set.Interior() {
			b.Typical = 1000
		}
		p.Batches = append(p.Batches, b)
	}
	return p
}

// drawSet returns points of a set's region. Those of the joints come with the parent's values.
func (s *Stage) drawSet(i, n int, random *rand.Rand) expr.Points {
	points := s.sets[i].Region.Draw(n, random)
	if s.sets[i].Residuals[0].Role == form.Joint {
		for j, values := range evaluate(s.parent, points, s.setup.March.Carried) {
			points[carriedColumn(j)] = values
		}
	}
	return points
}

// evaluate returns some formulas at a few points, where a kernel would take longer to compile than to interpret.
func evaluate(m *plan.Model, points expr.Points, formulas []expr.Expr) [][]float64 {
	batch := plan.Formulas(points, formulas)
	if values, err := kernel.Interpret(m, m.Weights.Values(), batch); !errors.Is(err, kernel.ErrOpaque) {
		return torch.Must(values, err)
	}
	engine := autograd.New(&plan.Plan{Model: m, Batches: []plan.Batch{batch}, Threads: 1})
	defer engine.Close()
	return torch.Must(engine.Residuals(m.Weights))
}

// Widen gives the window wider networks with the same outputs, and more points to match. The stage is then out of
// date. The round is the number of the next, and restarts those so far.
func (s *Stage) Widen(hidden [][]int, round, restarts int) {
	w := s.window
	old, crowding := load(s.setup.centred(w), w.Best), float64(w.Points)/float64(s.UsualPoints())
	w.Hidden = hidden
	drawn := s.setup.draw(w, make([]float64, len(w.Scaling.Measured)), sharpness(restarts), s.random(weightStream, round))
	w.Weights, w.Memory = embed(old, load(s.setup.centred(w), drawn)), descent.Memory{Damping: w.Memory.Damping}
	w.Best, w.Points = w.Weights, int(crowding*float64(s.UsualPoints()))
}

// Restart draws new weights, and keeps the best until those do better.
func (s *Stage) Restart(round, restarts int) {
	offsets, _ := s.guess()
	s.window.Weights, s.window.Memory = s.setup.draw(s.window, offsets, sharpness(restarts), s.random(weightStream, round)), descent.Memory{}
}

// sharpness grows with each restart, since a failure most often comes of features that are too smooth.
func sharpness(restarts int) float64 { return float64(1 + 2*restarts) }
