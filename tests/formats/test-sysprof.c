/* What we read comes from Sysprof's own writer, and what we write goes to its own reader. */

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sysprof-capture.h>
#include <unistd.h>

#include "libflame/model/flame-builder.h"
#include "tests/formats/files.h"

#define MS FLAME_NS_PER_MS
#define PID 12

/* Earlier than the capture's own start, so times count from here. */
static gint64 t0;

static SysprofCaptureWriter *
begin_capture (void)
{
  SysprofCaptureWriter *writer;

  t0 = SYSPROF_CAPTURE_CURRENT_TIME - FLAME_NS_PER_S;
  writer = sysprof_capture_writer_new (scratch ("input"), 0);
  sysprof_capture_writer_add_process (writer, t0, -1, PID, "/opt/app --password=secret");
  sysprof_capture_writer_add_process (writer, t0, -1, 99, "idle");
  return writer;
}

static const char *
end_capture (SysprofCaptureWriter *writer)
{
  g_assert_true (sysprof_capture_writer_flush (writer));
  sysprof_capture_writer_unref (writer);
  return scratch ("input");
}

static void
add_file (SysprofCaptureWriter *writer, const char *path, gconstpointer data, gsize size)
{
  sysprof_capture_writer_add_file (writer, t0, -1, -1, path, FALSE, data, size / 2);
  sysprof_capture_writer_add_file (writer, t0, -1, -1, path, TRUE, (const guint8 *) data + size / 2,
                                   size - size / 2);
}

static void
add_symbols (SysprofCaptureWriter *writer)
{
  static const char kallsyms[] = "ffffffff81000000 T clear_page\nffffffff81000100 t last\t[mod]\n";
  const struct
  {
    struct
    {
      guint64 first, last;
      guint32 pid, name, tag, padding;
    } symbols[3];
    char names[16];
  } file = { { { 0x1000, 0x10ff, PID, 96 }, { 0x2000, 0x20ff, PID + 1, 101 } }, "main\0other" };
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 6);
  char packed[256];
  gsize n_used, n_packed;

  g_converter_convert (G_CONVERTER (gzip), kallsyms, strlen (kallsyms), packed, sizeof packed,
                       G_CONVERTER_INPUT_AT_END, &n_used, &n_packed, NULL);
  add_file (writer, "__symbols__", &file, sizeof file);
  add_file (writer, "/proc/kallsyms.gz", packed, n_packed);
}

static const char *
put_samples (void)
{
  SysprofCaptureWriter *writer = begin_capture ();
  const SysprofCaptureAddress chain[] = {
    PERF_CONTEXT_KERNEL,
    0xffffffff81000010,
    PERF_CONTEXT_USER,
    0x2010,
    sysprof_capture_writer_add_jitmap (writer, "onClick"),
    0x1010,
  };

  sysprof_capture_writer_add_map (writer, t0, -1, PID, 0x2000, 0x3000, 0x500, 1, "/lib/libz.so");
  for (guint i = 0; i < 3; i++)
    sysprof_capture_writer_add_sample (writer, t0 + 2 * MS * i, 0, PID, PID, chain, 6);
  sysprof_capture_writer_add_sample (writer, t0, 1, PID, 14, &(SysprofCaptureAddress){ 0x9000 }, 1);
  add_symbols (writer);
  return end_capture (writer);
}

static void
test_names_samples_from_the_capture (void)
{
  const char *path = put_samples ();
  g_autoptr (FlameProfile) profile = load (path);

  assert_samples (path, DUMP_IDS,
                  "[app 12/ 12 main] main;onClick;[libz.so];clear_page 6000 | "
                  "[app 12/ 14] [unknown] 2000",
                  NULL);
  g_assert_cmpuint (profile->info.flags, ==, FLAME_PROFILE_ESTIMATED);
  g_assert_cmpuint (profile->n_processes, ==, 1);
  g_assert_cmpint (profile->threads[0]->samples[2].time_ns, ==, 4 * MS);
}

