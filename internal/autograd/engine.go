// Package autograd is the engine that works as PyTorch does: libtorch operations, and autograd.grad
// for every derivative. It uses none of package expr's derivative rules, so it can check the fused engine.
package autograd

import (
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/finite"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/loss"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/torch"
)

// chunkPoints is how many points are differentiated at once, where the loss is a sum over them.
// That bounds the graph's memory, and on a CPU keeps more of it in cache. Past the second, each order
// of derivative makes the graph about 8 times larger, and so the chunks that much smaller.
var chunkPoints = map[torch.Device]int{torch.CPU: 1 << 15, torch.CUDA: 1 << 18}

// Engine is a [plan.Engine].
type Engine struct {
	plan        plan.Plan
	termWeights []float64
	chunks      []chunk
}

// chunk is some of the points of one batch.
type chunk struct {
	batch         plan.Batch
	index         int // of the batch
	firstTerm     int
	start, points int
	columns       map[expr.Expr]torch.Tensor
	// by lists the variables that each expression is differentiated by. One backward pass gives them all.
	by     map[expr.Expr][]expr.Expr
	varied map[expr.Expr]bool // the variables in those lists
	depths map[expr.Expr]int  // the most derivatives that are taken of each part
}

// narrowed returns a chunk of the same batch, with its columns in the present scope.
func (c chunk) narrowed(start, points int, o torch.Options) chunk {
	c.start, c.points, c.columns = start, points, map[expr.Expr]torch.Tensor{}
	for v, values := range c.batch.Points {
		if c.columns[v] = torch.FromSlice(o, values[start:][:points]); c.varied[v] {
			c.columns[v] = c.columns[v].RequireGrad()
		}
	}
	return c
}

// New copies the plan's points to tensors. Call it inside a [torch.Scope].
func New(p *plan.Plan) *Engine {
	e, options := &Engine{plan: *p, termWeights: p.TermWeights()}, p.Model.Weights.Options()
	firstTerm := 0
	for index, b := range p.Batches {
		whole := chunk{batch: b, index: index, firstTerm: firstTerm, by: map[expr.Expr][]expr.Expr{}, varied: map[expr.Expr]bool{}, depths: depths(b.Residuals())}
		for _, part := range expr.Sort(b.Residuals()...) {
			if args := part.Args(); part.Op() == expr.OpD {
				whole.by[args[0]], whole.varied[args[1]] = append(whole.by[args[0]], args[1]), true
			}
		}
		n, pieces := b.Points.Len(), 1
		if p.Loss == loss.Mean {
			pieces += (n - 1) / (chunkPoints[options.Device] >> (3 * max(expr.Order(b.Residuals()...)-2, 0)))
		}
		for i := range pieces {
			start, end := n*i/pieces, n*(i+1)/pieces
			c := whole.narrowed(start, end-start, options)
			for v, column := range c.columns {
				c.columns[v] = column.Keep()
			}
			e.chunks = append(e.chunks, c)
		}
		firstTerm += len(b.Terms)
	}
	return e
}

// SetTermWeights implements [plan.Engine].
func (e *Engine) SetTermWeights(weights []float64) { e.termWeights = slices.Clone(weights) }

// SetPoints implements [plan.Engine].
func (e *Engine) SetPoints(batch int, points expr.Points) error {
	for i := range e.chunks {
		c := &e.chunks[i]
		if c.index != batch {
			continue
		}
		c.batch.Points = points
		for v, column := range c.columns {
			column.Copy(torch.FromSlice(column.Options(), c.batch.Points[v][c.start:][:c.points]))
		}
	}
	return nil
}

// load puts some weights where the modules read them.
func (e *Engine) load(weights torch.Tensor) {
	if weights != e.plan.Model.Weights {
		e.plan.Model.Weights.Copy(weights)
	}
}

func (e *Engine) scope(body func()) error {
	return torch.Scope(func() { torch.WithThreads(e.plan.Threads, body) })
}

