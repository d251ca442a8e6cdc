#pragma once

#include "libflame/formats/io/flame-slice.h"

/* The line that begins a sample. All but the name, the thread and the time may be missing:
 *
 *   my app  12/14 [001]  3405.110880:  250000 cpu-clock:u:  11fc leaf+0x13 (/opt/my app)
 */
typedef struct
{
  FlameSlice command;
  gint64 pid; /* the same as the tid if it is missing */
  gint64 tid;
  gboolean has_pid;
  gint64 time_ns;
  gint64 period; /* -1 if it is missing */
  FlameSlice event;
  FlameSlice rest; /* a frame if there is no call chain, or the fields of a tracepoint */
} FlamePerfHeader;

/* A line of a call chain, or the rest of a header. Its address is no use without a build id. */
typedef struct
{
  FlameSlice function; /* these are empty where perf does not know */
  FlameSlice module;
} FlamePerfFrame;

/* Both take a line with no space at either end. */
gboolean flame_perf_parse_header (FlameSlice line, FlamePerfHeader *header);
gboolean flame_perf_parse_frame (FlameSlice line, FlamePerfFrame *frame);
