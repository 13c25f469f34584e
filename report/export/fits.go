package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problemfile"
	"github.com/gopinn/gopinn/report/plots"
)

// The most that a picture has room for.
const (
	mostColumns  = 16   // of readings
	mostReadings = 3000 // of a column
	mostBars     = 100  // of sigma, in a series
	mostMarks    = 500  // on a field's map
	mostProbes   = 16
)

// thinned returns at most some number of readings. Steps of the golden ratio fall in with no period of the file's rows.
func thinned(r problemfile.Readings, most int) problemfile.Readings {
	if len(r.Values) <= most {
		return r
	}
	indices := make([]int, most)
	for i := range indices {
		_, share := math.Modf(float64(i) * math.Phi)
		indices[i] = int(share * float64(len(r.Values)))
	}
	r.Points, r.Values = r.Points.Pick(indices), pick(r.Values, indices)
	return r
}

func (s *sampler) readingsOf(q *quantity) (all []problemfile.Readings) {
	for _, r := range s.file.Readings {
		if r.Formula == q.formula {
			all = append(all, thinned(r, mostReadings))
		}
	}
	return all
}

// dotsOf returns some readings, with a bar of one sigma on each side if they are few.
func dotsOf(name string, xs, ys []float64, sigma float64) plots.Curve {
	dots := plots.Curve{Name: name, X: xs, Y: ys, Dots: true}
	if sigma > 0 && len(xs) <= mostBars {
		dots.Spread = slices.Repeat([]float64{sigma}, len(xs))
	}
	return dots
}

// marksOf returns where a quantity was measured, at any time. A slice has none, since few readings lie in it.
func (s *sampler) marksOf(c *cut, q *quantity) (marks []plots.Mark) {
	if len(spaceOf(q.axes)) > 2 {
		return nil
	}
	marked := map[[2]float64]bool{}
	for _, r := range s.readingsOf(q) {
		for i := range r.Values {
			if place := [2]float64{r.Points[c.x.Symbol][i], r.Points[c.y.Symbol][i]}; !marked[place] {
				marked[place] = true
				marks = append(marks, plots.Mark{X: place[0], Y: place[1], Value: math.NaN()})
			}
		}
	}
	if len(marks) > mostMarks { // they would hide the field, and fit.png has them
		return nil
	}
	return marks
}

// fits draws each column of readings against the solution, and what is left over.
func (e *exporter) fits() {
	var rows [][]plots.Panel
	for _, r := range e.file.Readings[:min(len(e.file.Readings), mostColumns)] {
		title := r.Name
		if len(r.Values) > mostReadings {
			title += fmt.Sprintf(" (%d of %d readings)", mostReadings, len(r.Values))
		}
		f := fit{Readings: thinned(r, mostReadings), title: title, missTitle: "measured - fitted"}
		f.fitted = e.eval(f.Formula, f.Points)
		if f.misses = floats.SubTo(make([]float64, len(f.fitted)), f.Values, f.fitted); f.Sigma > 0 {
			floats.Scale(1/f.Sigma, f.misses)
			f.missTitle = "(measured - fitted) / sigma"
		}
		if along, probes := probesOf(ordered(e.file), f.Points); probes != nil {
			rows = append(rows, e.series(f, along, probes))
		} else {
			rows = append(rows, f.scattered(ordered(e.file)))
		}
	}
	if rows != nil {
		e.draw(fitFile, rows...)
	}
}

// fit is a column of readings, and the solution at their points.
type fit struct {
	problemfile.Readings
	fitted, misses   []float64
	title, missTitle string
}

// probesOf splits readings into a few series, each along the same variable with the others fixed, if they come so.
// It tries time first. Each series is the indices of its readings.
func probesOf(variables []variable, points pinn.Points) (along variable, probes [][]int) {
	const shortest = 3 // on average
	candidates := variables
	if time, ok := timeOf(variables); ok {
		candidates = append([]variable{time}, variables...)
	}
	for _, along := range candidates {
		compare := func(i, j int) (order int) {
			for _, v := range variables {
				if v != along {
					order = cmp.Or(order, cmp.Compare(points[v.Symbol][i], points[v.Symbol][j]))
				}
			}
			return order
		}
		order := make([]int, points.Len())
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, compare)
		probes = nil
		for k, i := range order {
			if k == 0 || compare(order[k-1], i) != 0 {
				probes = append(probes, nil)
			}
			probes[len(probes)-1] = append(probes[len(probes)-1], i)
		}
		if len(variables) == 1 || len(probes) <= mostProbes && len(order) >= shortest*len(probes) {
			return along, probes
		}
	}
	return along, nil
}

// series returns each probe's readings with the fitted curve through them, and then their misses.
func (s *sampler) series(f fit, along variable, probes [][]int) []plots.Panel {
	var curves, misses []plots.Curve
	for _, indices := range probes {
		parts := []pinn.Points{pinn.Line(along.Symbol, along.Low, along.High, max(curvePoints, min(2*len(indices), 1000))+1)}
		var place []string
		for _, v := range ordered(s.file) {
			if x := f.Points[v.Symbol][indices[0]]; v != along {
				parts, place = append(parts, pinn.Points{v.Symbol: {x}}), append(place, valueOf(v, x))
			}
		}
		points := pinn.Grid(parts...)
		fitted := plots.Curve{Name: strings.Join(place, ", "), X: points[along.Symbol], Y: s.eval(f.Formula, points)}
		// A probe on a curved edge may be just outside it by rounding, and then the whole curve is kept.
		if holds := s.inside(points, s.confined(f.Formula)...); along.Space && slices.Contains(holds, true) {
			for i := range holds {
				if !holds[i] {
					fitted.Y[i] = math.NaN()
				}
			}
		}
		xs := pick(f.Points[along.Symbol], indices)
		dots := dotsOf("", xs, pick(f.Values, indices), f.Sigma)
		if dots.Paired = len(probes) > 1; !dots.Paired {
			fitted.Name, dots.Name = strings.TrimSuffix("fitted, "+fitted.Name, ", "), "readings"
		}
		curves, misses = append(curves, fitted, dots), append(misses, dotsOf("", xs, pick(f.misses, indices), 0))
	}
	name := along.Symbol.Name()
	return []plots.Panel{plots.Curves(plots.Labels{Title: f.title, X: name}, false, curves...), plots.Curves(plots.Labels{Title: f.missTitle, X: name}, false, misses...)}
}

// scattered returns the readings against the fitted values, and then their misses in the plane of the first two variables.
func (f fit) scattered(variables []variable) []plots.Panel {
	span := plots.Range(f.fitted)
	ends := []float64{span.Low, span.High}
	against := plots.Curves(plots.Labels{Title: f.title, X: "fitted", Y: "measured"}, false,
		dotsOf("readings", f.fitted, f.Values, f.Sigma), plots.Curve{Name: "equal", X: ends, Y: ends, Dashed: true})

	p, span := planeOf(variables[0], variables[1]), plots.Range(f.misses)
	worst := max(-span.Low, span.High)
	m := plots.Map{Labels: p.labels(f.missTitle), Raster: plots.Raster{X: spanOf(p.x), Y: spanOf(p.y)}, Scale: plots.Between(plots.Span{Low: -worst, High: worst}), Size: p.size}
	for i, miss := range f.misses {
		m.Marks = append(m.Marks, plots.Mark{X: f.Points[p.x.Symbol][i], Y: f.Points[p.y.Symbol][i], Value: miss})
	}
	return []plots.Panel{against, m.Panel()}
}
