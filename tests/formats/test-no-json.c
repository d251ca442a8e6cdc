#include "flame-config.h"
#include "tests/formats/files.h"

static void
test_says_what_is_missing (void)
{
  static const char *const names[] = { "a.bfg.json", "a.trace.json", "a.speedscope.json" };
  g_autoptr (FlameProfile) profile = flame_test_profile_new ("a 0 5", 0);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    assert_refused (save (profile, names[i]), FLAME_ERROR_UNSUPPORTED,
                    "*without yajl*json-import*");

  if (!FLAME_HAVE_PPROF)
    assert_refused (put_file ("a", "\n\4\10\1\20\2", -1), FLAME_ERROR_UNKNOWN_FORMAT,
                    "*pprof*without protobuf-c*");
  if (!FLAME_HAVE_SYSPROF)
    assert_refused (put_file ("a", "\x5e\x97\xca\xfd", -1), FLAME_ERROR_UNKNOWN_FORMAT,
                    "*Sysprof*without libsysprof-capture*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/no-json/says-what-is-missing", test_says_what_is_missing);

  return g_test_run ();
}
