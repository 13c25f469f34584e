package form

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/region"
)

// census counts a forward problem's conditions against those that its equations need.
type census struct {
	*System
	equations, conditions []located
	groups                map[string][]*coupled // by which equations hold
	faults                Faults
	solved                *recount // or nil, before there is a solution
}

// CheckConditions refuses a problem that lacks a condition, and so has many solutions of which a solver would
// pick one. Where it cannot tell, it lets the problem pass. So it does with any term on points of its own, since
// readings may stand in for every condition.
func (s *System) CheckConditions() Faults {
	c := s.newCensus()
	if c == nil {
		return nil
	}
	if !c.Ordinary() {
		c.checkFaces()
	}
	for i, v := range c.Domain.Variables {
		if v.Kind == region.Time || v.Kind == region.Space && c.Ordinary() {
			c.checkOrder(i)
		}
	}
	return c.faults
}

// newCensus returns nil if conditions cannot be counted.
func (s *System) newCensus() *census {
	s = cmp.Or(s.counted, s)
	c := &census{System: s, groups: map[string][]*coupled{}}
	for _, set := range s.Weighted().Sets {
		if set.Region == nil {
			return nil
		}
		covers := set.Region.Covers()
		for _, r := range set.Residuals {
			if Global(r.Lowered) && len(s.Domain.Space()) < 2 {
				return nil // on a line, an integral may stand in for the condition at one end
			}
			if l := (located{r, set.Region, covers, Derivatives(r.Lowered)}); r.Role == Equation {
				c.equations = append(c.equations, l)
			} else {
				c.conditions = append(c.conditions, l)
			}
		}
	}
	return c
}

// groupsAt returns the equations that hold at a point.
func (c *census) groupsAt(point []float64) []*coupled {
	var key []byte
	var holding []located
	for i, e := range c.equations {
		if e.covers(point) {
			key, holding = fmt.Appendln(key, i), append(holding, e)
		}
	}
	if _, known := c.groups[string(key)]; !known {
		c.groups[string(key)] = c.couple(holding)
	}
	return c.groups[string(key)]
}

// checkOrder compares the equations' order in one variable with the conditions at single values of it.
func (c *census) checkOrder(variable int) {
	whole, err := c.Domain.Region()
	if err != nil {
		return
	}
	v, points, refused := c.Domain.Variables[variable], whole.Draw(16, rand.New(rand.NewPCG(0, 0))), map[*coupled]bool{}
	for i := range points.Len() {
		point := c.Domain.Point(points, i)
		at := func(value float64) []float64 { return slices.Replace(slices.Clone(point), variable, variable+1, value) }
		degree := func(s symbol) int {
			return s.degree(func(large complex128) []complex128 {
				k := c.waves(1)
				k[variable] = large / complex(v.Length(), 0)
				return k
			})
		}
		for _, g := range c.groupsAt(point) {
			// An equation that holds only elsewhere, or a trial form, may give the values to start from.
			elsewhere := slices.ContainsFunc(c.equations, func(e located) bool { return e.uses(g.fields) && !e.covers(point) })
			if refused[g] || elsewhere || slices.ContainsFunc(g.fields, func(field expr.Expr) bool { return c.Stated.Trials[field] != expr.Expr{} }) {
				continue
			}
			given, step := c.countAlong(g, variable, at), 1e-3*v.Length()
			needed := min(g.needs(at(v.Low), at(v.Low+step), given, degree), g.needs(at(v.High), at(v.High-step), given, degree))
			if refused[g] = given < needed; refused[g] {
				c.faults.add(g.first, "it is of order %d in %v, so %s needs %s at a value of %[2]v, and has %[5]s: add one, as in \"%[6]v = 0 where %[2]v = %[7]v\"",
					needed, v.Symbol, Join(g.fields), conditions(needed), none(given), c.unconditioned(g, variable), v.Low)
			}
		}
	}
}

