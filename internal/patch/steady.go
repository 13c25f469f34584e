package patch

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/descent"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/scale"
)

// Steady solves a system whose boxes span all its variables.
type Steady struct {
	setup     *Setup
	equations *equations
	meshers   map[int]*mesher // by degree
	reloads   int
	probing   bool      // for the softest motion
	rest      []float64 // each field's level with no load
}

// Solved is the least-squares solution on one mesh. It never changes.
type Solved struct {
	Boxes, Degree int
	Work          float64 // multiply-adds in a factorisation
	Bytes         float64 // that it takes
	// Residual is the root of the sum of the cells' blames. It falls as the error does, but is no measure of it.
	Residual float64

	// Unsettled is how far Newton's method was from its end, over the fields' sizes.
	Unsettled float64
	// Leak is about the error that would come of what the equations lose or gain, summed over the domain. Least squares
	// spread it thin, so no other measure sees that a problem has no solution.
	Leak    float64
	Softest Softest

	// Poorer is the solution that one of modes was enriched from, with any equal modes turned to face its own.
	Poorer *Solved

	spectrum *spectrum // or nil
	signs    []float64 // of its modes, if they follow a richer solution's
	mesh     *mesh
	weights  []float64
	sizes    []float64
	blames   []float64
}

// NewSteady is for a setup that does not march.
func (s *Setup) NewSteady() *Steady {
	e := s.space.newEquations(s.system, s.system.Sets, form.Set.Interior, s.system.Fields())
	return &Steady{s, e, map[int]*mesher{}, 0, !s.anchored, s.levels}
}

func (s *Steady) mesh(tree *box, degree int) *mesh {
	if s.meshers[degree] == nil {
		s.meshers[degree] = newMesher(s.equations, degree, 0, s.setup.Threads)
	}
	delete(s.meshers, degree-4)
	return s.meshers[degree].mesh(tree)
}

// First solves on the first boxes, from flat fields.
func (s *Steady) First(degree int, tolerance float64) (*Solved, error) {
	m := s.mesh(s.setup.firstTree(), degree)
	if s.setup.whole.Modal != nil {
		return s.solveModes(m, nil, tolerance)
	}
	if s.equations.linear {
		return s.settle(m, m.flat(s.setup.levels), s.setup.guessed, tolerance)
	}
	// At rest is the most natural place to start from, where the formulas allow it.
	s.rest = slices.Clone(s.setup.levels)
	for i, level := range s.rest {
		if math.Abs(level) < 3*s.setup.guessed[i] {
			s.rest[i] = 0
		}
	}
	solved, err := s.load(m)
	if errors.Is(err, ErrNewton) && !slices.Equal(s.rest, s.setup.levels) {
		s.rest = s.setup.levels
		return s.load(m)
	}
	return solved, err
}

// unsettled is how far from its end Newton's method may be left, over the fields' sizes, and not have failed.
const unsettled = 0.02

// load solves from rest. Where Newton's method fails, it raises the load by steps: it solves R(w) = (1 - load) R(rest).
func (s *Steady) load(m *mesh) (last *Solved, err error) {
	weights, sizes := m.flat(s.rest), s.setup.guessed
	for load, rise := 0.0, 1.0; load < 1; {
		rise = min(rise, 1-load)
		solved, err := s.solve(m, weights, sizes, 1e-3, func(r *rows) []float64 {
			offset := r.Residuals(m.flat(s.rest))
			for i, x := range offset {
				if offset[i] = 0; load+rise < 1 {
					offset[i] = (1 - load - rise) * x
				}
			}
			return offset
		})
		switch {
		case err != nil && (!errors.Is(err, ErrNewton) || load == 0 && rise < 1):
			return nil, err
		case err == nil && solved.Unsettled < unsettled:
			last, load, rise, weights, sizes = solved, load+rise, 2*rise, solved.weights, solved.sizes
		case rise < 0.3 && len(m.cells) < mostLoaded && len(m.cells)*m.blockSize() < 30_000:
			// Boxes that are too coarse for a solution have none for Newton's method to find.
			finer := s.mesh(s.setup.space.halveLargest(m.tree), m.basis.degree)
			m, weights = finer, finer.transfer(m, weights)[0]
		case rise > 1e-3:
			rise /= 4
		default:
			return nil, ErrNewton
		}
	}
	return last, nil
}

