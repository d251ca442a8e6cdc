/* Starts and stops a recording for a panel, this process's or another's, and collects it at
 * intervals. */

#include "gtk-viewer/document/flame-live.h"

#include "gtk-viewer/document/flame-tasks.h"

/* After an update, the main thread is left alone for this many times as long as its frame took. */
#define REST_FACTOR 30
#define MIN_REST_MS 250
#define MAX_REST_MS 3000

/* The same for the thread that made the digest, so that it leaves the application a processor. */
#define DIGEST_REST_FACTOR 4

/* How often another program is looked at. It cannot tell us of a change. */
#define POLL_MS 200

/* A start, stop or clear, or else a collection, which later steps have to wait for. */
typedef struct
{
  void (*request) (FlameLive *self);
  GTask *collection;
} Step;

struct _FlameLive
{
  GObject parent_instance;

  GtkWidget *widget; /* not owned */
  FlameDocument *document;
  FlameAttachment *attachment; /* NULL for this process */
  guint64 polled_state;
  gboolean was_missing; /* at the last poll */
  gboolean has_ended;
  guint state_source_id;
  gboolean is_recording;
  GQueue steps; /* a collection stays at the head until it is done */

  gboolean following;
  gboolean stale;      /* the document has not seen the latest start, stop or clear */
  gboolean collecting; /* a collection for the document is under way */
  guint rest_timer;
  GdkFrameClock *clock; /* while an update is on its way to the screen */
  gint64 frame_began_us;
};

static guint state_changed_signal;

G_DEFINE_FINAL_TYPE (FlameLive, flame_live, G_TYPE_OBJECT)

static void refresh (FlameLive *self);
static void run_steps (FlameLive *self);

static gboolean
records (FlameLive *self)
{
  if (self->attachment == NULL)
    return flame_is_recording ();
  return !self->has_ended && flame_attachment_is_recording (self->attachment);
}

static gboolean
is_on_show (FlameLive *self)
{
  return self->following && self->widget != NULL && gtk_widget_get_mapped (self->widget) &&
         flame_live_is_enabled (self);
}

static void
stop_waiting (FlameLive *self)
{
  if (self->clock != NULL)
    g_signal_handlers_disconnect_by_data (self->clock, self);

  g_clear_object (&self->clock);
  g_clear_handle_id (&self->rest_timer, g_source_remove);
}

static gboolean
on_rested (gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameLive *self = user_data;

  self->rest_timer = 0;
  refresh (self);
  return G_SOURCE_REMOVE;
}

static void
on_frame_began (FlameLive *self)
{
  self->frame_began_us = g_get_monotonic_time ();
}

static void
on_painted (FlameLive *self)
{
  FLAME_PROFILER_SCOPE ();
  gint64 rest_ms = (g_get_monotonic_time () - self->frame_began_us) * REST_FACTOR / 1000;
  FlameDigest *digest = flame_document_get_digest (self->document);

  rest_ms = CLAMP (rest_ms, MIN_REST_MS, MAX_REST_MS);
  if (digest != NULL)
    rest_ms = MAX (rest_ms, digest->cost_us * DIGEST_REST_FACTOR / 1000);

  stop_waiting (self);
  self->rest_timer = flame_timeout_add (rest_ms, on_rested, self);
}

/* The next update waits for this one to be painted, so a minimized window gets none. */
static void
on_document_changed (FlameLive *self)
{
  if (!is_on_show (self) || !records (self) || self->clock != NULL || self->rest_timer != 0)
    return;

  on_frame_began (self);
  self->clock = g_object_ref (gtk_widget_get_frame_clock (self->widget));
  g_signal_connect_swapped (self->clock, "before-paint", G_CALLBACK (on_frame_began), self);
  g_signal_connect_swapped (self->clock, "after-paint", G_CALLBACK (on_painted), self);
  gdk_frame_clock_request_phase (self->clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
}

static void
collect_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  FLAME_PROFILER_SCOPE ();

  g_task_return_pointer (task, flame_live_collect (object), g_object_unref);
}

static void
start_collecting (FlameLive *self, GAsyncReadyCallback callback)
{
  g_autoptr (GTask) task = flame_task_new (self, NULL, callback, NULL);

  g_task_run_in_thread (task, collect_in_thread);
}

static void
on_refreshed (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameLive *self = FLAME_LIVE (object);
  g_autoptr (FlameProfile) profile = flame_live_collect_finish (result);

  self->collecting = FALSE;
  if (!is_on_show (self))
    self->stale = TRUE;
  else if (self->stale)
    refresh (self);
  else
    flame_document_add_collection (self->document, profile, records (self));
}

static void
refresh (FlameLive *self)
{
  FLAME_PROFILER_SCOPE ();

  stop_waiting (self);
  if (!is_on_show (self) || self->collecting || !(self->stale || records (self)))
    return;

  self->stale = FALSE;
  self->collecting = TRUE;
  start_collecting (self, on_refreshed);
}

static gboolean
on_requests_applied (gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameLive *self = user_data;

  if (g_queue_is_empty (&self->steps))
    self->is_recording = records (self);

  self->stale = TRUE;
  refresh (self);
  g_signal_emit (self, state_changed_signal, 0);
  return G_SOURCE_CONTINUE;
}

/* A process that executes another program is missing for a moment, so once is not enough. */
static gboolean
on_poll (gpointer user_data)
{
  FlameLive *self = user_data;
  gboolean is_missing = !flame_attachment_is_running (self->attachment);
  guint64 state = flame_attachment_get_state (self->attachment);

  self->has_ended = is_missing && self->was_missing;
  self->was_missing = is_missing;
  if (self->has_ended)
    self->state_source_id = 0;

  if (self->has_ended || state != self->polled_state)
    {
      self->polled_state = state;
      on_requests_applied (self);
    }
  return !self->has_ended;
}

