/* Gives each thread that records a recorder and a place in the capture, and frees both at its end.
 */

#include "libflame/record/scopes/flame-threads.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-mapping.h"
#include "libflame/record/flame-signal-stack.h"
#include "libflame/record/loop/flame-periods.h"

/* Up to this many threads get a slot of their own, however short their lives. After that, a thread
 * carries on in that of one with its name that has ended: their scopes cannot overlap. */
#define N_SEPARATE_THREADS 64

/* Each thread counts tokens from its own multiple of this, so none is taken for another's. */
#define TOKEN_SHIFT 40
#define MAX_THREAD_SERIAL ((1u << 22) - 1)

typedef struct
{
  char text[16];
} Name;

__thread FlameRecorder *flame_thread_recorder FLAME_FAST_TLS;

/* The recorder that this thread gave up as it ended. A later thread destructor may need it again.
 */
static __thread FlameRecorder *former_recorder;

static struct
{
  pthread_mutex_t lock; /* taken when a thread first records, and when it ends */
  pthread_key_t key;
  FlameRecorder *recorders; /* one for each stored thread */
  gsize recorders_size;
  guint32 serial;
} threads = { PTHREAD_MUTEX_INITIALIZER };

static Name
get_name (void)
{
  Name name = { "main" };

  if (gettid () != getpid ())
    prctl (PR_GET_NAME, name.text);
  return name;
}

static void
thread_ended (gpointer data)
{
  FLAME_KEEP_ERRNO ();
  FlameRecorder *recorder = data;
  Name name = get_name ();

  flame_periods_finish (TRUE);
  flame_recorder_sync (recorder, flame_runtime_get_state ());
  flame_recorder_cut (recorder, flame_recorder_now (recorder));
  flame_ring_writer_seal (&recorder->ring);
  former_recorder = g_steal_pointer (&flame_thread_recorder);

  pthread_mutex_lock (&threads.lock);
  if (recorder->thread->n_threads == 1)
    flame_storage_write (recorder->thread->name, &name, sizeof name);
  FLAME_STORE (recorder->thread->is_running, FALSE);
  pthread_mutex_unlock (&threads.lock);
}

void
flame_threads_init (void)
{
  pthread_key_create (&threads.key, thread_ended);
  flame_signal_stacks_init ();
}

void
flame_threads_after_fork (void)
{
  if (threads.recorders != NULL)
    munmap (g_steal_pointer (&threads.recorders), threads.recorders_size);

  flame_thread_recorder = former_recorder = NULL;
  pthread_setspecific (threads.key, NULL);
  pthread_mutex_init (&threads.lock, NULL);
}

/* Searches from the end, so that reuse gathers in few slots and the others keep one thread each. */
static FlameRecorder *
find_ended (const FlameStorage *storage, const Name *name)
{
  for (guint32 i = storage->header->n_threads; i-- > 0;)
    {
      FlameRecorder *recorder = &threads.recorders[i];

      if (recorder->root != 0 && !recorder->thread->is_running && !recorder->is_sampled &&
          recorder->thread->tid != getpid () &&
          (name == NULL || strncmp (recorder->thread->name, name->text, sizeof name->text) == 0))
        return recorder;
    }
  return NULL;
}

static FlameRecorder *
take_fresh (FlameStorage *storage, GPid tid)
{
  /* The last slot is kept for the main thread. */
  guint32 limit = flame_storage_get_capacity (storage, FLAME_REGION_THREADS) - (tid != getpid ());
  gint64 index =
      flame_storage_take (storage, FLAME_REGION_THREADS, &storage->header->n_threads, limit);

  if (index < 0)
    return NULL;

  flame_recorder_init (&threads.recorders[index], storage, index);
  return threads.recorders[index].root != 0 ? &threads.recorders[index] : NULL;
}

