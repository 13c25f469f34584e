package export_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gopinn/gopinn/report/export"
)

func TestRowsKeepEveryDigitAndFormulasStayText(t *testing.T) {
	var b strings.Builder
	if err := export.WriteHeader(&b, []string{"x", "-k *\nu_x", "max(u, 0)"}); err != nil {
		t.Fatal(err)
	}
	b.Write(export.AppendRows(nil, [][]float64{{1, 2, 3}, {1.0 / 3, 0, 1e-300}, {math.NaN(), 0, -5}}, []bool{true, false, true}))
	if want := "x,(-k * u_x),\"max(u, 0)\"\n1,0.3333333333333333,nan\n3,1e-300,-5\n"; b.String() != want {
		t.Errorf("got %q", &b)
	}
}
