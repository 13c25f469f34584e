package form

import (
	"math"
	"math/cmplx"
	"slices"
)

// How many conditions some equations need follows from their symbol. Freeze the coefficients at a point, and try
// exp(k.x) for the fields: each derivative becomes a number k, and the equations become a matrix of polynomials.
// Where its determinant is zero there is a solution that only a condition can fix. This is Lopatinski's and
// Kreiss's count, and it serves elliptic, parabolic and hyperbolic systems alike.

// entry is one coefficient of a linearised system: of a field's derivative, in an equation.
type entry struct {
	equation, field int
	by              []int // which variables
	coefficient     float64
}

// symbol is a square system, with its equations and its fields numbered from 0.
type symbol struct {
	size    int
	entries []entry
}

// logDeterminant returns the logarithm of the determinant, where each variable's derivative is a number k.
func (s symbol) logDeterminant(k []complex128) (sum complex128) {
	rows := slices.Collect(slices.Chunk(make([]complex128, s.size*s.size), s.size))
	for _, e := range s.entries {
		part := complex(e.coefficient, 0)
		for _, v := range e.by {
			part *= k[v]
		}
		rows[e.equation][e.field] += part
	}
	for i := range rows {
		pivot := i
		for j := i; j < s.size; j++ {
			if cmplx.Abs(rows[j][i]) > cmplx.Abs(rows[pivot][i]) {
				pivot = j
			}
		}
		if rows[i], rows[pivot] = rows[pivot], rows[i]; pivot != i {
			sum += complex(0, math.Pi)
		}
		sum += cmplx.Log(rows[i][i])
		for _, row := range rows[i+1:] {
			for j, ratio := i, row[i]/rows[i][i]; j < s.size; j++ {
				row[j] -= ratio * rows[i][j]
			}
		}
	}
	return sum
}

// degree returns the determinant's in one number, on which k depends. It is 0 if it cannot be told.
func (s symbol) degree(k func(complex128) []complex128) int {
	growth := real(s.logDeterminant(k(1e10))-s.logDeterminant(k(1e8))) / math.Log(100)
	if math.Abs(growth-math.Round(growth)) < 0.05 {
		return int(math.Round(growth))
	}
	return 0
}

// rightRoots returns how many large roots the determinant has in one number, well inside the right half plane.
// It counts the turns of the determinant's phase round that sector, and is 0 if those cannot be followed.
func (s symbol) rightRoots(k func(complex128) []complex128) int {
	const angle, stride = math.Pi/2 - 0.15, 0.04
	near, far := math.Log(1e2), math.Log(1e40)
	corners := []complex128{complex(near, -angle), complex(far, -angle), complex(far, angle), complex(near, angle), complex(near, -angle)}
	phase := func(logarithm complex128) float64 { return imag(s.logDeterminant(k(cmplx.Exp(logarithm)))) }
	last, total := phase(corners[0]), 0.0
	for i, from := range corners[:4] {
		side := corners[i+1] - from
		steps := math.Ceil(cmplx.Abs(side) / stride)
		for step := 1.0; step <= steps; step++ {
			next := phase(from + side*complex(step/steps, 0))
			turn := math.Remainder(next-last, 2*math.Pi)
			if smooth := math.Abs(turn) < 2; !smooth {
				return 0
			}
			last, total = next, total+turn
		}
	}
	return int(math.Round(total / (2 * math.Pi)))
}

// blocks splits some entries into those that no derivative ties together, which have a determinant each. If
// they are not all square it leaves the entries whole, and if those are not square either it returns nil.
func blocks(entries []entry) (all []symbol) {
	derivatives := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return len(e.by) == 0 })
	size := 0
	for _, group := range connected(derivatives) {
		s := square(entries, group)
		all, size = append(all, s), size+s.size
	}
	whole := square(entries, entries)
	switch {
	case whole.size == 0:
		return nil
	case size == whole.size && !slices.ContainsFunc(all, func(s symbol) bool { return s.size == 0 }):
		return all
	}
	return []symbol{whole}
}

// square returns the entries in the equations and the fields that a group of them has. Its size is 0 unless
// those are as many.
func square(entries, group []entry) (s symbol) {
	var equations, fields []int
	for _, e := range group {
		equations, fields = append(equations, e.equation), append(fields, e.field)
	}
	equations, fields = slices.Compact(slices.Sorted(slices.Values(equations))), slices.Compact(slices.Sorted(slices.Values(fields)))
	if len(equations) != len(fields) {
		return s
	}
	for _, e := range entries {
		if e.equation, e.field = slices.Index(equations, e.equation), slices.Index(fields, e.field); e.equation >= 0 && e.field >= 0 {
			s.entries = append(s.entries, e)
		}
	}
	s.size = len(fields)
	return s
}

// connected groups entries that share an equation or a field, directly or through others.
func connected(entries []entry) (groups [][]entry) {
	for rest := slices.Clone(entries); len(rest) > 0; {
		var group []entry
		equations, fields := map[int]bool{rest[0].equation: true}, map[int]bool{}
		for before := -1; len(group) > before; {
			before = len(group)
			rest = slices.DeleteFunc(rest, func(e entry) bool {
				joins := equations[e.equation] || fields[e.field]
				if joins {
					group, equations[e.equation], fields[e.field] = append(group, e), true, true
				}
				return joins
			})
		}
		groups = append(groups, group)
	}
	return groups
}
