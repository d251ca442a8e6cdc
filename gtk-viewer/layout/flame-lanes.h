#pragma once

#include "libflame/analysis/flame-findings.h"

typedef enum
{
  FLAME_LANE_PROCESS, /* a heading; only where there are several processes */
  FLAME_LANE_THREAD,  /* a heading */
  FLAME_LANE_STALLS,
  FLAME_LANE_TRACK,
  FLAME_LANE_SCOPES,
  FLAME_LANE_SAMPLES, /* see flame_thread_list_runs() */
} FlameLaneKind;

/* The indexes of the lanes of stalls. Those of different lanes may overlap. */
enum
{
  FLAME_STALL_LANE_PLAIN,
  FLAME_STALL_LANE_SPINS,
  FLAME_STALL_LANE_STARTUP, /* only if it is slow */
  FLAME_N_STALL_LANES,
};

/* What finds a lane again in a later collection of the same recording. */
typedef struct
{
  gint64 pid;
  gint64 tid;
  FlameLaneKind kind;
  FlameTrackKind track;
  guint index; /* the depth of scopes, or which of the thread's tracks of this kind */
} FlameLaneId;

#define FLAME_VALUES_PER_PEAK 16

/* One horizontal band of the timeline. Its place is in rows, whose height is the widget's. */
typedef struct
{
  FlameLaneId id;
  const FlameProcess *process;
  const FlameThread *thread; /* NULL for a process */
  const FlameSeries *events; /* NULL for a heading; a stall's id is its index in the thread */
  guint top;
  guint n_rows;

  /* For a counter, ever coarser series of its highest values; otherwise NULL. Each keeps the
   * highest of every FLAME_VALUES_PER_PEAK values of the one before it, or of @events. */
  GPtrArray *peaks;
} FlameLane;

/* For an event in a lane of stalls. */
static inline const FlameStall *
flame_lane_get_stall (const FlameLane *self, const FlameEvent *event)
{
  return self->id.index == FLAME_STALL_LANE_STARTUP ? self->thread->startup
                                                    : self->thread->stalls[event->id];
}

/* A profile's timeline from top to bottom. Immutable and ref-counted. */
typedef struct
{
  FlameProfile *profile;
  FlameLane *lanes;
  guint n_lanes;
  guint n_rows;
  gsize n_scopes;
  GArray *frame_times; /* as from flame_frame_times_list() */
  FlameRange extent;   /* from 0 or, if the buffer was full, from the oldest event left */

  /*< private >*/
  GPtrArray *own_series;
} FlameLanes;

/* An event in a lane. Both are NULL for none. */
typedef struct
{
  const FlameLane *lane;
  const FlameEvent *event;
} FlameSpot;

FlameLanes *flame_lanes_new (FlameProfile *profile);
FlameLanes *flame_lanes_ref (FlameLanes *self);
void flame_lanes_unref (FlameLanes *self);

/* Fills in the peaks, which reads every value of every counter. Call it before sharing @self. */
void flame_lanes_add_peaks (FlameLanes *self);

/* The index of the lane that holds @row, or n_lanes. O(log n). */
guint flame_lanes_find_row (const FlameLanes *self, guint row);

/* The event that starts at @start_ns in the lane with @id, if it is still there. */
FlameSpot flame_lanes_find (const FlameLanes *self, const FlameLaneId *id, gint64 start_ns);

FlameSpot
flame_lanes_find_scope (const FlameLanes *self, const FlameThread *thread, const FlameEvent *scope);
FlameSpot
flame_lanes_find_stall (const FlameLanes *self, const FlameThread *thread, const FlameStall *stall);

FlameSpot flame_lanes_find_span (const FlameLanes *self, const FlameEvent *span);
FlameSpot flame_lanes_find_frame (const FlameLanes *self, const FlameFrameTime *time);

/* @occurrence may be of a narrowed copy of the profile. */
FlameSpot flame_lanes_find_occurrence (const FlameLanes *self,
                                       FlameFindingKind kind,
                                       const FlameOccurrence *occurrence);

/* The index of the first event in @events that starts at or after @time_ns, or their number. */
gsize flame_events_find_start (const FlameSeries *events, gint64 time_ns);

/* The label of an event; for a stall, 0. */
static inline guint32
flame_lane_get_label (const FlameLane *self, const FlameEvent *event)
{
  if (self->id.kind == FLAME_LANE_SCOPES)
    return self->thread->paths[event->id].label;
  return self->id.kind == FLAME_LANE_STALLS ? 0 : event->id;
}

/* The same as a name in a tree. */
static inline guint32
flame_lanes_get_name (const FlameLanes *self, const FlameLane *lane, const FlameEvent *event)
{
  guint32 name = self->profile->labels[flame_lane_get_label (lane, event)].name_id;

  return lane->id.kind == FLAME_LANE_SAMPLES ? name | FLAME_FUNCTION : name;
}

static inline gboolean
flame_lane_is_track (const FlameLane *self, FlameTrackKind kind)
{
  return self->id.kind == FLAME_LANE_TRACK && self->id.track == kind;
}

/* An event in a lane of frames includes the delay before its frame, and has the index of its time
 * in place of CPU time. For any other spot this is NULL. */
static inline const FlameFrameTime *
flame_lanes_get_frame (const FlameLanes *self, FlameSpot spot)
{
  if (spot.event == NULL || !flame_lane_is_track (spot.lane, FLAME_TRACK_FRAMES))
    return NULL;
  return &g_array_index (self->frame_times, FlameFrameTime, spot.event->cpu_ns);
}

static inline FlameRange
flame_event_get_range (const FlameEvent *event)
{
  return (FlameRange){ event->start_ns, event->end_ns };
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameLanes, flame_lanes_unref)
