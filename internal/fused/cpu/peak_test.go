package cpu

import (
	"fmt"
	"testing"

	"github.com/gopinn/gopinn/internal/fused/cc"
)

// BenchmarkPeak measures what a step's GFLOP/s are judged against: every core doing nothing but
// float32 multiply-adds in registers.
func BenchmarkPeak(b *testing.B) {
	const rounds, sums = 1_000_000, 12
	host := Host()
	run, err := cc.Load(b.Context(), fmt.Sprintf(`typedef float V __attribute__((vector_size(%d)));
		volatile V kept;
		void run(void *job, long id) {
			V sum[%d], half = kept * 0 + 0.5f;
			_Pragma("GCC unroll 32") for (int i = 0; i < %[2]d; i++) sum[i] = kept;
			for (int k = 0; k < %d; k++) _Pragma("GCC unroll 32") for (int i = 0; i < %[2]d; i++) sum[i] = sum[i] * half + half;
			_Pragma("GCC unroll 32") for (int i = 0; i < %[2]d; i++) kept = sum[i];
		}`, host.VectorBytes, sums, rounds), host.Flags, host.Identity)
	if err != nil {
		b.Fatal(err)
	}
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			run(nil, 0)
		}
	})
	b.ReportMetric(float64(2*rounds*sums*host.VectorBytes/4)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}
