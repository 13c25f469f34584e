package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/model"
)

// Spot is where a model's error is largest.
type Spot struct {
	Place   string // or "" if that is not known
	Narrow  bool   // most of the error lies in a small part of the domain
	Horizon string // the time at which errors that grow exponentially take over, or ""; sought only past WorstError
}

// Locate finds the spot of the worst field.
func (p *Probe) Locate(m model.Model, e Error) Spot {
	const smallPart, most = 0.02, 0.8
	if e.Other == nil || math.IsInf(e.Worst(), 0) {
		return Spot{}
	}
	worst := floats.MaxIdx(e.Fields)
	errs, err := e.At(m, p.Points, p.Fields[worst:worst+1])
	if err != nil {
		return Spot{}
	}
	squares := errs[0]
	for i, x := range squares {
		if squares[i] = x * x; !p.counted[worst][i] || math.IsNaN(x) {
			squares[i] = 0
		}
	}
	spot := Spot{Place: p.system.Near(p.Points, floats.MaxIdx(squares))}
	if e.Worst() > WorstError {
		spot.Horizon = p.horizon(m, p.Fields[worst], squares)
	}
	slices.Sort(squares)
	spot.Narrow = floats.Sum(squares[int((1-smallPart)*float64(len(squares))):]) > most*floats.Sum(squares)
	return spot
}

// horizon returns the time by which a field's squared errors have grown to a hundredth of its early size, if they have
// grown as an exponential does: by a thousand times in each of two like stretches. Otherwise it is "".
func (p *Probe) horizon(m model.Model, field expr.Expr, squares []float64) string {
	time, ok := p.system.Domain.Time()
	if !ok {
		return ""
	}
	values, err := m.Eval(p.Points, []expr.Expr{field})
	if err != nil {
		return ""
	}
	times, size := p.Points[time.Symbol], 0.0
	for j, x := range values[0] {
		if times[j] < time.Low+time.Length()/10 && math.Abs(x) > size {
			size = math.Abs(x)
		}
	}
	reaches := func(share float64) float64 {
		first := time.High
		for j, square := range squares {
			if math.Sqrt(square) > share*size {
				first = min(first, times[j])
			}
		}
		return first
	}
	start, middle, end := reaches(1e-8), reaches(1e-5), reaches(1e-2)
	if shorter := min(middle-start, end-middle); end == time.High || shorter < 0.01*time.Length() || shorter < (end-start)/5 {
		return ""
	}
	return p.system.Near(expr.Points{time.Symbol: {end}}, 0)
}
