package sheet

import (
	"fmt"
	"strings"
	"testing"
)

func read(text string) (string, error) {
	r, err := Open("f.csv", strings.NewReader(text), []string{"x", "t"}, []string{"u"})
	if err != nil {
		return "", err
	}
	columns, _, err := r.Read([]string{"x", "t", "u"}, 100)
	return fmt.Sprint(columns), err
}

func TestWaysToSaveATable(t *testing.T) {
	var utf16 strings.Builder
	for _, c := range "\ufeffx\tt\tu\r\n0.5\t1\t-2.25\r\n1.5\t2\t3e-3\r\n" {
		utf16.Write([]byte{byte(c), byte(c >> 8)})
	}
	for _, text := range []string{
		"x,t,u\n0.5,1,-2.25\n1.5,2,3e-3",
		"\ufeffx,t,u\r\n0.5,1,-2.25\r\n1.5,2,3e-3\r\n",
		"sep=;\nx;t;u\n0,5;1;-2,25\n1,5;2;3,0E-03\n",
		utf16.String(),
		"  x   t  u\n 0.5  1 -2.25 \n1.5 2  0.003\n",
		"# x t u\n0.5 1 -2.25\n# a remark\n1.5 2 0.003\n",
		"u at x and t\n\nx , t , u\n\n0.5 , 1 , -2.25\n,,\n1.5, 2, +0.003\n\n",
		"Run 3,,,,\n,u,note,t,x\n0,-2.25,\"cold, 5\"\" pipe\nagain\",1,0.5\n1,0.003,caf\xe9,2,1.5,\n",
		"X,T,U\n0.5,1,-2.25\n1.5,2,3e-3",
		"x [m],t (s),u (K)\n0.5,1,-2.25\n1.5,2,3e-3",
		"x,t,u (std),u\n0.5,1,7,-2.25\n1.5,2,7,3e-3",
		"Columns: place, x, t, and temperature\nx,t,u\n0.5,1,-2.25\n1.5,2,3e-3",
		"x,t,u\nm,s,1/K\n0.5,1,-2.25\n1.5,2,3e-3",
		"x,t,u\n#door \"A opened\n0.5,1,-2.25\n#1,1,1\n1.5,2,3e-3",
		"id,x,t,u\n#1,0.5,1,-2.25\n#later\n#2,1.5,2,3e-3",
		"% Model: rod.mph\n% Description: u of x and t\n% x    t (s)   u (W/(m K))\n0.5   1   -2.25\n1.5  2  0.003\n",
		"x,t,u\r0.5,1,−2.25\r1.5,2,3e−3\r",
		"x\t\tt\t\tu\n0.5\t\t1\t\t-2.25\n1.50000000\t2\t\t3e-3\n",
		"x\tt\tu\n0.5\t\t1\t\t-2.25\n1.5\t2\t3e-3\n",
		"\"x\",\"t\",\"u\"\n\"0,5\",\"1\",\"-2,25\"\n\"1,5\",\"2\",\"0,003\"\n",
	} {
		if got, err := read(text); got != "[[0.5 1.5] [1 2] [-2.25 0.003]]" || err != nil {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
	if got, err := read("x\tt\tu\n1\t\t3\n4\t5\n6\t7\tNA\n"); got != "[[1 4 6] [NaN 5 7] [3 NaN NaN]]" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhatCouldBeMisreadIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"x,t,u\n0,5,1,2,25\n":            "f.csv:2: this row has 5 cells",
		"x;t;u\n0,5;1;2\n1.5;2;3\n":      `f.csv:3: in column x, "1.5" has another decimal mark`,
		"x\tt\tu\n1,250\t1\t2\n":         `f.csv:2: "1,250" could have decimals or thousands`,
		"x;t;u\n1;1;2.500\n":             "could have decimals or thousands",
		"x;t;u\n1.250,5;1;2\n":           "thousands separators",
		"x,t,u\n1,2,3\nm,s,K\n":          `f.csv:3: in column x, "m" is not a finite number`,
		"x,t,u\n1m,2s,3K\n":              `f.csv:2: in column x, "1m" is not a finite number`,
		"x\t\tt\t\tu\n1\t2\n":            "f.csv:2: a number in this row stands under no heading",
		"x,t,u (K),u (C)\n1,2,3,4\n":     "two columns are named u",
		"x,t,u\ninf,1,1\n":               `f.csv:2: in column x, "inf"`,
		"x,t,u\nabout 2,,\n":             `f.csv:2: in column x, "about 2"`,
		"x,t,u,id\nlost,,,7\n":           `f.csv:2: in column x, "lost"`,
		"x,t,u\n1,2,inf\n":               "not a finite number",
		"x,t,u\n#DIV/0!,2,3\n":           `"#DIV/0!" is not a finite number`,
		"x,t,u,u\n1,2,3,4\n":             "two columns are named u",
		"x t u\n1 2 3\n4 5\n":            "f.csv:3: this row has 2 cells",
		"x,t,u,note\n1,2,3,\"a\n4,5,6\n": "f.csv:2: extraneous or missing",
		"title\nxs,t,u\n1,2,3\n":         `f.csv:2: there is no column x: if "xs" is that`,
		"1,2,3\n":                        "the header must name x, t",
		"":                               "there is no column x",
		strings.Repeat("x", 3<<20):       "longer than 1 MiB",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestCaseTellsTwoNamesApart(t *testing.T) {
	if _, err := Open("f.csv", strings.NewReader("time,T\n1,2\n"), []string{"t"}, []string{"T"}); err == nil {
		t.Error("the temperature was taken for the time")
	}
	r, err := Open("f.csv", strings.NewReader("T (K),t (s)\n1,2\n"), []string{"t"}, []string{"T"})
	if err != nil || fmt.Sprint(r.Header) != "[T t]" {
		t.Errorf("got %+v, %v", r, err)
	}
}
