/* Reads and writes profiles for the commands, under the options that they share. */

#include "libflame/cli/flame-profiles.h"

#include "libflame/analysis/flame-select.h"
#include "libflame/cli/flame-terminal.h"
#include "libflame/formats/io/flame-memory.h"

static char *source;
static char *thread;
static char *range_text;
static char *clock_name;
static char *filter;
static char *show_id;

static const GOptionEntry reading_options[] = {
  { "source", 0, 0, G_OPTION_ARG_FILENAME, &source, "Which processes; all by default",
    "all|main|workers|PID" },
  { "thread", 0, 0, G_OPTION_ARG_FILENAME, &thread, "Only this thread", "NAME|TID" },
  { "range", 0, 0, G_OPTION_ARG_FILENAME, &range_text,
    "Only this part of the recording, as in 2s..3.5s", "START..END" },
  { "clock", 0, 0, G_OPTION_ARG_FILENAME, &clock_name, "Which time to measure; wall by default",
    "wall|cpu" },
  G_OPTION_ENTRY_NULL,
};

static const GOptionEntry table_options[] = {
  { "filter", 0, 0, G_OPTION_ARG_FILENAME, &filter, "Only names and locations with this text",
    "TEXT" },
  { "show", 0, 0, G_OPTION_ARG_FILENAME, &show_id, "What graphs and tables hold; both by default",
    "scopes|samples|both" },
  G_OPTION_ENTRY_NULL,
};

void
flame_add_shared_options (GOptionContext *context, FlameCommandFlags flags)
{
  if (flags & FLAME_COMMAND_WRITES_TABLE)
    g_option_context_add_main_entries (context, table_options, NULL);
  if (flags & FLAME_COMMAND_READS_PROFILE)
    g_option_context_add_main_entries (context, reading_options, NULL);
}

const char *
flame_get_filter (void)
{
  return filter;
}

static FlameProfile *
read_file (const char *path, GError **error)
{
  static gboolean has_read_input;
  g_autoptr (FlameProgress) progress = flame_progress_new ("Reading", path);

  if (g_str_equal (path, "-") && has_read_input)
    {
      flame_usage_error (error, "Only one profile can come from standard input");
      return NULL;
    }

  has_read_input |= g_str_equal (path, "-");
  flame_exit_if_memory_runs_out (path, FLAME_EXIT_TROUBLE);
  return flame_profile_read (path, &progress->monitor, error);
}

static gboolean
parse_show (FlameShow *show, GError **error)
{
  for (*show = 0; *show < FLAME_N_SHOWS; ++*show)
    if (g_ascii_strcasecmp (show_id != NULL ? show_id : "both", flame_show_get_id (*show)) == 0)
      return TRUE;

  flame_usage_error (error, "--show: “%s” is none of scopes, samples and both", show_id);
  return FALSE;
}

static gboolean
parse_range (FlameRange *range, GError **error)
{
  if (range_text == NULL || flame_range_parse (range_text, range, error))
    return TRUE;

  flame_option_error (error, "--range");
  return FALSE;
}

static FlameProfile *
choose (FlameProfile *whole, FlameRange range, FlameMeasure measure, GError **error)
{
  g_autoptr (FlameProfile) narrowed =
      range_text != NULL ? flame_profile_select_range (whole, range, error) : g_object_ref (whole);
  g_autoptr (FlameProfile) selected =
      narrowed != NULL ? flame_profile_select (narrowed, source, thread, error) : NULL;

  return selected != NULL ? flame_profile_measure_by (selected, measure, error) : NULL;
}

FlameProfile *
flame_read_profile (const char *path, GError **error)
{
  FlameMeasure measure = 0;
  FlameShow show;
  g_autoptr (FlameProfile) shown = NULL;
  g_autoptr (FlameProfile) whole = NULL;
  FlameRange range = { 0 };
  FlameProfile *profile;

  while (clock_name != NULL && measure < FLAME_N_MEASURES &&
         g_ascii_strcasecmp (clock_name, flame_measure_get_name (measure)) != 0)
    measure++;
  if (measure == FLAME_N_MEASURES)
    {
      flame_usage_error (error, "--clock: “%s” is neither wall nor cpu", clock_name);
      return NULL;
    }

  whole = parse_show (&show, error) && parse_range (&range, error) ? read_file (path, error) : NULL;
  if (whole == NULL)
    return NULL;
  for (guint i = 0; whole->warnings != NULL && whole->warnings[i] != NULL; i++)
    flame_terminal_say ("%s", whole->warnings[i]);

  if (show == FLAME_SHOW_SAMPLES && !flame_profile_has_samples (whole) &&
      !(whole->info.flags & FLAME_PROFILE_SAMPLED))
    flame_terminal_say ("“%s” has no samples to show; record it with a rate for --sampling or "
                        "FLAME_PROFILER_SAMPLING",
                        path);

  shown = flame_profile_show (whole, show, FALSE);
  profile = choose (shown, range, measure, error);
  if (profile == NULL)
    g_prefix_error (error, "%s: ", g_str_equal (path, "-") ? "standard input" : path);
  return profile;
}

gboolean
flame_write_profile (FlameProfile *profile,
                     const char *path,
                     const FlameFormat *format,
                     const FlameWriteOptions *options,
                     GError **error)
{
  g_autoptr (FlameProgress) progress = flame_progress_new ("Writing", path);
  FlameWriteOptions chosen = FLAME_WRITE_OPTIONS_INIT;
  gboolean is_output = g_str_equal (path, "-");

  if (options != NULL)
    chosen = *options;
  chosen.filter = filter;
  chosen.color = is_output && flame_terminal_wants_color ();

  /* Progress would get in between the lines of standard output, even through a pager. */
  return flame_profile_write (profile, path, format, &chosen, is_output ? NULL : &progress->monitor,
                              error);
}