// countAlong returns how many of a group's conditions a line along one variable meets.
func (c *census) countAlong(g *coupled, variable int, at func(value float64) []float64) (count int) {
	v := c.Domain.Variables[variable]
	for _, condition := range c.conditions {
		value, pinned := condition.region.Pinned(variable)
		var values []float64
		switch onBoundary := condition.region.OnBoundary(); {
		case !condition.uses(g.fields) || onBoundary && !v.Spatial():
		case pinned:
			values = []float64{value}
		case onBoundary:
			values = []float64{v.Low, v.High}
		}
		count += len(slices.DeleteFunc(values, func(value float64) bool { return !condition.covers(at(value)) }))
	}
	return count
}

// unconditioned returns a field of a group, or a derivative of one, that no condition along a variable has.
func (c *census) unconditioned(g *coupled, variable int) expr.Expr {
	for symbols := slices.Clone(g.fields); ; symbols = append(symbols[1:], symbols[0].D(c.Domain.Variables[variable].Symbol)) {
		if !slices.ContainsFunc(c.conditions, func(l located) bool {
			_, pinned := l.region.Pinned(variable)
			return pinned && slices.Contains(l.symbols, symbols[0])
		}) {
			return symbols[0]
		}
	}
}

// waves returns a derivative's number for each variable: a wave of about that many radians across its range.
func (c *census) waves(radians float64) (k []complex128) {
	for i, v := range c.Domain.Variables {
		k = append(k, complex(0, radians*(1+math.Sqrt(float64(i)))/v.Length()))
	}
	return k
}

// stretch is the points of one face at which a group of equations has the same number of conditions.
type stretch struct {
	group *coupled
	face  string
	given int
}

// checkFaces goes over points of the boundary, and tries a few of each stretch.
func (c *census) checkFaces() {
	const samples = 2000
	tries := map[bool]int{true: 8, false: 32}[c.solved == nil] // a flow may enter for only some of the time
	boundary, err := c.Domain.Region(region.Part{Boundary: true})
	if err != nil {
		return
	}
	points, tried, lacking := boundary.Draw(samples, rand.New(rand.NewPCG(0, 0))), map[stretch]int{}, map[stretch]int{}
	var order []stretch
	first := map[stretch]int{}
	for i := range points.Len() {
		point := c.Domain.Point(points, i)
		further, count := c.inward(points, i)
		for _, g := range c.groupsAt(point) {
			covering := slices.DeleteFunc(slices.Clone(c.conditions), func(l located) bool { return !l.uses(g.fields) || !l.covers(point) })
			s := stretch{g, c.Domain.Face(point), len(covering)}
			if tried[s]++; tried[s] > tries || lacking[s] > 0 {
				continue
			}
			if v, ok := c.misnamedTime(g, point, covering); ok && c.solved == nil && tried[s] == 1 && g.needs(point, further, 0, count) == 0 && g.needs(further, further, 0, c.sideways(v)) > 0 {
				c.faults.add(g.first, "it marches along %v, but only a variable named t is time, so boundary takes in both ends of %[1]v: call it t", c.Domain.Variables[v].Symbol)
				return
			}
			if s.given >= g.usual(c.Domain.Variables) {
				continue
			}
			if c.solved != nil && !c.solved.place(g, points, i) {
				continue
			}
			if needed := g.needs(point, further, s.given, count); needed > s.given {
				lacking[s], first[s], order = needed, i, append(order, s)
			}
		}
	}
	for len(order) > 0 {
		worst, places := order[0], []string{}
		order = slices.DeleteFunc(order, func(s stretch) bool {
			alike := s.group == worst.group && s.given == worst.given && lacking[s] == lacking[worst]
			if alike && (s.face == "" || partly(tried, s)) {
				places = append(places, cmp.Or(s.face, "the shape's edge")+" near ("+c.Place(points, first[s])+")")
			} else if alike {
				places = append(places, s.face)
			}
			return alike
		})
		c.refuseFaces(worst, lacking[worst], places)
	}
}

