/* The formats that we know when we see them, but do not read. */

#include "libflame/formats/flame-refusals.h"

#include <glib/gi18n-lib.h>

#include "flame-config.h"
#include "libflame/formats/flame-lines.h"
#include "libflame/formats/flame-protobuf.h"

/* Folded stacks may begin with any name, so a few letters prove nothing about a file of text. */
static gboolean
is_binary (FlameSlice head)
{
  for (gsize i = 0; i < head.length; i++)
    if ((guchar) head.data[i] < '\t')
      return TRUE;
  return FALSE;
}

static gboolean
is_perf_data (FlameSlice head)
{
  return (flame_slice_has_prefix (head, "PERFILE2") || flame_slice_has_prefix (head, "2ELIFREP")) &&
         is_binary (head);
}

static gboolean
is_tracy (FlameSlice head)
{
  return (flame_slice_has_prefix (head, "tr\375P") || flame_slice_has_prefix (head, "tlZ\4") ||
          flame_slice_has_prefix (head, "tZst")) &&
         is_binary (head);
}

static gboolean
is_perfetto (FlameSlice head)
{
  return flame_protobuf_is_perfetto (head) && !flame_protobuf_is_pprof (head) && is_binary (head);
}

/* Its first line is optional, but it must list its events before its first function. */
static gboolean
is_callgrind (FlameSlice head)
{
  gboolean has_events = FALSE;
  FlameSlice line;

  if (flame_slice_has_prefix (head, "# callgrind format"))
    return TRUE;

  while (flame_slice_take_line (&head, &line))
    if (flame_slice_has_prefix (line, "events:"))
      has_events = TRUE;
    else if (flame_slice_has_prefix (line, "fn="))
      return has_events;

  return FALSE;
}

static gboolean
lacks_sysprof (FlameSlice head)
{
  return !FLAME_HAVE_SYSPROF && flame_slice_has_prefix (head, FLAME_SYSPROF_MAGIC);
}

static gboolean
lacks_pprof (FlameSlice head)
{
  return !FLAME_HAVE_PPROF && flame_protobuf_is_pprof (head);
}

static const struct
{
  gboolean (*matches) (FlameSlice head);
  const char *cause;
} refusals[] = {
  { is_perf_data, N_ ("it is perf’s own perf.data; "
                      "convert it with “perf script -F +pid -i FILE > profile.perf”") },
  { is_tracy, N_ ("it is a capture of Tracy, and no command converts that to a format that can be "
                  "read; open it in Tracy") },
  { is_perfetto, N_ ("it is a trace in Perfetto’s protobuf format; "
                     "convert it with “traceconv json FILE profile.trace.json”") },
  { is_callgrind, N_ ("it is in the callgrind format, which has callers and callees but no whole "
                      "stacks; open it in KCachegrind") },
  { lacks_sysprof, N_ ("it is a Sysprof capture, and this flame-profiler was built without "
                       "libsysprof-capture; install that and build with -Dsysprof=enabled") },
  { lacks_pprof, N_ ("it is a pprof profile, and this flame-profiler was built without protobuf-c; "
                     "install that and build with -Dpprof=enabled") },
};

gboolean
flame_input_refuse_known (FlameInput *input)
{
  FlameSlice head = flame_input_peek (input, FLAME_HEAD_SIZE);

  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++)
    if (refusals[i].matches (head))
      return !flame_input_fail (input, FLAME_ERROR_UNKNOWN_FORMAT, "%s", _ (refusals[i].cause));

  return FALSE;
}