/* The library of this version cannot write a build id, so it goes in as a part of the path. */
static void
test_frames_keep_build_ids (void)
{
  SysprofCaptureWriter *writer = begin_capture ();
  const SysprofCaptureAddress chain[] = { 0x2010, 0x2020 };
  g_autoptr (FlameProfile) profile = NULL;
  g_autofree char *file = NULL;
  const FlameStack *stack;
  gsize size;

  sysprof_capture_writer_add_map (writer, t0, -1, PID, 0x2000, 0x3000, 0x500, 1,
                                  "/opt/app|@0123456789abcdef");
  sysprof_capture_writer_add_sample (writer, t0, 0, PID, PID, chain, 2);
  file = get_file (end_capture (writer), &size);
  *(char *) memmem (file, size, "|@0123", 6) = '\0';
  profile = load (put_file ("newer", file, size));
  stack = &profile->stacks[profile->threads[0]->samples[0].stack];

  assert_warning (profile, "*symbolize*");
  g_assert_cmpstr (profile->modules[1].path, ==, "/opt/app");
  g_assert_cmpstr (profile->modules[1].build_id, ==, "0123456789abcdef");
  g_assert_cmphex (profile->frames[stack->frame].address, ==, 0x510 | FLAME_ADDRESS_IS_OFFSET);
  g_assert_cmphex (profile->frames[profile->stacks[stack->caller].frame].address, ==,
                   0x51f | FLAME_ADDRESS_IS_OFFSET);
}

static void
test_gtk_marks_become_frames (void)
{
  SysprofCaptureWriter *writer = begin_capture ();

  sysprof_capture_writer_add_mark (writer, t0 + MS, -1, PID, 2 * MS, "GTK", "frameclock layout",
                                   "");
  sysprof_capture_writer_add_mark (writer, t0, -1, PID, 5 * MS, "GTK", "frameclock cycle", "");
  sysprof_capture_writer_add_mark (writer, t0 + 9 * MS, -1, PID, 30 * MS, "GTK", "Frameclock cycle",
                                   "");
  assert_loads (end_capture (writer), DUMP_TRACKS | DUMP_DETAILS,
                "<frame> frame 0 5000 <frame> frame 9000 39000 flags=8 <phase> layout 1000 3000",
                "*late at 60 Hz");
}

static void
test_reads_marks_and_counters (void)
{
  SysprofCaptureWriter *writer = begin_capture ();
  const SysprofCaptureCounter counters[] = {
    { "Memory", "Used", .id = 1, .type = SYSPROF_CAPTURE_COUNTER_INT64 },
    { "CPU", "Load", .id = 2, .type = SYSPROF_CAPTURE_COUNTER_DOUBLE },
  };

  sysprof_capture_writer_add_mark (writer, t0, -1, PID, 5000, "GLib", "dispatch", "idle");
  sysprof_capture_writer_add_mark (writer, t0 + 1000, -1, PID, 0, "", "saved", "");
  g_assert_cmpuint (sysprof_capture_writer_request_counter (writer, 2), ==, 1);
  sysprof_capture_writer_define_counters (writer, t0, -1, -1, counters, 2);
  sysprof_capture_writer_set_counters (
      writer, t0 + 2000, -1, -1, (const guint[]){ 1, 2 },
      (const SysprofCaptureCounterValue[]){ { 7 }, { .vdbl = 0.5 } }, 2);
  assert_loads (end_capture (writer), DUMP_TRACKS,
                "<mark> saved 1 1 <span> GLib: dispatch 0 5 "
                "<counter> CPU: Load 2 2 0.5 <counter> Memory: Used 2 2 7",
                "*left out the messages of marks (1 in all)");
}

