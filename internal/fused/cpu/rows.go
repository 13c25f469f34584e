package cpu

import (
	"fmt"

	"github.com/gopinn/gopinn/internal/kernel"
)

// rows returns the source of a kernel that writes out the gradient of every residual. A tile goes
// backward once for each term. Lanes are points, so it only has to keep them apart.
func (g *generator) rows() string {
	return g.entry(g.sweep(func(t *tile, points int) string {
		return g.takeForward(t, true) + fmt.Sprintf(`for (long term = 0; term < %[1]d; term++) {
			for (long i = 0; i < %[1]d * %[2]d; i++) work[%[3]d + i] = splat(i / %[2]d == term ? j->term_weights[first_term + term] : 0);
			__builtin_memset(me->sums, 0, %[4]dL * %[2]d * sizeof(V));
			%[5]s(j->weights, columns, work, me->spare, me->sums);
			real *out = j->residuals + batch[2] + term * batch[0] + tile * %[6]d;
			for (long w = 0; w < %[4]d; w++, out += j->stride) {
			if (count == %[6]d) __builtin_memcpy(out, me->sums + w * %[2]d, %[2]d * sizeof(V));
			else __builtin_memcpy(out, me->sums + w * %[2]d, count * sizeof(real));
			}
			}
			`, t.Terms, t.vectors, t.seeds, g.kernel.Weights, g.backward(t), points)
	}))
}

// outerProducts emits a function of (out, adjoints, inputs) that adds a matrix's gradient at each
// point, which is a sum over the channels alone.
func (g *generator) outerProducts(t *tile, pass kernel.Pass, m kernel.Matrix) string {
	return g.function("outer", "V *restrict out, const V *restrict adjoints, const V *restrict inputs", fmt.Sprintf(
		`for (long i = 0; i < %[1]d; i++) for (long v = 0; v < %[3]d; v++) for (long k = 0; k < %[2]d; k++) {
		V sum = out[(i * %[2]d + k) * %[3]d + v];
		UNROLLED for (int c = 0; c < %[4]d; c++) sum += adjoints[i * %[5]d + c * %[3]d + v] * inputs[k * %[5]d + c * %[3]d + v];
		out[(i * %[2]d + k) * %[3]d + v] = sum;
		}
		`, m.Rows, m.Columns, t.vectors, pass.Channels, t.stride(pass.Channels)))
}
