#include "libflame/formats/io/flame-input.h"
#include "libflame/formats/native/flame-native.h"
#include "tests/formats/files.h"

#define FIXTURE g_test_get_filename (G_TEST_DIST, "fixtures", "flame", "version-1.flame", NULL)
#define PACKED_FIXTURE \
  g_test_get_filename (G_TEST_DIST, "fixtures", "flame", "version-2.flame", NULL)

#define LABEL "'flags': <@u 0>, 'labels': <[(@u 0, @u 0)]>, 'text': <[byte 0x61, 0, 0]>"
#define THREAD(entries) "{" LABEL ", 'threads': <[{'pid': <@x 1>, 'tid': <@x 1>, " entries "}]>}"
#define PATHS(parent, label) "'paths': <@a(uuxxxxxx) [(" #parent ", " #label ", 1, 1, 9, 9, 0, 0)]>"

/* A file with a sound header, @index in GVariant's text form, and one event or none. */
static const char *
put_flame (const char *index, const FlameEvent *event)
{
  g_autoptr (GVariant) entries = g_variant_ref_sink (g_variant_new_parsed (index));
  FlameNativeHeader header = { .version = 1, .index_size = g_variant_get_size (entries) };
  gsize padded_size = flame_native_pad (header.index_size);
  g_autofree char *file = g_malloc0 (sizeof header + padded_size + sizeof *event);

  g_variant_store (entries, file + sizeof header);
  if (event != NULL)
    memcpy (file + sizeof header + padded_size, event, sizeof *event);

  memcpy (header.magic, FLAME_NATIVE_MAGIC, sizeof header.magic);
  header.length = padded_size + (event != NULL ? sizeof *event : 0);
  flame_checksum_add (&header.checksum, file + sizeof header, header.length);
  memcpy (file, &header, sizeof header);
  return put_file ("input", file, sizeof header + header.length);
}

static void
test_reads_version_1 (void)
{
  g_autoptr (FlameProfile) profile = load (FIXTURE);
  const FlameTally *tiny = &profile->threads[0]->paths[3].tally;

  assert_loads (
      FIXTURE, DUMP_ALL & ~DUMP_TALLIES,
      "started_at_us=1700000000000000 duration_ns=200000000 min_duration_ns=1000000 "
      "stall_ns=50000000 n_missing_processes=0 sample_rate=0 n_computing_samples=0 "
      "unsampled_ns=0 range_start_ns=0 range_end_ns=0 flags=1 [editor 100/main 100 main] "
      "n_threads=1 n_dropped=7 "
      "dropped_until_ns=1000000 n_iterations=40 busy_ns=120000000 idle_ns=80000000 n_stalls=1 "
      "stalled_ns=80000000 undated_stall_ns=0 open 2000 20000 { read 3000 9000 } "
      "[SLOT] on_save @editor.c:42 100000 179000 flags=1 cpu=30000000 "
      "<loop> iteration 30000 35000 <frame> frame 31000 36000 flags=8 <phase> paint 32000 37000 "
      "<mark> saved 33000 33000 <span> download 34000 39000 <counter> queue 35000 35000 2.5 | "
      "[indexer 200 was killed by signal 9/pool 201] n_threads=1 n_dropped=0 dropped_until_ns=0 "
      "n_iterations=0 busy_ns=0 idle_ns=0 n_stalls=0 stalled_ns=0 undated_stall_ns=0 übersetzen "
      "5000 15000 "
      "<stall> 80 ms, waiting, in write_backup (calling fsync) ← on_save cpu=30000000 100000 "
      "180000",
      NULL);

  g_assert_cmpint (tiny->n_calls, ==, 1);
  g_assert_cmpint (tiny->n_kept, ==, 0);
  g_assert_cmpint (tiny->total_ns, ==, 500000);
}

