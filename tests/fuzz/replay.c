/* Runs a target on each file in its folder of inputs, with no fuzzer. */

#include "tests/fuzz/fuzz.h"

static void
replay (gconstpointer path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *contents = NULL;
  g_autofree uint8_t *exact = NULL;
  gsize size;

  g_file_get_contents (path, &contents, &size, &error);
  g_assert_no_error (error);

  /* With no NUL after it, so that a sanitizer sees a read past the end. */
  exact = g_memdup2 (contents, MAX (size, 1));
  g_assert_cmpint (LLVMFuzzerTestOneInput (exact, size), ==, 0);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GDir) inputs = NULL;
  g_autofree char *folder = NULL;
  const char *name;

  g_test_init (&argc, &argv, NULL);

  folder = g_test_build_filename (G_TEST_DIST, "fuzz", "inputs", FUZZ_TARGET, NULL);
  inputs = g_dir_open (folder, 0, &error);
  g_assert_no_error (error);

  while ((name = g_dir_read_name (inputs)) != NULL)
    {
      g_autofree char *test = g_strconcat ("/fuzz/", FUZZ_TARGET, "/", name, NULL);

      g_test_add_data_func_full (test, g_build_filename (folder, name, NULL), replay, g_free);
    }

  return g_test_run ();
}
