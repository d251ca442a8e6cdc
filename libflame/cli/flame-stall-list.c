/* The stalls and the start-up as text, for "stalls", "record" and "recover". */

#include "libflame/cli/flame-stall-list.h"

#include "libflame/analysis/flame-stalls.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"

static void
append_heading (GString *text, FlameProfile *profile, guint n_listed)
{
  gint64 stalled_ns;
  gint64 n_stalls = flame_stalls_count (profile, &stalled_ns);
  g_autofree char *count = flame_format_count (n_stalls);
  g_autofree char *total = flame_format_duration (stalled_ns);
  g_autofree char *threshold = flame_format_duration (profile->info.stall_ns);

  if (n_stalls == 0 && flame_stalls_were_watched (profile))
    g_string_append_printf (text, "No stalls: the main loop was never busy for longer than %s.\n",
                            threshold);
  else if (n_stalls == 0)
    g_string_append (text, "No stalls are known: no main loop was watched in this profile.\n");
  else if (n_listed < n_stalls)
    g_string_append_printf (text, "%s stalls, %s in all. The worst %u:\n", count, total, n_listed);
  else if (n_stalls > 1)
    g_string_append_printf (text, "%s stalls, %s in all. Worst first:\n", count, total);
  else
    g_string_append (text, "1 stall:\n");
}

/* "  [at 1.5 s, in worker 12, layout.c:88]", or "" if there is nothing to say. */
static char *
describe_place (FlameProfile *profile, const FlameCulprit *culprit)
{
  const FlameProcess *process = flame_profile_find_process (profile, culprit->thread->info.pid);
  g_autofree char *start = flame_format_duration (culprit->stall->event.start_ns);
  g_autofree char *location = NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (culprit->stall != culprit->thread->startup)
    g_string_printf (text, ", at %s", start);
  if (!process->is_main)
    g_string_append_printf (text, ", in worker %" G_GINT64_FORMAT, process->pid);

  if (culprit->main.path->len > 0)
    location = flame_label_format_location (
        &profile->labels[g_array_index (culprit->main.path, guint32, culprit->main.path->len - 1)]);
  if (location != NULL && location[0] != '\0')
    g_string_append_printf (text, ", %s", location);
  return text->len > 0 ? g_strdup_printf ("  [%s]", text->str + strlen (", ")) : g_strdup ("");
}

static void
append_line (GString *text, const char *indent, const char *line)
{
  g_autofree char *printable = flame_text_make_printable (line);

  g_string_append_printf (text, "%s%s\n", indent, printable);
}

static void
append_culprit (GString *text,
                FlameProfile *profile,
                const char *indent,
                const FlameCulprit *culprit)
{
  g_autofree char *sentence = flame_culprit_describe (profile, culprit);
  g_autofree char *place = describe_place (profile, culprit);
  g_autofree char *line = g_strconcat (sentence, place, NULL);
  g_auto (GStrv) parts = flame_culprit_describe_parts (profile, culprit);

  append_line (text, indent, line);
  for (char **part = parts; *part != NULL; part++)
    append_line (text, "      ", *part);
}

/* Only the slow ones are explained, and a short list has no others. */
static void
append_startups (GString *text, FlameProfile *profile, guint limit)
{
  g_autoptr (GArray) startups = flame_startups_list (profile);

  for (guint i = 0, n_listed = 0; i < startups->len; i++)
    {
      const FlameCulprit *startup = &g_array_index (startups, FlameCulprit, i);
      gboolean is_slow = flame_startup_is_slow (profile, startup->thread);
      g_autofree char *duration =
          flame_format_duration (flame_event_get_duration (&startup->stall->event));

      if (is_slow && (limit == 0 || n_listed++ < limit))
        append_culprit (text, profile, "Start-up: ", startup);
      else if (limit == 0 && i == 0)
        append_line (text, "Start-up: ", duration);
    }
}

char *
flame_format_stall_list (FlameProfile *profile, guint limit)
{
  g_autoptr (GArray) culprits = flame_stalls_list (profile);
  guint n_listed = limit > 0 ? MIN (limit, culprits->len) : culprits->len;
  GString *text = g_string_new (NULL);

  append_startups (text, profile, limit);
  append_heading (text, profile, n_listed);
  for (guint i = 0; i < n_listed; i++)
    append_culprit (text, profile, "  ", &g_array_index (culprits, FlameCulprit, i));
  return g_string_free (text, FALSE);
}
