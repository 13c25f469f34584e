package kernel

import (
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/plan"
)

// activate returns the channels of f(z), given those of z, by Faa di Bruno's formula: a derivative
// of f(z) is the sum, over each way to split its variables into k blocks, of f's k-th derivative
// times z's derivative by each block. The split into one block is linear in z, which is why a sum
// of derivatives can travel as a single channel.
func activate(pass plan.Pass, z []expr.Expr, f, bind func(expr.Expr) expr.Expr) []expr.Expr {
	argument := expr.Var("z")
	derivatives, at := []expr.Expr{f(argument)}, expr.Substitute(map[expr.Expr]expr.Expr{argument: z[0]})
	derivative := func(k int) expr.Expr {
		for len(derivatives) <= k {
			derivatives = append(derivatives, expr.Diff(derivatives[len(derivatives)-1], argument))
		}
		return at(derivatives[k])
	}

	post := []expr.Expr{derivative(0)}
	for c := 1; c < len(z); c++ {
		sum := derivative(1).Mul(z[c])
		for k := 2; k <= expr.MaxOrder; k++ {
			if factor := bell(pass, pass.Channels[c], k, z, bind); !factor.IsZero() {
				sum = sum.Add(derivative(k).Mul(factor))
			}
		}
		post = append(post, sum)
	}
	return post
}

// bell returns what multiplies f's k-th derivative in a channel, for k > 1.
func bell(pass plan.Pass, channel plan.Channel, k int, z []expr.Expr, bind func(expr.Expr) expr.Expr) expr.Expr {
	// Parts with one coefficient, as in a Laplacian, are added before it multiplies them.
	var coefficients []expr.Expr
	sums := make([][]expr.Expr, len(channel))
	for _, part := range channel {
		i := indexIn(&coefficients, part.Coefficient)
		sums[i] = append(sums[i], products(pass, part.Partial, k, z)...)
	}
	total := expr.Const(0)
	for i, terms := range sums {
		if len(terms) > 0 {
			total = total.Add(expr.Sum(terms...).Mul(bind(coefficients[i])))
		}
	}
	return total
}

// products returns the product of z's derivatives for each split of p into k blocks, with equal
// ones counted together.
func products(pass plan.Pass, p plan.Partial, k int, z []expr.Expr) []expr.Expr {
	var terms []expr.Expr
	counts := map[expr.Expr]float64{}
	for _, blocks := range partitions(p) {
		if len(blocks) != k {
			continue
		}
		var channels []int
		for _, block := range blocks {
			channels = append(channels, pass.Index(block))
		}
		slices.Sort(channels)
		product := expr.Const(1)
		for _, c := range channels {
			product = product.Mul(z[c])
		}
		indexIn(&terms, product)
		counts[product]++
	}
	for i, product := range terms {
		terms[i] = product.Scale(counts[product])
	}
	return terms
}

// partitions returns every way to split the positions of p into blocks. Each block keeps p's order.
func partitions(p plan.Partial) (all [][]plan.Partial) {
	if len(p) == 0 {
		return [][]plan.Partial{nil}
	}
	last := p[len(p)-1:]
	for _, blocks := range partitions(p[:len(p)-1]) {
		all = append(all, append(slices.Clone(blocks), last))
		for i := range blocks {
			joined := slices.Clone(blocks)
			joined[i] = slices.Concat(blocks[i], last)
			all = append(all, joined)
		}
	}
	return all
}
