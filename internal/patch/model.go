package patch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/form"
	"github.com/gopinn/gopinn/internal/model"
	"github.com/gopinn/gopinn/internal/region"
)

// Model is solved patches, as a [model.Model]. In time it is the polynomial through the nearest snapshots.
type Model struct {
	space     *space
	fields    []expr.Expr
	basis     *basis
	snapshots []snapshot // in rising order; two at one time part the stretches on either side of a switch
	threads   int

	expansion  form.Expansion
	values     []float64 // of its unknowns
	integrator *Integrator
}

// snapshot is the fields at one time.
type snapshot struct {
	time    float64
	atlas   *atlas
	weights []float64
}

// stencil is how many snapshots a polynomial in time goes through.
const stencil = 6

func (s *Setup) newModel(b *basis, snapshots []snapshot) *Model {
	m := &Model{space: s.space, fields: s.system.Fields(), basis: b, snapshots: snapshots, threads: s.Threads, expansion: s.expansion, values: s.values}
	return m.integrating(s.whole)
}

// integrating readies the model for a system's integrals.
func (m *Model) integrating(system *form.System) *Model {
	m.integrator = &Integrator{system: system, threads: m.threads, plain: m.eval, boxes: m.boxesIn}
	return m
}

// Lend implements [estimate.Integrator].
func (m *Model) Lend(other model.Model) model.Model { return m.integrator.Lend(other) }

// RuleError implements [estimate.Integrator].
func (m *Model) RuleError(integral expr.Expr) float64 { return m.integrator.RuleError(integral) }

// Reach returns the first time and the last, and whether those are the ends of the range.
func (m *Model) Reach() (first, last float64, whole bool) {
	if m.space.time < 0 {
		return 0, 0, true
	}
	first, last = m.snapshots[0].time, m.snapshots[len(m.snapshots)-1].time
	v := m.space.domain.Variables[m.space.time]
	return first, last, first <= v.Low && last >= v.High
}

// Along returns the variable that its snapshots lie along, if it has more than one.
func (m *Model) Along() expr.Expr { return m.space.domain.Variables[m.space.time].Symbol }

// Front returns the centre of the smallest patch at the last time that it has reached.
func (m *Model) Front() expr.Points {
	last := m.snapshots[len(m.snapshots)-1]
	smallest := slices.MinFunc(last.atlas.frames, func(a, b frame) int { return cmp.Compare(floats.Sum(a.Half[:]), floats.Sum(b.Half[:])) })
	point := expr.Points{m.Along(): {last.time}}
	for a, v := range m.space.axes {
		point[v.Symbol] = []float64{smallest.Centre[a]}
	}
	return point
}

// Steps returns about how many were taken in time.
func (m *Model) Steps() int { return len(m.snapshots) }

// Unknown implements [model.Model].
func (m *Model) Unknown(symbol expr.Expr) (float64, error) {
	if i := slices.Index(m.expansion.Numbers, symbol); i >= 0 {
		return m.values[i], nil
	}
	return 0, fmt.Errorf("%v is not an unknown of this problem", symbol)
}

// Values returns those of all the unknowns, as [form.Expansion] lays them out.
func (m *Model) Values() []float64 { return m.values }

// Notes implements [model.Model].
func (m *Model) Notes() []string { return nil }

// Eval implements [model.Model].
func (m *Model) Eval(points expr.Points, formulas []expr.Expr) ([][]float64, error) {
	return m.integrator.Eval(points, formulas)
}

// eval is for formulas with no integrals.
func (m *Model) eval(points expr.Points, formulas []expr.Expr) ([][]float64, error) {
	const run = 1024
	formulas, fix := slices.Clone(formulas), m.expansion.Fix(m.values)
	for i, e := range formulas {
		formulas[i] = expr.Expand(fix(e))
	}
	symbols := expr.Symbols(formulas...)
	f, err := expr.Compile(symbols, formulas)
	if err != nil {
		return nil, err
	}
	n := points.Len()
	values := columns(len(formulas), n)
	parallel(m.threads, (n+run-1)/run, costly, func(_, job int) {
		first, count := job*run, min(run, n-job*run)
		e, in, out := m.newEvaluator(symbols, points), columns(len(symbols), count), make([][]float64, len(values))
		for i, symbol := range symbols {
			if symbol.Op() == expr.OpVar {
				in[i] = points[symbol][first:]
			}
		}
		for i := range count {
			e.at(first+i, in, i)
		}
		for i, column := range values {
			out[i] = column[first:][:count]
		}
		f.Clone().EvalColumns(out, in)
	})
	return values, nil
}

