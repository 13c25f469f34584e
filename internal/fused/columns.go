package fused

import (
	"maps"
	"slices"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/internal/kernel"
	"github.com/gopinn/gopinn/internal/plan"
	"github.com/gopinn/gopinn/torch"
)

// bindPoints works out the columns of every batch, in float64, and lays them out for the kernel.
func (e *Engine) bindPoints(k *kernel.Kernel) error {
	const alignment = 16 // numbers: a whole vector, or more
	var table []float64
	size := 0
	for i, b := range k.Batches {
		table = append(table, float64(b.Points), float64(size), float64(e.outputs))
		size += roundUp(roundUp(b.Points, e.backend.Tile(i))*len(b.Columns), alignment)
		e.outputs += b.Points * b.Terms
	}
	columns := e.hold(torch.Zeros(e.options(k.DType), size))
	e.job.Columns, e.job.Batches = columns.Data(), e.upload(torch.Int64, table)
	for i, b := range k.Batches {
		if err := fill(columns, int(table[3*i+1]), b.Columns, e.plan.Batches[i].Points, e.backend.Tile(i)); err != nil {
			return err
		}
	}
	return nil
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// fill writes columns to a tensor from offset on, as [tile][column][point], some tiles at a time.
// The last tile is filled up with the last point: zeros might give NaN, and a seed of 0 would not hide it.
func fill(to torch.Tensor, offset int, columns []expr.Expr, points plan.Points, tile int) error {
	variables := slices.Collect(maps.Keys(points))
	f, err := expr.Compile(variables, columns)
	if err != nil {
		return err
	}
	var given [][]float64
	for _, v := range variables {
		given = append(given, points[v])
	}
	in, out := make([]float64, len(variables)), make([]float64, len(columns))
	n, piece := points.Len(), roundUp(1<<14, tile)
	buffer := make([]float64, min(piece, roundUp(n, tile))*len(columns))
	for start := 0; start < n && err == nil; start += piece {
		count := roundUp(min(piece, n-start), tile)
		for i := range count {
			for v := range in {
				in[v] = given[v][min(start+i, n-1)]
			}
			f.Eval(out, in)
			for c, value := range out {
				buffer[(i/tile*len(columns)+c)*tile+i%tile] = value
			}
		}
		err = torch.Scope(func() {
			values := torch.FromSlice(torch.Options{DType: torch.Float64}, buffer[:count*len(columns)])
			to.Narrow(0, offset+start*len(columns), values.Numel()).Copy(values)
		})
	}
	return err
}
