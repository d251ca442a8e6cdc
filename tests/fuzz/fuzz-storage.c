/* A process's storage as another process sees it. The input is a list of changes to a real one:
 * half of them are made before a first reading, and the rest before a second. */

#include "libflame/analysis/flame-findings.h"
#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/collect/flame-reader.h"
#include "libflame/flame-lifecycle.h"
#include "libflame/formats/flame-format.h"
#include "libflame/record/flame-hooks.h"
#include "libflame/record/stacks/flame-sample-log.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct __attribute__ ((packed))
{
  guint8 region; /* past the last one: the control block */
  guint16 place; /* in half words */
  guint32 mask;
} Change;

static void
pass_ms (int ms)
{
  flame_clock_advance (&flame_runtime.control->clock, ms * 1000000);
}

/* Enough samples for their ring to wrap, so that the first stall gets shares. */
static void
stall (gpointer data)
{
  static const FlameBacktrace backtrace = { .frames = { { .address = 1 }, { .address = 2 } },
                                            .n_frames = 2,
                                            .n_outer = 1 };
  FLAME_SCOPE ("stall");

  pass_ms (30);
  FLAME_STORE (flame_sample_log_get_figures ()->rate, 1000);
  for (int i = 0; i < 300; i++)
    flame_sample_log_add (flame_sample_log_describe (&backtrace, 2, FLAME_STORED_COMPUTING + i % 6),
                          flame_runtime_now (), 1000);
  pass_ms (30);
}

static gpointer
record_some (gpointer data)
{
  FLAME_PROFILE_SLOT ();

  for (int i = 0; i < 5; i++)
    {
      FLAME_SCOPE_DYNAMIC (i % 2 ? "odd" : "even");
      FlameToken span = flame_span_begin ("span");

      pass_ms (i);
      flame_mark ("mark");
      flame_counter_set ("counter", i);
      flame_span_end (i > 0 ? span : 0);
    }
  return NULL;
}

static void
record_original (void)
{
  FlameSettings settings = FLAME_SETTINGS_DEFAULT;

  settings.buffer_size = FLAME_MIN_BUFFER_SIZE;
  settings.record_from_launch = settings.scripted_clock = settings.cpu_time = TRUE;
  flame_lifecycle_start (&settings);

  flame_scope_begin ("open");
  record_some (NULL);
  g_thread_join (g_thread_new ("other", record_some, NULL));
  for (int i = 0; i < 2; i++)
    {
      g_idle_add_once (stall, NULL);
      g_main_context_iteration (NULL, FALSE);
    }
  flame_session_remove (flame_runtime.session);
}

static void
copy_original (int fd)
{
  const FlameStorage *storage = flame_runtime.storage;

  g_assert_cmpint (ftruncate (fd, storage->geometry.size), ==, 0);
  for (FlameRegionId id = 0; id < FLAME_N_REGIONS; id++)
    g_assert_cmpint (pwrite (fd, flame_storage_get (storage, id, 0), storage->reserved[id],
                             storage->geometry.regions[id].offset),
                     >, 0);
}

static void
apply (const Change *changes, gsize n_changes, int fd, FlameControl *control)
{
  const FlameGeometry *geometry = &flame_runtime.storage->geometry;

  for (const Change *change = changes; change < changes + n_changes; change++)
    {
      guint region = change->region % (FLAME_N_REGIONS + 1);
      gsize offset = change->place * sizeof (guint32);
      guint32 value = 0;

      if (region == FLAME_N_REGIONS)
        {
          memcpy (&value, (char *) control + offset % sizeof *control, sizeof value);
          value ^= change->mask;
          memcpy ((char *) control + offset % sizeof *control, &value, sizeof value);
        }
      else
        {
          offset =
              geometry->regions[region].offset + offset % flame_runtime.storage->reserved[region];
          g_assert_cmpint (pread (fd, &value, sizeof value, offset), >, 0);
          value ^= change->mask;
          g_assert_cmpint (pwrite (fd, &value, sizeof value, offset), >, 0);
        }
    }
}

/* Whatever was read has to be a profile that the rest of the program can use. */
static void
use (FlameProfile *profile)
{
  g_array_unref (flame_stalls_list (profile));
  flame_summary_unref (flame_summary_new (profile));
  g_strfreev (flame_profile_get_notes (profile));
  flame_table_unref (flame_table_new (profile, NULL));
  g_assert_true (flame_profile_write (profile, "/dev/null", flame_format_for_id ("trace", NULL),
                                      NULL, NULL, NULL));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autoptr (FlameSymbols) symbols = flame_symbols_new ();
  FlameReader *reader = flame_reader_new (builder, getpid ());
  gsize n_changes = size / sizeof (Change);
  int fd = memfd_create ("storage", 0);
  FlameMoment moment;

  if (flame_runtime.control == NULL)
    record_original ();

  moment = (FlameMoment){ *flame_runtime.control, flame_runtime_now (), symbols };
  copy_original (fd);

  for (gsize round = 0; round < 2; round++)
    {
      g_autoptr (FlameProfile) profile = NULL;
      FlameProcess process;

      apply ((const Change *) data + round * (n_changes / 2), (n_changes + round) / 2, fd,
             &moment.control);
      flame_reader_read (reader, &moment, NULL, fd, round == 0);
      process = flame_reader_describe (reader, TRUE);
      flame_builder_set_process (builder, &process);
      profile = flame_builder_build (builder);
      use (profile);
    }

  flame_reader_free (reader);
  close (fd);
  return 0;
}
