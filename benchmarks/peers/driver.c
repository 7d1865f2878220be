// Runs one kernel on another emulator, with no C library: on Linux, or with -DSPIKE on Spike's bare machine.
// Reads a header, x and w from standard input, calls the kernel `repeats` times, and writes `out`.
#include "kernels.c"

enum { READ = 63, WRITE = 64, EXIT = 93 };

#ifdef SPIKE
volatile uint64_t tohost __attribute__((aligned(64))), fromhost __attribute__((aligned(64)));

static long ask(long number, long first, void *second, long third) {
  static volatile uint64_t words[8] __attribute__((aligned(64)));
  words[0] = number, words[1] = first, words[2] = (uint64_t)second, words[3] = third;
  __asm__ volatile("fence" ::: "memory");
  tohost = (uint64_t)words;
  while (!fromhost) {
  }
  fromhost = 0;
  __asm__ volatile("fence" ::: "memory");
  return words[0];
}

char stack[1 << 16] __attribute__((aligned(16)));
// The float and vector units are off at reset.
__asm__(".globl _start\n_start: li t0, 0x2200\n csrs mstatus, t0\n la sp, stack + 65536\n j drive");
#else
static long ask(long number, long first, void *second, long third) {
  register long a0 __asm__("a0") = first, a2 __asm__("a2") = third, a7 __asm__("a7") = number;
  register void *a1 __asm__("a1") = second;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

__asm__(".globl _start\n_start: j drive");
#endif

static void move(long number, long file, void *start, long size) {
  for (char *at = start, *end = at + size; at < end;) {
    long moved = ask(number, file, at, end - at);
    if (moved <= 0) ask(EXIT, 1, 0, 0);
    at += moved;
  }
}

#ifdef SPIKE
static char *const arena = (char *)0x81000000;  // Spike would take long to clear an array.
#else
static char arena[1 << 30] __attribute__((aligned(64)));
#endif

void drive(void) {
  typedef void (*Kernel)(size_t, size_t, void *, void *, void *);
  static void *const volatile kernels[] = {avgpool, saxpy, softmax, sgemm, length_of};
  static struct { long kernel, repeats, rows, n, x_bytes, w_bytes, out_bytes; } job;
  move(READ, 0, &job, sizeof job);
  char *x = arena, *w = x + (job.x_bytes + 63 & -64), *out = w + (job.w_bytes + 63 & -64);
  move(READ, 0, x, job.x_bytes);
  move(READ, 0, w, job.w_bytes);
  while (job.repeats--) ((Kernel)kernels[job.kernel])(job.rows, job.n, x, w, out);
  move(WRITE, 1, out, job.out_bytes);
  ask(READ, 0, &job, 1);  // Stay until the input is closed, so that peak memory can be read.
  ask(EXIT, 0, 0, 0);
}
