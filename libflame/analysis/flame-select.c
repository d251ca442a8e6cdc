/* Narrows a profile to the processes and the thread that the user named. */

#include "libflame/analysis/flame-select.h"

#include <glib/gi18n-lib.h>

#include "libflame/flame-error.h"

#define MAX_LISTED 20

static gboolean
is_number (const char *text, gint64 wanted)
{
  gint64 number;

  return g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &number, NULL) &&
         number == wanted;
}

static gboolean
is_of_source (const FlameProcess *process, const FlameThread *thread, gpointer source)
{
  return g_ascii_strcasecmp (source, process->is_main ? "main" : "workers") == 0 ||
         is_number (source, process->pid);
}

static gboolean
is_thread (const FlameProcess *process, const FlameThread *thread, gpointer name)
{
  return thread != NULL &&
         (g_str_equal (name, thread->name) || is_number (name, thread->info.tid) ||
          (thread->info.is_main && g_str_equal (name, "main")));
}

static void
list_choice (GString *list, guint index, const char *name, gint64 id)
{
  if (index == MAX_LISTED)
    g_string_append (list, ", …");
  if (index >= MAX_LISTED)
    return;

  g_string_append_printf (list, "%s%" G_GINT64_FORMAT, list->len > 0 ? ", " : "", id);
  if (name[0] != '\0')
    g_string_append_printf (list, " (%s)", name);
}

static FlameProfile *
select_source (FlameProfile *self, const char *source, GError **error)
{
  g_autoptr (FlameProfile) selected = NULL;
  g_autoptr (GString) list = NULL;

  if (source == NULL || g_ascii_strcasecmp (source, "all") == 0 ||
      (self->n_processes == 0 && g_ascii_strcasecmp (source, "main") == 0))
    return g_object_ref (self);

  /* A process that the profile lacks is not the one that was asked for. */
  selected = flame_profile_filter (self, is_of_source, (gpointer) source);
  if (g_ascii_strcasecmp (source, "workers") != 0)
    selected->info.n_missing_processes = 0;
  if (selected->n_processes > 0)
    return g_steal_pointer (&selected);

  list = g_string_new (self->n_processes > 1 ? "all, main, workers" : "all, main");
  for (guint i = 0; i < self->n_processes; i++)
    list_choice (list, i, self->processes[i].name, self->processes[i].pid);
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
               _ ("The profile has no source “%s”; it has %s"), source, list->str);
  return NULL;
}

static FlameProfile *
select_thread (FlameProfile *self, const char *thread, GError **error)
{
  g_autoptr (FlameProfile) selected = flame_profile_filter (self, is_thread, (gpointer) thread);
  g_autoptr (GString) list = NULL;

  if (selected->n_threads > 0)
    return g_steal_pointer (&selected);

  list = g_string_new (self->n_threads == 0 ? _ ("none") : NULL);
  for (guint i = 0; i < self->n_threads; i++)
    {
      const FlameThread *choice = self->threads[i];

      list_choice (list, i, choice->info.is_main ? "main" : choice->name, choice->info.tid);
    }
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
               _ ("The profile has no thread “%s”; it has %s"), thread, list->str);
  return NULL;
}

FlameProfile *
flame_profile_select (FlameProfile *self, const char *source, const char *thread, GError **error)
{
  g_autoptr (FlameProfile) selected = select_source (self, source, error);

  if (selected == NULL || thread == NULL)
    return g_steal_pointer (&selected);
  return select_thread (selected, thread, error);
}
