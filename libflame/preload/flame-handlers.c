/* Gets hold of each handler's closure as it is connected. Where GLib would make the closure out of
 * sight, it is made here instead. */

#include "libflame/base/flame-message.h"
#include "libflame/preload/flame-features.h"
#include "libflame/preload/flame-guards.h"

typedef struct
{
  gpointer instance;
  guint signal_id;
  GQuark detail;
} Signal;

static gboolean
is_alive (GObject *object)
{
  return G_IS_OBJECT (object) && object->ref_count > 0;
}

static GClosure *
new_closure (GCallback handler, gpointer data, GClosureNotify destroy, GConnectFlags flags)
{
  return flags & G_CONNECT_SWAPPED ? g_cclosure_new_swap (handler, data, destroy)
                                   : g_cclosure_new (handler, data, destroy);
}

static GClosure *
new_object_closure (GCallback handler, GObject *object, GConnectFlags flags)
{
  return flags & G_CONNECT_SWAPPED ? g_cclosure_new_object_swap (handler, object)
                                   : g_cclosure_new_object (handler, object);
}

static gulong
connect_closure (Signal signal, GClosure *closure, FlameClosureOwner owner, gboolean after)
{
  if (closure != NULL)
    flame_guards_add (closure, owner, signal.signal_id == flame_notify_id ? signal.instance : NULL);

  return flame_real.g_signal_connect_closure_by_id (signal.instance, signal.signal_id,
                                                    signal.detail, closure, after);
}

/* FALSE if GLib may have something to say about this connection: then it is left to GLib. */
static gboolean
find_signal (gpointer instance, const char *name, Signal *signal)
{
  GType type = flame_instance_get_type (instance);
  GSignalQuery query;

  signal->instance = instance;
  if (name == NULL || !G_TYPE_IS_INSTANTIATABLE (type) ||
      !g_signal_parse_name (name, type, &signal->signal_id, &signal->detail, TRUE))
    return FALSE;

  g_signal_query (signal->signal_id, &query);
  return !(query.signal_flags & G_SIGNAL_DEPRECATED);
}

static gulong
hook_signal_connect_closure_by_id (gpointer instance,
                                   guint signal_id,
                                   GQuark detail,
                                   GClosure *closure,
                                   gboolean after)
{
  return connect_closure ((Signal){ instance, signal_id, detail }, closure, FLAME_CLOSURE_THEIRS,
                          after);
}

static gulong
hook_signal_connect_closure (gpointer instance, const char *name, GClosure *closure, gboolean after)
{
  Signal signal;

  if (closure == NULL || !find_signal (instance, name, &signal))
    return flame_real.g_signal_connect_closure (instance, name, closure, after);

  return connect_closure (signal, closure, FLAME_CLOSURE_THEIRS, after);
}

static gulong
hook_signal_connect_data (gpointer instance,
                          const char *name,
                          GCallback handler,
                          gpointer data,
                          GClosureNotify destroy,
                          GConnectFlags flags)
{
  GClosure *closure;
  Signal signal;

  if (handler == NULL || !find_signal (instance, name, &signal))
    return flame_real.g_signal_connect_data (instance, name, handler, data, destroy, flags);

  closure = new_closure (handler, data, destroy, flags);
  return connect_closure (signal, closure, FLAME_CLOSURE_OURS, (flags & G_CONNECT_AFTER) != 0);
}

static gulong
hook_signal_connect_object (gpointer instance,
                            const char *name,
                            GCallback handler,
                            gpointer object,
                            GConnectFlags flags)
{
  GClosure *closure;
  Signal signal;

  if (handler == NULL || !find_signal (instance, name, &signal) ||
      (object != NULL && !is_alive (object)))
    return flame_real.g_signal_connect_object (instance, name, handler, object, flags);

  if (object == NULL)
    return hook_signal_connect_data (instance, name, handler, NULL, NULL, flags);

  closure = new_object_closure (handler, object, flags);
  return connect_closure (signal, closure, FLAME_CLOSURE_OURS, (flags & G_CONNECT_AFTER) != 0);
}

/* A group's target changes, so its handlers do not tell of "notify". */
static void
hook_signal_group_connect_closure (GSignalGroup *group,
                                   const char *name,
                                   GClosure *closure,
                                   gboolean after)
{
  if (closure != NULL)
    flame_guards_add (closure, FLAME_CLOSURE_THEIRS, NULL);
  flame_real.g_signal_group_connect_closure (group, name, closure, after);
}

static void
connect_to_group (GSignalGroup *group, const char *name, GClosure *closure, GConnectFlags flags)
{
  g_closure_sink (g_closure_ref (closure));
  hook_signal_group_connect_closure (group, name, closure, (flags & G_CONNECT_AFTER) != 0);
  g_closure_unref (closure);
}

static void
hook_signal_group_connect_data (GSignalGroup *group,
                                const char *name,
                                GCallback handler,
                                gpointer data,
                                GClosureNotify destroy,
                                GConnectFlags flags)
{
  if (handler == NULL)
    flame_real.g_signal_group_connect_data (group, name, handler, data, destroy, flags);
  else
    connect_to_group (group, name, new_closure (handler, data, destroy, flags), flags);
}

static void
hook_signal_group_connect_object (GSignalGroup *group,
                                  const char *name,
                                  GCallback handler,
                                  gpointer object,
                                  GConnectFlags flags)
{
  if (handler == NULL || !is_alive (object))
    flame_real.g_signal_group_connect_object (group, name, handler, object, flags);
  else
    connect_to_group (group, name, new_object_closure (handler, object, flags), flags);
}

static void
hook_object_watch_closure (GObject *object, GClosure *closure)
{
  GClosureNotifyData ours = flame_guards_remove (closure);

  flame_real.g_object_watch_closure (object, closure);
  flame_guards_put_back (closure, ours);
}

static void
hook_closure_add_marshal_guards (GClosure *closure,
                                 gpointer before_data,
                                 GClosureNotify before,
                                 gpointer after_data,
                                 GClosureNotify after)
{
  flame_guards_remove (closure);
  flame_real.g_closure_add_marshal_guards (closure, before_data, before, after_data, after);
}

void
flame_handlers_install (FlameCalls *calls)
{
  if (!flame_guards_check_layout ())
    {
      flame_message (
          "signal handlers will not be recorded: closures are laid out anew in GLib 2.%u",
          glib_minor_version);
      return;
    }

  calls->g_closure_add_marshal_guards = hook_closure_add_marshal_guards;
  calls->g_object_watch_closure = hook_object_watch_closure;
  calls->g_signal_connect_closure = hook_signal_connect_closure;
  calls->g_signal_connect_closure_by_id = hook_signal_connect_closure_by_id;
  calls->g_signal_connect_data = hook_signal_connect_data;
  calls->g_signal_connect_object = hook_signal_connect_object;
  calls->g_signal_group_connect_closure = hook_signal_group_connect_closure;
  calls->g_signal_group_connect_data = hook_signal_group_connect_data;
  calls->g_signal_group_connect_object = hook_signal_group_connect_object;
  flame_default_handlers_install (calls);
}