static void
on_step_collected (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameLive *self = FLAME_LIVE (object);
  g_autofree Step *step = g_queue_pop_head (&self->steps);

  if (g_queue_is_empty (&self->steps) && self->is_recording != records (self))
    on_requests_applied (self);

  run_steps (self);
  g_task_return_pointer (step->collection, flame_live_collect_finish (result), g_object_unref);
  g_object_unref (step->collection);
}

static gboolean
on_next_iteration (gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();

  start_collecting (user_data, on_step_collected);
  return G_SOURCE_REMOVE;
}

static void
run_steps (FlameLive *self)
{
  Step *step;

  while ((step = g_queue_peek_head (&self->steps)) != NULL && step->collection == NULL)
    {
      step->request (self);
      g_free (g_queue_pop_head (&self->steps));
    }

  /* Requests are applied as the next iteration begins, so collect only then. Meanwhile the step's
   * task keeps @self alive. */
  if (step != NULL)
    flame_timeout_add (0, on_next_iteration, self);
}

static void
add_step (FlameLive *self, Step step)
{
  g_queue_push_tail (&self->steps, g_memdup2 (&step, sizeof step));
  if (g_queue_get_length (&self->steps) == 1)
    run_steps (self);
}

static void
flame_live_dispose (GObject *object)
{
  FlameLive *self = FLAME_LIVE (object);

  stop_waiting (self);
  self->widget = NULL;
  g_clear_handle_id (&self->state_source_id, g_source_remove);
  g_clear_object (&self->document);

  G_OBJECT_CLASS (flame_live_parent_class)->dispose (object);
}

static void
flame_live_finalize (GObject *object)
{
  g_clear_pointer (&FLAME_LIVE (object)->attachment, flame_attachment_unref);

  G_OBJECT_CLASS (flame_live_parent_class)->finalize (object);
}

static void
flame_live_class_init (FlameLiveClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = flame_live_dispose;
  G_OBJECT_CLASS (klass)->finalize = flame_live_finalize;

  state_changed_signal = g_signal_new ("state-changed", G_TYPE_FROM_CLASS (klass),
                                       G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
flame_live_init (FlameLive *self)
{
}

static void
watch_this_process (FlameLive *self)
{
  flame_hooks_attach ();
  self->state_source_id = flame_hooks_add_state_watch (on_requests_applied, self);
}

static void
watch_attachment (FlameLive *self, FlameAttachment *attachment)
{
  self->attachment = flame_attachment_ref (attachment);
  self->polled_state = flame_attachment_get_state (attachment);
  self->has_ended = !flame_attachment_is_running (attachment);
  if (!self->has_ended)
    self->state_source_id = flame_timeout_add (POLL_MS, on_poll, self);
}

FlameLive *
flame_live_new (GtkWidget *widget, FlameDocument *document, FlameAttachment *attachment)
{
  FlameLive *self = g_object_new (FLAME_TYPE_LIVE, NULL);
  GConnectFlags flags = G_CONNECT_SWAPPED | G_CONNECT_AFTER;

  if (attachment != NULL)
    watch_attachment (self, attachment);
  else
    watch_this_process (self);

  self->is_recording = records (self);
  self->widget = widget;
  self->document = g_object_ref (document);
  g_signal_connect_object (widget, "map", G_CALLBACK (refresh), self, flags);
  g_signal_connect_object (widget, "unmap", G_CALLBACK (refresh), self, flags);
  g_signal_connect_object (document, "changed", G_CALLBACK (on_document_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}

gboolean
flame_live_is_attached (FlameLive *self)
{
  return self->attachment != NULL;
}

gboolean
flame_live_is_enabled (FlameLive *self)
{
  return self->attachment != NULL || flame_is_enabled ();
}

gboolean
flame_live_has_ended (FlameLive *self)
{
  return self->has_ended;
}

void
flame_live_set_following (FlameLive *self, gboolean following)
{
  if (self->following == following)
    return;

  self->following = following;
  self->stale = TRUE;
  refresh (self);
}

gboolean
flame_live_is_updating (FlameLive *self)
{
  return self->collecting || self->clock != NULL || self->rest_timer != 0;
}

gboolean
flame_live_is_recording (FlameLive *self)
{
  return self->is_recording;
}

static void
request_start (FlameLive *self)
{
  if (self->attachment != NULL)
    flame_attachment_start (self->attachment);
  else
    {
      flame_hooks_sample_all ();
      flame_request_start ();
    }
}

static void
request_stop (FlameLive *self)
{
  if (self->attachment != NULL)
    flame_attachment_stop (self->attachment);
  else
    flame_request_stop ();
}

static void
request_clear (FlameLive *self)
{
  if (self->attachment != NULL)
    flame_attachment_clear (self->attachment);
  else
    flame_request_clear ();
}

void
flame_live_set_recording (FlameLive *self, gboolean recording)
{
  self->is_recording = recording;
  if (recording)
    add_step (self, (Step){ request_clear });
  add_step (self, (Step){ recording ? request_start : request_stop });
  g_signal_emit (self, state_changed_signal, 0);
}

void
flame_live_clear (FlameLive *self)
{
  add_step (self, (Step){ request_clear });
  g_signal_emit (self, state_changed_signal, 0);
}

void
flame_live_collect_async (FlameLive *self, GAsyncReadyCallback callback, gpointer user_data)
{
  add_step (self, (Step){ .collection = flame_task_new (self, NULL, callback, user_data) });
}

FlameProfile *
flame_live_collect_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

FlameProfile *
flame_live_collect (FlameLive *self)
{
  return self->attachment != NULL ? flame_attachment_collect (self->attachment) : flame_collect ();
}
