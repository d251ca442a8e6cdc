/* A scope for a task's callback. Its data stays as it is: g_async_result_get_user_data() shows it.
 *
 * GIO makes its own tasks out of the stub's sight, and so do language bindings. But g_task_new()
 * constructs the task, stores the callback and then asks libglib for the thread's context: the
 * first step tells which task it is, and at the last the callback is replaced. */

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-message.h"
#include "libflame/preload/flame-auto-sites.h"
#include "libflame/preload/flame-features.h"
#include "libflame/preload/flame-segment.h"

/* How a GTask begins. */
typedef struct
{
  GObject parent_instance;
  gpointer unused[6];
  gint64 creation_time;
  int priority;
  gpointer cancellable;
  GAsyncReadyCallback callback;
  gpointer callback_data;
} Task;

typedef struct
{
  Task *task;
  int n_lost; /* as it was when the task was made */
} Newest;

static _Thread_local Newest newest;
static void (*next_constructed) (GObject *task);
static GQuark callback_quark;
static FlameSegment gio;

/* Counts the tasks that were finalized without having come from g_task_new(). One of them may be
 * some thread's newest. */
static int n_lost;

static void
on_task_ready (GObject *source_object, GAsyncResult *task, gpointer user_data)
{
  GAsyncReadyCallback callback = g_object_get_qdata ((GObject *) task, callback_quark);
  FlameToken token =
      flame_auto_site_begin_function (FLAME_SITE_SCOPE, callback, __builtin_dwarf_cfa ());

  callback (source_object, task, user_data);
  flame_macro_end (&token);
}

static void
on_task_lost (gpointer unused)
{
  g_atomic_int_inc (&n_lost);
}

/* Asks the getters of the members on either side of the callback. */
static gboolean
is_as_expected (Task *task)
{
  Task saved = *task;
  gboolean is_expected;

  task->cancellable = &saved.cancellable;
  task->callback_data = &saved.callback_data;
  is_expected = g_task_get_cancellable ((GTask *) task) == task->cancellable &&
                g_async_result_get_user_data ((GAsyncResult *) task) == task->callback_data;
  task->cancellable = saved.cancellable;
  task->callback_data = saved.callback_data;
  return is_expected;
}

static void
hook_constructed (GObject *task)
{
  enum
  {
    UNKNOWN,
    EXPECTED,
    UNEXPECTED
  };
  static gsize layout = UNKNOWN;

  next_constructed (task);
  if (g_once_init_enter (&layout))
    {
      gboolean is_expected = is_as_expected ((Task *) task);

      if (!is_expected)
        flame_message (
            "callbacks of tasks will not be recorded: they are laid out anew in GLib 2.%u",
            glib_minor_version);
      g_once_init_leave (&layout, is_expected ? EXPECTED : UNEXPECTED);
    }

  if (layout == EXPECTED)
    {
      g_object_set_qdata_full (task, callback_quark, task, on_task_lost);
      newest = (Newest){ (Task *) task, g_atomic_int_get (&n_lost) };
    }
}

/* The steps within one of GIO's own operations get no scopes. */
static void
claim (Task *task)
{
  FLAME_KEEP_ERRNO ();
  guintptr callback = (guintptr) task->callback;

  g_object_steal_qdata ((GObject *) task, callback_quark);
  if (callback != 0 && (callback < gio.start || callback >= gio.end))
    {
      g_object_set_qdata ((GObject *) task, callback_quark, task->callback);
      task->callback = on_task_ready;
    }
}

static GMainContext *
hook_main_context_ref_thread_default (void)
{
  Task *task = g_steal_pointer (&newest.task);

  if (task != NULL && newest.n_lost == g_atomic_int_get (&n_lost))
    claim (task);
  return flame_real.g_main_context_ref_thread_default ();
}

static void
watch_class (GObjectClass *klass)
{
  GTypeQuery query;

  g_type_query (G_TYPE_FROM_CLASS (klass), &query);
  if (query.instance_size < sizeof (Task) || klass->constructed == hook_constructed)
    return;

  /* GIO's other functions have the same segment. */
  flame_segment_find (klass->finalize, &gio);
  next_constructed = klass->constructed;
  g_atomic_pointer_set (&klass->constructed, hook_constructed); /* publishes those two */
}

/* Called as a class gets each of its interfaces, before it has an instance. */
static void
on_interface_ready (gpointer unused, gpointer interface)
{
  GType type = ((GTypeInterface *) interface)->g_instance_type;

  if (g_strcmp0 (g_type_name (type), "GTask") == 0)
    watch_class (g_type_class_ref (type));
}

/* It must not register GTask itself, since that starts a thread. */
void
flame_tasks_install (FlameCalls *calls)
{
  GType type = g_type_from_name ("GTask");

  callback_quark = g_quark_from_static_string ("flame-task-callback");
  if (type != G_TYPE_INVALID)
    watch_class (g_type_class_ref (type));
  else
    g_type_add_interface_check (NULL, on_interface_ready);

  calls->g_main_context_ref_thread_default = hook_main_context_ref_thread_default;
}
