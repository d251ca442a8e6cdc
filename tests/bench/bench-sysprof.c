/* Sysprof's own libraries on a capture. "graph" makes the call graph that its window shows, and
 * "walk" only steps from sample to sample, without a look at their addresses. */

#include <sysprof.h>

static gboolean
walk (SysprofCaptureReader *reader)
{
  SysprofCaptureFrameType type;

  while (sysprof_capture_reader_peek_type (reader, &type))
    if (type == SYSPROF_CAPTURE_FRAME_SAMPLE ? sysprof_capture_reader_read_sample (reader) == NULL
                                             : !sysprof_capture_reader_skip (reader))
      return FALSE;
  return TRUE;
}

static void
keep_result (GObject *profile, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **) kept = g_object_ref (result);
}

static gboolean
make_graph (SysprofCaptureReader *reader)
{
  g_autoptr (SysprofProfile) profile = sysprof_callgraph_profile_new ();
  g_autoptr (GAsyncResult) result = NULL;

  sysprof_profile_set_reader (profile, reader);
  sysprof_profile_generate (profile, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  return sysprof_profile_generate_finish (profile, result, NULL) &&
         !sysprof_callgraph_profile_is_empty (SYSPROF_CALLGRAPH_PROFILE (profile));
}

int
main (int argc, char **argv)
{
  g_autoptr (SysprofCaptureReader) reader = argc == 3 ? sysprof_capture_reader_new (argv[2]) : NULL;

  return reader == NULL || !(g_str_equal (argv[1], "walk") ? walk : make_graph) (reader);
}
