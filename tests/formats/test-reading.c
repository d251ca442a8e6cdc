#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libflame/formats/io/flame-input.h"
#include "libflame/formats/io/flame-number.h"
#include "tests/formats/files.h"

#define STACKS "main;größe 😀 10\nmain;b 20\n"
#define SCOPES "main 0 30 { größe 😀 0 10 b 10 30 }"

static void
append_gzipped (GByteArray *file, gconstpointer data, gsize size)
{
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 6);
  g_autofree guint8 *packed = g_malloc (size + 1024);
  gsize n_used, n_packed;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (gzip), data, size, packed, size + 1024,
                                        G_CONVERTER_INPUT_AT_END, &n_used, &n_packed, NULL),
                   ==, G_CONVERTER_FINISHED);
  g_byte_array_append (file, packed, n_packed);
}

static const char *
put_gzipped (gconstpointer data, gsize size)
{
  g_autoptr (GByteArray) file = g_byte_array_new ();

  append_gzipped (file, data, size);
  return put_file ("packed", file->data, file->len);
}

static void
test_reads_every_unicode_form (void)
{
  static const char *const forms[] = { "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE" };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (forms); i++)
    {
      gsize size;
      g_autofree char *text = g_convert (i % 2 ? "\uFEFF" STACKS : STACKS, -1, forms[i / 2],
                                         "UTF-8", NULL, &size, NULL);

      assert_loads (put_file ("input", text, size), 0, SCOPES, NULL);
      assert_loads (put_gzipped (text, size), 0, SCOPES, NULL);
    }
}

static void
test_mends_bad_characters (void)
{
  static const char lone_surrogate[] = "\xff\xfe"
                                       "a\0\0\xd8"
                                       "b\0 \0"
                                       "5\0";

  assert_loads (put_file ("input", lone_surrogate, sizeof lone_surrogate - 1), 0, "a\uFFFDb 0 5",
                NULL);
  assert_loads (put_file ("input", "ab\xff;c\0d 5", 9), 0, "ab\uFFFD 0 5 { c\uFFFDd 0 5 }", NULL);
}

static void
test_counts_lines_across_blocks (void)
{
  static const char *const endings[] = { "\n", "\r\n", "\r" };

  for (guint i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      for (guint line = 0; line < 200000; line++)
        g_string_append_printf (text, "a 1%s", endings[i]);
      g_string_append (text, "bad");

      assert_loads (put_file ("input", text->str, -1), 0, "a 0 200000", "*, at line 200001");
    }
}

static void
test_reads_joined_gzip_files (void)
{
  g_autoptr (GByteArray) file = g_byte_array_new ();

  append_gzipped (file, STACKS, 7);
  append_gzipped (file, &STACKS[7], strlen (STACKS) - 7);
  g_byte_array_append (file, (const guint8[4]){ 0 }, 4);
  assert_loads (put_file ("input", file->data, file->len), 0, SCOPES, NULL);
}

static void
test_tells_of_damaged_gzip (void)
{
  g_autoptr (GByteArray) file = g_byte_array_new ();

  append_gzipped (file, STACKS, strlen (STACKS));
  assert_loads (put_file ("input", file->data, file->len - 8), 0, SCOPES, "*stops short*");

  file->data[file->len - 6] ^= 1;
  assert_refused (put_file ("input", file->data, file->len), FLAME_ERROR_INVALID,
                  "its gzip data is damaged before byte *");
}

static void
test_reads_gzipped_flame (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new_large (FLAME_TEST_SHAPE_WIDE, 20000);
  g_autofree char *expected = dump (profile, DUMP_ALL);
  gsize size;
  g_autofree char *file = get_file (save (profile, "a.flame"), &size);

  assert_loads (put_gzipped (file, size), DUMP_ALL, expected, NULL);
}

