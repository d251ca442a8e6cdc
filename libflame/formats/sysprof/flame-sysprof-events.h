#pragma once

#include "libflame/formats/flame-import.h"
#include "libflame/formats/sysprof/flame-sysprof.h"

/* The marks and counters of a capture. They have no thread, and go to their process's main one. */
typedef struct
{
  FlameImport *import;
  gint64 start_ns; /* of the earliest, or G_MAXINT64 */
  gsize n_details; /* the messages of marks, for which the model has no place */
  gsize n_too_early;
  gboolean has_gtk_frames;
  gint64 capture_start_ns; /* to fill in */

  /*< private >*/
  GArray *events;
  FlamePool *counters;
} FlameSysprofEvents;

void flame_sysprof_events_init (FlameSysprofEvents *self, FlameImport *import);
void flame_sysprof_events_clear (FlameSysprofEvents *self);

/* The caller has checked that each is whole, and its time. These return FALSE for nonsense. */
gboolean flame_sysprof_events_add_mark (FlameSysprofEvents *self, const SysprofCaptureMark *mark);
void flame_sysprof_events_define (FlameSysprofEvents *self, const SysprofCaptureCounter *counter);
gboolean flame_sysprof_events_set (FlameSysprofEvents *self,
                                   const SysprofCaptureFrame *frame,
                                   const SysprofCaptureCounterValues *values);

/* What belongs to no process goes to @main_thread. */
void flame_sysprof_events_commit (FlameSysprofEvents *self, gint64 origin_ns, guint32 main_thread);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameSysprofEvents, flame_sysprof_events_clear)
