/* The Stalls tab: the worst stalls, each as a sentence. */

#include "gtk-viewer/views/flame-rows.h"
#include "gtk-viewer/views/flame-views.h"
#include "libflame/analysis/flame-notes.h"

#define MAX_ROWS 100

struct _FlameStallsView
{
  FlameView parent_instance;

  GtkLabel *summary;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (FlameStallsView, flame_stalls_view, FLAME_TYPE_VIEW)

static gboolean
is_listed (FlameDigest *digest, const FlameCulprit *culprit)
{
  const FlameRange *range = flame_query_get_range (&digest->query);

  return range == NULL ||
         flame_ranges_overlap (*range, flame_event_get_range (&culprit->stall->event));
}

static void
set_row (FlameStallsView *self, FlameDigest *digest, guint row, guint index)
{
  const FlameCulprit *culprit = &g_array_index (digest->culprits, FlameCulprit, index);
  g_autofree char *sentence = flame_culprit_describe (digest->profile, culprit);
  g_autofree char *start = flame_format_duration (culprit->stall->event.start_ns);
  g_autofree char *cpu = flame_format_duration (culprit->stall->event.cpu_ns);
  const FlameProcess *process =
      flame_profile_find_process (digest->profile, culprit->thread->info.pid);
  g_autofree char *worker = process->is_main ? NULL : flame_describe_process (process);
  g_autofree char *when = g_strdup_printf (_ ("At %s · CPU %s"), start, cpu);
  g_autofree char *note = g_strjoin (" · ", when, worker, NULL);

  flame_rows_set (self->list, row, GTK_ORIENTATION_VERTICAL, sentence, note, index);
}

static void
flame_stalls_view_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameStallsView *self = FLAME_STALLS_VIEW (view);
  g_autofree char *loop = NULL;
  g_autofree char *left_out = NULL;
  g_autofree char *summary = NULL;
  guint n_rows = 0;

  for (guint i = 0; digest != NULL && i < digest->culprits->len && n_rows < MAX_ROWS; i++)
    if (is_listed (digest, &g_array_index (digest->culprits, FlameCulprit, i)))
      set_row (self, digest, n_rows++, i);

  flame_rows_truncate (self->list, n_rows);
  if (digest == NULL)
    return;

  loop = flame_profile_describe_loop (digest->profile);
  if (flame_query_get_range (&digest->query) != NULL)
    left_out = g_strdup (_ ("Only those in the range are listed."));
  else if (n_rows < flame_stalls_count (digest->profile, NULL))
    left_out = g_strdup (_ ("Only the worst are listed."));

  summary = g_strjoin (" ", loop != NULL ? loop : "", left_out, NULL);
  flame_label_show_text (self->summary, g_strstrip (summary));
}

static void
flame_stalls_view_explain (FlameView *view, FlameDigest *digest, FlameExcuse *excuse)
{
  g_autofree char *limit = flame_format_duration (digest->profile->info.stall_ns);
  g_autofree char *text =
      g_strdup_printf (_ ("The main loop was never busy for more than %s at a time."), limit);
  gboolean has_range = flame_query_get_range (&digest->query) != NULL;

  flame_view_sync (view);
  if (gtk_list_box_get_row_at_index (FLAME_STALLS_VIEW (view)->list, 0) != NULL)
    return;

  if (!flame_stalls_were_watched (digest->profile))
    *excuse = (FlameExcuse){ FLAME_INFO_ICON, _ ("No Main Loop"),
                             _ ("No main loop was watched in these threads.") };
  else
    *excuse = (FlameExcuse){ "object-select-symbolic",
                             has_range ? _ ("No Stalls in This Range") : _ ("No Stalls"),
                             g_intern_string (text) };
}

static void
on_row_activated (FlameStallsView *self, GtkListBoxRow *row)
{
  FLAME_PROFILER_SCOPE ();
  FlameDigest *digest = flame_view_get_digest (self);
  const FlameCulprit *culprit =
      &g_array_index (digest->culprits, FlameCulprit, flame_rows_get_tag (row));

  flame_document_reveal_spot (
      flame_view_get_document (self),
      flame_lanes_find_stall (digest->lanes, culprit->thread, culprit->stall));
}

static gboolean
flame_stalls_view_grab_focus (GtkWidget *widget)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (FLAME_STALLS_VIEW (widget)->list, 0);

  return row != NULL && gtk_widget_grab_focus (GTK_WIDGET (row));
}

static void
flame_stalls_view_class_init (FlameStallsViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->focus = flame_widget_focus_children;
  widget_class->grab_focus = flame_stalls_view_grab_focus;
  FLAME_VIEW_CLASS (klass)->update = flame_stalls_view_update;
  FLAME_VIEW_CLASS (klass)->explain = flame_stalls_view_explain;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-stalls-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameStallsView, summary);
  gtk_widget_class_bind_template_child (widget_class, FlameStallsView, list);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
flame_stalls_view_init (FlameStallsView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
