#pragma once

#include <libflame/flame-profile.h>

G_BEGIN_DECLS

/**
 * FlameToken:
 *
 * Stands for a scope or a span that has begun. 0 means that it is not being recorded.
 */
typedef guint64 FlameToken;

FLAME_AVAILABLE_IN_ALL
FlameToken flame_scope_begin (const char *name);

FLAME_AVAILABLE_IN_ALL
void flame_scope_end (FlameToken token);

FLAME_AVAILABLE_IN_ALL
FlameToken flame_span_begin (const char *name);

FLAME_AVAILABLE_IN_ALL
void flame_span_end (FlameToken token);

FLAME_AVAILABLE_IN_ALL
void flame_mark (const char *name);

FLAME_AVAILABLE_IN_ALL
void flame_counter_set (const char *name, double value);

FLAME_AVAILABLE_IN_ALL
void flame_loop_wake (void);

FLAME_AVAILABLE_IN_ALL
void flame_loop_sleep (void);

FLAME_AVAILABLE_IN_ALL
void flame_frame_begin (void);

FLAME_AVAILABLE_IN_ALL
void flame_frame_end (void);

FLAME_AVAILABLE_IN_ALL
void flame_watch_context (GMainContext *context);

FLAME_AVAILABLE_IN_ALL
gboolean flame_is_enabled (void);

FLAME_AVAILABLE_IN_ALL
gboolean flame_is_recording (void);

FLAME_AVAILABLE_IN_ALL
void flame_request_start (void);

FLAME_AVAILABLE_IN_ALL
void flame_request_stop (void);

FLAME_AVAILABLE_IN_ALL
void flame_request_clear (void);

FLAME_AVAILABLE_IN_ALL
void flame_apply_requests (void);

FLAME_AVAILABLE_IN_ALL
FlameProfile *flame_collect (void);

G_END_DECLS