// evaluator works out some derivatives of the fields, for one goroutine.
type evaluator struct {
	model       *Model
	derivatives []derivative // with a field of -1 for a symbol that is none
	highest     orders
	rate        int
	coordinates [][]float64
	times       []float64
	jets        jets
	surveyor    *surveyor // if there are materials
	features    [][]float64
}

func (m *Model) newEvaluator(symbols []expr.Expr, points expr.Points) *evaluator {
	e := &evaluator{model: m, features: columns(len(symbols), m.basis.size())}
	for _, symbol := range symbols {
		d := m.space.derivative(symbol, m.fields)
		e.derivatives, e.highest, e.rate = append(e.derivatives, d), most(e.highest, d.by), max(e.rate, d.rate)
	}
	for _, v := range m.space.axes {
		e.coordinates = append(e.coordinates, points[v.Symbol])
	}
	if m.space.label != nil {
		e.surveyor = m.space.newSurveyor(m.space.whole(), 0)
		e.surveyor.label = m.space.lenient.Clone()
	}
	if m.space.time >= 0 {
		e.times = points[m.space.domain.Variables[m.space.time].Symbol]
	}
	return e
}

// at adds each derivative at one point to its column, in some row.
func (e *evaluator) at(point int, to [][]float64, row int) {
	if !slices.ContainsFunc(e.derivatives, func(d derivative) bool { return d.field >= 0 }) {
		return
	}
	m, near := e.model, e.model.snapshots
	var place vector
	for a, v := range m.space.axes {
		if place[a] = e.coordinates[a][point]; v.Kind == region.Periodic {
			place[a] -= math.Floor((place[a]-v.Low)/v.Length()) * v.Length()
		}
	}
	weights := [stencil][expr.MaxOrder + 1]float64{{1}}
	if e.times != nil {
		near = m.near(e.times[point])
		lagrange(&weights, near, e.times[point], e.rate)
	}
	var known *atlas
	var material float64
	if e.surveyor != nil {
		material = e.surveyor.labelAt(place)
	}
	patch, size := 0, m.basis.size()
	for k, s := range near {
		if s.atlas != known {
			known, patch = s.atlas, s.atlas.find(place, material)
			if known.materials != nil && known.materials[patch] != material {
				patch = known.find(place, e.surveyor.beside(place))
			}
			e.jets.fill(m.basis, &known.frames[patch], place, e.highest)
			for i, d := range e.derivatives {
				if d.field >= 0 {
					e.jets.features(m.basis, d.by, e.features[i])
				}
			}
		}
		for i, d := range e.derivatives {
			if d.field >= 0 {
				to[i][row] += weights[k][d.rate] * floats.Dot(e.features[i], s.weights[(patch*len(m.fields)+d.field)*size:][:size])
			}
		}
	}
	for i, d := range e.derivatives {
		if d.field >= 0 && near == nil {
			to[i][row] = math.NaN()
		}
	}
}

// near returns the snapshots about a time that no switch parts from it, or nil if the march has not come so far.
func (m *Model) near(time float64) []snapshot {
	all, v := m.snapshots, m.space.domain.Variables[m.space.time]
	if first, last := all[0].time, all[len(all)-1].time; time < first && first > v.Low || time > last && last < v.High {
		return nil
	}
	high := min(max(sort.Search(len(all), func(i int) bool { return all[i].time >= time }), 1), len(all)-1)
	if low := max(high-1, 0); all[low].time == all[high].time {
		return all[low : low+1]
	}
	low := high - 1
	for range stencil {
		if low > 0 && all[low-1].time < all[low].time && high-low+1 < stencil {
			low--
		}
		if high+1 < len(all) && all[high+1].time > all[high].time && high-low+1 < stencil {
			high++
		}
	}
	return all[low : high+1]
}

// lagrange writes each snapshot's share in the polynomial through them all, and in its derivatives up to some order.
func lagrange(weights *[stencil][expr.MaxOrder + 1]float64, near []snapshot, time float64, order int) {
	for k, own := range near {
		w := &weights[k]
		*w = [expr.MaxOrder + 1]float64{1}
		for j, other := range near {
			if j == k {
				continue
			}
			over := 1 / (own.time - other.time)
			for d := order; d > 0; d-- {
				w[d] = (w[d]*(time-other.time) + float64(d)*w[d-1]) * over
			}
			w[0] *= (time - other.time) * over
		}
	}
}