static void
test_refuses_a_gzip_bomb (void)
{
  g_autofree char *comment = g_strnfill (1 << 20, '#');
  g_autoptr (GByteArray) member = g_byte_array_new ();
  g_autoptr (GByteArray) file = g_byte_array_new ();

  comment[0] = '\n';
  append_gzipped (file, STACKS, strlen (STACKS));
  append_gzipped (member, comment, strlen (comment));
  for (guint i = 0; i < 3000; i++)
    g_byte_array_append (file, member->data, member->len);

  assert_refused (put_file ("input", file->data, file->len), FLAME_ERROR_TOO_LARGE,
                  "it unpacks to more than the limit of 200 times its size*");
}

static void
test_refuses_a_huge_file (void)
{
  const char *path = put_file ("input", STACKS, -1);

  g_assert_no_errno (truncate (path, FLAME_MAX_INPUT_SIZE + 1));
  assert_refused (path, FLAME_ERROR_TOO_LARGE, "it is larger than the limit of 4 GiB");
}

static void
test_says_why_it_cannot_read (void)
{
  assert_refused (scratch ("missing"), FLAME_ERROR_IO, "No such file or directory");
  assert_refused (scratch ("."), FLAME_ERROR_IO, "Is a directory");
  assert_refused (put_file ("a.flame", "", 0), FLAME_ERROR_UNKNOWN_FORMAT, "it is empty");
  assert_refused (put_file ("a.folded", "Notes\nfor version 2\nand so on\n", -1),
                  FLAME_ERROR_UNKNOWN_FORMAT, "*none of the formats*folded*");
  assert_refused ("/dev/zero", FLAME_ERROR_UNKNOWN_FORMAT, "*none of the formats*");
}

#define PUT_BYTES(literal) put_file ("input", literal, sizeof (literal) - 1)

static void
test_names_what_it_does_not_read (void)
{
  assert_refused (PUT_BYTES ("PERFILE2h\0\0\0"), FLAME_ERROR_UNKNOWN_FORMAT,
                  "*perf.data*perf script*");
  assert_refused (PUT_BYTES ("tr\375P\1\4"), FLAME_ERROR_UNKNOWN_FORMAT, "*Tracy*");
  assert_refused (PUT_BYTES ("tlZ\4"), FLAME_ERROR_UNKNOWN_FORMAT, "*Tracy*");
  assert_refused (PUT_BYTES ("\n\2P\1\n\4@\5P\1"), FLAME_ERROR_UNKNOWN_FORMAT,
                  "*Perfetto*traceconv json*");
  assert_refused (PUT_BYTES ("events: Ir\nfn=main\n16 20\n17 5\n"), FLAME_ERROR_UNKNOWN_FORMAT,
                  "*callgrind*KCachegrind*");
}

static void
test_a_name_is_no_magic_number (void)
{
  assert_loads (PUT_BYTES ("PERFILE2 5\n"), 0, "PERFILE2 0 5", NULL);
  assert_loads (PUT_BYTES ("tZst 5\n"), 0, "tZst 0 5", NULL);
  assert_loads (PUT_BYTES ("job 1 2.5: x 5\n"), 0, "job 1 2.5: x 0 5", NULL);
  assert_loads (PUT_BYTES ("job 1 2.5: x: y;z 5\n"), 0, "job 1 2.5: x: y 0 5 { z 0 5 }", NULL);
  assert_loads (PUT_BYTES ("fn=a 5\n"), 0, "fn=a 0 5", NULL);
}

static void
note_progress (double fraction, gpointer fractions)
{
  g_array_append_val (fractions, fraction);
}

static void
test_progress_rises_to_the_end (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new_large (FLAME_TEST_SHAPE_WIDE, 20000);
  g_autoptr (GArray) fractions = g_array_new (FALSE, FALSE, sizeof (double));
  FlameMonitor monitor = { NULL, note_progress, fractions };

  g_object_unref (flame_profile_read (save (profile, "a.flame"), &monitor, NULL));

  g_assert_cmpuint (fractions->len, >, 2);
  for (guint i = 1; i < fractions->len; i++)
    g_assert_cmpfloat (g_array_index (fractions, double, i), >,
                       g_array_index (fractions, double, i - 1));
  g_assert_cmpfloat (g_array_index (fractions, double, fractions->len - 1), ==, 1);
}

