// What generated CUDA kernels share. THREADS, FN and real are defined.

#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define PHASE static __device__ __noinline__
#define OFFSET(n) n  // marks what becomes an argument of a PHASE
#define WARPS (THREADS / 32)
#define LANE ((int)threadIdx.x % 32)
// Through a shuffle, the compiler knows that a warp takes each branch on its number together.
#define DECLARE_WARP const int WARP = __shfl_sync(~0u, (int)threadIdx.x / 32, 0)

// N numbers that move in one instruction.
template <int N> struct alignas(N * sizeof(real)) Pack { real at[N]; };

extern __shared__ Pack<16 / sizeof(real)> shared_memory[];
#define SHARED ((real *)shared_memory)

// What a block knows of a term: the tally of its own tiles, and what seed needs.
struct statistics { tally seen; double mean, loss[3]; };

// Every lane gets the same bits, since the pairs are the same on both sides.
template <class T> FN T warp_sum(T x) {
  UNROLLED for (int distance = 16; distance; distance /= 2) x += __shfl_xor_sync(~0u, x, distance);
  return x;
}

FN void add_up(real *sum, real x) {
  x = warp_sum(x);
  if (LANE == 0) *sum += x;
}

// Adds up what each warp left for this lane, as [warp][lane].
FN real sum_of_warps(const real *parts) {
  real sum = 0;
  UNROLLED for (int warp = 0; warp < WARPS; warp++) sum += parts[warp * 32 + LANE];
  return sum;
}

// Adds the squares of the first count lanes to a tally. The mean is taken from the first square,
// so that equal squares stay exact.
FN void count_in(tally *all, real r, int count, bool deviations) {
  const double e = square(r), first = __shfl_sync(~0u, e, 0);
  tally tile = {(double)count, first + warp_sum(LANE < count ? e - first : 0) / count, 0};
  if (deviations) tile.deviations = warp_sum(LANE < count ? square(e - tile.mean) : 0);
  if (LANE == 0) *all = merged(*all, tile);
}

// Merges n tallies in a fixed order. The result holds in lane 0.
FN tally gathered(const tally *tallies, int n) {
  tally all = {};
  ROLLED for (int start = LANE; start < n; start += 4 * 32) {
    tally some[4] = {};  // loaded together, so that their latencies overlap
    UNROLLED for (int i = 0; i < 4; i++) if (start + 32 * i < n) some[i] = tallies[start + 32 * i];
    UNROLLED for (int i = 0; i < 4; i++) all = merged(all, some[i]);
  }
  UNROLLED for (int distance = 16; distance; distance /= 2) {
    const tally other = {__shfl_xor_sync(~0u, all.count, distance), __shfl_xor_sync(~0u, all.mean, distance),
                         __shfl_xor_sync(~0u, all.deviations, distance)};
    all = merged(all, other);
  }
  return all;
}
