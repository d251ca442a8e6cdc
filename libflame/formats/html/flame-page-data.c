/* The data inside the web page, as page-data.d.ts describes it. */

#include "libflame/formats/html/flame-page-data.h"

#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-stall-tree.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"
#include "libflame/formats/flame-caption.h"
#include "libflame/formats/html/flame-page-frames.h"
#include "libflame/formats/html/flame-page-graph.h"

/* The boxes of functions in each graph. These keep the page at a few megabytes. */
#define MAX_VIEW_FUNCTIONS 20000
#define MAX_FINDING_FUNCTIONS 2000
#define MAX_STALL_FUNCTIONS 500

static void
put_view (FlamePageWriter *writer,
          FlameProfile *profile,
          FlameShow show,
          gboolean folds,
          const char *filter)
{
  g_autoptr (FlameProfile) shown = flame_profile_show (profile, show, folds);
  g_autoptr (FlameTable) table = flame_table_new (shown, NULL);

  flame_page_begin (writer, NULL, "{");
  flame_page_put_text (writer, "show", flame_show_get_id (show));
  flame_page_put_boolean (writer, "folds", folds);
  flame_page_take_line (writer, "totals", flame_caption_summarize (table->tree));
  flame_page_put_subject (writer, &(FlamePageSubject){ .nothing = flame_caption_for_nothing (shown),
                                                       .table = table,
                                                       .filter = filter,
                                                       .max_functions = MAX_VIEW_FUNCTIONS });
  flame_page_end (writer, "}");
}

/* What the page's switches can choose from. It opens with the first. */
static void
put_views (FlamePageWriter *writer, FlameProfile *profile, const char *filter)
{
  gboolean has_samples = flame_profile_shows_samples (profile);
  gboolean has_scopes =
      flame_profile_shows_scopes (profile) && flame_profile_get_main_thread (profile) != NULL;
  FlameShow show = profile->show;

  if (show == FLAME_SHOW_BOTH && !has_samples)
    show = FLAME_SHOW_SCOPES;

  flame_page_begin (writer, "views", "[");
  put_view (writer, profile, show, has_samples && profile->folds_libraries, filter);
  if (has_samples)
    put_view (writer, profile, show, !profile->folds_libraries, filter);
  if (has_samples && has_scopes)
    {
      put_view (writer, profile, FLAME_SHOW_SCOPES, FALSE, filter);
      put_view (writer, profile, FLAME_SHOW_SAMPLES, FALSE, filter);
      put_view (writer, profile, FLAME_SHOW_SAMPLES, TRUE, filter);
    }
  flame_page_end (writer, "]");
}

/* @number counts from 1. */
static void
put_stall (FlamePageWriter *writer,
           FlameProfile *profile,
           const FlameCulprit *culprit,
           guint number,
           const char *filter)
{
  g_autoptr (FlameTree) tree = flame_tree_new_for_stall (profile, culprit);
  g_autoptr (FlameTable) table = flame_table_new_for_tree (tree);
  gboolean is_startup = culprit->stall == culprit->thread->startup;
  g_autofree char *description = flame_culprit_describe (profile, culprit);
  g_auto (GStrv) details = flame_culprit_describe_parts (profile, culprit);
  g_autofree char *title = g_strconcat (is_startup ? "Start-up: " : "", description, NULL);
  g_autofree char *place =
      flame_page_describe_place (profile, culprit->thread, culprit->stall->event.start_ns);

  flame_page_begin (writer, NULL, "{");
  flame_page_put_subject (
      writer, &(FlamePageSubject){ is_startup ? "startup" : "stall", number, title, place, details,
                                   .culprit = &culprit->main, .table = table, .filter = filter,
                                   .max_functions = MAX_STALL_FUNCTIONS });
  flame_page_end (writer, "}");
}