// partly reports whether a stretch is less than its whole face.
func partly(stretches map[stretch]int, s stretch) bool {
	for other := range stretches {
		if other != s && other.face == s.face && slices.Equal(other.group.fields, s.group.fields) {
			return true
		}
	}
	return false
}

func (c *census) refuseFaces(s stretch, needed int, places []string) {
	const most = 6
	if slices.Sort(places); len(places) > most {
		places = append(places[:most], fmt.Sprint(len(places)-most, " more"))
	}
	advice := "add what holds there"
	if s.given == 0 || len(s.group.fields) > 1 {
		bare := s.group.fields[max(0, slices.IndexFunc(s.group.fields, func(field expr.Expr) bool {
			return !slices.ContainsFunc(c.conditions, func(l located) bool { return l.uses([]expr.Expr{field}) && l.region.OnBoundary() })
		}))]
		advice += fmt.Sprintf(", such as \"%v_n = 0 where otherwise\" if nothing flows through", bare)
	}
	c.faults.add(s.group.first, "%s needs %s on %s, and has %s: %s", Join(s.group.fields), conditions(needed), Join(places), none(s.given), advice)
}

// inward returns a point a little inside the boundary from one on it, and the count of conditions there: that of
// the solutions which ripple along the face, grow in time, and die away into the domain.
func (c *census) inward(points expr.Points, i int) (further []float64, count func(symbol) int) {
	further, normal, length := c.Domain.Point(points, i), make([]float64, len(c.Domain.Variables)), math.Inf(1)
	for j, v := range c.Domain.Variables {
		if v.Spatial() {
			normal[j], length = points[v.Normal()][i], min(length, v.Length())
		}
	}
	for j := range further {
		further[j] -= 1e-3 * length * normal[j]
	}
	return further, func(s symbol) int {
		along, outward := c.waves(1e6), complex128(0)
		for j, v := range c.Domain.Variables {
			if outward += along[j] * complex(normal[j], 0); v.Kind == region.Time {
				along[j] = cmplx.Rect(1e15/v.Length(), 0.6)
			}
		}
		k := make([]complex128, len(along))
		return s.rightRoots(func(decay complex128) []complex128 {
			for j := range k {
				k[j] = along[j] + (decay/complex(length, 0)-outward)*complex(normal[j], 0)
			}
			return k
		})
	}
}

// misnamedTime returns a variable of space that may be meant for time: a point is at one end of it, where a
// condition for the whole boundary holds, and another condition is for its other end alone.
func (c *census) misnamedTime(g *coupled, point []float64, covering []located) (variable int, ok bool) {
	if c.Domain.HasTime() {
		return 0, false
	}
	for i, v := range c.Domain.Variables {
		otherEnd, atEnd := map[float64]float64{v.Low: v.High, v.High: v.Low}[point[i]]
		everywhere := func(l located) bool { return slices.Equal(l.Parts, []region.Part{{Boundary: true}}) && !l.Otherwise }
		initial := func(l located) bool {
			value, pinned := l.region.Pinned(i)
			return pinned && value == otherEnd && l.uses(g.fields)
		}
		if atEnd && v.Kind == region.Space && slices.ContainsFunc(covering, everywhere) && slices.ContainsFunc(c.conditions, initial) {
			return i, true
		}
	}
	return 0, false
}

// sideways returns a count that is positive if the equations have a derivative by a variable.
func (c *census) sideways(variable int) func(symbol) int {
	return func(s symbol) int {
		return len(slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return !slices.Contains(e.by, variable) }))
	}
}

// Join lists some things in words: a, b and c.
func Join[T any](items []T) string {
	var words []string
	for _, item := range items {
		words = append(words, fmt.Sprint(item))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

func conditions(n int) string {
	if n == 1 {
		return "a condition"
	}
	return fmt.Sprint(n, " conditions")
}

func none(n int) string {
	if n == 0 {
		return "none"
	}
	return fmt.Sprint(n)
}