/* A recording of a C++ program, whose loop waits for a lock. */
static void
test_reads_version_2 (void)
{
  const char *path = PACKED_FIXTURE;
  g_autoptr (FlameProfile) profile = load (path);
  const FlameLabel *label = profile->labels;
  g_autofree char *samples = dump_samples (profile, 0);

  assert_loads (
      path, DUMP_ALL & ~DUMP_TALLIES,
      "started_at_us=1798218431124093 duration_ns=465677699 min_duration_ns=1000000 "
      "stall_ns=50000000 n_missing_processes=0 sample_rate=100 n_computing_samples=26 "
      "unsampled_ns=31569192 range_start_ns=0 range_end_ns=0 flags=8 [editor 29497/main 29497 "
      "main] n_threads=1 n_dropped=0 "
      "dropped_until_ns=0 n_iterations=2 busy_ns=266773305 idle_ns=30373406 n_stalls=1 "
      "stalled_ns=266730121 undated_stall_ns=0 open @editor.cpp:13 11332.106 168281.936 "
      "on_save @editor.cpp:12 178592.799 445280.808 <loop> main loop 178560.1 445290.222 | "
      "[editor 29497/indexer 29513] n_threads=1 n_dropped=0 dropped_until_ns=0 n_iterations=0 "
      "busy_ns=0 idle_ns=0 n_stalls=0 stalled_ns=0 undated_stall_ns=0 <stall> 267 ms, waiting for "
      "a lock, in "
      "read_cache ← on_save; held by indexer, in hash ← rebuild_cache ← index cpu=201410 178560.1 "
      "445290.222",
      NULL);
  assert_matches (samples, "_start;*;main;text::parse;hash 60000, *;read_cache;* 261601.3 | "
                           "clone3;start_thread;index;rebuild_cache;hash 30000, *");

  while (!g_str_equal (label->name, "text::parse"))
    g_assert_true (++label < profile->labels + profile->n_labels);
  g_assert_cmpstr (label->full_name, ==, "void text::parse<long>(long)");
  g_assert_cmpstr (profile->modules[1].build_id, ==, "26b1cf97a26cf2d410ee7d03606c4fbcc5e63242");
  g_assert_cmpint (flame_event_get_duration (&profile->threads[0]->startup->event), ==, 168346502);
}

static void
test_notices_any_changed_byte (void)
{
  gsize size;
  g_autofree char *file = get_file (FIXTURE, &size);

  for (gsize i = 0; i < size; i += i < sizeof (FlameNativeHeader) ? 1 : 7)
    {
      file[i] ^= 1 << i % 8;
      g_assert_null (flame_profile_read (put_file ("input", file, size), NULL, NULL));
      file[i] ^= 1 << i % 8;
    }
}

static void
test_says_how_it_is_damaged (void)
{
  gsize size;
  g_autofree char *file = get_file (FIXTURE, &size);

  assert_refused (put_file ("input", file, 20), FLAME_ERROR_INVALID, "*ends at byte 20, inside*");
  assert_refused (put_file ("input", file, 100), FLAME_ERROR_INVALID, "*ends at byte 100 of 2472");
  assert_refused (put_file ("input", file, size + 1), FLAME_ERROR_INVALID, "*after its end*");

  file[500]++;
  assert_refused (put_file ("input", file, size), FLAME_ERROR_INVALID, "*checksum");
  file[6] = '\n';
  assert_refused (put_file ("input", file, size), FLAME_ERROR_INVALID, "*copied as text");
}

static void
test_packs_the_index (void)
{
  g_autoptr (FlameProfile) profile = load (PACKED_FIXTURE);
  const char *path = put_file ("packed.flame", "", 0);
  g_autofree FlameNativeHeader *header = NULL;
  gsize size;

  g_assert_true (flame_profile_save (profile, path, NULL));
  header = (FlameNativeHeader *) get_file (path, &size);
  g_assert_cmpuint (2 * header->index_size, <, header->unpacked_size);

  header->unpacked_size++;
  assert_refused (put_file ("input", header, size), FLAME_ERROR_INVALID, "*in its index*");
  header->unpacked_size -= 2;
  assert_refused (put_file ("input", header, size), FLAME_ERROR_INVALID, "*in its index*");
  header->unpacked_size = FLAME_NATIVE_MAX_UNPACKED_SIZE + 1;
  assert_refused (put_file ("input", header, size), FLAME_ERROR_INVALID, "*its header*");
}

