/* Narrows a profile to the processes, the thread and the range that the user named. */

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

static gboolean
parse_bound (char *text, gint64 *time_ns, GError **error)
{
  return g_strstrip (text)[0] == '\0' || flame_parse_duration (text, time_ns, error);
}

gboolean
flame_range_parse (const char *text, FlameRange *range, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_auto (GStrv) bounds = g_strsplit (valid, "..", 2);

  *range = (FlameRange){ 0, FLAME_MAX_TIME_NS };
  if (g_strv_length (bounds) != 2 || bounds[1][0] == '.')
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
                 _ ("“%s” is not a range, such as 2s..3.5s, 2s.. or ..500ms"), valid);
  else if (!parse_bound (bounds[0], &range->start_ns, error) ||
           !parse_bound (bounds[1], &range->end_ns, error))
    return FALSE;
  else if (flame_range_is_empty (range))
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID, _ ("“%s” does not end after it begins"),
                 valid);
  else
    return TRUE;
  return FALSE;
}

/* Samples that a file gives no times all lie at the start. */
static gboolean
has_timeline (FlameProfile *self)
{
  for (guint i = 0; i < self->n_threads; i++)
    {
      const FlameThread *thread = self->threads[i];

      if (thread->n_tracks > 0 || thread->n_stalls > 0 || thread->info.n_iterations > 0 ||
          (thread->n_rows > 0 && !(self->info.flags & FLAME_PROFILE_SAMPLED)) ||
          (thread->n_samples > 0 && thread->samples[thread->n_samples - 1].time_ns > 0))
        return TRUE;
    }
  return FALSE;
}

FlameProfile *
flame_profile_select_range (FlameProfile *self, FlameRange range, GError **error)
{
  FlameRange whole = flame_range_is_empty (&self->info.range)
                         ? (FlameRange){ 0, self->info.duration_ns }
                         : self->info.range;
  g_autofree char *start = flame_format_duration (whole.start_ns);
  g_autofree char *end = flame_format_duration (whole.end_ns);

  if (!has_timeline (self))
    g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                         _ ("The profile has only totals, and no timeline to take a range of"));
  else if (!flame_range_touches (&range, whole.start_ns, whole.end_ns))
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
                 _ ("The range lies outside the profile, which lasts from %s to %s"), start, end);
  else
    return flame_profile_narrow (self,
                                 (FlameRange){ range.start_ns, MIN (range.end_ns, whole.end_ns) });
  return NULL;
}
