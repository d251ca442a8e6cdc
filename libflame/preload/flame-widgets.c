/* A scope for each call of measure, allocate and snapshot, of a widget or of its layout manager.
 *
 * Trampolines go into a class once it has an instance: only then is it complete, since a language
 * binding fills in its methods after class_init. An instance tells of itself by notifying that it
 * has got a parent or a layout manager or, if it is a window, that it is visible.
 *
 * A class's ancestors are changed with it, and equal methods get equal trampolines, so comparing
 * with a parent class still tells whether a method is overridden. Only the method in the instance's
 * own class begins a scope, so chaining up adds none.
 *
 * This file has GTK's headers, but must not link it. */

#include <dlfcn.h>
#include <gtk/gtk.h>

#include "libflame/base/flame-message.h"
#include "libflame/preload/flame-auto-sites.h"
#include "libflame/preload/flame-features.h"
#include "libflame/preload/flame-memo.h"
#include "libflame/preload/flame-trampolines.h"

#define MEASURE_PARAMETERS                                                                 \
  GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural, \
      int *minimum_baseline, int *natural_baseline
#define MEASURE_ARGUMENTS \
  widget, orientation, for_size, minimum, natural, minimum_baseline, natural_baseline
#define ALLOCATE_PARAMETERS GtkWidget *widget, int width, int height, int baseline
#define ALLOCATE_ARGUMENTS widget, width, height, baseline

typedef struct
{
  const char *name; /* in those of its scopes */
  gsize offset;     /* in the class */
  guint n_trampolines;
  const GCallback *trampolines;
  GCallback *originals;
} Method;

typedef struct
{
  FlameToken of_widget;
  FlameToken of_manager;
} Scopes;

static GType widget_type;
static GType manager_type;
static __typeof__ (gtk_widget_get_parent) *get_parent;
static __typeof__ (gtk_widget_get_layout_manager) *get_layout_manager;
static __typeof__ (g_object_notify_by_pspec) *next_notify_by_pspec;

/* Interned, as the names of properties are. */
static const char *parent_name;
static const char *manager_name;
static const char *visible_name;

static inline FlameToken
begin_scope (const Method *method, gconstpointer instance, gconstpointer frame)
{
  return flame_hooks_begin (
      flame_auto_site_get_method (flame_instance_get_type (instance), method->name), frame, TRUE);
}

/* A layout manager works in its widget's stead, so the widget has its scope all the same. */
static Scopes
begin_scopes (const Method *method,
              guint index,
              GtkWidget *widget,
              GtkLayoutManager *manager,
              const char *frame)
{
  const GTypeInstance *instance = manager != NULL ? (gpointer) manager : (gpointer) widget;
  Scopes scopes = { 0 };

  if (widget == NULL ||
      G_STRUCT_MEMBER (GCallback, instance->g_class, method->offset) !=
          method->trampolines[index] ||
      !flame_is_recording ())
    return scopes;

  scopes.of_widget = begin_scope (method, widget, frame);
  if (manager != NULL)
    scopes.of_manager = begin_scope (method, manager, frame - sizeof frame); /* just inside */
  return scopes;
}

static inline void
end_scopes (const Scopes *scopes)
{
  flame_macro_end (&scopes->of_manager);
  flame_macro_end (&scopes->of_widget);
}

