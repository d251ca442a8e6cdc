/* Marshal guards are the one part of a closure that can change without a trace: handlers are
 * matched by their callback, their data and their marshaller.
 *
 * A closure has room for one pair. Where g_object_watch_closure() has taken it, ours take over and
 * hold the object in its stead. The first guard's data is the notifier or an offset, and the
 * second's is the watched object. */

#include "libflame/preload/flame-guards.h"

#include "libflame/preload/flame-auto-sites.h"
#include "libflame/preload/flame-features.h"

/* Handlers that are nested deeper get no scope. */
#define MAX_DEPTH 256

/* GObject keeps this many words in front of a closure. The first is the meta marshaller. */
#define N_HEADER_WORDS 4

enum
{
  BEFORE,
  AFTER,
  N_GUARDS,
};

typedef struct
{
  GClosure *closure;
  gconstpointer frame;
  FlameToken token;
  gboolean is_notify;
  FlameNotification notification;
} Call;

typedef struct
{
  guint depth;
  guint n_unlisted; /* calls past the greatest depth */
  Call calls[MAX_DEPTH];
} CallStack;

static _Thread_local CallStack call_stack;

/* The guards of g_object_watch_closure(). */
static GClosureNotify hold_object;
static GClosureNotify release_object;

/* GObject changes a closure's bit fields atomically, as the one int that they share. */
static guint
get_bits (GClosure fields)
{
  guint bits;

  memcpy (&bits, &fields, sizeof bits);
  return bits;
}

static gconstpointer
get_meta_marshal (const GClosure *closure)
{
  return ((const gconstpointer *) closure)[-N_HEADER_WORDS];
}

/* Forgets the calls that were made at the depth of @frame or deeper: longjmp() has left them. */
static G_GNUC_NO_INLINE void
forget_abandoned (gconstpointer frame)
{
  guint n_kept = 0;

  for (guint i = 0; i < call_stack.depth; i++)
    if ((guintptr) call_stack.calls[i].frame > (guintptr) frame)
      call_stack.calls[n_kept++] = call_stack.calls[i];
  call_stack.depth = n_kept;
}

/* Inlined, so that the frame is the guard's. */
__attribute__ ((always_inline)) static inline void
begin_call (GClosure *closure, gconstpointer function, gpointer notifier)
{
  gpointer watched = closure->notifiers[AFTER].data;
  gconstpointer frame = __builtin_dwarf_cfa ();
  Call *call;

  if (watched != NULL)
    hold_object (watched, closure);
  if (G_UNLIKELY (call_stack.depth == MAX_DEPTH))
    forget_abandoned (frame);
  if (G_UNLIKELY (call_stack.depth == MAX_DEPTH))
    {
      call_stack.n_unlisted++;
      return;
    }

  /* While this is set, GObject skips the guards, and a handler that is re-entered is not seen. */
  g_atomic_int_and ((guint *) closure, ~get_bits ((GClosure){ .in_marshal = TRUE }));

  call = &call_stack.calls[call_stack.depth++];
  call->closure = closure;
  call->frame = frame;
  call->is_notify =
      notifier != NULL && flame_emissions_enter_notify (notifier, &call->notification, frame);
  call->token =
      function != NULL ? flame_auto_site_begin_function (FLAME_SITE_SLOT, function, frame) : 0;
}

static void
before_our_closure (gpointer notifier, GClosure *closure)
{
  begin_call (closure, ((GCClosure *) closure)->callback, notifier);
}

/* The program's closure may have outlived the notifier, so that counts only if it is expected. */
static void
before_their_c_closure (gpointer notifier, GClosure *closure)
{
  begin_call (closure, get_meta_marshal (closure) ?: ((GCClosure *) closure)->callback,
              flame_emissions_is_expected (notifier) ? notifier : NULL);
}

/* Only its marshaller knows what a language binding's closure calls, so that lends the name. */
static void
before_their_other_closure (gpointer notifier, GClosure *closure)
{
  begin_call (closure, get_meta_marshal (closure) ?: (gconstpointer) closure->marshal,
              flame_emissions_is_expected (notifier) ? notifier : NULL);
}

static void
before_default_closure (gpointer unused, GClosure *closure)
{
  gconstpointer function = get_meta_marshal (closure) ?: ((GCClosure *) closure)->callback;

  begin_call (closure, flame_auto_site_is_application (function) ? function : NULL, NULL);
}

/* The closure's data is the type that has the signal. An emission that the stub did not see leaves
 * the class of another. */