// each calls use with the residuals of each chunk, in a scope of their own.
func (e *Engine) each(weights torch.Tensor, use func(c chunk, residuals []torch.Tensor)) error {
	e.load(weights)
	for _, c := range e.chunks {
		err := e.scope(func() {
			value := newEvaluator(e.plan.Model, c).value
			residuals := make([]torch.Tensor, len(c.batch.Terms))
			for i, t := range c.batch.Terms {
				residuals[i] = value(t.Residual).Expand(c.points)
			}
			use(c, residuals)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Residuals implements [plan.Engine].
func (e *Engine) Residuals(weights torch.Tensor) ([][]float64, error) {
	all := make([][]float64, len(e.plan.Terms()))
	err := e.each(weights, func(c chunk, residuals []torch.Tensor) {
		for i, r := range residuals {
			all[c.firstTerm+i] = append(all[c.firstTerm+i], r.Values()...)
		}
	})
	return all, err
}

// Gradient implements [plan.Engine].
func (e *Engine) Gradient(weights torch.Tensor) ([]float64, torch.Tensor, error) {
	model := e.plan.Model
	wide := torch.Options{DType: torch.Float64, Device: model.Weights.Options().Device}
	losses, gradient := torch.Zeros(wide, len(e.plan.Terms())), torch.Zeros(wide, model.Weights.Numel())
	err := e.each(weights, func(c chunk, residuals []torch.Tensor) {
		share, total := float64(c.points)/float64(c.batch.Points.Len()), torch.Zeros(wide)
		for i, r := range residuals {
			part, sum := e.plan.Loss.Reduce(r).Scale(share), losses.Select(0, c.firstTerm+i)
			sum.Copy(sum.Add(part))
			total = total.Add(part.Scale(e.termWeights[c.firstTerm+i]))
		}
		gradient.Copy(gradient.Add(plan.Flatten(torch.Grad(total, model.Parameters, false))))
	})
	return losses.Values(), gradient.To(model.Weights.Options()), err
}

// Pullback implements [plan.Engine].
func (e *Engine) Pullback(weights torch.Tensor, seeds []float64) (torch.Tensor, error) {
	model := e.plan.Model
	var byTerm [][]float64
	for _, b := range e.plan.Batches {
		for range b.Terms {
			byTerm, seeds = append(byTerm, seeds[:b.Points.Len()]), seeds[b.Points.Len():]
		}
	}
	gradient := torch.Zeros(model.Weights.Options(), model.Weights.Numel())
	return gradient, e.each(weights, func(c chunk, residuals []torch.Tensor) {
		total := torch.Zeros(gradient.Options())
		for i, r := range residuals {
			total = total.Add(r.Mul(torch.FromSlice(gradient.Options(), byTerm[c.firstTerm+i][c.start:][:c.points])).Sum())
		}
		gradient.Copy(gradient.Add(plan.Flatten(torch.Grad(total, model.Parameters, false))))
	})
}

// Jacobian implements [plan.Engine]. It takes a backward pass for each residual, and so is slow.
func (e *Engine) Jacobian(weights torch.Tensor, spans []plan.Span, scales []float64) (torch.Tensor, error) {
	e.load(weights)
	model, count := e.plan.Model, 0
	for i, span := range spans {
		count += span.Count * len(e.plan.Batches[i].Terms)
	}
	rows, first := torch.Zeros(model.Weights.Options(), count, model.Weights.Numel()), 0
	for index, span := range spans {
		whole := e.chunks[slices.IndexFunc(e.chunks, func(c chunk) bool { return c.index == index })]
		for i := range span.Count {
			err := e.scope(func() {
				value := newEvaluator(model, whole.narrowed(span.Start+i, 1, rows.Options())).value
				for j, t := range whole.batch.Terms {
					gradient := plan.Flatten(torch.Grad(value(t.Residual).Sum(), model.Parameters, true)).Detach()
					rows.Select(0, first+j*span.Count+i).Copy(gradient.Scale(scales[whole.firstTerm+j]))
				}
			})
			if err != nil {
				return torch.Tensor{}, err
			}
		}
		first += span.Count * len(whole.batch.Terms)
	}
	return rows.T(), nil
}

// Train implements [plan.Engine].
func (e *Engine) Train(optimizer *optim.Optimizer, n int) (losses []float64, err error) {
	for ; n > 0 && err == nil && finite.All(losses...); n-- {
		err = torch.Try(func() (err error) {
			var gradient torch.Tensor
			if losses, gradient, err = e.Gradient(optimizer.Weights); err == nil && finite.All(losses...) {
				optimizer.Step(gradient)
			}
			return err
		})
	}
	return losses, err
}

// Close implements [plan.Engine].
func (e *Engine) Close() {
	for _, c := range e.chunks {
		for _, column := range c.columns {
			column.Free()
		}
	}
}
