/* One contender in bench-scope.py. It reads a command a line, and answers each with a line. */

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if HAVE_SYSPROF
#include <sysprof-capture.h>
#endif

#include <libflame/flame.h>

typedef struct
{
  const char *name;
  void (*step) (void);
  void (*run) (guint n_steps);
  gboolean (*set_up) (void);
} Case;

/* Keeps the compiler from merging or dropping the turns of a loop. */
#define WORK() __asm__ volatile("" ::: "memory")

static inline guint64
read_counter (void)
{
#ifdef __x86_64__
  return __builtin_ia32_rdtsc ();
#else
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
#endif
}

/* Each case is timed in a loop of its own, with its step inlined. */
#define DEFINE_CASE(name)                                               \
  static inline __attribute__ ((always_inline)) void name (void);       \
  static __attribute__ ((aligned (64))) void name##_run (guint n_steps) \
  {                                                                     \
    for (guint i = 0; i < n_steps; i++)                                 \
      name ();                                                          \
  }                                                                     \
  static inline void name (void)

DEFINE_CASE (empty) { WORK (); }

DEFINE_CASE (two_reads)
{
  guint64 start = read_counter ();

  WORK ();
  __asm__ volatile("" : : "r"(read_counter () - start));
}

DEFINE_CASE (scope)
{
  FLAME_SCOPE ("scope");

  WORK ();
}

DEFINE_CASE (dynamic)
{
  static const char *const names[] = { "load-thumbnail", "load-metadata", "decode", "scale" };
  static guint turn;
  FLAME_SCOPE_DYNAMIC (names[turn++ % G_N_ELEMENTS (names)]);

  WORK ();
}

/* uftrace traces a function that was compiled with -pg, which only this one is. */
void bench_traced_function (void);

DEFINE_CASE (traced) { bench_traced_function (); }

#if HAVE_SYSPROF
static SysprofCaptureWriter *sysprof_writer;

static gboolean
set_up_sysprof (void)
{
  sysprof_clock_init ();
  sysprof_writer = sysprof_capture_writer_new ("marks.syscap", 0);
  return sysprof_writer != NULL;
}

DEFINE_CASE (sysprof)
{
  gint64 start = SYSPROF_CAPTURE_CURRENT_TIME;

  WORK ();
  sysprof_capture_writer_add_mark (sysprof_writer, start, -1, 1,
                                   SYSPROF_CAPTURE_CURRENT_TIME - start, "bench", "scope", "");
}
#endif

/* Tracy's C API, declared here so that only this case loads the library, which opens a port. */
typedef struct
{
  const char *name, *function, *file;
  guint32 line, color;
} TracyLocation;

typedef struct
{
  guint32 id;
  gint32 is_active;
} TracyZone;

static TracyZone (*tracy_begin) (const TracyLocation *location, gint32 is_active);
static void (*tracy_end) (TracyZone zone);
static const TracyLocation tracy_location = { "scope", "tracy", __FILE__, __LINE__ };

static gboolean
set_up_tracy (void)
{
  void *library = dlopen ("libTracyClient.so", RTLD_NOW);
  TracyZone zone;

  if (library == NULL)
    return FALSE;

  tracy_begin = dlsym (library, "___tracy_emit_zone_begin");
  tracy_end = dlsym (library, "___tracy_emit_zone_end");
  zone = tracy_begin (&tracy_location, TRUE);
  tracy_end (zone);

  /* An on-demand build records nothing without a viewer. */
  printf ("%s ", zone.is_active ? "recording" : "waiting");
  return TRUE;
}

DEFINE_CASE (tracy)
{
  TracyZone zone = tracy_begin (&tracy_location, TRUE);

  WORK ();
  tracy_end (zone);
}

static const Case cases[] = {
  { "empty", empty, empty_run },
  { "floor", two_reads, two_reads_run },
  { "scope", scope, scope_run },
  { "dynamic", dynamic, dynamic_run },
  { "traced", traced, traced_run },
  { "tracy", tracy, tracy_run, set_up_tracy },
#if HAVE_SYSPROF
  { "sysprof", sysprof, sysprof_run, set_up_sysprof },
#endif
};

static double
read_ns (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (double) now.tv_sec * 1e9 + (double) now.tv_nsec;
}

typedef struct
{
  const Case *what;
  guint n_steps;
  double step_ns;
} Batch;

