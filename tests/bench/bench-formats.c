/* What it costs to write and to load each format, and how that grows with the profile.
 * With a file as its argument, it only loads that, for bench-import.py to time. */

#include <glib/gstdio.h>
#include <math.h>
#include <time.h>

#include "libflame/formats/flame-format.h"
#include "tests/support/flame-test-profile.h"

#define N_ROUNDS 3

typedef struct
{
  const char *name;
  FlameTestShape shape;
  guint n_scopes; /* of the smaller profile; the larger has ten times as many */
} Case;

typedef struct
{
  double write_ms;
  double load_ms;
  double megabytes;
} Cost;

static const Case cases[] = {
  { "typical", FLAME_TEST_SHAPE_TYPICAL, 100000 },
  { "wide", FLAME_TEST_SHAPE_WIDE, 100000 },
  { "deep", FLAME_TEST_SHAPE_DEEP, 1000 },
  { "many names", FLAME_TEST_SHAPE_NAMES, 10000 },
};

static double
get_cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

/* Lowers @best to what this round takes. */
static gboolean
measure (FlameProfile *profile,
         const FlameFormat *format,
         const char *path,
         Cost *best,
         GError **error)
{
  g_autoptr (FlameProfile) loaded = NULL;
  double start_ms = get_cpu_ms ();
  GStatBuf status;

  if (!flame_profile_write (profile, path, format, NULL, NULL, error))
    return FALSE;
  best->write_ms = fmin (best->write_ms, get_cpu_ms () - start_ms);

  start_ms = get_cpu_ms ();
  if (format->read != NULL)
    loaded = flame_profile_load (path, NULL);
  if (loaded != NULL)
    best->load_ms = fmin (best->load_ms, get_cpu_ms () - start_ms);

  g_assert_no_errno (g_stat (path, &status));
  best->megabytes = (double) status.st_size / 1e6;
  g_unlink (path);
  return TRUE;
}

static void
print_growth (double small, double large)
{
  if (isnan (small))
    g_print ("  %8s %8s %6s", "", "", "");
  else
    g_print ("  %8.2f %8.1f %6.1f", small, large, large / small);
}

static void
run_format (FlameProfile *const profiles[2], const FlameFormat *format, const char *path)
{
  Cost costs[2] = { { NAN, NAN }, { NAN, NAN } };
  g_autoptr (GError) error = NULL;

  g_print ("%-11s", format->id);
  for (guint i = 0; i < 2 * N_ROUNDS; i++)
    if (!measure (profiles[i % 2], format, path, &costs[i % 2], &error))
      {
        g_print ("  missing: %s\n", error->message);
        return;
      }

  print_growth (costs[0].write_ms, costs[1].write_ms);
  print_growth (costs[0].load_ms, costs[1].load_ms);
  print_growth (costs[0].megabytes, costs[1].megabytes);
  g_print ("\n");
}

static void
run_case (const Case *self, const char *path)
{
  g_autoptr (FlameProfile) small = flame_test_profile_new_large (self->shape, self->n_scopes);
  g_autoptr (FlameProfile) large = flame_test_profile_new_large (self->shape, 10 * self->n_scopes);

  g_print ("\n%s: %u scopes, then %u, and the ratio; best of %d\n", self->name, self->n_scopes,
           10 * self->n_scopes, N_ROUNDS);
  g_print ("%-11s  %24s  %24s  %24s\n", "format", "write, CPU ms", "load, CPU ms", "file, MB");

  for (const FlameFormat *const *format = flame_format_list (); *format != NULL; format++)
    run_format ((FlameProfile *[]){ small, large }, *format, path);
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = NULL;
  g_autofree char *path = NULL;

  if (argc > 1)
    return flame_profile_load (argv[1], NULL) != NULL ? EXIT_SUCCESS : EXIT_FAILURE;

  folder = g_dir_make_tmp ("flame-bench-XXXXXX", NULL);
  g_assert_nonnull (folder);
  path = g_build_filename (folder, "profile", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    run_case (&cases[i], path);

  g_rmdir (folder);
  return EXIT_SUCCESS;
}
