#pragma once

#include "libflame/record/scopes/flame-recorder.h"

/* Read with one instruction, where the usual model costs a scope two calls into the dynamic linker.
 * glibc keeps room for a few such variables in libraries that are loaded late; musl keeps none. */
#ifdef __GLIBC__
#define FLAME_FAST_TLS __attribute__ ((tls_model ("initial-exec")))
#else
#define FLAME_FAST_TLS
#endif

/* This thread's, or NULL. It stays valid after the thread ends, when another may take it over. */
extern G_GNUC_INTERNAL __thread FlameRecorder *flame_thread_recorder FLAME_FAST_TLS;

void flame_threads_init (void);
void flame_threads_after_fork (void);

/* Gives this thread a recorder. NULL if there is no room for one. */
FlameRecorder *flame_threads_join (FlameState state);

/* For the watcher. The first gives the recorder of the thread with that id, which gets one if it
 * has none. That recorder stays the thread's, even after its end, until it is released. */
FlameRecorder *flame_threads_claim (GPid tid, const char *name);
void flame_threads_release (FlameRecorder *recorder);
void flame_threads_rename (FlameRecorder *recorder, const char *text);

/* This thread's recorder, up to date with @state, in which the session must be recording. */
static inline FlameRecorder *
flame_threads_get_recorder (FlameState state)
{
  FlameRecorder *recorder = flame_thread_recorder;

  if (G_UNLIKELY (recorder == NULL))
    return flame_threads_join (state);
  if (G_UNLIKELY (recorder->state != state))
    flame_recorder_sync (recorder, state);
  return recorder;
}
