#include "tests/formats/files.h"

/* Files are spelt out here by the numbers of their fields, as "1 { 1 5 } 6 'text'", so that they do
 * not depend on our own description of the format. */

#define TEXTS                                                                        \
  "6 '' 6 'samples' 6 'count' 6 'cpu' 6 'milliseconds' 6 'main' 6 'parse' 6 'next' " \
  "6 '/opt/app' 6 'a.go' 6 'space' 6 'bytes' "
#define CODE                                                                  \
  "3 { 1 7 2 4096 4 16 5 8 } "                                                \
  "5 { 1 1 2 5 } 5 { 1 2 2 6 4 9 5 40 } 5 { 1 900 3 7 } "                     \
  "4 { 1 1 2 7 4 { 1 1 } } 4 { 1 50 2 7 3 4100 4 { 1 900 } 4 { 1 2 2 44 } } " \
  "4 { 1 3 2 7 } "
#define COUNT "1 { 1 1 2 2 } "
#define CPU "1 { 1 3 2 4 } "
#define SPACE "1 { 1 10 2 11 } "

static void
append_varint (GString *file, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (file, (char) (value | 0x80));
  g_string_append_c (file, (char) value);
}

static GString *
encode (char ***words)
{
  GString *file = g_string_new (NULL);

  for (const char *word; (word = **words) != NULL && (++*words, word[0] != '}');)
    if (word[0] != '\0')
      {
        const char *value = *(*words)++;
        g_autoptr (GString) content = value[0] == '{' ? encode (words)
                                      : value[0] == '\''
                                          ? g_string_new_len (value + 1, strlen (value) - 2)
                                          : NULL;

        append_varint (file, g_ascii_strtoull (word, NULL, 10) * 8 + (content != NULL ? 2 : 0));
        append_varint (file,
                       content != NULL ? (gint64) content->len : g_ascii_strtoll (value, NULL, 10));
        if (content != NULL)
          g_string_append_len (file, content->str, content->len);
      }

  return file;
}

static const char *
put_fields (const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  g_autoptr (GString) file = encode (&(char **){ words });

  return put_file ("input", file->str, file->len);
}

static void
test_reads_stacks_with_inlined_functions (void)
{
  const char *path =
      put_fields (COUNT CPU "2 { 1 50 1 1 2 1 2 10 } 2 { 1 3 1 1 2 2 2 20 } " CODE TEXTS);
  g_autoptr (FlameProfile) profile = load (path);
  const FlameStack *stack = &profile->stacks[profile->threads[0]->sample_totals[0].stack];
  const FlameStackFrame *caller = &profile->frames[profile->stacks[stack->caller].frame];

  assert_samples (path, DUMP_IDS, "[app 1/ 1 main] main;parse;next 10000, main;[app] 20000", NULL);
  g_assert_cmpuint (profile->info.flags, ==, 0);
  g_assert_cmpuint (profile->threads[0]->n_samples, ==, 0);
  g_assert_cmpuint (profile->frames[stack->frame].inline_depth, ==, 1);
  g_assert_cmpstr (profile->modules[caller->module].path, ==, "/opt/app");
  g_assert_cmpstr (profile->labels[caller->label].file, ==, "a.go");
  g_assert_cmpuint (profile->labels[caller->label].line, ==, 40);
}

static void
test_takes_the_measure_that_pprof_shows (void)
{
  g_autoptr (FlameProfile) bytes = load (put_fields (CPU SPACE "2 { 1 1 2 3 2 7 } " CODE TEXTS));

  g_assert_cmpuint (bytes->info.flags, ==, FLAME_PROFILE_COUNTS);
  assert_samples (scratch ("input"), 0, "main 7", "*read “space”, in bytes*");
  assert_samples (put_fields (CPU SPACE "14 3 2 { 1 1 2 3 2 7 } " CODE TEXTS), 0, "main 3000",
                  "*read “cpu”, in milliseconds*");
  assert_samples (put_fields (COUNT "11 { 1 3 2 4 } 12 10 2 { 1 1 2 3 } " CODE TEXTS), 0,
                  "main 30000", NULL);
}

static void
test_may_begin_like_utf_16 (void)
{
  assert_samples (put_fields (TEXTS CPU "2 { 1 1 2 3 } " CODE), 0, "main 3000", NULL);
}

static void
test_tells_of_what_it_leaves_out (void)
{
  assert_samples (put_fields (CPU "2 { 1 1 2 3 } 2 { 1 99 2 3 } 2 { 1 1 } " CODE TEXTS), 0,
                  "main 3000", "*skipped 2 unreadable events");
  assert_samples (put_fields (CPU "2 { 1 1 2 3 3 { 1 5 2 6 } } " CODE TEXTS), 0, "main 3000",
                  "*left out the tags*");
  assert_samples (put_fields (CPU "7 5 2 { 1 1 2 3 } " CODE TEXTS), 0, "main 3000",
                  "*kept the frames*");
}

static void
test_refuses_what_it_cannot_show (void)
{
  g_autofree char *name = g_strnfill (65537, 'x');
  g_autofree char *long_name = g_strdup_printf (CPU TEXTS "6 '%s'", name);
  gsize size;
  g_autofree char *whole = get_file (put_fields (CPU CODE TEXTS), &size);

  assert_refused (put_file ("input", whole, size - 2), FLAME_ERROR_INVALID, "*pprof*stops short");
  assert_refused (put_fields (CPU "2 { 1 1 2 -3 } " CODE TEXTS), FLAME_ERROR_UNSUPPORTED,
                  "*negative values*");
  assert_refused (put_fields (CPU "2 { 1 1 2 9000000000000000000 } " CODE TEXTS),
                  FLAME_ERROR_TOO_LARGE, "*36 years");
  assert_refused (put_fields (long_name), FLAME_ERROR_TOO_LARGE, "*limit of 65536 bytes");
}

static void
test_writes_self_times (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new ("a 0 10 { b 1 3 b 4 5 } c 10 12", 0);
  g_autoptr (FlameProfile) empty = flame_test_profile_new ("", 0);
  g_autofree char *file = get_file (save (profile, "a.pprof"), NULL);

  g_assert_true (g_str_has_prefix (file, "\x1f\x8b"));
  assert_samples (save (profile, "a.pb.gz"), 0, "a 7000, a;b 3000, c 2000", NULL);
  assert_samples (save (empty, "a.pb.gz"), 0, "", NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/pprof/reads-stacks-with-inlined-functions",
                   test_reads_stacks_with_inlined_functions);
  g_test_add_func ("/pprof/takes-the-measure-that-pprof-shows",
                   test_takes_the_measure_that_pprof_shows);
  g_test_add_func ("/pprof/tells-of-what-it-leaves-out", test_tells_of_what_it_leaves_out);
  g_test_add_func ("/pprof/refuses-what-it-cannot-show", test_refuses_what_it_cannot_show);
  g_test_add_func ("/pprof/writes-self-times", test_writes_self_times);
  g_test_add_func ("/pprof/may-begin-like-utf-16", test_may_begin_like_utf_16);

  return g_test_run ();
}
