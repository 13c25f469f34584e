package table_test

import (
	"fmt"
	"math"
	"syscall"
	"testing"

	"github.com/gopinn/gopinn/expr"
	"github.com/gopinn/gopinn/table"
)

// BenchmarkTable times making each kind, and then a value and bounds at random places, which miss the cache.
func BenchmarkTable(b *testing.B) {
	for _, layout := range []string{"grid1", "grid2", "grid3", "scattered2", "scattered3"} {
		dimensions, onGrid := int(layout[len(layout)-1]-'0'), layout[0] == 'g'
		for _, how := range interpolations {
			for _, rows := range []int{1000, 1_000_000} {
				if !onGrid {
					rows = min(rows, table.MaxScatteredRows(how, dimensions))
				}
				b.Run(fmt.Sprintf("%s/%v/%d", layout, how, rows), func(b *testing.B) {
					points := scatter(rows, 1)
					if onGrid {
						levels := evenly(int(math.Round(math.Pow(float64(rows), 1/float64(dimensions)))))
						points = grid([][]float64{levels, levels, levels}[:dimensions]...)
					}
					benchmark(b, how, dimensions, points)
				})
			}
		}
	}
}

func benchmark(b *testing.B, how table.Interpolation, dimensions int, points []point) {
	var k *table.Table
	b.Run("New", func(b *testing.B) {
		defer reportCPU(b, cpuTime())
		for b.Loop() {
			k = tabulate(b, how, dimensions, points, wavy)
		}
	})
	if k == nil {
		k = tabulate(b, how, dimensions, points, wavy)
	}
	places := scatter(1<<16, 2)
	for i, p := range places { // inside the hull of scattered rows, as a domain is
		places[i] = point{0.05 + 0.9*p[0], 0.05 + 0.9*p[1], 0.05 + 0.9*p[2]}
	}
	b.Run("At", func(b *testing.B) {
		defer reportCPU(b, cpuTime())
		for i := 0; b.Loop(); i++ {
			p := places[i%len(places)]
			k.At(p[0], p[1], p[2])
		}
	})
	k.Bounds([3]expr.Interval{{High: 1}, {High: 1}, {High: 1}}) // the first call builds an index
	b.Run("Bounds", func(b *testing.B) {
		defer reportCPU(b, cpuTime())
		for i := 0; b.Loop(); i++ {
			var box [3]expr.Interval
			for arg, x := range places[i%len(places)] {
				box[arg] = expr.Interval{Low: x, High: x + math.Ldexp(1, -i%12)}
			}
			k.Bounds(box)
		}
	})
}

// reportCPU gives the processor's time since some start, which other programs disturb less than the clock's.
func reportCPU(b *testing.B, start int64) {
	b.ReportMetric(float64(cpuTime()-start)/float64(b.N), "cpu-ns/op")
}

func cpuTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return usage.Utime.Nano() + usage.Stime.Nano()
}