// mostLoaded is how many boxes may all be halved while the load rises.
const mostLoaded = 100

// settle solves again if the fields have turned out to be of other sizes than the rows were scaled for.
func (s *Steady) settle(m *mesh, weights, sizes []float64, tolerance float64) (*Solved, error) {
	if s.setup.Hold {
		return s.project(m, weights, sizes)
	}
	for try := 0; ; try++ {
		solved, err := s.solve(m, weights, sizes, tolerance, nil)
		if err != nil {
			return nil, err
		}
		ratios := floats.DivTo(make([]float64, len(sizes)), solved.sizes, sizes)
		if try == 1 || solved.Unsettled > unsettled || slices.Max(ratios) < 10*slices.Min(ratios) && slices.Min(ratios) > 0.01 {
			return solved, nil
		}
		weights, sizes = solved.weights, solved.sizes
	}
}

// mostIterations is how many Gauss-Newton steps one solve may take.
const mostIterations = 10

// solve takes Gauss-Newton steps until they are under a tolerance. Any offset gives residuals that are to be left in.
func (s *Steady) solve(m *mesh, weights, sizes []float64, tolerance float64, offset func(*rows) []float64) (solved *Solved, err error) {
	r, err := s.setup.newRows(m, s.setup.scales(sizes))
	if err = cmp.Or(err, s.setup.Step()); err != nil {
		return nil, err
	}
	if r.findSlopes(weights, true); offset != nil {
		r.offset = offset(r)
	}
	weights, left := r.descend(weights, sizes, tolerance)
	if solved, err = s.judge(r, weights, left); err == nil && s.probing && left < unsettled {
		solved.Softest = r.softest()
	}
	return solved, err
}

// judge returns the solution at some weights, which are that far from the best.
func (s *Steady) judge(r *rows, weights []float64, left float64) (solved *Solved, err error) {
	if s.setup.ctx.Err() != nil {
		return nil, s.setup.ctx.Err()
	}
	m, residuals := r.mesh, r.Residuals(weights)
	if s.setup.anchored {
		floats.Sub(residuals, r.ofReadings(residuals)) // noise is no fault of the boxes
	}
	solved = &Solved{Unsettled: left, Leak: r.leak(residuals), Boxes: len(m.cells), Degree: m.basis.degree, Work: r.plan.Work(), Bytes: r.plan.Bytes(), mesh: m, weights: weights, blames: r.squares(residuals)}
	// Weighing a cell's blame by its size keeps a jump in a condition from taking all the refinement.
	for i, c := range m.cells {
		solved.blames[i] *= math.Pow(c.volume/m.volume, temper)
	}
	solved.Residual, solved.sizes = math.Sqrt(floats.Sum(solved.blames)), s.setup.sizes(m.spreads(weights))
	if !finite.All(solved.Residual) {
		return nil, ErrNewton
	}
	return solved, nil
}

// descend returns the weights that best meet some rows, and about how far they are from the best, over some sizes.
func (r *rows) descend(weights, sizes []float64, tolerance float64) (_ []float64, left float64) {
	iterations, newton := 0, descent.Newton{Linear: r.mesh.equations.linear, Straight: 3e-4 / tolerance, Size: func(step []float64) float64 { return r.mesh.norm(step, sizes) / tolerance }}
	search := &descent.Search{Squares: r, Weights: weights, Next: func() bool { iterations++; return iterations <= mostIterations && r.ctx.Err() == nil }}
	if newton.Descend(search); r.factor == nil || !newton.Linear && !(newton.Left < max(1, newton.Straight)) {
		return search.Weights, newton.Left * tolerance
	}
	r.findSlopes(search.Weights, false)
	rest := descent.Conjugate(r, r.Residuals(search.Weights), func(step []float64) float64 { return r.softness * newton.Size(step) })
	if moved := newton.Size(rest) * tolerance; moved > tolerance && !newton.Linear {
		left = moved * min(1, moved) // as Newton's method leaves the square of a step
	}
	return floats.AddTo(rest, rest, search.Weights), left + 1e-12*(r.softness-1) // rounding moves such a level
}

// temper is the power of a cell's share of the domain that its blame is weighed by.
const temper = 0.5

