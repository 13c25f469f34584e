// Runs CUDA source on the host. Each GPU thread has a stack of its own, and they take turns on one
// host thread. A warp runs on until it reaches __syncthreads before the next warp starts, and the
// order of warps, lanes and blocks turns round at each launch. So a missing barrier gives a wrong
// answer every time, where free-running threads would give one now and then.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
using std::min;

#define __device__
#define __global__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __shared__ thread_local

static struct { unsigned x; } threadIdx, blockIdx;

namespace emulation {

enum State { unstarted, at_shuffle, at_barrier, done };
struct Thread { ucontext_t context; jmp_buf waiting; State state; double offered[2]; int shuffles; };
static Thread threads[1024];
static jmp_buf scheduler;
static void (*body)();

static void fail(const char *why) { fprintf(stderr, "CUDA emulation: %s\n", why), abort(); }

static void wait(State state) {
  threads[threadIdx.x].state = state;
  if (!_setjmp(threads[threadIdx.x].waiting)) _longjmp(scheduler, 1);
}

// Runs a thread until it waits. swapcontext would make a system call each time.
static void resume(Thread &t) {
  if (_setjmp(scheduler)) return;
  if (t.state == unstarted) setcontext(&t.context);
  _longjmp(t.waiting, 1);
}

// Runs a warp until it waits for the block or ends, and returns which.
static State run_warp(int warp, bool reversed) {
  for (;;) {
    int count[4] = {};
    for (int i = 0; i < 32; i++) {
      Thread &t = threads[threadIdx.x = warp * 32 + (reversed ? 31 - i : i)];
      if (t.state != done) resume(t);
      count[t.state]++;
    }
    if (count[at_barrier] == 32) return at_barrier;
    if (count[done] == 32) return done;
    if (count[at_shuffle] != 32) fail("the lanes of a warp wait for different things");
  }
}

static void run_block(int count, bool reversed) {
  const size_t stack = 256 << 10;
  static char *stacks = (char *)mmap(0, 1024 * stack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  for (int i = 0; i < count; i++) {
    Thread &t = threads[i];
    getcontext(&t.context);
    t.context.uc_stack.ss_sp = stacks + i * stack, t.context.uc_stack.ss_size = stack, t.state = unstarted, t.shuffles = 0;
    makecontext(&t.context, [] { body(), wait(done); }, 0);
  }
  for (int warps = count / 32, ended = 0; ended < warps;) {
    for (int i = 0; i < warps; i++) ended += run_warp(reversed ? warps - 1 - i : i, reversed) == done;
    if (ended != 0 && ended != warps) fail("only some warps reach a barrier");
  }
}

}  // namespace emulation

static void __syncthreads() { emulation::wait(emulation::at_barrier); }

template <class T> static T __shfl_sync(unsigned, T x, int lane) {
  emulation::Thread &me = emulation::threads[threadIdx.x];
  const int turn = me.shuffles++ % 2;  // a lane may offer its next value before all have read this one
  me.offered[turn] = x;
  emulation::wait(emulation::at_shuffle);
  return emulation::threads[threadIdx.x / 32 * 32 + lane].offered[turn];
}

template <class T> static T __shfl_xor_sync(unsigned mask, T x, int distance) { return __shfl_sync(mask, x, threadIdx.x % 32 ^ distance); }

#include KERNEL_SOURCE

thread_local Pack<16 / sizeof(real)> shared_memory[(256 << 10) / 16];

// The mock driver calls this for each launch. Shared memory starts as NaN, and what lies past the
// launch's share of it must stay so.
extern "C" void emulate(void *kernel, unsigned blocks, unsigned threads, unsigned shared, void **arguments) {
  static void *function, **passed;
  static unsigned launches;
  function = kernel, passed = arguments;
  emulation::body = [] { ((void (*)(job, long long))function)(*(job *)passed[0], *(long long *)passed[1]); };
  const bool reversed = __builtin_parity(launches++);  // which does not repeat with a step's launches
  const unsigned char *memory = (unsigned char *)shared_memory;
  for (unsigned i = 0; i < blocks; i++) {
    blockIdx.x = reversed ? blocks - 1 - i : i;
    memset(shared_memory, 0xff, sizeof shared_memory);
    emulation::run_block(threads, reversed);
    if (std::any_of(memory + shared, memory + sizeof shared_memory, [](unsigned char c) { return c != 0xff; }))
      emulation::fail("a write past the end of shared memory");
  }
}
