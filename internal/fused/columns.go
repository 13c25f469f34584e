package fused

import (
	"maps"
	"slices"
	"unsafe"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

// binding is how one batch's columns come from its points.
type binding struct {
	variables     []expr.Expr
	columns       *expr.Func // of the variables
	count         int        // of columns
	offset        int        // in the engine's columns
	points, terms int
}

func (e *Engine) layOutColumns(k *kernel.Kernel, batches []plan.Batch) error {
	const alignment = 16 // numbers: a whole vector, or more
	var table []float64
	size := 0
	for i, b := range k.Batches {
		variables := slices.Collect(maps.Keys(batches[i].Points))
		columns, err := expr.Compile(variables, b.Columns)
		if err != nil {
			return err
		}
		e.bindings = append(e.bindings, binding{variables, columns, len(b.Columns), size, b.Points, b.Terms})
		table = append(table, float64(b.Points), float64(size), float64(e.outputs))
		size += roundUp(roundUp(b.Points, e.backend.Tile(i))*len(b.Columns), alignment)
		e.outputs += b.Points * b.Terms
	}
	e.columns = e.hold(torch.Zeros(e.options(k.DType), size))
	e.job.Columns, e.job.Batches = e.columns.Data(), e.hold(torch.FromSlice(e.options(torch.Int64), table)).Data()
	for i, b := range batches {
		if err := e.SetPoints(i, b.Points); err != nil {
			return err
		}
	}
	return nil
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// SetPoints implements [plan.Engine]. It works out the columns in float64, some tiles at a time. The last
// tile is filled up with the last point: zeros might give NaN, and a seed of 0 would not hide that.
func (e *Engine) SetPoints(batch int, points expr.Points) (err error) {
	b, tile := e.bindings[batch], e.backend.Tile(batch)
	var given [][]float64
	for _, v := range b.variables {
		given = append(given, points[v])
	}
	in, out := make([]float64, len(given)), make([]float64, b.count)
	n, piece := points.Len(), roundUp(1<<14, tile)
	for start := 0; start < n && err == nil; start += piece {
		err = torch.Scope(func() {
			length := roundUp(min(piece, n-start), tile)
			host := torch.Zeros(torch.Options{DType: torch.Float64}, length*b.count)
			values := unsafe.Slice((*float64)(host.Data()), length*b.count)
			for first := 0; first < length; first += tile {
				for i := range tile {
					for v := range in {
						in[v] = given[v][min(start+first+i, n-1)]
					}
					b.columns.Eval(out, in)
					for c, value := range out {
						values[first*b.count+c*tile+i] = value
					}
				}
			}
			e.columns.Narrow(0, b.offset+start*b.count, len(values)).Copy(host)
		})
	}
	return err
}
