#include "libflame/formats/io/flame-input.h"
#include "tests/formats/files.h"

static const char *
put_text (const char *text)
{
  return put_file ("input", text, -1);
}

static void
assert_written (FlameProfile *profile, const char *expected)
{
  g_autofree char *text = get_file (save (profile, "a.folded"), NULL);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_merges_lines_in_any_order (void)
{
  const char *path = put_text ("a;b 10\nc 1\na 5\na;b 2.5\na;d;a 1e1");
  g_autoptr (FlameProfile) profile = load (path);

  assert_loads (path, 0, "a 0 27.5 { b 0 12.5 d 12.5 22.5 { a 12.5 22.5 } } c 27.5 28.5", NULL);
  assert_samples (path, 0, "a;b 12.5, c 1, a 5, a;d;a 10", NULL);
  g_assert_null (flame_profile_get_main_thread (profile));
  g_assert_cmpint (profile->info.duration_ns, ==, 28500);
  g_assert_true (profile->info.flags & FLAME_PROFILE_SAMPLED);
  g_assert_true (profile->info.flags & FLAME_PROFILE_COUNTS);
}

static void
test_takes_comments_and_spacing (void)
{
  assert_loads (put_text ("# from perf\n\n  a;f (int) 2\t 10 \r\n \n#x 5\na;;b;   5"), 0,
                "a 0 15 { f (int) 2 0 10 b 10 15 }", NULL);
}

static void
test_brackets_are_not_json (void)
{
  assert_loads (put_text ("[SLOT] a 1\n"), 0, "[SLOT] a 0 1", NULL);
  assert_loads (put_text ("{closure};b 1\n"), 0, "{closure} 0 1 { b 0 1 }", NULL);
}

static void
test_an_array_type_stays_whole (void)
{
  assert_loads (put_text ("main;<[[T; 2]; N] as A>::f;g 1\n"), 0,
                "main 0 1 { <[[T; 2]; N] as A>::f 0 1 { g 0 1 } }", NULL);
  assert_loads (put_text ("f([I;g]; h[; i;j] 1\n"), 0,
                "f([I 0 1 { g] 0 1 {  h[ 0 1 {  i 0 1 { j] 0 1 } } } }", NULL);
}

static void
test_takes_the_second_of_two_counts (void)
{
  assert_loads (put_text ("# diff\nmain;parse 10 30\nmain 1 2"), 0, "main 0 32 { parse 0 30 }",
                "*differential*read the second*");
  assert_loads (put_text ("frame 1 30\nmain 2\n"), 0, "frame 1 0 30 main 30 32", NULL);
  assert_loads (put_text ("frame 1  30\n"), 0, "frame 1 0 30", NULL);
}

static void
test_counts_bad_lines_in_one_warning (void)
{
  assert_loads (put_text ("a;b 1\nno weight\na -3\na 1,5\n12\n; 4\na 2\n"), 0, "a 0 3 { b 0 1 }",
                "“*input”: skipped 5 unreadable lines, the first at line 2");
}

static void
test_has_limits (void)
{
  g_autofree char *long_name = g_strnfill (FLAME_MAX_TOKEN_SIZE, 'x');
  g_autofree char *long_line = g_strconcat ("a 1\n", long_name, " 1\n", NULL);
  g_autoptr (GString) deep = g_string_new (NULL);
  g_autoptr (FlameProfile) profile = NULL;

  assert_refused (put_text (long_line), FLAME_ERROR_TOO_LARGE, "line 2 is longer than*16 MiB");
  assert_refused (put_text ("a 1e15\nb 1e15\n"), FLAME_ERROR_TOO_LARGE, "*limit of 36 years");
  assert_refused (put_text ("a 1\nb 1e30\n"), FLAME_ERROR_TOO_LARGE, "*limit of 36 years");

  for (guint i = 1; i < FLAME_MAX_INPUT_DEPTH; i++)
    g_string_append (deep, "frame;");
  profile = load (put_text (g_string_append (deep, "leaf 1\n")->str));
  g_assert_cmpuint (profile->n_stacks - 1, ==, FLAME_MAX_INPUT_DEPTH);
  assert_refused (put_text (g_string_prepend (deep, "root;")->str), FLAME_ERROR_TOO_LARGE,
                  "*deeper than*");
}

static void
test_writes_short_scopes_too (void)
{
  g_autoptr (FlameProfile) profile =
      flame_test_profile_new ("draw 0 10 { tiny 1 1.4 tiny 2 2.4006 all 3 8 { in 3 8 } }", 1000000);

  assert_written (profile, "draw 4199\ndraw;all;in 5000\ndraw;tiny 801\n");
}

static void
test_names_cannot_break_a_line (void)
{
  static const char *const names[][2] = {
    { "a;b\nc\033[0m", "a:b\uFFFDc\uFFFD[0m 1\n" },
    { " #1", "＃1 1\n" },
    { "{\"a\"}", "｛\"a\"} 1\n" },
    { "[SLOT] a", "[SLOT] a 1\n" },
    { "\uFEFF", "\uFFFD 1\n" },
    { "", "(unnamed) 1\n" },
    { "frame 2", "frame 2  1\n" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (FlameBuilder) builder = flame_builder_new ();
      FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
      guint32 label = flame_builder_add_label (builder, names[i][0], NULL, 0, 0);
      g_autoptr (FlameProfile) profile = NULL;

      flame_thread_builder_add_call (
          thread, &(FlameEvent){ 0, 1000, .id = flame_thread_builder_add_path (thread, 0, label) });
      profile = flame_builder_build (builder);
      assert_written (profile, names[i][1]);
      g_object_unref (load (scratch ("a.folded")));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/folded/merges-lines-in-any-order", test_merges_lines_in_any_order);
  g_test_add_func ("/folded/takes-comments-and-spacing", test_takes_comments_and_spacing);
  g_test_add_func ("/folded/brackets-are-not-json", test_brackets_are_not_json);
  g_test_add_func ("/folded/an-array-type-stays-whole", test_an_array_type_stays_whole);
  g_test_add_func ("/folded/takes-the-second-of-two-counts", test_takes_the_second_of_two_counts);
  g_test_add_func ("/folded/counts-bad-lines-in-one-warning", test_counts_bad_lines_in_one_warning);
  g_test_add_func ("/folded/has-limits", test_has_limits);
  g_test_add_func ("/folded/writes-short-scopes-too", test_writes_short_scopes_too);
  g_test_add_func ("/folded/names-cannot-break-a-line", test_names_cannot_break_a_line);

  return g_test_run ();
}