static void
before_class_closure (gpointer offset, GClosure *closure)
{
  GType type = GPOINTER_TO_SIZE (closure->data);
  GTypeClass *klass = flame_emissions_get_class ();
  gconstpointer function = NULL;

  if (klass != NULL && g_type_is_a (klass->g_type, type))
    function = G_STRUCT_MEMBER (
        gconstpointer, G_TYPE_IS_INTERFACE (type) ? g_type_interface_peek (klass, type) : klass,
        GPOINTER_TO_UINT (offset));

  begin_call (closure,
              function != NULL && flame_auto_site_is_application (function) ? function : NULL,
              NULL);
}

static void
after_closure (gpointer watched, GClosure *closure)
{
  guint i = call_stack.depth;

  /* It is the last, unless longjmp() has left later ones, or fibers take turns. It is not there at
   * all if a coroutine began the call on another thread. */
  while (i > 0 && call_stack.calls[i - 1].closure != closure)
    i--;

  if (G_UNLIKELY (call_stack.n_unlisted > 0))
    call_stack.n_unlisted--;
  else if (i > 0)
    {
      Call *call = &call_stack.calls[i - 1];

      flame_macro_end (&call->token);
      if (call->is_notify)
        flame_emissions_leave_notify (&call->notification);
      if (G_UNLIKELY (i < call_stack.depth--))
        memmove (call, call + 1, (call_stack.depth + 1 - i) * sizeof *call);
    }

  if (watched != NULL)
    release_object (watched, closure);
}

void
flame_guards_put_back (GClosure *closure, GClosureNotifyData removed)
{
  if (removed.notify == NULL || closure->is_invalid || closure->in_marshal)
    return;

  if (closure->n_guards == 0)
    flame_real.g_closure_add_marshal_guards (closure, removed.data, removed.notify, NULL,
                                             after_closure);
  else if (closure->notifiers[BEFORE].notify == hold_object &&
           closure->notifiers[AFTER].notify == release_object &&
           closure->notifiers[AFTER].data == closure->notifiers[BEFORE].data)
    {
      closure->notifiers[BEFORE] = removed;
      closure->notifiers[AFTER].notify = after_closure;
    }
}

void
flame_guards_add (GClosure *closure, FlameClosureOwner owner, gpointer notifier)
{
  GClosureNotifyData before = { notifier, before_our_closure };

  /* Without a marshaller, it is about to get the signal's, which calls a C function. */
  if (owner == FLAME_CLOSURE_THEIRS)
    before.notify = closure->marshal == NULL || closure->marshal == g_cclosure_marshal_generic
                        ? before_their_c_closure
                        : before_their_other_closure;
  else if (owner == FLAME_CLOSURE_DEFAULT)
    before.notify = before_default_closure;

  flame_guards_put_back (closure, before);
}

void
flame_guards_add_for_class (GClosure *closure, guint offset)
{
  flame_guards_put_back (closure,
                         (GClosureNotifyData){ GUINT_TO_POINTER (offset), before_class_closure });
}

static gboolean
is_running (const GClosure *closure)
{
  for (guint i = 0; i < call_stack.depth; i++)
    if (call_stack.calls[i].closure == closure)
      return TRUE;
  return FALSE;
}

GClosureNotifyData
flame_guards_remove (GClosure *closure)
{
  GClosureNotifyData before = { NULL, NULL };

  if (closure == NULL || closure->n_guards == 0 ||
      closure->notifiers[AFTER].notify != after_closure)
    return before;

  /* In these cases GObject refuses new guards, and should go on doing so. */
  if (is_running (closure))
    g_atomic_int_or ((guint *) closure, get_bits ((GClosure){ .in_marshal = TRUE }));
  if (closure->in_marshal || closure->is_invalid || closure->notifiers[AFTER].data != NULL)
    return before;

  before = closure->notifiers[BEFORE];
  memmove (closure->notifiers, closure->notifiers + N_GUARDS,
           (closure->n_fnotifiers + closure->n_inotifiers) * sizeof *closure->notifiers);
  g_atomic_int_and ((guint *) closure, ~get_bits ((GClosure){ .n_guards = 1 }));
  return before;
}

/* Has GObject fill in a closure, and looks whether each value landed where it should. */
gboolean
flame_guards_check_layout (void)
{
  g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (GClosure) closure = g_closure_new_object (sizeof (GClosure), object);
  GClosure fields = { .ref_count = 1, .floating = TRUE, .n_guards = 1, .n_inotifiers = 1 };

  g_closure_set_meta_marshal (closure, NULL, g_cclosure_marshal_generic);
  if (get_bits (*closure) != get_bits (fields) ||
      get_meta_marshal (closure) != g_cclosure_marshal_generic)
    return FALSE;

  hold_object = closure->notifiers[BEFORE].notify;
  release_object = closure->notifiers[AFTER].notify;
  return closure->notifiers[BEFORE].data == object && closure->notifiers[AFTER].data == object;
}