static void
cancel_on_second_call (double fraction, gpointer cancellable)
{
  static guint n_calls;

  g_assert_cmpfloat (fraction, <, 0);
  if (++n_calls == 2)
    g_cancellable_cancel (cancellable);
}

static void
test_cancels_on_a_silent_pipe (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  FlameMonitor monitor = { cancellable, cancel_on_second_call, cancellable };
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (mkfifo (scratch ("fifo"), 0600));
  g_assert_null (flame_profile_read (scratch ("fifo"), &monitor, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_load_prints_warnings (void)
{
  if (g_test_subprocess ())
    {
      g_object_unref (flame_profile_load (put_file ("input", STACKS "bad\n", -1), NULL));
      return;
    }

  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_passed ();
  g_test_trap_assert_stderr ("*flame-profiler: *input*skipped 1 unreadable line, at line 3\n*");
}

static void
test_numbers_are_exact (void)
{
  static const struct
  {
    const char *text;
    gint64 value;
  } good[] = {
    { "0", 0 },
    { "-1.5", -1500 },
    { "+.25", 250 },
    { "7.", 7000 },
    { "0.0004999", 0 },
    { "0.0005", 1 },
    { "1.5E2", 150000 },
    { "1e-3", 1 },
    { "0e999999999999", 0 },
    { "1e-999999", 0 },
    { "1700000000123456.789", G_GINT64_CONSTANT (1700000000123456789) },
    { "0.3333333333333333333333333333333", 333 },
  };
  static const char *const bad[] = { "",     "-",  ".",  "1,5", "1e",   "1e+",
                                     "0x10", " 1", "1 ", "nan", "1e16", "99999999999999999999999" };
  gint64 value;

  for (guint i = 0; i < G_N_ELEMENTS (good); i++)
    {
      g_assert_true (
          flame_slice_to_fixed ((FlameSlice){ good[i].text, strlen (good[i].text) }, 3, &value));
      g_assert_cmpint (value, ==, good[i].value);
    }

  for (guint i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_false (flame_slice_to_fixed ((FlameSlice){ bad[i], strlen (bad[i]) }, 3, &value));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/reading/reads-every-unicode-form", test_reads_every_unicode_form);
  g_test_add_func ("/reading/mends-bad-characters", test_mends_bad_characters);
  g_test_add_func ("/reading/counts-lines-across-blocks", test_counts_lines_across_blocks);
  g_test_add_func ("/reading/reads-joined-gzip-files", test_reads_joined_gzip_files);
  g_test_add_func ("/reading/tells-of-damaged-gzip", test_tells_of_damaged_gzip);
  g_test_add_func ("/reading/reads-gzipped-flame", test_reads_gzipped_flame);
  g_test_add_func ("/reading/refuses-a-gzip-bomb", test_refuses_a_gzip_bomb);
  g_test_add_func ("/reading/refuses-a-huge-file", test_refuses_a_huge_file);
  g_test_add_func ("/reading/says-why-it-cannot-read", test_says_why_it_cannot_read);
  g_test_add_func ("/reading/names-what-it-does-not-read", test_names_what_it_does_not_read);
  g_test_add_func ("/reading/a-name-is-no-magic-number", test_a_name_is_no_magic_number);
  g_test_add_func ("/reading/progress-rises-to-the-end", test_progress_rises_to_the_end);
  g_test_add_func ("/reading/cancels-on-a-silent-pipe", test_cancels_on_a_silent_pipe);
  g_test_add_func ("/reading/load-prints-warnings", test_load_prints_warnings);
  g_test_add_func ("/reading/numbers-are-exact", test_numbers_are_exact);

  return g_test_run ();
}
