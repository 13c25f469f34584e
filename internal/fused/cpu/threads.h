// What the workers of a CPU kernel need from the processor.

// Denormal numbers are slow, and too small to matter. A kernel flushes them to zero, and puts the
// mode back before Go has its thread again.
#if defined(__x86_64__)
#define FLUSH_DENORMALS 0x8040
#define get_mode() __builtin_ia32_stmxcsr()
#define set_mode(mode) __builtin_ia32_ldmxcsr(mode)
#define relax() __builtin_ia32_pause()
#elif defined(__aarch64__)
#define FLUSH_DENORMALS (1 << 24)
#define get_mode() ({ unsigned long mode; __asm__ volatile("mrs %0, fpcr" : "=r"(mode)); mode; })
#define set_mode(mode) __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory")
#define relax() __asm__ volatile("yield")
#else
#define FLUSH_DENORMALS 0
#define get_mode() 0
#define set_mode(mode)
#define relax()
#endif

// Waits for all the workers. The count at the start of scratch only ever grows. A step is too short
// to sleep through, so a worker spins, and gives way in case the others are waiting for its core.
static void barrier(const job *j) {
  long long *arrivals = (long long *)j->scratch;
  const long long goal = (__atomic_fetch_add(arrivals, 1, __ATOMIC_ACQ_REL) / j->workers + 1) * j->workers;
  for (int spins = 0; __atomic_load_n(arrivals, __ATOMIC_ACQUIRE) < goal; spins += spins < 200)
    if (spins < 200) relax(); else sched_yield();
}
