/* The known workload of bench-sampling.py: five functions take turns at the bottom of a deep stack.
 * It has no scope and no frame pointers, and prints the CPU time that each function really took.
 *
 *   bench-sampled ROUNDS THREADS */

#include <glib.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define DEPTH 40

static int n_rounds;

#define DEFINE_WORK(name, n_steps, step)              \
  static G_GNUC_NO_INLINE void name (void)            \
  {                                                   \
    guint64 state = __LINE__;                         \
                                                      \
    for (int i = 0; i < (n_steps); i++)               \
      {                                               \
        state = state * 6364136223846793005 + (step); \
        __asm__ volatile("" : "+r"(state));           \
      }                                               \
  }

DEFINE_WORK (alpha, 3100000, 1)
DEFINE_WORK (bravo, 1900000, 3)
DEFINE_WORK (charlie, 1300000, 5)
DEFINE_WORK (delta, 900000, 7)
DEFINE_WORK (call_system, 12000, getppid ())

static struct
{
  const char *name;
  void (*func) (void);
  gint64 cpu_ns;
} works[] = {
  { "alpha", alpha },
  { "bravo", bravo },
  { "charlie", charlie },
  { "delta", delta },
  { "call_system", call_system },
};

static gint64
get_cpu_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

static G_GNUC_NO_INLINE void
descend (int depth, guint work)
{
  volatile char room[96];

  room[0] = 0;
  if (depth > 0)
    descend (depth - 1, work);
  else
    works[work].func ();
  room[1] = room[0];
}

static gpointer
run (gpointer seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));

  for (guint i = 0; i < n_rounds * G_N_ELEMENTS (works); i++)
    {
      guint work = g_rand_int_range (rand, 0, G_N_ELEMENTS (works));
      gint64 start_ns = get_cpu_ns ();

      descend (DEPTH, work);
      __atomic_fetch_add (&works[work].cpu_ns, get_cpu_ns () - start_ns, __ATOMIC_RELAXED);
    }

  return NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();

  g_assert_cmpint (argc, ==, 3);
  n_rounds = (int) strtol (argv[1], NULL, 10);
  for (long i = strtol (argv[2], NULL, 10); i > 0; i--)
    g_ptr_array_add (threads, g_thread_new ("worker", run, GUINT_TO_POINTER (i)));
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);

  for (guint i = 0; i < G_N_ELEMENTS (works); i++)
    g_print ("%s %" G_GINT64_FORMAT "\n", works[i].name, works[i].cpu_ns);
  return 0;
}
