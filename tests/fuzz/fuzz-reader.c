/* The reader of the format that the target is named after. Whatever it loads must also go through
 * the analysis and the writers, and what those write must load. */

#include <sys/mman.h>
#include <unistd.h>

#include "libflame/analysis/flame-select.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/base/flame-write.h"
#include "libflame/formats/flame-refusals.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/native/flame-native.h"
#include "tests/fuzz/fuzz.h"

/* Replaces the content of a file in memory, and returns its path. */
static const char *
fill_scratch_file (gconstpointer data, gsize size)
{
  static char path[32];
  static int fd = -1;

  if (fd < 0)
    {
      fd = memfd_create ("fuzz", MFD_CLOEXEC);
      g_snprintf (path, sizeof path, "/proc/self/fd/%d", fd);
    }

  g_assert_no_errno (ftruncate (fd, 0));
  g_assert_no_errno (lseek (fd, 0, SEEK_SET));
  g_assert_cmpint (flame_write_all (fd, data, size), ==, 0);
  return path;
}

/* Otherwise no mutation of a .flame file would get past its checksum. */
static void
mend_header (char *file, gsize size)
{
  FlameNativeHeader *header = (FlameNativeHeader *) file;

  if (size < sizeof *header ||
      memcmp (header->magic, FLAME_NATIVE_MAGIC, sizeof header->magic) != 0)
    return;

  header->length = size - sizeof *header;
  header->checksum = (FlameChecksum){ 0 };
  flame_checksum_add (&header->checksum, header + 1, header->length);
}

static const FlameFormat *
find_format (void)
{
  const FlameFormat *const *format = flame_all_formats;

  while (!g_str_equal ((*format)->id, FUZZ_TARGET))
    format++;
  return *format;
}

static FlameProfile *
load (const uint8_t *data, gsize size)
{
  const FlameFormat *format = find_format ();
  g_autofree char *file = g_memdup2 (data, size);
  g_autoptr (FlameInput) input = NULL;
  g_autoptr (GError) error = NULL;
  FlameProfile *profile;

  mend_header (file, size);
  input = flame_input_open (fill_scratch_file (file, size), NULL);
  if (flame_input_refuse_known (input) || !format->detect (input))
    return NULL;

  profile = format->read (input, &error);
  g_assert_true ((profile == NULL) != (error == NULL));
  g_assert_true (error == NULL || g_utf8_validate (error->message, -1, NULL));
  return profile;
}

static void
analyse (FlameProfile *profile)
{
  FlameRange range = { profile->info.duration_ns / 3, profile->info.duration_ns / 2 };
  g_autoptr (FlameTable) table = flame_table_new (profile, NULL);
  g_autoptr (FlameTable) part = flame_table_new (profile, &range);
  g_autoptr (FlameTree) inverted = flame_tree_invert (table->tree);
  g_autoptr (FlameProfile) on_cpu = flame_profile_measure_by (profile, FLAME_MEASURE_CPU, NULL);
  g_autoptr (FlameProfile) shorter = flame_profile_drop_short (profile, 1000);
  g_autoptr (GArray) culprits = flame_stalls_list (profile);

  g_assert_cmpint (inverted->nodes[0].total_ns, >=, 0);
  g_assert_cmpuint (shorter->n_threads, ==, profile->n_threads);
  g_assert_true (on_cpu == NULL || on_cpu->n_threads == profile->n_threads);
  for (guint i = 0; i < part->n_rows; i++)
    g_assert_cmpint (part->rows[i].self_ns, >=, 0);
  for (guint i = 0; i < table->n_rows; i++)
    g_assert_cmpint (table->rows[i].self_ns, >=, 0);
  for (guint i = 0; i < culprits->len; i++)
    g_free (flame_culprit_describe (profile, &g_array_index (culprits, FlameCulprit, i)));
}

static void
write_and_load (FlameProfile *profile, const FlameFormat *format)
{
  const char *path = fill_scratch_file (NULL, 0);
  g_autoptr (FlameProfile) again = NULL;
  g_autoptr (GError) error = NULL;

  /* That is dot, and then another program. */
  if (g_str_equal (format->id, "png"))
    return;

  flame_profile_write (profile, path, format, NULL, NULL, &error);
  g_assert_no_error (error);
  if (format->read == NULL)
    return;

  /* Only tallies and the weights of samples can add up to more time than a timeline holds. */
  again = flame_profile_read (path, NULL, &error);
  if (again == NULL &&
      !(g_strv_contains ((const char *[]){ "folded", "pprof", "sysprof", NULL }, format->id) &&
        error->code == FLAME_ERROR_TOO_LARGE))
    g_assert_no_error (error);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (FlameProfile) profile = load (data, size);
  const FlameFormat *const *formats = flame_format_list ();

  if (profile == NULL)
    return 0;

  analyse (profile);
  for (guint i = 0; formats[i] != NULL; i++)
    write_and_load (profile, formats[i]);
  return 0;
}