static gpointer
run_batch (gpointer data)
{
  Batch *batch = data;
  double start_ns;

  batch->what->step ();
  start_ns = read_ns (CLOCK_MONOTONIC);
  batch->what->run (batch->n_steps);
  batch->step_ns = (read_ns (CLOCK_MONOTONIC) - start_ns) / batch->n_steps;
  return NULL;
}

static void
answer_time (const Case *what, guint n_steps, gboolean in_two_threads)
{
  Batch ours = { what, n_steps };
  Batch other = ours;
  GThread *thread = in_two_threads ? g_thread_new ("bench", run_batch, &other) : NULL;

  run_batch (&ours);
  if (thread != NULL)
    g_thread_join (thread);
  printf ("%f\n", MAX (ours.step_ns, other.step_ns));
}

static int
compare_ticks (const void *a, const void *b)
{
  return (*(const guint64 *) a > *(const guint64 *) b) -
         (*(const guint64 *) a < *(const guint64 *) b);
}

static void
answer_worst (const Case *what, guint n_steps)
{
  g_autofree guint64 *ticks = memset (g_new (guint64, n_steps), 1, n_steps * sizeof (guint64));
  double start_ns = read_ns (CLOCK_MONOTONIC);
  guint64 first = read_counter ();
  guint64 last = first;
  guint p9999 = n_steps - n_steps / 10000 - 1;
  double ns_per_tick;

  for (guint i = 0; i < n_steps; i++)
    {
      what->step ();
      ticks[i] = read_counter () - last;
      last += ticks[i];
    }

  ns_per_tick = (read_ns (CLOCK_MONOTONIC) - start_ns) / (double) (last - first);
  qsort (ticks, n_steps, sizeof *ticks, compare_ticks);
  printf ("%f %f\n", (double) ticks[p9999] * ns_per_tick,
          (double) ticks[n_steps - 1] * ns_per_tick);
}

static void
print_lap (double *start_ns)
{
  printf ("%f ", read_ns (CLOCK_MONOTONIC) - *start_ns);
  *start_ns = read_ns (CLOCK_MONOTONIC);
}

/* Collecting all, collecting 1,000 more, and saving and loading two formats. */
static void
answer_handling (const Case *what, guint n_steps)
{
  static const char *const paths[] = { "bench.flame", "bench.trace.json" };
  g_autoptr (FlameProfile) profile = NULL;
  double start_ns;

  flame_request_clear ();
  flame_apply_requests ();
  g_object_unref (flame_collect ());
  what->run (n_steps);

  start_ns = read_ns (CLOCK_MONOTONIC);
  profile = flame_collect ();
  print_lap (&start_ns);
  what->run (1000);
  start_ns = read_ns (CLOCK_MONOTONIC);
  g_object_unref (flame_collect ());
  print_lap (&start_ns);

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (FlameProfile) loaded = NULL;

      start_ns = read_ns (CLOCK_MONOTONIC);
      flame_profile_save (profile, paths[i], &error);
      g_assert_no_error (error);
      print_lap (&start_ns);
      loaded = flame_profile_load (paths[i], NULL);
      if (loaded != NULL)
        print_lap (&start_ns);
      else
        printf ("nan ");
      g_unlink (paths[i]);
    }
  printf ("\n");
}

int
main (int argc, char **argv)
{
  const Case *what = NULL;
  char line[64];
  double start_ns;

  for (guint i = 0; i < G_N_ELEMENTS (cases) && argc == 2; i++)
    if (g_str_equal (argv[1], cases[i].name))
      what = &cases[i];
  if (what == NULL || (what->set_up != NULL && !what->set_up ()))
    return 1;

  start_ns = read_ns (CLOCK_MONOTONIC);
  what->step ();
  printf ("%f\n", read_ns (CLOCK_MONOTONIC) - start_ns);

  while (fflush (stdout) == 0 && fgets (line, sizeof line, stdin) != NULL)
    {
      guint n_steps = strtoul (line + strcspn (line, " "), NULL, 10);

      if (g_str_has_prefix (line, "worst"))
        answer_worst (what, n_steps);
      else if (g_str_has_prefix (line, "handle"))
        answer_handling (what, n_steps);
      else
        answer_time (what, n_steps, g_str_has_prefix (line, "threads"));
    }
  return 0;
}