static FlameRecorder *
take_recorder (FlameStorage *storage, GPid tid, Name name)
{
  guint32 capacity = flame_storage_get_capacity (storage, FLAME_REGION_THREADS);
  FlameRecorder *recorder = NULL;

  if (threads.recorders == NULL)
    threads.recorders =
        flame_map_private (threads.recorders_size = capacity * sizeof (FlameRecorder));
  if (threads.recorders == NULL)
    return NULL;

  /* The watcher and the thread itself may each have come first. */
  for (guint32 i = storage->header->n_threads; i-- > 0;)
    if (threads.recorders[i].root != 0 && threads.recorders[i].thread->is_running &&
        threads.recorders[i].thread->tid == tid)
      return &threads.recorders[i];

  if (storage->header->n_threads >= MIN (N_SEPARATE_THREADS, capacity / 2) && tid != getpid ())
    recorder = find_ended (storage, &name);
  if (recorder == NULL)
    recorder = take_fresh (storage, tid);
  if (recorder == NULL && (recorder = find_ended (storage, NULL)) != NULL)
    name = (Name){ "(several)" };
  if (recorder == NULL)
    return NULL;

  if (recorder->epoch == flame_state_get_epoch (flame_runtime_get_state ()))
    FLAME_ADD (recorder->thread->n_threads, 1);
  FLAME_STORE (recorder->thread->tid, tid);
  FLAME_STORE (recorder->thread->is_running, TRUE);
  flame_storage_write (recorder->thread->name, &name, sizeof name);
  recorder->next_token = (guint64) (threads.serial++ % MAX_THREAD_SERIAL + 1) << TOKEN_SHIFT;
  recorder->has_joined = FALSE;
  recorder->frame_start = 0;
  return recorder;
}

static Name
make_name (GPid tid, const char *text)
{
  Name name = { "" };

  snprintf (name.text, sizeof name.text, "%s", tid == getpid () ? "main" : text);
  return name;
}

FlameRecorder *
flame_threads_claim (GPid tid, const char *name)
{
  FlameRecorder *recorder;

  pthread_mutex_lock (&threads.lock);
  if ((recorder = take_recorder (flame_runtime.storage, tid, make_name (tid, name))) != NULL)
    recorder->is_sampled = TRUE;
  pthread_mutex_unlock (&threads.lock);
  return recorder;
}

void
flame_threads_release (FlameRecorder *recorder)
{
  pthread_mutex_lock (&threads.lock);
  recorder->is_sampled = FALSE;
  if (!recorder->has_joined)
    FLAME_STORE (recorder->thread->is_running, FALSE);
  pthread_mutex_unlock (&threads.lock);
}

void
flame_threads_rename (FlameRecorder *recorder, const char *text)
{
  Name name = make_name (FLAME_LOAD (recorder->thread->tid), text);

  pthread_mutex_lock (&threads.lock);
  if (FLAME_LOAD (recorder->thread->n_threads) <= 1)
    flame_storage_write (recorder->thread->name, &name, sizeof name);
  pthread_mutex_unlock (&threads.lock);
}

FlameRecorder *
flame_threads_join (FlameState state)
{
  FLAME_KEEP_ERRNO ();
  FlameStorage *storage = flame_runtime_ensure_storage ();
  FlameRecorder *recorder = NULL;

  if (storage == NULL)
    return NULL;

  pthread_mutex_lock (&threads.lock);
  if (former_recorder != NULL && former_recorder->thread->tid == gettid ())
    FLAME_STORE (former_recorder->thread->is_running, TRUE);
  if ((recorder = take_recorder (storage, gettid (), get_name ())) != NULL)
    recorder->has_joined = TRUE;
  pthread_mutex_unlock (&threads.lock);

  if (recorder == NULL)
    return NULL;

  flame_thread_recorder = recorder;
  pthread_setspecific (threads.key, recorder);
  if (flame_runtime.settings.sampling != FLAME_SAMPLING_OFF)
    flame_signal_stack_install ();
  if (gettid () == getpid () && flame_runtime.owns_session)
    flame_runtime_start_reaper ();

  /* A thread that took over from another must not go back to a state older than that one saw. */
  flame_recorder_sync (recorder, flame_runtime_get_state ());
  return recorder->state == state ? recorder : NULL;
}