static void
test_cuts_a_mark_from_long_ago (void)
{
  SysprofCaptureWriter *writer = begin_capture ();
  g_autoptr (FlameProfile) profile = NULL;
  const FlameEvent *span;

  sysprof_capture_writer_add_mark (writer, t0 - 11 * FLAME_NS_PER_S, -1, PID, 13 * FLAME_NS_PER_S,
                                   "gtk", "mapped window", "");
  profile = load (end_capture (writer));
  span = flame_series_get (profile->threads[0]->tracks[0].events, 0);

  assert_warning (profile, "*cut marks*(1 in all)");
  g_assert_cmpint (span->start_ns, ==, 0);
  g_assert_cmpint (span->end_ns, <, 12 * FLAME_NS_PER_S);
  g_assert_cmpuint (span->flags, ==, FLAME_EVENT_CUT);
}

static void
test_reads_on_after_a_newer_record (void)
{
  SysprofCaptureWriter *writer = begin_capture ();
  g_autofree char *file = NULL;
  gsize size;

  sysprof_capture_writer_add_mark (writer, t0, -1, PID, 0, "", "saved", "");
  file = get_file (end_capture (writer), &size);
  ((SysprofCaptureFrame *) (file + sizeof (SysprofCaptureFileHeader)))->type = 99;
  assert_loads (put_file ("newer", file, size), DUMP_TRACKS, "<mark> saved 0 0",
                "*other kinds of record (1 in all)");
}

static void
test_tells_of_damage (void)
{
  gsize size;
  g_autofree char *file = get_file (put_samples (), &size);
  g_autoptr (FlameProfile) cut = load (put_file ("cut", file, size - 4));
  g_autofree char *longer = NULL;

  g_assert_true (cut->info.flags & FLAME_PROFILE_INCOMPLETE);
  assert_matches (cut->warnings[g_strv_length (cut->warnings) - 1], "*stops short*");
  g_assert_no_errno (truncate (scratch ("input"), size + 1000));
  assert_samples (scratch ("input"), 0, "main;onClick;[libz.so];clear_page 6000 | [unknown] 2000",
                  NULL);
  longer = get_file (scratch ("input"), NULL);
  longer[size + 500] = 1;
  assert_samples (put_file ("longer", longer, size + 1000), 0,
                  "main;onClick;[libz.so];clear_page 6000 | [unknown] 2000",
                  "*is damaged at byte *");
  assert_refused (put_file ("cut", file, 100), FLAME_ERROR_INVALID,
                  "it stops short, in its header");

  ((SysprofCaptureFrame *) (file + sizeof (SysprofCaptureFileHeader)))->len++;
  assert_refused (put_file ("odd", file, size), FLAME_ERROR_INVALID, "it is damaged at byte 256");
  ((SysprofCaptureFileHeader *) file)->little_endian ^= 1;
  assert_refused (put_file ("swapped", file, size), FLAME_ERROR_UNSUPPORTED, "*other byte order");
}

static FlameProfile *
make_profile (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, PID, PID);
  guint32 load_label = flame_builder_add_label (
      builder, "a name that is too long for a mark of Sysprof", NULL, 0, 0);
  guint32 outer = flame_builder_add_named_stack (
      builder, 0, flame_builder_add_label (builder, "main", NULL, 0, 0));
  guint32 inner = flame_builder_add_named_stack (
      builder, outer, flame_builder_add_label (builder, "parse", NULL, 0, 0));
  const FlameSample samples[] = {
    { 0, MS, .stack = outer, .state = FLAME_SAMPLE_COMPUTING },
    { MS, 3 * MS, .stack = inner, .state = FLAME_SAMPLE_COMPUTING },
    { 4 * MS, MS / 2, .stack = outer, .state = FLAME_SAMPLE_COMPUTING },
    { 5 * MS, 3 * MS / 2, .stack = outer, .state = FLAME_SAMPLE_COMPUTING },
    { 7 * MS, 50 * MS, .stack = inner, .state = FLAME_SAMPLE_WAITING },
  };

  flame_builder_set_process (builder, &(FlameProcess){ PID, "my app" });
  flame_thread_builder_add_call (
      thread,
      &(FlameEvent){ 0, 9 * MS, .id = flame_thread_builder_add_path (thread, 0, load_label) });
  flame_thread_builder_add_event (thread, FLAME_TRACK_FRAMES,
                                  &(FlameEvent){ 0, 9 * MS, .flags = FLAME_EVENT_LATE });
  flame_thread_builder_add_event (thread, FLAME_TRACK_COUNTER,
                                  &(FlameEvent){ MS, MS, .value = 2.5, .id = load_label });
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    flame_thread_builder_add_sample (thread, &samples[i]);
  return flame_builder_build (builder);
}