// Enrich solves on the same boxes with features of another degree, and returns how far each field has moved. Where
// readings stand in for conditions, the fields move only as far as they must to meet the equations.
func (s *Steady) Enrich(earlier *Solved, degree int, tolerance float64) (solved *Solved, changes []float64, err error) {
	m := s.mesh(earlier.mesh.tree, degree)
	if earlier.spectrum != nil {
		return s.enrichModes(m, earlier, tolerance)
	}
	start := m.transfer(earlier.mesh, earlier.weights)[0]
	if s.setup.anchored {
		solved, err = s.project(m, start, earlier.sizes)
	} else {
		solved, err = s.settle(m, start, earlier.sizes, tolerance)
	}
	if err != nil {
		return nil, nil, err
	}
	means, spreads := m.spreads(solved.weights)
	_, poorer := m.spreads(start)
	floats.Sub(start, solved.weights)
	return solved, m.trimmedNorms(start, scale.Against(s.setup.guessed, means, spreads, poorer)), nil
}

// Refine halves the worst cells, which have some share of the blame, and solves again. It returns nil if none of them
// can be halved.
func (s *Steady) Refine(earlier *Solved, share, tolerance float64) (*Solved, error) {
	m, order, total := earlier.mesh, []int(nil), 0.0
	for i, blame := range earlier.blames {
		// A cell that is as small as it may be must not keep the others from their turn.
		if len(m.roughAxes(m.tails(earlier.weights, earlier.sizes, i), i)) > 0 {
			order, total = append(order, i), total+blame
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(earlier.blames[b], earlier.blames[a]) })
	marked := 0
	for left := share * total; left > 0 && marked < len(order); marked++ {
		left -= earlier.blames[order[marked]]
	}
	halved := map[*box]*box{}
	for _, i := range order[:marked] {
		// A cell that stands far out has a singular point, most often. Its corner there is halved again at once.
		again, b := int(math.Log2(earlier.blames[i]/total*float64(len(order)))/2), m.cells[i].box
		axes := m.roughAxes(m.tails(earlier.weights, earlier.sizes, i), i)
		if halved[b] = b.halve(axes, false, same); again > 0 && m.cells[i].full {
			corner := m.roughestCorner(earlier.weights, earlier.sizes, i, func(corner vector) (blame float64) {
				for _, j := range order[:min(marked, 50)] {
					if j == i || m.cells[j].box.near(corner, b) {
						blame += math.Sqrt(earlier.blames[j])
					}
				}
				return blame * blame
			})
			halved[b] = s.setup.space.grade(b, axes, corner, 1+min(again, 3), false)
		}
	}
	if len(halved) == 0 {
		return nil, nil
	}
	finer := s.mesh(m.tree.rebuild(func(b *box) *box { return cmp.Or(halved[b], b) }), m.basis.degree)
	if earlier.spectrum != nil {
		return s.solveModes(finer, earlier, tolerance)
	}
	solved, err := s.settle(finer, finer.transfer(m, earlier.weights)[0], earlier.sizes, tolerance)
	if err == nil && solved.Unsettled > unsettled && !s.equations.linear && s.reloads < 3 {
		// What coarser boxes gave was no solution.
		s.reloads++
		return s.load(solved.mesh)
	}
	return solved, err
}

// Resume solves on a saved model's boxes, from its fields.
func (s *Steady) Resume(saved *Model, degree int, tolerance float64) (*Solved, error) {
	at := saved.snapshots[0]
	tree := s.setup.space.fitShapes(at.atlas.grow(s.setup.space.whole(), at.atlas.root, s.setup.space.allAxes()))
	m := s.mesh(tree, degree)
	if s.setup.whole.Modal != nil {
		return s.solveModes(m, nil, tolerance)
	}
	weights := m.transfer(s.equations.saved(saved.basis, at.atlas), at.weights)[0]
	return s.settle(m, weights, s.setup.sizes(m.spreads(weights)), tolerance)
}

// Model returns a solution as one.
func (s *Steady) Model(solved *Solved) *Model {
	if solved.spectrum != nil {
		return s.modesModel(solved)
	}
	return s.setup.newModel(solved.mesh.basis, []snapshot{{atlas: solved.mesh.atlas, weights: solved.weights}})
}
