#pragma once

/* A scope around each call of a closure. */

#include <glib-object.h>

typedef enum
{
  FLAME_CLOSURE_OURS,    /* made by the hooks, so it is only ever called by its one instance */
  FLAME_CLOSURE_THEIRS,  /* the program can do with it what it likes */
  FLAME_CLOSURE_DEFAULT, /* a default handler in C, with a scope only if it is the application's */
} FlameClosureOwner;

/* FALSE if this GLib's closures are not as they are known to be. Call it first. */
gboolean flame_guards_check_layout (void);

/* Call it before @closure is connected. @notifier is the instance if the signal is "notify", and
 * else NULL. A closure with guards of the program's own is left alone. */
void flame_guards_add (GClosure *closure, FlameClosureOwner owner, gpointer notifier);

/* The same for a default handler from g_signal_type_cclosure_new(), which is at @offset in a class.
 */
void flame_guards_add_for_class (GClosure *closure, guint offset);

/* Makes room for guards of the program's own. Returns what flame_guards_put_back() takes. */
GClosureNotifyData flame_guards_remove (GClosure *closure);
void flame_guards_put_back (GClosure *closure, GClosureNotifyData removed);
