#include <locale.h>

#include "flame-config.h"
#include "libflame/formats/io/flame-input.h"
#include "tests/formats/files.h"

#define N_SEEDS 60

typedef struct
{
  const char *name;
  DumpFlags kept;
} Trip;

static const Trip trips[] = {
  { "a.flame", DUMP_ALL },
  { "a.folded" },
#if FLAME_HAVE_YAJL
  { "a.trace.json", DUMP_ALL & ~DUMP_TALLIES },
  { "a.speedscope.json", DUMP_LOCATIONS },
  { "a.bfg.json" },
#endif
};

/* What the folded format makes of the awkward names. */
static char *
fold_name (const char *name)
{
  GString *folded = g_string_new (name);

  g_string_replace (folded, ";", ":", 0);
  g_string_replace (folded, "\n", "\uFFFD", 0);
  g_string_replace (folded, "\033", "\uFFFD", 0);
  return g_string_free (folded, FALSE);
}

static void
assert_same_self_times (FlameProfile *profile, FlameProfile *again)
{
  g_autoptr (FlameTable) table = flame_table_new (profile, NULL);
  g_autoptr (FlameTable) other = flame_table_new_for_scopes (again);

  g_assert_cmpuint (other->n_rows, ==, table->n_rows);
  for (guint i = 0; i < table->n_rows; i++)
    {
      const FlameRow *row = &table->rows[i];
      g_autofree char *name = fold_name (row->label->name);

      /* Each path is rounded to a microsecond. */
      g_assert_cmpint (ABS (flame_table_find (other, name)->self_ns - row->self_ns), <=,
                       500 * row->n_calls);
    }
}

/* The format has lengths but no times, and leaves out small gaps. */
static void
assert_same_lengths (FlameProfile *profile, FlameProfile *again)
{
  const FlameThread *thread = flame_profile_get_main_thread (profile);
  const FlameThread *other = again->threads[0];

  g_assert_cmpuint (other->n_rows, ==, thread != NULL ? thread->n_rows : 0);
  for (guint row = 0; thread != NULL && row < thread->n_rows; row++)
    {
      g_assert_cmpuint (flame_series_get_length (other->rows[row]), ==,
                        flame_series_get_length (thread->rows[row]));
      for (gsize i = 0; i < flame_series_get_length (thread->rows[row]); i++)
        {
          const FlameEvent *scope = flame_series_get (thread->rows[row], i);
          const FlameEvent *copy = flame_series_get (other->rows[row], i);
          const FlameLabel *label = flame_profile_get_path_label (profile, thread, scope->id);

          g_assert_cmpint (flame_event_get_duration (copy), ==, flame_event_get_duration (scope));
          g_assert_cmpstr (flame_profile_get_path_label (again, other, copy->id)->name, ==,
                           label->name);
          g_assert_cmpuint (flame_profile_get_path_label (again, other, copy->id)->line, ==,
                            label->line);
        }
    }
}

static void
assert_survives (FlameProfile *profile, const Trip *trip)
{
  const char *path = save (profile, trip->name);
  g_autoptr (FlameProfile) again = load (path);
  g_autofree char *expected = dump (profile, trip->kept);

  assert_warning (again, NULL);
  if (g_str_equal (trip->name, "a.folded"))
    assert_same_self_times (profile, again);
  else if (g_str_equal (trip->name, "a.bfg.json"))
    assert_same_lengths (profile, again);
  else
    assert_loads (path, trip->kept, expected, NULL);
}

static void
assert_survives_all (FlameProfile *profile)
{
  for (guint i = 0; i < G_N_ELEMENTS (trips); i++)
    assert_survives (profile, &trips[i]);
  g_object_unref (profile);
}

static void
test_random_profiles (void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    assert_survives_all (flame_test_profile_new_random (seed));
}

static void
test_empty_profiles (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();

  assert_survives_all (flame_builder_build (builder));
  assert_survives_all (flame_test_profile_new ("", 0));
}

static void
test_equal_times (void)
{
  assert_survives_all (flame_test_profile_new ("a 0 5 { a 0 5 { b 0 2 b 2 5 } } c 5 6", 0));
}

