package plots

import (
	"fmt"
	"testing"
)

func TestTicksAreFewRoundAndShort(t *testing.T) {
	for _, c := range []struct {
		axis
		want string
	}{
		{axis{Span: Span{0, 1}}, "[0 0.2 0.4 0.6 0.8 1.0] "},
		{axis{Span: Span{1e-9, 0.99999}}, "[0 0.2 0.4 0.6 0.8 1.0] "},
		{axis{Span: Span{-3.5e-7, 3.5e-7}}, "[-2 0 2] × 1e-7"},
		{axis{Span: Span{0, 2.1e11}}, "[0 0.5 1.0 1.5 2.0] × 1e11"},
		{axis{Span: Span{0, 172800}}, "[0 50000 100000 150000] "},
		{axis{Span: Span{293.15, 293.150004}}, "[0 1 2 3 4] × 1e-6 + 293.15"},
		{axis{Span: Span{-101335, -101315}}, "[-35 -30 -25 -20 -15] - 101300"},
		{axis{Span{1e-12, 10}, true}, "[1e-12 1e-9 1e-6 1e-3 1] "},
	} {
		ticks, note := c.ticks(200, 40)
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.label)
		}
		if got := fmt.Sprint(labels, " ", note); got != c.want {
			t.Errorf("%v: got %q, want %q", c.Span, got, c.want)
		}
	}
}

func TestShortAxisStillHasTwoTicks(t *testing.T) {
	if ticks, _ := (axis{Span: Span{0.11, 0.39}}).ticks(30, 40); len(ticks) < 2 || len(ticks) > 3 {
		t.Errorf("got %v", ticks)
	}
}

func TestBarNamesWhatItClips(t *testing.T) {
	s := Between(Span{0, 1})
	if b := s.bar(300); b.above != "" || b.below != "" || b.height != 300 {
		t.Errorf("got %+v", b)
	}
	s.reached.High = 2.5e7
	if b := s.bar(300); b.above != "max 2.5e7" || b.below != "" {
		t.Errorf("got %+v", b)
	}
}
