#pragma once

#include "libflame/preload/flame-calls.h"
#include "libflame/record/flame-hooks.h"

/* Where hooks pass their calls on to. */
extern FlameCalls flame_real;

extern guint flame_notify_id;

/* Each puts its hooks into @calls. The toolkit's goes last, in front of another. */
void flame_dispatches_install (FlameCalls *calls);
void flame_tasks_install (FlameCalls *calls);
void flame_emissions_install (FlameCalls *calls);
void flame_handlers_install (FlameCalls *calls);
void flame_default_handlers_install (FlameCalls *calls);
void flame_property_bindings_install (FlameCalls *calls);
void flame_toolkit_install (FlameCalls *calls);

/* These two exist only if the module was built with GTK's headers. @gtk is a handle of GTK 4, which
 * has made no widget yet. */
void flame_widgets_install (FlameCalls *calls);
void flame_widgets_meet_gtk (void *gtk);

/* Whether @instance, which is not NULL, stands for the panel's own window. */
gboolean flame_toolkit_is_panel_object (gconstpointer instance);

/* The class of the instance of this thread's innermost emission, or NULL if that is not recorded.
 */
GTypeClass *flame_emissions_get_class (void);

/* The emission of "notify" that is under way on a thread. */
typedef struct
{
  gconstpointer object; /* NULL if none is expected */
  gconstpointer frame;  /* of the call that expects it */
  GQuark detail;
  FlameToken token; /* 0 until a handler runs */
} FlameNotification;

/* Whether this thread is in a call that may make @object notify. */
gboolean flame_emissions_is_expected (gconstpointer object);

/* GObject emits "notify" out of the stub's sight, so its handlers have to tell of it. These go
 * around one; the second only if the first returns TRUE. */
gboolean
flame_emissions_enter_notify (gpointer object, FlameNotification *outer, gconstpointer frame);
void flame_emissions_leave_notify (const FlameNotification *outer);