static void
test_scopes_of_no_length (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new (
      "z 0 0 a 0 5 { first 0 0 { inner 0 0 } last 5 5 } after 5 5 b 5 6", 0);

  for (guint i = 0; i < G_N_ELEMENTS (trips); i++)
    if (!g_str_equal (trips[i].name, "a.folded"))
      assert_survives (profile, &trips[i]);
}

static void
test_deep_profiles (void)
{
  g_autoptr (FlameProfile) deepest =
      flame_test_profile_new_large (FLAME_TEST_SHAPE_DEEP, FLAME_MAX_INPUT_DEPTH);
  g_autoptr (FlameProfile) too_deep =
      flame_test_profile_new_large (FLAME_TEST_SHAPE_DEEP, FLAME_MAX_INPUT_DEPTH + 1);

  /* Folded stacks repeat the whole stack in each line, so their size is the square of the depth. */
  for (guint i = 0; i < G_N_ELEMENTS (trips); i++)
    if (!g_str_equal (trips[i].name, "a.folded"))
      {
        g_autoptr (FlameProfile) again = load (save (deepest, trips[i].name));

        g_assert_cmpuint (again->threads[0]->n_rows, ==, FLAME_MAX_INPUT_DEPTH);
        assert_refused (save (too_deep, trips[i].name), FLAME_ERROR_TOO_LARGE,
                        "*deeper than the limit of 100000*");
      }
}

static void
test_every_character (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (GString) name = g_string_new ("\u2028\U0001F600\uFEFF");
  g_autoptr (FlameProfile) profile = NULL;
  FlameEvent scope = { 0, 1000 };

  for (int c = 1; c <= G_MAXUINT8; c++)
    g_string_append_c (name, c);

  flame_builder_set_process (builder, &(FlameProcess){ 1, name->str, name->str });
  flame_thread_builder_set_name (thread, name->str);
  scope.id = flame_thread_builder_add_path (
      thread, FLAME_ROOT_PATH, flame_builder_add_label (builder, name->str, name->str, 7, 0));
  flame_thread_builder_add_call (thread, &scope);
  profile = flame_builder_build (builder);

  for (guint i = 0; i < G_N_ELEMENTS (trips); i++)
    if (!g_str_equal (trips[i].name, "a.folded"))
      assert_survives (profile, &trips[i]);
}

static gboolean
use_decimal_comma (void)
{
  const char *source = put_file ("source",
                                 "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep "
                                 "\"<U002E>\"\ngrouping 3\nEND LC_NUMERIC\n",
                                 -1);
  g_autoptr (GSubprocess) localedef =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, "localedef", "--force",
                        "--inputfile", source, scratch ("comma"), NULL);

  g_setenv ("LOCPATH", scratch ("."), TRUE);
  return localedef != NULL && g_subprocess_wait (localedef, NULL, NULL) &&
         setlocale (LC_NUMERIC, "comma") != NULL;
}

static GBytes *
write_in_locale (FlameProfile *profile, const FlameFormat *format, const char *locale)
{
  char *contents;
  gsize size;

  g_assert_nonnull (setlocale (LC_NUMERIC, locale));
  contents = get_file (save (profile, format->suffixes[0]), &size);
  return g_bytes_new_take (contents, size);
}

static void
test_decimal_comma (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new_random (3);

  if (!use_decimal_comma ())
    {
      g_test_skip ("localedef cannot make a locale here");
      return;
    }

  for (const FlameFormat *const *format = flame_format_list (); *format != NULL; format++)
    if (!g_str_equal ((*format)->id, "png"))
      {
        g_autoptr (GBytes) with_point = write_in_locale (profile, *format, "C");
        g_autoptr (GBytes) with_comma = write_in_locale (profile, *format, "comma");

        g_assert_true (g_bytes_equal (with_comma, with_point));
      }

  g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");
  assert_survives_all (g_steal_pointer (&profile));
  setlocale (LC_NUMERIC, "C");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/round-trip/random-profiles", test_random_profiles);
  g_test_add_func ("/round-trip/empty-profiles", test_empty_profiles);
  g_test_add_func ("/round-trip/equal-times", test_equal_times);
  g_test_add_func ("/round-trip/scopes-of-no-length", test_scopes_of_no_length);
  g_test_add_func ("/round-trip/deep-profiles", test_deep_profiles);
  g_test_add_func ("/round-trip/every-character", test_every_character);
  g_test_add_func ("/round-trip/decimal-comma", test_decimal_comma);

  return g_test_run ();
}