static void
test_sysprof_reads_our_export (void)
{
  g_autoptr (FlameProfile) profile = make_profile ();
  SysprofCaptureReader *reader = sysprof_capture_reader_new (save (profile, "a.syscap"));
  gint64 start_ns = sysprof_capture_reader_get_start_time (reader);
  g_autoptr (GString) seen = g_string_new (NULL);
  SysprofCaptureFrameType type;

  g_assert_cmpint (sysprof_capture_reader_get_end_time (reader) - start_ns, ==, 9 * MS);
  while (sysprof_capture_reader_peek_type (reader, &type))
    if (type == SYSPROF_CAPTURE_FRAME_SAMPLE)
      g_string_append_printf (seen, "%u ",
                              sysprof_capture_reader_read_sample (reader)->n_addrs - 1);
    else if (type == SYSPROF_CAPTURE_FRAME_MARK)
      g_string_append_printf (seen, "%s ", sysprof_capture_reader_read_mark (reader)->group);
    else if (type == SYSPROF_CAPTURE_FRAME_CTRSET)
      g_string_append_printf (
          seen, "%g", sysprof_capture_reader_read_counter_set (reader)->values[0].values[0].vdbl);
    else
      g_assert_true (sysprof_capture_reader_skip (reader));

  g_assert_cmpstr (seen->str, ==, "flame.scope 1 2 2 1 flame.frame 2.5");
  sysprof_capture_reader_unref (reader);
}

static void
test_our_export_comes_back (void)
{
  g_autoptr (FlameProfile) profile = make_profile ();
  const char *path = save (profile, "a.syscap");

  assert_samples (path, DUMP_IDS, "[my app 12/ 12 main] main 3000, main;parse 3000", NULL);
  assert_loads (path, DUMP_TRACKS | DUMP_DETAILS,
                "<frame> frame 0 9000 flags=8 "
                "<span> a name that is too long for a mark of Sysprof 0 9000 "
                "<counter> a name that is too long for a mark of Sysprof 1000 1000 2.5",
                NULL);
}

static void
test_a_limit_on_file_size_raises_no_signal (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new_large (FLAME_TEST_SHAPE_WIDE, 20000);
  g_autoptr (GError) error = NULL;
  const char *path = scratch ("a.syscap");
  struct rlimit before;

  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &before));
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 500000, before.rlim_max }));
  flame_profile_save (profile, path, &error);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &before));
  g_assert_error (error, FLAME_ERROR, FLAME_ERROR_IO);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/sysprof/names-samples-from-the-capture", test_names_samples_from_the_capture);
  g_test_add_func ("/sysprof/frames-keep-build-ids", test_frames_keep_build_ids);
  g_test_add_func ("/sysprof/gtk-marks-become-frames", test_gtk_marks_become_frames);
  g_test_add_func ("/sysprof/reads-marks-and-counters", test_reads_marks_and_counters);
  g_test_add_func ("/sysprof/cuts-a-mark-from-long-ago", test_cuts_a_mark_from_long_ago);
  g_test_add_func ("/sysprof/reads-on-after-a-newer-record", test_reads_on_after_a_newer_record);
  g_test_add_func ("/sysprof/tells-of-damage", test_tells_of_damage);
  g_test_add_func ("/sysprof/sysprof-reads-our-export", test_sysprof_reads_our_export);
  g_test_add_func ("/sysprof/our-export-comes-back", test_our_export_comes_back);
  g_test_add_func ("/sysprof/a-limit-on-file-size-raises-no-signal",
                   test_a_limit_on_file_size_raises_no_signal);

  return g_test_run ();
}