static char *
summarize_stalls (FlameProfile *profile, guint n_listed)
{
  gint64 stalled_ns;
  gint64 n_stalls = flame_stalls_count (profile, &stalled_ns);
  g_autofree char *count = flame_format_count (n_stalls);
  g_autofree char *total = flame_format_duration (stalled_ns);
  g_autofree char *limit = flame_format_duration (profile->info.stall_ns);

  if (!flame_stalls_were_watched (profile))
    return g_strdup ("No main loop was watched in this profile.");
  if (n_stalls == 0)
    return g_strdup_printf ("No stalls: the main loop was never busy for longer than %s.", limit);

  return g_strdup_printf ("%s %s, %s in all%s.", count, n_stalls == 1 ? "stall" : "stalls", total,
                          n_stalls > n_listed ? "; only the worst were kept" : "");
}

static void
put_stalls (FlamePageWriter *writer, FlameProfile *profile, const char *filter)
{
  g_autoptr (GArray) stalls = flame_stalls_list (profile);
  g_autoptr (GArray) startups = flame_startups_list (profile);

  flame_page_begin (writer, "stalls", "{");
  flame_page_take_line (writer, "figures", summarize_stalls (profile, stalls->len));
  flame_page_put_int (writer, "count", flame_stalls_count (profile, NULL));
  FLAME_PAGE_PUT_ARRAY (
      writer, "list", i, stalls->len,
      put_stall (writer, profile, &g_array_index (stalls, FlameCulprit, i), i + 1, filter));
  FLAME_PAGE_PUT_ARRAY (
      writer, "startups", i, startups->len,
      put_stall (writer, profile, &g_array_index (startups, FlameCulprit, i), i + 1, filter));
  flame_page_end (writer, "}");
}

static void
put_finding (FlamePageWriter *writer, const FlameSummary *summary, guint index, const char *filter)
{
  const FlameFinding *finding = &summary->findings[index];
  g_autoptr (FlameTree) tree = flame_finding_build_tree (finding, summary);
  g_autoptr (FlameTable) table = flame_table_new_for_tree (tree);
  g_autofree char *report = flame_finding_describe_fully (finding, summary);
  g_auto (GStrv) details = flame_finding_describe_parts (finding, summary);
  g_autofree char *start =
      flame_format_duration (finding->occurrences[finding->worst].range.start_ns);
  g_autofree char *place = g_strconcat (finding->count > 1 ? "worst at " : "at ", start, NULL);

  flame_page_begin (writer, NULL, "{");
  flame_page_put_text (writer, "report", report);
  flame_page_put_subject (
      writer, &(FlamePageSubject){ "finding", index + 1, finding->description,
                                   finding->kind != FLAME_FINDING_STARTUP ? place : NULL, details,
                                   .culprit = &finding->cause, .table = table, .filter = filter,
                                   .max_functions = MAX_FINDING_FUNCTIONS });
  flame_page_end (writer, "}");
}

static void
put_summary (FlamePageWriter *writer, const FlameSummary *summary, const char *filter)
{
  g_auto (GStrv) notes = flame_summary_list_notes (summary);

  flame_page_begin (writer, "summary", "{");
  flame_page_take_line (writer, "figures", flame_summary_describe_figures (summary));
  flame_page_take_line (writer, "nothing",
                        summary->n_findings == 0 ? flame_summary_describe_nothing (summary) : NULL);
  flame_page_put_lines (writer, "notes", notes);
  FLAME_PAGE_PUT_ARRAY (writer, "findings", i, summary->n_findings,
                        put_finding (writer, summary, i, filter));
  flame_page_end (writer, "}");
}

void
flame_page_data_write (FlameProfile *profile, const char *filter, FlameOutput *output)
{
  g_autoptr (FlamePageWriter) writer = flame_page_writer_new (profile, output);
  g_autoptr (FlameSummary) summary = flame_summary_new (profile);
  g_auto (GStrv) notes = flame_profile_get_notes (profile);
  gboolean has_verdict =
      flame_stalls_were_watched (profile) || summary->frames.count > 0 || summary->n_findings > 0;

  flame_page_begin (writer, NULL, "{");
  flame_page_put_text (writer, "firstTab", has_verdict ? "summary" : "graph");
  flame_page_take_line (writer, "filter", g_strdup (filter));
  flame_page_put_lines (writer, "notes", notes);
  put_summary (writer, summary, filter);
  put_views (writer, profile, filter);
  put_stalls (writer, profile, filter);
  flame_page_put_frames (writer, summary, filter);
  flame_page_put_labels (writer);
  flame_page_end (writer, "}");
}