/* Defines the Method @id for @member of @Class, with as many trampolines as @TIMES makes. */
#define DEFINE_METHOD(id, name, Class, member, TIMES, manager, parameters, arguments)         \
  static const Method id;                                                                     \
                                                                                              \
  G_GNUC_NO_INLINE static void call_##id (FLAME_UNWRAP parameters, guint index)               \
  {                                                                                           \
    __attribute__ ((cleanup (end_scopes), unused)) const Scopes scopes =                      \
        begin_scopes (&(id), index, widget, manager, __builtin_dwarf_cfa ());                 \
                                                                                              \
    ((__typeof__ (((Class *) NULL)->member)) (id).originals[index]) (FLAME_UNWRAP arguments); \
  }                                                                                           \
                                                                                              \
  TIMES (FLAME_DEFINE_TRAMPOLINE, call_##id, void, parameters, arguments)                     \
  static const GCallback id##_trampolines[] = { TIMES (FLAME_LIST_TRAMPOLINE, call_##id) };   \
  static GCallback id##_originals[G_N_ELEMENTS (id##_trampolines)];                           \
  static const Method id = { name, offsetof (Class, member), G_N_ELEMENTS (id##_trampolines), \
                             id##_trampolines, id##_originals }

/* clang-format off */
DEFINE_METHOD (widget_measure, "measure", GtkWidgetClass, measure, FLAME_256_TIMES, NULL,
               (MEASURE_PARAMETERS), (MEASURE_ARGUMENTS));
DEFINE_METHOD (widget_allocate, "allocate", GtkWidgetClass, size_allocate, FLAME_256_TIMES, NULL,
               (ALLOCATE_PARAMETERS), (ALLOCATE_ARGUMENTS));
DEFINE_METHOD (widget_snapshot, "snapshot", GtkWidgetClass, snapshot, FLAME_256_TIMES, NULL,
               (GtkWidget *widget, GtkSnapshot *snapshot), (widget, snapshot));
DEFINE_METHOD (manager_measure, "measure", GtkLayoutManagerClass, measure, FLAME_64_TIMES, manager,
               (GtkLayoutManager *manager, MEASURE_PARAMETERS), (manager, MEASURE_ARGUMENTS));
DEFINE_METHOD (manager_allocate, "allocate", GtkLayoutManagerClass, allocate, FLAME_64_TIMES, manager,
               (GtkLayoutManager *manager, ALLOCATE_PARAMETERS), (manager, ALLOCATE_ARGUMENTS));
/* clang-format on */

static const Method *const widget_methods[] = { &widget_measure, &widget_allocate, &widget_snapshot,
                                                NULL };
static const Method *const manager_methods[] = { &manager_measure, &manager_allocate, NULL };

static void
watch_method (gpointer klass, const Method *method)
{
  static gboolean has_warned;
  GCallback *member = G_STRUCT_MEMBER_P (klass, method->offset);
  GCallback trampoline;

  if (*member == NULL)
    return;

  trampoline = flame_trampolines_claim (method->trampolines, method->originals,
                                        method->n_trampolines, *member);
  if (trampoline != NULL)
    *member = trampoline;
  else if (g_atomic_int_compare_and_exchange (&has_warned, FALSE, TRUE))
    flame_message ("some widgets will not be recorded: there are too many kinds");
}

static gpointer
watch_class (FlameMemoKey key, gconstpointer unused)
{
  gboolean is_widget = g_type_is_a (key.a, widget_type);

  for (GType type = key.a; g_type_is_a (type, is_widget ? widget_type : manager_type);
       type = g_type_parent (type))
    for (const Method *const *method = is_widget ? widget_methods : manager_methods;
         *method != NULL; method++)
      watch_method (g_type_class_peek (type), *method);
  return NULL;
}

static void
watch_instance (gconstpointer instance)
{
  static FlameMemo watched_types;

  if (instance != NULL)
    flame_memo_get (&watched_types, (FlameMemoKey){ flame_instance_get_type (instance) },
                    watch_class, NULL);
}

static void
hook_object_notify_by_pspec (GObject *object, GParamSpec *pspec)
{
  /* Acquires all that flame_widgets_meet_gtk() has set. */
  GType type = __atomic_load_n (&widget_type, __ATOMIC_ACQUIRE);

  if (type != G_TYPE_INVALID && pspec != NULL && pspec->owner_type == type &&
      (pspec->name == parent_name || pspec->name == manager_name || pspec->name == visible_name) &&
      G_TYPE_CHECK_INSTANCE_TYPE (object, type))
    {
      watch_instance (object);
      watch_instance (get_parent ((GtkWidget *) object));
      watch_instance (get_layout_manager ((GtkWidget *) object));
    }

  next_notify_by_pspec (object, pspec);
}

void
flame_widgets_meet_gtk (void *gtk)
{
  GType (*get_widget_type) (void) = dlsym (gtk, "gtk_widget_get_type");
  GType (*get_manager_type) (void) = dlsym (gtk, "gtk_layout_manager_get_type");

  get_parent = dlsym (gtk, "gtk_widget_get_parent");
  get_layout_manager = dlsym (gtk, "gtk_widget_get_layout_manager");
  if (get_widget_type == NULL || get_manager_type == NULL || get_parent == NULL ||
      get_layout_manager == NULL)
    return;

  parent_name = g_intern_static_string ("parent");
  manager_name = g_intern_static_string ("layout-manager");
  visible_name = g_intern_static_string ("visible");
  manager_type = get_manager_type ();
  __atomic_store_n (&widget_type, get_widget_type (), __ATOMIC_RELEASE);
}

void
flame_widgets_install (FlameCalls *calls)
{
  next_notify_by_pspec = calls->g_object_notify_by_pspec;
  calls->g_object_notify_by_pspec = hook_object_notify_by_pspec;
}
