/* Compiled with -pg, for uftrace. */

void bench_traced_function (void);

void
bench_traced_function (void)
{
  __asm__ volatile("" ::: "memory");
}