static void
test_refuses_other_versions (void)
{
  gsize size;
  g_autofree FlameNativeHeader *header = (FlameNativeHeader *) get_file (FIXTURE, &size);

  header->version = 3;
  assert_refused (put_file ("input", header, size), FLAME_ERROR_TOO_NEW, "*version 3*newer one");
  header->version = GUINT32_SWAP_LE_BE (1);
  assert_refused (put_file ("input", header, size), FLAME_ERROR_UNSUPPORTED, "*byte order*");
}

static void
test_ignores_what_later_versions_add (void)
{
  FlameEvent event = { 1000, 2000, .id = 1 };

  assert_loads (put_flame (THREAD (PATHS (0, 1) ", 'rows': <[@t 1]>, 'colour': <'red'>"), &event),
                DUMP_TRACKS, "a 1 2", NULL);
  assert_loads (put_flame (THREAD ("'tracks': <@a(tt) [(99, 1)]>"), &event), DUMP_TRACKS, "", NULL);
}

static void
test_checks_every_index (void)
{
  static const struct
  {
    const char *index;
    FlameEvent event;
    const char *message;
  } files[] = {
    { "{'flags': <@u 0>, 'labels': <[(@u 0, @u 0)]>}", { 0 }, "*“labels”*" },
    { THREAD (PATHS (1, 1)), { 0 }, "*“paths”*" },
    { THREAD (PATHS (0, 2)), { 0 }, "*“paths”*" },
    { THREAD (PATHS (0, 1)), { 0 }, "*“threads”*" },
    { THREAD (PATHS (0, 1) ", 'rows': <[@t 2]>"), { 0, 1, .id = 1 }, "*“rows”*" },
    { THREAD (PATHS (0, 1) ", 'rows': <[@t 1]>"), { 0, 1, .id = 2 }, "*“rows”*" },
    { THREAD (PATHS (0, 1) ", 'rows': <[@t 1]>"), { 2, 1, .id = 1 }, "*“rows”*" },
    { THREAD ("'tracks': <@a(tt) [(0, 1)]>"), { 0, 1, .id = 2 }, "*“tracks”*" },
    { THREAD ("'stalls': <[{'event': <@(xxxuu) (0, 1, 0, 0, 0)>, 'frames': <[@u 2]>}]>"),
      { 0 },
      "*“stalls”*" },
    { THREAD ("'samples': <@a(xxuuuu) [(0, 1, 0, 1, 0, 0)]>"), { 0 }, "*“samples”*" },
    { THREAD ("'samples': <@a(xxuuuu) [(0, 1, 1, 0, 0, 0)]>"), { 0 }, "*“samples”*" },
    { "{" LABEL ", 'frames': <@a(tuuuu) [(0, 1, 1, 0, 0)]>}", { 0 }, "*“frames”*" },
    { "{" LABEL ", 'frames': <@a(tuuuu) [(0, 0, 2, 0, 0)]>}", { 0 }, "*“frames”*" },
    { "{" LABEL ", 'frames': <@a(tuuuu) [(0, 0, 1, 0, 0)]>, 'stacks': <@a(uu) [(1, 1)]>}",
      { 0 },
      "*“stacks”*" },
    { "{" LABEL ", 'frames': <@a(tuuuu) [(0, 0, 1, 0, 0)]>, 'stacks': <@a(uu) [(0, 2)]>}",
      { 0 },
      "*“stacks”*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    assert_refused (put_flame (files[i].index, &files[i].event), FLAME_ERROR_INVALID,
                    files[i].message);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/native/reads-version-1", test_reads_version_1);
  g_test_add_func ("/native/reads-version-2", test_reads_version_2);
  g_test_add_func ("/native/notices-any-changed-byte", test_notices_any_changed_byte);
  g_test_add_func ("/native/says-how-it-is-damaged", test_says_how_it_is_damaged);
  g_test_add_func ("/native/packs-the-index", test_packs_the_index);
  g_test_add_func ("/native/refuses-other-versions", test_refuses_other_versions);
  g_test_add_func ("/native/ignores-what-later-versions-add", test_ignores_what_later_versions_add);
  g_test_add_func ("/native/checks-every-index", test_checks_every_index);

  return g_test_run ();
}
