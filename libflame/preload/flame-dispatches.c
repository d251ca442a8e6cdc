/* A scope for each dispatch. The dispatch function is replaced inside a source's own table, whose
 * address must stay: GLib knows kinds of sources by it. */

#include <errno.h>
#include <glib-unix.h>

#include "libflame/base/flame-message.h"
#include "libflame/preload/flame-auto-sites.h"
#include "libflame/preload/flame-features.h"
#include "libflame/preload/flame-patch.h"
#include "libflame/preload/flame-trampolines.h"

typedef gboolean (*Dispatch) (GSource *source, GSourceFunc callback, gpointer user_data);

static gboolean dispatch (GSource *source, GSourceFunc callback, gpointer user_data, guint index);

/* clang-format off */
FLAME_256_TIMES (FLAME_DEFINE_TRAMPOLINE, dispatch, gboolean,
                 (GSource *source, GSourceFunc callback, gpointer user_data),
                 (source, callback, user_data))
/* clang-format on */

static const GCallback trampolines[] = { FLAME_256_TIMES (FLAME_LIST_TRAMPOLINE, dispatch) };
static GCallback originals[G_N_ELEMENTS (trampolines)];

G_GNUC_NO_INLINE static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer user_data, guint index)
{
  Dispatch original = (Dispatch) originals[index];
  FlameSite *site = NULL;
  FlameToken token;
  gboolean again;

  /* The program may have come to its loop by a way that the stub does not see. */
  flame_hooks_attach ();

  /* A source of another kind that borrows this function already has its scope. */
  if (flame_is_recording () && source->source_funcs->dispatch == (Dispatch) trampolines[index])
    site = flame_auto_site_get_source (source->name, (gpointer) callback ?: (gpointer) original);
  if (site == NULL)
    return original (source, callback, user_data);

  token = flame_hooks_begin (site, __builtin_dwarf_cfa (), TRUE);
  again = original (source, callback, user_data);
  flame_macro_end (&token);
  return again;
}

static Dispatch
get_trampoline (Dispatch function)
{
  return (Dispatch) flame_trampolines_claim (trampolines, originals, G_N_ELEMENTS (trampolines),
                                             G_CALLBACK (function));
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
