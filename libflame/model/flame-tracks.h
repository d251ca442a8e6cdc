#pragma once

#include "libflame/model/flame-thread.h"

/* Spreads one thread's events over tracks in which none overlap. */
typedef struct _FlameTracks FlameTracks;

FlameTracks *flame_tracks_new (void);
void flame_tracks_free (FlameTracks *self);

void flame_tracks_add (FlameTracks *self, FlameTrackKind kind, const FlameEvent *event);

/* Of @first_kind and the kinds after it. */
void flame_tracks_drop_until (FlameTracks *self, FlameTrackKind first_kind, gint64 time_ns);

/* Fills in @thread's tracks. @unfinished_spans are added to those only. */
void flame_tracks_build (FlameTracks *self, GArray *unfinished_spans, FlameThread *thread);
