#include "libflame/base/flame-units.h"
#include "libflame/flame-error.h"

typedef struct
{
  const char *text;
  gint64 value; /* -1: refused */
} Case;

static void
assert_cases (gboolean (*parse) (const char *, gint64 *, GError **), const Case *cases)
{
  for (; cases->text != NULL; cases++)
    {
      g_autoptr (GError) error = NULL;
      gint64 value = -1;

      g_test_message ("%s", g_utf8_validate (cases->text, -1, NULL) ? cases->text : "bad UTF-8");
      g_assert_cmpint (parse (cases->text, &value, &error), ==, cases->value >= 0);
      g_assert_cmpint (value, ==, cases->value);
      if (cases->value < 0)
        g_assert_error (error, FLAME_ERROR, FLAME_ERROR_INVALID);
    }
}

static void
test_durations_are_read_as_people_type_them (void)
{
  static const Case cases[] = {
    { "0", 0 },
    { "7ns", 7 },
    { "2 US", 2000 },
    { "2µs", 2000 },
    { "2μs", 2000 },
    { "1,5ms", 1500000 },
    { " .25\u00a0s ", 250000000 },
    { "１６\u202fｍｓ", 16000000 },
    { "5", -1 },
    { "", -1 },
    { "ms", -1 },
    { "-1ms", -1 },
    { "1.2.3s", -1 },
    { "1e3ms", -1 },
    { "1\xff", -1 },
    { "99999999999999s", -1 },
    { NULL },
  };

  assert_cases (flame_parse_duration, cases);
}

static void
test_sizes_are_read_as_people_type_them (void)
{
  static const Case cases[] = {
    { "4096", 4096 },
    { "512k", 524288 },
    { "1,5 M", 1572864 },
    { "2GiB", 2147483648 },
    { "1T", -1 },
    { "M", -1 },
    { NULL },
  };

  assert_cases (flame_parse_size, cases);
}

static void
test_durations_are_shown_to_three_digits (void)
{
  static const Case cases[] = {
    { "0 ns", 0 },
    { "999 ns", 999 },
    { "1 µs", 1000 },
    { "1 ms", 999999 },
    { "12.4 ms", 12440000 },
    { "-3.07 s", -3070000000 },
    { "86400 s", 86400000000000 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = flame_format_duration (cases[i].value);

      g_assert_cmpstr (text, ==, cases[i].text);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/units/durations-are-read-as-people-type-them",
                   test_durations_are_read_as_people_type_them);
  g_test_add_func ("/units/sizes-are-read-as-people-type-them",
                   test_sizes_are_read_as_people_type_them);
  g_test_add_func ("/units/durations-are-shown-to-three-digits",
                   test_durations_are_shown_to_three_digits);
  return g_test_run ();
}
