/* Gives each thread that records a recorder and a place in the capture, and frees both at its end.
 */

#include "libflame/record/scopes/flame-threads.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/capture/flame-mapping.h"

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

__thread FlameRecorder *flame_thread_recorder;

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

static gboolean
is_main_thread (void)
{
  return gettid () == getpid ();
}

static Name
get_name (void)
{
  Name name = { "main" };

  if (!is_main_thread ())
    prctl (PR_GET_NAME, name.text);
  return name;
}

static void
thread_ended (gpointer data)
{
  FLAME_KEEP_ERRNO ();
  FlameRecorder *recorder = data;
  Name name = get_name ();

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

      if (recorder->root != 0 && !recorder->thread->is_running &&
          recorder->thread->tid != getpid () &&
          (name == NULL || strncmp (recorder->thread->name, name->text, sizeof name->text) == 0))
        return recorder;
    }
  return NULL;
}

static FlameRecorder *
take_fresh (FlameStorage *storage)
{
  /* The last slot is kept for the main thread. */
  guint32 limit = flame_storage_get_capacity (storage, FLAME_REGION_THREADS) - !is_main_thread ();
  gint64 index =
      flame_storage_take (storage, FLAME_REGION_THREADS, &storage->header->n_threads, limit);

  if (index < 0)
    return NULL;

  flame_recorder_init (&threads.recorders[index], storage, index);
  return threads.recorders[index].root != 0 ? &threads.recorders[index] : NULL;
}

static FlameRecorder *
take_recorder (FlameStorage *storage, FlameState state)
{
  guint32 n_separate =
      MIN (N_SEPARATE_THREADS, flame_storage_get_capacity (storage, FLAME_REGION_THREADS) / 2);
  FlameRecorder *recorder = NULL;
  Name name = get_name ();

  if (former_recorder != NULL && former_recorder->thread->tid == gettid ())
    return former_recorder;

  if (storage->header->n_threads >= n_separate && !is_main_thread ())
    recorder = find_ended (storage, &name);
  if (recorder == NULL)
    recorder = take_fresh (storage);
  if (recorder == NULL && (recorder = find_ended (storage, NULL)) != NULL)
    name = (Name){ "(several)" };
  if (recorder == NULL)
    return NULL;

  if (recorder->epoch == flame_state_get_epoch (state))
    FLAME_ADD (recorder->thread->n_threads, 1);
  FLAME_STORE (recorder->thread->tid, gettid ());
  flame_storage_write (recorder->thread->name, &name, sizeof name);
  recorder->next_token = (guint64) (threads.serial++ % MAX_THREAD_SERIAL + 1) << TOKEN_SHIFT;
  return recorder;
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
  if (threads.recorders == NULL)
    {
      threads.recorders_size =
          flame_storage_get_capacity (storage, FLAME_REGION_THREADS) * sizeof (FlameRecorder);
      threads.recorders = flame_map_private (threads.recorders_size);
    }
  if (threads.recorders != NULL && (recorder = take_recorder (storage, state)) != NULL)
    FLAME_STORE (recorder->thread->is_running, TRUE);
  pthread_mutex_unlock (&threads.lock);

  if (recorder == NULL)
    return NULL;

  flame_thread_recorder = recorder;
  pthread_setspecific (threads.key, recorder);
  if (is_main_thread () && flame_runtime.owns_session)
    flame_runtime_start_reaper ();

  /* A thread that took over from another must not go back to a state older than that one saw. */
  flame_recorder_sync (recorder, flame_runtime_get_state ());
  return recorder->state == state ? recorder : NULL;
}
