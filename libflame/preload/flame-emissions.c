/* A scope for each emission.
 *
 * "notify" is emitted inside libgobject. Replacing dispatch_properties_changed would show it, but
 * GObject skips notifications that have no listener only while that function is its own, and a
 * handler connected later would then hear of them. So the first handler begins the scope, and it
 * ends with the call that caused it, or when another property's turn comes. */

#include "libflame/preload/flame-auto-sites.h"
#include "libflame/preload/flame-features.h"

/* Until the end of the block, @object may notify. */
#define EXPECT_NOTIFY(object)                                                                      \
  __attribute__ ((cleanup (flame_emissions_leave_notify), unused)) const FlameNotification outer = \
      expect_notify (object, __builtin_dwarf_cfa ())

/* Until the end of the block, a signal is being emitted. */
#define EMISSION(...)                                                          \
  __attribute__ ((cleanup (leave_emission), unused)) const Emission emission = \
      enter_emission (__builtin_dwarf_cfa (), __VA_ARGS__)

typedef struct
{
  FlameToken token;
  gboolean is_notify;
  FlameNotification outer;
  GTypeClass *outer_class;
} Emission;

guint flame_notify_id;

static _Thread_local GTypeClass *emitting_class;

/* Held by value, so that nothing dangles after a longjmp() or an exception. */
static FlameNotification *
get_notification (void)
{
  static _Thread_local FlameNotification notification;

  return &notification;
}

static FlameToken
begin_emission (gconstpointer instance,
                guint signal_id,
                GQuark detail,
                gconstpointer frame,
                gboolean ends_with_call)
{
  FlameSite *site;

  if (!flame_is_recording () || instance == NULL)
    return 0;

  site = flame_toolkit_is_panel_object (instance)
             ? flame_auto_site_get_profiler ()
             : flame_auto_site_get_emission (flame_instance_get_type (instance), signal_id, detail);
  return site != NULL ? flame_hooks_begin (site, frame, ends_with_call) : 0;
}

gboolean
flame_emissions_is_expected (gconstpointer object)
{
  return get_notification ()->object == object;
}

/* If the call that caused it was not seen, the scope covers this handler alone. */
gboolean
flame_emissions_enter_notify (gpointer object, FlameNotification *outer, gconstpointer frame)
{
  FlameNotification *current = get_notification ();
  const GSignalInvocationHint *hint =
      flame_is_recording () ? g_signal_get_invocation_hint (object) : NULL;

  if (hint == NULL || hint->signal_id != flame_notify_id)
    return FALSE;

  if (current->object == object && (current->token == 0 || current->detail != hint->detail))
    {
      flame_macro_end (&current->token);
      current->detail = hint->detail;
      current->token = begin_emission (object, flame_notify_id, hint->detail, current->frame, TRUE);
    }

  *outer = *current;
  *current = (FlameNotification){ 0 };
  if (outer->object != object)
    current->token = begin_emission (object, flame_notify_id, hint->detail, frame, FALSE);
  return TRUE;
}

void
flame_emissions_leave_notify (const FlameNotification *outer)
{
  FlameNotification *current = get_notification ();

  flame_macro_end (&current->token);
  *current = *outer;
}

static FlameNotification
expect_notify (gconstpointer object, gconstpointer frame)
{
  FlameNotification *current = get_notification ();
  FlameNotification outer = *current;

  *current = (FlameNotification){ object, frame };
  return outer;
}

GTypeClass *
flame_emissions_get_class (void)
{
  return emitting_class;
}

/* A program may emit "notify" by itself, and its handlers still tell of it. */
static inline Emission
enter_emission (gconstpointer frame, const GTypeInstance *instance, guint signal_id, GQuark detail)
{
  Emission self = { .is_notify = signal_id == flame_notify_id, .outer_class = emitting_class };

  if (self.is_notify)
    self.outer = expect_notify (instance, frame);
  else
    self.token = begin_emission (instance, signal_id, detail, frame, TRUE);
  emitting_class = self.token != 0 ? instance->g_class : NULL;
  return self;
}

static inline void
leave_emission (const Emission *self)
{
  emitting_class = self->outer_class;
  if (self->is_notify)
    flame_emissions_leave_notify (&self->outer);
  flame_macro_end (&self->token);
}

static void
hook_signal_emit_valist (gpointer instance, guint signal_id, GQuark detail, va_list arguments)
{
  EMISSION (instance, signal_id, detail);

  flame_real.g_signal_emit_valist (instance, signal_id, detail, arguments);
}

static void
hook_signal_emitv (const GValue *values, guint signal_id, GQuark detail, GValue *return_value)
{
  gboolean has_instance = G_IS_VALUE (values) && g_value_fits_pointer (values);
  EMISSION (has_instance ? g_value_peek_pointer (values) : NULL, signal_id, detail);

  flame_real.g_signal_emitv (values, signal_id, detail, return_value);
}

static void
hook_object_notify (GObject *object, const char *name)
{
  EXPECT_NOTIFY (object);

  flame_real.g_object_notify (object, name);
}

static void
hook_object_notify_by_pspec (GObject *object, GParamSpec *pspec)
{
  EXPECT_NOTIFY (object);

  flame_real.g_object_notify_by_pspec (object, pspec);
}

static void
hook_object_thaw_notify (GObject *object)
{
  EXPECT_NOTIFY (object);

  flame_real.g_object_thaw_notify (object);
}

static void
hook_object_set_property (GObject *object, const char *name, const GValue *value)
{
  EXPECT_NOTIFY (object);

  flame_real.g_object_set_property (object, name, value);
}

static void
hook_object_set_valist (GObject *object, const char *first_name, va_list arguments)
{
  EXPECT_NOTIFY (object);

  flame_real.g_object_set_valist (object, first_name, arguments);
}

void
flame_emissions_install (FlameCalls *calls)
{
  g_type_class_ref (G_TYPE_OBJECT);
  flame_notify_id = g_signal_lookup ("notify", G_TYPE_OBJECT);

  calls->g_signal_emit_valist = hook_signal_emit_valist;
  calls->g_signal_emitv = hook_signal_emitv;
  calls->g_object_notify = hook_object_notify;
  calls->g_object_notify_by_pspec = hook_object_notify_by_pspec;
  calls->g_object_thaw_notify = hook_object_thaw_notify;
  calls->g_object_set_property = hook_object_set_property;
  calls->g_object_set_valist = hook_object_set_valist;
}
