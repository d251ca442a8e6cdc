/* A scope for each dispatch. The dispatch function is replaced inside a source's own table, whose
 * address must stay: GLib knows kinds of sources by it. A program may copy a table or call through
 * it, so each dispatch function gets a trampoline of its own, which needs no table to find it. */

#include <errno.h>
#include <glib-unix.h>

#include "libflame/base/flame-message.h"
#include "libflame/preload/flame-auto-sites.h"
#include "libflame/preload/flame-features.h"
#include "libflame/preload/flame-patch.h"

typedef gboolean (*Dispatch) (GSource *source, GSourceFunc callback, gpointer user_data);

/* Applies X to the octal numbers from 0000 to 0377. */
#define EIGHT(X, n) X (n##0) X (n##1) X (n##2) X (n##3) X (n##4) X (n##5) X (n##6) X (n##7)
#define THIRTY_TWO(X, n, a, b, c, d) EIGHT (X, n##a) EIGHT (X, n##b) EIGHT (X, n##c) EIGHT (X, n##d)
#define SIXTY_FOUR(X, n) THIRTY_TWO (X, n, 0, 1, 2, 3) THIRTY_TWO (X, n, 4, 5, 6, 7)
#define FOR_EACH_TRAMPOLINE(X) \
  SIXTY_FOUR (X, 00) SIXTY_FOUR (X, 01) SIXTY_FOUR (X, 02) SIXTY_FOUR (X, 03)

#define DEFINE_TRAMPOLINE(n)                                                               \
  static gboolean dispatch_##n (GSource *source, GSourceFunc callback, gpointer user_data) \
  {                                                                                        \
    return dispatch (source, callback, user_data, n);                                      \
  }
#define LIST_TRAMPOLINE(n) dispatch_##n,

static gboolean dispatch (GSource *source, GSourceFunc callback, gpointer user_data, guint index);

FOR_EACH_TRAMPOLINE (DEFINE_TRAMPOLINE)

static const Dispatch trampolines[] = { FOR_EACH_TRAMPOLINE (LIST_TRAMPOLINE) };
static Dispatch originals[G_N_ELEMENTS (trampolines)];

G_GNUC_NO_INLINE static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer user_data, guint index)
{
  Dispatch original = originals[index];
  FlameSite *site = NULL;
  FlameToken token;
  gboolean again;

  /* The program may have come to its loop by a way that the stub does not see. */
  flame_hooks_attach ();

  /* A source of another kind that borrows this function already has its scope. */
  if (flame_is_recording () && source->source_funcs->dispatch == trampolines[index])
    site = flame_auto_site_get_source (source->name, (gpointer) callback ?: (gpointer) original);
  if (site == NULL)
    return original (source, callback, user_data);

  token = flame_hooks_begin (site, __builtin_dwarf_cfa (), TRUE);
  again = original (source, callback, user_data);
  flame_macro_end (&token);
  return again;
}

/* Returns @function if it is a trampoline, and NULL if there is none left. */
static Dispatch
get_trampoline (Dispatch function)
{
  for (guint i = 0; i < G_N_ELEMENTS (trampolines); i++)
    {
      /* Ordered before the trampoline's first call by the store that puts it in a table. */
      if (g_atomic_pointer_get (&originals[i]) == NULL)
        g_atomic_pointer_compare_and_exchange (&originals[i], NULL, function);

      if (g_atomic_pointer_get (&originals[i]) == function || trampolines[i] == function)
        return trampolines[i];
    }
  return NULL;
}

static void
watch_table (GSourceFuncs *table)
{
  static int has_warned;
  int saved_errno = errno;
  Dispatch function = g_atomic_pointer_get (&table->dispatch);
  Dispatch trampoline = function != NULL ? get_trampoline (function) : NULL;

  if (trampoline != function &&
      (trampoline == NULL || !flame_patch ((gpointer *) &table->dispatch, trampoline)) &&
      g_atomic_int_compare_and_exchange (&has_warned, FALSE, TRUE))
    flame_message ("some sources will not be recorded: %s",
                   trampoline == NULL ? "there are too many kinds" : g_strerror (errno));
  errno = saved_errno;
}

static GSource *
hook_source_new (GSourceFuncs *source_funcs, guint struct_size)
{
  if (source_funcs != NULL)
    watch_table (source_funcs);
  return flame_real.g_source_new (source_funcs, struct_size);
}

static gboolean
sources_are_as_expected (void)
{
  g_autoptr (GSource) source = g_idle_source_new ();

  g_source_set_name (source, "probe");
  return source->source_funcs == &g_idle_funcs && source->name == g_source_get_name (source);
}

void
flame_dispatches_install (FlameCalls *calls)
{
  /* GLib makes these kinds with calls to itself, which the stub does not see. */
  GSourceFuncs *const tables[] = {
    &g_idle_funcs,     &g_timeout_funcs,     &g_child_watch_funcs,
    &g_io_watch_funcs, &g_unix_signal_funcs, &g_unix_fd_source_funcs,
  };

  if (!sources_are_as_expected ())
    {
      flame_message ("sources will not be recorded: they are laid out anew in GLib 2.%u",
                     glib_minor_version);
      return;
    }

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    watch_table (tables[i]);

  calls->g_source_new = hook_source_new;
}
