package table

import "fmt"

// ScatteredSlack is the share of an argument's range by which scattered rows may fall short of it. It is more than
// [Slack], since the hull of rows on a curved edge cuts across the curve.
const ScatteredSlack = 0.02

// MaxScatteredRows returns the most that a table of 2 or 3 arguments may have if they are no full grid.
func MaxScatteredRows(how Interpolation, arguments int) int {
	return [...][2]int{Linear: {1_000_000, 200_000}, Cubic: {200_000, 20_000}, Nearest: {MaxRows, MaxRows}}[how][arguments-2]
}

// frame takes arguments into the unit cube, where distances are measured.
type frame struct{ origin, scale vec }

func newFrame(span box, args []Argument) frame {
	f, extent, longest := frame{origin: span.low}, span.high.sub(span.low), 0.0
	for arg, a := range args {
		if a.Length {
			longest = max(longest, extent[arg])
		}
	}
	for arg, a := range args {
		if a.Length {
			extent[arg] = longest
		}
		if extent[arg] > 0 {
			f.scale[arg] = 1 / extent[arg]
		}
	}
	return f
}

func (f *frame) of(p vec) vec    { return p.sub(f.origin).mul(f.scale) }
func (f *frame) ofBox(b box) box { return box{f.of(b.low), f.of(b.high)} }

// scattered returns the function through values at some nodes of a lattice, which rise.
func (r *rows) scattered(l *lattice, nodes []int, values []float64, args []Argument) (pieces, error) {
	if most := MaxScatteredRows(r.how, len(args)); len(values) > most {
		return nil, fmt.Errorf("its %d rows are no full grid, and %v interpolation takes at most %d scattered rows of %d arguments: thin them out, or put them on a grid", len(values), r.how, most, len(args))
	}
	r.smoothness = map[Interpolation]int{Nearest: -1, Linear: 0, Cubic: 1}[r.how]
	r.missing, r.firstMissing = l.size()-len(nodes), l.place(firstGap(nodes))
	f, points := newFrame(r.span, args), make([]vec, len(nodes))
	for i, node := range nodes {
		points[i] = f.of(l.place(node))
	}
	index, points, values := newPointTree(points, values)
	if r.how == Nearest {
		const everywhere = 1e6 // times the rows' extent: there are no ends, but distances must stay finite
		for arg := range args {
			if f.scale[arg] > 0 {
				r.span.low[arg], r.span.high[arg] = r.span.low[arg]-everywhere/f.scale[arg], r.span.high[arg]+everywhere/f.scale[arg]
			}
		}
		return newVoronoi(f, index, points, values), nil
	}
	m, err := newMesh(len(args), f, points, f.of(r.span.high))
	if err != nil {
		return nil, err
	}
	for arg, a := range args {
		slack := ScatteredSlack * (a.Reach.High - a.Reach.Low)
		r.stretch(arg, a.Reach, slack, slack)
	}
	if r.mesh = m; r.how == Cubic {
		return cubicOn(m, values), nil
	}
	return linearOn(m, values), nil
}

func firstGap(nodes []int) int {
	for i, node := range nodes {
		if node != i {
			return i
		}
	}
	return len(nodes)
}

// OnGrid reports whether the rows are a line or a full grid. Then the table is one polynomial between its knots.
func (t *Table) OnGrid() bool { return t.missing == 0 }

// Missing returns how many more rows would make a full grid of those given, and the place of the first.
func (t *Table) Missing() (count int, first [3]float64) { return t.missing, t.firstMissing }

// Outside returns how far a place lies from the convex hull of the rows, in shares of the arguments' spans. It is 0
// inside, and everywhere for nearest.
func (t *Table) Outside(a, b, c float64) float64 {
	p, nearest := vec{a, b, c}, vec{}
	if t.how == Nearest {
		return 0
	}
	clear(p[len(t.args):])
	for arg := range t.args {
		nearest[arg] = min(max(p[arg], t.span.low[arg]), t.span.high[arg])
	}
	away := p.sub(nearest)
	if m := t.mesh; m != nil {
		inFrame := m.frame.of(nearest)
		cell, weights := m.locate(inFrame)
		corners := m.corners(cell)
		for arg, x := range inFrame.sub(corners.at(&weights)) {
			if arg < len(t.args) {
				away[arg] += x / m.frame.scale[arg]
			}
		}
	}
	for arg := range t.args {
		away[arg] /= t.span.high[arg] - t.span.low[arg]
	}
	return away.length()
}
