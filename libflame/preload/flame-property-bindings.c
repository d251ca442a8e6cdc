/* A scope for each time that a GBinding passes a value on.
 *
 * Its handler is connected inside libgobject, out of the stub's sight. The scope begins in its
 * transform function instead, but has to last until the target has been set. The next thing that
 * GObject does then is to unset the source's value, so that is wrapped in one which ends the scope.
 */

#include "libflame/preload/flame-auto-sites.h"
#include "libflame/preload/flame-features.h"

typedef struct
{
  gpointer source; /* alive whenever it notifies */
  GType target_type;
  const char *target_property;
  GBindingTransformFunc transform; /* the program's, or NULL */
} Direction;

typedef struct
{
  Direction to;
  Direction from;
  gpointer user_data;
  GDestroyNotify destroy;
} Binding;

typedef struct
{
  GValue value;
  FlameToken token;
  gboolean is_notify;
  FlameNotification outer;
} Passing;

static void
end_passing (gpointer data)
{
  g_autofree Passing *passing = data;

  flame_macro_end (&passing->token);
  if (passing->is_notify)
    flame_emissions_leave_notify (&passing->outer);
  g_value_unset (&passing->value);
}

static GType
get_passing_type (void)
{
  static GType type;

  /* Nothing copies the value, which is a local variable of GObject's. */
  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, g_boxed_type_register_static ("FlamePassing", (GBoxedCopyFunc) abort, end_passing));
  return type;
}

static gboolean
transform (Binding *self,
           Direction *direction,
           GBinding *binding,
           GValue *from,
           GValue *to,
           gconstpointer frame)
{
  Passing *passing = flame_is_recording () ? g_new0 (Passing, 1) : NULL;
  gboolean is_done;

  if (passing != NULL)
    {
      passing->is_notify = flame_emissions_enter_notify (direction->source, &passing->outer, frame);
      passing->token = flame_hooks_begin (
          flame_auto_site_get_binding (direction->target_type, direction->target_property), frame,
          FALSE);
    }

  is_done = direction->transform != NULL ? direction->transform (binding, from, to, self->user_data)
                                         : g_value_transform (from, to);

  if (passing != NULL)
    {
      passing->value = *from;
      *from = (GValue) G_VALUE_INIT;
      g_value_take_boxed (g_value_init (from, get_passing_type ()), passing);
    }
  return is_done;
}

static gboolean
transform_to (GBinding *binding, const GValue *from, GValue *to, gpointer self)
{
  return transform (self, &((Binding *) self)->to, binding, (GValue *) from, to,
                    __builtin_dwarf_cfa ());
}

static gboolean
transform_from (GBinding *binding, const GValue *from, GValue *to, gpointer self)
{
  return transform (self, &((Binding *) self)->from, binding, (GValue *) from, to,
                    __builtin_dwarf_cfa ());
}

static void
binding_free (gpointer data)
{
  g_autofree Binding *self = data;

  if (self->destroy != NULL)
    self->destroy (self->user_data);
}

static GParamSpec *
find_property (gpointer object, const char *name)
{
  return G_IS_OBJECT (object) && name != NULL
             ? g_object_class_find_property (G_OBJECT_GET_CLASS (object), name)
             : NULL;
}

/* Whether g_value_transform() does what a binding does by default, without a complaint. */
static gboolean
is_transformable (const GParamSpec *from, const GParamSpec *to)
{
  return g_type_is_a (from->value_type, to->value_type)
             ? g_value_type_compatible (from->value_type, to->value_type)
             : g_value_type_transformable (from->value_type, to->value_type);
}

/* A transform function would cost a binding its G_BINDING_INVERT_BOOLEAN. */
static GBinding *
hook_object_bind_property_full (gpointer source,
                                const char *source_name,
                                gpointer target,
                                const char *target_name,
                                GBindingFlags flags,
                                GBindingTransformFunc to,
                                GBindingTransformFunc from,
                                gpointer user_data,
                                GDestroyNotify destroy)
{
  GParamSpec *of_source = find_property (source, source_name);
  GParamSpec *of_target = find_property (target, target_name);
  GBinding *binding;
  Binding *self;

  if (of_source == NULL || of_target == NULL || flags & G_BINDING_INVERT_BOOLEAN ||
      (to == NULL && !is_transformable (of_source, of_target)) ||
      (from == NULL && flags & G_BINDING_BIDIRECTIONAL && !is_transformable (of_target, of_source)))
    return flame_real.g_object_bind_property_full (source, source_name, target, target_name, flags,
                                                   to, from, user_data, destroy);

  self = g_new (Binding, 1);
  *self = (Binding){ { source, G_OBJECT_TYPE (target), of_target->name, to },
                     { target, G_OBJECT_TYPE (source), of_source->name, from },
                     user_data,
                     destroy };
  binding =
      flame_real.g_object_bind_property_full (source, source_name, target, target_name, flags,
                                              transform_to, transform_from, self, binding_free);
  if (binding == NULL)
    g_free (self);
  return binding;
}

void
flame_property_bindings_install (FlameCalls *calls)
{
  calls->g_object_bind_property_full = hook_object_bind_property_full;
}
