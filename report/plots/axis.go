package plots

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Span is the numbers from Low to High.
type Span struct{ Low, High float64 }

// Range returns the span of the finite values. If there are none, Low is above High.
func Range(columns ...[]float64) Span {
	s := Span{math.Inf(1), math.Inf(-1)}
	for _, column := range columns {
		for _, x := range column {
			if finite(x) {
				s = Span{min(s.Low, x), max(s.High, x)}
			}
		}
	}
	return s
}

// drawable returns a span with room for ticks, whose width neither overflows nor is lost in rounding.
func (s Span) drawable() Span {
	const huge, tiny, rounding = 1e300, 1e-290, 1e-13
	if s.Low > s.High {
		return Span{0, 1}
	}
	s = Span{min(max(s.Low, -huge), huge), min(max(s.High, -huge), huge)}
	switch size := max(-s.Low, s.High); {
	case size < tiny:
		return Span{-1, 1}
	case s.High-s.Low < rounding*size:
		return Span{s.Low - size/10, s.High + size/10}
	}
	return s
}

// axis lays a drawable span along a line.
type axis struct {
	Span
	log bool
}

// share returns how far along a value lies, from 0 to 1.
func (a axis) share(x float64) float64 {
	if a.log {
		return (math.Log(x) - math.Log(a.Low)) / (math.Log(a.High) - math.Log(a.Low))
	}
	return (x - a.Low) / (a.High - a.Low)
}

// padded returns an axis with a little room at each end, so that nothing is drawn on the frame.
func (a axis) padded() axis {
	const share = 0.04
	if a.log {
		factor := math.Exp(share * (math.Log(a.High) - math.Log(a.Low)))
		return axis{Span{max(a.Low/factor, min(a.Low, 1e-305)), min(a.High*factor, 1e305)}, true}
	}
	return axis{Span: Span{a.Low - share*(a.High-a.Low), a.High + share*(a.High-a.Low)}}
}

type tick struct {
	value float64
	label string
}

// ticks returns round values that are at least a gap apart, on a line of some length. The note says how to get a
// value from its label, as in "× 1e-6 + 300", and is empty if the labels are the values.
func (a axis) ticks(length, gap float64) (ticks []tick, note string) {
	intervals := max(length/gap, 1)
	if a.log {
		return a.decades(intervals), ""
	}
	step := roundStep((a.High - a.Low) / intervals)
	for math.Floor(a.High/step+slack) <= math.Ceil(a.Low/step-slack) { // one tick gives no scale
		step = roundStep(step / 2.6)
	}
	offset, power := a.common()
	decimals := max(power-decade(step), 0)
	for n := math.Ceil(a.Low/step - slack); n <= a.High/step+slack; n++ {
		label := strconv.FormatFloat((n-math.Round(offset/step))*step/math.Pow10(power), 'f', decimals, 64)
		if strings.Trim(label, "-0.") == "" {
			label = "0"
		}
		ticks = append(ticks, tick{n * step, label})
	}
	if power != 0 {
		note = fmt.Sprintf("× 1e%d", power)
	}
	if offset > 0 {
		note += fmt.Sprintf(" + %.14g", offset)
	} else if offset < 0 {
		note += fmt.Sprintf(" - %.14g", -offset)
	}
	return ticks, strings.TrimSpace(note)
}

// slack, in steps, keeps a tick that rounding or a solver's error has put just beyond an end.
const slack = 2e-3

// common returns an offset and a power of ten to take out of the labels, which would be long otherwise.
func (a axis) common() (offset float64, power int) {
	width, size := a.High-a.Low, max(-a.Low, a.High)
	if width < 1e-3*size {
		unit := math.Pow10(decade(width) + 1)
		offset = math.Round((a.Low+a.High)/2/unit) * unit
		size = max(offset-a.Low, a.High-offset)
	}
	if size < 2e-3 || size >= 1e6 {
		power = decade(size)
	}
	return offset, power
}

func decade(x float64) int { return int(math.Floor(math.Log10(x) + 1e-9)) }

// roundStep returns the least of 1, 2 and 5 times a power of ten that is no less than x.
func roundStep(x float64) float64 {
	unit := math.Pow10(decade(x))
	for _, digit := range []float64{1, 2, 5} {
		if digit*unit >= x*(1-1e-9) {
			return digit * unit
		}
	}
	return 10 * unit
}

// decades returns powers of ten, with some skipped if there are many.
func (a axis) decades(intervals float64) (ticks []tick) {
	low, high := math.Log10(a.Low), math.Log10(a.High)
	stride := math.Ceil((high - low) / intervals)
	for power := math.Ceil(low/stride-1e-9) * stride; power <= high+1e-9; power += stride {
		value, label := math.Pow10(int(power)), fmt.Sprintf("1e%d", int(power))
		if math.Abs(power) <= 2 {
			label = fmt.Sprint(value)
		}
		ticks = append(ticks, tick{value, label})
	}
	return ticks
}

// brief returns a number with about three digits, and an exponent as the ticks write theirs.
func brief(x float64) string {
	if size := math.Abs(x); size >= 100 && size < 1e5 {
		return fmt.Sprintf("%.0f", x)
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(fmt.Sprintf("%.3g", x))
}
